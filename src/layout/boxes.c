#include "layout/boxes.h"

#include "base/threads.h"
#include "layout/cost.h"
#include "view/edges.h"
#include "view/hierarchy.h"
#include "view/labels.h"

enum {
    MAX_NODES_FOR_GRAPHVIZ = 500,
    MAX_EDGES_FOR_GRAPHVIZ = 1000,
    CHARACTER_WIDTH = 8,
    LINE_HEIGHT = 15,
    PADDING = 16,
    SHARE_WIDTH = 20,
    WIDTH_OF_TIER = 20,
    HEIGHT_OF_TIER = 6,
    GAP = 24,
    ROW_GAP = 60,
    PIXELS_PER_INCH = 96,
};

static og_box measure_label(const og_writer *label)
{
    uint32_t lines = 1;
    uint32_t length = 0;
    uint32_t longest = 0;
    for (size_t i = 0; i < label->count; i++) {
        const bool continues_character = (label->bytes[i] & 0xC0) == 0x80;
        if (label->bytes[i] == '\n') {
            lines++;
            length = 0;
        } else if (!continues_character) {
            length++;
        }
        longest = OG_MAX(longest, length);
    }
    return (og_box){0, 0, longest * CHARACTER_WIDTH + 2 * PADDING, lines * LINE_HEIGHT + PADDING};
}

/* A strand and all below it. */
typedef struct {
    uint64_t width;
    uint32_t last_row;
} block;

typedef struct {
    const og_view *view;
    const og_emphasis *emphasis;
    og_hierarchy tree;
    uint32_t *rows;
    og_box *boxes; /* until the last pass, a head's x is relative to its origin's strand */
    block *blocks; /* by strand */
    /* The siblings that are already placed. `width` is each one's right edge. */
    OG_ARRAY(block) beside;
} packer;

/* Job 0 finds the rows, and each other job measures a range of nodes. */
static void measure_nodes(void *data, size_t job)
{
    packer *self = data;
    if (job == 0) {
        self->rows = og_rows_of(self->view);
        return;
    }
    const og_range nodes = og_range_at(og_view_size(self->view), job - 1);
    og_writer label = {0};
    og_remarks remarks = {0};
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        const og_view_node shown = og_view_node_at(self->view, node);
        label.count = 0;
        og_put_label(&label, self->view, &shown);
        if (og_find_remarks(&remarks, self->emphasis, &shown))
            og_put_format(&label, "\n%s%s%s", og_writer_text(&remarks.texts[OG_REMARK_PLACE]),
                          og_writer_text(&remarks.texts[OG_REMARK_CODE]),
                          og_writer_text(&remarks.texts[OG_REMARK_WAITS]));
        self->boxes[node] = measure_label(&label);
        if (remarks.tier) {
            self->boxes[node].width += SHARE_WIDTH + remarks.tier * WIDTH_OF_TIER;
            self->boxes[node].height += remarks.tier * HEIGHT_OF_TIER;
        }
    }
    og_remarks_free(&remarks);
    og_writer_finish(&label);
}

/* Puts each child to the right of the earlier children that reach down to its row. */
static void pack_children(packer *self, uint32_t origin, uint64_t left, block *whole)
{
    const og_range children = og_children_at(&self->tree.children, origin);
    for (uint32_t i = children.first; i < children.end; i++) {
        const uint32_t head = og_child(&self->tree.children, i);
        while (self->beside.count && OG_LAST(self->beside).last_row < self->rows[head])
            self->beside.count--;
        self->boxes[head].x = self->beside.count ? OG_LAST(self->beside).width : left;
        block placed = self->blocks[og_child_strand(&self->tree, i)];
        placed.width += self->boxes[head].x;
        whole->width = OG_MAX(whole->width, placed.width);
        whole->last_row = OG_MAX(whole->last_row, placed.last_row);
        OG_PUSH(self->beside, placed);
    }
}

