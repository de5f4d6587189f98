/* Every view of a random graph is a DAG with the same sums, and within its budget. */
#include "graph_checks.h"
#include "tracers.h"
#include "unit.h"

enum {
    PROGRAMS = 25
};

typedef struct {
    uint64_t tasks, work;
} sums;

static sums sums_of(const plain_graph *graph)
{
    sums total = {0};
    for (size_t n = 0; n < graph->nodes.count; n++) {
        total.tasks += graph->nodes.items[n].summary.tasks;
        total.work += graph->nodes.items[n].node.work_ns;
    }
    return total;
}

/* Also holds every node to be reached from the one that it hangs from. */
static void assert_is_dag(const plain_graph *view)
{
    assert_int_equal(view->order.count, view->nodes.count);
    uint32_t *rank = og_alloc(view->nodes.count, sizeof *rank);
    for (uint32_t i = 0; i < view->order.count; i++)
        rank[view->order.items[i]] = i;
    OG_EACH (edge, view->edges)
        assert_true(rank[edge->from] < rank[edge->to]);
    bool *leads = paths_of(view);
    for (uint32_t n = 0; n < view->nodes.count; n++)
        if (view->nodes.items[n].node.up != OG_NONE)
            assert_true(leads[view->nodes.items[n].node.up * view->nodes.count + n]);
    free(leads);
    free(rank);
}

/* Each node of the store is a member of the one node that shows it, if any does. */
static void assert_members_add_up(const plain_graph *whole, const plain_graph *view)
{
    bool *is_taken = og_alloc(whole->nodes.count, sizeof *is_taken);
    for (uint32_t n = 0; n < view->nodes.count; n++) {
        const og_ranges members = og_members_of(view->view, n);
        sums total = {0};
        OG_EACH (range, members) {
            for (uint32_t member = range->first; member < range->end; member++) {
                assert_false(is_taken[member]);
                is_taken[member] = true;
                total.tasks += whole->nodes.items[member].summary.tasks;
                total.work += whole->nodes.items[member].node.work_ns;
            }
        }
        assert_int_equal(total.tasks, view->nodes.items[n].summary.tasks);
        assert_int_equal(total.work, view->nodes.items[n].node.work_ns);
        free(members.items);
    }
    free(is_taken);
}

static void assert_igraph_holds(const plain_graph *view)
{
    const igraph_t *graph = &view->view->graph;
    assert_int_equal(igraph_vcount(graph), view->nodes.count);
    assert_int_equal(igraph_ecount(graph), view->edges.count);
    for (uint32_t n = 0; n < view->nodes.count; n++) {
        const og_view_node *shown = &view->nodes.items[n];
        assert_string_equal(VAS(graph, "kind", n), og_node_kinds[shown->node.kind].name);
        assert_int_equal((uint64_t)VAN(graph, "work_ns", n), shown->node.work_ns);
        assert_int_equal((uint64_t)VAN(graph, "tasks", n), shown->summary.tasks);
        assert_int_equal(VAB(graph, "critical", n), shown->is_critical);
    }
    for (uint32_t e = 0; e < view->edges.count; e++)
        assert_string_equal(EAS(graph, "kind", e), og_edge_kinds[view->edges.items[e].kind].name);
}

static plain_graph checked_view(const loaded *trace, og_view_request request, sums expected)
{
    plain_graph view = view_of(trace, request);
    assert_members_add_up(&trace->graph, &view);
    if (view.view != trace->graph.view)
        assert_igraph_holds(&view);
    assert_int_equal(sums_of(&view).tasks, expected.tasks);
    assert_int_equal(sums_of(&view).work, expected.work);
    if (request.kind != OG_VIEW_CONSTRUCTS)
        assert_is_dag(&view);
    if (request.max_nodes)
        assert_in_range(view.nodes.count, 1, request.max_nodes);
    if (!count_edges(&trace->graph, OG_EDGE_DEPEND))
        assert_int_equal(view.view->dropped_edges, 0);
    return view;
}

static void check_every_option(const loaded *trace, og_selection selection, sums expected)
{
    static const uint64_t budgets[] = {0, 20, 33};
    for (unsigned choice = 0; choice < 3 * 4 * 3 * 3; choice++) {
        const og_view_request request = {selection, choice % 3, choice / 3 % 4, choice / 12 % 3,
                                         .max_nodes = budgets[choice / 36]};
        plain_graph view = checked_view(trace, request, expected);
        plain_graph_free(&view);
    }
}

