/* How much of a thread's sleep may have gone to pipes and sockets.
 *
 * The wrappers time the program's own calls. glibc's streams block without passing a wrapper, so
 * while a stream on a pipe is in use, all sleep counts that no wrapper has explained. */
#pragma once

#include "record/core/thread_state.h"

#include <stdio.h>

/* At the start of an image or a forked child. */
void og_look_at_standard_streams(void);
/* Takes a newly opened stream, or NULL, and returns it. */
FILE *og_note_stream(FILE *stream);
bool og_is_pipe_or_socket(int file);

/* Both take the time that this thread has spent in a call: one that may block on a pipe or a
 * socket, and any other. */
void og_note_pipe_sleep(uint64_t ns);
void og_note_explained_sleep(uint64_t ns);

/* For a sample, on the recorder's own stack: the part of the sleep since the last one. */
uint64_t og_take_pipe_share(og_thread_state *thread, uint64_t asleep_ns);