static void pack_strand(packer *self, uint32_t strand)
{
    const og_range nodes = og_nodes_of(self->tree.forest, strand);
    block *whole = &self->blocks[strand];
    for (uint32_t node = nodes.first; node < nodes.end; node++)
        whole->width = OG_MAX(whole->width, self->boxes[node].width + (uint64_t)GAP);
    whole->last_row = self->rows[nodes.end - 1];
    const uint64_t left = whole->width;
    self->beside.count = 0;
    for (uint32_t node = nodes.first; node < nodes.end; node++)
        pack_children(self, node, left, whole);
}

og_box *og_lay_out_as_tree(const og_emphasis *emphasis)
{
    const og_view *view = emphasis->view;
    const uint32_t count = og_view_size(view);
    packer self = {view, emphasis, og_hierarchy_of(view), .boxes = og_alloc(count, sizeof(og_box)),
                   .blocks = og_alloc(og_strand_count(view->forest), sizeof(block))};
    og_parallel_for(1 + og_range_count(count), og_range_count(count), measure_nodes, &self);
    for (uint32_t strand = og_strand_count(view->forest); strand-- > 0;)
        pack_strand(&self, strand);
    self.beside.count = 0;
    pack_children(&self, count, GAP, &(block){0});
    uint32_t tallest = 0;
    for (uint32_t node = 0; node < count; node++)
        tallest = OG_MAX(tallest, self.boxes[node].height);
    for (uint32_t node = 0; node < count; node++) {
        const uint32_t up = og_up_of(view->forest, node);
        if (up != OG_NONE)
            self.boxes[node].x += self.boxes[up].x;
        self.boxes[node].y = ROW_GAP + (uint64_t)self.rows[node] * (tallest + ROW_GAP);
    }
    OG_FREE(self.beside.items, self.blocks, self.rows);
    og_hierarchy_free(&self.tree);
    return self.boxes;
}

typedef struct {
    og_view *view;
    const og_dot_writer *dot_writer;
} layout_input;

/* Takes Graphviz's sizes too, since its positions avoid overlaps only for those sizes. */
static bool write_boxes(const void *data, og_writer *out)
{
    const layout_input *input = data;
    og_rectangle whole;
    og_rectangle *nodes = og_alloc(og_view_size(input->view), sizeof *nodes);
    const bool is_placed =
        og_position_nodes(input->dot_writer, &(og_picture){.view = input->view}, &whole, nodes);
    for (const og_rectangle *node = nodes; node < nodes + og_view_size(input->view); node++) {
        const og_box box = {(uint64_t)(GAP + node->x * PIXELS_PER_INCH),
                            (uint64_t)(GAP + node->y * PIXELS_PER_INCH),
                            (uint32_t)(node->width * PIXELS_PER_INCH),
                            (uint32_t)(node->height * PIXELS_PER_INCH)};
        og_put_bytes(out, (const char *)&box, sizeof box);
    }
    free(nodes);
    return is_placed;
}

static bool is_small(og_view *view)
{
    if (og_view_size(view) > MAX_NODES_FOR_GRAPHVIZ)
        return false;
    size_t edges = 0;
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);)
        edges++;
    return edges <= MAX_EDGES_FOR_GRAPHVIZ && og_layout_cost(view) <= OG_DEFAULT_LAYOUT_COST;
}

og_box *og_lay_out(og_view *view, const og_emphasis *emphasis, const og_dot_writer *dot_writer)
{
    if (!is_small(view))
        return og_lay_out_as_tree(emphasis);
    og_isolated_job job = {write_boxes, .data = &(layout_input){view, dot_writer}};
    og_run_isolated(&job, 1, dot_writer->seconds);
    og_box *boxes = og_alloc(og_view_size(view), sizeof *boxes);
    if (og_take_result(&job, boxes, og_view_size(view) * sizeof *boxes))
        return boxes;
    free(boxes);
    return og_lay_out_as_tree(emphasis);
}
