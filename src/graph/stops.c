/* For a run that was cut short: what each thread was in, and what each waiting task waits for. */
#include "graph/builder.h"

typedef struct {
    int64_t holds; /* a release may be recorded after the next acquisition, so these are counted */
    uint64_t time; /* of the last acquisition */
    uint32_t task, site;
} lock;

typedef struct {
    const og_builder *builder;
    og_stops *stops;
    og_id_map lock_numbers; /* by process and lock */
    OG_ARRAY(lock) locks;
    og_id_map thread_of_task;
    og_id_map stop_of_task, stop_of_point;
} stops_state;

static uint64_t lock_key(uint32_t process, uint64_t id)
{
    return (uint64_t)process << 32 | (uint32_t)id;
}

static void count_hold(stops_state *self, const og_model *model, uint32_t task,
                       const og_action *mark)
{
    const uint32_t process = model->threads.items[mark->thread].process;
    const uint32_t number = og_id_map_number(&self->lock_numbers, lock_key(process, mark->other));
    if (number >= self->locks.count)
        OG_PUSH(self->locks, (lock){.task = OG_NONE});
    lock *named = &self->locks.items[number];
    if (mark->detail == OG_MARK_RELEASE)
        named->holds--;
    else if (mark->time >= named->time)
        *named = (lock){named->holds + 1, mark->time, task, mark->site};
    else
        named->holds++;
}

static void find_holders(stops_state *self, const og_model *model)
{
    for (uint32_t task = 0; task < model->tasks.count; task++) {
        og_action_reader in = og_actions_of(model, task);
        for (og_action action; og_next_action(&in, &action);)
            if (action.kind == OG_ACTION_MARK &&
                (action.detail == OG_MARK_ACQUIRE || action.detail == OG_MARK_RELEASE))
                count_hold(self, model, task, &action);
    }
}

static og_named_task name_task(const stops_state *self, const og_model *model, uint32_t index)
{
    if (index == OG_NONE)
        return (og_named_task){.site = OG_NONE, .thread = OG_NONE};
    const og_model_task *task = &model->tasks.items[index];
    og_named_task named = {og_get(&model->ids, index),
                           og_get_index(&model->sites, index),
                           og_id_map_get(&self->thread_of_task, index),
                           task->type,
                           true,
                           task->is_ended};
    const uint32_t team = og_get_index(&model->task_teams, index);
    if (task->type == OG_TASK_IMPLICIT && team != OG_NONE)
        named.site = model->teams.items[team].site;
    return named;
}

/* The wait that the task is in at the end. Its kind is 0 if there is none. */
static og_action open_wait_of(const og_model *model, uint32_t task)
{
    og_action wait = {0};
    og_indices taskgroup_sites = {0};
    og_action_reader in = og_actions_of(model, task);
    for (og_action action; og_next_action(&in, &action);) {
        if (action.kind == OG_ACTION_WAIT_BEGIN)
            wait = action;
        else if (action.kind == OG_ACTION_WAIT_END)
            wait.kind = 0;
        else if (action.kind == OG_ACTION_TASKGROUP_BEGIN)
            OG_PUSH(taskgroup_sites, action.site);
        else if (action.kind == OG_ACTION_TASKGROUP_END && taskgroup_sites.count)
            taskgroup_sites.count--;
    }
    /* gcc gives the end of a taskgroup the line of whatever comes last in it. */
    if (wait.detail == OG_WAIT_TASKGROUP && taskgroup_sites.count)
        wait.site = OG_LAST(taskgroup_sites);
    free(taskgroup_sites.items);
    return wait;
}

static void name_holder(const stops_state *self, const og_model *model, og_stop *stop, uint64_t id)
{
    const uint32_t number = og_id_map_get(&self->lock_numbers, lock_key(stop->process, id));
    if (number == OG_NONE || self->locks.items[number].holds <= 0)
        return;
    stop->awaited = name_task(self, model, self->locks.items[number].task);
    stop->lock_site = self->locks.items[number].site;
}

static og_stop *add_stop(stops_state *self, const og_model *model, uint32_t process, uint32_t task)
{
    const og_named_task named = name_task(self, model, task);
    const uint32_t index = (uint32_t)self->stops->count;
    OG_PUSH(*self->stops, (og_stop){process, OG_NONE, named, named.site, .lock_site = OG_NONE});
    og_stop *stop = &OG_LAST(*self->stops);
    if (task == OG_NONE)
        return stop;
    og_id_map_intern(&self->stop_of_task, task, index);
    stop->has_started = model->tasks.items[task].is_started;
    const og_action wait = open_wait_of(model, task);
    if (!wait.kind)
        return stop;
    stop->is_waiting = true;
    stop->wait = wait.detail;
    if (og_site_at(&model->names, wait.site).file != OG_NONE ||
        og_wait_kinds[wait.detail].is_in_mpi)
        stop->site = wait.site;
    if (og_wait_kinds[wait.detail].is_for_lock)
        name_holder(self, model, stop, wait.other);
    else if (wait.other)
        og_id_map_intern(&self->stop_of_point, wait.other, index);
    return stop;
}

