/* From timelines of records to tasks with steps. */
#include "base/limits.h"
#include "base/text.h"
#include "graph/stages.h"

#include <assert.h>

typedef struct {
    og_tasks *tasks;
    og_diagnosis *diagnosis;
    const og_timeline *timeline;
    og_id_map task_ids, team_ids; /* of the present process */
    og_id_map addresses;
    og_indices members;
} collector;

static uint32_t add_task(og_tasks *tasks, uint64_t id, uint32_t process)
{
    OG_PUSH(tasks->tasks, (og_task){.id = id,
                                    .parent = OG_NONE,
                                    .team = OG_NONE,
                                    .process = process,
                                    .site = OG_NONE,
                                    .type = OG_TASK_EXPLICIT});
    return (uint32_t)tasks->tasks.count - 1;
}

/* The lowest id that the process has not used. */
static uint64_t unused_id(const og_tasks *tasks, uint32_t process)
{
    og_id_map used = {0};
    OG_EACH (task, tasks->tasks)
        if (task->process == process)
            og_id_map_intern(&used, task->id, 0);
    uint64_t id = 0;
    while (og_id_map_get(&used, id) != OG_NONE)
        id++;
    og_id_map_free(&used);
    return id;
}

uint32_t og_initial_task(og_tasks *tasks, uint32_t process)
{
    if (tasks->initials.items[process] == OG_NONE) {
        tasks->initials.items[process] = add_task(tasks, unused_id(tasks, process), process);
        og_task *task = &OG_LAST(tasks->tasks);
        task->type = OG_TASK_INITIAL;
        task->is_created = task->is_started = task->is_ended = true;
    }
    return tasks->initials.items[process];
}

static uint32_t number_task(collector *self, uint64_t id)
{
    if (id == OG_NO_TASK)
        return OG_NONE;
    const uint32_t next = (uint32_t)self->tasks->tasks.count;
    const uint32_t index = og_id_map_intern(&self->task_ids, id, next);
    return index == next ? add_task(self->tasks, id, self->timeline->process) : index;
}

static uint32_t number_team(collector *self, uint64_t id)
{
    const uint32_t next = (uint32_t)self->tasks->teams.count;
    const uint32_t index = og_id_map_intern(&self->team_ids, id, next);
    if (index == next)
        OG_PUSH(self->tasks->teams,
                (og_team){.owner = OG_NONE, .process = self->timeline->process});
    return index;
}

static void report_task(const collector *self, og_code code, const og_task *task, const char *what)
{
    og_diagnose(self->diagnosis, code, "location %" PRIu64 ", task %" PRIu64 "%s",
                self->timeline->id, task->id, what);
}

/* NULL if the task exists already. */
static og_task *create(collector *self, uint32_t index, og_task_type type, uint32_t site)
{
    og_task *task = &self->tasks->tasks.items[index];
    if (task->is_created) {
        report_task(self, OG_DUPLICATE_TASK, task, " is created again");
        task->is_incomplete = true;
        return NULL;
    }
    task->is_created = true;
    task->type = type;
    task->site = site;
    return task;
}

static bool note_initial(collector *self, const og_record *record)
{
    uint32_t *first = &self->tasks->initials.items[self->timeline->process];
    if (create(self, (uint32_t)record->task, OG_TASK_INITIAL, record->site) && *first == OG_NONE)
        *first = (uint32_t)record->task;
    return false;
}

static bool note_member(collector *self, const og_record *record)
{
    og_task *task = create(self, (uint32_t)record->task, OG_TASK_IMPLICIT, record->site);
    if (task) {
        task->team = (uint32_t)record->other;
        self->tasks->teams.items[task->team].member_count++;
        OG_PUSH(self->members, (uint32_t)record->task);
    }
    return false;
}

