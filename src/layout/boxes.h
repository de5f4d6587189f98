/* Places nodes so that none overlap, for formats that carry positions. */
#pragma once

#include "layout/graphviz.h"
#include "view/emphasis.h"

/* In pixels, from the top left. */
typedef struct {
    uint64_t x, y;
    uint32_t width, height;
} og_box;

/* These return a box for each node, with room for its remarks. The caller frees the array. */

/* Gives each task and its descendants a rectangle of their own, in linear time. */
og_box *og_lay_out_as_tree(const og_emphasis *emphasis);
/* By Graphviz if the view is small, and else as a tree. */
og_box *og_lay_out(og_view *view, const og_emphasis *emphasis, const og_dot_writer *dot_writer);
