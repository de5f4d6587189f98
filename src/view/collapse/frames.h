/* The frames of a collapsed view: around its loops, and around processes that have merged. */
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
/* Sets how many processes each process frame stands for, and how unevenly they work. If only parts
 * of processes have merged, such frames would mislead, so all process frames are removed. Call it
 * after og_add_loop_frames. */
void og_settle_process_frames(og_view *view);
