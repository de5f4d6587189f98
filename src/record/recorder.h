/* The archive that the OMPT callbacks write to. This library runs inside the user's program, so no
 * failure may stop that: each one only ends the recording. */
#pragma once

#include "record/constructs.h"

#include <otf2/otf2.h>
#include <stdatomic.h>

/* One thread's. */
typedef struct og_track {
    OTF2_EvtWriter *events; /* NULL once closed */
    OTF2_AttributeList *attributes;
    uint32_t number, generation;
    uint64_t event_count, flushed_bytes;
    uint64_t current; /* the running task */
    uint64_t host;    /* the innermost implicit or initial task */
    uint64_t returns_to;
    /* The implicit task for which this thread is a worker. Other threads read these. */
    const void *_Atomic worker_data;
    atomic_uint_fast64_t worker_task, worker_team;
    uint64_t *open; /* regions, and the hosts and tasks that a team interrupts */
    size_t open_count, open_capacity;
    og_construct_cache constructs;
    struct og_track *older;
} og_track;

extern atomic_bool og_is_recording;

/* False, after a message, if there can be no trace. */
bool og_recorder_open(void);
/* Writes the definitions or, if the recording has failed, removes it. */
void og_recorder_close(void);
/* Ends the recording. The first reason is told when the program ends. */
void og_recorder_fail(const char *reason);

/* NULL on failure. */
og_track *og_track_open(void);
/* Makes more room in "open". False on failure. */
bool og_track_grow(og_track *track);
void og_track_close(og_track *track);
/* The start of the list of all tracks, which only grows. */
const og_track *og_newest_track(void);
uint64_t og_now(void);
