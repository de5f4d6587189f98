/* For a run that was cut short: what each thread was in, and which tasks wait without one. */
#include "graph/stops/open_tasks.h"

/* After so long without a sample, a thread is asleep, and no longer where that sample was. */
#define STALE_SAMPLE_NS 100000000U

typedef struct {
    og_action_reader start;
    uint32_t site;
} taskgroup;

static void take_action(og_open_task *self, const og_action *action)
{
    const bool is_in_barrier = self->wait.kind && og_wait_kinds[self->wait.detail].is_barrier;
    self->thread = action->thread;
    if (action->kind == OG_ACTION_WAIT_BEGIN) {
        self->wait = *action;
        self->detail = (og_action){0};
        self->has_timeout = false;
        self->barriers += og_wait_kinds[action->detail].is_barrier;
    } else if (action->kind == OG_ACTION_WAIT_END) {
        self->was_cancelled |= is_in_barrier && action->detail == OG_IS_CANCELLED;
        if (self->wait.kind && og_wait_kinds[self->wait.detail].is_in_mpi)
            self->last_call = self->wait.site;
        self->wait.kind = 0;
        self->sample = (og_action){0};
    } else if (action->kind == OG_ACTION_RESUME) {
        /* A thread that has just run another task from its wait may be about to run more. */
        self->wait.time = action->time;
    } else if (action->kind == OG_ACTION_MARK) {
        self->has_timeout |= action->detail == OG_MARK_TIMEOUT;
        if (action->detail == OG_MARK_HOLDER || action->detail == OG_MARK_JOINS)
            self->detail = *action;
        if (action->detail == OG_MARK_SAMPLE || action->detail == OG_MARK_SERIAL_SAMPLE)
            self->sample = *action;
    }
}

og_open_task og_read_to_end(const og_model *model, uint32_t task)
{
    og_open_task found = {task, og_process_of_task(model, task), OG_NONE, .stop = OG_NONE,
                          .last_call = OG_NONE};
    OG_ARRAY(taskgroup) taskgroups = {0};
    og_action_reader in = og_actions_of(model, task);
    for (og_action action; og_next_action(&in, &action);) {
        take_action(&found, &action);
        if (action.kind == OG_ACTION_TASKGROUP_BEGIN)
            OG_PUSH(taskgroups, (taskgroup){in, action.site});
        else if (action.kind == OG_ACTION_TASKGROUP_END && taskgroups.count)
            taskgroups.count--;
    }
    if (found.wait.kind && found.wait.detail == OG_WAIT_TASKGROUP && taskgroups.count) {
        /* gcc gives the end of a taskgroup the line of whatever comes last in it. */
        found.wait.site = OG_LAST(taskgroups).site;
        found.taskgroup = OG_LAST(taskgroups).start;
    }
    free(taskgroups.items);
    return found;
}

og_named_task og_name_stopped_task(const og_open_tasks *self, uint32_t task)
{
    const og_model *model = self->model;
    if (task == OG_NONE)
        return (og_named_task){.site = OG_NONE, .thread = OG_NONE};
    const og_model_task *known = &model->tasks.items[task];
    og_named_task named = {og_get(&model->ids, task),
                           og_get_index(&model->sites, task),
                           og_process_of_task(model, task),
                           OG_NONE,
                           known->type,
                           true,
                           known->is_ended};
    const og_open_task *open = og_open_task_of(self, task);
    if (open && known->has_stopped && open->thread != OG_NONE)
        named.thread = model->threads.items[open->thread].number;
    const uint32_t team = og_get_index(&model->task_teams, task);
    if (known->type == OG_TASK_IMPLICIT && team != OG_NONE)
        named.site = model->teams.items[team].site;
    return named;
}

static og_stop *add_blank_stop(const og_open_tasks *self, uint32_t process, uint32_t task)
{
    const og_named_task named = og_name_stopped_task(self, task);
    OG_PUSH(*self->stops, (og_stop){process, OG_NONE, named, named.site, OG_NONE,
                                    .cause = self->model->processes.items[process].stop_cause,
                                    .index = OG_NONE, .lock_site = OG_NONE});
    return &OG_LAST(*self->stops);
}

