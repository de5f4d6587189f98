/* Checks that each task ends the waits and taskgroups that it begins, and that the threads of a
 * team pass the same barriers. The walk makes the best of what is reported here. */
#include "graph/stages.h"

typedef struct {
    og_tasks *tasks;
    og_diagnosis *diagnosis;
    og_task *task;
    OG_ARRAY(const og_step *) open_groups;
} checker;

static void report_unbalanced(const checker *self, const og_step *step, const char *what)
{
    og_diagnose(self->diagnosis, OG_UNBALANCED_REGION, "location %" PRIu64 ", task %" PRIu64 " %s",
                self->tasks->threads.items[step->timeline].location, self->task->id, what);
    self->task->is_incomplete = true;
}

/* The barriers that a thread passes before the one that closes its region. */
static uint32_t count_barriers(const og_tasks *tasks, const og_task *member, bool is_alone)
{
    uint32_t count = 0;
    bool ends_with_barrier = false;
    const og_step *steps = og_steps_of(tasks, member);
    for (const og_step *step = steps; step < steps + member->step_count; step++) {
        const bool is_barrier = step->kind == OG_WAIT_BEGIN && step->detail == OG_WAIT_BARRIER;
        count += is_barrier;
        if (step->kind == OG_WAIT_BEGIN || step->kind == OG_GROUP_END || step->kind == OG_FORK ||
            (step->kind == OG_CREATE && step->timeline == steps->timeline))
            ends_with_barrier = is_barrier;
    }
    /* libomp gives a team of one no closing barrier, so work may follow its last. */
    return count - (ends_with_barrier && member->is_ended && !is_alone);
}

static void count_team_barriers(const checker *self, const og_step *fork)
{
    const og_tasks *tasks = self->tasks;
    og_team *team = &tasks->teams.items[fork->other];
    uint32_t max[2] = {0, 0}; /* of the threads that are cut short, and of the others */
    uint32_t fewest = UINT32_MAX;
    for (uint32_t m = 0; m < team->member_count; m++) {
        const og_task *member = &tasks->tasks.items[tasks->members[team->first_member + m]];
        const uint32_t count = count_barriers(tasks, member, team->member_count == 1);
        max[member->is_ended] = OG_MAX(max[member->is_ended], count);
        fewest = member->is_ended ? OG_MIN(fewest, count) : fewest;
    }
    if (fewest < max[true]) {
        report_unbalanced(self, fork, "starts a team whose threads pass unequally many barriers");
        team->is_incomplete = true;
    }
    team->barriers = max[fewest != UINT32_MAX];
}

static void check_task(checker *self)
{
    const og_step *steps = og_steps_of(self->tasks, self->task);
    const og_step *wait = NULL;
    self->open_groups.count = 0;
    for (const og_step *step = steps; step < steps + self->task->step_count; step++) {
        switch (step->kind) {
        case OG_WAIT_BEGIN:
            if (wait)
                report_unbalanced(self, step, "begins a wait inside another");
            wait = step;
            break;
        case OG_WAIT_END:
            if (!wait)
                report_unbalanced(self, step, "ends a wait that it has not begun");
            wait = NULL;
            break;
        case OG_GROUP_BEGIN:
            OG_PUSH(self->open_groups, step);
            break;
        case OG_GROUP_END:
            if (self->open_groups.count)
                self->open_groups.count--;
            else
                report_unbalanced(self, step, "ends a taskgroup that it has not begun");
            break;
        case OG_FORK:
            count_team_barriers(self, step);
            break;
        default:
            break;
        }
    }
    /* A task that is cut short would have ended what it had begun. */
    if (!self->task->is_ended)
        return;
    if (wait)
        report_unbalanced(self, wait, "ends inside a wait");
    OG_EACH (begin, self->open_groups)
        report_unbalanced(self, *begin, "ends inside a taskgroup");
}

void og_check_waits(og_tasks *tasks, og_diagnosis *diagnosis)
{
    checker self = {.tasks = tasks, .diagnosis = diagnosis};
    OG_EACH (task, tasks->tasks) {
        self.task = task;
        check_task(&self);
    }
    free(self.open_groups.items);
}