static sums sums_below(const plain_graph *graph, uint32_t top)
{
    sums total = {0};
    for (size_t n = 0; n < graph->nodes.count; n++) {
        uint32_t task = graph->nodes.items[n].node.task;
        while (task != OG_NONE && task != top)
            task = og_task_at(graph->view->store, task).parent;
        total.tasks += task == top ? graph->nodes.items[n].summary.tasks : 0;
        total.work += task == top ? graph->nodes.items[n].node.work_ns : 0;
    }
    return total;
}

static void check_graph(const loaded *trace, dice *random)
{
    const plain_graph *graph = &trace->graph;
    check_every_option(trace, (og_selection){0}, sums_of(graph));
    const uint32_t top = graph->nodes.items[roll(random, (uint32_t)graph->nodes.count)].node.task;
    check_every_option(
        trace, (og_selection){.has_task = true, .task = og_task_at(&trace->run->store, top).id},
        sums_below(graph, top));
}

static void views_of_random_programs_keep_dag_and_sums(void **state)
{
    (void)state;
    const trace_form forms[] = {FORM_OTTER_02, FORM_OTTER_SERIAL, FORM_GRAPH_2024};
    for (uint64_t seed = 0; seed < PROGRAMS * OG_COUNT(forms); seed++) {
        const trace_form form = forms[seed % OG_COUNT(forms)];
        dice random = dice_from(seed);
        char *folder = make_folder();
        program code = random_program(seed, form_features[form]);
        execution result = random_run(&code, seed);
        write_run(folder, form, &code, &result);
        loaded trace = load(folder);
        /* With a line of its own for each task, nothing would merge. */
        OG_EACH (site, trace.run->store.names.sites)
            site->line %= 1 + seed % 2;
        check_graph(&trace, &random);
        loaded_free(&trace);
        run_free(&result);
        program_free(&code);
        remove_folder(folder);
    }
}

/* Few kinds of step, so that loops arise, with dependences between any two tasks. */
static void views_of_random_loops_keep_dag_and_sums(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        dice random = dice_from(seed);
        char *folder = make_folder();
        annotator run = annotate_root(folder);
        uint64_t task = 0;
        const uint32_t period = 1 + roll(&random, 3);
        for (uint32_t step = 0; step < 20; step++) {
            dice shape = dice_from(seed * 100 + (roll(&random, 8) ? step % period : 50));
            for (uint32_t width = 1 + roll(&shape, 3); width; width--) {
                annotate_leaf(&run, 0, ++task, 1 + roll(&shape, 2), 1 + roll(&random, 1000));
                if (roll(&shape, 3) == 0) {
                    annotate_leaf(&run, task, task + 1, 3, 10);
                    task++;
                }
                if (seed % 2 && task > 4 && roll(&random, 2))
                    annotate_dependence(&run, task - 2 - roll(&random, 3), task);
            }
            annotate_wait(&run, 0, roll(&shape, 3) == 0, "discrete");
        }
        annotate_finish(&run);
        loaded trace = load(folder);
        check_graph(&trace, &random);
        loaded_free(&trace);
        remove_folder(folder);
    }
}

/* Each letter is a step: its place in the alphabet is its number of tasks. Returns the collapsed
 * nodes, in order, as the siblings of each task and the rounds of each wait. */
static void expect_collapsed(const char *steps, og_collapsing collapsing, const char *expected)
{
    char *folder = make_folder();
    annotator run = annotate_root(folder);
    uint64_t task = 0;
    for (const char *step = steps; *step; step++) {
        for (int i = 'a'; i <= *step; i++)
            annotate_leaf(&run, 0, ++task, 1, 10);
        annotate_wait(&run, 0, false, "discrete");
    }
    annotate_finish(&run);
    loaded trace = load(folder);
    plain_graph view =
        checked_view(&trace, (og_view_request){.collapsing = collapsing}, sums_of(&trace.graph));
    og_writer found = {0};
    OG_EACH (n, view.order) {
        const og_node_kind kind = view.nodes.items[*n].node.kind;
        if (kind == OG_NODE_TASK || kind == OG_NODE_TASKWAIT)
            og_put_format(&found, kind == OG_NODE_TASK ? "%u" : "w%u ",
                          view.nodes.items[*n].summary.times);
    }
    assert_string_equal(og_writer_text(&found), expected);
    og_writer_finish(&found);
    plain_graph_free(&view);
    loaded_free(&trace);
    remove_folder(folder);
}

