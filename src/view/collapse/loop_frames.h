/* The frames around the loops of a collapsed view. */
#pragma once

#include "view/collapse/loop_nest.h"
#include "view/view.h"

/* A loop, to be drawn as a frame around its first iteration. */
typedef struct {
    uint32_t outer; /* the loop around it, or OG_NONE */
    uint32_t frame; /* the frame of the base that contains the loop */
    og_times iterations;
} og_loop;

typedef OG_ARRAY(og_loop) og_loops;

/* Gives the view frames of its own: those of its base, and one for each loop. `loop_of` is sparse,
 * and has each node's innermost loop plus one. */
void og_add_loop_frames(og_view *view, const og_loops *loops, const og_column *loop_of);
