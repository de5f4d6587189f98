#include "format/graph/dot.h"

#include "base/io/parallel_text.h"
#include "base/text.h"
#include "format/graph/attribute_text.h"
#include "layout/cost.h"
#include "view/implied_edges.h"

/* A larger graph is for programs to read, and not to be drawn. */
enum {
    MAX_NODES_FRAMED = 20000,
    MAX_COLUMNS_OF_WIDE_LABELS = 4,
    MIN_ROWS_OF_WIDE_LABELS = 9
};

typedef struct {
    const og_view *view;
    og_palette palette;
    const og_style_options *style;
    bool has_wide_labels;
    uint8_t *implied;             /* NULL unless Graphviz is to draw the graph */
    og_edge_kind edge_kind;       /* the kind that is being written */
    _Atomic unsigned *used_kinds; /* a bit for each kind of edge that has been written */
    og_attribute_spelling for_nodes[OG_NODE_ATTRIBUTE_COUNT], for_edges[OG_EDGE_ATTRIBUTE_COUNT];
} document;

/* The first attribute is the kind, which every node and edge has, so it opens the list. */
static void spell_attributes(og_attribute_spelling *spellings, const og_attribute *attributes,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const og_value_type type = attributes[i].type;
        const char *quote =
            type == OG_VALUE_TEXT || type == OG_VALUE_ID || type == OG_VALUE_WORD ? "\"" : "";
        spellings[i] = (og_attribute_spelling){
            og_snippet_of("%s%s=%s", i ? ", " : " [", attributes[i].name, quote),
            og_snippet_of("%s", quote), type == OG_VALUE_TEXT,
            strcmp(attributes[i].name, "label") == 0 ? OG_TEXT_DOT_LABEL : OG_TEXT_DOT};
    }
}

static OG_INLINE void put_setting(og_writer *out, const char *name, const char *value)
{
    og_put(out, ", ");
    og_put(out, name);
    og_put(out, "=\"");
    og_put(out, value);
    og_put(out, "\"");
}

static void put_node(og_writer *out, const document *self, uint32_t index,
                     og_node_values *described, og_remarks *remarks)
{
    static const char *const outlines[2][2] = {{NULL, "filled,dashed"},
                                               {"filled,rounded", "filled,rounded,dashed"}};
    og_describe_node(described, self->view, index);
    const og_view_node *shown = &described->shown;
    const bool is_drawn = self->palette.shows_shares;
    const bool has_remarks = is_drawn && og_find_remarks(remarks, &self->palette.emphasis, shown);
    og_node_style style = og_style_of(&self->palette, shown);
    /* A polygon around a long label would be large, and so look heavy. */
    if (style.outline == OG_POLYGON && (has_remarks || self->has_wide_labels)) {
        style.shape = "box";
        style.outline = OG_ROUNDED;
    }
    const char *outline = outlines[style.outline == OG_ROUNDED][shown->node.is_incomplete];
    og_put_number_after(out, "  n", index);
    og_put_attributes(out, self->for_nodes, described->values, described->present);
    put_setting(out, "shape", style.shape);
    put_setting(out, "fillcolor", style.fill);
    put_setting(out, "color", style.border);
    if (outline)
        put_setting(out, "style", outline);
    if (style.outline == OG_POLYGON) /* dot leaves enough space around its label anyway */
        put_setting(out, "margin", "0.02,0.01");
    if (self->style->has_placeholders)
        og_put_format(out, ", tooltip=\"tooltip:%u\"", index);
    if (shown->node.kind == OG_NODE_TEAM)
        put_setting(out, "margin", "0.12,0.09"); /* box3d draws its depth inside the box */
    if (shown->is_critical)
        og_put(out, ", penwidth=2.4");
    const bool is_group = shown->node.kind == OG_NODE_GROUP;
    if (has_remarks || self->has_wide_labels || (is_drawn && is_group)) {
        const bool has_name = is_group && !self->style->hides_fold_names;
        og_put_drawn_label(out, self->view,
                           &(og_drawn_label){shown, remarks,
                                             has_name ? described->values[OG_ATTR_FOLD].text : NULL,
                                             self->has_wide_labels});
    }
    og_put(out, "];\n");
}

static void put_nodes(og_writer *out, const void *data, size_t first, size_t end)
{
    og_node_values described = {0};
    og_remarks remarks = {0};
    for (size_t node = first; node < end; node++)
        put_node(out, data, (uint32_t)node, &described, &remarks);
    og_remarks_free(&remarks);
    og_node_values_free(&described);
}

static void put_edge(og_writer *out, const document *self, const og_view_edge *edge)
{
    const og_view *view = self->view;
    og_short_text buffer;
    const og_edge_values described = og_describe_edge(view->dag, edge, &buffer);
    og_put_number_after(out, "  n", edge->from);
    og_put_number_after(out, " -> n", edge->to);
    og_put_attributes(out, self->for_edges, described.values, described.present);
    if (edge->count > 1 && view->is_of_constructs)
        og_put_format(out, ", label=\" x%u \"", edge->count);
    if (edge->is_critical)
        og_put(out, ", penwidth=2.6");
    og_put(out, "];\n");
}

