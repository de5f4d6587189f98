/* The edges that a picture of a part of the run leaves out. */
#pragma once

#include "format/json.h"
#include "view/view.h"

/* Writes "before" and "after": the DAG's nodes outside the view that have an edge to the node, and
 * from it. Each has their count, and names the first few. Linear in the DAG. */
void og_put_neighbours_outside(og_json *json, const og_view *view, uint32_t node,
                               const og_view *selected);
