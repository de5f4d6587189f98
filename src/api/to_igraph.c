/* Builds an igraph_t in the caller's process, as a worker sends it.
 *
 * In a reply, a graph is its counts of vertices and edges, the two ends of each edge, and then the
 * attributes of the edges and those of the vertices. Each of these two parts is: the count of
 * attributes; the name and og_wire_type of each; and for each edge or vertex a mask of the
 * attributes that it has, followed by their values. A number is the bits of a double. */
#include "api/trace.h"

#include <fenv.h>
#include <string.h>

enum {
    MAX_ATTRIBUTES = 64 /* the bits of a mask */
};

typedef struct {
    igraph_t graph;
    bool is_created;
    igraph_error_t error;
} builder;

typedef struct {
    char *name;
    og_wire_type type;
} attribute;

typedef struct {
    igraph_error_t (*flag)(igraph_t *, const char *, igraph_integer_t, igraph_bool_t);
    igraph_error_t (*number)(igraph_t *, const char *, igraph_integer_t, igraph_real_t);
    igraph_error_t (*text)(igraph_t *, const char *, igraph_integer_t, const char *);
} setters;

static const setters of_vertices = {igraph_cattribute_VAB_set, igraph_cattribute_VAN_set,
                                    igraph_cattribute_VAS_set};
static const setters of_edges = {igraph_cattribute_EAB_set, igraph_cattribute_EAN_set,
                                 igraph_cattribute_EAS_set};

static void check(builder *self, og_receiver *in, igraph_error_t error)
{
    if (error != IGRAPH_SUCCESS) {
        self->error = error;
        in->has_failed = true;
    }
}

static igraph_error_t receive_value(igraph_t *graph, og_receiver *in, const setters *set,
                                    const attribute *named, igraph_integer_t index)
{
    if (named->type == OG_TYPE_TEXT) {
        char *text = og_receive_text(in);
        const igraph_error_t error = text ? set->text(graph, named->name, index, text) : 0;
        free(text);
        return error;
    }
    const uint64_t bits = og_receive_number(in);
    if (named->type == OG_TYPE_FLAG)
        return set->flag(graph, named->name, index, bits != 0);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return set->number(graph, named->name, index, number);
}

static void receive_attributes(builder *self, og_receiver *in, const setters *set,
                               igraph_integer_t items)
{
    attribute attributes[MAX_ATTRIBUTES] = {0};
    const uint64_t count = og_receive_number(in);
    for (size_t i = 0; i < count && i < MAX_ATTRIBUTES; i++) {
        attributes[i].name = og_receive_text(in);
        attributes[i].type = (og_wire_type)og_receive_number(in);
    }
    for (igraph_integer_t item = 0; count && item < items && !in->has_failed; item++)
        for (uint64_t mask = og_receive_number(in); mask && !in->has_failed; mask &= mask - 1)
            check(self, in,
                  receive_value(&self->graph, in, set, &attributes[__builtin_ctzll(mask)], item));
    for (size_t i = 0; i < MAX_ATTRIBUTES; i++)
        free(attributes[i].name);
}

static void receive_graph(og_receiver *in, void *data)
{
    builder *self = data;
    const igraph_integer_t vertices = (igraph_integer_t)og_receive_number(in);
    const igraph_integer_t edges = (igraph_integer_t)og_receive_number(in);
    igraph_vector_int_t ends;
    check(self, in, igraph_vector_int_init(&ends, 2 * edges));
    if (self->error)
        return;
    for (igraph_integer_t i = 0; i < 2 * edges; i++)
        VECTOR(ends)[i] = (igraph_integer_t)og_receive_number(in);
    if (!in->has_failed)
        check(self, in, igraph_create(&self->graph, &ends, vertices, IGRAPH_DIRECTED));
    self->is_created = !in->has_failed;
    igraph_vector_int_destroy(&ends);
    receive_attributes(self, in, &of_edges, edges);
    receive_attributes(self, in, &of_vertices, vertices);
}

/* Keeps igraph from calling the caller's handlers, whose default aborts, and from trapping. */
static otter_graph_status build_graph(builder *self, otter_graph_trace *trace, og_call *call)
{
    fenv_t floating_point;
    feholdexcept(&floating_point);
    igraph_error_handler_t *on_error = igraph_set_error_handler(igraph_error_handler_ignore);
    igraph_interruption_handler_t *on_interruption = igraph_set_interruption_handler(NULL);
    /* An error frees all on igraph's clean-up stack, where the caller may have objects too. */
    IGRAPH_FINALLY_ENTER();
    otter_graph_status status = og_call_on_trace(trace, call);
    if (self->error && self->error != IGRAPH_ENOMEM)
        status = og_set_message(OTTER_GRAPH_INTERNAL_ERROR,
                                "internal error in igraph; please report it, with the trace");
    if (status != OTTER_GRAPH_OK && self->is_created)
        igraph_destroy(&self->graph);
    IGRAPH_FINALLY_EXIT();
    igraph_set_interruption_handler(on_interruption);
    igraph_set_error_handler(on_error);
    fesetenv(&floating_point);
    return status;
}

otter_graph_status otter_graph_to_igraph(const otter_graph_view *view,
                                         const char *const *attributes, igraph_t *graph)
{
    if (!view || !graph)
        return OG_REFUSE_NULL("view and graph");
    og_begin_turn();
    /* Any other table would misread the attributes, or leak them. igraph has no getter for it. */
    const igraph_attribute_table_t *table = igraph_set_attribute_table(&igraph_cattribute_table);
    igraph_set_attribute_table(table);
    if (table != &igraph_cattribute_table)
        return og_end_turn(
            og_set_message(OTTER_GRAPH_BAD_ARGUMENT,
                           "igraph would not know the graph's attributes; call "
                           "igraph_set_attribute_table(&igraph_cattribute_table) first"));
    builder self = {0};
    og_call call = {.arguments = attributes,
                    .view_options = (const char *const *)view->options,
                    receive_graph,
                    &self};
    og_init_request(&call.request, OG_CALL_TO_IGRAPH);
    call.request.wants_all_attributes = !attributes;
    const otter_graph_status status = build_graph(&self, view->trace, &call);
    if (status == OTTER_GRAPH_OK)
        *graph = self.graph;
    return og_end_turn(status);
}
