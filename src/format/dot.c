#include "base/parallel_text.h"
#include "base/text.h"
#include "format/attributes.h"
#include "format/dot_frames.h"
#include "format/output.h"

/* A larger graph is for programs to read, and not to be drawn. */
enum {
    MAX_NODES_FRAMED = 20000
};

static void put_values(og_writer *out, const og_attribute *attributes, const og_value *values,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!values[i].is_set)
            continue;
        const og_value_type type = attributes[i].type;
        const bool is_quoted =
            type == OG_VALUE_TEXT || type == OG_VALUE_ID || type == OG_VALUE_WORD;
        og_put(out, i ? ", " : " [");
        og_put(out, attributes[i].name);
        og_put(out, is_quoted ? "=\"" : "=");
        if (type == OG_VALUE_TEXT)
            og_put_text(out, values[i].text, i == OG_ATTR_LABEL ? OG_TEXT_DOT_LABEL : OG_TEXT_DOT);
        else if (values[i].text)
            og_put(out, values[i].text);
        else
            og_put_number(out, values[i].number);
        og_put(out, is_quoted ? "\"" : "");
    }
}

static inline void put_setting(og_writer *out, const char *name, const char *value)
{
    og_put(out, ", ");
    og_put(out, name);
    og_put(out, "=\"");
    og_put(out, value);
    og_put(out, "\"");
}

static inline void put_node_name(og_writer *out, const char *lead, size_t index)
{
    og_put(out, lead);
    og_put(out, "n");
    og_put_number(out, index);
}

static void put_node(og_writer *out, const og_palette *palette, const og_look *look, size_t index,
                     og_node_values *values)
{
    const og_graph *graph = palette->graph;
    static const char *const outlines[2][2] = {{NULL, "filled,dashed"},
                                               {"filled,rounded", "filled,rounded,dashed"}};
    const og_node *node = &graph->nodes.items[index];
    const og_node_style style = og_style_of(palette, node);
    og_describe_node(values, graph, index);
    put_node_name(out, "  ", index);
    put_values(out, og_node_attributes, values->values, OG_NODE_ATTRIBUTE_COUNT);
    put_setting(out, "shape", style.shape);
    put_setting(out, "fillcolor", style.fill);
    put_setting(out, "color", style.border);
    if (outlines[style.is_rounded][node->is_incomplete])
        put_setting(out, "style", outlines[style.is_rounded][node->is_incomplete]);
    /* dot fits a polygon around its label with room to spare already. */
    if (!og_starts_with(style.shape, "box") && node->kind != OG_NODE_GROUP)
        put_setting(out, "margin", "0.02,0.01");
    if (look->marks_tooltips)
        og_put_format(out, ", tooltip=\"tooltip:%zu\"", index);
    og_put(out, node->is_critical ? ", penwidth=2.4];\n" : "];\n");
}

typedef struct {
    og_palette palette;
    const og_look *look;
    og_edge_kind edge_kind; /* that is being written */
} document;

static void put_nodes(og_writer *out, const void *data, size_t first, size_t end)
{
    const document *self = data;
    og_node_values values = {0};
    for (size_t i = first; i < end; i++)
        put_node(out, &self->palette, self->look, i, &values);
    og_node_values_free(&values);
}

static void put_edges(og_writer *out, const void *data, size_t first, size_t end)
{
    const document *self = data;
    const og_graph *graph = self->palette.graph;
    for (size_t i = first; i < end; i++) {
        const og_edge *edge = &graph->edges.items[i];
        if (edge->kind != self->edge_kind)
            continue;
        og_value values[OG_EDGE_ATTRIBUTE_COUNT];
        og_describe_edge(values, edge);
        put_node_name(out, "  ", edge->from);
        put_node_name(out, " -> ", edge->to);
        put_values(out, og_edge_attributes, values, OG_EDGE_ATTRIBUTE_COUNT);
        if (edge->more && graph->summaries[edge->from].is_construct)
            og_put_format(out, ", label=\" x%u \"", edge->more + 1);
        og_put(out, edge->is_critical ? ", penwidth=2.6];\n" : "];\n");
    }
}

/* One kind at a time, so that its style is said once. */
static void put_edges_by_kind(og_writer *out, document *self)
{
    for (og_edge_kind kind = 0; kind < OG_EDGE_KIND_COUNT; kind++) {
        const og_edge_style *style = &og_edge_styles[kind];
        og_put_format(out, "  edge [color=\"%s\", style=%s, arrowhead=%s, weight=%d];\n",
                      style->colour, style->line, style->arrow, kind == OG_EDGE_CONTINUE ? 3 : 1);
        self->edge_kind = kind;
        og_put_in_parallel(out, self->palette.graph->edges.count, put_edges, self);
    }
}

void og_write_dot(og_writer *out, const og_graph *graph, const og_look *look)
{
    og_put(out, "digraph tasks {\n"
                "  graph [fontname=\"Helvetica\", fontsize=12, fontcolor=\"#333333\", nodesep=0.2, "
                "ranksep=0.25, pad=0.15, newrank=true];\n"
                "  node [fontname=\"Helvetica\", fontsize=12, style=filled, width=0.5, height=0.3, "
                "margin=\"0.08,0.04\"];\n"
                "  edge [fontname=\"Helvetica\", fontsize=11, arrowsize=0.7];\n");
    og_put(out, look->runs_rightwards ? "  rankdir=LR;\n" : "");
    document self = {og_palette_of(graph, look->colouring), .look = look};
    og_put_in_parallel(out, graph->nodes.count, put_nodes, &self);
    if (graph->nodes.count <= MAX_NODES_FRAMED)
        og_put_frames(out, graph);
    put_edges_by_kind(out, &self);
    og_put_legend(out, &self.palette);
    og_put(out, "}\n");
}
