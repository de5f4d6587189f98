#include "format/node_link.h"

#include "format/attributes.h"
#include "format/output.h"

static void put_values(og_json *json, const og_attribute *attributes, const og_value *values,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!values[i].is_set)
            continue;
        if (attributes[i].type == OG_VALUE_FLAG)
            og_json_flag(json, attributes[i].name, values[i].text[0] == 't');
        else if (values[i].text)
            og_json_text(json, attributes[i].name, values[i].text);
        else
            (attributes[i].type == OG_VALUE_ID ? og_json_id : og_json_number)(
                json, attributes[i].name, values[i].number);
    }
}

void og_put_nodes_and_links(og_json *json, const og_graph *graph)
{
    og_node_values described = {0};
    og_json_open(json, "nodes", '[');
    for (size_t n = 0; n < graph->nodes.count && !json->out->error; n++) {
        og_describe_node(&described, graph, n);
        og_json_open(json, NULL, '{');
        og_json_number(json, "id", n);
        put_values(json, og_node_attributes, described.values, OG_NODE_ATTRIBUTE_COUNT);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    og_node_values_free(&described);
    og_json_open(json, "links", '[');
    OG_EACH (edge, graph->edges) {
        og_value values[OG_EDGE_ATTRIBUTE_COUNT];
        og_describe_edge(values, edge);
        og_json_open(json, NULL, '{');
        og_json_number(json, "source", edge->from);
        og_json_number(json, "target", edge->to);
        put_values(json, og_edge_attributes, values, OG_EDGE_ATTRIBUTE_COUNT);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

void og_write_node_link(og_writer *out, const og_graph *graph, const og_look *look)
{
    (void)look;
    og_json json = {out, .lines_to_depth = 2};
    og_json_open(&json, NULL, '{');
    og_json_flag(&json, "directed", true);
    og_json_flag(&json, "multigraph", false);
    og_json_open(&json, "graph", '{');
    og_json_close(&json, '}');
    og_put_nodes_and_links(&json, graph);
    og_json_close(&json, '}');
}
