/* Tasks: who creates them, when they run, and what they wait for. */
#include "base/containers/bitset.h"
#include "base/limits.h"
#include "model/tasks/check_tasks.h"

typedef struct {
    /* Holds the actions that name no task, until the process has an initial task to take them. */
    og_model_task stand_in;
} tasks_state;

static og_model_task *task_at(const og_collector *collector, uint32_t task)
{
    return &collector->model->tasks.items[task];
}

static og_model_task *actor(tasks_state *self, const og_collector *collector, uint32_t task)
{
    if (task == OG_NONE)
        task = OG_LAST(collector->model->processes).initial;
    if (task == OG_NONE)
        return &self->stand_in;
    return task_at(collector, task);
}

static void become_first_initial(tasks_state *self, og_collector *collector, uint32_t task)
{
    og_model_task *initial = task_at(collector, task);
    OG_LAST(collector->model->processes).initial = task;
    if (!self->stand_in.actions.first)
        return;
    og_history_concatenate(&collector->model->history, &self->stand_in.actions, initial->actions);
    initial->actions = self->stand_in.actions;
    initial->may_be_out_of_order = true;
    self->stand_in = (og_model_task){0};
}

static void take_initial(tasks_state *self, og_collector *collector, uint32_t task, uint32_t site)
{
    if (task != OG_NONE && og_create_task(collector, task, OG_TASK_INITIAL, site) &&
        OG_LAST(collector->model->processes).initial == OG_NONE)
        become_first_initial(self, collector, task);
}

static void take_creation(tasks_state *self, og_collector *collector, uint32_t parent,
                          const og_record *record)
{
    const uint32_t child = og_task_named(collector, record->other);
    og_task_type type = OG_TASK_EXPLICIT;
    if (record->detail & OG_IS_PHASE)
        type = OG_TASK_PHASE;
    if (child == OG_NONE || !og_create_task(collector, child, type, record->site))
        return;
    if (record->detail & OG_HAS_UNRECORDED_DEPENDENCES)
        og_report_task(collector, OG_DEPENDENCES_NOT_RECORDED, child, "");
    /* The child has the rest. */
    const og_record bare = {record->time, .site = OG_NONE,
                            .detail =
                                record->detail & (OG_IS_UNDEFERRED | OG_IS_UNDEFERRED_BY_PROGRAM)};
    og_add_action(collector, actor(self, collector, parent), OG_ACTION_CREATE, &bare, child);
}

static void end_task(og_collector *collector, uint32_t task, const og_record *record)
{
    og_model_task *ended = task_at(collector, task);
    if (ended->is_ended && !ended->is_incomplete) {
        og_report_task(collector, OG_DUPLICATE_TASK, task, " ends again");
        ended->is_incomplete = true;
    }
    ended->is_ended = true;
    ended->is_cancelled = record->detail & OG_IS_CANCELLED;
    og_add_action(collector, ended, OG_ACTION_END, record, 0);
}

static void resume_other(og_collector *collector, const og_record *record)
{
    const uint32_t next = og_task_named(collector, record->other);
    if (next == OG_NONE)
        return;
    task_at(collector, next)->is_started = true;
    og_add_action(collector, task_at(collector, next), OG_ACTION_RESUME, record, 0);
}

static void begin_wait(og_collector *collector, og_model_task *task, const og_record *record)
{
    uint64_t other = 0;
    if (record->detail == OG_WAIT_DEPENDENCES)
        other = og_add_point(collector->model);
    else if (og_wait_kinds[record->detail].is_for_lock)
        other = record->other;
    if (og_wait_kinds[record->detail].is_unnamed)
        collector->model->has_unnamed_waits = true;
    og_add_action(collector, task, OG_ACTION_WAIT_BEGIN, record, other);
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    static const uint8_t plain_actions[OG_FIRST_OWN_KIND] = {
        [OG_WAIT_END] = OG_ACTION_WAIT_END,
        [OG_TASKGROUP_BEGIN] = OG_ACTION_TASKGROUP_BEGIN,
        [OG_TASKGROUP_END] = OG_ACTION_TASKGROUP_END,
        [OG_PHASE_BEGIN] = OG_ACTION_PHASE_BEGIN,
        [OG_PHASE_END] = OG_ACTION_PHASE_END,
    };
    tasks_state *self = state;
    const uint32_t task = og_task_named(collector, record->task);
    switch (record->kind) {
    case OG_INITIAL:
        take_initial(self, collector, task, record->site);
        if (task != OG_NONE && record->detail == OG_HAS_NO_EVENTS) {
            og_model_task *initial = task_at(collector, task);
            initial->is_started = initial->is_ended = true;
            initial->is_incomplete = *collector->losses;
        }
        break;
    case OG_CREATE:
        take_creation(self, collector, task, record);
        break;
    case OG_SWITCH:
        if (task != OG_NONE)
            og_add_action(collector, task_at(collector, task), OG_ACTION_SUSPEND, record, 0);
        resume_other(collector, record);
        break;
    case OG_END:
        if (task != OG_NONE)
            end_task(collector, task, record);
        resume_other(collector, record);
        break;
    case OG_WAIT_BEGIN:
        begin_wait(collector, actor(self, collector, task), record);
        break;
    case OG_MARK:
        og_add_action(collector, actor(self, collector, task), OG_ACTION_MARK, record,
                      record->other);
        break;
    default:
        og_add_action(collector, actor(self, collector, task), plain_actions[record->kind], record,
                      0);
    }
}

