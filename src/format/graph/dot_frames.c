#include "format/graph/dot.h"

#include "base/text.h"
#include "format/graph/html_label.h"
#include "view/labels.h"

/* Deeper frames help no reader, and cgraph's parser runs out of stack. */
enum {
    MAX_FRAME_DEPTH = 12
};

/* Each frame's nodes and inner frames, as linked lists. The index `top` stands for the whole
 * graph. */
typedef struct {
    uint32_t top;
    uint32_t *first_node, *next_node;
    uint32_t *first_inner, *next_inner;
} frame_tree;

/* The nearest frame that is drawn, from `frame` outwards. A view of dependences shows no threads,
 * so it draws no parallel regions. */
static uint32_t nearest_drawn(const og_view *view, uint32_t frame)
{
    while (frame != OG_NONE && view->frames->items[frame].kind == OG_FRAME_PARALLEL &&
           og_shows_only_dependences(view))
        frame = view->frames->items[frame].parent;
    return frame;
}

static uint32_t frame_around(const og_view *view, uint32_t frame)
{
    return nearest_drawn(view, view->frames->items[frame].parent);
}

/* The frame that a node is drawn in, or OG_NONE. */
static uint32_t drawn_frame_of(const og_view *view, uint32_t node)
{
    const uint32_t frame = nearest_drawn(view, og_get_index(&view->forest->scope, node));
    const og_node_kind kind = og_kind_of(view->forest, node);
    /* A collective's join point belongs to all ranks. */
    if (kind == OG_NODE_JOIN_POINT)
        return OG_NONE;
    if (frame == OG_NONE || view->frames->items[frame].kind != OG_FRAME_PARALLEL)
        return frame;
    /* A parallel region that is folded into one node needs no frame. */
    if (kind == OG_NODE_GROUP && og_summary_of(view, node).regions == 1 &&
        !og_begins_strand(view->forest, node) &&
        og_get_index(&view->forest->scope, node - 1) != frame)
        return view->frames->items[frame].parent;
    return frame;
}

static frame_tree list_frames(const og_view *view)
{
    const uint32_t top = (uint32_t)view->frames->count;
    const frame_tree tree = {top, og_alloc_none(top + 1), og_alloc_none(og_view_size(view)),
                             og_alloc_none(top + 1), og_alloc_none(top)};
    bool *is_listed = og_alloc(top, sizeof *is_listed);
    for (uint32_t n = og_view_size(view); n-- > 0;) {
        uint32_t frame = OG_MIN(drawn_frame_of(view, n), top);
        tree.next_node[n] = tree.first_node[frame];
        tree.first_node[frame] = n;
        while (frame != top && !is_listed[frame]) {
            const uint32_t parent = OG_MIN(frame_around(view, frame), top);
            is_listed[frame] = true;
            tree.next_inner[frame] = tree.first_inner[parent];
            tree.first_inner[parent] = frame;
            frame = parent;
        }
    }
    free(is_listed);
    return tree;
}

static void open_frame(og_writer *out, const og_view *view, uint32_t index, bool is_drawn)
{
    static const char *const styles[] = {
        [OG_FRAME_PROCESS] = "color=\"#999999\"; fillcolor=\"#FCFCFC\"; style=\"filled\"",
        [OG_FRAME_PHASE] = "color=\"#8FA3B8\"; fillcolor=\"#F3F7FB\"; style=\"filled,rounded\"",
        [OG_FRAME_PARALLEL] = "color=\"#D9D28A\"; fillcolor=\"#FFFEF5\"; style=\"filled,rounded\"",
        [OG_FRAME_LOOP] = "color=\"#555555\"; style=\"dashed,rounded\"",
    };
    const og_frame_kind kind = view->frames->items[index].kind;
    og_writer label = {0};
    if (is_drawn && kind == OG_FRAME_PROCESS &&
        view->dag->processes.items[view->frames->items[index].process].rank != OG_NONE)
        og_put_ranks_label(&label, view, index);
    else
        og_put_frame_label(&label, view->dag, &view->frames->items[index]);
    og_put_format(out, "  subgraph cluster_%u { %s; labelloc=t; labeljust=%c; label=\"", index,
                  styles[kind], kind == OG_FRAME_LOOP ? 'r' : 'l');
    og_put_text(out, og_writer_text(&label), OG_TEXT_DOT_LABEL);
    og_put(out, "\";\n   ");
    og_writer_finish(&label);
}

void og_put_frames(og_writer *out, const og_view *view, bool is_drawn)
{
    const frame_tree tree = list_frames(view);
    uint32_t depth = 0;
    for (uint32_t at = tree.top; at != tree.top || tree.first_inner[at] != OG_NONE;) {
        const uint32_t inner = tree.first_inner[at];
        if (inner == OG_NONE) {
            if (depth-- <= MAX_FRAME_DEPTH)
                og_put(out, "  }\n");
            at = OG_MIN(frame_around(view, at), tree.top);
            continue;
        }
        tree.first_inner[at] = tree.next_inner[inner];
        at = inner;
        if (++depth <= MAX_FRAME_DEPTH)
            open_frame(out, view, at, is_drawn);
        for (uint32_t n = tree.first_node[at]; n != OG_NONE; n = tree.next_node[n])
            og_put_number_after(out, " n", n);
        og_put(out, "\n");
    }
    OG_FREE(tree.first_node, tree.next_node, tree.first_inner, tree.next_inner);
}

