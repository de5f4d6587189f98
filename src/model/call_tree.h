/* The call stacks of a run, as a tree of frames. A stack is named by its innermost frame. */
#pragma once

#include "base/names.h"

typedef struct {
    uint32_t caller;   /* an earlier frame, or OG_NONE */
    uint32_t function; /* a site: its label is the function's name, and its `function` the module */
    uint32_t line;     /* a site: where in the function the call or the sample is; or OG_NONE */
} og_stack_frame;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_stack_frame) frames;
    og_id_map by_hash;
} og_call_tree;

/* Equal frames get one number. */
static inline uint32_t og_intern_frame(og_call_tree *tree, og_stack_frame frame)
{
    const uint32_t number = og_id_map_number(
        &tree->by_hash, og_hash(og_hash(frame.caller, frame.function), frame.line));
    if (number == tree->frames.count)
        OG_PUSH(tree->frames, frame);
    return number;
}

static inline void og_call_tree_free(og_call_tree *tree)
{
    free(tree->frames.items);
    og_id_map_free(&tree->by_hash);
}
