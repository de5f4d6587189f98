/* The tasks of a trace: a tree, in which each task has its steps in order. */
#pragma once

#include "base/diagnostics.h"
#include "model/records.h"

typedef struct {
    uint64_t time;
    uint32_t other; /* the child, team or address; of a wait, its node once it has one */
    uint32_t site;
    uint32_t timeline;
    uint8_t kind, detail;
} og_step;

typedef struct {
    uint64_t id;
    uint64_t end_time; /* of its last step, if it never ends */
    uint32_t parent;   /* for an implicit task, the one that started its team */
    uint32_t team;     /* the innermost around it, or OG_NONE */
    uint32_t process, site;
    uint32_t first_step, step_count;
    uint8_t type;
    bool is_created : 1, is_started : 1, is_ended : 1, is_cancelled : 1, is_undeferred : 1;
    bool is_adopted : 1; /* its parent is unknown, so it hangs from the initial task */
    bool is_incomplete : 1;
} og_task;

typedef struct {
    uint32_t owner, process;
    uint32_t first_member, member_count;
    uint32_t barriers; /* before the one that closes it */
    bool is_forked, is_incomplete;
} og_team;

typedef struct {
    uint32_t before, after;
    uint32_t wait; /* if `after` waits at a taskwait, the step that begins that, plus one */
} og_dependence;

typedef struct {
    uint64_t location;
    uint32_t number; /* among the threads of its process */
} og_thread;

/* Tasks and teams are known by their places in these arrays. */
typedef struct {
    OG_ARRAY(og_task) tasks;
    OG_ARRAY(og_team) teams;
    OG_ARRAY(og_dependence) dependences;
    OG_ARRAY(og_thread) threads; /* one for each timeline */
    og_step *steps;
    uint32_t *members;
    og_indices initials; /* for each process, its first initial task, or OG_NONE */
    og_indices order;    /* every task, parents first */
    uint64_t ticks_per_second;
    uint64_t first_time, last_time;
    uint32_t address_count;
    uint32_t busy_threads; /* those that have to do with some task */
} og_tasks;

/* Checks each task's life, and repairs what it reports, so that the result is always a forest of
 * initial tasks. Uses up the records. False if there are too many tasks. */
OG_MUST_CHECK bool og_tasks_build(og_tasks *tasks, og_records *records, og_diagnosis *diagnosis);
void og_tasks_free(og_tasks *tasks);

static inline og_step *og_steps_of(const og_tasks *tasks, const og_task *task)
{
    return tasks->steps + task->first_step;
}

/* An implicit task that still has its team. */
static inline bool og_is_member(const og_task *task)
{
    return task->type == OG_TASK_IMPLICIT && !task->is_adopted;
}

const char *og_task_type_name(og_task_type type);
