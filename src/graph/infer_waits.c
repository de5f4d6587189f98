/* Tells barriers from taskwaits where the trace gives both one name.
 *
 * A barrier is one wait from each thread of a team, such that no thread leaves before all have
 * come and all tasks created so far have ended. Taskwaits meet that only by chance, so as many
 * barriers are read as fit. The earliest and the latest way to fit them bound every other way. */
#include "graph/stages.h"

#include <string.h>

/* A taskwait ends soon after its last child. A thread that stays this long is held by others. */
enum {
    HELD_NS = 100000
};

typedef struct {
    og_step *begin;
    uint64_t ready; /* when the thread had come, and all tasks below it had ended */
    uint64_t end;
} candidate;

typedef struct {
    const og_task *task;
    OG_ARRAY(candidate) waits;
    size_t to; /* the waits before this one are open to choice */
} thread;

typedef struct {
    const og_tasks *tasks;
    og_diagnosis *diagnosis;
    const uint64_t *subtree_end;
    thread *threads;
    size_t size;
    bool has_tasks;
} team_reading;

static bool is_unnamed(const og_step *step)
{
    return step->kind == OG_WAIT_BEGIN && step->detail >= OG_WAIT_UNNAMED;
}

static void list_candidates(team_reading *team, thread *self)
{
    og_step *steps = og_steps_of(team->tasks, self->task);
    uint64_t all_ended = 0;
    bool is_open = false;
    for (og_step *step = steps; step < steps + self->task->step_count; step++) {
        if (step->kind == OG_CREATE) {
            all_ended = OG_MAX(all_ended, team->subtree_end[step->other]);
            team->has_tasks = true;
        } else if (step->kind == OG_FORK) {
            team->has_tasks = true;
        } else if (is_unnamed(step)) {
            OG_PUSH(self->waits, (candidate){step, OG_MAX(all_ended, step->time), UINT64_MAX});
            is_open = true;
        } else if (step->kind == OG_WAIT_END && is_open) {
            OG_LAST(self->waits).end = step->time;
            is_open = false;
        }
    }
    self->to = self->waits.count;
}

static const candidate *wait_at(const team_reading *team, size_t member, const size_t *choice)
{
    return &team->threads[member].waits.items[choice[member]];
}

/* Moves `choice` forward to the first barrier at or after it. False if there is none. */
static bool fit_forward(const team_reading *team, size_t *choice)
{
    uint64_t all_ready = 0;
    for (size_t m = 0, agreed = 0; agreed < team->size; m = (m + 1) % team->size) {
        while (choice[m] < team->threads[m].to && wait_at(team, m, choice)->end < all_ready)
            choice[m]++;
        if (choice[m] >= team->threads[m].to)
            return false;
        const candidate *wait = wait_at(team, m, choice);
        agreed = wait->ready > all_ready ? 0 : agreed + 1;
        all_ready = OG_MAX(all_ready, wait->ready);
    }
    return true;
}

/* Moves `choice` back to the last barrier at or before it. False if there is none. */
static bool fit_backward(const team_reading *team, size_t *choice)
{
    uint64_t first_leave = UINT64_MAX;
    for (size_t m = 0, agreed = 0; agreed < team->size; m = (m + 1) % team->size) {
        /* An index that runs below zero wraps, and so is out of range too. */
        while (choice[m] < team->threads[m].to && wait_at(team, m, choice)->ready > first_leave)
            choice[m]--;
        if (choice[m] >= team->threads[m].to)
            return false;
        const candidate *wait = wait_at(team, m, choice);
        agreed = wait->end < first_leave ? 0 : agreed + 1;
        first_leave = OG_MIN(first_leave, wait->end);
    }
    return true;
}

typedef OG_ARRAY(size_t) choices;

/* The latest fit of every barrier, one choice after another, from the last barrier to the first. */
static choices fit_latest(const team_reading *team, size_t *choice)
{
    choices all = {0};
    for (size_t m = 0; m < team->size; m++)
        choice[m] = team->threads[m].to - 1;
    while (fit_backward(team, choice))
        for (size_t m = 0; m < team->size; m++)
            OG_PUSH(all, choice[m]--);
    return all;
}

static bool is_held(const team_reading *team, const candidate *wait)
{
    return wait->end > wait->ready &&
           og_ticks_to_ns(wait->end - wait->ready, team->tasks->ticks_per_second) > HELD_NS;
}

static int likelihood(const team_reading *team, const candidate *wait)
{
    return 2 * is_held(team, wait) + (wait->begin->detail == OG_WAIT_UNNAMED_AFTER_WORKSHARE);
}

static bool fits(const team_reading *team, const size_t *choice)
{
    uint64_t all_ready = 0;
    uint64_t first_leave = UINT64_MAX;
    for (size_t m = 0; m < team->size; m++) {
        all_ready = OG_MAX(all_ready, wait_at(team, m, choice)->ready);
        first_leave = OG_MIN(first_leave, wait_at(team, m, choice)->end);
    }
    return all_ready <= first_leave;
}

