/* Chooses the folder that `record` writes into. The ranks of one launch must all choose the same
 * folder without communicating, and a second recording must choose another. */
#pragma once

#include <stddef.h>

size_t og_count_traces(const char *folder);
/* `named` is what -o gave, or NULL. Returns the folder for the caller to free or, after a message,
 * NULL: it is taken, or cannot be written. Nothing is made yet. */
char *og_choose_trace_folder(const char *named);
