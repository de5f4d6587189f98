/* A deadlock's cycle: a box for each waiter, tied to the node in which it stands. */
#include "format/graph/dot.h"
#include "format/graph/html_label.h"
#include "format/stats/stops/groups.h"

enum {
    WAITER_WIDTH = 36
};

/* The DAG's node in which a task has stopped. OG_NONE if it shares that with its team. */
static uint32_t node_of_stop(const og_dag *dag, const og_stop *stop)
{
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        if (!(og_get(&dag->forest.flags, node) & OG_HAS_STOPPED))
            continue;
        const og_task task = og_task_at(dag, og_get_index(&dag->forest.task, node));
        if (task.id == stop->task.id && task.process == stop->process)
            return node;
    }
    return OG_NONE;
}

static void put_waiter(og_writer *out, const og_dag *dag, const og_stop *stop)
{
    og_writer text = {0};
    og_put_waiter(&text, dag, stop);
    og_put(out, "<font point-size=\"16\"><b>");
    og_put_html_paragraph(out, og_writer_text(&text), WAITER_WIDTH);
    og_put(out, "</b></font>");
    text.count = 0;
    og_put_state(&text, &(og_wording){.dag = dag}, stop);
    og_put_html_paragraph(out, og_writer_text(&text), WAITER_WIDTH);
    og_writer_finish(&text);
}

void og_put_deadlock_cycle(og_writer *out, const og_view *view)
{
    const og_dag *dag = view->dag;
    const og_indices *cycle = &dag->verdict.cycle;
    if (dag->verdict.kind != OG_DEADLOCK || !cycle->count)
        return;
    const size_t named = OG_MIN(cycle->count, (size_t)OG_MAX_CYCLE_NAMED);
    const size_t boxes = named + (cycle->count > named);
    og_put(out, "  node [shape=box, style=\"filled,rounded\", color=\"" OG_DEADLOCK_COLOUR
                "\", fillcolor=\"#FFE3E3\", penwidth=3, margin=0.1];\n"
                "  edge [color=\"" OG_DEADLOCK_COLOUR "\", fontcolor=\"" OG_DEADLOCK_COLOUR
                "\", style=solid, arrowhead=normal, arrowsize=1.1, weight=1, penwidth=3];\n"
                "  subgraph cluster_deadlock { color=\"" OG_DEADLOCK_COLOUR
                "\"; style=rounded; labelloc=t; fontcolor=\"" OG_DEADLOCK_COLOUR
                "\"; label=<<b>Deadlock: each waits for the next</b>>;\n");
    for (size_t i = 0; i < boxes; i++) {
        og_put_format(out, "  waiter%zu [label=<", i);
        if (i < named)
            put_waiter(out, dag, &dag->stops.items[cycle->items[i]]);
        else
            og_put_format(out, "%s more", og_grouped(cycle->count - named).text);
        og_put_format(out, ">];\n  waiter%zu -> waiter%zu [minlen=3];\n", i, (i + 1) % boxes);
    }
    og_put(out, "  { rank=same;");
    for (size_t i = 0; i < boxes; i++)
        og_put_format(out, " waiter%zu", i);
    og_put(out, " } }\n  edge [style=dotted, arrowhead=none, penwidth=2];\n");
    const og_view_chain views = og_view_chain_of(view);
    for (size_t i = 0; i < named; i++) {
        const uint32_t node =
            og_node_in_view(&views, node_of_stop(dag, &dag->stops.items[cycle->items[i]]));
        if (node != OG_NONE)
            og_put_format(out, "  n%u -> waiter%zu;\n", node, i);
    }
    free(views.items);
}
