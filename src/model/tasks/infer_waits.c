/* A barrier is one wait from each thread of a team, such that no thread leaves before all have
 * arrived and all tasks created so far have ended. Taskwaits fit that pattern only by chance, so as
 * many waits as fit are taken for barriers. A fit picks one wait from each thread. The earliest fit
 * and the latest fit of a barrier bound all its other fits. */
#include "model/tasks/infer_waits.h"

#include "model/tasks/check_tasks.h"

/* A taskwait ends soon after its last child. A thread that waits this much longer is held by other
 * threads. */
enum {
    HELD_NS = 100000
};

typedef struct {
    uint8_t *kind; /* in the history */
    uint32_t thread;
    uint64_t begin;
    uint64_t ready; /* when the thread had arrived, and all its descendants had ended */
    uint64_t end;
} candidate;

typedef struct {
    uint32_t task;
    OG_ARRAY(candidate) waits;
    size_t to; /* the waits before this index may still be barriers */
} thread;

typedef struct {
    og_model *model;
    og_diagnosis *diagnosis;
    const uint64_t *subtree_end;
    thread *threads;
    size_t size;
    uint64_t ticks_per_second;
    bool has_tasks;
} team_reading;

static void list_candidates(team_reading *team, thread *self)
{
    uint64_t all_ended = 0;
    bool is_open = false;
    og_action_reader in = og_actions_of(team->model, self->task);
    for (og_action action; og_next_action(&in, &action);) {
        if (action.kind == OG_ACTION_CREATE) {
            all_ended = OG_MAX(all_ended, team->subtree_end[action.other]);
            team->has_tasks = true;
        } else if (action.kind == OG_ACTION_FORK) {
            team->has_tasks = true;
        } else if (action.kind == OG_ACTION_WAIT_BEGIN && og_wait_kinds[action.detail].is_unnamed) {
            OG_PUSH(self->waits,
                    (candidate){og_detail_of_last(&team->model->history, &in), action.thread,
                                action.time, OG_MAX(all_ended, action.time), UINT64_MAX});
            is_open = true;
        } else if (action.kind == OG_ACTION_WAIT_END && is_open) {
            OG_LAST(self->waits).end = action.time;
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
        if (wait->ready > all_ready)
            agreed = 0;
        else
            agreed++;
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
        if (wait->end < first_leave)
            agreed = 0;
        else
            agreed++;
        first_leave = OG_MIN(first_leave, wait->end);
    }
    return true;
}

typedef OG_ARRAY(size_t) choices;

/* The latest fit of every barrier, from the last barrier to the first. Each fit has one index for
 * each thread. */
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
           og_ticks_to_ns(wait->end - wait->ready, team->ticks_per_second) > HELD_NS;
}

static int likelihood(const team_reading *team, const candidate *wait)
{
    return 2 * is_held(team, wait) + (*wait->kind == OG_WAIT_UNNAMED_AFTER_WORKSHARE);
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

/* Changes `earliest` to the likeliest fit between it and `latest`. Returns whether that fit is in
 * doubt. */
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
            all_follow_workshare && *waits[best[m]].kind == OG_WAIT_UNNAMED_AFTER_WORKSHARE;
    }
    if (fits(team, best))
        memcpy(earliest, best, team->size * sizeof *best);
    free(best);
    return has_alternatives || !(is_any_held || all_follow_workshare);
}

static void report_doubt(const team_reading *team, size_t member, size_t wait)
{
    const thread *self = &team->threads[member];
    const candidate *doubtful = &self->waits.items[wait];
    if (team->has_tasks)
        og_diagnose(team->diagnosis, OG_SYNC_KIND_INFERRED,
                    "location %" PRIu64 ", task %" PRIu64 ", the wait at tick %" PRIu64,
                    team->model->threads.items[doubtful->thread].location,
                    og_get(&team->model->ids, self->task), doubtful->begin);
}

static void read_team(team_reading *team)
{
    /* A thread's last wait is the barrier that closes the region. */
    for (size_t m = 0; m < team->size; m++) {
        thread *self = &team->threads[m];
        if (team->model->tasks.items[self->task].is_ended && self->to)
            *self->waits.items[--self->to].kind = OG_WAIT_BARRIER;
    }
    size_t *choice = og_alloc(team->size, sizeof *choice);
    choices latest = fit_latest(team, choice);
    memset(choice, 0, team->size * sizeof *choice);
    while (latest.count && fit_forward(team, choice)) {
        latest.count -= team->size;
        if (choose(team, choice, latest.items + latest.count))
            report_doubt(team, 0, choice[0]);
        for (size_t m = 0; m < team->size; m++)
            *team->threads[m].waits.items[choice[m]++].kind = OG_WAIT_BARRIER;
    }
    OG_FREE(latest.items, choice);
}

/* With one thread, times tell nothing, and the runtime adds no closing barrier. */
static void read_lone_thread(const team_reading *team)
{
    const thread *self = team->threads;
    for (size_t i = 0; i < self->waits.count; i++) {
        uint8_t *kind = self->waits.items[i].kind;
        if (*kind == OG_WAIT_UNNAMED_AFTER_WORKSHARE)
            *kind = OG_WAIT_BARRIER;
        else
            report_doubt(team, 0, i);
    }
}

static uint64_t *find_subtree_ends(const og_model *model)
{
    uint64_t *ends = og_alloc(model->tasks.count, sizeof *ends);
    uint32_t *order = og_tasks_top_down(model);
    for (size_t i = model->tasks.count; i-- > 0;) {
        const uint32_t index = order[i];
        const og_model_task *task = &model->tasks.items[index];
        /* A worker's implicit task ends late, when the next region starts. */
        if (task->type != OG_TASK_IMPLICIT)
            ends[index] = OG_MAX(ends[index], og_get(&model->end_times, index));
        if (task->parent != OG_NONE)
            ends[task->parent] = OG_MAX(ends[task->parent], ends[index]);
    }
    free(order);
    return ends;
}

void og_infer_waits(og_model *model, og_diagnosis *diagnosis)
{
    uint64_t *subtree_end = find_subtree_ends(model);
    OG_EACH (each, model->teams) {
        if (!each->member_count)
            continue;
        const uint32_t *members = model->members + each->first_member;
        team_reading team = {model,
                             diagnosis,
                             subtree_end,
                             og_alloc(each->member_count, sizeof(thread)),
                             each->member_count,
                             og_process_around(model, members[0])->clock.ticks_per_second,
                             false};
        for (size_t m = 0; m < team.size; m++) {
            team.threads[m].task = members[m];
            list_candidates(&team, &team.threads[m]);
        }
        if (team.size == 1)
            read_lone_thread(&team);
        else
            read_team(&team);
        for (size_t m = 0; m < team.size; m++)
            free(team.threads[m].waits.items);
        free(team.threads);
    }
    free(subtree_end);
}
