/* Random task programs. */
#pragma once

#include "base/containers/id_map.h"

#include <assert.h>

typedef struct {
    uint64_t state;
} dice;

/* From 0 up to, but not including, `sides`. */
static inline uint32_t roll(dice *random, uint32_t sides)
{
    assert(sides);
    return (uint32_t)(og_hash(1, random->state++) % sides);
}

static inline dice dice_from(uint64_t seed)
{
    return (dice){og_hash(2, seed)};
}

typedef enum {
    OP_WORK,
    OP_CREATE,
    OP_TASKWAIT,
    OP_WAIT_DESCENDANTS,
    OP_YIELD,
    OP_GROUP_BEGIN,
    OP_GROUP_END,
    OP_PARALLEL,
    OP_SINGLE, /* an empty worksharing construct, always followed by a barrier */
    OP_BARRIER,
} op_kind;

typedef struct {
    op_kind kind;
    uint32_t value; /* the ticks of work, the child, or the team's first implicit task */
    uint32_t size;  /* of the team */
} op;

typedef enum {
    TASK_INITIAL,
    TASK_IMPLICIT,
    TASK_EXPLICIT
} task_role;

typedef struct {
    task_role role;
    uint32_t parent;
    uint32_t team; /* the first implicit task of the innermost one, or OG_NONE */
    uint32_t team_size;
    uint32_t depends_on; /* an earlier sibling, or OG_NONE */
    uint32_t depth;
    bool is_undeferred, is_untied;
    OG_ARRAY(op) ops;
} program_task;

/* What a producer can express. */
typedef struct {
    uint32_t max_threads; /* of a team; 0 for no teams */
    bool has_nested_teams, has_tasks_outside_teams, has_groups, has_descendant_waits;
    bool has_undeferred, has_untied, has_untied_groups, has_dependences;
    bool has_yields;
    bool moves_waiting_tasks; /* to another thread, which shows only when the wait ends */
    bool runs_tasks_at_once;
} features;

/* Task 0 is the initial one, and a parent comes before its children. */
typedef struct {
    features allowed;
    OG_ARRAY(program_task) tasks;
} program;

program random_program(uint64_t seed, features allowed);
/* Appends a task with no operations. */
uint32_t program_add_task(program *code, task_role role, uint32_t parent);
void program_free(program *code);
bool is_descendant(const program *code, uint32_t task, uint32_t ancestor);
