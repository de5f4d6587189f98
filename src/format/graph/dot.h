/* DOT, for users and for Graphviz's layout. */
#pragma once

#include "format/graph/style.h"

/* `style` must outlive the result. */
og_dot_writer og_dot_writer_for(const og_style_options *style);

/* The parts of a DOT file besides nodes and edges, from dot_frames.c. */

/* Writes the view's frames as clusters. `is_drawn` is true if the text goes to Graphviz, and false
 * if it goes to the user. */
void og_put_frames(og_writer *out, const og_view *view, bool is_drawn);
/* The legend is the graph's label, so that it adds no node. `edge_kinds` has a bit for each kind of
 * edge that occurs. */
void og_put_legend(og_writer *out, const og_palette *palette, unsigned edge_kinds);
/* Only the legend's warnings, without HTML. */
void og_put_plain_legend(og_writer *out, const og_view *view);
