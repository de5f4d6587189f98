#include "graph_checks.h"

#include "view/topology.h"

/* The edges that leave node n are a list that starts at first[n]. */
typedef struct {
    uint32_t *first, *next;
} edge_lists;

static edge_lists list_edges(const plain_graph *graph)
{
    const edge_lists out = {og_alloc_none(graph->nodes.count), og_alloc_none(graph->edges.count)};
    for (uint32_t e = (uint32_t)graph->edges.count; e-- > 0;) {
        out.next[e] = out.first[graph->edges.items[e].from];
        out.first[graph->edges.items[e].from] = e;
    }
    return out;
}

static void sort_nodes(plain_graph *graph)
{
    const edge_lists out = list_edges(graph);
    uint32_t *waiting = og_alloc(graph->nodes.count, sizeof *waiting);
    OG_EACH (edge, graph->edges)
        waiting[edge->to]++;
    for (uint32_t n = 0; n < graph->nodes.count; n++)
        if (!waiting[n])
            OG_PUSH(graph->order, n);
    for (size_t done = 0; done < graph->order.count; done++)
        for (uint32_t e = out.first[graph->order.items[done]]; e != OG_NONE; e = out.next[e])
            if (--waiting[graph->edges.items[e].to] == 0)
                OG_PUSH(graph->order, graph->edges.items[e].to);
    free(waiting);
    free(out.first);
    free(out.next);
}

static plain_graph copy_view(og_view *view)
{
    plain_graph graph = {.view = view};
    og_store_edges(view);
    for (uint32_t n = 0; n < og_view_size(view); n++)
        OG_PUSH(graph.nodes, og_view_node_at(view, n));
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);)
        OG_PUSH(graph.edges, edge);
    sort_nodes(&graph);
    return graph;
}

plain_graph view_of(const loaded *trace, og_view_request request)
{
    og_view *selected = NULL;
    if (og_select(&selected, trace->graph.view, &request.selection))
        abort();
    const plain_graph graph = copy_view(og_make_view(selected, &request));
    og_view_free(selected);
    return graph;
}

void plain_graph_free(plain_graph *graph)
{
    og_view_free(graph->view);
    free(graph->nodes.items);
    free(graph->edges.items);
    free(graph->order.items);
}

loaded load_with(const char *path, og_load_request request)
{
    loaded trace = {.run = og_alloc(1, sizeof(og_run))};
    if (og_find_sources(path, &trace.sources))
        abort();
    request.build.divides_thread_time = true;
    og_load_run(trace.run, trace.sources.items, trace.sources.count, &request);
    trace.diagnosis = &trace.run->diagnosis;
    if (!trace.run->has_graph)
        return trace;
    const og_weights weights = og_traced_weights(&trace.run->dag);
    trace.paths = og_alloc(1, sizeof *trace.paths);
    *trace.paths = og_find_critical_paths(&weights);
    trace.graph = copy_view(og_whole_view(&trace.run->dag, trace.paths));
    return trace;
}

loaded load(const char *path)
{
    return load_with(path, (og_load_request){.mode = OG_LOAD_WHAT_IS_THERE});
}

void loaded_free(loaded *trace)
{
    plain_graph_free(&trace->graph);
    if (trace->paths)
        og_critical_paths_free(trace->paths);
    free(trace->paths);
    og_run_free(trace->run);
    og_sources_free(&trace->sources);
    free(trace->run);
}

const char *codes_of(const loaded *trace)
{
    static og_writer text;
    text.count = 0;
    for (og_code code = 0; code < OG_CODE_COUNT; code++)
        if (og_has_fault(trace->diagnosis, code) && og_diagnostics[code].severity != OG_NOTE)
            og_put_format(&text, "%s%s", text.count ? " " : "", og_diagnostics[code].name);
    return og_writer_text(&text);
}

