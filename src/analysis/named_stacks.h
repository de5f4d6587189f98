/* Call stacks as flame graphs show them: by the names of their functions, whatever the lines. */
#pragma once

#include "analysis/profile.h"

/* The time that a flame graph shows. */
typedef enum {
    OG_ALL_TIME,
    OG_CRITICAL_TIME,
    OG_SERIAL_TIME,
    OG_TIME_SHOWN_COUNT
} og_time_shown;

static inline uint64_t og_shown_ns(const og_cost *cost, og_time_shown shown)
{
    return (const uint64_t[]){cost->ns, cost->critical_ns, cost->serial_ns}[shown];
}

typedef struct {
    uint32_t caller; /* an earlier frame, or OG_NONE */
    const char *name;
} og_named_frame;

/* It borrows the names. */
typedef struct {
    OG_ARRAY(og_named_frame) frames; /* depth first, and callees in the order of their names */
    uint32_t *frame_of;              /* by frame of the call tree */
} og_named_stacks;

og_named_stacks og_name_stacks(const og_call_tree *tree, const og_names *names);
void og_named_stacks_free(og_named_stacks *stacks);
