/* What DOT has besides nodes and edges. */
#pragma once

#include "format/graph/style.h"

/* Processes, phases, parallel regions and loops, as clusters that name their nodes. `is_drawn` is
 * false for a file of DOT. */
void og_put_frames(og_writer *out, const og_view *view, bool is_drawn);
/* As the graph's label, so that it adds no node. `edge_kinds` has a bit for each that is used. */
void og_put_legend(og_writer *out, const og_palette *palette, unsigned edge_kinds,
                   uint64_t dropped_edges);
/* Only the legend's warnings, without HTML. */
void og_put_plain_legend(og_writer *out, const og_view *view);
