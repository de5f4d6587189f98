/* Random MPI programs against an oracle that knows every pairing, and keeps a vector clock. */
#include "random_ranks.h"
#include "app/analysis.h"
#include "graph_checks.h"
#include "unit.h"

enum {
    PROGRAMS = 150
};

/* What precedes the start of each node, by the graph. */
static past *find_pasts(const plain_graph *graph)
{
    past *pasts = og_alloc(graph->nodes.count, sizeof *pasts);
    OG_EACH (node, graph->order) {
        const og_view_node *shown = &graph->nodes.items[*node];
        past after = pasts[*node];
        after.work[shown->task.process] += shown->node.work_ns;
        after.time += shown->node.work_ns;
        OG_EACH (edge, graph->edges) {
            if (edge->from == *node && og_edge_kinds[edge->kind].leaves_at_start)
                add_past(&pasts[edge->to], &pasts[*node]);
            else if (edge->from == *node)
                add_past(&pasts[edge->to], &after);
        }
    }
    return pasts;
}

/* A node may hold several stretches, if nothing comes in between them. */
static void check_stretches(const world *self, const plain_graph *graph)
{
    past *pasts = find_pasts(graph);
    size_t next[MAX_RANKS] = {0};
    for (size_t node = 0; node < graph->nodes.count; node++) {
        const uint32_t rank = graph->nodes.items[node].task.process;
        const uint64_t end = pasts[node].work[rank] + graph->nodes.items[node].node.work_ns;
        for (; next[rank] < self->stretches[rank].count; next[rank]++) {
            const past *expected = &self->stretches[rank].items[next[rank]];
            if (expected->work[rank] >= end)
                break;
            past found = pasts[node];
            found.time += expected->work[rank] - found.work[rank];
            found.work[rank] = expected->work[rank];
            assert_memory_equal(&found, expected, sizeof found);
        }
    }
    for (size_t rank = 0; rank < MAX_RANKS; rank++)
        assert_int_equal(next[rank], self->stretches[rank].count);
    free(pasts);
}

static void check_figures(const world *self, const og_run *run)
{
    og_analysis *measured = analyse(run, NULL, 0);
    uint64_t span = 0;
    for (uint32_t rank = 0; rank < self->run.ranks; rank++) {
        assert_int_equal(measured->stats->processes.items[rank].span_ns, self->pasts[rank].time);
        assert_int_equal(measured->stats->processes.items[rank].work_ns,
                         self->pasts[rank].work[rank]);
        span = OG_MAX(span, self->pasts[rank].time);
    }
    assert_int_equal(measured->stats->span_ns, span);
    assert_int_equal(og_predict_time(measured->stats->weights, OG_TRACED_THREADS, NULL), span);
    assert_int_equal(run->dag.usage.messages, self->messages);
    assert_int_equal(run->dag.usage.collectives, self->collectives);
    og_analysis_free(measured);
}

static void check_views(const loaded *trace)
{
    const og_view_request requests[] = {{.collapsing = OG_COLLAPSE_ALL},
                                        {.max_nodes = 20},
                                        {.collapsing = OG_COLLAPSE_RANKS},
                                        {.collapsing = OG_COLLAPSE_LINES, .max_nodes = 20}};
    for (size_t i = 0; i < OG_COUNT(requests); i++) {
        plain_graph view = view_of(trace, requests[i]);
        uint64_t mpi_ns = 0;
        for (uint32_t node = 0; node < view.nodes.count; node++)
            mpi_ns += og_get_sparse(&view.view->forest->mpi_ns, node);
        assert_int_equal(mpi_ns, trace->run->dag.usage.in_mpi_ns);
        assert_int_equal(view.order.count, view.nodes.count);
        plain_graph_free(&view);
    }
}

static void graph_has_the_order_and_times_of_the_program(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        char *folder = make_folder();
        world *self = write_random_ranks(folder, seed, 1000);
        loaded trace = load(folder);
        assert_string_equal(codes_of(&trace), "");
        assert_int_equal(trace.diagnosis->caveats.count, 0);
        check_stretches(self, &trace.graph);
        check_figures(self, trace.run);
        check_views(&trace);
        loaded_free(&trace);
        remove_folder(folder);
        world_free(self);
    }
}

/* A path that is longer than the run has an edge for which nobody waited. */
static void no_span_exceeds_the_elapsed_time(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        char *folder = make_folder();
        world_free(write_random_ranks(folder, PROGRAMS + seed, seed % 2 ? 100000 : 100000000));
        loaded trace = load(folder);
        const og_dag *dag = &trace.run->dag;
        og_analysis *measured = analyse(trace.run, NULL, 0);
        assert_in_range(measured->stats->span_ns, 1,
                        dag->usage.elapsed_ns + dag->axis.uncertainty_ns);
        og_analysis_free(measured);
        loaded_free(&trace);
        remove_folder(folder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graph_has_the_order_and_times_of_the_program),
        cmocka_unit_test(no_span_exceeds_the_elapsed_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
