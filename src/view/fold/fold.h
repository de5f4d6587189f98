/* Folds the lightest parts of a view into groups, until the rest is within a budget. */
#pragma once

#include "view/view.h"

/* The size of a picture, in nodes. */
typedef struct {
    uint32_t rows, columns;
} og_extent;

typedef struct {
    uint64_t max_nodes;
    /* Whether the critical path is folded last. That makes a graph deep and narrow. */
    bool spares_critical_path;
    /* Zeroed for no limit. With one, folding takes quadratic time. */
    og_extent max_extent;
    /* Whether a critical region without tasks is opened, though one group would say as much. */
    bool opens_critical_regions;
} og_budget;

og_view *og_fold(og_view *base, og_budget budget);
/* Replaces the caller's reference by one to the folded view. */
void og_fold_in_place(og_view **view, og_budget budget);
/* `*view` is made from all of `base`. If one of its nodes holds nearly everything, opening that
 * would lead hardly further. Then this replaces the view by og_split_evenly's, if that does better,
 * and returns true. */
bool og_split_if_lopsided(og_view **view, og_view *base);
