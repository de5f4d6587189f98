/* The functions in which the members of a view's nodes spend their time. */
#pragma once

#include "analysis/heaviest.h"
#include "view/view.h"

/* Whether a sum of times tells enough to name a function. */
bool og_has_enough_samples(const og_function_time *sum);

/* Any thread may call these. The first call for a view goes through all samples. */

/* By node, and then by function. The view owns them. */
const og_function_times *og_function_times_of(const og_view *view);
/* None are named if the node has too few samples to tell. */
og_heaviest og_heaviest_in_node(const og_view *view, uint32_t node);