void og_add_stop(og_open_tasks *self, og_open_task *task)
{
    const og_model *model = self->model;
    task->stop = (uint32_t)self->stops->count;
    og_stop *stop = add_blank_stop(self, task->process, task->task);
    stop->index = task->task - model->processes.items[task->process].first_task;
    stop->last_call = task->last_call;
    stop->has_started = model->tasks.items[task->task].is_started;
    stop->section = stop->has_started ? 1 : 2;
    stop->is_waiting = task->wait.kind || !stop->has_started;
    stop->wait = task->wait.kind ? task->wait.detail : OG_WAIT_DEPENDENCES;
    if (!task->wait.kind)
        return;
    const uint32_t thread = og_id_map_get(&self->stopped_threads, task->thread);
    stop->since = task->wait.time;
    stop->until = thread == OG_NONE ? stop->since : model->stopped_threads.items[thread].time;
    stop->has_timeout = task->has_timeout;
    if (og_site_at(&model->names, task->wait.site).file != OG_NONE ||
        og_wait_kinds[stop->wait].is_in_mpi)
        stop->site = task->wait.site;
}

static void add_last_stack(og_stop *stop, const og_model *model, const og_action *sample)
{
    const og_clock *clock = &model->processes.items[stop->process].clock;
    if (!sample->kind || og_ticks_to_ns(og_saturating_sub(stop->until, sample->time),
                                        clock->ticks_per_second) > STALE_SAMPLE_NS)
        return;
    for (uint32_t at = sample->site; at != OG_NONE && stop->frame_count < OG_MAX_STOP_FRAMES;
         at = model->call_tree.frames.items[at].caller) {
        stop->frames[stop->frame_count].function = model->call_tree.frames.items[at].function;
        stop->frames[stop->frame_count++].line = model->call_tree.frames.items[at].line;
    }
}

static void add_thread(og_open_tasks *self, const og_stopped_thread *stopped)
{
    const og_thread *thread = &self->model->threads.items[stopped->thread];
    og_open_task *task = og_open_task_of(self, stopped->task);
    if (task)
        og_add_stop(self, task);
    else
        add_blank_stop(self, thread->process, stopped->task);
    og_stop *stop = &OG_LAST(*self->stops);
    stop->thread = thread->number;
    stop->section = 0;
    stop->until = stopped->time;
    stop->is_in_ordered = stopped->is_in_ordered && stop->is_waiting && stop->wait == OG_WAIT_LOCK;
    if (!stop->is_waiting && stopped->loop_site != OG_NONE)
        stop->site = stopped->loop_site;
    if (task && !stop->is_waiting)
        add_last_stack(stop, self->model, &task->sample);
}

/* A thread that runs a task from a barrier is not waiting there. */
static bool waits_without_thread(const og_open_task *task)
{
    return task->stop == OG_NONE && task->wait.kind &&
           !og_wait_kinds[task->wait.detail].is_barrier && task->wait.detail != OG_WAIT_RUNTIME;
}

void og_list_stops(og_builder *builder)
{
    const og_model *model = builder->model;
    if (!model->stopped_threads.count)
        return;
    og_open_tasks self = {builder, model, &builder->dag->stops, .graph = &builder->wait_graph};
    for (uint32_t task = 0; task < model->tasks.count; task++)
        if (model->tasks.items[task].is_created && !model->tasks.items[task].is_ended &&
            og_id_map_add(&self.numbers, task))
            OG_PUSH(self.open, og_read_to_end(model, task));
    for (uint32_t i = 0; i < model->stopped_threads.count; i++)
        og_id_map_intern(&self.stopped_threads, model->stopped_threads.items[i].thread, i);
    OG_EACH (stopped, model->stopped_threads)
        add_thread(&self, stopped);
    OG_EACH (task, self.open)
        if (waits_without_thread(task))
            og_add_stop(&self, task);
    og_add_needs(&self);
    free(self.open.items);
    og_id_map_free(&self.numbers);
    og_id_map_free(&self.stopped_threads);
}
