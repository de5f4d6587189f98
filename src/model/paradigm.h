/* What a trace means. Each paradigm has a file that defines an og_paradigm, and a line in
 * paradigms.inc. All are at work at once, on one model. */
#pragma once

#include "import/translator.h"
#include "model/model.h"

#include <inttypes.h>

/* Where the collecting stands. Records come in the order of archive, process and location. */
typedef struct {
    og_model *model;
    og_archive *archive;
    /* For faults of tasks, which do not count if the archive is refused after all. */
    og_diagnosis *diagnosis;
    const unsigned *losses; /* of the process; whole once it ends */
    const og_location *location;
    uint32_t thread;

    /* A task's name in a record is its id or, with OTF2's own events, a namespace of the location
     * and a number in that. */
    OG_ARRAY(og_id_map) namespaces; /* of the process, each from numbers to tasks */
    og_indices local_namespaces;
    uint32_t first_fragment; /* of this thread, or 0 */
} og_collector;

/* Any may be left out. Each hook gets the paradigm's state, which starts zeroed. */
typedef struct {
    size_t state_bytes;
    void (*begin_archive)(void *state, const og_archive *archive);

    /* To read events itself, a paradigm returns what one location needs from `open`, and else NULL.
     * These three run in threads. Records of `own_kind` come back to `record`. */
    void *(*open)(const void *state, og_translator *out, og_record_kind own_kind);
    void (*event)(void *reader, const og_event *event);
    void (*close)(void *reader, bool is_whole);
    bool reads_streams; /* of devices, which no other paradigm and no producer gets */

    /* A bit for each of the shared kinds that `record` takes. */
    uint32_t record_kinds;
    void (*record)(void *state, og_collector *collector, const og_record *record);
    void (*end_process)(void *state, og_collector *collector);

    /* Once all is read, each of these runs for all paradigms before the next does. Only the first
     * may add actions, and the last runs only if a graph is built. Where analysers share the run,
     * they have the same diagnosis before `check`, which must leave it so. */
    void (*complete)(void *state, og_model *model);
    void (*check)(void *state, og_model *model, og_diagnosis *diagnosis);
    void (*link)(void *state, og_model *model);
    void (*free_state)(void *state);
} og_paradigm;

/* The task that a record's name stands for, which may be new; OG_NONE for OG_NO_TASK. */
uint32_t og_task_named(og_collector *collector, uint64_t name);
/* Adds an action on the present thread, with the record's time, site and detail. */
void og_add_action(og_collector *collector, og_model_task *task, og_action_kind kind,
                   const og_record *record, uint64_t other);
/* Adds an action that is found only once its process is read, at any time. */
void og_insert_action(og_model *model, uint32_t task, const og_action *action);
/* Gives a task its type and site. False, with a fault, if it has been created before. */
bool og_create_task(og_collector *collector, uint32_t task, og_task_type type, uint32_t site);
void og_report_task(const og_collector *collector, og_code code, uint32_t task, const char *what);
/* The same once all is read, at the thread of `action`, or else of the task's first. */
void og_report_action(const og_model *model, og_diagnosis *diagnosis, og_code code, uint32_t task,
                      const og_action *action, const char *what);
