/* The state in which one thread's entries become OTF2 events. events.c and libc_events.c share it.
 */
#pragma once

#include "journal/archive.h"
#include "journal/checkpoint.h"
#include "journal/cutter.h"
#include "journal/record_format.h"
#include "otf2/encoder.h"

#define OG_NO_TASK UINT64_MAX

/* A region that the thread is in. */
typedef struct {
    uint32_t site;
    bool is_team;
    bool is_hidden;       /* it has no events, since it is a wait inside another wait */
    uint64_t interrupted; /* the task that ran when it was entered */
    uint64_t object;      /* of a call of libc */
} og_open_region;

typedef struct {
    uint32_t number; /* of the thread's last acquisition */
    bool is_of_pthreads;
} og_last_acquisition;

/* What changes from entry to entry must be listed in og_carry_thread_writer. */
typedef struct {
    og_encoder events;
    const og_journal *journal;
    const og_survey *survey;
    uint32_t thread, generation;
    og_entry_reader in;
    og_cutter cutter;
    og_entry next;       /* it is read already; its kind is 0 if there is none */
    uint64_t entry_time; /* of the last entry */
    uint64_t time;       /* of the last event */
    OG_ARRAY(og_open_region) frames;
    /* The time at which this worker's team was joined. The runtime reports late that a worker
     * leaves a team, so later times are clamped to this. */
    uint64_t max_time;
    uint64_t current, returns_to; /* as thread << 32 | generation; 0 is the implicit task */
    bool has_just_completed, has_begun, has_ended, is_paused;
    uint64_t pthread; /* that the thread runs, or 0 */
    og_entry fork;    /* whose master has not yet begun, unless its kind is 0 */
    uint64_t metrics[OG_METRIC_COUNT];
    uint64_t idle_ns;        /* without work, since the last OG_ENTRY_ASLEEP */
    uint64_t handing_out_ns; /* in the present loop */
    og_id_map held_locks;
    OG_ARRAY(og_last_acquisition) acquisitions; /* by the numbers of those locks */
    OG_ARRAY(og_entry) awaited;                 /* by the present MPI call */
    uint64_t sent, received;                    /* by its next collective */
    uint64_t skipped;                           /* operations before its next one */
    og_sample_cursor samples;
} og_thread_writer;

void og_open_thread_writer(og_thread_writer *self, const og_journal *journal,
                           const og_survey *survey, uint32_t thread);
/* The encoder must have no whole chunks. */
void og_carry_thread_writer(og_checkpoint *io, og_thread_writer *self);
void og_close_thread_writer(og_thread_writer *self);

/* The type and the fields are those of otf2/events.inc. */
#define OG_WRITE_EVENT(self, type, ...)                                                            \
    og_encode_event(&(self)->events, (self)->time, OG_EVENT_##type, (const uint64_t[]){__VA_ARGS__})

/* For the next event. */
static inline void og_add_attribute(og_thread_writer *self, og_record_attribute attribute,
                                    uint64_t value)
{
    og_encode_attribute(&self->events, (og_encoded_attribute){attribute, OTF2_TYPE_UINT64, value});
}

static inline og_site_kind og_kind_of_site(const og_thread_writer *self, uint64_t site)
{
    return self->journal->sites.items[site].kind;
}

/* These are in events.c. The first goes on until the encoder has that many bytes in whole chunks.
 * It returns false once it has ended the file, or `in` has an error. */
bool og_encode_entries(og_thread_writer *self, size_t bytes);
void og_enter_region(og_thread_writer *self, uint32_t site, bool is_team);
/* Leaves the innermost wait, if there is one. */
void og_leave_wait(og_thread_writer *self, bool is_cancelled);
/* Whether the running task is in a wait. */
bool og_is_waiting(const og_thread_writer *self);
void og_add_to_metric(og_thread_writer *self, og_record_metric metric, uint64_t ns);

/* These are in libc_events.c. The first takes the entries of locks, and those from
 * OG_ENTRY_PTHREAD_CREATE on. */
void og_write_libc_entry(og_thread_writer *self, const og_entry *entry);
/* Before the innermost region is left with success. */
void og_complete_libc_call(og_thread_writer *self);

/* This is in mpi_events.c. */
void og_write_mpi_entry(og_thread_writer *self, const og_entry *entry);
