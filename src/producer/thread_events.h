/* OTF2's own events for teams and tasks, which several producers write in their own way. */
#pragma once

#include "producer/dialect.h"

typedef enum {
    OG_REGION_OTHER = 0, /* which has the reader pass over it */
    OG_REGION_PARALLEL,
    OG_REGION_CREATE,
    OG_REGION_TASKWAIT,
    OG_REGION_TASKWAIT_DEPEND,
    OG_REGION_TASKGROUP,
    OG_REGION_TASKGROUP_WAIT,
    OG_REGION_BARRIER,
} og_region_use;

typedef struct {
    const char *prefix;
    og_region_use use;
} og_region_prefix;

typedef struct {
    /* The first that a region's name starts with decides; if none does, its role does. */
    const og_region_prefix *prefixes;
    size_t prefix_count;
    /* Thread and generation name a task in the whole process, and generation 0 is a task like any
     * other. Otherwise they count within one run of a team, and 0 is the implicit task. */
    bool numbers_tasks_by_process;
    bool has_source_locations;
    /* Our own recorder: tasks are numbered by process from 1, events have the extras, a region's
     * description is its function, and a taskgroup's wait is marked. */
    bool records_everything;
} og_thread_habits;

typedef struct {
    uint64_t team; /* of a team's beginning, with the generation of its implicit task */
    uint32_t generation;
    uint64_t parent; /* of a creation, as thread and generation; OG_NO_TASK for the running one */
    bool is_undeferred, is_cancelled;
} og_thread_extras;

/* A dialect's `start` returns this, and takes the other three as they are. */
void *og_thread_events_start(og_translator *out, const og_thread_habits *habits);
void og_thread_events_translate(og_translator *out, const og_event *event);
void og_thread_events_translate_with(og_translator *out, const og_event *event,
                                     const og_thread_extras *extras);
void og_thread_events_end_location(og_translator *out, bool is_whole);
void og_thread_events_finish(og_translator *out);