static void steps_merge_only_if_they_have_one_shape(void **state)
{
    (void)state;
    expect_collapsed("cccc", OG_COLLAPSE_ALL, "3w4 ");
    expect_collapsed("ccc", OG_COLLAPSE_SIBLINGS, "3w1 3w1 3w1 ");
    expect_collapsed("accb", OG_COLLAPSE_ALL, "1w1 3w2 2w1 ");
    expect_collapsed("bcbcbcb", OG_COLLAPSE_ALL, "2w3 3w3 2w1 ");
    expect_collapsed("accb", OG_COLLAPSE_LOOSELY, "3w4 ");
}

static void a_diamond_of_dependences_stays_one(void **state)
{
    annotator run = annotate_root(*state);
    for (uint64_t task = 1; task <= 4; task++)
        annotate_leaf(&run, 0, task, 1, 10);
    for (uint64_t middle = 2; middle <= 3; middle++) {
        annotate_dependence(&run, 1, middle);
        annotate_dependence(&run, middle, 4);
    }
    annotate_finish(&run);
    loaded trace = load(*state);
    plain_graph view = checked_view(&trace, (og_view_request){.collapsing = OG_COLLAPSE_ALL},
                                    sums_of(&trace.graph));
    assert_int_equal(count_nodes(&view, OG_NODE_TASK), 3);
    assert_int_equal(view.nodes.items[3].summary.count, 2);
    plain_graph_free(&view);
    loaded_free(&trace);
}

static void folding_spends_its_budget_on_the_heaviest(void **state)
{
    enum {
        TASKS = 100,
        BUDGET = 30
    };
    annotator run = annotate_root(*state);
    for (uint32_t task = 1; task <= TASKS; task++)
        annotate_leaf(&run, 0, task, task, 1000 * (uint64_t)(1 + task * 37 % TASKS));
    annotate_finish(&run);
    loaded trace = load(*state);
    plain_graph view =
        checked_view(&trace, (og_view_request){.max_nodes = BUDGET}, sums_of(&trace.graph));
    assert_int_equal(view.nodes.count, BUDGET);
    assert_int_equal(count_nodes(&view, OG_NODE_GROUP), 1);
    OG_EACH (shown, view.nodes)
        if (shown->node.kind == OG_NODE_TASK)
            assert_true(shown->node.work_ns > 1000ULL * (TASKS - (BUDGET - 3)));
    plain_graph_free(&view);
    loaded_free(&trace);
}

static void the_critical_path_is_folded_last(void **state)
{
    annotator run = annotate_root(*state);
    annotate_leaf(&run, 0, 1, 1, 5000);
    /* Each of these holds more work than that task, but spreads it over children. */
    for (uint32_t parent = 100; parent < 3000; parent += 100) {
        annotate_create(&run, 0, parent, "", parent);
        annotate_start(&run, parent);
        for (uint32_t child = parent + 1; child < parent + 20; child++)
            annotate_leaf(&run, parent, child, child, 1000);
        annotate_end(&run, parent);
    }
    annotate_finish(&run);
    loaded trace = load(*state);
    plain_graph view =
        checked_view(&trace, (og_view_request){.max_nodes = 20}, sums_of(&trace.graph));
    size_t critical = 0;
    OG_EACH (shown, view.nodes) {
        critical += shown->is_critical;
        assert_false(shown->is_critical && shown->node.kind == OG_NODE_GROUP);
    }
    assert_int_equal(critical, 3);
    plain_graph_free(&view);
    loaded_free(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_of_random_programs_keep_dag_and_sums),
        cmocka_unit_test(views_of_random_loops_keep_dag_and_sums),
        cmocka_unit_test(steps_merge_only_if_they_have_one_shape),
        IN_FOLDER(a_diamond_of_dependences_stays_one),
        IN_FOLDER(folding_spends_its_budget_on_the_heaviest),
        IN_FOLDER(the_critical_path_is_folded_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
