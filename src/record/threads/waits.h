/* The entries of a wait in libc, and of a signal that may end one. */
#pragma once

#include "record/threads/held_locks.h"
#include "record/threads/real.h"

#include <pthread.h>

typedef enum {
    OG_SUCCEEDED,
    OG_GAVE_UP, /* by a timeout, a signal or cancellation */
    OG_REFUSED  /* the call has returned at once, and leaves no entry */
} og_outcome;

typedef struct og_wait {
    const og_call_site *call;
    uint64_t object, detail;
    bool has_timeout;
    /* A condition's mutex, which the thread holds again afterwards. Its address may be NULL. */
    og_held_lock mutex;

    /* og_begin_wait sets these. */
    og_thread_state *thread;
    uint32_t site;
    bool is_nested; /* in a signal handler, while the thread waits already */
    og_waiter_slot *slot;
    struct _pthread_cleanup_buffer cleanup;
} og_wait;

/* Writes the beginning, and releases the claimed thread for the real call. The wait is ended also
 * if the thread is cancelled in that call, or jumps out of it. */
void og_begin_wait(og_thread_state *thread, og_wait *wait);
/* Claims the thread again, and returns it; or NULL. The caller then writes the wait's end. */
og_thread_state *og_return_from_wait(og_wait *wait);
/* Writes the end of a wait that is not for a lock, or has not got it. */
void og_write_end_of_wait(og_wait *wait, og_outcome outcome);
/* These two, and then releases the thread. */
void og_end_wait(og_wait *wait, og_outcome outcome);
/* Writes a wait that has succeeded without blocking. */
void og_write_instant_wait(og_thread_state *thread, const og_call_site *call, uint64_t object);

/* A try has failed. If the thread does nothing but try again, that is a wait with a timeout. */
void og_note_failed_try(og_thread_state *thread, const og_call_site *call, uint64_t object);
/* After a try that succeeds: true if it ends such a wait, which is then open in the journal. */
bool og_resume_polling(og_thread_state *thread, uint64_t object);

/* Before the real call. `count` is the most waiters that it wakes, or 0 for all. */
void og_write_signal(og_thread_state *thread, const og_call_site *call, uint64_t object,
                     uint64_t count);
/* Of a pthread function's result, or a C11 function's. */
og_outcome og_outcome_of(int result);
/* False if libc refuses the deadline, even where it need not wait. It may be NULL. */
bool og_is_valid_deadline(clockid_t clock, const struct timespec *deadline);
