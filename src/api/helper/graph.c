/* Sends a view as api/to_igraph.c reads it. This is one more format, so that the graph has the same
 * nodes in the same order as the files. */
#include "api/helper/worker.h"
#include "base/text.h"
#include "view/attributes.h"

#include <math.h>

/* The attributes of nodes, or those of edges. */
typedef struct {
    const og_attribute *all;
    unsigned count;
    uint32_t wanted; /* a bit for each */
} attribute_set;

typedef struct {
    og_output_format format; /* first, so that its writer finds the rest */
    og_worker *worker;
    attribute_set of_nodes, of_edges;
} graph_format;

static og_wire_type type_of(const og_attribute *attribute)
{
    if (attribute->type == OG_VALUE_FLAG || attribute->type == OG_VALUE_OPTIONAL_FLAG)
        return OG_TYPE_FLAG;
    if (attribute->type == OG_VALUE_COUNT || attribute->type == OG_VALUE_AMOUNT)
        return OG_TYPE_NUMBER;
    return OG_TYPE_TEXT;
}

static void send_names(og_worker *worker, const attribute_set *set)
{
    og_send_number(worker, set->wanted ? set->count : 0);
    for (unsigned i = 0; set->wanted && i < set->count; i++) {
        og_send_text(worker, set->all[i].name);
        og_send_number(worker, type_of(&set->all[i]));
    }
}

/* `value` is NULL where the attribute does not apply. */
static void send_value(og_worker *worker, og_writer *text, const og_attribute *attribute,
                       const og_value *value)
{
    if (type_of(attribute) == OG_TYPE_FLAG) {
        og_send_number(worker, value && value->number);
    } else if (type_of(attribute) == OG_TYPE_NUMBER) {
        const double number = value ? (double)value->number : NAN;
        og_put_bytes(&worker->reply, (const char *)&number, sizeof number);
    } else {
        /* igraph's writers abort on a control character, and pass invalid UTF-8 on. */
        text->count = 0;
        if (value && attribute->type == OG_VALUE_ID)
            og_put_number(text, value->number);
        else if (value)
            og_put_text(text, value->text, OG_TEXT_PLAIN);
        og_send_text(worker, og_writer_text(text));
    }
}

/* igraph fills in the blanks of an attribute that it has, so only the first item sends blanks. */
static void send_values(og_worker *worker, og_writer *text, const attribute_set *set, bool is_first,
                        const og_value *values, uint32_t present)
{
    const uint32_t sent = is_first ? set->wanted : set->wanted & present;
    og_send_number(worker, sent);
    for (unsigned i = 0; i < set->count; i++)
        if (og_has_value(sent, i))
            send_value(worker, text, &set->all[i], og_has_value(present, i) ? &values[i] : NULL);
}

static void send_edges(const graph_format *self, og_writer *text, const og_view *view)
{
    og_view_edge edge;
    uint64_t count = 0;
    for (og_view_edges in = og_all_edges(view); og_next_view_edge(&in, &edge);)
        count++;
    og_send_number(self->worker, count);
    for (og_view_edges in = og_all_edges(view); og_next_view_edge(&in, &edge);) {
        og_send_number(self->worker, edge.from);
        og_send_number(self->worker, edge.to);
    }
    send_names(self->worker, &self->of_edges);
    og_view_edges in = og_all_edges(view);
    for (uint64_t i = 0; self->of_edges.wanted && og_next_view_edge(&in, &edge); i++) {
        og_short_text address;
        const og_edge_values described = og_describe_edge(view->dag, &edge, &address);
        send_values(self->worker, text, &self->of_edges, i == 0, described.values,
                    described.present);
    }
}

static og_draw_status send_graph(og_writer *out, const og_document *document)
{
    const graph_format *self = (const graph_format *)document->format;
    const og_view *view = document->picture.view;
    og_writer text = {0};
    og_send_number(self->worker, OG_RESULT_FOLLOWS);
    og_send_number(self->worker, og_view_size(view));
    send_edges(self, &text, view);
    send_names(self->worker, &self->of_nodes);
    og_node_values described = {0};
    for (uint32_t node = 0; self->of_nodes.wanted && node < og_view_size(view) && !out->error;
         node++) {
        og_describe_node(&described, view, node);
        send_values(self->worker, &text, &self->of_nodes, node == 0, described.values,
                    described.present);
    }
    og_node_values_free(&described);
    og_writer_finish(&text);
    return OG_DRAWN;
}

/* NULL stands for all. Returns whether the set has an attribute of that name. */
static bool want(attribute_set *set, const char *name)
{
    uint32_t found = 0;
    for (unsigned i = 0; i < set->count; i++)
        if (!name || strcmp(set->all[i].name, name) == 0)
            found |= 1U << i;
    set->wanted |= found;
    return found;
}

void og_serve_to_igraph(og_worker *worker)
{
    graph_format self = {{"igraph", .content = OG_SHOWS_VIEW, .write = send_graph},
                         worker,
                         {og_node_attributes, OG_NODE_ATTRIBUTE_COUNT, 0},
                         {og_edge_attributes, OG_EDGE_ATTRIBUTE_COUNT, 0}};
    if (worker->request->wants_all_attributes) {
        want(&self.of_nodes, NULL);
        want(&self.of_edges, NULL);
    }
    OG_EACH (name, worker->arguments) {
        const bool is_of_nodes = want(&self.of_nodes, *name);
        if (!want(&self.of_edges, *name) && !is_of_nodes)
            og_refuse(worker, OTTER_GRAPH_BAD_ARGUMENT,
                      "there is no attribute \"%s\"; graph.md lists them", *name);
    }
    og_options options = {.conversion.format = &self.format};
    og_read_view(worker, &options);
    og_convert_view(worker, &worker->reply, &options.conversion);
}
