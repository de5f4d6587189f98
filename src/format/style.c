#include "format/style.h"

#include "base/text.h"
#include "format/labels.h"

/* Tints of the Okabe-Ito palette. Shapes tell the kinds apart too, for print and for colour-blind
 * readers. The hues are those that users of pyotter know. */
static const og_node_style node_styles[OG_NODE_KIND_COUNT] = {
    [OG_NODE_TASK] = {"box", "rectangle", "#CDE7F7", "#0072B2", false},
    [OG_NODE_TASK_BEGIN] = {"box", "roundrectangle", "#92CCEF", "#0072B2", true},
    [OG_NODE_TASK_END] = {"box", "roundrectangle", "#EEF6FC", "#0072B2", true},
    [OG_NODE_TASKWAIT] = {"octagon", "octagon", "#F7C3A8", "#B84A00", false},
    [OG_NODE_TASKGROUP_BEGIN] = {"trapezium", "trapezoid", "#F1DCEA", "#A04A7E", false},
    [OG_NODE_TASKGROUP_END] = {"invtrapezium", "trapezoid2", "#E3B5D1", "#A04A7E", false},
    [OG_NODE_RESUME] = {"parallelogram", "parallelogram", "#FBE3B0", "#B57A00", false},
    [OG_NODE_PARALLEL_BEGIN] = {"house", "trapezoid", "#F8F2A8", "#8F8500", false},
    [OG_NODE_BARRIER] = {"hexagon", "hexagon", "#A6E0CD", "#007A59", false},
    [OG_NODE_PARALLEL_END] = {"invhouse", "trapezoid2", "#F3EA7A", "#8F8500", false},
    [OG_NODE_THREAD] = {"ellipse", "ellipse", "#FFFFFF", "#555555", false},
    [OG_NODE_TEAM] = {"box3d", "rectangle3d", "#E6E6E6", "#777777", false},
    [OG_NODE_GROUP] = {"folder", "rectangle3d", "#D5DBF2", "#3B4B9B", false},
};

const og_edge_style og_edge_styles[OG_EDGE_KIND_COUNT] = {
    [OG_EDGE_SPAWN] = {"#0072B2", "solid", "line", "empty", "white_delta", "──▷"},
    [OG_EDGE_CONTINUE] = {"#444444", "solid", "line", "normal", "standard", "──▶"},
    [OG_EDGE_JOIN] = {"#D55E00", "dashed", "dashed", "normal", "standard", "╌╌▶"},
    [OG_EDGE_DEPEND] = {"#007A59", "dotted", "dotted", "diamond", "diamond", "┈┈◆"},
};

static const char *const construct_fills[OG_MAX_COLOURS] = {
    "#F0BC4D", "#89CBF0", "#5CC1A5", "#F5EC7B", "#DBA1C1", "#E89B66", "#7FA6D6", "#BBBBBB"};

/* One hue from light to dark, which reads the same without colour. Each step is a third. */
static const char *const work_fills[] = {"#E8862A", "#F6B052", "#FBD586", "#FEEDBD", "#FFFDF2"};
static const char no_colour[] = "#F7F7F7";

/* 0 for a node that does no work of a task that the program asks for. */
static uint64_t construct_of(const og_graph *graph, const og_node *node)
{
    const og_task *task = og_task_of(graph, node);
    return task->type == OG_TASK_EXPLICIT ? og_construct_key(&graph->names, task->site) | 1 : 0;
}

static void choose_constructs(og_palette *palette)
{
    const og_graph *graph = palette->graph;
    og_id_map known = {0};
    uint64_t *work = og_alloc(graph->nodes.count, sizeof *work); /* at a construct's first node */
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        const uint64_t key = construct_of(graph, &graph->nodes.items[n]);
        if (key)
            work[og_id_map_intern(&known, key, n)] += graph->nodes.items[n].work_ns + 1;
    }
    while (palette->construct_count < OG_MIN(known.count, (size_t)OG_MAX_COLOURS)) {
        size_t best = 0;
        for (size_t n = 0; n < graph->nodes.count; n++)
            best = work[n] > work[best] ? n : best;
        work[best] = 0;
        const og_node *node = &graph->nodes.items[best];
        palette->construct_keys[palette->construct_count] = construct_of(graph, node);
        palette->construct_sites[palette->construct_count++] = og_task_of(graph, node)->site;
    }
    free(work);
    og_id_map_free(&known);
}

