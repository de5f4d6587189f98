/* Frames are the labelled boxes around the nodes of a view: processes, phases, parallel regions and
 * loops. A view starts with one frame for each scope of the DAG, under the same number. Collapsing
 * adds the loops, and counts the processes that one frame stands for.
 *
 * In a view's forest, the column `scope` holds each node's innermost frame. */
#pragma once

#include "graph/dag.h"

typedef enum {
    OG_FRAME_PROCESS = OG_SCOPE_PROCESS,
    OG_FRAME_PHASE = OG_SCOPE_PHASE,
    OG_FRAME_PARALLEL = OG_SCOPE_PARALLEL,
    OG_FRAME_LOOP,
} og_frame_kind;

typedef struct {
    uint32_t parent; /* or OG_NONE */
    uint32_t phase;  /* the name of the innermost phase, this frame included, or OG_NONE */
    uint32_t process;
    uint32_t times;     /* of a loop: its most iterations; of a process: how many it stands for */
    uint32_t min_times; /* of a loop: its fewest iterations */
    /* If merged processes differ in their work: the one with most, and its work over their mean. */
    uint32_t heaviest;
    float imbalance;
    uint32_t messages; /* that its ranks send; only where similar ranks merge */
    bool is_outlier;   /* a rank that stays apart for its work */
    uint8_t kind;
} og_frame;

typedef OG_ARRAY(og_frame) og_frames;

/* The innermost frame around both `a` and `b`, or OG_NONE. */
uint32_t og_common_frame(const og_frames *frames, uint32_t a, uint32_t b);
/* The innermost loop that is or contains `frame`, or OG_NONE. */
uint32_t og_loop_around(const og_frames *frames, uint32_t frame);
bool og_has_merged_processes(const og_frames *frames);
