#include "base/io/parallel_text.h"
#include "base/text.h"
#include "format/graph/attribute_text.h"
#include "format/graph/dot.h"
#include "format/graph/yed.h"
#include "view/hierarchy.h"

/* yEd cuts a long to 32 bits, so amounts are doubles. */
static const char *const type_names[] = {
    [OG_VALUE_TEXT] = "string",
    [OG_VALUE_WORD] = "string",
    [OG_VALUE_ID] = "string",
    [OG_VALUE_COUNT] = "int",
    [OG_VALUE_AMOUNT] = "double",
    [OG_VALUE_FLAG] = "boolean",
    [OG_VALUE_OPTIONAL_FLAG] = "boolean",
};

/* Declares the keys of "node" or "edge", and fills in how their values are written. */
static void put_keys(og_writer *out, const char *element, const og_attribute *keys, size_t count,
                     og_attribute_spelling *spellings)
{
    /* Keys of nodes and of edges share one set of ids. */
    const char *prefix = strcmp(element, "edge") == 0 ? "edge_" : "";
    for (size_t i = 0; i < count; i++) {
        og_put_format(out, "<key id=\"%s%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n",
                      prefix, keys[i].name, element, keys[i].name, type_names[keys[i].type]);
        spellings[i] = (og_attribute_spelling){
            og_snippet_of("<data key=\"%s%s\">", prefix, keys[i].name), og_snippet_of("</data>"),
            keys[i].type == OG_VALUE_TEXT, OG_TEXT_XML};
    }
}

/* Groups deeper than OPEN_DEPTH start closed. XML parsers limit the nesting, and each group takes
 * two levels. */
enum {
    OPEN_DEPTH = 2,
    MAX_GROUP_DEPTH = 40
};

typedef struct {
    const og_view *view;
    og_palette palette;
    og_box *boxes; /* NULL for no graphics */
    og_attribute_spelling for_nodes[OG_NODE_ATTRIBUTE_COUNT], for_edges[OG_EDGE_ATTRIBUTE_COUNT];
} document;

static void put_node(og_writer *out, const document *self, uint32_t node, og_node_values *described)
{
    og_describe_node(described, self->view, node);
    og_put_number_after(out, "<node id=\"n", node);
    og_put(out, "\">");
    og_put_attributes(out, self->for_nodes, described->values, described->present);
    if (self->boxes)
        og_put_yed_node(out, &self->palette, &described->shown, &self->boxes[node],
                        described->values[OG_ATTR_LABEL].text);
    og_put(out, "</node>\n");
}

static void put_nodes(og_writer *out, const void *data, size_t first, size_t end)
{
    og_node_values described = {0};
    for (size_t node = first; node < end; node++)
        put_node(out, data, (uint32_t)node, &described);
    og_node_values_free(&described);
}

/* A strand and all that hangs from it. */
typedef struct {
    uint64_t right, bottom;
    uint32_t tasks, nodes;
} subtree;

static void add_to_subtree(subtree *whole, subtree added)
{
    whole->right = OG_MAX(whole->right, added.right);
    whole->bottom = OG_MAX(whole->bottom, added.bottom);
    whole->tasks += added.tasks;
    whole->nodes += added.nodes;
}

static subtree *measure_subtrees(const document *self)
{
    const og_forest *forest = self->view->forest;
    subtree *all = og_alloc(og_strand_count(forest), sizeof *all);
    for (uint32_t node = og_node_count(forest); node-- > 0;) {
        const og_box *box = &self->boxes[node];
        const uint32_t strand = og_strand_of(forest, node);
        add_to_subtree(&all[strand], (subtree){box->x + box->width, box->y + box->height,
                                               og_summary_of(self->view, node).tasks, 1});
        if (og_begins_strand(forest, node) && og_origin_of(forest, strand) != OG_NONE)
            add_to_subtree(&all[og_strand_of(forest, og_origin_of(forest, strand))], all[strand]);
    }
    return all;
}

static void open_group(og_writer *out, const og_box *first, const og_node_values *described,
                       uint32_t head, const subtree *below, bool is_closed)
{
    const og_box whole = {first->x, first->y, (uint32_t)OG_MIN(below->right - first->x, UINT32_MAX),
                          (uint32_t)OG_MIN(below->bottom - first->y, UINT32_MAX)};
    const char *title = described->values[OG_ATTR_LABEL].text;
    char *label = og_format("%.*s\n%s task%s", (int)strcspn(title, "\n"), title,
                            og_grouped(below->tasks).text, og_plural(below->tasks));
    og_put_format(out, "<node id=\"g%u\" yfiles.foldertype=\"%s\">", head,
                  is_closed ? "folder" : "group");
    og_put_yed_group(out, &whole, first, label, is_closed);
    og_put_format(out, "\n<graph id=\"g%u:\" edgedefault=\"directed\">\n", head);
    free(label);
}

