#include "graph_checks.h"

loaded load(const char *path)
{
    loaded trace = {0};
    og_sources sources = {0};
    if (og_find_sources(path, &sources) || sources.count != 1)
        abort();
    trace.has_graph =
        og_graph_load(&trace.graph, sources.items, OG_LOAD_WHAT_IS_THERE, &trace.diagnosis);
    og_diagnosis_finish(&trace.diagnosis);
    og_sources_free(&sources);
    return trace;
}

void loaded_free(loaded *trace)
{
    og_graph_free(&trace->graph);
    og_diagnosis_free(&trace->diagnosis);
}

const char *codes_of(const loaded *trace)
{
    static og_writer text;
    text.count = 0;
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_has_fault(&trace->diagnosis, code) && og_diagnostics[code].severity != OG_NOTE)
            og_put_format(&text, "%s%s", text.count ? " " : "", og_diagnostics[code].name);
    return og_writer_text(&text);
}

typedef struct {
    uint32_t rank, in, out, joins, spawns;
} degrees;

static const char *node_fault(const og_graph *graph, const og_node *node, const degrees *has)
{
    const bool is_initial = og_task_of(graph, node)->type == OG_TASK_INITIAL;
    const bool begins = node->kind == OG_NODE_TASK || node->kind == OG_NODE_TASK_BEGIN;
    const bool ends = node->kind == OG_NODE_TASK || node->kind == OG_NODE_TASK_END;
    if (!has->in && !(is_initial && begins))
        return "a source is not the beginning of an initial task";
    if (!has->out && !(is_initial && ends))
        return "a sink is not the end of an initial task";
    if (has->joins != (ends && !is_initial))
        return "a task does not have exactly one join";
    return has->spawns == (begins && !is_initial) ? NULL : "a task does not have exactly one spawn";
}

const char *shape_fault(const og_graph *graph)
{
    if (graph->order.count != graph->nodes.count)
        return "the order does not have every node";
    const char *fault = NULL;
    degrees *all = og_alloc(graph->nodes.count, sizeof *all);
    for (uint32_t i = 0; i < graph->order.count; i++)
        all[graph->order.items[i]].rank = i;
    OG_EACH (edge, graph->edges) {
        all[edge->from].out++;
        all[edge->to].in++;
        all[edge->from].joins += edge->kind == OG_EDGE_JOIN;
        all[edge->to].spawns += edge->kind == OG_EDGE_SPAWN;
        if (all[edge->from].rank >= all[edge->to].rank)
            fault = "an edge runs against the order";
        if (edge->offset_ns > graph->nodes.items[edge->from].work_ns)
            fault = "a child is created after its stretch has ended";
    }
    for (size_t n = 0; n < graph->nodes.count && !fault; n++)
        fault = node_fault(graph, &graph->nodes.items[n], &all[n]);
    free(all);
    return fault;
}

bool *paths_of(const og_graph *graph)
{
    const size_t count = graph->nodes.count;
    bool *leads = og_alloc(count * count, sizeof *leads);
    og_adjacency out = og_edges_by_source(graph);
    for (size_t i = count; i-- > 0;) {
        const size_t from = graph->order.items[i];
        for (uint32_t e = out.first[from]; e < out.first[from + 1]; e++) {
            const size_t via = graph->edges.items[out.edges[e]].to;
            for (size_t to = 0; to < count; to++)
                leads[from * count + to] |= to == via || leads[via * count + to];
        }
    }
    og_adjacency_free(&out);
    return leads;
}

size_t count_nodes(const og_graph *graph, og_node_kind kind)
{
    size_t count = 0;
    OG_EACH (node, graph->nodes)
        count += node->kind == kind;
    return count;
}

uint64_t work_of(const og_graph *graph, uint64_t id)
{
    uint64_t work = 0;
    OG_EACH (node, graph->nodes)
        if (node->kind != OG_NODE_TEAM && og_task_of(graph, node)->id == id)
            work += node->work_ns;
    return work;
}
