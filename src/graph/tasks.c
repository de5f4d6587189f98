/* Orders the steps of each task and the tasks of the tree, and checks each task's life. */
#include "base/text.h"
#include "graph/stages.h"

/* Merges two runs that are in order. On a tie the task stays on the thread that it is on, since it
 * cannot go on elsewhere before it has left that. */
static void merge_steps(const og_step *left, const og_step *right, const og_step *end, og_step *out)
{
    const og_step *const middle = right;
    uint32_t timeline = OG_NONE;
    while (left < middle || right < end) {
        const bool takes_right =
            left == middle ||
            (right < end && (right->time < left->time ||
                             (right->time == left->time && right->timeline == timeline &&
                              left->timeline != timeline)));
        *out = takes_right ? *right++ : *left++;
        timeline = out->kind == OG_SUSPEND ? OG_NONE : out->timeline;
        out++;
    }
}

static size_t end_of_run(const og_step *steps, size_t from, size_t count)
{
    size_t end = OG_MIN(from + 1, count);
    while (end < count && steps[end].time >= steps[end - 1].time)
        end++;
    return end;
}

/* Most tasks stay on one thread, and their steps are in order as they are. */
static void sort_steps(og_step *steps, size_t count)
{
    if (end_of_run(steps, 0, count) == count)
        return;
    og_step *merged = og_resize(NULL, count, sizeof *merged);
    do {
        for (size_t from = 0, end = 0; from < count; from = end) {
            const size_t middle = end_of_run(steps, from, count);
            end = end_of_run(steps, middle, count);
            merge_steps(steps + from, steps + middle, steps + end, merged + from);
        }
        memcpy(steps, merged, count * sizeof *steps);
    } while (end_of_run(steps, 0, count) < count);
    free(merged);
}

static void report_task(const og_tasks *tasks, og_diagnosis *diagnosis, og_code code,
                        const og_task *task, const char *what)
{
    if (task->step_count)
        og_diagnose(diagnosis, code, "location %" PRIu64 ", task %" PRIu64 "%s",
                    tasks->threads.items[og_steps_of(tasks, task)->timeline].location, task->id,
                    what);
    else
        og_diagnose(diagnosis, code, "task %" PRIu64 "%s", task->id, what);
}

static void check_life(const og_tasks *tasks, og_task *task, og_diagnosis *diagnosis)
{
    og_step *steps = og_steps_of(tasks, task);
    sort_steps(steps, task->step_count);
    bool has_ended = false;
    for (const og_step *step = steps; step < steps + task->step_count; step++) {
        task->is_started = task->is_started || step->kind == OG_RESUME;
        task->end_time = has_ended ? task->end_time : step->time;
        has_ended = has_ended || step->kind == OG_END;
    }
    if (!task->is_created)
        report_task(tasks, diagnosis, OG_UNKNOWN_TASK, task, "");
    else if (!task->is_ended)
        report_task(tasks, diagnosis, OG_UNFINISHED_TASK, task,
                    task->is_started ? " starts but does not end" : " does not start");
    else if (!task->is_started && !task->is_cancelled)
        report_task(tasks, diagnosis, OG_UNBALANCED_REGION, task, " ends but does not start");
    else
        return;
    task->is_incomplete = true;
}

/* Sets each parent that a step names. */
static void link_parents(og_tasks *tasks, og_diagnosis *diagnosis)
{
    for (uint32_t i = 0; i < tasks->tasks.count; i++) {
        const og_task *task = &tasks->tasks.items[i];
        const og_step *steps = og_steps_of(tasks, task);
        for (const og_step *step = steps; step < steps + task->step_count; step++) {
            if (step->kind == OG_CREATE) {
                og_task *child = &tasks->tasks.items[step->other];
                child->parent = i;
                if (child->step_count && og_steps_of(tasks, child)->time < step->time)
                    report_task(tasks, diagnosis, OG_TIME_REVERSED, child,
                                " starts before it is created");
            } else if (step->kind == OG_FORK) {
                const og_team *team = &tasks->teams.items[step->other];
                for (uint32_t m = 0; m < team->member_count; m++)
                    tasks->tasks.items[tasks->members[team->first_member + m]].parent = i;
            }
        }
    }
}

static void check_teams(og_tasks *tasks, og_diagnosis *diagnosis)
{
    OG_EACH (team, tasks->teams) {
        const uint32_t *members = tasks->members + team->first_member;
        team->is_incomplete = !team->is_forked || !team->member_count;
        for (uint32_t m = 0; m < team->member_count; m++)
            team->is_incomplete =
                team->is_incomplete || tasks->tasks.items[members[m]].is_incomplete;
        if (!team->is_forked && team->member_count)
            report_task(tasks, diagnosis, OG_UNKNOWN_TASK, &tasks->tasks.items[members[0]],
                        " is in a parallel region that no task starts");
    }
}

/* Last first, so that they come off the stack in the order of their creation. */
static void push_children(og_tasks *tasks, const og_task *task, og_indices *stack)
{
    const og_step *steps = og_steps_of(tasks, task);
    for (uint32_t i = task->step_count; i-- > 0;) {
        const og_step *step = &steps[i];
        if (step->kind == OG_CREATE) {
            tasks->tasks.items[step->other].team = task->team;
            OG_PUSH(*stack, step->other);
        } else if (step->kind == OG_FORK) {
            const og_team *team = &tasks->teams.items[step->other];
            for (uint32_t m = team->member_count; m-- > 0;)
                OG_PUSH(*stack, tasks->members[team->first_member + m]);
        }
    }
}

