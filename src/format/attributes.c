#include "format/attributes.h"

#include "base/text.h"
#include "format/labels.h"

const og_attribute og_node_attributes[OG_NODE_ATTRIBUTE_COUNT] = {
    [OG_ATTR_KIND] = {"kind", OG_VALUE_WORD},
    [OG_ATTR_LABEL] = {"label", OG_VALUE_TEXT},
    [OG_ATTR_TASK] = {"task", OG_VALUE_ID},
    [OG_ATTR_PARENT] = {"parent", OG_VALUE_ID},
    [OG_ATTR_TASK_TYPE] = {"task_type", OG_VALUE_WORD},
    [OG_ATTR_CONSTRUCT] = {"construct", OG_VALUE_TEXT},
    [OG_ATTR_TASK_LABEL] = {"task_label", OG_VALUE_TEXT},
    [OG_ATTR_FUNCTION] = {"function", OG_VALUE_TEXT},
    [OG_ATTR_PLACE] = {"place", OG_VALUE_TEXT},
    [OG_ATTR_TASKS] = {"tasks", OG_VALUE_COUNT},
    [OG_ATTR_WORK_NS] = {"work_ns", OG_VALUE_AMOUNT},
    [OG_ATTR_COUNT] = {"count", OG_VALUE_COUNT},
    [OG_ATTR_TIMES] = {"times", OG_VALUE_COUNT},
    [OG_ATTR_MIN_NS] = {"min_ns", OG_VALUE_AMOUNT},
    [OG_ATTR_MEAN_NS] = {"mean_ns", OG_VALUE_AMOUNT},
    [OG_ATTR_MAX_NS] = {"max_ns", OG_VALUE_AMOUNT},
    [OG_ATTR_LONGEST_NS] = {"longest_ns", OG_VALUE_AMOUNT},
    [OG_ATTR_THREADS] = {"threads", OG_VALUE_COUNT},
    [OG_ATTR_WAITS_FOR] = {"waits_for", OG_VALUE_WORD},
    [OG_ATTR_CRITICAL] = {"critical", OG_VALUE_FLAG},
    [OG_ATTR_PROCESS] = {"process", OG_VALUE_COUNT},
    [OG_ATTR_PHASE] = {"phase", OG_VALUE_TEXT},
    [OG_ATTR_INCOMPLETE] = {"incomplete", OG_VALUE_FLAG},
};

const og_attribute og_edge_attributes[OG_EDGE_ATTRIBUTE_COUNT] = {
    [OG_EDGE_ATTR_KIND] = {"kind", OG_VALUE_WORD},
    [OG_EDGE_ATTR_OFFSET_NS] = {"offset_ns", OG_VALUE_AMOUNT},
    [OG_EDGE_ATTR_COUNT] = {"count", OG_VALUE_COUNT},
    [OG_EDGE_ATTR_CRITICAL] = {"critical", OG_VALUE_FLAG},
};

static og_value text(const char *value)
{
    return (og_value){value && *value, value, 0};
}

static og_value number_if(bool is_set, uint64_t value)
{
    return (og_value){is_set, NULL, value};
}

static og_value flag(bool value)
{
    return text(value ? "true" : "false");
}

static void describe_task(og_node_values *into, const og_graph *graph, const og_task *task)
{
    og_value *values = into->values;
    const bool has_parent = task->parent != OG_NONE && !task->is_adopted;
    values[OG_ATTR_TASK] = number_if(true, task->id);
    values[OG_ATTR_PARENT] =
        number_if(has_parent, has_parent ? graph->tasks.tasks.items[task->parent].id : 0);
    values[OG_ATTR_TASK_TYPE] = text(og_task_type_name(task->type));
    values[OG_ATTR_PROCESS] = number_if(graph->tasks.initials.count > 1, task->process);

    into->construct.count = 0;
    og_put_construct(&into->construct, &graph->names, task->site);
    values[OG_ATTR_CONSTRUCT] = text(og_writer_text(&into->construct));
    const og_site site = og_site_at(&graph->names, task->site);
    values[OG_ATTR_TASK_LABEL] = text(og_string_at(&graph->names.strings, site.label));
    values[OG_ATTR_FUNCTION] = text(og_string_at(&graph->names.strings, site.function));
}

