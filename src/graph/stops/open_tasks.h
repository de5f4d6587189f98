/* The tasks that have not ended when a run is cut short. stops.c lists them, and needs.c says what
 * each of them needs to go on. */
#pragma once

#include "graph/builder.h"

typedef struct {
    uint32_t task, process;
    uint32_t thread;   /* of its last action, among the model's; OG_NONE if it has not started */
    uint32_t stop;     /* that tells of it, or OG_NONE */
    og_action wait;    /* that it is in; its kind is 0 if there is none */
    og_action detail;  /* the wait's OG_MARK_HOLDER or OG_MARK_JOINS, or zeros */
    og_action sample;  /* its last since it has waited, or zeros */
    uint32_t barriers; /* that it has begun */
    bool has_timeout;
    bool was_cancelled; /* in some barrier */
    /* In the wait of a taskgroup: where its actions stood when the group began. */
    og_action_reader taskgroup;
    uint32_t last_call; /* as in og_stop */
} og_open_task;

typedef struct {
    const og_builder *builder;
    const og_model *model;
    og_stops *stops;
    og_wait_graph *graph;
    OG_ARRAY(og_open_task) open;
    og_id_map numbers;         /* of the open tasks */
    og_id_map stopped_threads; /* their indices, by thread */
} og_open_tasks;

/* Reads a task's actions, whether it has ended or not. */
og_open_task og_read_to_end(const og_model *model, uint32_t task);
/* Adds a stop without a thread. */
void og_add_stop(og_open_tasks *self, og_open_task *task);
og_named_task og_name_stopped_task(const og_open_tasks *self, uint32_t task);
/* Adds the edges of the wait-for graph, and names in each stop what holds it up. */
void og_add_needs(og_open_tasks *self);

/* NULL if the task has ended, or is OG_NONE. */
static inline og_open_task *og_open_task_of(const og_open_tasks *self, uint32_t task)
{
    const uint32_t number = og_id_map_get(&self->numbers, task);
    return number == OG_NONE ? NULL : &self->open.items[number];
}

/* The task that a thread was running; or NULL. */
static inline og_open_task *og_task_on(const og_open_tasks *self, uint32_t thread)
{
    const uint32_t index = og_id_map_get(&self->stopped_threads, thread);
    return index == OG_NONE ? NULL
                            : og_open_task_of(self, self->model->stopped_threads.items[index].task);
}
