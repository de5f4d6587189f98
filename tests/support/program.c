#include "program.h"

enum {
    MAX_TASKS = 60,
    MAX_DEPTH = 5,
    LONG_WORK = 400000
};

uint32_t program_add_task(program *code, task_role role, uint32_t parent)
{
    program_task task = {.role = role, .parent = parent, .team = OG_NONE, .depends_on = OG_NONE};
    if (parent != OG_NONE) {
        task.team = code->tasks.items[parent].team;
        task.team_size = code->tasks.items[parent].team_size;
        task.depth = code->tasks.items[parent].depth + 1;
    }
    OG_PUSH(code->tasks, task);
    return (uint32_t)code->tasks.count - 1;
}

static void add_op(program *code, uint32_t task, op_kind kind, uint32_t value)
{
    OG_PUSH(code->tasks.items[task].ops, (op){kind, value, 0});
}

static void add_child(program *code, dice *random, uint32_t parent)
{
    const uint32_t index = program_add_task(code, TASK_EXPLICIT, parent);
    program_task *child = &code->tasks.items[index];
    const bool is_deferrable = child->team_size > 1;
    child->is_undeferred = code->allowed.has_undeferred && is_deferrable && roll(random, 8) == 0;
    child->is_untied =
        code->allowed.has_untied && is_deferrable && !child->is_undeferred && roll(random, 5) == 0;
    const uint32_t earlier = index - 1 - roll(random, OG_MIN(index, 3));
    if (code->allowed.has_dependences && code->tasks.items[earlier].parent == parent)
        child->depends_on = earlier;
    add_op(code, parent, OP_CREATE, index);
}

static void add_team(program *code, dice *random, uint32_t owner)
{
    const uint32_t size = 1 + roll(random, code->allowed.max_threads);
    const uint32_t first = (uint32_t)code->tasks.count;
    for (uint32_t i = 0; i < size; i++) {
        program_add_task(code, TASK_IMPLICIT, owner);
        OG_LAST(code->tasks).team = first;
        OG_LAST(code->tasks).team_size = size;
    }
    OG_PUSH(code->tasks.items[owner].ops, (op){OP_PARALLEL, first, size});
}

static void add_random_op(program *code, dice *random, uint32_t task, uint32_t *open_groups)
{
    const features *allowed = &code->allowed;
    const program_task self = code->tasks.items[task];
    const bool has_room = code->tasks.count < MAX_TASKS && self.depth < MAX_DEPTH;
    const bool is_in_team = self.team != OG_NONE;
    const uint32_t choice = roll(random, 16);
    if (choice < 7) {
        if (has_room && (is_in_team || allowed->has_tasks_outside_teams))
            add_child(code, random, task);
    } else if (choice < 10) {
        add_op(code, task, OP_WORK, roll(random, 4) ? roll(random, 5000) : LONG_WORK);
    } else if (choice < 12) {
        const bool is_deep = allowed->has_descendant_waits && roll(random, 2);
        add_op(code, task, is_deep ? OP_WAIT_DESCENDANTS : OP_TASKWAIT, 0);
    } else if (choice < 14 && allowed->has_yields) {
        add_op(code, task, OP_YIELD, 0);
    } else if (choice == 12 && allowed->has_groups &&
               (!self.is_untied || allowed->has_untied_groups)) {
        add_op(code, task, OP_GROUP_BEGIN, 0);
        ++*open_groups;
    } else if (choice < 15 && *open_groups) {
        add_op(code, task, OP_GROUP_END, 0);
        --*open_groups;
    } else if (choice == 15 && has_room && is_in_team && allowed->has_nested_teams &&
               roll(random, 2)) {
        add_team(code, random, task);
    }
}

static void fill_task(program *code, dice *random, uint32_t task, uint64_t seed)
{
    const program_task self = code->tasks.items[task];
    /* The threads of a team must agree on its barriers, so they roll the same dice for those. */
    dice shared = dice_from(og_hash(seed, self.team));
    uint32_t parts = self.role == TASK_INITIAL ? 2 + roll(random, 2) : 1;
    if (self.role == TASK_IMPLICIT && !code->allowed.runs_tasks_at_once)
        parts += roll(&shared, 3);
    uint32_t open_groups = 0;
    for (uint32_t part = 0; part < parts; part++) {
        if (part && self.role == TASK_IMPLICIT) {
            if (roll(&shared, 2))
                add_op(code, task, OP_SINGLE, 0);
            add_op(code, task, OP_BARRIER, 0);
        } else if (part && code->allowed.max_threads) {
            add_team(code, random, task);
        }
        for (uint32_t count = roll(random, self.role == TASK_EXPLICIT ? 6 : 8); count; count--)
            add_random_op(code, random, task, &open_groups);
    }
    for (; open_groups; open_groups--)
        add_op(code, task, OP_GROUP_END, 0);
}

program random_program(uint64_t seed, features allowed)
{
    dice random = dice_from(seed);
    program code = {.allowed = allowed};
    program_add_task(&code, TASK_INITIAL, OG_NONE);
    for (uint32_t task = 0; task < code.tasks.count; task++)
        fill_task(&code, &random, task, seed);
    return code;
}

void program_free(program *code)
{
    OG_EACH (task, code->tasks)
        free(task->ops.items);
    free(code->tasks.items);
}

bool is_descendant(const program *code, uint32_t task, uint32_t ancestor)
{
    while (task != OG_NONE && task > ancestor)
        task = code->tasks.items[task].parent;
    return task == ancestor;
}
