/* The entries for a process's children: their start, the waits for them, and their reaping.
 *
 * A shell reaps in its handler of SIGCHLD, which may interrupt any of these functions, or a call
 * between two of them, and may leave by longjmp. All keep errno. */
#pragma once

#include "record/core/thread_state.h"

#include <pthread.h>

/* False if the process surely has no child to wait for, or its children are not recorded. */
extern atomic_bool og_may_have_children;

/* At the start of an image, which may have children from before its exec, and of a forked child. */
void og_count_children_at_start(void);

typedef struct {
    og_thread_state *thread; /* NULL if nothing is written */
    uint64_t time;
    uint32_t site;
} og_spawning;

/* The thread is busy from the first of these to the second, so that no entry comes between the time
 * of a spawn and its writing. `child` is 0 if none was made. A forked child calls og_end_busy. */
og_spawning og_begin_spawning(const og_call_site *call);
void og_end_spawning(const og_spawning *spawning, uint64_t child);
/* Before a call that will not tell its child's pid. Returns the number that stands for that. */
uint64_t og_spawn_unknown_child(const og_call_site *call);

/* A call that may block, on the stack of its wrapper. Set `call`, and zero the rest. */
typedef struct {
    og_call_site call; /* of the kind OG_SITE_CHILD_WAIT or OG_SITE_BLOCKING */
    uint64_t child;    /* that it waits for, or 0 for any */
    bool is_sleep;     /* between two polls for a child */
    int file;          /* that a blocking call reads, or a negative number */
    uint32_t site;
    bool is_open;   /* a blocking call whose beginning is written already */
    uint64_t since; /* from when it is not yet written; 0 unless it has begun */
    struct _pthread_cleanup_buffer cleanup;
} og_child_wait;

/* A child's wait is written at once. Any other call is written at its end, if it has blocked for a
 * noticeable time; but at once in a recording of windows, which must be whole without its end.
 * Returns false if the call is not recorded. */
bool og_begin_child_wait(og_child_wait *wait);
/* `reaped` is the child that has ended, or 0. It may be called for a wait that has not begun, as
 * for a poll. */
void og_end_child_wait(og_child_wait *wait, uint64_t reaped);
/* Writes the reaps of signal handlers that came at a time when nothing could be written. */
void og_write_deferred_reaps(void);
