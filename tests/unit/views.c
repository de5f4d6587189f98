/* Every view of a random graph is a DAG with the same sums, and within its budget. */
#include "base/threads.h"
#include "graph_checks.h"
#include "tracers.h"
#include "unit.h"
#include "view/collapse/loop_nest.h"
#include "view/labels.h"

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

/* Each node of the DAG is a member of the one node that shows it, if any does. */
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

static plain_graph checked_view(const loaded *trace, og_view_request request, sums expected)
{
    plain_graph view = view_of(trace, request);
    assert_members_add_up(&trace->graph, &view);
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
            task = og_task_at(graph->view->dag, task).parent;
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
        trace, (og_selection){.has_task = true, .task = og_task_at(&trace->run->dag, top).id},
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
        write_random_trace(folder, form, seed);
        loaded trace = load(folder);
        /* With a line of its own for each task, nothing would merge. */
        OG_EACH (site, trace.run->dag.names.sites)
            site->line %= 1 + seed % 2;
        check_graph(&trace, &random);
        loaded_free(&trace);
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

/* Each letter is a step: its statement in the alphabet is its number of tasks. Returns the
 * collapsed nodes, in order, as the siblings of each task and the iterations of each wait. */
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
    expect_collapsed("abbbabbb", OG_COLLAPSE_ALL, "1w2 2w3 ");
}

/* Each character is a step. The nest is spelled as in "a(b(c)2-3)4". */
static void expect_nest(const char *steps, bool is_loose, const char *expected)
{
    const uint32_t count = (uint32_t)strlen(steps);
    uint64_t *keys = og_alloc(count, sizeof *keys);
    uint8_t *overhangs = og_alloc(count, sizeof *overhangs);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (unsigned char)steps[i];
    og_loop_nest nest;
    assert_true(og_find_loop_nest(&nest, (og_steps){keys, overhangs, count}, is_loose));
    og_writer found = {0};
    char *letters = og_alloc(nest.statements.count, 1);
    for (uint32_t step = 0; step < count; step++)
        letters[nest.statement_of[step]] = steps[step];
    for (uint32_t statement = 0; statement < nest.statements.count;) {
        OG_EACH (loop, nest.loops)
            if (loop->statements.first == statement)
                og_put(&found, "(");
        og_put_bytes(&found, &letters[statement++], 1);
        for (size_t i = nest.loops.count; i-- > 0;) {
            const og_nested_loop *loop = &nest.loops.items[i];
            if (loop->statements.end == statement)
                og_put_format(&found, ")%u", loop->iterations.min);
            if (loop->statements.end == statement && loop->iterations.min != loop->iterations.max)
                og_put_format(&found, "-%u", loop->iterations.max);
        }
    }
    assert_string_equal(og_writer_text(&found), expected);
    og_writer_finish(&found);
    free(letters);
    og_loop_nest_free(&nest);
    free(keys);
    free(overhangs);
}

#define TEN_A "aaaaaaaaaa"
#define LONG "bcdefghijklmnopqrstuvwxyz"

static void loops_are_found_inside_each_other(void **state)
{
    (void)state;
    expect_nest("xabbbcabbbcy", false, "x(a(b)3c)2y");
    expect_nest("abbcabbbc", false, "a(b)2ca(b)3c");
    expect_nest("A" LONG LONG LONG "Z", false, "A(" LONG ")3Z");
    /* An iteration that begins with a loop, and one whose first step is like the step before it. */
    expect_nest(TEN_A TEN_A TEN_A TEN_A TEN_A LONG TEN_A TEN_A TEN_A TEN_A TEN_A LONG, false,
                "((a)50" LONG ")2");
    expect_nest("b" LONG LONG LONG, false, "b(" LONG ")3");
}

