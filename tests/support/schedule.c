#include "schedule.h"

enum {
    MAX_THREADS = 128,
    POOL_THREADS = 3
};

typedef struct {
    uint32_t next_op;
    uint32_t barriers_reached;
    uint32_t group_starts[32]; /* the operations that began the open taskgroups */
    uint32_t open_groups;
    uint64_t busy_until;
    bool is_queued, is_waiting, has_ended;
} task_state;

typedef struct {
    const program *code;
    dice random;
    execution result;
    uint64_t now;
    task_state *states;
    og_indices stacks[MAX_THREADS];
    uint32_t thread_count;
} runtime;

static uint32_t top_of(const runtime *self, uint32_t thread)
{
    return self->stacks[thread].count ? OG_LAST(self->stacks[thread]) : OG_NONE;
}

static void note(runtime *self, happening_kind kind, uint32_t thread, uint32_t task, uint32_t other)
{
    OG_PUSH(self->result.happenings, (happening){kind, thread, self->now, task, other});
}

static void pass_time(runtime *self, uint64_t ticks)
{
    self->now += ticks;
    for (uint32_t thread = 0; thread < self->thread_count; thread++) {
        const uint32_t task = top_of(self, thread);
        if (task != OG_NONE && !self->states[task].is_waiting)
            self->result.work[task] += ticks;
    }
}

static void put_on(runtime *self, uint32_t thread, uint32_t task)
{
    if (self->code->tasks.items[task].role == TASK_EXPLICIT && !self->states[task].is_waiting)
        note(self, TASK_YIELDS, thread, top_of(self, thread), task);
    else if (self->code->tasks.items[task].role != TASK_EXPLICIT)
        note(self, HOST_BEGINS, thread, task, top_of(self, thread));
    if (self->result.thread_of[task] == OG_NONE)
        self->result.thread_of[task] = thread;
    self->states[task].is_queued = false;
    OG_PUSH(self->stacks[thread], task);
}

static void take_off(runtime *self, uint32_t thread, happening_kind why)
{
    const uint32_t task = self->stacks[thread].items[--self->stacks[thread].count];
    note(self, why, thread, task, top_of(self, thread));
    self->states[task].has_ended = why != TASK_YIELDS;
    self->states[task].is_queued = why == TASK_YIELDS;
}

/* Starts a queued task of `team` that lies below `ancestor`, if there is one. */
static void help(runtime *self, uint32_t thread, uint32_t team, uint32_t ancestor)
{
    const uint32_t count = (uint32_t)self->code->tasks.count;
    for (uint32_t i = 0, first = roll(&self->random, count); i < count; i++) {
        const uint32_t index = (first + i) % count;
        const program_task *task = &self->code->tasks.items[index];
        if (self->states[index].is_queued && task->team == team &&
            (task->depends_on == OG_NONE || self->states[task->depends_on].has_ended) &&
            is_descendant(self->code, index, ancestor)) {
            put_on(self, thread, index);
            return;
        }
    }
}

/* Whether the children that `task` has created since an operation have ended. */
static bool have_ended(const runtime *self, uint32_t task, uint32_t since, bool is_deep)
{
    const op *ops = self->code->tasks.items[task].ops.items;
    for (uint32_t i = since; i < self->states[task].next_op; i++) {
        if (ops[i].kind != OP_CREATE)
            continue;
        for (uint32_t t = ops[i].value; t < (is_deep ? self->code->tasks.count : ops[i].value + 1);
             t++)
            if (self->code->tasks.items[t].role == TASK_EXPLICIT && !self->states[t].has_ended &&
                is_descendant(self->code, t, ops[i].value))
                return false;
    }
    return true;
}

static bool is_at_barrier(const runtime *self, uint32_t task)
{
    const program_task *code = &self->code->tasks.items[task];
    const uint32_t next = self->states[task].next_op;
    return next == code->ops.count || code->ops.items[next].kind == OP_BARRIER;
}

static bool is_barrier_over(const runtime *self, uint32_t task)
{
    const program_task *code = &self->code->tasks.items[task];
    const uint32_t barrier = self->states[task].barriers_reached;
    bool is_ready = true;
    for (uint32_t member = code->team; member < code->team + code->team_size; member++) {
        const task_state *state = &self->states[member];
        const bool is_in_it = state->is_waiting && is_at_barrier(self, member);
        if (state->barriers_reached > barrier || (state->barriers_reached == barrier && !is_in_it))
            return true; /* another thread has left it already */
        is_ready =
            is_ready && state->barriers_reached == barrier && have_ended(self, member, 0, true);
    }
    return is_ready;
}

