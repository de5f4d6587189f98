/* Rows of named texts and numbers, which never change once a caller has them. */
#pragma once

#include "base/memory.h"

#include <otter-graph.h>

otter_graph_table *og_table_new(void);
/* NULL is ignored. */
void og_table_free(otter_graph_table *table);

void og_table_add_row(otter_graph_table *table);
/* These add to the last row. The column's name is kept; the text is copied, and made safe. */
void og_table_add_text(otter_graph_table *table, const char *column, const char *text);
void og_table_add_number(otter_graph_table *table, const char *column, uint64_t number);
/* One line for each. */
void og_table_add_lines(otter_graph_table *table, const char *column, const og_strings *lines);

/* Has one column, "message". It uses the sentences up. */
otter_graph_table *og_table_of_sentences(og_strings sentences);
