/* Notes in the journals that their processes are still alive. A thread that waits writes nothing,
 * so a job that is killed together with `record` would not show how long it has waited. */
#pragma once

#include "cli/record/process_table.h"

/* The head of one process's journal. */
typedef struct {
    uint64_t load_time; /* of the image whose head it is */
    int file;           /* or -1 */
    bool has_ended;
} og_watched_head;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_watched_head) heads; /* by process */
    size_t open_files;
    uint64_t last_time;
} og_heartbeat;

/* Call it while the command, which is the table's first process, is known to have been alive at
 * `time`. It does nothing if the last beat was a moment ago. */
void og_beat(og_heartbeat *self, const og_process_table *table, uint64_t time);
void og_heartbeat_free(og_heartbeat *self);
