/* A row for each explicit task, for each region and loop, or for each pair of ranks. */
#include "analysis/callers.h"
#include "analysis/constructs.h"
#include "base/text.h"
#include "format/stats/cells.h"
#include "format/stats/rows.h"
#include "format/stats/stats_output.h"

static void put_heading(og_writer *out, const og_attribute *columns, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        og_put_format(out, "%s%s", i ? "," : "", columns[i].name);
    og_put(out, "\n");
}

/* The first cell is a number. An apostrophe keeps a spreadsheet from rounding an id to 15 digits.
 */
static void put_row(og_writer *out, const og_attribute *columns, const og_table_row *row)
{
    og_put_number(out, row->values[0].number);
    for (unsigned i = 1; i < row->count; i++) {
        const og_value *value = &row->values[i];
        const bool is_long_id = columns[i].type == OG_VALUE_ID && value->number >= 1000000000000000;
        if (!og_has_value(row->present, i))
            og_put(out, ",");
        else if (columns[i].type == OG_VALUE_FLAG)
            og_put(out, value->number ? ",true" : ",false");
        else if (value->text)
            og_put_csv_cell(out, value->text);
        else
            og_put_number_after(out, is_long_id ? ",'" : ",", value->number);
    }
    og_put(out, "\n");
}

static void put_tasks(og_writer *out, const void *data, og_range nodes)
{
    const og_stats *stats = data;
    og_table_row row = {0};
    for (uint32_t node = nodes.first; node < nodes.end && !out->error; node++) {
        if (og_counts_task(stats->dag, node)) {
            og_describe_task(&row, stats, node);
            put_row(out, og_task_columns, &row);
        }
    }
    og_table_row_free(&row);
}

void og_write_tasks_csv(og_writer *out, const og_stats *stats)
{
    put_heading(out, og_task_columns, OG_TASK_COLUMN_COUNT);
    og_write_for_items(out, stats->dag, og_node_count(&stats->dag->forest), put_tasks, stats);
}

static void put_known_number(og_writer *out, uint64_t number, bool is_known)
{
    og_put(out, ",");
    if (is_known)
        og_put_number(out, number);
}

static void put_callers_cell(og_writer *out, const og_names *names, uint32_t site)
{
    og_strings callers = og_list_callers(names, site);
    og_writer text = {0};
    OG_EACH (caller, callers)
        og_put_format(&text, "%s%s", text.count ? ";" : "", *caller);
    og_put_csv_cell(out, og_writer_text(&text));
    og_writer_finish(&text);
    og_strings_free(&callers);
}

void og_write_regions_csv(og_writer *out, const og_analysis *analysis)
{
    const og_names *names = &analysis->stats->dag->names;
    og_put(out, "kind,place,function,runs,iterations,work_ns,span_ns,imbalance_ns,imbalance,span_"
                "share,callers\n");
    OG_EACH (row, analysis->advice->regions) {
        og_put(out, og_region_kind_names[row->kind]);
        char *place =
            row->site == OG_NONE ? NULL : og_name_of_place(names, OG_TASK_EXPLICIT, row->site);
        og_put_csv_cell(out, og_text_or(place, row->name));
        free(place);
        og_put_csv_cell(out, og_string_at(&names->strings, og_site_at(names, row->site).function));
        og_put_number_after(out, ",", row->runs);
        put_known_number(out, row->iterations, row->iterations);
        og_put_number_after(out, ",", row->work_ns);
        og_put_number_after(out, ",", row->span_ns);
        put_known_number(out, row->imbalance_ns, row->longest_ns);
        og_put(out, ",");
        if (row->longest_ns)
            og_put_format(out, "%.4f", og_ratio(row->imbalance_ns, row->longest_ns));
        og_put_format(out, ",%.4f", og_ratio(row->span_ns, analysis->stats->span_ns));
        put_callers_cell(out, names, row->pooled_callers ? OG_NONE : row->site);
        og_put(out, "\n");
    }
}

typedef struct {
    const og_dag *dag;
    og_traffic pairs;
} traffic_table;

static void put_pairs(og_writer *out, const void *data, og_range rows)
{
    const traffic_table *table = data;
    og_table_row row = {0};
    for (; rows.first < rows.end && !out->error; rows.first++) {
        og_describe_pair(&row, table->dag, &table->pairs.items[rows.first]);
        put_row(out, og_message_columns, &row);
    }
    og_table_row_free(&row);
}

void og_write_messages_csv(og_writer *out, const og_dag *dag)
{
    const traffic_table table = {dag, og_sum_traffic(dag)};
    put_heading(out, og_message_columns, OG_MESSAGE_COLUMN_COUNT);
    og_write_for_items(out, dag, (uint32_t)table.pairs.count, put_pairs, &table);
    free(table.pairs.items);
}
