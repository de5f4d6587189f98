/* Makes ranks merge that run the same code, though their shapes differ: a rank at the edge of a
 * domain has fewer neighbours, and so other calls of MPI. */
#pragma once

#include "view/collapse/shapes.h"

typedef struct {
    uint32_t *leaders; /* by process: the first rank that it merges with, or OG_NONE */
    uint32_t outlier;  /* the process that stays apart for its work, or OG_NONE */
} og_rank_classes;

/* Gives each rank the shape of its leader, and each of its steps one of the leader's statements.
 * The caller frees `leaders`. Linear in the nodes. */
og_rank_classes og_align_ranks(og_shapes *shapes, const og_view *view, const og_hierarchy *tree);
/* For the collapsed view, once it has its frames. Turns each node whose members lie on different
 * lines into a group, and notes in the frames the outlier and the messages that are sent. */
void og_describe_ranks(og_view *view, const og_rank_classes *classes);
/* Whether an edge of `base` is between two ranks of one class, and so has no place in the view. */
bool og_is_within_class(const og_rank_classes *classes, const og_view *base,
                        const og_view_edge *edge);
