#include "base/progress.h"
#include "graph/stages.h"
#include "producer/translate.h"

static void mark_incomplete(og_graph *graph, og_diagnosis *diagnosis)
{
    OG_EACH (task, graph->tasks.tasks)
        diagnosis->incomplete_tasks += task->is_incomplete && task->type == OG_TASK_EXPLICIT;
    OG_EACH (node, graph->nodes)
        node->is_incomplete = node->is_incomplete || og_task_of(graph, node)->is_incomplete;
}

static bool is_wanted(og_load_mode mode, const og_diagnosis *diagnosis)
{
    return mode == OG_LOAD_IF_VALID ? !og_has_errors(diagnosis) : mode != OG_LOAD_TO_CHECK;
}

bool og_graph_from_records(og_graph *graph, og_records *records, og_load_mode mode,
                           og_diagnosis *diagnosis)
{
    og_current_progress->stage = OG_BUILDING;
    if (!og_tasks_build(&graph->tasks, records, diagnosis))
        return false;
    /* All that nodes can add to the report is a cycle of dependences that the trace spells out. */
    const bool may_have_cycle = graph->tasks.dependences.count;
    if (may_have_cycle || is_wanted(mode, diagnosis)) {
        og_derive_dependences(&graph->tasks);
        og_build_nodes(graph);
        if (graph->tasks.dependences.count)
            og_break_cycles(graph, diagnosis);
    }
    mark_incomplete(graph, diagnosis);
    if (!graph->keeps_times) {
        free(graph->tasks.steps);
        graph->tasks.steps = NULL;
    }
    return is_wanted(mode, diagnosis) && (graph->order.count || og_graph_sort(graph));
}

bool og_graph_load(og_graph *graph, const og_source *source, og_load_mode mode,
                   og_diagnosis *diagnosis)
{
    og_trace *trace = og_trace_open(source, &graph->names, diagnosis);
    if (!trace)
        return false;
    og_records records = {0};
    diagnosis->is_recoverable = og_translate(trace, &records, diagnosis) && diagnosis->events;
    og_trace_close(trace);
    const bool is_usable = diagnosis->is_recoverable || !og_has_errors(diagnosis);
    const bool has_graph = is_usable && og_graph_from_records(graph, &records, mode, diagnosis);
    og_records_free(&records);
    return has_graph;
}

void og_graph_free(og_graph *graph)
{
    if (graph->borrows != OG_BORROWS_ALL) {
        free(graph->nodes.items);
        free(graph->edges.items);
        free(graph->scopes.items);
        free(graph->order.items);
        free(graph->summaries);
    }
    if (graph->borrows == OG_BORROWS_NOTHING) {
        free(graph->moments);
        og_tasks_free(&graph->tasks);
        og_names_free(&graph->names);
    }
    *graph = (og_graph){0};
}

og_adjacency og_edges_by_source(const og_graph *graph)
{
    og_adjacency result = {og_alloc(graph->nodes.count + 2, sizeof(uint32_t)),
                           og_resize(NULL, graph->edges.count, sizeof(uint32_t)),
                           og_resize(NULL, graph->edges.count, sizeof(uint32_t))};
    OG_EACH (edge, graph->edges)
        result.first[edge->from + 2]++;
    for (size_t n = 2; n < graph->nodes.count + 2; n++)
        result.first[n] += result.first[n - 1];
    for (uint32_t e = 0; e < graph->edges.count; e++) {
        const uint32_t place = result.first[graph->edges.items[e].from + 1]++;
        result.edges[place] = e;
        result.targets[place] = graph->edges.items[e].to;
    }
    return result;
}

void og_adjacency_free(og_adjacency *adjacency)
{
    free(adjacency->first);
    free(adjacency->edges);
    free(adjacency->targets);
}

og_summary og_summary_of(const og_graph *graph, size_t node)
{
    if (graph->summaries)
        return graph->summaries[node];
    const og_node *own = &graph->nodes.items[node];
    const bool begins_task = own->kind == OG_NODE_TASK || own->kind == OG_NODE_TASK_BEGIN;
    return (og_summary){own->work_ns,
                        own->work_ns,
                        .tasks = begins_task && og_task_of(graph, own)->type == OG_TASK_EXPLICIT,
                        .count = 1,
                        .times = 1,
                        .min_times = 1};
}

const char *og_phase_of(const og_graph *graph, const og_node *node)
{
    if (node->scope == OG_NONE || graph->scopes.items[node->scope].phase == OG_NONE)
        return NULL;
    return og_string_at(&graph->names.strings, graph->scopes.items[node->scope].phase);
}

const char *og_node_kind_name(og_node_kind kind)
{
    static const char *const names[OG_NODE_KIND_COUNT] = {
        "task",          "task_begin", "task_end",       "taskwait", "taskgroup_begin",
        "taskgroup_end", "resume",     "parallel_begin", "barrier",  "parallel_end",
        "thread",        "team",       "group",
    };
    return names[kind];
}

const char *og_edge_kind_name(og_edge_kind kind)
{
    static const char *const names[OG_EDGE_KIND_COUNT] = {"spawn", "continue", "join", "depend"};
    return names[kind];
}
