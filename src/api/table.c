#include "api/table.h"

#include "api/call.h"

#include <string.h>

void og_receive_table(og_receiver *in, void *data)
{
    otter_graph_table **list = data;
    otter_graph_table *table = og_check_allocation(in, calloc(1, sizeof *table));
    if (!table)
        return;
    table->kind = (og_call_kind)og_receive_number(in);
    table->name = og_receive_text(in);
    table->message = og_receive_text(in);
    table->rows = og_receive_number(in);
    table->columns = og_receive_number(in);
    const size_t count = table->rows * table->columns;
    table->cells = og_check_allocation(in, calloc(count + 1, sizeof *table->cells));
    for (size_t i = 0; table->cells && i < count; i++) {
        table->cells[i].column = og_receive_text(in);
        if (og_receive_number(in) == OG_TYPE_TEXT)
            table->cells[i].text = og_receive_text(in);
        else
            table->cells[i].number = og_receive_number(in);
    }
    if (in->has_failed || og_find_table(*list, table->kind, table->name)) {
        og_free_tables(table);
        return;
    }
    table->next = *list;
    *list = table;
}

const otter_graph_table *og_find_table(const otter_graph_table *list, og_call_kind kind,
                                       const char *name)
{
    while (list && (list->kind != kind || strcmp(list->name, name) != 0))
        list = list->next;
    return list;
}

void og_free_tables(otter_graph_table *list)
{
    while (list) {
        otter_graph_table *table = list;
        list = table->next;
        for (size_t i = 0; table->cells && i < table->rows * table->columns; i++) {
            free(table->cells[i].column);
            free(table->cells[i].text);
        }
        free(table->cells);
        free(table->name);
        free(table->message);
        free(table);
    }
}

size_t otter_graph_rows(const otter_graph_table *table)
{
    return table ? table->rows : 0;
}

static const og_cell *find_cell(const otter_graph_table *table, size_t row, const char *column)
{
    if (row >= otter_graph_rows(table) || !column)
        return NULL;
    const og_cell *cells = &table->cells[row * table->columns];
    for (size_t i = 0; i < table->columns; i++)
        if (strcmp(cells[i].column, column) == 0)
            return &cells[i];
    return NULL;
}

const char *otter_graph_text(const otter_graph_table *table, size_t row, const char *column)
{
    const og_cell *found = find_cell(table, row, column);
    return found ? found->text : NULL;
}

otter_graph_status otter_graph_number(const otter_graph_table *table, size_t row,
                                      const char *column, uint64_t *value)
{
    if (!table || !column || !value)
        return OG_REFUSE_NULL("table, column and value");
    if (row >= otter_graph_rows(table))
        return og_set_message(OTTER_GRAPH_BAD_ARGUMENT,
                              "the table has no such row; stay below otter_graph_rows()");
    const og_cell *found = find_cell(table, row, column);
    if (!found || found->text)
        return og_set_message(OTTER_GRAPH_BAD_ARGUMENT,
                              "the table has no such column of numbers; otter-graph.h lists them");
    *value = found->number;
    return og_set_message(OTTER_GRAPH_OK, "");
}
