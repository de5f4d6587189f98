/* A file that appears whole or not at all: it is written under a temporary name, or none, and then
 * renamed. Nothing here allocates, so the library can use it inside its caller's process. */
#pragma once

#include "base/memory.h"

#include <limits.h>

typedef struct {
    int descriptor;
    char path[PATH_MAX];      /* with links followed; "" for a stream, which is written in place */
    char temporary[PATH_MAX]; /* the file's name until it is committed; "" for a stream */
    bool is_unnamed;          /* it gets the temporary name only when it is committed */
} og_atomic_file;

/* A NULL path is standard output. `before_creating`, unless NULL, is told the temporary name before
 * that exists. Returns 0 or an errno; on failure there is nothing to discard. */
OG_MUST_CHECK int og_atomic_open(og_atomic_file *file, const char *path,
                                 void (*before_creating)(const char *temporary));
/* Closes the file and moves it to its path. Returns 0 or an errno; on failure an earlier file at
 * the path is as it was. */
OG_MUST_CHECK int og_atomic_commit(og_atomic_file *file);
/* Closes the file and removes it. */
void og_atomic_discard(og_atomic_file *file);
