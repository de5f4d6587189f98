/* Samples the call stack of each running thread, by a timer on its CPU clock. */
#pragma once

#include "record/core/thread_state.h"

/* At the start of an image. It samples the calling thread, which needs no state for that. */
void og_start_sampling(void);
/* The same in a forked child. */
void og_restart_sampling(void);
/* When the calling thread has got its state, and before it gives that up. Call these on the
 * recorder's own stack. */
void og_sample_thread(og_thread_state *thread);
void og_stop_sampling_thread(void);
