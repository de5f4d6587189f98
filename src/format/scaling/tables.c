/* The tables of scale, for the terminal and for the page. */
#include "format/scaling/contents.h"

#include <math.h>

enum {
    MIN_SHARE = 100 /* of a run, for a row to be shown */
};

#define CELL(table, ...) og_strings_add(&(table)->cells, __VA_ARGS__)

static void end_head(og_text_table *table)
{
    table->columns = table->cells.count;
}

static void put_time(og_text_table *table, uint64_t ns)
{
    CELL(table, "%s", ns ? og_duration(ns).text : "-");
}

/* Never as -0%. */
static void put_share(og_text_table *table, double share)
{
    CELL(table, "%.0f%%", round(100 * share) + 0.0);
}

static void fill_runs(og_text_table *table, const og_series *series)
{
    const og_size *first = series->sizes.items;
    const bool has_ranks = OG_LAST(series->sizes).median->ranks;
    const bool has_repeats = series->runs.count > series->sizes.count;
    const char *heads[] = {"cores",    has_ranks ? "ranks" : NULL,
                           "elapsed",  has_repeats ? "spread" : NULL,
                           "speed-up", "efficiency",
                           "work",     first->alone_ns ? "unrecorded" : NULL};
    for (size_t i = 0; i < OG_COUNT(heads); i++)
        if (heads[i])
            CELL(table, "%s", heads[i]);
    end_head(table);
    OG_EACH (size, series->sizes) {
        CELL(table, "%s", og_grouped(size->cores).text);
        if (has_ranks)
            CELL(table, "%s", og_grouped(OG_MAX(size->median->ranks, 1U)).text);
        put_time(table, size->median->elapsed_ns);
        if (has_repeats && size->runs.count > 1)
            put_share(table, og_spread_of(series, size));
        else if (has_repeats)
            CELL(table, "-");
        CELL(table, "%.2f", size->speedup);
        put_share(table, size->efficiency);
        put_time(table, size->median->work_ns);
        if (first->alone_ns)
            put_time(table, size->alone_ns);
    }
}

static void fill_losses(og_text_table *table, const og_series *series)
{
    size_t count = OG_LOST_PREEMPTED;
    OG_EACH (size, series->sizes)
        if (fabs(size->lost[OG_LOST_PREEMPTED]) >= 0.005)
            count = OG_LOSS_COUNT;
    CELL(table, "cores");
    for (size_t i = 0; i < count; i++)
        CELL(table, "%s", og_loss_looks[i].words);
    end_head(table);
    for (const og_size *size = series->sizes.items + 1; size <= &OG_LAST(series->sizes); size++) {
        CELL(table, "%s", og_grouped(size->cores).text);
        for (size_t i = 0; i < count; i++)
            put_share(table, size->lost[i]);
    }
}

og_ranking og_notable_rows(const og_series *series, bool are_functions, size_t max)
{
    og_ranking all = are_functions ? og_rank_functions(series) : og_rank_constructs(series);
    size_t count = 0;
    OG_EACH (each, all) {
        bool is_notable = false;
        OG_EACH (size, series->sizes)
            is_notable |= og_time_of_row(size, each->row) > size->median->elapsed_ns / MIN_SHARE;
        if (is_notable && count < max)
            all.items[count++] = *each;
    }
    all.count = count;
    return all;
}

char *og_label_of_row(const og_series_row *row, bool is_function)
{
    if (is_function || !*row->place || row->kind == OG_CODE_PART || row->kind == OG_CALL_PART)
        return og_copy(row->name);
    return og_format("%s %s", og_part_kind_names[row->kind], row->name);
}

static void fill_rows(og_text_table *table, const og_series *series, bool are_functions, size_t max)
{
    const og_ranking rows = og_notable_rows(series, are_functions, max);
    if (rows.count) {
        CELL(table, "%s", are_functions ? "self time, on cores" : "time, on cores");
        OG_EACH (size, series->sizes)
            CELL(table, "%s", og_grouped(size->cores).text);
        CELL(table, "lost");
        CELL(table, "scales to");
        end_head(table);
    }
    OG_EACH (each, rows) {
        OG_PUSH(table->cells, og_label_of_row(each->row, are_functions));
        OG_EACH (size, series->sizes)
            put_time(table, og_time_of_row(size, each->row));
        put_time(table, each->lost_ns);
        CELL(table, "%s", each->scales_to ? og_grouped(each->scales_to).text : "-");
    }
    free(rows.items);
}

static void fill_forecasts(og_text_table *table, const og_scaling *scaling)
{
    static const char *const heads[] = {"cores", "time", "speed-up", "range", "efficiency"};
    for (size_t i = 0; i < OG_COUNT(heads); i++)
        CELL(table, "%s", heads[i]);
    end_head(table);
    OG_EACH (each, scaling->forecasts) {
        if (each->cores <= OG_LAST(scaling->series->sizes).cores)
            continue;
        CELL(table, "%s", og_grouped(each->cores).text);
        put_time(table, each->ns[OG_LIKELY]);
        CELL(table, "%.2f", each->speedups[OG_LIKELY]);
        CELL(table, "%.2f to %.2f", each->speedups[OG_AT_WORST], each->speedups[OG_AT_BEST]);
        put_share(table,
                  each->speedups[OG_LIKELY] / og_cores_over_first(scaling->series, each->cores));
    }
}

og_text_table og_make_table(const og_scaling *scaling, og_table_kind kind, size_t max_rows)
{
    static const char *const titles[OG_TABLE_COUNT] = {
        "Measured", "Where the efficiency went", "Constructs, the greatest loss first",
        "Functions, the greatest loss first", "Predicted"};
    og_text_table table = {.title = titles[kind]};
    if (kind == OG_RUN_TABLE)
        fill_runs(&table, scaling->series);
    else if (kind == OG_LOSS_TABLE)
        fill_losses(&table, scaling->series);
    else if (kind == OG_FORECAST_TABLE)
        fill_forecasts(&table, scaling);
    else
        fill_rows(&table, scaling->series, kind == OG_FUNCTION_TABLE, max_rows);
    return table;
}
