/* A row for each explicit task, for each region and loop, or for each pair of ranks. */
#include "analysis/callers.h"
#include "analysis/constructs.h"
#include "analysis/traffic.h"
#include "base/text.h"
#include "format/stats/cells.h"
#include "format/stats/stats_output.h"

/* An apostrophe keeps a spreadsheet from rounding an id to 15 digits. */
static void put_id_cell(og_writer *out, uint64_t id)
{
    og_put_number_after(out, id >= 1000000000000000 ? ",'" : ",", id);
}

static void put_row(og_writer *out, const og_stats *stats, uint32_t first_node,
                    og_writer *construct)
{
    const og_dag *dag = stats->dag;
    const og_node node = og_node_at(&dag->forest, first_node);
    const og_task task = og_task_at(dag, node.task);
    const og_site site = og_site_at(&dag->names, task.site);
    og_put_number(out, task.process);
    put_id_cell(out, task.id);
    if (task.is_adopted)
        og_put(out, ",");
    else
        put_id_cell(out, og_get(&dag->tasks.id, task.parent));
    og_put_number_after(out, ",", og_get(&stats->task_depth, node.task));
    og_put_number_after(out, ",", og_get(&stats->task_work_ns, node.task));
    og_put(out, og_is_critical(stats->paths, first_node) ? ",true" : ",false");
    construct->count = 0;
    og_put_construct(construct, &dag->names, task.site);
    og_put_csv_cell(out, og_writer_text(construct));
    og_put_csv_cell(out, og_string_at(&dag->names.strings, site.label));
    og_put_csv_cell(out, og_string_at(&dag->names.strings, site.function));
    og_put_csv_cell(out, og_phase_name(&dag->names, &dag->scopes, node.scope));
    og_put(out, "\n");
}

static void put_rows(og_writer *out, const void *data, og_range nodes)
{
    const og_stats *stats = data;
    og_writer construct = {0};
    for (uint32_t node = nodes.first; node < nodes.end && !out->error; node++)
        if (og_counts_task(stats->dag, node))
            put_row(out, stats, node, &construct);
    og_writer_finish(&construct);
}

void og_write_tasks_csv(og_writer *out, const og_stats *stats)
{
    og_put(out, "process,task,parent,depth,work_ns,critical,construct,task_label,function,phase\n");
    og_write_for_items(out, stats->dag, og_node_count(&stats->dag->forest), put_rows, stats);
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

static void put_wait_cell(og_writer *out, og_pair_wait wait)
{
    put_known_number(out, wait.ns, og_is_known(&wait));
}

static void put_pairs(og_writer *out, const void *data, og_range rows)
{
    const traffic_table *table = data;
    for (; rows.first < rows.end && !out->error; rows.first++) {
        const og_pair *pair = &table->pairs.items[rows.first];
        og_put_number(out, og_rank_of(table->dag, pair->sent.sender));
        og_put_number_after(out, ",", og_rank_of(table->dag, pair->sent.receiver));
        og_put_number_after(out, ",", pair->sent.count);
        og_put_number_after(out, ",", pair->sent.bytes);
        put_wait_cell(out, og_wait_of_both(pair));
        put_wait_cell(out, pair->of_receiver);
        put_wait_cell(out, pair->of_sender);
        og_put_number_after(out, ",", pair->sent.sender);
        og_put_number_after(out, ",", pair->sent.receiver);
        og_put(out, "\n");
    }
}

void og_write_messages_csv(og_writer *out, const og_dag *dag)
{
    const traffic_table table = {dag, og_sum_traffic(dag)};
    og_put(out, "sender,receiver,count,bytes,wait_ns,receiver_wait_ns,sender_wait_ns,"
                "sender_process,receiver_process\n");
    og_write_for_items(out, dag, (uint32_t)table.pairs.count, put_pairs, &table);
    free(table.pairs.items);
}
