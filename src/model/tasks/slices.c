/* Tasks that are known only from the slices of time in which they run, as from APEX. Each slice
 * names the task's parent. */
#include "model/paradigm.h"

/* A task's first slice. */
typedef struct {
    uint64_t time; /* of its start; later, of its creation */
    uint64_t parent_name;
    uint32_t task, parent, thread, site;
    bool is_seen, is_slice;
} first_slice;

typedef struct {
    OG_ARRAY(first_slice) first_slices; /* by task of the present process */
} slices_state;

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    slices_state *self = state;
    og_model *model = collector->model;
    if (record->kind == OG_UNATTRIBUTED_MESSAGE) {
        model->messages++;
        return;
    }
    const uint32_t task = og_task_named(collector, record->task);
    const uint32_t own = task - OG_LAST(model->processes).first_task;
    while (self->first_slices.count <= own)
        OG_PUSH(self->first_slices, (first_slice){0});
    first_slice *first = &self->first_slices.items[own];
    if (!first->is_seen || record->time < first->time)
        *first = (first_slice){
            record->time,      record->other, task, OG_NONE,
            collector->thread, record->site,  true, record->detail & OG_IS_UNNAMED_SLICE};
}

static bool is_earlier(const first_slice *a, const first_slice *b)
{
    return a->time < b->time || (a->time == b->time && a->task < b->task);
}

/* The initial task stands for a parent that never runs in this process. */
static uint32_t find_parent(const slices_state *self, const og_collector *collector,
                            const first_slice *child)
{
    const og_model_process *process = &OG_LAST(collector->model->processes);
    uint32_t parent = OG_NONE;
    if (child->parent_name != OG_NO_TASK)
        parent = og_id_map_get(collector->tasks_by_namespace.items, child->parent_name);
    if (parent == OG_NONE || parent - process->first_task >= self->first_slices.count)
        return process->initial;
    const first_slice *seen = &self->first_slices.items[parent - process->first_task];
    if (seen->is_seen && seen != child && seen->time <= child->time)
        return parent;
    return process->initial;
}

OG_COMPARATOR(compare_by_parent, first_slice, OG_ASCENDING(parent),
              is_earlier(b, a) - is_earlier(a, b))

/* Moves each child back to the last moment before its start at which the parent ran. */
static void find_creations(const og_model *model, first_slice *first, const first_slice *end)
{
    og_action_reader in = og_actions_of(model, first->parent);
    og_action next;
    og_action last = {0};
    uint64_t resumed = 0;
    bool has_next = og_next_action(&in, &next);
    for (first_slice *child = first; child < end; child++) {
        for (; has_next && next.time <= child->time; has_next = og_next_action(&in, &next)) {
            last = next;
            if (next.kind == OG_ACTION_RESUME)
                resumed = next.time;
        }
        if (last.kind)
            child->thread = last.thread;
        if (last.kind == OG_ACTION_SUSPEND)
            child->time = OG_MAX(resumed, og_saturating_sub(last.time, 1));
    }
}

static og_action last_action_of(const og_model *model, uint32_t task)
{
    og_action last = {0};
    og_action_reader in = og_actions_of(model, task);
    for (og_action action; og_next_action(&in, &action);)
        last = action;
    return last;
}

static void create_all(slices_state *self, og_collector *collector)
{
    og_model *model = collector->model;
    first_slice *end = self->first_slices.items + self->first_slices.count;
    for (first_slice *first = self->first_slices.items, *next = first; first < end; first = next) {
        while (next < end && next->parent == first->parent)
            next++;
        if (first->is_seen)
            find_creations(model, first, next);
    }
    OG_EACH (child, self->first_slices)
        if (child->is_seen)
            og_insert_action(model, child->parent,
                             (og_action){child->time, child->task, OG_NONE, child->thread,
                                         OG_ACTION_CREATE, OG_MAY_BE_EARLIER});
}

/* A yield looks like an end, so a task ends with its last slice. */
static void end_task(og_model *model, uint32_t task, og_action last)
{
    model->tasks.items[task].is_ended = true;
    og_insert_action(model, task,
                     (og_action){last.time, 0, OG_NONE, last.thread, OG_ACTION_END, 0});
}

static void end_process(void *state, og_collector *collector)
{
    slices_state *self = state;
    og_model *model = collector->model;
    if (!self->first_slices.count)
        return;
    OG_EACH (each, self->first_slices) {
        each->parent = OG_NONE;
        if (!each->is_seen)
            continue;
        each->parent = find_parent(self, collector, each);
        og_create_task(collector, each->task, each->is_slice ? OG_TASK_SLICE : OG_TASK_EXPLICIT,
                       each->site);
        og_history_sort(&model->history, &model->tasks.items[each->task].actions);
    }
    OG_SORT(self->first_slices, compare_by_parent);
    og_action *lasts = og_alloc(self->first_slices.count, sizeof *lasts);
    for (size_t i = 0; i < self->first_slices.count && self->first_slices.items[i].is_seen; i++)
        lasts[i] = last_action_of(model, self->first_slices.items[i].task);
    create_all(self, collector);
    for (size_t i = 0; i < self->first_slices.count && self->first_slices.items[i].is_seen; i++)
        end_task(model, self->first_slices.items[i].task, lasts[i]);
    OG_FREE(lasts, self->first_slices.items);
    *self = (slices_state){0};
}

const og_paradigm og_slices_paradigm = {
    .state_bytes = sizeof(slices_state),
    .record_kinds = OG_KIND(OG_SLICE) | OG_KIND(OG_UNATTRIBUTED_MESSAGE),
    .record = take_record,
    .end_process = end_process,
};
