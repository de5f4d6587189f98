/* The edges of the wait-for graph that follow from tasks, teams and locks. An edge is made only
 * where the need is sure. Where the trace does not name a partner, any task that could be it will
 * do. */
#include "graph/stops/locks.h"
#include "graph/stops/open_tasks.h"

#define FREE og_wait_node_of(OG_FREE_NODE, 0, 0)
#define UNKNOWN og_wait_node_of(OG_UNKNOWN_NODE, 0, 0)

static og_wait_node node_of(const og_open_tasks *self, og_wait_node_kind kind,
                            const og_open_task *task)
{
    return og_wait_node_of(kind, task->process,
                           task->task - self->model->processes.items[task->process].first_task);
}

/* NULL outside any team. */
static const og_team *team_of(const og_model *model, uint32_t task)
{
    const uint32_t team = og_get_index(&model->task_teams, task);
    return team == OG_NONE || !model->teams.items[team].member_count ? NULL
                                                                     : &model->teams.items[team];
}

static og_wait_node node_of_team(const og_model *model, og_wait_node_kind kind, const og_team *team)
{
    return og_node_of_task(model, kind, model->members[team->first_member]);
}

static bool waits_in(const og_open_task *task, og_wait_kind kind)
{
    return task && task->wait.kind && task->wait.detail == kind;
}

static og_stop *stop_of(const og_open_tasks *self, const og_open_task *task)
{
    return task->stop == OG_NONE ? NULL : &self->stops->items[task->stop];
}

/* A task that has started makes the better example. */
static void name_awaited(const og_open_tasks *self, og_stop *stop, uint32_t task)
{
    if (stop && (!stop->awaited_count++ || self->model->tasks.items[task].is_started))
        stop->awaited = og_name_stopped_task(self, task);
}

static void await_task(const og_open_tasks *self, const og_open_task *waiter,
                       const og_open_task *awaited)
{
    og_add_need(self->graph, node_of(self, OG_WAIT_NODE, waiter), OG_NEEDS_ALL,
                node_of(self, OG_TASK_NODE, awaited));
    name_awaited(self, stop_of(self, waiter), awaited->task);
}

/* A process that is alone in its run shares objects with processes that have no trace. */
static void await_anyone(const og_open_tasks *self, const og_open_task *waiter, bool is_shared)
{
    og_wait_node anyone = og_wait_node_of(OG_PROCESS_NODE, waiter->process, 0);
    if (is_shared)
        anyone = self->model->processes.count > 1 ? og_wait_node_of(OG_RUN_NODE, 0, 0) : UNKNOWN;
    if (stop_of(self, waiter)->partner.is_handler)
        anyone = FREE;
    og_add_need(self->graph, node_of(self, OG_WAIT_NODE, waiter), OG_NEEDS_ANYONE, anyone);
}

/* A task needs its wait to end, and a thread: its own, or if it has not started, any of its team.
 * A thread goes on with the task that it runs. */
static void add_task(const og_open_tasks *self, const og_open_task *task)
{
    const og_model *model = self->model;
    const og_wait_node node = node_of(self, OG_TASK_NODE, task);
    const og_open_task *running = og_task_on(self, task->thread);
    const og_team *team = team_of(model, task->task);
    og_add_need(self->graph, node, OG_NEEDS_ALL, node_of(self, OG_WAIT_NODE, task));
    if (running && running != task)
        og_add_need(self->graph, node, OG_NEEDS_ALL, node_of(self, OG_TASK_NODE, running));
    else
        og_add_need(self->graph, og_wait_node_of(OG_PROCESS_NODE, task->process, 0), OG_NEEDS_ANY,
                    node);
    if (task->thread == OG_NONE && team && model->tasks.items[task->task].type == OG_TASK_EXPLICIT)
        og_add_need(self->graph, node, OG_NEEDS_ALL, node_of_team(model, OG_THREAD_NODE, team));
}

static bool is_explicit(const og_model *model, const og_open_task *task)
{
    return model->tasks.items[task->task].type == OG_TASK_EXPLICIT;
}

static void await_children(const og_open_tasks *self)
{
    OG_EACH (child, self->open) {
        const og_open_task *parent =
            og_open_task_of(self, self->model->tasks.items[child->task].parent);
        if (is_explicit(self->model, child) && waits_in(parent, OG_WAIT_CHILDREN))
            await_task(self, parent, child);
    }
}

/* Adds the explicit tasks that `in` creates from where it stands. */
static void list_created(const og_model *model, og_action_reader in, og_indices *tasks)
{
    for (og_action action; og_next_action(&in, &action);)
        if (action.kind == OG_ACTION_CREATE &&
            model->tasks.items[action.other].type == OG_TASK_EXPLICIT)
            OG_PUSH(*tasks, (uint32_t)action.other);
}

