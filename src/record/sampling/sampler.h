/* Samples the call stack of each running thread, by a timer on its CPU clock. */
#pragma once

#include "record/core/thread_state.h"

#include <signal.h>

extern OG_THREAD_LOCAL bool og_is_sampling_paused;
/* Set by a poll that fails. The thread only waits then, so the recorder costs it nothing. */
extern OG_THREAD_LOCAL bool og_has_polled;

/* At the start of an image. It samples the calling thread, which needs no state for that. */
void og_start_sampling(void);
/* The same in a forked child. */
void og_restart_sampling(void);
/* When the calling thread has got its state, and before it gives that up. Call these on the
 * recorder's own stack. */
void og_sample_thread(og_thread_state *thread);
void og_stop_sampling_thread(void);
/* Around a call such as sigsuspend, which has a mask of its own unless that is NULL. A sample at
 * its end would restore the old mask before the program's handler has run. The first returns
 * `mask`. */
const sigset_t *og_pause_sampling_for(const sigset_t *mask);
void og_resume_sampling(void);
