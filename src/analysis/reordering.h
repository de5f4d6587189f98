/* What a run would gain if some receives took whichever message comes first. */
#pragma once

#include "analysis/weights.h"

/* `lines` has a number for each site plus one. It is 0 for receives that stay as they are, and
 * equal for those that may swap places. Returns by how much the longest path gets shorter. All
 * shards call it. */
uint64_t og_gain_of_reordering(const og_weights *weights, const uint32_t *lines);
