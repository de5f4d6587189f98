/* Work that can be given up at any allocation, in any of its threads, and then leaves nothing.
 *
 * A thread that fails lets go of its locks and stops. The others stop at their next allocation,
 * lock or wait. Once all stand still, the first thread releases what is in the ledger, and only
 * then does each jump back to its start. So nothing is released that a thread may use, or whose
 * stack frame is gone.
 *
 * The work must change nothing that is older than the attempt. One attempt runs at a time. */
#pragma once

#include "api/ledger.h"

#include <pthread.h>

typedef enum {
    OG_NO_FAILURE,
    OG_LACK_OF_MEMORY,
    OG_BROKEN_RULE, /* where the command would abort */
} og_failure;

og_failure og_attempt(void (*work)(void *data), void *data);

/* Whether this thread works for an attempt. */
bool og_is_attempting(void);
bool og_has_failed(void);
/* Dooms the attempt, and returns. The first failure counts. */
void og_note_failure(og_failure failure);
/* The same, but it stops this thread. In a child process it ends that. */
_Noreturn void og_give_up(og_failure failure);
void og_stop_if_failed(void);
/* For a library that does not survive the failure of a small allocation: whether many such would
 * succeed now. If not, the attempt is doomed. */
OG_MUST_CHECK bool og_has_headroom(void);
/* After a fork: the attempt is the parent's. */
void og_disown_attempt(void);

/* Notes what a call has just returned. If that cannot be done, it releases the resource, dooms the
 * attempt and returns false. */
OG_MUST_CHECK bool og_try_to_acquire(void *resource, og_release *release);
/* The same, but it gives up. */
void og_acquire(void *resource, og_release *release);
/* Before a resource is released. Returns whether the attempt held it. */
bool og_let_go(void *resource, og_release *release);
/* The release of memory, which comes last, as other resources lie in it. */
og_release og_release_block;

/* What the wrappers of pthreads do within an attempt. */
int og_start_helper(pthread_t *id, const pthread_attr_t *settings, void *(*work)(void *),
                    void *data);
int og_join_helper(pthread_t id, void **result);
void og_note_locked(pthread_mutex_t *mutex);
void og_note_unlocked(const pthread_mutex_t *mutex);
