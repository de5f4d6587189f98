/* Places nodes so that none overlap, for formats that carry positions. */
#pragma once

#include "format/output.h"

/* In pixels, from the top left. */
typedef struct {
    uint64_t x, y;
    uint32_t width, height;
} og_box;

/* By node; the caller frees it. A small graph is laid out by Graphviz. A large or nested one gets
 * a rectangle for each task and all below it, in linear time. */
og_box *og_lay_out(const og_graph *graph, const og_look *look);
