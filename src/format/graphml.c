#include "base/parallel_text.h"
#include "base/text.h"
#include "format/attributes.h"
#include "format/yed.h"
#include "view/strands.h"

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

/* Groups below the first are closed. Parsers of XML limit the depth, and each group takes two. */
enum {
    OPEN_LEVELS = 2,
    MAX_GROUP_DEPTH = 40
};

typedef struct {
    og_writer *out;
    const og_graph *graph;
    og_palette palette;
    og_box *boxes; /* NULL for no graphics */
    og_node_values values;
} document;

static void put_node(document *self, size_t index)
{
    const og_node *node = &self->graph->nodes.items[index];
    og_describe_node(&self->values, self->graph, index);
    og_put(self->out, "<node id=\"n");
    og_put_number(self->out, index);
    og_put(self->out, "\">");
    put_values(self->out, &node_keys, self->values.values);
    if (self->boxes)
        og_put_yed_node(self->out, node, og_style_of(&self->palette, node), &self->boxes[index],
                        self->values.values[OG_ATTR_LABEL].text);
    og_put(self->out, "</node>\n");
}

static void put_nodes(og_writer *out, const void *data, size_t first, size_t end)
{
    document part = *(const document *)data;
    part.out = out;
    for (size_t i = first; i < end; i++)
        put_node(&part, i);
    og_node_values_free(&part.values);
}

/* A node and all that hangs from it. */
typedef struct {
    uint64_t right, bottom;
    uint64_t tasks;
    uint32_t nodes;
} subtree;

static subtree *measure_subtrees(const document *self)
{
    subtree *all = og_alloc(self->graph->nodes.count, sizeof *all);
    for (size_t n = self->graph->nodes.count; n-- > 0;) {
        const og_box *box = &self->boxes[n];
        subtree *own = &all[n];
        *own = (subtree){OG_MAX(own->right, box->x + box->width),
                         OG_MAX(own->bottom, box->y + box->height),
                         own->tasks + og_summary_of(self->graph, n).tasks, own->nodes + 1};
        if (self->graph->nodes.items[n].up == OG_NONE)
            continue;
        subtree *above = &all[self->graph->nodes.items[n].up];
        *above = (subtree){OG_MAX(above->right, own->right), OG_MAX(above->bottom, own->bottom),
                           above->tasks + own->tasks, above->nodes + own->nodes};
    }
    return all;
}

static void open_group(document *self, uint32_t head, const subtree *below, bool is_closed)
{
    const og_box *first = &self->boxes[head];
    const og_box whole = {first->x, first->y, (uint32_t)OG_MIN(below->right - first->x, UINT32_MAX),
                          (uint32_t)OG_MIN(below->bottom - first->y, UINT32_MAX)};
    og_describe_node(&self->values, self->graph, head);
    const char *title = self->values.values[OG_ATTR_LABEL].text;
    char *label = og_format("%.*s\n%s task%s", (int)strcspn(title, "\n"), title,
                            og_grouped(below->tasks).text, og_plural(below->tasks));
    og_put_format(self->out, "<node id=\"g%u\" yfiles.foldertype=\"%s\">", head,
                  is_closed ? "folder" : "group");
    og_put_yed_group(self->out, &whole, first, label, is_closed);
    og_put_format(self->out, "\n<graph id=\"g%u:\" edgedefault=\"directed\">\n", head);
    free(label);
}

/* Depth first. On the stack, OG_NONE closes a group. */
static void put_nested_nodes(document *self)
{
    const og_graph *graph = self->graph;
    og_strands strands = og_strands_of(graph);
    subtree *below = measure_subtrees(self);
    og_indices stack = {0};
    uint32_t depth = 0;
    for (uint32_t n = (uint32_t)graph->nodes.count;;) {
        if (n < graph->nodes.count && strands.next[n] != OG_NONE)
            OG_PUSH(stack, strands.next[n]);
        for (uint32_t i = strands.first_child[n + 1]; i-- > strands.first_child[n];)
            OG_PUSH(stack, strands.children[i]);
        for (; stack.count && OG_LAST(stack) == OG_NONE; stack.count--, depth--)
            og_put(self->out, "</graph></node>\n");
        if (!stack.count)
            break;
        n = stack.items[--stack.count];
        const og_node *node = &graph->nodes.items[n];
        const og_task_type type = og_task_of(graph, node)->type;
        if (node->begins_strand && below[n].nodes > 1 && depth < MAX_GROUP_DEPTH &&
            (type == OG_TASK_EXPLICIT || type == OG_TASK_PHASE)) {
            open_group(self, n, &below[n], ++depth > OPEN_LEVELS);
            OG_PUSH(stack, OG_NONE);
        }
        put_node(self, n);
    }
    free(stack.items);
    free(below);
    og_strands_free(&strands);
}

static void put_edge(og_writer *out, const og_edge *edge, bool has_graphics)
{
    og_value values[OG_EDGE_ATTRIBUTE_COUNT];
    og_describe_edge(values, edge);
    og_put(out, "<edge source=\"n");
    og_put_number(out, edge->from);
    og_put(out, "\" target=\"n");
    og_put_number(out, edge->to);
    og_put(out, "\">");
    put_values(out, &edge_keys, values);
    if (has_graphics)
        og_put_yed_edge(out, edge);
    og_put(out, "</edge>\n");
}

static void put_edges(og_writer *out, const void *data, size_t first, size_t end)
{
    const document *self = data;
    for (size_t i = first; i < end; i++)
        put_edge(out, &self->graph->edges.items[i], self->boxes != NULL);
}

void og_write_graphml(og_writer *out, const og_graph *graph, const og_look *look)
{
    document self = {out, graph, og_palette_of(graph, look->colouring),
                     .boxes = look->is_plain ? NULL : og_lay_out(graph, look)};
    og_put_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\"%s>\n",
                  self.boxes ? og_yed_namespaces : "");
    put_keys(out, &node_keys);
    put_keys(out, &edge_keys);
    og_put(out, self.boxes ? og_yed_keys : "");
    og_put(out, "<graph id=\"task_graph\" edgedefault=\"directed\">\n");
    if (self.boxes && look->nests_tasks)
        put_nested_nodes(&self);
    else
        og_put_in_parallel(out, graph->nodes.count, put_nodes, &self);
    og_put_in_parallel(out, graph->edges.count, put_edges, &self);
    og_put(out, "</graph>\n</graphml>\n");
    og_node_values_free(&self.values);
    free(self.boxes);
}
