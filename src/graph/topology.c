/* The graph in igraph, which sorts it and finds its cycles. */
#include "graph/stages.h"

#include <igraph.h>
#include <pthread.h>

/* igraph's copy of a graph is larger than the graph, and takes ten times as long to sort. */
enum {
    MAX_EDGES_FOR_IGRAPH = 250000
};

/* igraph keeps global state, unless it is built not to. */
static pthread_mutex_t igraph_lock = PTHREAD_MUTEX_INITIALIZER;

static void check(igraph_error_t status)
{
    if (status == IGRAPH_ENOMEM)
        og_out_of_memory();
    if (status != IGRAPH_SUCCESS)
        abort();
}

static void create_topology(const og_graph *graph, igraph_t *topology)
{
    igraph_set_error_handler(igraph_error_handler_ignore);
    igraph_set_warning_handler(igraph_warning_handler_ignore);
    igraph_vector_int_t ends;
    check(igraph_vector_int_init(&ends, 2 * (igraph_integer_t)graph->edges.count));
    for (size_t i = 0; i < graph->edges.count; i++) {
        VECTOR(ends)[2 * i] = graph->edges.items[i].from;
        VECTOR(ends)[2 * i + 1] = graph->edges.items[i].to;
    }
    check(igraph_create(topology, &ends, (igraph_integer_t)graph->nodes.count, IGRAPH_DIRECTED));
    igraph_vector_int_destroy(&ends);
}

static bool sort_with_igraph(og_graph *graph)
{
    /* igraph's sort passes over an edge from a node to itself. */
    OG_EACH (edge, graph->edges)
        if (edge->from == edge->to)
            return false;
    igraph_t topology;
    igraph_vector_int_t order;
    pthread_mutex_lock(&igraph_lock);
    create_topology(graph, &topology);
    check(igraph_vector_int_init(&order, 0));
    const igraph_error_t status = igraph_topological_sorting(&topology, &order, IGRAPH_OUT);
    igraph_destroy(&topology);
    if (status != IGRAPH_EINVAL)
        check(status);
    for (size_t i = 0; status == IGRAPH_SUCCESS && i < graph->nodes.count; i++)
        OG_PUSH(graph->order, (uint32_t)VECTOR(order)[i]);
    igraph_vector_int_destroy(&order);
    pthread_mutex_unlock(&igraph_lock);
    return status == IGRAPH_SUCCESS;
}

/* Depth first, which also keeps later passes close to the order of the nodes in memory. */
static bool sort_depth_first(og_graph *graph)
{
    const uint32_t count = (uint32_t)graph->nodes.count;
    og_adjacency out = og_edges_by_source(graph);
    uint32_t *order = og_alloc(count, sizeof *order);
    uint32_t *waiting = og_alloc(count, sizeof *waiting);
    for (size_t i = 0; i < graph->edges.count; i++)
        waiting[out.targets[i]]++;
    /* The nodes that are ready lie at the far end of the order, as a stack. */
    uint32_t top = count;
    for (uint32_t n = count; n-- > 0;)
        if (!waiting[n])
            order[--top] = n;
    uint32_t done = 0;
    for (; top < count; done++) {
        const uint32_t n = order[done] = order[top++];
        for (uint32_t i = out.first[n + 1]; i-- > out.first[n];)
            if (--waiting[out.targets[i]] == 0)
                order[--top] = out.targets[i];
    }
    free(waiting);
    og_adjacency_free(&out);
    graph->order = (og_indices){order, done == count ? count : 0, count};
    return done == count;
}

bool og_graph_sort(og_graph *graph)
{
    free(graph->order.items);
    graph->order = (og_indices){0};
    return graph->edges.count > MAX_EDGES_FOR_IGRAPH ? sort_depth_first(graph)
                                                     : sort_with_igraph(graph);
}

/* Whether the run itself shows that the successor did not wait. */
static bool is_contradicted(const og_tasks *tasks, const og_task *before, const og_task *after)
{
    return after->step_count && og_steps_of(tasks, after)->time < before->end_time;
}

static void remove_cyclic_edges(og_graph *graph, bool spares_plausible, og_diagnosis *diagnosis)
{
    igraph_t topology;
    igraph_vector_int_t component;
    pthread_mutex_lock(&igraph_lock);
    create_topology(graph, &topology);
    check(igraph_vector_int_init(&component, 0));
    check(igraph_connected_components(&topology, &component, NULL, NULL, IGRAPH_STRONG));
    igraph_destroy(&topology);

    size_t kept = 0;
    OG_EACH (edge, graph->edges) {
        og_task *before = &graph->tasks.tasks.items[graph->nodes.items[edge->from].task];
        og_task *after = &graph->tasks.tasks.items[graph->nodes.items[edge->to].task];
        if (edge->kind != OG_EDGE_DEPEND ||
            VECTOR(component)[edge->from] != VECTOR(component)[edge->to] ||
            (spares_plausible && !is_contradicted(&graph->tasks, before, after))) {
            graph->edges.items[kept++] = *edge;
            continue;
        }
        og_diagnose(diagnosis, OG_CYCLE,
                    "task %" PRIu64 " depends on task %" PRIu64 ", which must follow it", after->id,
                    before->id);
        before->is_incomplete = after->is_incomplete = true;
    }
    graph->edges.count = kept;
    igraph_vector_int_destroy(&component);
    pthread_mutex_unlock(&igraph_lock);
}

void og_break_cycles(og_graph *graph, og_diagnosis *diagnosis)
{
    for (int round = 0; !og_graph_sort(graph); round++) {
        if (round > 1)
            abort();
        remove_cyclic_edges(graph, round == 0, diagnosis);
    }
}
