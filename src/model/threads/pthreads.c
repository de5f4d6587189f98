/* Pthreads: each is a task, with a link to the call that waits for it. */
#include "model/paradigm.h"

typedef struct {
    uint32_t thread, point;
} join;

/* Of the present process. */
typedef struct {
    og_indices created, begun;
    OG_ARRAY(join) joins;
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
    OG_FREE(self->created.items, self->begun.items, self->joins.items);
}

const og_paradigm og_pthreads_paradigm = {
    .state_bytes = sizeof(pthreads_state),
    .record_kinds = OG_KIND(OG_CREATE_THREAD) | OG_KIND(OG_BEGIN_THREAD) | OG_KIND(OG_JOIN_THREAD) |
                    OG_KIND(OG_AWAIT_THREAD),
    .record = take_record,
    .end_process = end_process,
    .free_state = free_state,
};