/* The lowest id that the last process has not used. */
static uint64_t unused_id(const og_model *model)
{
    const size_t first = OG_LAST(model->processes).first_task;
    const size_t count = model->tasks.count - first;
    og_bitset *used = og_bitset_new(count + 1);
    for (size_t task = first; task < model->tasks.count; task++)
        if (og_get(&model->ids, task) < count)
            og_bitset_add(used, og_get(&model->ids, task));
    uint64_t id = 0;
    while (og_bitset_has(used, id))
        id++;
    free(used);
    return id;
}

static uint32_t make_up_initial(og_model *model)
{
    const uint32_t task = og_add_task(model, unused_id(model));
    og_model_task *initial = &OG_LAST(model->tasks);
    initial->type = OG_TASK_INITIAL;
    initial->is_created = initial->is_started = initial->is_ended = true;
    return task;
}

/* In a run that was cut short, they may as well have been waiting. */
static void end_discarded_tasks(og_model *model, const og_collector *collector)
{
    if (!collector->archive->discards_tasks || *collector->losses)
        return;
    for (size_t i = OG_LAST(model->processes).first_task; i < model->tasks.count; i++) {
        og_model_task *task = &model->tasks.items[i];
        if (task->is_created && task->type == OG_TASK_EXPLICIT && !task->is_ended)
            task->is_ended = task->is_cancelled = true;
    }
}

static void end_process(void *state, og_collector *collector)
{
    tasks_state *self = state;
    og_model *model = collector->model;
    const og_model_process *process = &OG_LAST(model->processes);
    end_discarded_tasks(model, collector);
    if (process->initial != OG_NONE ||
        (process->first_task == model->tasks.count && !self->stand_in.actions.first))
        return;
    const og_archive *archive = collector->archive;
    if (archive->producer->numbers_from_initial_task && *collector->losses)
        take_initial(self, collector, og_task_named(collector, 0), OG_NONE);
    if (process->initial == OG_NONE)
        become_first_initial(self, collector, make_up_initial(model));
}

/* A graph has at least its two ends. */
static void complete(void *state, og_model *model)
{
    (void)state;
    if (!og_any(model->analysers, model->tasks.count) && !og_own_number(model->analysers)) {
        model->processes.items[0].initial = make_up_initial(model);
        for (size_t process = 1; process < model->processes.count; process++)
            model->processes.items[process].first_task = 1;
    }
}

static void check(void *state, og_model *model, og_diagnosis *diagnosis)
{
    (void)state;
    og_check_tasks(model, diagnosis);
    model->lacks_links |= og_has_fault(diagnosis, OG_UNKNOWN_MEANING);
    og_diagnosis own = {0};
    for (size_t i = 0; i < model->processes.count; i++) {
        const og_clock *clock = &model->processes.items[i].clock;
        if (clock->last_time - clock->first_time > og_max_pause(clock->ticks_per_second))
            og_diagnose(&own, OG_TIME_JUMP, "the threads of process %zu are that far apart", i);
    }
    og_add_pooled(model->analysers, diagnosis, &own);
}

const og_paradigm og_tasks_paradigm = {
    .state_bytes = sizeof(tasks_state),
    .record_kinds = 1 << OG_INITIAL | 1 << OG_CREATE | 1 << OG_SWITCH | 1 << OG_END |
                    1 << OG_WAIT_BEGIN | 1 << OG_WAIT_END | 1 << OG_TASKGROUP_BEGIN |
                    1 << OG_TASKGROUP_END | 1 << OG_PHASE_BEGIN | 1 << OG_PHASE_END | 1 << OG_MARK,
    .record = take_record,
    .end_process = end_process,
    .complete = complete,
    .check = check,
};
