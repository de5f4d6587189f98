/* A thread writes its file through a window: a shared mapping of the part that comes next. */
#pragma once

#include "record/core/track.h"

/* Gives the track room for an entry at that time, in its file and in the archive. If there is none,
 * it ends the recording. */
void og_extend_track(og_track *track, uint64_t time);
void og_close_window(og_track *track);
/* Ends the recording because a file could not grow. If the disk or the quota is full, the later
 * part of the journal is dropped, so that the program has room again. Not within file work. */
void og_fail_to_write(int error);
/* In a forked child. */
void og_forget_windows(void);
