/* A view as an igraph_t of the caller's own. It is one more format, so that it has the same nodes
 * in the same order as the files. */
#include "api/call.h"
#include "api/view.h"
#include "base/igraph_calls.h"
#include "base/text.h"
#include "view/attributes.h"

#include <math.h>

typedef struct {
    og_output_format format; /* first, so that its writer finds the rest */
    struct copy *copy;
} graph_format;

typedef struct copy {
    const otter_graph_view *view;
    const char *const *attributes;
    uint32_t for_nodes, for_edges; /* a bit for each attribute that is wanted */
    igraph_t graph;
    og_writer text;
} copy;

typedef struct {
    igraph_error_t (*flag)(igraph_t *, const char *, igraph_integer_t, igraph_bool_t);
    igraph_error_t (*number)(igraph_t *, const char *, igraph_integer_t, igraph_real_t);
    igraph_error_t (*text)(igraph_t *, const char *, igraph_integer_t, const char *);
} setters;

static const setters of_nodes = {igraph_cattribute_VAB_set, igraph_cattribute_VAN_set,
                                 igraph_cattribute_VAS_set};
static const setters of_edges = {igraph_cattribute_EAB_set, igraph_cattribute_EAN_set,
                                 igraph_cattribute_EAS_set};

/* `value` is NULL where the attribute does not apply. */
static igraph_error_t set_value(copy *self, const setters *set, igraph_integer_t index,
                                const og_attribute *attribute, const og_value *value)
{
    if (attribute->type == OG_VALUE_FLAG || attribute->type == OG_VALUE_OPTIONAL_FLAG)
        return set->flag(&self->graph, attribute->name, index, value && value->number);
    if (attribute->type == OG_VALUE_COUNT || attribute->type == OG_VALUE_AMOUNT)
        return set->number(&self->graph, attribute->name, index,
                           value ? (double)value->number : NAN);
    /* igraph's writers abort on a control character, and pass invalid UTF-8 on. */
    self->text.count = 0;
    if (value && attribute->type == OG_VALUE_ID)
        og_put_number(&self->text, value->number);
    else if (value)
        og_put_text(&self->text, value->text, OG_TEXT_PLAIN);
    return set->text(&self->graph, attribute->name, index, og_writer_text(&self->text));
}

/* igraph fills in the blanks of an attribute that it has, so only the first needs those set. */
static void set_values(copy *self, const setters *set, igraph_integer_t index,
                       const og_attribute *attributes, const og_value *values, uint32_t wanted,
                       uint32_t present)
{
    for (unsigned i = 0; (uint64_t)wanted >> i; i++) {
        if (og_has_value(wanted & present, i))
            og_check_igraph(set_value(self, set, index, &attributes[i], &values[i]));
        else if (og_has_value(wanted, i) && index == 0)
            og_check_igraph(set_value(self, set, index, &attributes[i], NULL));
    }
}

static void copy_edges(copy *self, const og_view *view)
{
    igraph_vector_int_t ends;
    og_check_igraph(igraph_vector_int_init(&ends, 0));
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);) {
        og_check_igraph(igraph_vector_int_push_back(&ends, edge.from));
        og_check_igraph(igraph_vector_int_push_back(&ends, edge.to));
    }
    og_check_igraph(igraph_create(&self->graph, &ends, og_view_size(view), IGRAPH_DIRECTED));
    igraph_vector_int_destroy(&ends);
    in = og_all_edges(view);
    og_view_edge edge;
    for (igraph_integer_t i = 0; self->for_edges && og_next_view_edge(&in, &edge); i++) {
        og_short_text room;
        const og_edge_values described = og_describe_edge(view->dag, &edge, &room);
        set_values(self, &of_edges, i, og_edge_attributes, described.values, self->for_edges,
                   described.present);
    }
}

static og_draw_status copy_view(og_writer *out, const og_output_format *format,
                                const og_document *document)
{
    (void)out;
    copy *self = ((const graph_format *)format)->copy;
    const og_view *view = document->picture.view;
    og_node_values described = {0};
    og_enter_igraph();
    copy_edges(self, view);
    for (uint32_t node = 0; self->for_nodes && node < og_view_size(view); node++) {
        og_describe_node(&described, view, node);
        set_values(self, &of_nodes, node, og_node_attributes, described.values, self->for_nodes,
                   described.present);
    }
    og_leave_igraph();
    og_node_values_free(&described);
    og_writer_finish(&self->text);
    return OG_DRAWN;
}

/* A bit for each that has the name, or for all if that is NULL. */
static uint32_t find_attributes(const og_attribute *attributes, size_t count, const char *name)
{
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (!name || strcmp(attributes[i].name, name) == 0)
            found |= 1U << i;
    return found;
}

/* Returns whether there is such an attribute. */
static bool want(copy *self, const char *name)
{
    const uint32_t for_nodes = find_attributes(og_node_attributes, OG_NODE_ATTRIBUTE_COUNT, name);
    const uint32_t for_edges = find_attributes(og_edge_attributes, OG_EDGE_ATTRIBUTE_COUNT, name);
    self->for_nodes |= for_nodes;
    self->for_edges |= for_edges;
    return for_nodes || for_edges;
}

static otter_graph_status make_graph(void *data, const og_host *callers)
{
    copy *self = data;
    /* Any other table would misread the attributes, or leak them. */
    if (callers->attribute_table != &igraph_cattribute_table)
        return og_refuse(OTTER_GRAPH_BAD_ARGUMENT,
                         "igraph would not know the graph's attributes; call "
                         "igraph_set_attribute_table(&igraph_cattribute_table) first");
    if (!self->attributes)
        want(self, NULL);
    for (const char *const *name = self->attributes; name && *name; name++)
        if (!want(self, *name))
            return og_refuse(OTTER_GRAPH_BAD_ARGUMENT,
                             "there is no attribute \"%s\"; graph.md lists them", *name);
    const graph_format format = {{"igraph", .content = OG_SHOWS_VIEW, .write = copy_view}, self};
    otter_graph_trace *trace = self->view->trace;
    return og_convert_view(NULL, &trace->run, trace->name,
                           &(og_conversion){&format.format, .view = self->view->request});
}

otter_graph_status otter_graph_to_igraph(const otter_graph_view *view,
                                         const char *const *attributes, igraph_t *graph)
{
    if (!view || !graph)
        return OG_REFUSE_NULL("view and graph");
    copy self = {view, .attributes = attributes};
    const otter_graph_status status =
        og_make_call((og_api_call){make_graph, NULL, &self, view->trace->threads});
    if (status == OTTER_GRAPH_OK)
        *graph = self.graph;
    return status;
}
