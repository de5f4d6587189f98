/* Pthreads: each is a task, with a link to the call that waits for it. */
#include "model/paradigm.h"

typedef struct {
    uint32_t thread, point;
} join;

typedef struct {
    uint64_t time;
    uint32_t thread, site;
} sighting;

/* Of the present process. */
typedef struct {
    og_indices created, begun;
    OG_ARRAY(join) joins;
    OG_ARRAY(sighting) sightings; /* of pthreads that a pause may have created */
} pthreads_state;

static void create_thread(og_collector *collector, uint32_t parent, uint32_t thread, uint64_t time,
                          uint32_t site)
{
    collector->model->has_pthreads = true;
    if (og_create_task(collector, thread, OG_TASK_THREAD, site))
        og_add_action(collector, &collector->model->tasks.items[parent], OG_ACTION_CREATE,
                      &(og_record){time, .site = OG_NONE, .detail = OG_IS_DETACHED}, thread);
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    pthreads_state *self = state;
    og_model *model = collector->model;
    const uint32_t task = og_task_named(collector, record->task);
    const uint32_t thread = og_task_named(collector, record->other);
    if (collector->traits.window.is_cut && record->kind != OG_CREATE_THREAD)
        OG_PUSH(self->sightings,
                (sighting){record->time, record->kind == OG_BEGIN_THREAD ? task : thread,
                           record->kind == OG_BEGIN_THREAD ? record->site : OG_NONE});
    if (record->kind == OG_BEGIN_THREAD) {
        OG_PUSH(self->begun, task);
    } else if (record->kind == OG_CREATE_THREAD) {
        create_thread(collector, task, thread, record->time, record->site);
        OG_PUSH(self->created, thread);
    } else if (record->kind == OG_AWAIT_THREAD) {
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_MARK,
                      &(og_record){record->time, .site = OG_NONE, .detail = OG_MARK_JOINS}, thread);
    } else {
        const uint32_t call = og_add_call(model);
        model->point_kinds.items[call + 1] = OG_NODE_THREAD_JOIN;
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_WAIT_END, record, call);
        OG_PUSH(self->joins, (join){thread, call + 1});
    }
}

/* A pthread with an unknown creator becomes a child of the initial task, created at the start of
 * the process. */
static void synthesise_creation(og_collector *collector, uint32_t thread)
{
    const og_model_process *process = &OG_LAST(collector->model->processes);
    create_thread(collector, process->initial, thread, process->clock.first_time, OG_NONE);
    collector->model->tasks.items[process->initial].may_be_out_of_order = true;
    collector->model->lacks_links = true;
    og_add_caveat(collector->diagnosis,
                  "a lower bound: the trace does not say who creates some pthreads");
}

OG_COMPARATOR(compare_sightings, sighting, OG_ASCENDING(time), OG_ASCENDING(thread))

/* Keeps one sighting of each pthread that lacks its creation: its beginning, if there is one. */
static void create_sighted(pthreads_state *self, og_collector *collector)
{
    __typeof__(self->sightings) first = {0};
    for (int has_site = 1; has_site >= 0; has_site--) {
        OG_EACH (each, self->sightings) {
            if ((each->site != OG_NONE) != has_site ||
                collector->model->tasks.items[each->thread].is_created)
                continue;
            og_create_task(collector, each->thread, OG_TASK_THREAD, each->site);
            OG_PUSH(self->created, each->thread);
            OG_PUSH(first, *each);
        }
    }
    free(self->sightings.items);
    self->sightings = first;
    OG_SORT(self->sightings, compare_sightings);
}

static uint64_t time_of_next_join(og_action_reader in)
{
    for (og_action action; og_next_action(&in, &action);)
        if (action.kind == OG_ACTION_JOIN)
            return action.time;
    return UINT64_MAX;
}

/* The initial task creates a pthread from a pause where that is first seen, mostly at an edge. If
 * it is in a parallel region then, it does so before the region. */
