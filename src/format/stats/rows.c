#include "format/stats/rows.h"

#include "analysis/constructs.h"

const og_attribute og_task_columns[OG_TASK_COLUMN_COUNT] = {
    {"process", OG_VALUE_COUNT},  {"task", OG_VALUE_ID},         {"parent", OG_VALUE_ID},
    {"depth", OG_VALUE_COUNT},    {"work_ns", OG_VALUE_AMOUNT},  {"critical", OG_VALUE_FLAG},
    {"construct", OG_VALUE_TEXT}, {"task_label", OG_VALUE_TEXT}, {"function", OG_VALUE_TEXT},
    {"phase", OG_VALUE_TEXT}};

const og_attribute og_message_columns[OG_MESSAGE_COLUMN_COUNT] = {
    {"sender", OG_VALUE_COUNT},          {"receiver", OG_VALUE_COUNT},
    {"count", OG_VALUE_AMOUNT},          {"bytes", OG_VALUE_AMOUNT},
    {"wait_ns", OG_VALUE_AMOUNT},        {"receiver_wait_ns", OG_VALUE_AMOUNT},
    {"sender_wait_ns", OG_VALUE_AMOUNT}, {"sender_process", OG_VALUE_COUNT},
    {"receiver_process", OG_VALUE_COUNT}};

static void add_value(og_table_row *row, og_value value, bool is_known)
{
    row->present |= (uint32_t)is_known << row->count;
    row->values[row->count++] = value;
}

static void add_number(og_table_row *row, uint64_t number)
{
    add_value(row, (og_value){.number = number}, true);
}

static void add_text(og_table_row *row, const char *text)
{
    add_value(row, (og_value){.text = text}, text && *text);
}

static void add_wait(og_table_row *row, og_pair_wait wait)
{
    add_value(row, (og_value){.number = wait.ns}, og_is_known(&wait));
}

void og_describe_task(og_table_row *row, const og_stats *stats, uint32_t first_node)
{
    const og_dag *dag = stats->dag;
    const og_node node = og_node_at(&dag->forest, first_node);
    const og_task task = og_task_at(dag, node.task);
    const og_site site = og_site_at(&dag->names, task.site);
    row->count = row->present = 0;
    row->construct.count = 0;
    og_put_construct(&row->construct, &dag->names, task.site);
    add_number(row, task.process);
    add_number(row, task.id);
    add_value(row, (og_value){.number = task.is_adopted ? 0 : og_get(&dag->tasks.id, task.parent)},
              !task.is_adopted);
    add_number(row, og_get(&stats->task_depth, node.task));
    add_number(row, og_get(&stats->task_work_ns, node.task));
    add_number(row, og_is_critical(stats->paths, first_node));
    add_text(row, og_writer_text(&row->construct));
    add_text(row, og_string_at(&dag->names.strings, site.label));
    add_text(row, og_string_at(&dag->names.strings, site.function));
    add_text(row, og_phase_name(&dag->names, &dag->scopes, node.scope));
}

void og_describe_pair(og_table_row *row, const og_dag *dag, const og_pair *pair)
{
    row->count = row->present = 0;
    add_number(row, og_rank_of(dag, pair->sent.sender));
    add_number(row, og_rank_of(dag, pair->sent.receiver));
    add_number(row, pair->sent.count);
    add_number(row, pair->sent.bytes);
    add_wait(row, og_wait_of_both(pair));
    add_wait(row, pair->of_receiver);
    add_wait(row, pair->of_sender);
    add_number(row, pair->sent.sender);
    add_number(row, pair->sent.receiver);
}

void og_table_row_free(og_table_row *row)
{
    og_writer_finish(&row->construct);
}
