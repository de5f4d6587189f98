/* What a producer's file provides, and the means it has to write records. */
#pragma once

#include "producer/translate.h"

struct og_translator {
    const struct og_dialect *dialect;
    void *state; /* the dialect's own */
    const og_definitions *definitions;
    og_records *records;
    og_diagnosis *diagnosis;
    og_event_needs needs; /* `start` may add to them */
    bool is_refused;      /* no graph can be built */

    const og_location *location;
    bool starts_process;
    uint64_t time;
    uint64_t current; /* the task that has this thread, or OG_NO_TASK */
    uint64_t flush_begin, flush_end;
};

typedef struct og_dialect {
    /* The producer's name, for the caller to free; NULL if the archive is another's. */
    char *(*recognise)(const og_definitions *definitions);
    og_event_needs needs;

    void *(*start)(og_translator *out);
    /* The rest may be NULL where `start` refuses the trace. */
    void (*event)(og_translator *out, const og_event *event);
    void (*end_location)(og_translator *out, bool is_whole);
    /* Frees the state. */
    void (*finish)(og_translator *out);
} og_dialect;

extern const og_dialect og_otter_task_graph, og_otter_openmp, og_recorder, og_scorep,
    og_eztrace_ompt, og_eztrace_openmp, og_plain_otf2;

/* Appends a record to this location's timeline, at the time of the present event. */
void og_emit(og_translator *out, og_record_kind kind, uint64_t task, uint64_t other, uint32_t site,
             uint8_t detail);
/* For a record that needs nothing but its task. */
void og_emit_step(og_translator *out, og_record_kind kind, uint64_t task);
/* Gives the thread to `next`, which may be OG_NO_TASK or have it already. */
void og_switch_to(og_translator *out, uint64_t next);
/* Ends `task`, wherever it runs, and gives the thread to `next`. */
void og_end_task(og_translator *out, uint64_t task, uint64_t next, uint8_t detail);