static bool note_child(collector *self, const og_record *record)
{
    const og_task_type type = record->detail & OG_IS_PHASE ? OG_TASK_PHASE : OG_TASK_EXPLICIT;
    og_task *child = create(self, (uint32_t)record->other, type, record->site);
    if (!child)
        return false;
    child->is_undeferred = record->detail & OG_IS_UNDEFERRED;
    if (record->detail & OG_HAS_UNRECORDED_DEPENDENCES)
        report_task(self, OG_DEPENDENCES_NOT_RECORDED, child, "");
    return true;
}

static bool note_end(collector *self, const og_record *record)
{
    og_task *task = &self->tasks->tasks.items[record->task];
    if (task->is_ended && !task->is_incomplete) {
        report_task(self, OG_DUPLICATE_TASK, task, " ends again");
        task->is_incomplete = true;
    }
    task->is_ended = true;
    task->is_cancelled = record->detail & OG_IS_CANCELLED;
    return true;
}

static bool note_owner(collector *self, const og_record *record)
{
    og_team *team = &self->tasks->teams.items[record->other];
    const bool forks = record->kind == OG_FORK;
    if (team->is_forked) {
        if (forks)
            report_task(self, OG_DUPLICATE_TASK, &self->tasks->tasks.items[record->task],
                        " starts a parallel region whose id is taken");
        return false;
    }
    team->owner = (uint32_t)record->task;
    team->is_forked = forks;
    return forks;
}

/* Takes from a numbered record what it says about tasks. Returns whether it also makes steps. */
static bool note_record(collector *self, const og_record *record)
{
    const bool has_task = record->task != OG_NONE;
    const bool has_other = record->other != OG_NONE;
    switch (record->kind) {
    case OG_INITIAL:
        return has_task && note_initial(self, record);
    case OG_MEMBER:
        return has_task && note_member(self, record);
    case OG_CREATE:
        return has_other && note_child(self, record);
    case OG_END:
        return !has_task || note_end(self, record);
    case OG_FORK:
    case OG_OWNS_TEAM:
        return has_task && note_owner(self, record);
    case OG_DEPEND:
        if (has_task && has_other)
            OG_PUSH(self->tasks->dependences,
                    (og_dependence){(uint32_t)record->task, (uint32_t)record->other, 0});
        return false;
    default:
        return true;
    }
}

static bool names_team(const og_record *record)
{
    return record->kind == OG_MEMBER || record->kind == OG_FORK || record->kind == OG_JOIN ||
           record->kind == OG_OWNS_TEAM;
}

/* Replaces ids by dense numbers, and keeps only the records that make steps. */
static void number_timeline(collector *self, og_timeline *timeline)
{
    self->timeline = timeline;
    size_t kept = 0;
    OG_EACH (record, timeline->records) {
        record->task = number_task(self, record->task);
        if (record->kind == OG_CLAUSE)
            record->other =
                og_id_map_intern(&self->addresses, record->other, (uint32_t)self->addresses.count);
        else
            record->other = names_team(record) ? number_team(self, record->other)
                                               : number_task(self, record->other);
        if (note_record(self, record))
            timeline->records.items[kept++] = *record;
    }
    timeline->records.count = kept;
}

static void note_times(og_tasks *tasks, const og_timeline *timeline)
{
    if (!timeline->records.count)
        return;
    const uint64_t first = timeline->records.items[0].time;
    tasks->first_time = tasks->busy_threads++ ? OG_MIN(tasks->first_time, first) : first;
    tasks->last_time = OG_MAX(tasks->last_time, OG_LAST(timeline->records).time);
}

static void list_members(collector *self)
{
    og_tasks *tasks = self->tasks;
    uint32_t total = 0;
    OG_EACH (team, tasks->teams) {
        team->first_member = total;
        total += team->member_count;
        team->member_count = 0;
    }
    tasks->members = og_alloc(total, sizeof *tasks->members);
    OG_EACH (member, self->members) {
        og_team *team = &tasks->teams.items[tasks->tasks.items[*member].team];
        tasks->members[team->first_member + team->member_count++] = *member;
    }
}

