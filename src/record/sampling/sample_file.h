/* Writes one thread's samples, as journal/sample_fields.h describes them. The file is written
 * through a shared mapping, so each sample survives any death of the process.
 *
 * A signal handler may call these, unless it has interrupted the recorder. If the file cannot be
 * written, only samples are lost. */
#pragma once

#include "journal/sample_fields.h"
#include "record/core/module_map.h"

enum {
    OG_RECENT_MODULE_COUNT = 256
};

typedef struct {
    uint64_t module, offset;
} og_sampled_frame;

/* Starts zeroed. */
typedef struct {
    bool is_on_disk; /* until then, the window is memory that holds all the samples */
    uint32_t thread;
    uint8_t *window;
    uint64_t window_start, window_end, written; /* offsets into the file */
    uint64_t reserved, next_try;
    uint64_t time;        /* of the last sample */
    uint64_t recorder_ns; /* is written with the next sample */
    size_t depth;
    uint64_t module_count;
    const og_mapped_module *modules[OG_RECENT_MODULE_COUNT]; /* a ring */
    og_sampled_frame stack[OG_MAX_SAMPLED_FRAMES], next_stack[OG_MAX_SAMPLED_FRAMES];
} og_sample_file;

typedef struct {
    uint64_t time, cpu_ns;
    const void *const *frames; /* return addresses, innermost first */
    size_t count;
    bool is_in_kernel, has_polled;
} og_stack_sample;

void og_write_sample(og_sample_file *file, const og_stack_sample *sample);
/* The journal must be open. */
void og_move_samples_to_disk(og_sample_file *file, uint32_t thread);
/* Both start anew. The first leaves the file as it is, for a forked child. */
void og_forget_samples(og_sample_file *file);
void og_remove_samples(og_sample_file *file);
