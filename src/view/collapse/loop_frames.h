/* The frames around the loops of a collapsed view. */
#pragma once

#include "view/collapse/loop_nest.h"
#include "view/view.h"

/* A loop, to be drawn as a frame around its first iteration. */
typedef struct {
    uint32_t outer; /* the loop around it, or OG_NONE */
    uint32_t scope; /* that it stands in */
    og_times iterations;
} og_loop;

typedef OG_ARRAY(og_loop) og_loops;

/* Gives the view frames of its own. `loop_of` has the innermost loop of each node, or OG_NONE. */
void og_add_loop_frames(og_view *view, const og_loops *loops, const og_column *loop_of);
