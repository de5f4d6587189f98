/* What the nodes of a DAG have spent their time in. */
#pragma once

#include "journal/record_format.h"
#include "journal/system_files.h"
#include "model/call_tree.h"

/* A sample of a call stack, or a measured piece of an instrumented function's time. */
typedef struct {
    uint32_t node;
    uint32_t frame : 29;
    uint32_t is_serial : 1;   /* its thread worked alone */
    uint32_t is_measured : 1; /* it is no sample, but the time between two events */
    uint32_t is_shorter : 1;  /* it is of a team node, and not of that team's longest thread */
    uint32_t ns;              /* of CPU time */
    float offset_ns;          /* how far into its thread's work in the node it was taken */
} og_stack_sample;

_Static_assert(sizeof(og_stack_sample) == 16, "docs/speed.md says so");

/* The sites of the loop that a sample lies in, and of the lock that its thread has taken last and
 * still holds. Either may be OG_NONE. A sample has no room for them, so it has a twin of its
 * innermost frame that stands for all three. */
typedef struct {
    uint32_t frame;
    uint32_t loop, lock;
} og_enclosure;

/* Starts zeroed. */
typedef struct {
    /* A worker's stacks hang below the stack that started its team. */
    og_call_tree tree;
    OG_ARRAY(og_stack_sample) list;    /* by node, and then by offset */
    uint32_t *named_frames;            /* by frame; see og_named_function */
    OG_ARRAY(og_enclosure) enclosures; /* by frame, for the twins only */
} og_samples;

/* A node's range in the list. */
static inline og_range og_samples_of(const og_samples *samples, uint32_t node)
{
    const og_stack_sample *all = samples->list.items;
    const uint32_t first = OG_BINARY_SEARCH(i, 0, samples->list.count, all[i].node < node);
    return (og_range){first, OG_BINARY_SEARCH(i, first, samples->list.count, all[i].node <= node)};
}

static inline const og_stack_frame *og_frame_at(const og_samples *samples, uint32_t frame)
{
    return &samples->tree.frames.items[frame];
}

static inline og_enclosure og_enclosure_of(const og_samples *samples, uint32_t frame)
{
    const og_enclosure *all = samples->enclosures.items;
    const size_t at = OG_BINARY_SEARCH(i, 0, samples->enclosures.count, all[i].frame < frame);
    if (at < samples->enclosures.count && all[at].frame == frame)
        return all[at];
    return (og_enclosure){frame, OG_NONE, OG_NONE};
}

static inline bool og_is_kernel(const og_names *names, uint32_t function)
{
    return strcmp(og_string_at(&names->strings, og_site_at(names, function).label),
                  OG_KERNEL_FUNCTION) == 0;
}

/* Whether a function lies in libc, or in the runtime of a language. */
static inline bool og_is_of_runtime(const og_names *names, uint32_t function)
{
    return og_is_runtime_library(
        og_string_at(&names->strings, og_site_at(names, function).function));
}

/* The function that a stack is put down to where one name must do. It is the innermost, but the
 * kernel and the functions of system headers count for their callers, and a library's insides for
 * the call that the user has made. */
static inline uint32_t og_named_function(const og_samples *samples, uint32_t frame)
{
    return og_frame_at(samples, samples->named_frames[frame])->function;
}
