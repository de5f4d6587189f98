#include "attributes.h"
#include "otter-graph/output.h"
#include "otter-graph/text.h"

/* yEd cuts a long to 32 bits, so amounts are doubles. */
static const char *const type_names[] = {
    [OG_VALUE_TEXT] = "string", [OG_VALUE_WORD] = "string",   [OG_VALUE_ID] = "string",
    [OG_VALUE_COUNT] = "int",   [OG_VALUE_AMOUNT] = "double", [OG_VALUE_FLAG] = "boolean",
};

typedef struct {
    const char *element;
    const char *key_prefix; /* keys of nodes and of edges share one set of ids */
    const og_attribute *attributes;
    size_t count;
} key_set;

static const key_set node_keys = {"node", "", og_node_attributes, OG_NODE_ATTRIBUTE_COUNT};
static const key_set edge_keys = {"edge", "edge_", og_edge_attributes, OG_EDGE_ATTRIBUTE_COUNT};

static void put_keys(og_writer *out, const key_set *keys)
{
    for (const og_attribute *key = keys->attributes; key < keys->attributes + keys->count; key++)
        og_put_format(out, "<key id=\"%s%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n",
                      keys->key_prefix, key->name, keys->element, key->name, type_names[key->type]);
}

static void put_values(og_writer *out, const key_set *keys, const og_value *values)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (!values[i].is_set)
            continue;
        og_put(out, "<data key=\"");
        og_put(out, keys->key_prefix);
        og_put(out, keys->attributes[i].name);
        og_put(out, "\">");
        if (keys->attributes[i].type == OG_VALUE_TEXT)
            og_put_text(out, values[i].text, OG_TEXT_XML);
        else if (values[i].text)
            og_put(out, values[i].text);
        else
            og_put_number(out, values[i].number);
        og_put(out, "</data>");
    }
}

static void put_node(og_writer *out, const og_graph *graph, size_t index, og_node_values *values)
{
    og_describe_node(values, graph, &graph->nodes.items[index]);
    og_put(out, "<node id=\"n");
    og_put_number(out, index);
    og_put(out, "\">");
    put_values(out, &node_keys, values->values);
    og_put(out, "</node>\n");
}

static void put_edge(og_writer *out, const og_edge *edge)
{
    og_value values[OG_EDGE_ATTRIBUTE_COUNT];
    og_describe_edge(values, edge);
    og_put(out, "<edge source=\"n");
    og_put_number(out, edge->from);
    og_put(out, "\" target=\"n");
    og_put_number(out, edge->to);
    og_put(out, "\">");
    put_values(out, &edge_keys, values);
    og_put(out, "</edge>\n");
}

void og_write_graphml(og_writer *out, const og_graph *graph)
{
    og_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
    put_keys(out, &node_keys);
    put_keys(out, &edge_keys);
    og_put(out, "<graph id=\"task_graph\" edgedefault=\"directed\">\n");
    og_node_values values = {0};
    for (size_t i = 0; i < graph->nodes.count && !out->error; i++)
        put_node(out, graph, i, &values);
    og_node_values_free(&values);
    for (size_t i = 0; i < graph->edges.count && !out->error; i++)
        put_edge(out, &graph->edges.items[i]);
    og_put(out, "</graph>\n</graphml>\n");
}