typedef struct {
    og_writer *out;
    unsigned cells; /* in this row */
} legend;

enum {
    CELLS_IN_ROW = 5
};

static void end_row(legend *self)
{
    if (self->cells)
        og_put(self->out, "</tr><tr>");
    self->cells = 0;
}

static void begin_cell(legend *self)
{
    if (self->cells == CELLS_IN_ROW)
        end_row(self);
    self->cells++;
}

static void put_colour(void *data, const char *fill, const char *meaning)
{
    legend *self = data;
    begin_cell(self);
    og_put_format(self->out, "<td bgcolor=\"%s\">", fill);
    og_put_html(self->out, meaning);
    og_put(self->out, " </td>");
}

static bool lacks_dependences(const og_view *view)
{
    return og_shows_only_dependences(view) && !og_has_dependences(view->dag);
}

/* Says which edges the picture lacks, each sentence on a new line. */
static void put_omissions(og_writer *out, const og_view *view, const char *new_line)
{
    if (lacks_dependences(view))
        og_put_format(out, "%sThe trace has no dependences; its tracer may not record them.",
                      new_line);
    if (view->merges_ranks)
        og_put_format(out,
                      "%sCollectives, and messages among ranks that are alike, have no arrows."
                      "%sA frame of ranks has the counts of its first rank.",
                      new_line, new_line);
    if (view->merges_lines)
        og_put_format(out, "%sEach line of a loop is drawn once, where it first comes.", new_line);
    if (view->dropped_edges) {
        char *dropped = og_describe_dropped_edges(view->dropped_edges);
        og_put_format(out, "%s%s.", new_line, dropped);
        free(dropped);
    }
}

/* Explains what only drawn nodes have. */
static void put_key_to_nodes(og_writer *out, const og_palette *palette)
{
    const og_view *view = palette->view;
    bool has_folds = false;
    bool has_stops = false;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        has_folds |= og_kind_of(view->forest, node) == OG_NODE_GROUP;
        has_stops |= og_node_at(view->forest, node).has_stopped;
    }
    const unsigned tier = og_tier_of(&palette->emphasis, palette->emphasis.max_work_ns);
    if (tier)
        og_put_format(out, "<br/>A node's percentage is its share of the %s of work drawn.",
                      og_duration(palette->emphasis.work_ns).text);
    if (tier >= OG_NAMED_TIER && view->dag->has_samples)
        og_put(out, "<br/>Its title names only its heaviest functions.");
    if (has_folds && palette->shows_fold_names)
        og_put(out, "<br/>A folder holds more nodes. To see them, draw with its --open.");
    if (has_stops)
        og_put(out, "<br/>A pink node with a red border is where a thread stopped.");
    if (view->dag->verdict.kind == OG_DEADLOCK && view->dag->verdict.cycle.count)
        og_put(out, "<br/>Red arrows show who waits for whom in the deadlock.");
}

void og_put_legend(og_writer *out, const og_palette *palette, unsigned edge_kinds)
{
    og_put(out, "<table border=\"0\" cellspacing=\"3\" cellpadding=\"2\"><tr><td></td></tr><tr>");
    legend self = {out, 0};
    og_list_colours(palette, put_colour, &self);
    end_row(&self);
    for (og_edge_kind kind = 0; kind < OG_EDGE_KIND_COUNT; kind++) {
        if (!(edge_kinds >> kind & 1))
            continue;
        const og_edge_style *style = og_edge_style_in(palette->view, kind);
        begin_cell(&self);
        og_put_format(out, "<td><font color=\"%s\">%s %s</font></td>", style->colour, style->key,
                      og_edge_kinds[kind].name);
    }
    end_row(&self);
    og_put_format(out, "<td colspan=\"%d\">Times are work. ", CELLS_IN_ROW);
    if (palette->view->dag->lacks_waits)
        og_put(out, "The trace has no waits, so the order is unknown,<br/>"
                    "and the bold path only a bound.");
    else
        og_put(out, "The critical path is bold.");
    if (palette->shows_shares)
        put_key_to_nodes(out, palette);
    put_omissions(out, palette->view, "<br/>");
    og_put(out, "</td></tr></table>");
}

void og_put_plain_legend(og_writer *out, const og_view *view)
{
    if (!view->dag->lacks_waits && !lacks_dependences(view) && !view->dropped_edges &&
        !view->merges_ranks && !view->merges_lines)
        return;
    og_put(out, "  label=\"");
    if (view->dag->lacks_waits)
        og_put(out, "The trace has no waits, so the order is unknown.");
    put_omissions(out, view, "\\n");
    og_put(out, "\";\n");
}
