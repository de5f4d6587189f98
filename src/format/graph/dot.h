/* DOT, for users and for Graphviz's layout. */
#pragma once

#include "format/graph/style.h"

/* `style` must outlive the result. */
og_dot_writer og_dot_writer_for(const og_style_options *style);

/* A bit for each kind of edge that a picture of the view has. */
unsigned og_drawn_edge_kinds(const og_view *view);

/* The parts of a DOT file besides nodes and edges, from dot_frames.c. */

/* Writes the view's frames as clusters. `is_drawn` is true if the text goes to Graphviz, and false
 * if it goes to the user. */
void og_put_frames(og_writer *out, const og_view *view, bool is_drawn);
/* A table for an HTML label. `edge_kinds` has a bit for each kind of edge that occurs. */
void og_put_legend(og_writer *out, const og_palette *palette, unsigned edge_kinds);
/* Only the legend's warnings, as the graph's label and without HTML. */
void og_put_plain_legend(og_writer *out, const og_view *view);

/* The rest is only for pictures. */

typedef struct {
    const og_view_node *shown;
    og_remarks *remarks;
    const char *fold; /* its name for --open, or NULL */
    bool is_wide;     /* short lines are joined */
} og_drawn_label;

/* An attribute that replaces the node's label. */
void og_put_drawn_label(og_writer *out, const og_view *view, const og_drawn_label *label);
/* Nodes and edges for the cycle of a deadlock, if the run has one. */
void og_put_deadlock_cycle(og_writer *out, const og_view *view);
/* For an og_dot_writer. `style` is an og_style_options. */
void og_write_caption(og_writer *out, const og_picture *picture, const void *style);