static void loose_iterations_may_differ_in_their_inner_loops(void **state)
{
    (void)state;
    expect_nest("abbcabbbc", true, "(a(b)2-3c)2");
    expect_nest("abcabbbcabc", true, "(a(b)1-3c)3");
    /* Output now and then: twice in three runs of the time steps. */
    expect_nest(LONG LONG "E" LONG LONG LONG "E" LONG "Z", true, "((" LONG ")1-3E)2-3Z");
    expect_nest(LONG LONG "E" LONG LONG "E" LONG LONG "Z", true, "((" LONG ")2E)2-3Z");
}

#define USUAL "abcdefghij"
#define OTHER "abYdefghij"
#define RARE "abcdeXfghij"

static void a_step_that_few_iterations_have_keeps_its_place_in_them(void **state)
{
    (void)state;
    expect_nest("A" USUAL USUAL RARE USUAL USUAL USUAL RARE USUAL RARE USUAL "Z", true,
                "A(" RARE ")3-10Z");
    /* One in the statement of another, and a last iteration that ends early. */
    expect_nest("A" USUAL USUAL OTHER USUAL OTHER USUAL OTHER USUAL "abcZ", true,
                "A(abcYdefghij)3-9Z");
}

/* The Fibonacci word has repeats of every scale, and nearly repeats everywhere. */
static void a_long_irregular_sequence_keeps_its_steps(void **state)
{
    (void)state;
    enum {
        COUNT = 100000
    };
    uint64_t *keys = og_alloc(COUNT, sizeof *keys);
    uint8_t *overhangs = og_alloc(COUNT, sizeof *overhangs);
    keys[1] = 1;
    for (uint32_t length = 2, before = 1, i = 2; i < COUNT; i++) {
        if (i == length + before) {
            before = length;
            length = i;
        }
        keys[i] = keys[i - length];
    }
    for (int is_loose = 0; is_loose < 2; is_loose++) {
        og_loop_nest nest;
        assert_true(og_find_loop_nest(&nest, (og_steps){keys, overhangs, COUNT}, is_loose));
        uint32_t *first_steps = og_alloc_none(nest.statements.count);
        for (uint32_t step = 0; step < COUNT; step++) {
            if (first_steps[nest.statement_of[step]] == OG_NONE)
                first_steps[nest.statement_of[step]] = step;
            assert_int_equal(keys[step], keys[first_steps[nest.statement_of[step]]]);
        }
        free(first_steps);
        og_loop_nest_free(&nest);
    }
    free(keys);
    free(overhangs);
}

/* A step has one task of a line, perhaps with a child that only a later wait joins. */
static void annotate_step(annotator *run, uint64_t *task, uint64_t kind)
{
    dice shape = dice_from(kind);
    annotate_leaf(run, 0, ++*task, 1 + roll(&shape, 50), 10);
    if (roll(&shape, 4) == 0) {
        annotate_leaf(run, *task, *task + 1, 3, 10);
        ++*task;
    }
    annotate_wait(run, 0, roll(&shape, 2) == 0, "discrete");
}

static void views_of_random_nests_keep_dag_and_sums(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        dice random = dice_from(seed);
        char *folder = make_folder();
        annotator run = annotate_root(folder);
        uint64_t task = 0;
        /* A walk through twenty kinds of step, which turns back at some of them. */
        for (uint32_t step = 0, kind = 0; step < 120; step++) {
            annotate_step(&run, &task, seed * 100 + kind);
            dice turn = dice_from(seed + kind);
            if (roll(&turn, 4) == 0 && roll(&random, 2))
                kind -= roll(&turn, kind + 1);
            else
                kind = (kind + 1) % 20;
        }
        annotate_finish(&run);
        loaded trace = load(folder);
        for (unsigned choice = 0; choice < 4; choice++) {
            const og_view_request request = {.collapsing = OG_COLLAPSE_ALL + choice % 2,
                                             .max_nodes = choice < 2 ? 0 : 20};
            plain_graph view = checked_view(&trace, request, sums_of(&trace.graph));
            plain_graph_free(&view);
        }
        loaded_free(&trace);
        remove_folder(folder);
    }
}

