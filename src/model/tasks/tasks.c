/* Tasks: who creates them, when they run, and what they wait for. */
#include "base/containers/bitset.h"
#include "model/tasks/check_tasks.h"

typedef struct {
    og_task_totals totals;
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
    const og_task_type type = record->detail & OG_IS_PHASE ? OG_TASK_PHASE : OG_TASK_EXPLICIT;
    if (child == OG_NONE || !og_create_task(collector, child, type, record->site))
        return;
    if (record->detail & OG_HAS_UNRECORDED_DEPENDENCES)
        og_report_task(collector, OG_DEPENDENCES_NOT_RECORDED, child, "");
    /* The site and the other details are kept with the child. */
    og_record bare = {record->time, .site = OG_NONE,
                      .detail = record->detail & (OG_IS_UNDEFERRED | OG_IS_UNDEFERRED_BY_PROGRAM)};
    if (record->detail & OG_IS_FROM_PAUSE) {
        bare.detail = OG_MAY_BE_EARLIER;
        collector->model->earlier_tasks++;
    }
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

static void add_namespace(og_collector *collector, const og_record *record)
{
    const uint32_t number =
        og_number_namespace(&collector->namespaces, record->task, (uint32_t)record->other);
    if (number == collector->tasks_by_namespace.count)
        OG_PUSH(collector->tasks_by_namespace, (og_id_map){0});
    OG_PUSH(collector->thread_namespaces, number);
}

static void note_unseen_action(og_collector *collector, uint64_t time)
{
    const uint32_t first_fragment = collector->first_fragment;
    og_note_first_action(collector, time);
    collector->first_fragment = first_fragment;
    collector->clock->last_time = OG_MAX(collector->clock->last_time, time);
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    static const uint8_t plain_actions[OG_RECORD_KIND_COUNT] = {
        [OG_WAIT_END] = OG_ACTION_WAIT_END,
        [OG_TASKGROUP_BEGIN] = OG_ACTION_TASKGROUP_BEGIN,
        [OG_TASKGROUP_END] = OG_ACTION_TASKGROUP_END,
        [OG_PHASE_BEGIN] = OG_ACTION_PHASE_BEGIN,
        [OG_PHASE_END] = OG_ACTION_PHASE_END,
    };
    tasks_state *self = state;
    if (record->kind == OG_NAMESPACE) {
        add_namespace(collector, record);
        return;
    }
    const uint32_t task = og_task_named(collector, record->task);
    switch (record->kind) {
    case OG_INITIAL:
        take_initial(self, collector, task, record->site);
        if (task != OG_NONE && record->detail == OG_HAS_NO_EVENTS) {
            og_model_task *initial = task_at(collector, task);
            initial->is_started = initial->is_ended = true;
            initial->is_incomplete = collector->has_losses;
        }
        break;
    case OG_TASK_ID:
        og_set(&collector->model->ids, task, record->other);
        break;
    case OG_THREAD_IS_BUSY:
        note_unseen_action(collector, record->time);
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

/* The lowest id that no task of the present process has. */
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

/* The runtime may drop a cancelled task unseen. After a loss, though, an open task may as well have
 * been waiting. */
static void end_discarded_tasks(og_model *model, const og_collector *collector)
{
    if (!collector->traits.discards_tasks || collector->has_losses)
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
    if (collector->traits.initial_task_has_id_0 && collector->has_losses)
        take_initial(self, collector, og_task_named(collector, 0), OG_NONE);
    if (process->initial == OG_NONE)
        become_first_initial(self, collector, og_add_empty_initial_task(model, unused_id(model)));
}

const og_paradigm og_tasks_paradigm = {
    .state_bytes = sizeof(tasks_state),
    .record_kinds = OG_KIND(OG_INITIAL) | OG_KIND(OG_CREATE) | OG_KIND(OG_SWITCH) |
                    OG_KIND(OG_END) | OG_KIND(OG_WAIT_BEGIN) | OG_KIND(OG_WAIT_END) |
                    OG_KIND(OG_TASKGROUP_BEGIN) | OG_KIND(OG_TASKGROUP_END) |
                    OG_KIND(OG_PHASE_BEGIN) | OG_KIND(OG_PHASE_END) | OG_KIND(OG_MARK) |
                    OG_KIND(OG_NAMESPACE) | OG_KIND(OG_TASK_ID) | OG_KIND(OG_THREAD_IS_BUSY),
    .record = take_record,
    .end_process = end_process,
    .checks = {og_check_lives, og_check_actions, og_check_forks, og_check_ancestry, og_count_tasks},
    .total_count = sizeof(og_task_totals) / sizeof(uint64_t),
    .finish = og_explain_tasks,
};