/* The descendants of a task that waits for a group of its own are left to that task, so that no
 * task is visited twice. */
static void await_taskgroup(const og_open_tasks *self, const og_open_task *waiter, og_id_map *seen)
{
    og_indices left = {0};
    list_created(self->model, waiter->taskgroup, &left);
    while (left.count) {
        const uint32_t task = left.items[--left.count];
        const og_open_task *open = og_open_task_of(self, task);
        if (!og_id_map_add(seen, task))
            continue;
        if (open)
            await_task(self, waiter, open);
        if (!open || !open->taskgroup.history)
            list_created(self->model, og_actions_of(self->model, task), &left);
    }
    free(left.items);
}

/* Of the tasks that have not started, only the direct successors of a running task get a stop. */
static void await_predecessors(og_open_tasks *self)
{
    og_id_map by_point = {0};
    OG_EACH (task, self->open)
        if (waits_in(task, OG_WAIT_DEPENDENCES) && task->wait.other)
            og_id_map_intern(&by_point, task->wait.other, task->task);
    OG_EACH_LINK (link, self->builder) {
        if (link->kind != OG_EDGE_DEPEND || link->is_from_point || link->is_to_point)
            continue;
        const og_open_task *from = og_open_task_of(self, link->from);
        og_open_task *to = og_open_task_of(self, link->to);
        if (from && to && from->thread != OG_NONE && to->thread == OG_NONE && to->stop == OG_NONE)
            og_add_stop(self, to);
    }
    OG_EACH_LINK (link, self->builder) {
        if (link->kind != OG_EDGE_DEPEND || link->is_from_point)
            continue;
        const og_open_task *from = og_open_task_of(self, link->from);
        const og_open_task *to = og_open_task_of(
            self, link->is_to_point ? og_id_map_get(&by_point, link->to) : link->to);
        if (from && to && (link->is_to_point || to->thread == OG_NONE))
            await_task(self, to, from);
    }
    og_id_map_free(&by_point);
}

static bool is_at_scheduling_point(const og_open_task *task)
{
    return task->wait.kind &&
           (task->wait.detail <= OG_WAIT_BARRIER || task->wait.detail == OG_WAIT_RUNTIME ||
            task->wait.detail == OG_WAIT_YIELD);
}

/* These waits end when some other thread of the team gets on; the trace does not say which. */
static bool waits_for_turn(const og_open_tasks *self, const og_open_task *task)
{
    return task->stop != OG_NONE &&
           (waits_in(task, OG_WAIT_RUNTIME) || stop_of(self, task)->is_in_ordered);
}

/* How far the members of a team have got through their barriers. */
typedef struct {
    uint32_t most;           /* barriers that any has begun */
    uint32_t fewest_of_done; /* among those that have come to the region's end */
    uint32_t most_inside;    /* among those that wait at a barrier within the region */
    bool was_cancelled;      /* the counts may then differ */
    /* What the present barrier waits for. */
    uint32_t awaited, awaited_count;
} team_state;

/* The recorder gives the barrier that closes a region the region's own site, or none. */
static bool is_done(const og_model *model, const og_team *team, const og_open_task *member)
{
    return model->tasks.items[member->task].is_ended ||
           (waits_in(member, OG_WAIT_BARRIER) &&
            (member->wait.site == team->site ||
             og_site_at(&model->names, member->wait.site).file == OG_NONE));
}

static void count_barriers(const og_open_tasks *self, const og_team *team, team_state *state)
{
    const og_model *model = self->model;
    *state = (team_state){.fewest_of_done = UINT32_MAX, .awaited = OG_NONE};
    for (uint32_t i = 0; i < team->member_count; i++) {
        const uint32_t task = model->members[team->first_member + i];
        const og_open_task *open = og_open_task_of(self, task);
        const og_open_task member = open ? *open : og_read_to_end(model, task);
        state->most = OG_MAX(state->most, member.barriers);
        state->was_cancelled |= member.was_cancelled;
        if (is_done(model, team, &member))
            state->fewest_of_done = OG_MIN(state->fewest_of_done, member.barriers);
        else if (waits_in(&member, OG_WAIT_BARRIER))
            state->most_inside = OG_MAX(state->most_inside, member.barriers);
    }
}

/* Some member has passed by a barrier at which others wait, or has ended a barrier too soon. */
static bool lacks_member(const team_state *state)
{
    return !state->was_cancelled &&
           (state->most_inside >= state->fewest_of_done || state->most > state->fewest_of_done);
}

