#include "attributes.h"
#include "otter-graph/output.h"
#include "otter-graph/text.h"
#include "style.h"

/* Beyond these, frames help no reader, and cgraph's parser runs out of stack. */
enum {
    MOST_NODES_FRAMED = 5000,
    DEEPEST_FRAME = 12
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

static void put_node(og_writer *out, const og_graph *graph, size_t index, og_node_values *values)
{
    static const char *const outlines[2][2] = {{NULL, "filled,dashed"},
                                               {"filled,rounded", "filled,rounded,dashed"}};
    const og_node *node = &graph->nodes.items[index];
    const og_node_style style = og_style_of(graph, node);
    og_describe_node(values, graph, node);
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
    og_put(out, node->is_critical ? ", penwidth=2.4];\n" : "];\n");
}

/* One kind at a time, so that its style is said once. */
static void put_edges(og_writer *out, const og_graph *graph, og_edge_kind kind)
{
    const og_edge_style *style = &og_edge_styles[kind];
    og_put_format(out, "  edge [color=\"%s\", style=%s, arrowhead=%s, weight=%d];\n", style->colour,
                  style->line, style->arrow, kind == OG_EDGE_CONTINUE ? 3 : 1);
    OG_EACH (edge, graph->edges) {
        if (edge->kind != kind || out->error)
            continue;
        og_value values[OG_EDGE_ATTRIBUTE_COUNT];
        og_describe_edge(values, edge);
        put_node_name(out, "  ", edge->from);
        put_node_name(out, " -> ", edge->to);
        put_values(out, og_edge_attributes, values, OG_EDGE_ATTRIBUTE_COUNT);
        og_put(out, edge->is_critical ? ", penwidth=2.6];\n" : "];\n");
    }
}

static void put_legend(og_writer *out, const og_graph *graph)
{
    bool is_used[OG_EDGE_KIND_COUNT] = {false};
    OG_EACH (edge, graph->edges)
        is_used[edge->kind] = true;
    og_put(out, "  label=<<br/>");
    for (og_edge_kind kind = 0; kind < OG_EDGE_KIND_COUNT; kind++)
        if (is_used[kind])
            og_put_format(out, "<font color=\"%s\">%s %s    </font>", og_edge_styles[kind].colour,
                          og_edge_styles[kind].key, og_edge_kind_name(kind));
    og_put(out, "<br/>bold: the critical path; times: work>;\n");
}

static void open_frame(og_writer *out, const og_graph *graph, uint32_t index)
{
    const og_scope *scope = &graph->scopes.items[index];
    og_put_format(out, "  subgraph cluster_%u { %s; label=\"", index,
                  scope->is_phase ? "color=\"#8FA3B8\"; fillcolor=\"#F3F7FB\"; labeljust=r"
                                  : "color=\"#D9D28A\"; fillcolor=\"#FFFEF5\"");
    if (scope->is_phase) {
        og_writer name = {0};
        og_put(&name, "phase: ");
        og_put_shortened(&name, og_string_at(&graph->names.strings, scope->phase), 60);
        og_put_text(out, og_writer_text(&name), OG_TEXT_DOT_LABEL);
        og_writer_finish(&name);
    }
    og_put(out, "\"; labelloc=t; style=\"filled,rounded\";\n   ");
}

/* Phases and parallel regions, as clusters that name their nodes. */
static void put_frames(og_writer *out, const og_graph *graph)
{
    /* Each scope's nodes and inner scopes, as lists in their own order. */
    uint32_t *first_node = og_alloc_none(graph->scopes.count);
    uint32_t *next_node = og_alloc_none(graph->nodes.count);
    uint32_t *first_inner = og_alloc_none(graph->scopes.count + 1);
    uint32_t *next_inner = og_alloc_none(graph->scopes.count);
    for (uint32_t n = (uint32_t)graph->nodes.count; n-- > 0;) {
        const uint32_t scope = graph->nodes.items[n].scope;
        if (scope != OG_NONE) {
            next_node[n] = first_node[scope];
            first_node[scope] = n;
        }
    }
    const uint32_t top = (uint32_t)graph->scopes.count;
    for (uint32_t s = top; s-- > 0;) {
        const uint32_t parent = OG_MIN(graph->scopes.items[s].parent, top);
        if (first_node[s] != OG_NONE || first_inner[s] != OG_NONE) {
            next_inner[s] = first_inner[parent];
            first_inner[parent] = s;
        }
    }
    uint32_t depth = 0;
    for (uint32_t at = top; at != top || first_inner[top] != OG_NONE;) {
        const uint32_t inner = first_inner[at];
        if (inner == OG_NONE) {
            og_put(out, depth-- <= DEEPEST_FRAME ? "  }\n" : "");
            at = OG_MIN(graph->scopes.items[at].parent, top);
            continue;
        }
        first_inner[at] = next_inner[inner];
        at = inner;
        if (++depth <= DEEPEST_FRAME)
            open_frame(out, graph, at);
        for (uint32_t n = first_node[at]; n != OG_NONE; n = next_node[n])
            put_node_name(out, " ", n);
        og_put(out, "\n");
    }
    free(first_node);
    free(next_node);
    free(first_inner);
    free(next_inner);
}

void og_write_dot(og_writer *out, const og_graph *graph)
{
    og_put(out,
           "digraph tasks {\n"
           "  graph [fontname=\"Helvetica\", fontsize=11, fontcolor=\"#444444\", nodesep=0.25, "
           "ranksep=0.3, pad=0.15];\n"
           "  node [fontname=\"Helvetica\", fontsize=11, style=filled, height=0.3, "
           "margin=\"0.1,0.05\"];\n"
           "  edge [arrowsize=0.7];\n");
    og_node_values values = {0};
    for (size_t i = 0; i < graph->nodes.count && !out->error; i++)
        put_node(out, graph, i, &values);
    og_node_values_free(&values);
    if (graph->nodes.count <= MOST_NODES_FRAMED)
        put_frames(out, graph);
    for (og_edge_kind kind = 0; kind < OG_EDGE_KIND_COUNT; kind++)
        put_edges(out, graph, kind);
    put_legend(out, graph);
    og_put(out, "}\n");
}
