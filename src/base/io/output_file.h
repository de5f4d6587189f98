/* A file that appears whole or not at all. */
#pragma once

#include "base/writer.h"

typedef struct {
    og_writer writer;
    char *path;      /* with links followed; NULL for a stream, which is written in place */
    char *temporary; /* the name that the file has just before it takes the path's place */
    bool is_nameless;
    size_t scratch_mark;
} og_output_file;

/* A NULL path is standard output. Returns 0 or an errno; on failure there is nothing to close. */
OG_MUST_CHECK int og_output_open(og_output_file *file, const char *path);
/* Puts the file in its place and closes it. Returns 0 or an errno; on failure an earlier file at
 * the path is as it was. */
OG_MUST_CHECK int og_output_commit(og_output_file *file);
/* Closes the file and leaves no trace of it. */
void og_output_discard(og_output_file *file);
