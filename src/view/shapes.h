/* Hashes that are equal for parts of a graph that differ only in ids, times and numbers in labels.
 */
#pragma once

#include "view/strands.h"

/* The most steps that one round of a loop may have and be recognised. */
enum {
    OG_MAX_PERIOD = 16
};

/* By node. A node's step is the node, and all that hangs from the one before it. */
typedef struct {
    uint64_t *step;
    /* How many steps later the last of that is joined, if it is within a period. */
    uint8_t *overhang;
    /* Of a head: the strand and all below it, and where it is joined. */
    uint64_t *strand;
} og_shapes;

/* Without `counts_siblings`, three children of a shape are as good as thirty. */
og_shapes og_shapes_of(const og_graph *graph, const og_strands *strands, bool counts_siblings);
void og_shapes_free(og_shapes *shapes);

/* A stretch of a sequence that is `times` rounds of `period` items. */
typedef struct {
    uint32_t first, period, times;
} og_run;

typedef OG_ARRAY(og_run) og_runs;

/* Replaces `runs` by those of a sequence, in order. No round may end before the overhang of one of
 * its items does; `overhangs` may be NULL. */
void og_find_runs(const uint64_t *items, const uint8_t *overhangs, uint32_t count, og_runs *runs);
