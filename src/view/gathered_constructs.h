/* The view of constructs for a DAG that is one shard of a run. Each shard sums up its own
 * constructs, and the results are gathered. */
#pragma once

#include "view/view.h"

typedef struct {
    og_dag dag;    /* it has only the view's nodes and their tasks, and borrows the rest */
    og_view *view; /* a node for each construct of each shard; og_construct_graph merges them */
} og_gathered_constructs;

/* Every shard must call this, with its whole view. */
og_gathered_constructs *og_gather_constructs(og_view *whole);
void og_gathered_constructs_free(og_gathered_constructs *gathered);
