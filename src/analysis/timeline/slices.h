/* When and where each task ran. */
#pragma once

#include "graph/timeline.h"

/* A stretch in which a task had a thread. Its times are on the run's axis. */
typedef struct {
    uint64_t start_ns, end_ns;
    uint32_t thread;
    uint32_t phase;             /* the name of a phase that the task itself has begun, or OG_NONE */
    uint32_t site;              /* of the wait */
    const og_wait_traits *wait; /* NULL while it works */
} og_slice;

typedef struct {
    const og_dag *dag;
    og_action_reader actions;
    og_slice next;
    uint32_t running; /* on how many threads */
} og_slice_reader;

/* These two take a task's number in the model. */
og_slice_reader og_slices_of(const og_dag *dag, const og_timeline *timeline, uint32_t model_task);
og_moment og_start_of(const og_timeline *timeline, uint32_t model_task);

/* False after the last. */
bool og_next_slice(og_slice_reader *in, og_slice *slice);

/* The call that a slice waits in, the command that it waits for, or else the kind of its wait. */
void og_put_wait_name(og_writer *out, const og_names *names, const og_slice *slice);

/* Tells when and where a task or a dependence set ended. A set ends with the last task before
 * it. */
typedef struct {
    const og_dag *dag;
    const og_timeline *timeline;
    og_id_map sets; /* numbers their nodes */
    OG_ARRAY(og_moment) set_ends;
} og_endings;

og_endings og_endings_of(const og_dag *dag, const og_timeline *timeline);
og_moment og_ending_at(const og_endings *endings, uint32_t node);
void og_endings_free(og_endings *endings);

static inline uint32_t og_model_task_of(const og_dag *dag, const og_timeline *timeline,
                                        uint32_t node)
{
    return og_get_index(&timeline->model_task, og_get(&dag->forest.task, node));
}

static inline og_action_reader og_actions_at(const og_timeline *timeline, uint32_t model_task)
{
    return og_actions_of(timeline->model, model_task);
}

/* The moment must be known. A narrowed DAG counts only the time in its windows. */
static inline uint64_t og_ns_into_run(const og_dag *dag, og_moment moment)
{
    const uint32_t process = dag->threads.items[moment.thread].process;
    const og_process *own = &dag->processes.items[process];
    if (!dag->is_narrowed)
        return og_axis_ns(&own->clock, moment.time);
    const og_narrow_clock narrow = og_narrow_clock_of(&dag->windows, process);
    return own->start_ns + og_axis_length(&own->clock, og_narrow_time(narrow, moment.time));
}
