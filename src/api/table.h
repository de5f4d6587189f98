/* The tables that a trace has received. They never change, and last until the trace is closed.
 *
 * A figure is a table too, with one cell, in the column "value". A worker sends all the tables that
 * its work has yielded, so that asking for the work and then for the span measures the run once.
 *
 * In a reply, a table is: the kind of call that asks for it, its name, the message that goes with
 * it, its counts of rows and of columns, and its cells, row by row. A cell is its column's name,
 * its og_wire_type, and a text or a number. */
#pragma once

#include "api/protocol.h"

typedef struct {
    char *column;
    char *text; /* NULL for a number */
    uint64_t number;
} og_cell;

struct otter_graph_table {
    og_call_kind kind; /* OG_CALL_FIGURE or OG_CALL_LIST */
    char *name, *message;
    size_t rows, columns;
    og_cell *cells;
    otter_graph_table *next;
};

/* Adds a new table to the list that `data` points to, unless the receiver fails. */
void og_receive_table(og_receiver *in, void *data);
/* NULL if the list has none of that kind and name. */
const otter_graph_table *og_find_table(const otter_graph_table *list, og_call_kind kind,
                                       const char *name);
void og_free_tables(otter_graph_table *list);