og_palette og_palette_of(const og_graph *graph, og_colouring colouring)
{
    og_palette palette = {graph, colouring, .max_work_ns = 0};
    if (colouring == OG_COLOUR_BY_CONSTRUCT)
        choose_constructs(&palette);
    if (colouring == OG_COLOUR_BY_WORK)
        OG_EACH (node, graph->nodes)
            palette.max_work_ns = OG_MAX(palette.max_work_ns, node->work_ns);
    return palette;
}

static const char *fill_by_work(const og_palette *palette, const og_node *node)
{
    size_t step = 0;
    for (uint64_t min = palette->max_work_ns / 3;
         node->work_ns <= min && step + 1 < OG_COUNT(work_fills); min /= 3)
        step++;
    return work_fills[step];
}

static const char *fill_by_construct(const og_palette *palette, const og_node *node)
{
    const uint64_t key = construct_of(palette->graph, node);
    for (size_t i = 0; i < palette->construct_count; i++)
        if (palette->construct_keys[i] == key)
            return construct_fills[i];
    return no_colour;
}

og_node_style og_style_of(const og_palette *palette, const og_node *node)
{
    og_node_style style = node_styles[node->kind];
    if (palette->colouring != OG_COLOUR_BY_KIND) {
        style.fill = palette->colouring == OG_COLOUR_BY_WORK ? fill_by_work(palette, node)
                                                             : fill_by_construct(palette, node);
        style.border = "#555555";
    } else if (node->kind <= OG_NODE_TASK_END &&
               og_task_of(palette->graph, node)->type != OG_TASK_EXPLICIT) {
        /* Blue is kept for the tasks that the program asks for. */
        style.fill = node->kind == OG_NODE_TASK_END ? "#F2F2F2" : "#DADADA";
        style.border = "#555555";
    }
    return style;
}

static void list_kinds(const og_graph *graph, void (*entry)(void *, const char *, const char *),
                       void *data)
{
    static const char *const meanings[OG_NODE_KIND_COUNT] = {
        [OG_NODE_TASK] = "task",          [OG_NODE_TASK_BEGIN] = "task with children",
        [OG_NODE_TASKWAIT] = "wait",      [OG_NODE_TASKGROUP_END] = "taskgroup",
        [OG_NODE_BARRIER] = "barrier",    [OG_NODE_PARALLEL_END] = "parallel region",
        [OG_NODE_TEAM] = "other threads", [OG_NODE_GROUP] = "folded",
    };
    bool is_used[OG_NODE_KIND_COUNT] = {false};
    OG_EACH (node, graph->nodes)
        if (node->kind > OG_NODE_TASK_END || og_task_of(graph, node)->type == OG_TASK_EXPLICIT)
            is_used[node->kind] = true;
    for (og_node_kind kind = 0; kind < OG_NODE_KIND_COUNT; kind++)
        if (is_used[kind] && meanings[kind])
            entry(data, node_styles[kind].fill, meanings[kind]);
}

void og_list_colours(const og_palette *palette,
                     void (*entry)(void *data, const char *fill, const char *meaning), void *data)
{
    og_writer meaning = {0};
    if (palette->colouring == OG_COLOUR_BY_KIND)
        list_kinds(palette->graph, entry, data);
    uint64_t max = palette->max_work_ns;
    for (size_t i = 0; i < OG_COUNT(work_fills) && max; i++, max /= 3, meaning.count = 0) {
        og_put_format(&meaning, "up to %s", og_duration(max).text);
        entry(data, work_fills[i], og_writer_text(&meaning));
    }
    for (size_t i = 0; i < palette->construct_count; i++, meaning.count = 0) {
        og_put_construct_name(&meaning, &palette->graph->names, palette->construct_sites[i]);
        entry(data, construct_fills[i], og_writer_text(&meaning));
    }
    og_writer_finish(&meaning);
}
