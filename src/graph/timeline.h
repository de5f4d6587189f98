/* When and where the tasks ran. Few outputs show that, so it is kept apart from the DAG. */
#pragma once

#include "graph/whole_run.h"

typedef enum {
    OG_KEEP_NO_TIMES,
    OG_KEEP_ACTIONS,
    OG_KEEP_MOMENTS, /* as well as the actions */
} og_times_kept;

typedef struct {
    uint64_t time;   /* in ticks */
    uint32_t thread; /* OG_NONE if it is not known */
} og_moment;

/* Starts zeroed. Actions name a task by its number in the model, and not in the DAG. */
typedef struct {
    const og_model *model; /* which has the actions */
    og_column model_task;  /* by task of the DAG */
    /* By node: when and where its wait or end was first passed. */
    og_column moment_time, moment_thread;
} og_timeline;

void og_timeline_free(og_timeline *timeline);

static inline og_moment og_moment_of(const og_timeline *timeline, uint32_t node)
{
    if (node >= timeline->moment_time.count)
        return (og_moment){0, OG_NONE};
    return (og_moment){og_get(&timeline->moment_time, node),
                       og_get_index(&timeline->moment_thread, node)};
}
