/* Otter 2021 and 0.1, where an explicit task runs as slices from an Enter to a Leave.
 *
 * A Leave there names whatever is on top of Otter's stack. A task that is suspended inside a wait
 * thus seems to leave the wait, and when the wait does end, seems to be left itself. */
#pragma once

#include "import/tracers/otter.h"

typedef enum {
    OTTER_NO_SYNC, /* a region that makes no record */
    OTTER_WAIT,
    OTTER_TASKGROUP,
} otter_sync;

void otter_end_sync(og_translator *out, otter_sync sync, uint64_t task);

typedef struct {
    uint64_t task;
    otter_sync sync;
} otter_open_region;

/* One thread's. Starts zeroed. */
typedef struct {
    OG_ARRAY(otter_open_region) open;
    bool has_ambiguous_leave; /* the next event tells whether it was a suspension */
    uint64_t leave_time;
} otter_slices;

/* Call it for every event, first. */
void otter_slices_settle(otter_slices *slices, og_translator *out, bool enters_explicit_task);
/* The running explicit task has entered a region. */
void otter_slices_open(otter_slices *slices, const og_translator *out, otter_sync sync);
/* A Leave, in an explicit task, that names a wait, a taskgroup or a taskloop. */
void otter_slices_leave_region(otter_slices *slices, const og_translator *out);
/* A Leave that names an explicit task. `host` is the thread's implicit or initial task. */
void otter_slices_leave_task(otter_slices *slices, og_translator *out, uint64_t named,
                             otter_word status, uint64_t host);