static bool has_label_with(const loaded *trace, og_collapsing collapsing, const char *words)
{
    plain_graph view = view_of(trace, (og_view_request){.collapsing = collapsing});
    og_writer labels = {0};
    OG_EACH (shown, view.nodes)
        og_put_label(&labels, view.view, shown);
    const bool is_found = strstr(og_writer_text(&labels), words);
    og_writer_finish(&labels);
    plain_graph_free(&view);
    return is_found;
}

/* The DAG borrows its names from the model, so the new one is added there. */
static void set_function(og_run *run, uint32_t node, const char *name)
{
    og_names *names = &run->model->names;
    const uint32_t text = og_string_add(&names->strings, name, strlen(name));
    og_set_sparse(&run->dag.function, node, og_site_intern(names, og_site_named(text)) + 1);
    run->dag.names = *names;
}

static void merged_tasks_name_a_function_only_if_all_run_it(void **state)
{
    annotator run = annotate_root(*state);
    annotate_leaf(&run, 0, 1, 1, 10);
    annotate_leaf(&run, 0, 2, 1, 10);
    annotate_finish(&run);
    loaded trace = load(*state);
    og_dag *dag = &trace.run->dag;
    OG_EACH (site, dag->names.sites)
        site->label = OG_NONE;
    const uint32_t last = og_node_count(&dag->forest) - 1;
    set_function(trace.run, last - 1, "dgemm");
    set_function(trace.run, last, "dgemm");
    assert_true(has_label_with(&trace, OG_COLLAPSE_ALL, "x2\nruns dgemm\n"));
    set_function(trace.run, last, "dtrsm");
    assert_false(has_label_with(&trace, OG_COLLAPSE_ALL, "runs"));
    assert_true(has_label_with(&trace, 0, "\nruns dtrsm\n"));
    loaded_free(&trace);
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

/* Threads hash and add up a range of nodes each, and here every subtree crosses a range's end. */
static void large_subtrees_merge_only_if_all_their_leaves_match(void **state)
{
    enum {
        PARENTS = 3,
        LEAVES = OG_RANGE_LENGTH
    };
    annotator run = annotate_root(*state);
    for (uint64_t parent = 1; parent <= PARENTS; parent++) {
        annotate_create(&run, 0, parent, "", 1);
        annotate_start(&run, parent);
        for (uint64_t leaf = 1; leaf <= LEAVES; leaf++) {
            const bool differs = parent == PARENTS && leaf == LEAVES;
            annotate_leaf(&run, parent, parent * LEAVES + leaf, differs ? 3 : 2, 10);
        }
        annotate_end(&run, parent);
    }
    annotate_finish(&run);
    loaded trace = load(*state);
    plain_graph view = checked_view(&trace, (og_view_request){.collapsing = OG_COLLAPSE_ALL},
                                    sums_of(&trace.graph));
    const uint32_t expected[] = {2 * LEAVES, LEAVES - 1, 1};
    size_t found = 0;
    assert_int_equal(count_nodes(&view, OG_NODE_TASK), OG_COUNT(expected));
    OG_EACH (shown, view.nodes)
        if (shown->node.kind == OG_NODE_TASK && found < OG_COUNT(expected))
            assert_int_equal(shown->summary.count, expected[found++]);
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
        cmocka_unit_test(loops_are_found_inside_each_other),
        cmocka_unit_test(loose_iterations_may_differ_in_their_inner_loops),
        cmocka_unit_test(a_step_that_few_iterations_have_keeps_its_place_in_them),
        cmocka_unit_test(a_long_irregular_sequence_keeps_its_steps),
        cmocka_unit_test(views_of_random_nests_keep_dag_and_sums),
        IN_FOLDER(merged_tasks_name_a_function_only_if_all_run_it),
        IN_FOLDER(a_diamond_of_dependences_stays_one),
        IN_FOLDER(large_subtrees_merge_only_if_all_their_leaves_match),
        IN_FOLDER(folding_spends_its_budget_on_the_heaviest),
        IN_FOLDER(the_critical_path_is_folded_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