/* Appends `top` and all below it to the order, depth first. */
static void order_below(og_tasks *tasks, uint32_t top, uint8_t *is_ordered, og_indices *stack)
{
    OG_PUSH(*stack, top);
    while (stack->count) {
        const uint32_t index = stack->items[--stack->count];
        if (is_ordered[index])
            continue;
        is_ordered[index] = true;
        OG_PUSH(tasks->order, index);
        push_children(tasks, &tasks->tasks.items[index], stack);
    }
}

/* The ancestor with no parent or, if the parents form a circle, a task on it. */
static uint32_t find_top(const og_tasks *tasks, uint32_t index, uint8_t *is_climbed)
{
    while (tasks->tasks.items[index].parent != OG_NONE && !is_climbed[index]) {
        is_climbed[index] = true;
        index = tasks->tasks.items[index].parent;
    }
    return index;
}

static void order_tasks(og_tasks *tasks, og_diagnosis *diagnosis)
{
    /* Each process may yet gain an initial task. */
    const size_t max = tasks->tasks.count + tasks->initials.count;
    uint8_t *is_ordered = og_alloc(max, 1);
    uint8_t *is_climbed = og_alloc(max, 1);
    og_indices stack = {0};
    for (uint32_t i = 0; i < tasks->tasks.count; i++)
        if (tasks->tasks.items[i].type == OG_TASK_INITIAL)
            order_below(tasks, i, is_ordered, &stack);
    for (uint32_t i = 0; i < tasks->tasks.count; i++) {
        if (is_ordered[i])
            continue;
        const uint32_t top = find_top(tasks, i, is_climbed);
        const uint32_t initial = og_initial_task(tasks, tasks->tasks.items[top].process);
        og_task *task = &tasks->tasks.items[top];
        if (task->parent != OG_NONE) {
            report_task(tasks, diagnosis, OG_CYCLE, task, " is its own ancestor");
            og_add_advice(diagnosis, OG_CYCLE, "check the parent that each task is given");
        }
        task->parent = initial;
        task->is_adopted = task->is_incomplete = true;
        order_below(tasks, initial, is_ordered, &stack);
        order_below(tasks, top, is_ordered, &stack);
    }
    free(stack.items);
    free(is_ordered);
    free(is_climbed);
}

static void count_tasks(const og_tasks *tasks, const char *outside_region_cause,
                        og_diagnosis *diagnosis)
{
    OG_EACH (task, tasks->tasks) {
        if (task->type != OG_TASK_EXPLICIT)
            continue;
        diagnosis->tasks++;
        if (outside_region_cause && task->team == OG_NONE)
            diagnosis->faults[OG_NO_PARALLEL_REGION].count++;
    }
    if (!diagnosis->tasks) {
        diagnosis->faults[OG_NO_TASKS].count = 1;
        og_set_headline(diagnosis, OG_NO_TASKS, "the trace has no explicit tasks");
    }
}

static void explain_tasks_outside_regions(const og_tasks *tasks, const char *cause,
                                          og_diagnosis *diagnosis)
{
    /* A task with no known parent has no known team either. */
    if (og_has_fault(diagnosis, OG_UNKNOWN_TASK) || og_has_fault(diagnosis, OG_CYCLE))
        diagnosis->faults[OG_NO_PARALLEL_REGION].count = 0;
    if (!og_has_fault(diagnosis, OG_NO_PARALLEL_REGION))
        return;
    const uint64_t count = diagnosis->faults[OG_NO_PARALLEL_REGION].count;
    if (!tasks->teams.count)
        og_set_headline(diagnosis, OG_NO_PARALLEL_REGION,
                        "no parallel begin found: %s task%s ran outside any parallel region",
                        og_grouped(count).text, og_plural(count));
    og_set_cause(diagnosis, OG_NO_PARALLEL_REGION, "%s", cause);
    og_add_advice(diagnosis, OG_UNDEFINED_REGION, "%s", "");
    og_add_advice(diagnosis, OG_UNDEFINED_COMM, "%s", "");
    if (og_has_errors(diagnosis))
        og_add_advice(diagnosis, OG_NO_PARALLEL_REGION, "%s; --recover builds the graph as it is",
                      og_diagnostics[OG_NO_PARALLEL_REGION].advice);
}

bool og_tasks_build(og_tasks *tasks, og_records *records, og_diagnosis *diagnosis)
{
    const char *outside_region_cause = records->outside_region_cause;
    tasks->ticks_per_second = records->ticks_per_second;
    if (!og_collect_tasks(tasks, records, diagnosis))
        return false;
    if (!tasks->tasks.count)
        og_initial_task(tasks, 0);
    OG_EACH (task, tasks->tasks)
        check_life(tasks, task, diagnosis);
    link_parents(tasks, diagnosis);
    check_teams(tasks, diagnosis);
    order_tasks(tasks, diagnosis);
    count_tasks(tasks, outside_region_cause, diagnosis);
    explain_tasks_outside_regions(tasks, outside_region_cause, diagnosis);
    og_infer_waits(tasks, diagnosis);
    og_check_waits(tasks, diagnosis);
    return true;
}

void og_tasks_free(og_tasks *tasks)
{
    free(tasks->tasks.items);
    free(tasks->teams.items);
    free(tasks->dependences.items);
    free(tasks->threads.items);
    free(tasks->steps);
    free(tasks->members);
    free(tasks->initials.items);
    free(tasks->order.items);
    *tasks = (og_tasks){0};
}

const char *og_task_type_name(og_task_type type)
{
    static const char *const names[] = {"initial", "implicit", "explicit", "phase"};
    return names[type];
}
