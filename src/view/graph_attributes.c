#include "view/graph_attributes.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool is_flag(og_value_type type)
{
    return type == OG_VALUE_FLAG || type == OG_VALUE_MARK;
}

static bool is_real(og_value_type type)
{
    return type == OG_VALUE_COUNT || type == OG_VALUE_AMOUNT;
}

static void set_node_value(igraph_t *graph, uint32_t node, const og_attribute *attribute,
                           const og_value *value)
{
    if (is_flag(attribute->type)) {
        og_check_igraph(SETVAB(graph, attribute->name, node, value->number));
    } else if (is_real(attribute->type)) {
        og_check_igraph(SETVAN(graph, attribute->name, node, (double)value->number));
    } else if (attribute->type == OG_VALUE_ID) {
        og_short_text id;
        (void)snprintf(id.text, sizeof id.text, "%" PRIu64, value->number);
        og_check_igraph(SETVAS(graph, attribute->name, node, id.text));
    } else {
        og_check_igraph(SETVAS(graph, attribute->name, node, value->text));
    }
}

void og_set_node_attributes(igraph_t *graph, uint32_t node, const og_node_values *described)
{
    for (og_node_attribute i = 0; i < OG_NODE_ATTRIBUTE_COUNT; i++)
        if (og_has_value(described->present, i))
            set_node_value(graph, node, &og_node_attributes[i], &described->values[i]);
}

/* Returns whether it is set. */
static bool get_node_value(const igraph_t *graph, uint32_t node, const og_attribute *attribute,
                           og_value *value, bool *is_exact)
{
    if (is_flag(attribute->type)) {
        *value = og_flag_value(VAB(graph, attribute->name, node));
        return value->number || attribute->type == OG_VALUE_FLAG;
    }
    if (is_real(attribute->type)) {
        const double real = VAN(graph, attribute->name, node);
        if (isnan(real))
            return false;
        *is_exact = *is_exact && real < 0x1p53;
        *value = (og_value){NULL, (uint64_t)OG_MIN(real, 0x1p53)};
        return true;
    }
    const char *text = VAS(graph, attribute->name, node);
    *value = (og_value){text, 0};
    if (attribute->type != OG_VALUE_ID)
        return *text;
    value->text = NULL;
    return og_parse_number(text, &value->number);
}

bool og_get_node_attributes(og_node_values *into, const og_view *view, uint32_t node)
{
    bool is_exact = true;
    into->present = 0;
    for (og_node_attribute i = 0; i < OG_NODE_ATTRIBUTE_COUNT; i++)
        if (og_has_value(view->node_attributes, i) &&
            get_node_value(&view->graph, node, &og_node_attributes[i], &into->values[i], &is_exact))
            into->present |= 1U << i;
    return is_exact;
}

static const char *name_of(og_edge_attribute attribute)
{
    return og_edge_attributes[attribute].name;
}

/* The text does not lead back to the DAG. */
static const char variable_number[] = "variable_number";

void og_set_edge_attributes(igraph_t *graph, const og_dag *dag, const og_view_edge *edges)
{
    for (igraph_integer_t i = 0; edges && i < igraph_ecount(graph); i++) {
        og_short_text room;
        const og_edge_values described = og_describe_edge(dag, &edges[i], &room);
        if (dag->variables.address.count)
            og_check_igraph(SETEAN(graph, variable_number, i, edges[i].variable));
        for (og_edge_attribute each = 0; each < OG_EDGE_ATTRIBUTE_COUNT; each++) {
            const og_value *value = &described.values[each];
            const og_value_type type = og_edge_attributes[each].type;
            double real = NAN;
            if (og_has_value(described.present, each))
                real = (double)value->number;
            if (is_flag(type))
                og_check_igraph(SETEAB(graph, name_of(each), i, value->number));
            else if (is_real(type))
                og_check_igraph(SETEAN(graph, name_of(each), i, real));
            else if (value->text)
                og_check_igraph(SETEAS(graph, name_of(each), i, value->text));
        }
    }
}

static uint64_t get_edge_number(const igraph_t *graph, og_edge_attribute attribute, size_t index,
                                uint64_t if_absent)
{
    const double real = EAN(graph, name_of(attribute), (igraph_integer_t)index);
    if (isnan(real))
        return if_absent;
    if (real >= 0x1p64)
        return UINT64_MAX;
    return (uint64_t)real;
}

og_view_edge og_get_edge_attributes(const igraph_t *graph, const og_dag *dag, size_t index)
{
    og_view_edge edge = {
        .offset_ns = get_edge_number(graph, OG_EDGE_ATTR_OFFSET_NS, index, 0),
        .count = (uint32_t)get_edge_number(graph, OG_EDGE_ATTR_COUNT, index, 1),
        .is_critical = EAB(graph, name_of(OG_EDGE_ATTR_CRITICAL), (igraph_integer_t)index),
    };
    if (dag->variables.address.count)
        edge.variable = (uint32_t)EAN(graph, variable_number, (igraph_integer_t)index);
    const char *kind = EAS(graph, name_of(OG_EDGE_ATTR_KIND), (igraph_integer_t)index);
    while (edge.kind + 1 < OG_EDGE_KIND_COUNT && strcmp(og_edge_kinds[edge.kind].name, kind) != 0)
        edge.kind++;
    return edge;
}
