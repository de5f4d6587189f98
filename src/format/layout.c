#include "format/layout.h"

#include "base/text.h"
#include "format/graphviz.h"
#include "format/labels.h"
#include "view/strands.h"

enum {
    MAX_NODES_FOR_GRAPHVIZ = 500,
    MAX_EDGES_FOR_GRAPHVIZ = 1000
};
enum {
    CHARACTER_WIDTH = 8,
    LINE_HEIGHT = 15,
    PADDING = 16,
    GAP = 24,
    ROW_GAP = 60
};
enum {
    PIXELS_PER_INCH = 96
};

static og_box *measure_nodes(const og_graph *graph)
{
    og_box *boxes = og_alloc(graph->nodes.count, sizeof *boxes);
    og_writer label = {0};
    for (size_t n = 0; n < graph->nodes.count; n++, label.count = 0) {
        og_put_label(&label, graph, n);
        uint32_t lines = 1;
        uint32_t longest = 0;
        for (size_t i = 0, length = 0; i < label.count; i++) {
            const bool continues_character = (label.bytes[i] & 0xC0) == 0x80;
            lines += label.bytes[i] == '\n';
            length = label.bytes[i] == '\n' ? 0 : length + !continues_character;
            longest = OG_MAX(longest, (uint32_t)length);
        }
        boxes[n].width = longest * CHARACTER_WIDTH + 2 * PADDING;
        boxes[n].height = lines * LINE_HEIGHT + PADDING;
    }
    og_writer_finish(&label);
    return boxes;
}

typedef struct {
    const og_graph *graph;
    og_look look;
} request;

static bool render_plain(const void *data, og_writer *out)
{
    const request *asked = data;
    return og_render(out, asked->graph, &asked->look, "plain");
}

/* Takes Graphviz's sizes too, since its positions keep only those apart. */
static og_box *lay_out_with_graphviz(const og_graph *graph, const og_look *look)
{
    static const char lead[] = "\nnode n";
    og_writer plain = {0};
    og_box *boxes = NULL;
    if (og_run_isolated(render_plain, &(request){graph, *look}, look->layout_seconds, &plain) ==
        OG_DRAWN) {
        boxes = og_alloc(graph->nodes.count, sizeof *boxes);
        double width = 0;
        double top = 0;
        char *at = og_read_plain_size(og_writer_text(&plain), &width, &top);
        while ((at = strstr(at, lead))) { /* node NAME X Y WIDTH HEIGHT */
            const size_t index = strtoul(at + strlen(lead), &at, 10);
            double fields[4];
            for (size_t i = 0; i < OG_COUNT(fields); i++)
                fields[i] = strtod(at, &at) * PIXELS_PER_INCH;
            if (index < graph->nodes.count)
                boxes[index] =
                    (og_box){(uint64_t)(GAP + fields[0] - fields[2] / 2),
                             (uint64_t)(GAP + top * PIXELS_PER_INCH - fields[1] - fields[3] / 2),
                             (uint32_t)fields[2], (uint32_t)fields[3]};
        }
    }
    og_writer_finish(&plain);
    return boxes;
}

/* Each node's row: below all that lead to it. */
static uint32_t *find_rows(const og_graph *graph)
{
    uint32_t *rows = og_alloc(graph->nodes.count, sizeof *rows);
    og_adjacency out = og_edges_by_source(graph);
    OG_EACH (n, graph->order) {
        for (uint32_t i = out.first[*n]; i < out.first[*n + 1]; i++) {
            const uint32_t to = out.targets[i];
            rows[to] = OG_MAX(rows[to], rows[*n] + 1);
        }
    }
    og_adjacency_free(&out);
    /* A graph with cycles has no order, and a view may lack an edge. */
    for (size_t n = 0; n < graph->nodes.count; n++)
        if (graph->nodes.items[n].up != OG_NONE)
            rows[n] = OG_MAX(rows[n], rows[graph->nodes.items[n].up] + 1);
    return rows;
}

/* A strand and all below it. */
typedef struct {
    uint64_t width;
    uint32_t last_row;
} block;

typedef struct {
    const og_strands *strands;
    const uint32_t *rows;
    og_box *boxes;          /* a head's x is from its origin's head until all are known */
    block *blocks;          /* by head */
    OG_ARRAY(block) beside; /* those already placed; the width is where each ends */
} packer;

/* Puts each child to the right of those that reach down to its row. */
static void pack_children(packer *self, uint32_t origin, uint64_t left, block *whole)
{
    const og_strands *strands = self->strands;
    for (uint32_t i = strands->first_child[origin]; i < strands->first_child[origin + 1]; i++) {
        const uint32_t child = strands->children[i];
        while (self->beside.count && OG_LAST(self->beside).last_row < self->rows[child])
            self->beside.count--;
        block placed = self->blocks[child];
        self->boxes[child].x = self->beside.count ? OG_LAST(self->beside).width : left;
        placed.width += self->boxes[child].x;
        whole->width = OG_MAX(whole->width, placed.width);
        whole->last_row = OG_MAX(whole->last_row, placed.last_row);
        OG_PUSH(self->beside, placed);
    }
}

static void pack_strand(packer *self, uint32_t head)
{
    block *whole = &self->blocks[head];
    for (uint32_t n = head; n != OG_NONE; n = self->strands->next[n])
        *whole = (block){OG_MAX(whole->width, self->boxes[n].width + (uint64_t)GAP), self->rows[n]};
    const uint64_t left = whole->width;
    self->beside.count = 0;
    for (uint32_t n = head; n != OG_NONE; n = self->strands->next[n])
        pack_children(self, n, left, whole);
}

static og_box *lay_out_as_tree(const og_graph *graph)
{
    const uint32_t count = (uint32_t)graph->nodes.count;
    og_strands strands = og_strands_of(graph);
    uint32_t *rows = find_rows(graph);
    packer self = {&strands, rows, measure_nodes(graph), .blocks = og_alloc(count, sizeof(block))};
    uint32_t tallest = 0;
    for (uint32_t n = count; n-- > 0;) {
        tallest = OG_MAX(tallest, self.boxes[n].height);
        if (graph->nodes.items[n].begins_strand)
            pack_strand(&self, n);
    }
    self.beside.count = 0;
    pack_children(&self, count, GAP, &(block){0});
    for (uint32_t n = 0; n < count; n++) {
        if (graph->nodes.items[n].up != OG_NONE)
            self.boxes[n].x += self.boxes[graph->nodes.items[n].up].x;
        self.boxes[n].y = ROW_GAP + (uint64_t)rows[n] * (tallest + ROW_GAP);
    }
    free(self.beside.items);
    free(self.blocks);
    free(rows);
    og_strands_free(&strands);
    return self.boxes;
}

og_box *og_lay_out(const og_graph *graph, const og_look *look)
{
    const bool is_small = graph->nodes.count <= MAX_NODES_FOR_GRAPHVIZ &&
                          graph->edges.count <= MAX_EDGES_FOR_GRAPHVIZ;
    og_box *boxes = is_small && !look->nests_tasks ? lay_out_with_graphviz(graph, look) : NULL;
    return boxes ? boxes : lay_out_as_tree(graph);
}
