/* The threads of a run that was cut short. graph/stops.c works out what each was waiting for. */
#include "model/paradigm.h"

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    (void)state;
    og_model *model = collector->model;
    const uint32_t task = og_task_named(collector, record->task);
    OG_PUSH(model->stopped_threads, (og_stopped_thread){collector->thread, task, record->site});
    if (task != OG_NONE)
        model->tasks.items[task].has_stopped = true;
}

const og_paradigm og_stops_paradigm = {.record_kinds = OG_KIND(OG_STOP), .record = take_record};