static void create_earlier_threads(pthreads_state *self, og_collector *collector)
{
    og_model *model = collector->model;
    create_sighted(self, collector);
    if (!self->sightings.count)
        return;
    og_action_list *list = &model->tasks.items[OG_LAST(model->processes).initial].actions;
    OG_ARRAY(og_action) all = {0};
    const sighting *next = self->sightings.items;
    og_action_reader in = og_read_actions(&model->history, list->first);
    for (og_action action; og_next_action(&in, &action);) {
        uint64_t until = action.kind == OG_ACTION_END ? UINT64_MAX : action.time;
        if (action.kind == OG_ACTION_FORK)
            until = time_of_next_join(in);
        for (; all.count && next <= &OG_LAST(self->sightings) && next->time <= until; next++)
            OG_PUSH(all, (og_action){OG_MAX(OG_MIN(next->time, action.time), OG_LAST(all).time),
                                     next->thread, OG_NONE, action.thread, OG_ACTION_CREATE,
                                     OG_IS_DETACHED});
        OG_PUSH(all, action);
    }
    *list = (og_action_list){0};
    OG_EACH (action, all)
        og_history_add(&model->history, list, *action);
    for (; next <= &OG_LAST(self->sightings); next++)
        og_history_add(&model->history, list,
                       (og_action){next->time, next->thread, OG_NONE, collector->thread,
                                   OG_ACTION_CREATE, OG_IS_DETACHED});
    model->has_pthreads = true;
    self->sightings.count = 0;
    free(all.items);
}

/* Whether the task works up to the end of its process. */
static bool works_at_exit(const og_model *model, uint32_t task)
{
    og_action last = {0};
    og_action before = {0};
    og_action_reader in = og_actions_of(model, task);
    for (og_action action; last.kind != OG_ACTION_END && og_next_action(&in, &action);) {
        before = action.kind == OG_ACTION_MARK ? before : last;
        last = action.kind == OG_ACTION_MARK ? last : action;
    }
    return last.time == OG_LAST(model->processes).clock.last_time &&
           (before.kind != OG_ACTION_WAIT_END || before.time < last.time);
}

static void end_process(void *state, og_collector *collector)
{
    pthreads_state *self = state;
    og_model *model = collector->model;
    og_model_task *tasks = model->tasks.items;
    create_earlier_threads(self, collector);
    OG_EACH (thread, self->begun)
        if (!tasks[*thread].is_created)
            synthesise_creation(collector, *thread);
    OG_EACH (each, self->joins) {
        if (!tasks[each->thread].is_created) {
            synthesise_creation(collector, each->thread);
            OG_PUSH(self->created, each->thread);
        }
        tasks[each->thread].is_joined = model->has_call_links = true;
        OG_PUSH(model->links,
                (og_link){each->thread, each->point, false, true, .kind = OG_EDGE_JOIN});
    }
    /* Unless the main thread works at the exit, some pthread has called exit, and the trace does
     * not say which. */
    const bool abandons =
        self->begun.count && works_at_exit(model, OG_LAST(model->processes).initial);
    OG_EACH (thread, self->begun) {
        tasks[*thread].is_abandoned =
            abandons && tasks[*thread].is_cancelled && works_at_exit(model, *thread);
        tasks[*thread].is_cancelled = false;
    }
    if (self->begun.count && collector->traits.is_recorded)
        og_add_caveat(collector->diagnosis, "a lower bound if a thread spins, or finds its "
                                            "condition or future ready: neither makes an edge");
    /* A process may end before its last pthread has got to run. */
    OG_EACH (thread, self->created)
        if (!tasks[*thread].is_started && !collector->has_losses)
            tasks[*thread].is_ended = tasks[*thread].is_cancelled = true;
    self->created.count = self->begun.count = self->joins.count = 0;
}

static void free_state(void *state)
{
    pthreads_state *self = state;
    OG_FREE(self->created.items, self->begun.items, self->joins.items, self->sightings.items);
}

const og_paradigm og_pthreads_paradigm = {
    .state_bytes = sizeof(pthreads_state),
    .record_kinds = OG_KIND(OG_CREATE_THREAD) | OG_KIND(OG_BEGIN_THREAD) | OG_KIND(OG_JOIN_THREAD) |
                    OG_KIND(OG_AWAIT_THREAD),
    .record = take_record,
    .end_process = end_process,
    .free_state = free_state,
};
