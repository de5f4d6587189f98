/* The constructs of a run that analysers share, put together from the summary of each. */
#pragma once

#include "view/view.h"

typedef struct {
    og_dag dag;    /* it has only the view's nodes and their tasks, and borrows the rest */
    og_view *view; /* a node for each construct of each analyser; og_construct_graph merges those */
} og_gathered_constructs;

/* All analysers call it, with their whole graphs. */
og_gathered_constructs *og_gather_constructs(og_view *whole);
void og_gathered_constructs_free(og_gathered_constructs *digest);
