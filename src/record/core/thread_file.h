/* Grows a thread's file in the journal, and maps the part of it that is written next. */
#pragma once

#include "record/core/thread_state.h"

/* Makes room for an entry at that time, in the thread's file and in the disk budget. If there is
 * none, it ends the recording. */
void og_extend_file(og_thread_state *thread, uint64_t time);
void og_unmap_file(og_thread_state *thread);
/* Ends the recording because a file could not grow. If the disk or the quota is full, the later
 * part of the journal is dropped, so that the program has space again. The caller must not hold
 * og_lock_files. */
void og_fail_to_write(int error);
/* In a forked child. */
void og_forget_thread_files(void);
