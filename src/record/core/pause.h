/* A thread's entries while the recording is paused.
 *
 * A window may open at any moment, and the journal must then say what each thread is in: which
 * team, task and wait. So in a pause, an entry that begins something is written as usual, and is
 * withdrawn at its end. The file does not grow, and always has what is open. When the thread sees
 * that a window has opened, it simply leaves those entries where they are. */
#pragma once

#include "journal/layout.h"
#include "record/core/window.h"

struct og_thread_state;

/* An entry that may yet be withdrawn, with the state of its thread before it. */
typedef struct {
    uint8_t *at;
    uint64_t time, task;
    int64_t archive_credit;
    uint64_t barriers; /* that it stands for */
    uint32_t generation;
    uint8_t kind;
} og_open_entry;

typedef struct {
    og_period period; /* of the thread's last entry */
    og_open_entry *entries;
    size_t count, max;
    bool has_completed;                       /* a task that has run in a window, just now */
    uint64_t stack_time;                      /* when it last read a call stack, roughly */
    uint32_t next_unrecorded, unrecorded_end; /* numbers for tasks that it creates */
} og_pause;

/* These are for thread_state.h and events.h, and only if og_has_windows. */

/* Moves the thread on to the period of that time. Returns whether that is a pause. */
bool og_pass_into_period(struct og_thread_state *thread, uint64_t time);
/* False if the entry lies in a window, and is to be written as usual. The thread must be busy. */
bool og_write_if_paused(struct og_thread_state *thread, og_entry_kind kind, uint64_t time,
                        const uint64_t fields[OG_MAX_ENTRY_FIELDS]);
/* The wait that the thread has just entered is a barrier of its team. */
void og_count_paused_barrier(struct og_thread_state *thread);
/* Ids for so many tasks that are created in a pause. Returns the first. */
uint64_t og_name_unrecorded_tasks(struct og_thread_state *thread, uint32_t site, uint64_t count);
/* Whether a paused thread can afford to read its call stack for a site of that kind. */
bool og_may_read_stack(struct og_thread_state *thread, og_site_kind kind);
