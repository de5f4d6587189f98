/* What the call stacks say of a serial stretch. */
#pragma once

#include "advice/gaps.h"
#include "analysis/heaviest.h"

/* A gap of a node. */
typedef struct {
    uint32_t node;
    og_gap gap;
} og_node_gap;

typedef struct {
    og_heaviest heaviest;
    /* If one of the user's functions holds half of the time: that function, and its hottest line
     * or, without lines, the function again. Otherwise OG_NONE. */
    uint32_t function, place;
} og_stretch_functions;

og_stretch_functions og_find_stretch_functions(const og_weights *weights, const og_node_gap *gaps,
                                               size_t count);