/* Turns `earliest` into the likeliest choice up to `latest`. Returns whether it was in doubt. */
static bool choose(const team_reading *team, size_t *earliest, const size_t *latest)
{
    size_t *best = og_alloc(team->size, sizeof *best);
    bool has_alternatives = false;
    bool is_any_held = false;
    bool all_follow_workshare = true;
    for (size_t m = 0; m < team->size; m++) {
        const candidate *waits = team->threads[m].waits.items;
        best[m] = earliest[m];
        for (size_t i = earliest[m] + 1; i <= latest[m]; i++)
            if (likelihood(team, &waits[i]) >= likelihood(team, &waits[best[m]]))
                best[m] = i;
        has_alternatives = has_alternatives || earliest[m] != latest[m];
        is_any_held = is_any_held || is_held(team, &waits[best[m]]);
        all_follow_workshare =
            all_follow_workshare && waits[best[m]].begin->detail == OG_WAIT_UNNAMED_AFTER_WORKSHARE;
    }
    if (fits(team, best))
        memcpy(earliest, best, team->size * sizeof *best);
    free(best);
    return has_alternatives || !(is_any_held || all_follow_workshare);
}

static void report_doubt(const team_reading *team, size_t member, size_t wait)
{
    const thread *self = &team->threads[member];
    const og_step *begin = self->waits.items[wait].begin;
    if (team->has_tasks)
        og_diagnose(team->diagnosis, OG_SYNC_KIND_INFERRED,
                    "location %" PRIu64 ", task %" PRIu64 ", the wait at tick %" PRIu64,
                    team->tasks->threads.items[begin->timeline].location, self->task->id,
                    begin->time);
}

static void read_team(team_reading *team)
{
    /* A thread's last wait is the barrier that closes the region. */
    for (size_t m = 0; m < team->size; m++) {
        thread *self = &team->threads[m];
        if (self->task->is_ended && self->to)
            self->waits.items[--self->to].begin->detail = OG_WAIT_BARRIER;
    }
    size_t *choice = og_alloc(team->size, sizeof *choice);
    choices latest = fit_latest(team, choice);
    memset(choice, 0, team->size * sizeof *choice);
    while (latest.count && fit_forward(team, choice)) {
        latest.count -= team->size;
        if (choose(team, choice, latest.items + latest.count))
            report_doubt(team, 0, choice[0]);
        for (size_t m = 0; m < team->size; m++)
            team->threads[m].waits.items[choice[m]++].begin->detail = OG_WAIT_BARRIER;
    }
    free(latest.items);
    free(choice);
}

/* With one thread, times tell nothing, and the runtime adds no closing barrier. */
static void read_lone_thread(const team_reading *team)
{
    const thread *self = team->threads;
    for (size_t i = 0; i < self->waits.count; i++) {
        og_step *begin = self->waits.items[i].begin;
        if (begin->detail == OG_WAIT_UNNAMED_AFTER_WORKSHARE)
            begin->detail = OG_WAIT_BARRIER;
        else
            report_doubt(team, 0, i);
    }
}

static uint64_t *find_subtree_ends(const og_tasks *tasks)
{
    uint64_t *ends = og_alloc(tasks->tasks.count, sizeof *ends);
    for (size_t i = tasks->order.count; i-- > 0;) {
        const uint32_t index = tasks->order.items[i];
        const og_task *task = &tasks->tasks.items[index];
        /* A worker's implicit task ends late, when the next region starts. */
        if (task->type != OG_TASK_IMPLICIT)
            ends[index] = OG_MAX(ends[index], task->end_time);
        if (task->parent != OG_NONE)
            ends[task->parent] = OG_MAX(ends[task->parent], ends[index]);
    }
    return ends;
}

static void read_teams(og_tasks *tasks, og_diagnosis *diagnosis)
{
    uint64_t *subtree_end = find_subtree_ends(tasks);
    OG_EACH (members, tasks->teams) {
        team_reading team = {tasks, diagnosis, subtree_end, NULL, members->member_count, false};
        team.threads = og_alloc(team.size, sizeof *team.threads);
        for (size_t m = 0; m < team.size; m++) {
            team.threads[m].task = &tasks->tasks.items[tasks->members[members->first_member + m]];
            list_candidates(&team, &team.threads[m]);
        }
        if (team.size == 1)
            read_lone_thread(&team);
        else if (team.size > 1)
            read_team(&team);
        for (size_t m = 0; m < team.size; m++)
            free(team.threads[m].waits.items);
        free(team.threads);
    }
    free(subtree_end);
}

/* Calls every unnamed wait of `task` a taskwait if `settles`. Returns whether it had any. */
static bool has_unnamed(const og_tasks *tasks, const og_task *task, bool settles)
{
    bool has_any = false;
    og_step *steps = og_steps_of(tasks, task);
    for (og_step *step = steps; step < steps + task->step_count; step++) {
        has_any = has_any || is_unnamed(step);
        if (settles && is_unnamed(step))
            step->detail = OG_WAIT_CHILDREN;
    }
    return has_any;
}

void og_infer_waits(og_tasks *tasks, og_diagnosis *diagnosis)
{
    bool needs_reading = false;
    OG_EACH (task, tasks->tasks)
        needs_reading = needs_reading || (og_is_member(task) && has_unnamed(tasks, task, false));
    if (needs_reading)
        read_teams(tasks, diagnosis);
    OG_EACH (task, tasks->tasks)
        has_unnamed(tasks, task, true);
}