static void add_to_barrier(const og_open_tasks *self, const og_team *team, team_state *state,
                           const og_open_task *awaited)
{
    og_add_need(self->graph, node_of_team(self->model, OG_BARRIER_NODE, team), OG_NEEDS_ALL,
                node_of(self, OG_TASK_NODE, awaited));
    if (!state->awaited_count++ || self->model->tasks.items[awaited->task].has_stopped)
        state->awaited = awaited->task;
}

static void add_member(const og_open_tasks *self, const og_team *team, team_state *state,
                       const og_open_task *member)
{
    const og_model *model = self->model;
    const og_open_task *running = og_task_on(self, member->thread);
    const og_wait_node node = running ? node_of(self, OG_TASK_NODE, running) : FREE;
    og_add_need(self->graph, node_of_team(model, OG_THREAD_NODE, team), OG_NEEDS_ANY,
                running && is_at_scheduling_point(running) ? FREE : node);
    if (running != member || !(waits_in(member, OG_WAIT_BARRIER) || waits_for_turn(self, member)))
        og_add_need(self->graph, node_of_team(model, OG_TURN_NODE, team), OG_NEEDS_ANY, node);
    if (!waits_in(member, OG_WAIT_BARRIER))
        add_to_barrier(self, team, state, member);
}

/* A member that is a barrier behind the others is only slow to leave it. */
static void await_team(const og_open_tasks *self, const og_team *team, const team_state *state,
                       const og_open_task *member)
{
    og_stop *stop = stop_of(self, member);
    if (lacks_member(state)) {
        await_anyone(self, member, false);
        stop->partner.kind = OG_ABSENT_MEMBER;
        return;
    }
    if (member->barriers < state->most && !state->was_cancelled)
        return;
    og_add_need(self->graph, node_of(self, OG_WAIT_NODE, member), OG_NEEDS_ALL,
                node_of_team(self->model, OG_BARRIER_NODE, team));
    stop->awaited = og_name_stopped_task(self, state->awaited);
    stop->awaited_count = state->awaited_count;
}

static void await_teams(const og_open_tasks *self)
{
    const og_model *model = self->model;
    og_id_map numbers = {0};
    OG_ARRAY(team_state) states = {0};
    OG_EACH (task, self->open) {
        const og_team *team = team_of(model, task->task);
        if (!team)
            continue;
        const uint32_t number = og_id_map_number(&numbers, team->first_member);
        if (number == states.count) {
            OG_PUSH(states, (team_state){0});
            count_barriers(self, team, &OG_LAST(states));
        }
        if (is_explicit(model, task))
            add_to_barrier(self, team, &states.items[number], task);
        else if (og_is_member(&model->tasks.items[task->task]))
            add_member(self, team, &states.items[number], task);
    }
    OG_EACH (task, self->open) {
        const og_team *team = team_of(model, task->task);
        if (team && task->stop != OG_NONE && waits_in(task, OG_WAIT_BARRIER))
            await_team(self, team, &states.items[og_id_map_get(&numbers, team->first_member)],
                       task);
    }
    og_id_map_free(&numbers);
    free(states.items);
}

static void await_turn(const og_open_tasks *self, const og_open_task *waiter)
{
    const og_team *team = team_of(self->model, waiter->task);
    if (team)
        og_add_need(self->graph, node_of(self, OG_WAIT_NODE, waiter), OG_NEEDS_ALL,
                    node_of_team(self->model, OG_TURN_NODE, team));
}

/* The task of the thread that the recorder knew to hold the lock when the wait began; or NULL. */
static const og_open_task *named_holder(const og_open_tasks *self, const og_id_map *by_location,
                                        const og_open_task *waiter)
{
    const uint64_t location =
        waiter->detail.kind ? waiter->detail.other : stop_of(self, waiter)->partner.holder - 1ULL;
    return og_task_on(self, og_id_map_get(by_location, og_hash(waiter->process, location)));
}

/* Returns whether some holder has not ended. Another task may release the lock of one that has. */
static bool await_holders(const og_open_tasks *self, const og_lock_holders *locks, og_range holds,
                          const og_open_task *waiter)
{
    og_stop *stop = stop_of(self, waiter);
    for (; holds.first < holds.end; holds.first++) {
        const og_lock_event *each = &locks->holds.items[holds.first];
        const og_open_task *holder = og_open_task_of(self, each->task);
        if (stop->awaited_count && (!holder || (each->task == each[-1].task)))
            continue;
        stop->lock_site = each->site;
        if (holder)
            await_task(self, waiter, holder);
        else
            stop->awaited = og_name_stopped_task(self, each->task);
    }
    return stop->awaited_count;
}

