#include "model/tasks/check_tasks.h"

#include "base/containers/bitset.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/threads.h"

static void check_life(og_model *model, uint32_t index, og_diagnosis *diagnosis)
{
    og_model_task *task = &model->tasks.items[index];
    if (task->may_be_out_of_order) {
        og_history_sort(&model->history, &task->actions);
        if (og_process_around(model, index)->lacks_teams)
            og_history_follow_migrations(&model->history, &task->actions);
    }
    if (og_has_whole_life(task))
        return;
    task->is_incomplete = true;
    if (!task->is_created)
        og_report_action(model, diagnosis, OG_UNKNOWN_TASK, index, NULL, "");
    else if (task->is_ended)
        og_report_action(model, diagnosis, OG_UNBALANCED_REGION, index, NULL,
                         " ends but does not start");
    else if (task->is_started)
        og_report_action(model, diagnosis, OG_UNFINISHED_TASK, index, NULL,
                         " starts but does not end");
    else
        og_report_action(model, diagnosis, OG_UNFINISHED_TASK, index, NULL, " does not start");
}

void og_check_lives(void *state, og_model *model, og_diagnosis *faults)
{
    (void)state;
    for (uint32_t task = 0; task < model->tasks.count; task++)
        check_life(model, task, faults);
}

/* Checks the actions of a range of tasks. Nothing is repaired: the DAG's builder copes. */
typedef struct {
    og_model *model;
    og_range tasks;
    og_diagnosis diagnosis;
    og_column end_times;
    uint32_t task;
    og_indices taskgroup_threads; /* the threads on which the open taskgroups began */
} checker;

static void report_unbalanced(checker *self, uint32_t thread, const char *what)
{
    og_report_action(self->model, &self->diagnosis, OG_UNBALANCED_REGION, self->task,
                     &(og_action){.thread = thread}, what);
    self->model->tasks.items[self->task].is_incomplete = true;
}

static void check_creation(checker *self, const og_action *creation)
{
    og_model_task *child = &self->model->tasks.items[creation->other];
    child->parent = self->task;
    og_action first;
    /* A device has a clock of its own, which the tracer can only align roughly. */
    if (child->type != OG_TASK_DEVICE &&
        og_first_action(&self->model->history, child->actions, &first) &&
        first.time < creation->time)
        og_report_action(self->model, &self->diagnosis, OG_TIME_REVERSED, (uint32_t)creation->other,
                         NULL, " starts before it is created");
}

/* Returns the task's end time. */
static uint64_t check_actions(checker *self)
{
    uint64_t end_time = 0;
    bool has_ended = false;
    uint32_t wait_thread = OG_NONE;
    self->taskgroup_threads.count = 0;
    og_action_reader in = og_actions_of(self->model, self->task);
    for (og_action action; og_next_action(&in, &action);) {
        if (!has_ended)
            end_time = action.time;
        has_ended |= action.kind == OG_ACTION_END;
        if (action.kind == OG_ACTION_CREATE) {
            check_creation(self, &action);
        } else if (action.kind == OG_ACTION_WAIT_BEGIN) {
            if (wait_thread != OG_NONE)
                report_unbalanced(self, action.thread, " begins a wait inside another");
            wait_thread = action.thread;
        } else if (action.kind == OG_ACTION_WAIT_END) {
            if (wait_thread == OG_NONE)
                report_unbalanced(self, action.thread, " ends a wait that it has not begun");
            wait_thread = OG_NONE;
        } else if (action.kind == OG_ACTION_TASKGROUP_BEGIN) {
            OG_PUSH(self->taskgroup_threads, action.thread);
        } else if (action.kind == OG_ACTION_TASKGROUP_END && self->taskgroup_threads.count) {
            self->taskgroup_threads.count--;
        } else if (action.kind == OG_ACTION_TASKGROUP_END) {
            report_unbalanced(self, action.thread, " ends a taskgroup that it has not begun");
        }
    }
    /* A task that is cut short would have ended what it had begun. */
    if (!self->model->tasks.items[self->task].is_ended)
        return end_time;
    if (wait_thread != OG_NONE)
        report_unbalanced(self, wait_thread, " ends inside a wait");
    OG_EACH (thread, self->taskgroup_threads)
        report_unbalanced(self, *thread, " ends inside a taskgroup");
    return end_time;
}

/* This is free of races: only a task's own checker writes its flags, and only its parent's checker
 * writes its parent. */
static void check_range(void *data, size_t index)
{
    checker *self = (checker *)data + index;
    for (self->task = self->tasks.first; self->task < self->tasks.end; self->task++)
        og_append(&self->end_times, check_actions(self));
    free(self->taskgroup_threads.items);
}

void og_check_actions(void *state, og_model *model, og_diagnosis *faults)
{
    (void)state;
    /* MPI ranks are few tasks with many actions each, so they need shorter ranges. */
    size_t length = OG_RANGE_LENGTH;
    if (model->has_call_links)
        length = OG_MIN(length, model->tasks.count / og_threads() + 1);
    const size_t count = (model->tasks.count + length - 1) / length;
    checker *checkers = og_alloc(count, sizeof *checkers);
    for (size_t i = 0; i < count; i++) {
        checkers[i].model = model;
        checkers[i].tasks = (og_range){(uint32_t)(i * length),
                                       (uint32_t)OG_MIN((i + 1) * length, model->tasks.count)};
    }
    og_parallel_for(count, count, check_range, checkers);
    for (size_t i = 0; i < count; i++) {
        og_column_extend(&model->end_times, &checkers[i].end_times);
        og_diagnosis_merge(faults, &checkers[i].diagnosis);
        og_diagnosis_free(&checkers[i].diagnosis);
    }
    free(checkers);
}

