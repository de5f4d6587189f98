/* The graphics that yEd reads from GraphML. */
#pragma once

#include "format/graph/style.h"
#include "layout/boxes.h"
#include "view/edges.h"

extern const char og_yed_namespaces[], og_yed_keys[];

void og_put_yed_node(og_writer *out, const og_palette *palette, const og_view_node *shown,
                     const og_box *box, const char *label);
void og_put_yed_edge(og_writer *out, const og_view_edge *edge);
/* Writes both states of a group: open, with the box `whole`, and closed, with the box `first`. */
void og_put_yed_group(og_writer *out, const og_box *whole, const og_box *first, const char *label,
                      bool is_closed);