char *convert_to(const loaded *trace, const char *format, og_view_request request,
                 og_style_options look)
{
    og_writer text = {0};
    const og_conversion conversion = {og_format_named(format), request, .style = look};
    og_converted result = og_convert(&text, trace->run, "trace", &conversion);
    og_strings_free(&result.messages);
    if (result.mistake || result.drawing != OG_DRAWN)
        abort();
    og_writer_text(&text);
    return text.bytes;
}

typedef struct {
    uint32_t rank, in, out, joins, spawns;
} degrees;

static const char *node_fault(const og_dag *dag, const og_view_node *shown, const degrees *has)
{
    const og_node_kind kind = shown->node.kind;
    const bool is_initial = shown->task.type == OG_TASK_INITIAL;
    const bool begins = kind == OG_NODE_TASK || kind == OG_NODE_TASK_BEGIN;
    const bool ends = kind == OG_NODE_TASK || kind == OG_NODE_TASK_END;
    if (!has->in && !(is_initial && begins))
        return "a source is not the beginning of an initial task";
    if (!has->out && !(is_initial && ends))
        return "a sink is not the end of an initial task";
    if (is_initial && dag->has_child_processes) /* the parent may be unrecorded, or not wait */
        return NULL;
    if (has->joins != (ends && !is_initial))
        return "a task does not have exactly one join";
    if (has->spawns != (begins && !is_initial))
        return "a task does not have exactly one spawn";
    return NULL;
}

const char *shape_fault(const plain_graph *graph)
{
    const og_dag *dag = graph->view->dag;
    if (dag->order.count != graph->nodes.count)
        return "the order does not have every node";
    const char *fault = NULL;
    degrees *all = og_alloc(graph->nodes.count, sizeof *all);
    for (uint32_t i = 0; i < dag->order.count; i++)
        all[og_get(&dag->order, i)].rank = i;
    OG_EACH (edge, graph->edges) {
        all[edge->from].out++;
        all[edge->to].in++;
        all[edge->from].joins += edge->kind == OG_EDGE_JOIN;
        all[edge->to].spawns += edge->kind == OG_EDGE_SPAWN;
        if (all[edge->from].rank >= all[edge->to].rank)
            fault = "an edge runs against the order";
        if (edge->offset_ns > graph->nodes.items[edge->from].node.work_ns)
            fault = "a child is created after its stretch has ended";
    }
    for (size_t n = 0; n < graph->nodes.count && !fault; n++)
        fault = node_fault(dag, &graph->nodes.items[n], &all[n]);
    free(all);
    return fault;
}

bool *paths_of(const plain_graph *graph)
{
    const size_t count = graph->nodes.count;
    bool *leads = og_alloc(count * count, sizeof *leads);
    const edge_lists out = list_edges(graph);
    for (size_t i = graph->order.count; i-- > 0;) {
        const size_t from = graph->order.items[i];
        for (uint32_t e = out.first[from]; e != OG_NONE; e = out.next[e]) {
            const size_t via = graph->edges.items[e].to;
            for (size_t to = 0; to < count; to++)
                leads[from * count + to] |= to == via || leads[via * count + to];
        }
    }
    free(out.first);
    free(out.next);
    return leads;
}

size_t count_nodes(const plain_graph *graph, og_node_kind kind)
{
    size_t count = 0;
    OG_EACH (shown, graph->nodes)
        count += shown->node.kind == kind;
    return count;
}

size_t count_edges(const plain_graph *graph, og_edge_kind kind)
{
    size_t count = 0;
    OG_EACH (edge, graph->edges)
        count += edge->kind == kind;
    return count;
}

uint64_t work_of(const plain_graph *graph, uint64_t id)
{
    uint64_t work = 0;
    OG_EACH (shown, graph->nodes)
        if (shown->node.kind != OG_NODE_TEAM && shown->task.id == id)
            work += shown->node.work_ns;
    return work;
}

og_analysis *analyse(const og_run *run, const uint64_t *cores, size_t core_count)
{
    og_analysis *analysis = NULL;
    if (og_analyse(&analysis, run, "trace",
                   &(og_analysis_options){cores, .core_count = core_count}))
        abort();
    return analysis;
}
