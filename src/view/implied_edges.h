/* The spawns and joins that follow from dependences by transitivity. A picture is clearer without
 * them. */
#pragma once

#include "view/edges.h"

/* By strand: which of its edges are implied. NULL if none are. The caller frees the array. */
uint8_t *og_find_implied_edges(const og_view *view);
/* An edge on the critical path never counts as implied. */
bool og_is_implied(const og_view *view, const uint8_t *implied, const og_view_edge *edge);
