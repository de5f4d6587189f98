/* An atomic file with a writer. A signal that ends the program leaves no temporary file behind. */
#pragma once

#include "base/io/atomic_file.h"
#include "base/writer.h"

typedef struct {
    og_writer writer;
    og_atomic_file atomic;
    size_t scratch_mark;
} og_output_file;

/* These have the contracts of og_atomic_open, og_atomic_commit and og_atomic_discard. */
OG_MUST_CHECK int og_output_open(og_output_file *file, const char *path);
OG_MUST_CHECK int og_output_commit(og_output_file *file);
void og_output_discard(og_output_file *file);
