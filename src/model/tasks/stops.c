/* The threads of a run that was cut short. graph/stops/ works out what each was waiting for. */
#include "model/paradigm.h"

typedef struct {
    uint32_t in_ordered; /* the last thread that was, plus one */
} stops_state;

static void add_thread(const stops_state *self, og_collector *collector, const og_record *record)
{
    og_model *model = collector->model;
    const uint32_t task = og_task_named(collector, record->task);
    OG_PUSH(model->stopped_threads,
            (og_stopped_thread){collector->thread, task, record->site, record->time,
                                self->in_ordered == collector->thread + 1});
    if (task != OG_NONE)
        model->tasks.items[task].has_stopped = true;
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    stops_state *self = state;
    if (record->kind == OG_STOP)
        add_thread(self, collector, record);
    else if (record->kind == OG_STOP_CAUSE)
        OG_LAST(collector->model->processes).stop_cause = record->detail;
    else
        self->in_ordered = collector->thread + 1;
}

const og_paradigm og_stops_paradigm = {
    .state_bytes = sizeof(stops_state),
    .record_kinds = OG_KIND(OG_STOP) | OG_KIND(OG_STOP_CAUSE) | OG_KIND(OG_STOP_IN_ORDERED),
    .record = take_record,
};