void og_check_forks(void *state, og_model *model, og_diagnosis *faults)
{
    (void)state;
    OG_EACH (team, model->teams)
        if (!team->is_forked && team->member_count)
            og_report_action(model, faults, OG_UNKNOWN_TASK, model->members[team->first_member],
                             NULL, " is in a parallel region that no task starts");
}

/* Pushes a task and its ancestors, up to the first one that has been seen. Returns that one, or
 * OG_NONE at the root. */
static uint32_t climb(const og_model *model, uint32_t task, og_bitset *seen, og_indices *path)
{
    for (; task != OG_NONE && !og_bitset_has(seen, task); task = model->tasks.items[task].parent) {
        og_bitset_add(seen, task);
        OG_PUSH(*path, task);
    }
    return task;
}

static void adopt(og_model *model, uint32_t index)
{
    og_model_task *task = &model->tasks.items[index];
    task->parent = model->processes.items[og_process_of_task(model, index)].initial;
    task->is_adopted = task->is_incomplete = true;
    OG_PUSH(model->adopted, index);
}

static void inherit_team(og_model *model, uint32_t index)
{
    const og_model_task *task = &model->tasks.items[index];
    if (og_task_types[task->type].is_requested && !task->is_adopted)
        og_set(&model->task_teams, index, og_get(&model->task_teams, task->parent));
}

void og_check_ancestry(void *state, og_model *model, og_diagnosis *faults)
{
    (void)state;
    og_bitset *seen = og_bitset_new(model->tasks.count);
    og_bitset *settled = og_bitset_new(model->tasks.count);
    og_indices path = {0};
    for (uint32_t first = 0; first < model->tasks.count; first++) {
        const uint32_t above = climb(model, first, seen, &path);
        if (above == OG_NONE && model->tasks.items[OG_LAST(path)].type != OG_TASK_INITIAL) {
            adopt(model, OG_LAST(path));
        } else if (above != OG_NONE && !og_bitset_has(settled, above)) {
            og_report_action(model, faults, OG_CYCLE, above, NULL, " is its own ancestor");
            og_add_advice(faults, OG_CYCLE, "check the parent that each task is given");
            adopt(model, above);
        }
        while (path.count) {
            const uint32_t task = path.items[--path.count];
            inherit_team(model, task);
            og_bitset_add(settled, task);
        }
    }
    OG_FREE(path.items, seen, settled);
}

uint32_t *og_tasks_top_down(const og_model *model)
{
    uint32_t *order = og_alloc(model->tasks.count, sizeof *order);
    og_bitset *seen = og_bitset_new(model->tasks.count);
    og_indices path = {0};
    size_t count = 0;
    for (uint32_t first = 0; first < model->tasks.count; first++) {
        climb(model, first, seen, &path);
        while (path.count)
            order[count++] = path.items[--path.count];
    }
    OG_FREE(path.items, seen);
    return order;
}

void og_count_tasks(void *state, og_model *model, og_diagnosis *faults)
{
    og_task_totals *totals = state;
    const char *cause = NULL;
    totals->teams = model->teams.count;
    for (uint32_t task = 0; task < model->tasks.count; task++) {
        if (model->tasks.items[task].type != OG_TASK_EXPLICIT)
            continue;
        totals->explicit_tasks++;
        if (og_get_index(&model->task_teams, task) == OG_NONE &&
            og_process_around(model, task)->outside_region_cause) {
            faults->faults[OG_NO_PARALLEL_REGION].count++;
            cause = og_process_around(model, task)->outside_region_cause;
        }
    }
    if (cause)
        og_set_cause(faults, OG_NO_PARALLEL_REGION, "%s", cause);
    for (size_t i = model->outline.own_processes.first; i < model->outline.own_processes.end; i++) {
        const og_clock *clock = &model->processes.items[i].clock;
        totals->plain_processes += model->processes.items[i].identity.is_plain;
        if (clock->last_time - clock->first_time > og_max_pause(clock->ticks_per_second))
            og_diagnose(faults, OG_TIME_JUMP, "the threads of process %zu are that far apart", i);
    }
}

void og_explain_tasks(void *state, og_model *model, og_diagnosis *diagnosis)
{
    const og_task_totals *totals = state;
    model->lacks_links |= og_has_fault(diagnosis, OG_UNKNOWN_MEANING);
    diagnosis->facts.tasks = totals->explicit_tasks;
    /* A program without OpenMP and MPI is not expected to have tasks. */
    if (!diagnosis->facts.tasks && totals->plain_processes < model->processes.count) {
        diagnosis->faults[OG_NO_TASKS].count = 1;
        og_set_headline(diagnosis, OG_NO_TASKS, "the trace has no explicit tasks");
    }
    /* A task with no known parent has no known team either. */
    if (og_has_fault(diagnosis, OG_UNKNOWN_TASK) || og_has_fault(diagnosis, OG_CYCLE))
        og_forget_fault(diagnosis, OG_NO_PARALLEL_REGION);
    if (!og_has_fault(diagnosis, OG_NO_PARALLEL_REGION))
        return;
    const uint64_t count = diagnosis->faults[OG_NO_PARALLEL_REGION].count;
    if (!totals->teams)
        og_set_headline(diagnosis, OG_NO_PARALLEL_REGION,
                        "no parallel begin found: %s task%s ran outside any parallel region",
                        og_grouped(count).text, og_plural(count));
    og_add_advice(diagnosis, OG_UNDEFINED_REGION, "%s", "");
    og_add_advice(diagnosis, OG_UNDEFINED_COMM, "%s", "");
    if (og_has_errors(diagnosis))
        og_add_advice(diagnosis, OG_NO_PARALLEL_REGION, "%s; --recover builds the graph as it is",
                      og_diagnostics[OG_NO_PARALLEL_REGION].advice);
}
