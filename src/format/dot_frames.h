/* What DOT has besides nodes and edges. */
#pragma once

#include "format/style.h"

/* Processes, phases, parallel regions and loops, as clusters that name their nodes. */
void og_put_frames(og_writer *out, const og_graph *graph);
/* As the graph's label, so that it adds no node. */
void og_put_legend(og_writer *out, const og_palette *palette);