static void describe_merger(og_node_values *into, const og_graph *graph, const og_node *node,
                            const og_summary *sum)
{
    og_value *values = into->values;
    const bool has_range = sum->count > 1 && node->kind != OG_NODE_GROUP;
    values[OG_ATTR_TASKS] = number_if(true, sum->tasks);
    values[OG_ATTR_COUNT] = number_if(sum->count > 1, sum->count);
    values[OG_ATTR_TIMES] = number_if(sum->times > 1, sum->times);
    values[OG_ATTR_MIN_NS] = number_if(has_range, sum->min_ns);
    values[OG_ATTR_MEAN_NS] =
        number_if(sum->count > 1, sum->count > 1 ? node->work_ns / sum->count : 0);
    values[OG_ATTR_MAX_NS] = number_if(has_range, sum->max_ns);
    if (!sum->has_many_labels || !values[OG_ATTR_TASK_LABEL].is_set)
        return;
    into->task_label.count = 0;
    og_put_pattern(&into->task_label, values[OG_ATTR_TASK_LABEL].text);
    values[OG_ATTR_TASK_LABEL] = text(og_writer_text(&into->task_label));
    if (og_site_at(&graph->names, og_task_of(graph, node)->site).file == OG_NONE)
        values[OG_ATTR_CONSTRUCT] = values[OG_ATTR_TASK_LABEL];
    else if (sum->is_construct)
        values[OG_ATTR_TASK_LABEL].is_set = false;
}

void og_describe_node(og_node_values *into, const og_graph *graph, size_t index)
{
    const og_node *node = &graph->nodes.items[index];
    const og_summary sum = og_summary_of(graph, index);
    og_value *values = into->values;
    const bool is_team = node->kind == OG_NODE_TEAM;
    describe_task(into, graph, og_task_of(graph, node));
    into->label.count = into->place.count = 0;
    if (node->site != og_task_of(graph, node)->site && node->kind != OG_NODE_GROUP)
        og_put_construct(&into->place, &graph->names, node->site);
    values[OG_ATTR_PLACE] = text(og_writer_text(&into->place));
    og_put_label(&into->label, graph, index);
    values[OG_ATTR_KIND] = text(og_node_kind_name(node->kind));
    values[OG_ATTR_LABEL] = text(og_writer_text(&into->label));
    describe_merger(into, graph, node, &sum);
    values[OG_ATTR_WORK_NS] = number_if(true, node->work_ns);
    values[OG_ATTR_LONGEST_NS] = number_if(is_team, node->longest_ns);
    values[OG_ATTR_THREADS] =
        number_if(is_team || node->kind == OG_NODE_PARALLEL_BEGIN, node->threads);
    values[OG_ATTR_WAITS_FOR] = text(node->waits_for_descendants ? "descendants" : NULL);
    values[OG_ATTR_CRITICAL] = flag(node->is_critical);
    values[OG_ATTR_PHASE] = text(og_phase_of(graph, node));
    values[OG_ATTR_INCOMPLETE] = text(node->is_incomplete ? "true" : NULL);
}

void og_node_values_free(og_node_values *values)
{
    og_writer_finish(&values->label);
    og_writer_finish(&values->task_label);
    og_writer_finish(&values->place);
    og_writer_finish(&values->construct);
}

void og_describe_edge(og_value into[OG_EDGE_ATTRIBUTE_COUNT], const og_edge *edge)
{
    into[OG_EDGE_ATTR_KIND] = text(og_edge_kind_name(edge->kind));
    into[OG_EDGE_ATTR_OFFSET_NS] = number_if(edge->kind == OG_EDGE_SPAWN, edge->offset_ns);
    into[OG_EDGE_ATTR_COUNT] = number_if(edge->more, edge->more + 1);
    into[OG_EDGE_ATTR_CRITICAL] = flag(edge->is_critical);
}
