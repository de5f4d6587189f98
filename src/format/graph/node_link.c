#include "format/graph/node_link.h"

#include "format/format.h"
#include "view/attributes.h"

static void put_values(og_json *json, const og_attribute *attributes, const og_value *values,
                       uint32_t present)
{
    for (; present; present &= present - 1) {
        const og_attribute *attribute = &attributes[__builtin_ctz(present)];
        const og_value *value = &values[__builtin_ctz(present)];
        if (attribute->type == OG_VALUE_FLAG || attribute->type == OG_VALUE_OPTIONAL_FLAG)
            og_json_flag(json, attribute->name, value->number);
        else if (attribute->type == OG_VALUE_ID)
            og_json_id(json, attribute->name, value->number);
        else if (value->text)
            og_json_text(json, attribute->name, value->text);
        else
            og_json_number(json, attribute->name, value->number);
    }
}

/* The lines of `functions` are shortened already, and must stay lines. */
static void put_node_values(og_json *json, const og_node_values *node)
{
    const uint32_t functions = node->present & 1U << OG_ATTR_FUNCTIONS;
    const size_t max_text_length = json->max_text_length;
    put_values(json, og_node_attributes, node->values, node->present & ~functions);
    json->max_text_length = 0;
    put_values(json, og_node_attributes, node->values, functions);
    json->max_text_length = max_text_length;
}

void og_put_nodes_and_links(og_json *json, const og_view *view)
{
    og_node_values described = {0};
    og_json_open(json, "nodes", '[');
    for (uint32_t node = 0; node < og_view_size(view) && !json->out->error; node++) {
        og_describe_node(&described, view, node);
        og_json_open(json, NULL, '{');
        og_json_number(json, "id", node);
        put_node_values(json, &described);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
    og_node_values_free(&described);
    og_json_open(json, "links", '[');
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; !json->out->error && og_next_view_edge(&in, &edge);) {
        og_short_text buffer;
        const og_edge_values link = og_describe_edge(view->dag, &edge, &buffer);
        og_json_open(json, NULL, '{');
        og_json_number(json, "source", edge.from);
        og_json_number(json, "target", edge.to);
        put_values(json, og_edge_attributes, link.values, link.present);
        og_json_close(json, '}');
    }
    og_json_close(json, ']');
}

/* A rank's message to itself may run beside the edge to its next node. Edges that could be parallel
 * come together, as a view merges those that it stores. */
static bool has_parallel_edges(const og_view *view)
{
    if (!view->has_links)
        return false;
    uint32_t *last_sources = og_alloc_none(og_view_size(view)); /* by target */
    bool is_found = false;
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; !is_found && og_next_view_edge(&in, &edge);) {
        is_found = last_sources[edge.to] == edge.from;
        last_sources[edge.to] = edge.from;
    }
    free(last_sources);
    return is_found;
}

static og_draw_status write_json(og_writer *out, const og_document *document)
{
    og_json json = {out, .lines_to_depth = 2};
    og_json_open(&json, NULL, '{');
    og_json_flag(&json, "directed", true);
    og_json_flag(&json, "multigraph", has_parallel_edges(document->picture.view));
    og_json_open(&json, "graph", '{');
    og_json_close(&json, '}');
    og_put_nodes_and_links(&json, document->picture.view);
    og_json_close(&json, '}');
    return OG_DRAWN;
}

const og_output_format og_json_format = {"json", "json", OG_SHOWS_VIEW, .is_for_scripts = true,
                                         .write = write_json};