/* Before the steps have memory, this only counts them. */
static inline void put_step(og_tasks *tasks, uint64_t index, og_step step)
{
    if (index == OG_NONE)
        return;
    assert(tasks->tasks.items);
    og_task *task = &tasks->tasks.items[index];
    if (tasks->steps)
        tasks->steps[task->first_step + task->step_count] = step;
    task->step_count++;
}

/* A team whose fork is lost is started when its first member is. */
static void put_lost_fork(og_tasks *tasks, uint64_t task_index, og_step start)
{
    const og_task *task = &tasks->tasks.items[task_index];
    if (task->type != OG_TASK_IMPLICIT || task->step_count)
        return;
    const uint32_t index = task->team;
    og_team *team = &tasks->teams.items[index];
    if (team->is_forked || tasks->members[team->first_member] != task_index)
        return;
    if (team->owner == OG_NONE)
        team->owner = og_initial_task(tasks, team->process);
    put_step(tasks, team->owner, (og_step){start.time, index, OG_NONE, start.timeline, OG_FORK, 0});
    put_step(tasks, team->owner, (og_step){start.time, index, OG_NONE, start.timeline, OG_JOIN, 0});
}

static void put_steps(og_tasks *tasks, og_timeline *timeline, uint32_t number)
{
    OG_EACH (record, timeline->records) {
        const bool is_switch = record->kind == OG_SWITCH;
        if (record->task == OG_NONE && !is_switch && record->kind != OG_END)
            record->task = og_initial_task(tasks, timeline->process);
        og_step step = {record->time,
                        (uint32_t)record->other,
                        record->site,
                        number,
                        is_switch ? OG_SUSPEND : record->kind,
                        record->detail};
        put_step(tasks, record->task, step);
        if ((is_switch || record->kind == OG_END) && record->other != OG_NONE) {
            step = (og_step){record->time, (uint32_t)record->task, OG_NONE, number, OG_RESUME, 0};
            put_lost_fork(tasks, record->other, step);
            put_step(tasks, record->other, step);
        }
    }
}

static void distribute_steps(og_tasks *tasks, og_records *records)
{
    assert(records->timelines.items || records->timelines.count == 0);
    for (uint32_t i = 0; i < records->timelines.count; i++)
        put_steps(tasks, &records->timelines.items[i], i);
    uint32_t total = 0;
    OG_EACH (task, tasks->tasks) {
        task->first_step = total;
        total += task->step_count;
        task->step_count = 0;
    }
    tasks->steps = og_alloc(total, sizeof *tasks->steps);
    for (uint32_t i = 0; i < records->timelines.count; i++) {
        og_timeline *timeline = &records->timelines.items[i];
        put_steps(tasks, timeline, i);
        free(timeline->records.items);
        timeline->records.items = NULL;
    }
}

bool og_collect_tasks(og_tasks *tasks, og_records *records, og_diagnosis *diagnosis)
{
    collector self = {.tasks = tasks, .diagnosis = diagnosis};
    uint32_t thread = 0;
    OG_PUSH(tasks->initials, OG_NONE);
    OG_EACH (timeline, records->timelines) {
        while (tasks->initials.count <= timeline->process) {
            OG_PUSH(tasks->initials, OG_NONE);
            og_id_map_free(&self.task_ids);
            og_id_map_free(&self.team_ids);
            thread = 0;
        }
        OG_PUSH(tasks->threads, (og_thread){timeline->id, thread++});
        number_timeline(&self, timeline);
        note_times(tasks, timeline);
    }
    og_id_map_free(&self.task_ids);
    og_id_map_free(&self.team_ids);

    tasks->address_count = (uint32_t)self.addresses.count;
    og_id_map_free(&self.addresses);
    const bool is_within_limit = tasks->tasks.count <= OG_MAX_TASKS;
    if (is_within_limit) {
        list_members(&self);
        distribute_steps(tasks, records);
    } else {
        og_diagnose(diagnosis, OG_LIMIT_EXCEEDED, "%s tasks; the limit is %s",
                    og_grouped(tasks->tasks.count).text, og_grouped(OG_MAX_TASKS).text);
    }
    free(self.members.items);
    og_records_free(records);
    return is_within_limit;
}