static void add_threads(stops_state *self, const og_model *model)
{
    OG_EACH (stopped, model->stopped_threads)
        if (stopped->task != OG_NONE)
            og_id_map_intern(&self->thread_of_task, stopped->task,
                             model->threads.items[stopped->thread].number);
    OG_EACH (stopped, model->stopped_threads) {
        const og_thread *thread = &model->threads.items[stopped->thread];
        og_stop *stop = add_stop(self, model, thread->process, stopped->task);
        stop->thread = thread->number;
        if (!stop->is_waiting && stopped->loop_site != OG_NONE)
            stop->site = stopped->loop_site;
    }
}

static bool is_open(const og_model_task *task)
{
    return task->is_created && !task->is_ended;
}

/* A thread that runs a task from a barrier is not waiting there. */
static void add_waiting_tasks(stops_state *self, const og_model *model)
{
    for (uint32_t index = 0; index < model->tasks.count; index++) {
        const og_model_task *task = &model->tasks.items[index];
        if (!is_open(task) || task->has_stopped)
            continue;
        const og_action wait = open_wait_of(model, index);
        if (wait.kind && !og_wait_kinds[wait.detail].is_barrier && wait.detail != OG_WAIT_RUNTIME)
            add_stop(self, model, og_process_of_task(model, index), index);
    }
}

/* A task that has started makes the better example. */
static void add_awaited(const stops_state *self, const og_model *model, og_stop *stop,
                        uint32_t task)
{
    if (!stop->awaited_count++ || model->tasks.items[task].is_started)
        stop->awaited = name_task(self, model, task);
}

static void add_children(const stops_state *self, const og_model *model)
{
    for (uint32_t index = 0; index < model->tasks.count; index++) {
        const og_model_task *task = &model->tasks.items[index];
        if (!is_open(task) || task->type != OG_TASK_EXPLICIT)
            continue;
        const uint32_t stop = og_id_map_get(&self->stop_of_task, task->parent);
        if (stop != OG_NONE && self->stops->items[stop].is_waiting &&
            self->stops->items[stop].wait == OG_WAIT_CHILDREN)
            add_awaited(self, model, &self->stops->items[stop], index);
    }
}

/* Of the tasks that have not started, only the direct successors of a running task are listed. */
static void add_successors(stops_state *self, const og_model *model)
{
    OG_EACH_LINK (link, self->builder) {
        if (link->is_from_point || link->is_to_point || model->tasks.items[link->to].is_started ||
            !is_open(&model->tasks.items[link->from]) ||
            !model->tasks.items[link->from].is_started ||
            og_id_map_get(&self->stop_of_task, link->to) != OG_NONE)
            continue;
        og_stop *stop = add_stop(self, model, og_process_of_task(model, link->to), link->to);
        stop->is_waiting = true;
        stop->wait = OG_WAIT_DEPENDENCES;
    }
}

static void add_predecessors(const stops_state *self, const og_model *model)
{
    OG_EACH_LINK (link, self->builder) {
        if (link->is_from_point || !is_open(&model->tasks.items[link->from]))
            continue;
        uint32_t stop = OG_NONE;
        if (link->is_to_point)
            stop = og_id_map_get(&self->stop_of_point, link->to);
        else if (!model->tasks.items[link->to].is_started)
            stop = og_id_map_get(&self->stop_of_task, link->to);
        if (stop != OG_NONE)
            add_awaited(self, model, &self->stops->items[stop], link->from);
    }
}

void og_list_stops(const og_builder *builder)
{
    const og_model *model = builder->model;
    if (!og_run_any(builder->dag, model->stopped_threads.count))
        return;
    stops_state *self = &(stops_state){builder, .stops = &builder->dag->stops};
    find_holders(self, model);
    add_threads(self, model);
    const size_t threads = self->stops->count;
    add_waiting_tasks(self, model);
    const size_t started = self->stops->count;
    add_successors(self, model);
    for (size_t i = 0; i < self->stops->count; i++)
        self->stops->items[i].section = (i >= threads) + (i >= started);
    add_children(self, model);
    add_predecessors(self, model);
    og_id_map_free(&self->lock_numbers);
    free(self->locks.items);
    og_id_map_free(&self->thread_of_task);
    og_id_map_free(&self->stop_of_task);
    og_id_map_free(&self->stop_of_point);
}
