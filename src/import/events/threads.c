/* The beginning and the end of a thread, and its initial task. */
#include "import/events/threads.h"

typedef struct {
    og_reader_base base;
    bool has_begun, has_metrics, has_regions;
} reader;

uint64_t og_name_task(og_translator *out, uint64_t team, uint32_t thread, uint32_t generation)
{
    const size_t known = out->thread.namespaces.pairs.count;
    const uint64_t namespace = og_number_namespace(&out->thread.namespaces, team, thread);
    if (namespace == known)
        og_emit(out, OG_NAMESPACE, team, thread);
    return namespace << 32 | generation;
}

uint64_t og_private_team(const og_translator *out, uint64_t number)
{
    return og_hash(out->location->id + 1, number);
}

uint64_t og_name_unnamed_task(og_translator *out)
{
    return og_name_task(out, og_private_team(out, OG_NO_TASK), 0, out->thread.unnamed_tasks++);
}

void og_start_initial_task(og_translator *out)
{
    og_thread_state *thread = &out->thread;
    const uint64_t now = out->time;
    out->time = thread->idle_since;
    if (thread->initial_task == OG_NO_TASK) {
        thread->initial_task = og_name_unnamed_task(out);
        og_emit(out, OG_INITIAL, thread->initial_task, OG_NO_TASK);
    }
    og_switch_to(out, thread->initial_task);
    out->time = now;
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    og_translator *out = self->base.out;
    if (event->type == OG_EVENT_METRIC) {
        self->has_metrics = true;
        return;
    }
    if (!self->has_begun) {
        self->has_begun = true;
        out->thread.idle_since = out->time;
        if (out->location->starts_process)
            og_start_initial_task(out);
    }
    /* Later events have nothing to add. */
    if (event->direction) {
        self->has_regions = true;
        out->readers_of_all_events &= ~self->base.bit;
    }
}

static void close_location(void *state, bool is_whole)
{
    const reader *self = state;
    og_translator *out = self->base.out;
    og_thread_state *thread = &out->thread;
    /* Without an event, there is no time at which the initial task could be said to run. */
    if (!self->has_begun && !self->has_metrics && out->location->starts_process)
        og_emit_at(out, NULL, OG_INITIAL, og_name_unnamed_task(out), OG_NO_TASK, OG_HAS_NO_EVENTS);
    if (is_whole && !thread->has_stopped && thread->initial_task != OG_NO_TASK)
        og_end_task(out, thread->initial_task, OG_NO_TASK, false);
    if (self->has_regions && !thread->namespaces.pairs.count &&
        self->base.dialect->has_true_roles && out->location->is_thread)
        og_add_caveat(out->diagnosis, "a lower bound: some threads run regions in no team or task, "
                                      "and their time is left out");
    og_namespaces_free(&thread->namespaces);
}

const og_event_reader og_thread_reader = {
    .takes_all_events = true,
    .state_bytes = sizeof(reader),
    .event = take_event,
    .close = close_location,
};
