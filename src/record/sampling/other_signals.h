/* The kernel delivers a timer's signal before any other that is pending, which changes what that
 * other one does. Call these from the timer's handler; they change errno. */
#pragma once

#include <ucontext.h>

/* A profiling timer of the program's fires in the same tick, and for the same thread. If a handler
 * blocks its signal, the kernel gives that to another thread, if there is one. */
typedef enum {
    OG_NO_PROFILER,
    OG_COUNTING_PROFILER, /* its handler may as well interrupt the timer's, before that begins */
    OG_LOOKING_PROFILER   /* its handler may look at the interrupted code, or switch stacks */
} og_profiler;

og_profiler og_find_profiler(void);
/* The first handler decides whether an interrupted call is restarted, and the timer's always asks
 * for that. This makes the call fail with EINTR if the program's handler would have. */
void og_keep_interruption(ucontext_t *interrupted);