static void push_children(og_indices *stack, const og_hierarchy *tree, uint32_t origin)
{
    const og_range children = og_children_at(&tree->children, origin);
    for (uint32_t i = children.end; i-- > children.first;)
        OG_PUSH(*stack, og_child(&tree->children, i));
}

/* Depth first. On the stack, OG_NONE closes a group. */
static void put_nested_nodes(og_writer *out, const document *self)
{
    const og_forest *forest = self->view->forest;
    og_hierarchy tree = og_hierarchy_of(self->view);
    subtree *subtrees = measure_subtrees(self);
    og_node_values described = {0};
    og_indices stack = {0};
    uint32_t depth = 0;
    push_children(&stack, &tree, og_node_count(forest));
    while (stack.count) {
        const uint32_t node = stack.items[--stack.count];
        if (node == OG_NONE) {
            og_put(out, "</graph></node>\n");
            depth--;
            continue;
        }
        const og_view_node shown = og_view_node_at(self->view, node);
        const subtree *below = &subtrees[og_strand_of(forest, node)];
        if (shown.node.begins_strand && below->nodes > 1 && depth < MAX_GROUP_DEPTH &&
            og_task_types[shown.task.type].is_requested) {
            og_describe_node(&described, self->view, node);
            open_group(out, &self->boxes[node], &described, node, below, ++depth > OPEN_DEPTH);
            OG_PUSH(stack, OG_NONE);
        }
        put_node(out, self, node, &described);
        if (og_next_on_strand(forest, node) != OG_NONE)
            OG_PUSH(stack, node + 1);
        push_children(&stack, &tree, node);
    }
    og_node_values_free(&described);
    free(stack.items);
    free(subtrees);
    og_hierarchy_free(&tree);
}

static void put_edges(og_writer *out, const void *data, size_t first, size_t end)
{
    const document *self = data;
    og_view_edges in = og_edges_between(self->view, first, end);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);) {
        og_short_text buffer;
        const og_edge_values described = og_describe_edge(self->view->dag, &edge, &buffer);
        og_put_number_after(out, "<edge source=\"n", edge.from);
        og_put_number_after(out, "\" target=\"n", edge.to);
        og_put(out, "\">");
        og_put_attributes(out, self->for_edges, described.values, described.present);
        if (self->boxes)
            og_put_yed_edge(out, &edge);
        og_put(out, "</edge>\n");
    }
}

static og_box *lay_out(og_view *view, const og_emphasis *emphasis, const og_style_options *style)
{
    og_style_options placing = *style;
    placing.is_for_yed = true;
    const og_dot_writer dot_writer = og_dot_writer_for(&placing);
    if (style->is_plain)
        return NULL;
    return style->nests_tasks ? og_lay_out_as_tree(emphasis)
                              : og_lay_out(view, emphasis, &dot_writer);
}

static og_draw_status write_graphml(og_writer *out, const og_document *written)
{
    og_view *view = written->picture.view;
    document self = {view, og_palette_of(view, &written->style), .boxes = NULL};
    self.boxes = lay_out(view, &self.palette.emphasis, &written->style);
    og_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\"");
    if (self.boxes)
        og_put(out, og_yed_namespaces);
    og_put(out, ">\n");
    put_keys(out, "node", og_node_attributes, OG_NODE_ATTRIBUTE_COUNT, self.for_nodes);
    put_keys(out, "edge", og_edge_attributes, OG_EDGE_ATTRIBUTE_COUNT, self.for_edges);
    if (self.boxes)
        og_put(out, og_yed_keys);
    og_put(out, "<graph id=\"task_graph\" edgedefault=\"directed\">\n");
    if (self.boxes && written->style.nests_tasks)
        put_nested_nodes(out, &self);
    else
        og_put_in_parallel(out, og_view_size(view), put_nodes, &self);
    og_put_in_parallel(out, og_edge_slots(view), put_edges, &self);
    og_put(out, "</graph>\n</graphml>\n");
    og_palette_free(&self.palette);
    free(self.boxes);
    return OG_DRAWN;
}

const og_output_format og_graphml_format = {"graphml",
                                            "graphml",
                                            OG_SHOWS_VIEW,
                                            .is_for_yed = true,
                                            .has_plain_form = true,
                                            .write = write_graphml};
const og_output_format og_graphmlz_format = {"graphmlz",
                                             "graphmlz",
                                             OG_SHOWS_VIEW,
                                             .is_compressed = true,
                                             .is_for_yed = true,
                                             .has_plain_form = true,
                                             .write = write_graphml};
