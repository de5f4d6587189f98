#include "style.h"

#include "otter-graph/text.h"

enum {
    MOST_LABEL_CHARACTERS = 36
};

/* Tints of the Okabe-Ito palette. Shapes tell the kinds apart too, for print and for colour-blind
 * readers. The hues are those that users of pyotter know. */
static const og_node_style node_styles[OG_NODE_KIND_COUNT] = {
    [OG_NODE_TASK] = {"box", "#CDE7F7", "#0072B2", false},
    [OG_NODE_TASK_BEGIN] = {"box", "#92CCEF", "#0072B2", true},
    [OG_NODE_TASK_END] = {"box", "#EEF6FC", "#0072B2", true},
    [OG_NODE_TASKWAIT] = {"octagon", "#F7C3A8", "#B84A00", false},
    [OG_NODE_TASKGROUP_BEGIN] = {"trapezium", "#F1DCEA", "#A04A7E", false},
    [OG_NODE_TASKGROUP_END] = {"invtrapezium", "#E3B5D1", "#A04A7E", false},
    [OG_NODE_RESUME] = {"parallelogram", "#FBE3B0", "#B57A00", false},
    [OG_NODE_PARALLEL_BEGIN] = {"house", "#F8F2A8", "#8F8500", false},
    [OG_NODE_BARRIER] = {"hexagon", "#A6E0CD", "#007A59", false},
    [OG_NODE_PARALLEL_END] = {"invhouse", "#F3EA7A", "#8F8500", false},
    [OG_NODE_THREAD] = {"ellipse", "#FFFFFF", "#555555", false},
    [OG_NODE_TEAM] = {"box3d", "#E6E6E6", "#777777", false},
    [OG_NODE_GROUP] = {"folder", "#D5DBF2", "#3B4B9B", false},
};

const og_edge_style og_edge_styles[OG_EDGE_KIND_COUNT] = {
    [OG_EDGE_SPAWN] = {"#0072B2", "solid", "empty", "──▷"},
    [OG_EDGE_CONTINUE] = {"#444444", "solid", "normal", "──▶"},
    [OG_EDGE_JOIN] = {"#D55E00", "dashed", "normal", "╌╌▶"},
    [OG_EDGE_DEPEND] = {"#007A59", "dotted", "diamond", "┈┈◆"},
};

static bool is_end_of_task(const og_node *node)
{
    return node->kind == OG_NODE_TASK || node->kind == OG_NODE_TASK_BEGIN ||
           node->kind == OG_NODE_TASK_END;
}

og_node_style og_style_of(const og_graph *graph, const og_node *node)
{
    og_node_style style = node_styles[node->kind];
    /* Blue is kept for the tasks that the program asks for. */
    if (is_end_of_task(node) && og_task_of(graph, node)->type != OG_TASK_EXPLICIT) {
        style.fill = node->kind == OG_NODE_TASK_END ? "#F2F2F2" : "#DADADA";
        style.border = "#555555";
    }
    return style;
}

static void put_place(og_writer *out, const og_names *names, og_site site)
{
    og_put_shortened(out, og_base_name(og_string_at(&names->strings, site.file)),
                     MOST_LABEL_CHARACTERS);
    if (site.line) {
        og_put(out, ":");
        og_put_number(out, site.line);
    }
}

static void put_task_name(og_writer *out, const og_graph *graph, const og_task *task)
{
    const og_site site = og_site_at(&graph->names, task->site);
    if (task->type == OG_TASK_INITIAL) {
        og_put(out, "initial task");
    } else if (site.label != OG_NONE) {
        og_put_shortened(out, og_string_at(&graph->names.strings, site.label),
                         MOST_LABEL_CHARACTERS);
    } else if (site.file != OG_NONE) {
        put_place(out, &graph->names, site);
    } else {
        og_put(out, "task ");
        og_put_number(out, task->id);
    }
}

static void put_threads(og_writer *out, uint32_t count)
{
    og_put_format(out, "%s thread%s", og_grouped(count).text, og_plural(count));
}

static void put_title(og_writer *out, const og_graph *graph, const og_node *node)
{
    static const char *const titles[OG_NODE_KIND_COUNT] = {
        [OG_NODE_TASK_END] = "end ",
        [OG_NODE_TASKWAIT] = "taskwait",
        [OG_NODE_TASKGROUP_BEGIN] = "taskgroup",
        [OG_NODE_TASKGROUP_END] = "end taskgroup",
        [OG_NODE_RESUME] = "resume",
        [OG_NODE_PARALLEL_BEGIN] = "parallel\n",
        [OG_NODE_BARRIER] = "barrier",
        [OG_NODE_PARALLEL_END] = "end parallel",
        [OG_NODE_THREAD] = "thread ",
    };
    if (titles[node->kind])
        og_put(out, node->waits_for_descendants ? "wait for descendants" : titles[node->kind]);
    if (is_end_of_task(node))
        put_task_name(out, graph, og_task_of(graph, node));
    else if (node->kind == OG_NODE_THREAD)
        og_put_number(out, node->threads);
    else if (node->kind == OG_NODE_TEAM || node->kind == OG_NODE_PARALLEL_BEGIN)
        put_threads(out, node->threads);
}

void og_put_label(og_writer *out, const og_graph *graph, const og_node *node)
{
    put_title(out, graph, node);
    const bool is_stretch = node->kind == OG_NODE_TASK || node->kind == OG_NODE_TASK_BEGIN ||
                            node->kind == OG_NODE_THREAD || node->kind == OG_NODE_TEAM;
    /* "then" keeps the work after a wait from being read as the time spent in it. */
    if (is_stretch || node->work_ns) {
        og_put(out, is_stretch ? "\n" : "\nthen ");
        og_put(out, og_duration(node->work_ns).text);
    }
    if (node->is_incomplete)
        og_put(out, "\n(incomplete)");
}
