/* Writes the records of one location, and knows which task its thread is running. */
#pragma once

#include "import/packing.h"
#include "import/producer.h"

/* What the readers of OTF2's own events share about a thread. events/threads.h works on it. */
typedef struct {
    uint64_t initial_task; /* or the pthread that the location runs; or OG_NO_TASK */
    uint64_t idle_since;
    og_namespaces namespaces;
    uint32_t unnamed_tasks; /* so far: initial and implicit ones, which no event names */
    uint32_t team_depth, mpi_depth;
    uint32_t frames, stack; /* how many are defined; and that of the last OG_STACK, plus one */
    bool has_stopped;       /* the run was cut short */
} og_thread_state;

/* A record that is held back until another is written. */
typedef struct {
    uint64_t task;
    const og_site *site;
    uint64_t time;
    uint8_t kind, detail;
    bool is_held;
} og_held_record;

struct og_translator {
    const og_archive *archive;
    const og_location *location;
    og_diagnosis *diagnosis; /* the location's own */
    void *state;             /* the producer's */

    uint64_t time;    /* of the present event */
    uint64_t current; /* the running task, or OG_NO_TASK */
    uint64_t flush_begin, flush_end;
    og_thread_state thread;
    /* These have a bit for each og_event_reader. */
    const uint16_t *readers_by_type, *readers_by_region;
    uint32_t open_readers, readers_of_all_events;
    og_held_record held;
    og_packer packer;
};

void og_translator_init(og_translator *out, const og_archive *archive, const og_location *location,
                        og_bytes *output, og_diagnosis *diagnosis);
/* Takes the tracer's buffer flush, which is no task's work. */
void og_note_flush(og_translator *out, const og_event *flush);
/* Suspends the task that is still running, if any. */
void og_translator_finish(og_translator *out);

/* These append a record at the present time. `site` may be NULL. */
void og_emit_at(og_translator *out, const og_site *site, og_record_kind kind, uint64_t task,
                uint64_t other, uint8_t detail);
void og_emit(og_translator *out, og_record_kind kind, uint64_t task, uint64_t other);
/* The record has the time of the one before. */
void og_emit_payload(og_translator *out, og_record_kind kind, const void *payload, size_t size);
/* For the running task, if there is one. */
void og_emit_mark(og_translator *out, const og_site *site, og_mark mark, uint64_t other);
/* Gives the thread to `next`, which may be OG_NO_TASK or be running already. */
void og_switch_to(og_translator *out, uint64_t next);
/* Ends `task`, wherever it runs, and gives the thread to `next`. */
void og_end_task(og_translator *out, uint64_t task, uint64_t next, bool is_cancelled);

/* Writes what must precede a record at the present time: the held record, and a flush's pause. */
void og_catch_up(og_translator *out);

/* Like og_emit_at without `other`, but the record can still be replaced. `site` must last. */
static OG_INLINE void og_hold_record(og_translator *out, const og_site *site, og_record_kind kind,
                                     uint64_t task, uint8_t detail)
{
    if (out->flush_end || out->held.is_held)
        og_catch_up(out);
    out->held = (og_held_record){task, site, out->time, kind, detail, true};
}

/* For og_catch_up and the function below. */
static OG_INLINE void og_pack_held(og_translator *out, og_record_kind kind, uint64_t other)
{
    og_held_record *held = &out->held;
    held->is_held = false;
    og_pack_record(&out->packer,
                   (og_record){held->time, held->task, other, .kind = kind, .detail = held->detail},
                   held->site);
}

/* If no record has been written since, writes the held one as `kind`, with the ticks that have
 * passed as `other`. Returns whether it could. */
static OG_INLINE bool og_extend_held_record(og_translator *out, og_record_kind kind)
{
    if (out->flush_end || !out->held.is_held)
        return false;
    og_pack_held(out, kind, out->time - out->held.time);
    return true;
}