/* Returns whether the wait is over. */
static bool wait_in(runtime *self, uint32_t thread, uint32_t task, op_kind kind)
{
    task_state *state = &self->states[task];
    if (!state->is_waiting) {
        state->is_waiting = true;
        state->barriers_reached += kind == OP_BARRIER;
        if (kind != OP_GROUP_END)
            note(self, WAIT_BEGINS, thread, task, kind);
        return false;
    }
    const uint32_t since = kind == OP_GROUP_END ? state->group_starts[state->open_groups - 1] : 0;
    if (kind == OP_YIELD     ? roll(&self->random, 3)
        : kind == OP_BARRIER ? !is_barrier_over(self, task)
                             : !have_ended(self, task, since, kind != OP_TASKWAIT)) {
        help(self, thread, self->code->tasks.items[task].team, kind == OP_BARRIER ? 0 : task);
        return false;
    }
    state->is_waiting = false;
    state->open_groups -= kind == OP_GROUP_END;
    note(self, WAIT_ENDS, thread, task, kind);
    return true;
}

static void create(runtime *self, uint32_t thread, uint32_t parent, uint32_t index)
{
    const program_task *child = &self->code->tasks.items[index];
    const features *allowed = &self->code->allowed;
    note(self, TASK_CREATES, thread, parent, index);
    self->states[index].is_queued = true;
    const bool is_queue_full = roll(&self->random, 8) == 0 && child->depends_on == OG_NONE;
    if (child->is_undeferred || allowed->runs_tasks_at_once || is_queue_full ||
        (allowed->max_threads && child->team_size < 2))
        put_on(self, thread, index);
}

static void start_team(runtime *self, uint32_t thread, const op *parallel)
{
    put_on(self, thread, parallel->value);
    for (uint32_t i = 1, worker = 1; i < parallel->size; i++) {
        while (self->stacks[worker].count)
            worker++;
        self->thread_count = OG_MAX(self->thread_count, worker + 1);
        put_on(self, worker, parallel->value + i);
    }
}

static void finish(runtime *self, uint32_t thread, uint32_t task)
{
    const program_task *code = &self->code->tasks.items[task];
    if (code->role == TASK_EXPLICIT)
        take_off(self, thread, TASK_ENDS);
    else if (code->role == TASK_INITIAL || code->team_size == 1 ||
             wait_in(self, thread, task, OP_BARRIER))
        take_off(self, thread, HOST_ENDS);
}

static void perform(runtime *self, uint32_t thread, uint32_t task, const op *next)
{
    task_state *state = &self->states[task];
    if (next->kind == OP_WORK) {
        state->busy_until = self->now + next->value;
    } else if (next->kind == OP_CREATE) {
        create(self, thread, task, next->value);
    } else if (next->kind == OP_PARALLEL) {
        start_team(self, thread, next);
    } else if (next->kind == OP_SINGLE) {
        note(self, SINGLE_PASSES, thread, task, OG_NONE);
    } else if (next->kind == OP_GROUP_BEGIN) {
        state->group_starts[state->open_groups++] = state->next_op;
        note(self, WAIT_BEGINS, thread, task, OP_GROUP_END);
    } else if (!wait_in(self, thread, task, next->kind)) {
        return;
    }
    state->next_op++;
}

/* Nothing would tell when a task below it that is not waiting gets the thread back. */
static bool may_move(const runtime *self, uint32_t thread, uint32_t task)
{
    const og_indices *stack = &self->stacks[thread];
    return self->code->allowed.moves_waiting_tasks && task && self->states[task].is_waiting &&
           (stack->count == 1 || self->states[stack->items[stack->count - 2]].is_waiting);
}

static void step(runtime *self, uint32_t thread)
{
    const uint32_t task = top_of(self, thread);
    if (task == OG_NONE) {
        if (!self->code->allowed.max_threads)
            help(self, thread, OG_NONE, 0);
        return;
    }
    const program_task *code = &self->code->tasks.items[task];
    const task_state *state = &self->states[task];
    if (state->busy_until > self->now)
        return;
    if (may_move(self, thread, task) && roll(&self->random, 3) == 0) {
        self->stacks[thread].count--;
        self->states[task].is_queued = true;
        return;
    }
    if (code->is_untied && !state->is_waiting && roll(&self->random, 3) == 0)
        take_off(self, thread, TASK_YIELDS);
    else if (state->next_op == code->ops.count)
        finish(self, thread, task);
    else
        perform(self, thread, task, &code->ops.items[state->next_op]);
}

execution random_run(const program *code, uint64_t seed)
{
    const size_t count = code->tasks.count;
    runtime self = {.code = code, .random = dice_from(~seed), .thread_count = 1};
    self.states = og_alloc(count, sizeof *self.states);
    self.result.work = og_alloc(count, sizeof *self.result.work);
    self.result.thread_of = og_alloc_none(count);
    if (!code->allowed.max_threads && !code->allowed.runs_tasks_at_once)
        self.thread_count = POOL_THREADS;
    put_on(&self, 0, 0);
    for (size_t ended = 0; ended < count;) {
        pass_time(&self, 1 + roll(&self.random, 3000));
        step(&self, roll(&self.random, self.thread_count));
        while (ended < count && self.states[ended].has_ended)
            ended++;
    }
    for (uint32_t thread = 0; thread < MAX_THREADS; thread++)
        free(self.stacks[thread].items);
    free(self.states);
    return self.result;
}

void run_free(execution *result)
{
    free(result->happenings.items);
    free(result->work);
    free(result->thread_of);
}
