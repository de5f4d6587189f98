/* Writes the records of one location, and knows which task has its thread. */
#pragma once

#include "import/producer.h"
#include "import/records.h"

struct og_translator {
    const og_archive *archive;
    const og_location *location;
    og_diagnosis *diagnosis; /* the location's own */
    void *state;             /* the producer's */

    uint64_t time;    /* of the present event */
    uint64_t current; /* the task that has this thread, or OG_NO_TASK */
    uint64_t flush_begin, flush_end;
    og_packer packer;
};

void og_translator_init(og_translator *out, const og_archive *archive, const og_location *location,
                        og_bytes *output, og_diagnosis *diagnosis);
/* Takes the tracer's buffer flush, which is no task's work. */
void og_note_flush(og_translator *out, const og_event *flush);
/* Takes the thread from whichever task still has it. */
void og_translator_finish(og_translator *out);

/* These append a record at the present time. `site` may be NULL. */
void og_emit_at(og_translator *out, const og_site *site, og_record_kind kind, uint64_t task,
                uint64_t other, uint8_t detail);
void og_emit(og_translator *out, og_record_kind kind, uint64_t task, uint64_t other);
/* For the task that has the thread, if any. */
void og_emit_mark(og_translator *out, const og_site *site, og_mark mark, uint64_t other);
/* Gives the thread to `next`, which may be OG_NO_TASK or have it already. */
void og_switch_to(og_translator *out, uint64_t next);
/* Ends `task`, wherever it runs, and gives the thread to `next`. */
void og_end_task(og_translator *out, uint64_t task, uint64_t next, bool is_cancelled);