static void put_edges(og_writer *out, const void *data, size_t first, size_t end)
{
    const document *self = data;
    const size_t before = out->count;
    og_view_edges in = og_edges_between(self->view, first, end);
    in.skipped_kinds = ~(1U << self->edge_kind);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);)
        if (!og_is_implied(self->view, self->implied, &edge))
            put_edge(out, self, &edge);
    if (out->count != before)
        *self->used_kinds |= 1U << self->edge_kind;
}

/* Writes the edges kind by kind, so that each kind's style is stated once. */
static void put_edges_by_kind(og_writer *out, document *self)
{
    for (og_edge_kind kind = 0; kind < OG_EDGE_KIND_COUNT; kind++) {
        const og_edge_style *style = og_edge_style_in(self->view, kind);
        if (og_edge_kinds[kind].is_between_peers &&
            !(og_edge_kinds[kind].is_of_mpi ? self->view->dag->has_messages
                                            : self->view->dag->has_wakes))
            continue;
        og_put_format(out, "  edge [color=\"%s\", style=%s, arrowhead=%s, weight=%d];\n",
                      style->colour, style->line, style->arrow, style->weight);
        self->edge_kind = kind;
        if (self->view->has_links || !og_edge_kinds[kind].is_link)
            og_put_in_parallel(out, og_edge_slots(self->view), put_edges, self);
    }
}

unsigned og_drawn_edge_kinds(const og_view *view)
{
    uint8_t *implied = og_find_implied_edges(view);
    unsigned kinds = 0;
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);)
        kinds |= (unsigned)!og_is_implied(view, implied, &edge) << edge.kind;
    free(implied);
    return kinds;
}

/* A tall and narrow picture has room for long lines, and none for many. */
static bool is_tall_and_narrow(const og_picture *picture)
{
    const uint32_t count = og_view_size(picture->view);
    uint32_t *rows = og_rows_of(picture->view);
    uint32_t *lengths = og_alloc(count, sizeof *lengths);
    uint32_t columns = 0;
    uint32_t last_row = 0;
    for (uint32_t node = 0; node < count; node++) {
        const uint32_t length = ++lengths[OG_MIN(rows[node], count - 1)];
        columns = OG_MAX(columns, length);
        last_row = OG_MAX(last_row, rows[node]);
    }
    OG_FREE(rows, lengths);
    return !picture->runs_rightwards && columns <= MAX_COLUMNS_OF_WIDE_LABELS &&
           last_row >= MIN_ROWS_OF_WIDE_LABELS;
}

/* `is_drawn` is true if the text goes to Graphviz, and false if it goes to the user. */
static void put_graph(og_writer *out, const og_picture *picture, const og_style_options *style,
                      bool is_drawn)
{
    og_put(out, "digraph tasks {\n"
                "  graph [fontname=\"Helvetica\", fontsize=12, fontcolor=\"#333333\", nodesep=0.2, "
                "ranksep=0.25, pad=0.15, newrank=true];\n"
                "  node [fontname=\"Helvetica\", fontsize=12, style=filled, width=0.5, height=0.3, "
                "margin=\"0.08,0.04\"];\n"
                "  edge [fontname=\"Helvetica\", fontsize=11, arrowsize=0.7];\n");
    if (picture->runs_rightwards)
        og_put(out, "  rankdir=LR;\n");
    if (og_shows_only_dependences(picture->view))
        og_put(out, "  ranksep=0.4;\n");
    _Atomic unsigned used_kinds = 0;
    document self = {picture->view,
                     og_palette_of(picture->view, style),
                     style,
                     is_drawn && !style->is_for_yed && is_tall_and_narrow(picture),
                     .implied = is_drawn ? og_find_implied_edges(picture->view) : NULL,
                     .used_kinds = &used_kinds};
    self.palette.shows_shares = is_drawn;
    if (!is_drawn && style->colouring == OG_COLOUR_BY_SHARE)
        self.palette.colouring = OG_COLOUR_BY_KIND;
    spell_attributes(self.for_nodes, og_node_attributes, OG_NODE_ATTRIBUTE_COUNT);
    spell_attributes(self.for_edges, og_edge_attributes, OG_EDGE_ATTRIBUTE_COUNT);
    og_put_in_parallel(out, og_view_size(picture->view), put_nodes, &self);
    if (og_view_size(picture->view) <= MAX_NODES_FRAMED)
        og_put_frames(out, picture->view, is_drawn);
    put_edges_by_kind(out, &self);
    if (is_drawn && !style->is_for_yed)
        og_put_deadlock_cycle(out, picture->view);
    if (style->is_plain) {
        og_put_plain_legend(out, picture->view);
    } else if (!style->has_caption) {
        og_put(out, "  label=<");
        og_put_legend(out, &self.palette, used_kinds);
        og_put(out, ">;\n");
    }
    og_put(out, "}\n");
    og_palette_free(&self.palette);
    free(self.implied);
}

static void write_to_draw(og_writer *out, const og_picture *picture, const void *style)
{
    put_graph(out, picture, style, true);
}

og_dot_writer og_dot_writer_for(const og_style_options *style)
{
    return (og_dot_writer){write_to_draw, style, style->layout_seconds,
                           style->has_caption ? og_write_caption : NULL};
}

static og_draw_status write_dot(og_writer *out, const og_document *written)
{
    put_graph(out, &written->picture, &written->style, false);
    return OG_DRAWN;
}

const og_output_format og_dot_format = {"dot", "dot", OG_SHOWS_VIEW, .has_plain_form = true,
                                        .write = write_dot};
