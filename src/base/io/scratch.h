/* Temporary files and folders, which a signal handler can remove. */
#pragma once

#include "base/memory.h"

/* $TMPDIR, or else /tmp. */
const char *og_temporary_folder(void);

/* Notes a path for removal. Call it before creating the path, and for a folder before its files. */
void og_scratch_add(const char *path);
/* Makes and notes a private folder under $TMPDIR. NULL, with errno, on failure. Caller frees. */
char *og_scratch_folder(void);

/* The number of noted paths: og_scratch_remove(mark) removes those noted since. */
size_t og_scratch_mark(void);
void og_scratch_remove(size_t mark);

/* Removes every noted path. Safe in a signal handler. */
void og_scratch_remove_at_exit(void);
/* After a fork: the paths noted so far belong to the parent. */
void og_scratch_disown(void);
