#include "api/table.h"

#include "api/call.h"
#include "base/text.h"

typedef struct {
    const char *column;
    char *text; /* NULL for a number */
    uint64_t number;
} cell;

typedef OG_ARRAY(cell) cells;

struct otter_graph_table {
    OG_ARRAY(cells) rows;
};

otter_graph_table *og_table_new(void)
{
    return og_alloc(1, sizeof(otter_graph_table));
}

void og_table_free(otter_graph_table *table)
{
    if (!table)
        return;
    OG_EACH (row, table->rows) {
        OG_EACH (each, *row)
            free(each->text);
        free(row->items);
    }
    free(table->rows.items);
    free(table);
}

void og_table_add_row(otter_graph_table *table)
{
    OG_PUSH(table->rows, (cells){0});
}

/* Uses up the writer. */
static void add_written(otter_graph_table *table, const char *column, og_writer *text)
{
    OG_PUSH(OG_LAST(table->rows), (cell){column, og_copy(og_writer_text(text)), 0});
    og_writer_finish(text);
}

void og_table_add_text(otter_graph_table *table, const char *column, const char *text)
{
    og_writer safe = {0};
    og_put_text(&safe, text, OG_TEXT_TERMINAL);
    add_written(table, column, &safe);
}

void og_table_add_lines(otter_graph_table *table, const char *column, const og_strings *lines)
{
    og_writer safe = {0};
    OG_EACH (line, *lines) {
        if (safe.count && **line)
            og_put(&safe, "\n");
        og_put_text(&safe, *line, OG_TEXT_TERMINAL);
    }
    add_written(table, column, &safe);
}

void og_table_add_number(otter_graph_table *table, const char *column, uint64_t number)
{
    OG_PUSH(OG_LAST(table->rows), (cell){column, NULL, number});
}

otter_graph_table *og_table_of_sentences(og_strings sentences)
{
    otter_graph_table *table = og_table_new();
    OG_EACH (sentence, sentences) {
        og_table_add_row(table);
        og_table_add_text(table, "message", *sentence);
    }
    og_strings_free(&sentences);
    return table;
}

size_t otter_graph_rows(const otter_graph_table *table)
{
    if (!table)
        return 0;
    return table->rows.count;
}

static const cell *find_cell(const otter_graph_table *table, size_t row, const char *column)
{
    if (row >= otter_graph_rows(table) || !column)
        return NULL;
    OG_EACH (each, table->rows.items[row])
        if (strcmp(each->column, column) == 0)
            return each;
    return NULL;
}

const char *otter_graph_text(const otter_graph_table *table, size_t row, const char *column)
{
    const cell *found = find_cell(table, row, column);
    if (!found)
        return NULL;
    return found->text;
}

otter_graph_status otter_graph_number(const otter_graph_table *table, size_t row,
                                      const char *column, uint64_t *value)
{
    if (!table || !column || !value)
        return OG_REFUSE_NULL("table, column and value");
    if (row >= otter_graph_rows(table))
        return og_set_message(OTTER_GRAPH_BAD_ARGUMENT,
                              "the table has no such row; stay below otter_graph_rows()");
    const cell *found = find_cell(table, row, column);
    if (!found || found->text)
        return og_set_message(OTTER_GRAPH_BAD_ARGUMENT,
                              "the table has no such column of numbers; otter-graph.h lists them");
    *value = found->number;
    return og_set_message(OTTER_GRAPH_OK, "");
}
