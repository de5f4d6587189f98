/* The answer of scale on a terminal. */
#include "format/scaling/contents.h"
#include "format/stats/cells.h"
#include "format/stats/sections.h"

enum {
    MAX_ROWS = 8
};

static void put_table(og_writer *out, const og_scaling *scaling, og_table_kind kind)
{
    og_text_table table = og_make_table(scaling, kind, MAX_ROWS);
    if (!table.cells.count)
        return;
    const og_names *names = &scaling->largest->stats->dag->names;
    const bool has_names = kind == OG_CONSTRUCT_TABLE || kind == OG_FUNCTION_TABLE;
    size_t *widths = og_alloc(table.columns, sizeof *widths);
    for (size_t i = 0; i < table.cells.count; i++)
        og_fit_name(&widths[i % table.columns], names, table.cells.items[i]);
    og_put_format(out, "\n%s:\n", table.title);
    for (size_t i = 0; i < table.cells.count; i++) {
        const size_t column = i % table.columns;
        if (has_names && !column)
            og_put_name_cell(out, names, table.cells.items[i], widths[0]);
        else
            og_put_number_cell(out, table.cells.items[i], widths[column] + 1);
        og_put(out, column + 1 == table.columns ? "\n" : "");
    }
    free(widths);
    og_strings_free(&table.cells);
}

/* Frees the sentences. */
static void put_sentences(og_writer *out, const char *lead, og_strings sentences)
{
    og_put(out, sentences.count ? "\n" : "");
    OG_EACH (sentence, sentences) {
        og_writer safe = {0};
        og_put_text(&safe, *sentence, OG_TEXT_TERMINAL);
        og_put_wrapped(out, lead, og_writer_text(&safe));
        og_writer_finish(&safe);
    }
    og_strings_free(&sentences);
}

void og_write_scaling_text(og_writer *out, const og_scaling *scaling)
{
    char *summary = og_sum_up_scaling(scaling);
    char *second = strstr(summary, ". ");
    if (second)
        second[1] = '\n';
    og_put_format(out, "%s\n", summary);
    free(summary);
    put_sentences(out, "!", og_list_scaling_warnings(scaling));
    for (og_table_kind kind = 0; kind < OG_FORECAST_TABLE; kind++)
        put_table(out, scaling, kind);
    og_put_findings(out, scaling->largest, OG_LAST(scaling->series->sizes).cores, "core");
    put_table(out, scaling, OG_FORECAST_TABLE);
    put_sentences(out, "-", og_list_scaling_notes(scaling));
}