/* The first holder of a mutex has no event, since nobody had waited for the mutex by then. */
static void await_lock(const og_open_tasks *self, og_lock_holders *locks,
                       const og_id_map *by_location, const og_open_task *waiter)
{
    og_stop *stop = stop_of(self, waiter);
    const uint32_t lock = og_want_lock(locks, waiter->process, waiter->wait.other);
    const og_range holds = og_holds_of_lock(locks, lock);
    if (stop->partner.kind == OG_PARTNER_HAS_ARRIVED || await_holders(self, locks, holds, waiter))
        return;
    const bool is_released = holds.first == holds.end && stop->partner.kind != OG_POSTER &&
                             locks->last_times[lock] >= waiter->wait.time;
    const og_open_task *holder = named_holder(self, by_location, waiter);
    if (stop->is_in_ordered)
        await_turn(self, waiter);
    else if (is_released)
        stop->partner.kind = OG_PARTNER_HAS_ARRIVED;
    else if (holder && holds.first == holds.end)
        await_task(self, waiter, holder);
    else
        await_anyone(self, waiter, waiter->wait.other & OG_SHARED_OBJECT);
}

static void await_locks(const og_open_tasks *self)
{
    const og_model *model = self->model;
    og_lock_holders locks = {0};
    og_id_map by_location = {0};
    OG_EACH (stopped, model->stopped_threads) {
        const og_thread *thread = &model->threads.items[stopped->thread];
        og_id_map_intern(&by_location, og_hash(thread->process, thread->location), stopped->thread);
    }
    OG_EACH (task, self->open)
        if (waits_in(task, OG_WAIT_LOCK))
            og_want_lock(&locks, task->process, task->wait.other);
    og_find_holders(&locks, model);
    OG_EACH (task, self->open)
        if (waits_in(task, OG_WAIT_LOCK))
            await_lock(self, &locks, &by_location, task);
    og_id_map_free(&by_location);
    og_lock_holders_free(&locks);
}

static void await_pthread(const og_open_tasks *self, const og_open_task *waiter)
{
    const og_open_task *joined = og_open_task_of(self, (uint32_t)waiter->detail.other);
    if (!waiter->detail.kind)
        og_add_need(self->graph, node_of(self, OG_WAIT_NODE, waiter), OG_NEEDS_ALL, UNKNOWN);
    else if (joined)
        await_task(self, waiter, joined);
    else
        stop_of(self, waiter)->partner.kind = OG_PARTNER_HAS_ARRIVED;
}

/* The model has the edges of MPI calls, and of waits for children. */
static void await_others(const og_open_tasks *self, const og_open_task *waiter,
                         og_id_map *in_groups)
{
    const og_partner *partner = &stop_of(self, waiter)->partner;
    if (waiter->taskgroup.history)
        await_taskgroup(self, waiter, in_groups);
    else if (waits_in(waiter, OG_WAIT_RUNTIME))
        await_turn(self, waiter);
    else if (waits_in(waiter, OG_WAIT_THREAD))
        await_pthread(self, waiter);
    else if (og_wait_kinds[waiter->wait.detail].is_in_mpi && partner->kind == OG_NO_PARTNER)
        og_add_need(self->graph, node_of(self, OG_WAIT_NODE, waiter), OG_NEEDS_ANY, UNKNOWN);
    else if (!waits_in(waiter, OG_WAIT_LOCK) && partner->kind >= OG_SIGNALLER &&
             partner->kind <= OG_BARRIER_THREADS)
        await_anyone(self, waiter, partner->is_shared);
}

void og_add_needs(og_open_tasks *self)
{
    const og_model *model = self->model;
    OG_EACH (wait, model->open_waits) {
        const og_open_task *waiter = og_open_task_of(self, wait->task);
        if (!waiter || waiter->stop == OG_NONE)
            continue;
        if (wait->operations.end)
            stop_of(self, waiter)->operations = wait->operations;
        if (waiter->wait.kind && (wait->partner.kind || !wait->operations.end))
            stop_of(self, waiter)->partner = wait->partner;
    }
    await_predecessors(self);
    await_children(self);
    await_teams(self);
    await_locks(self);
    og_id_map in_groups = {0};
    OG_EACH (task, self->open) {
        add_task(self, task);
        if (task->wait.kind && task->stop != OG_NONE)
            await_others(self, task, &in_groups);
    }
    og_id_map_free(&in_groups);
    OG_EACH (stopped, model->stopped_threads)
        og_add_need(
            self->graph, og_wait_node_of(OG_RUN_NODE, 0, 0), OG_NEEDS_ANY,
            og_wait_node_of(OG_PROCESS_NODE, model->threads.items[stopped->thread].process, 0));
}
