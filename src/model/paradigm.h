/* A paradigm turns some kinds of record into tasks, actions and links. Each has a file that defines
 * an og_paradigm, and a line in paradigms.inc. All paradigms work on one model. */
#pragma once

#include "import/records/sink.h"
#include "model/model.h"

#include <inttypes.h>

/* Where the reading stands. Records come in the order of process and thread. */
typedef struct {
    og_model *model;
    og_process_traits traits; /* of the present process, which is the model's last */
    og_diagnosis *diagnosis;  /* for faults of its tasks */
    bool has_losses;          /* the process lacks events; known in `end_process` */
    uint32_t thread;          /* the present one, among the model's */

    /* For og_task_named. */
    og_namespaces namespaces;
    OG_ARRAY(og_id_map) tasks_by_namespace; /* from numbers to tasks */
    og_indices thread_namespaces;           /* from the thread's indices to the process's */
    uint64_t last_name;
    uint32_t last_task;
    /* For og_add_action. */
    uint32_t first_fragment; /* of the present thread, or 0 */
    og_clock *clock;
} og_collector;

#define OG_KIND(kind) ((uint64_t)1 << (kind))

enum {
    OG_MAX_CHECKS = 5
};

/* Any hook may be left out. Each gets the paradigm's state, which starts zeroed. */
typedef struct {
    size_t state_bytes;
    uint64_t record_kinds; /* OG_KIND of each that `record` takes; a kind has one paradigm */
    void (*record)(void *state, og_collector *collector, const og_record *record);
    void (*end_process)(void *state, og_collector *collector);

    /* Once all is read, `complete` runs for every paradigm. It is the last that may add actions. */
    void (*complete)(void *state, og_model *model);
    /* Then each paradigm in turn runs its checks and `finish`. A check reports to an empty
     * diagnosis, which is then added to that of the run. */
    void (*checks[OG_MAX_CHECKS])(void *state, og_model *model, og_diagnosis *faults);
    /* The state begins with this many uint64_t. If the run is read in shards, they are summed over
     * all shards before `finish`, whose verdict must rest only on them and on the diagnosis. */
    size_t total_count;
    void (*finish)(void *state, og_model *model, og_diagnosis *diagnosis);
    void (*free_state)(void *state);
} og_paradigm;

/* For the two functions below. */
uint32_t og_look_up_task(og_collector *collector, uint64_t name);
void og_note_first_action(og_collector *collector, uint64_t time);

/* The task that a record names, which may be new; OG_NONE for OG_NO_TASK. */
static OG_INLINE uint32_t og_task_named(og_collector *collector, uint64_t name)
{
    if (name == OG_NO_TASK)
        return OG_NONE;
    return name == collector->last_name ? collector->last_task : og_look_up_task(collector, name);
}

/* Adds one action of the present thread, or two, as og_history_add_two does. */
static OG_INLINE void og_add_actions(og_collector *collector, og_model_task *task, og_action action,
                                     const og_action *second)
{
    const uint32_t last_fragment = task->actions.last;
    og_history_add_two(&collector->model->history, &task->actions, action, second);
    if (!collector->first_fragment)
        og_note_first_action(collector, action.time);
    if (last_fragment && last_fragment < collector->first_fragment)
        task->may_be_out_of_order = true;
    collector->clock->last_time =
        OG_MAX(collector->clock->last_time, second ? second->time : action.time);
}

/* Adds an action on the present thread, with the record's time, site and detail. */
static OG_INLINE void og_add_action(og_collector *collector, og_model_task *task,
                                    og_action_kind kind, const og_record *record, uint64_t other)
{
    og_add_actions(
        collector, task,
        (og_action){record->time, other, record->site, collector->thread, kind, record->detail},
        NULL);
}

/* Adds a mark for a new point, which may get a node and links later. Returns the point. */
uint32_t og_mark_point(og_collector *collector, uint32_t task, const og_record *record);
/* Adds an action that is worked out after its process is read, and so is out of order. */
void og_insert_action(og_model *model, uint32_t task, og_action action);
/* Starts zeroed. */
typedef struct {
    og_id_map known;
    og_indices list;
} og_task_set;

void og_add_to_task_set(og_task_set *set, uint32_t task);
/* Calls og_history_rewrite for each task, and frees the set. */
void og_rewrite_tasks(og_model *model, og_task_set *set,
                      bool (*edit)(const void *data, og_action *action), const void *data);
/* Gives a task its type and site. False, with a fault, if the task has been created before. */
bool og_create_task(og_collector *collector, uint32_t task, og_task_type type, uint32_t site);
/* Reports a fault of a task on the present thread. `what` follows the task's id. */
void og_report_task(const og_collector *collector, og_code code, uint32_t task, const char *what);
/* The same in a check, on the thread of `action` or, if that is NULL, of the task's first action.
 */
void og_report_action(const og_model *model, og_diagnosis *diagnosis, og_code code, uint32_t task,
                      const og_action *action, const char *what);
