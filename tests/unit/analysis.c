/* Span, gains, predictions and comparisons of random programs, against brute force. */
#include "app/analysis.h"
#include "analysis/compare/compare.h"
#include "analysis/what_if.h"
#include "graph_checks.h"
#include "tracers.h"
#include "unit.h"

enum {
    PROGRAMS = 60
};

static loaded load_run(trace_form form, const program *code, uint64_t seed)
{
    char *folder = make_folder();
    execution result = random_run(code, seed);
    write_run(folder, form, code, &result);
    loaded trace = load(folder);
    run_free(&result);
    remove_folder(folder);
    return trace;
}

/* Relaxes every edge until nothing changes. */
static uint64_t longest_path(const plain_graph *graph, const og_weights *weights)
{
    uint64_t *start = og_alloc(graph->nodes.count, sizeof *start);
    uint64_t longest = 0;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        OG_EACH (edge, graph->edges) {
            uint64_t delay = og_get(&weights->work_ns, edge->from);
            if (edge->kind == OG_EDGE_SPAWN)
                delay = og_get(&weights->offset_ns, og_strand_of(graph->view->forest, edge->to));
            else if (graph->nodes.items[edge->from].node.kind == OG_NODE_TEAM)
                delay = og_get(&weights->longest_ns, edge->from);
            const uint64_t time = start[edge->from] + delay;
            has_changed = has_changed || time > start[edge->to];
            start[edge->to] = OG_MAX(start[edge->to], time);
            longest = OG_MAX(longest, time);
        }
    }
    free(start);
    return longest;
}

static void check_stats(const og_stats *stats, const og_advice *advice, const plain_graph *graph)
{
    assert_int_equal(stats->span_ns, longest_path(graph, stats->weights));
    uint64_t work = 0;
    uint64_t span = 0;
    OG_EACH (row, stats->constructs) {
        work += row->work_ns;
        span += row->span_ns;
    }
    assert_int_equal(work, stats->work_ns);
    assert_int_equal(span, stats->span_ns);
    OG_EACH (predicted, advice->predictions.each) {
        const uint64_t share = stats->work_ns / predicted->cores;
        assert_in_range(predicted->time_ns, OG_MAX(share, span), share + span);
    }
    assert_int_equal(OG_LAST(advice->predictions.each).time_ns, span);
}

static void span_gains_and_predictions_are_right(void **state)
{
    (void)state;
    static const uint64_t cores[] = {1, 2, 3, 8, 1000};
    for (uint64_t seed = 0; seed < 2 * (uint64_t)PROGRAMS; seed++) {
        const trace_form form = seed % 2 ? FORM_OTTER_02 : FORM_GRAPH_2024;
        program code = random_program(seed, form_features[form]);
        loaded trace = load_run(form, &code, seed);
        og_analysis *traced = analyse(trace.run, cores, OG_COUNT(cores));
        check_stats(traced->stats, traced->advice, &trace.graph);
        const og_gain *gain = &traced->advice->gains.items[seed / 2 % traced->advice->gains.count];
        og_weights faster = og_traced_weights(&trace.run->dag);
        assert_true(og_speed_up(&faster, gain->name, 1e30));
        assert_int_equal(traced->stats->span_ns - gain->gain_ns,
                         longest_path(&trace.graph, &faster));
        /* Nothing above has changed the DAG. */
        check_stats(traced->stats, traced->advice, &trace.graph);
        og_weights_free(&faster);
        og_analysis_free(traced);
        loaded_free(&trace);
        program_free(&code);
    }
}

static bool differ(const loaded *old, const loaded *new)
{
    char *difference = og_first_difference(&old->run->dag, &new->run->dag);
    const bool is_different = difference != NULL;
    free(difference);
    return is_different;
}

static void schedule_and_producer_do_not_change_the_shape(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        program code = random_program(seed, form_features[FORM_SCOREP]);
        loaded old = load_run(FORM_OTTER_02, &code, 1);
        loaded new = load_run(FORM_SCOREP, &code, 2);
        assert_false(differ(&old, &new));
        loaded_free(&old);
        loaded_free(&new);
        program_free(&code);
    }
}

/* Returns whether the task could be changed in that way. */
static bool change(program *code, program_task *task, uint32_t way)
{
    if (task->role != TASK_EXPLICIT)
        return false;
    if (way == 0) {
        OG_PUSH(task->ops, (op){OP_TASKWAIT, 0, 0});
    } else if (way == 1) {
        const uint32_t parent = (uint32_t)(task - code->tasks.items);
        const uint32_t child = program_add_task(code, TASK_EXPLICIT, parent);
        OG_PUSH(code->tasks.items[parent].ops, (op){OP_CREATE, child, 0});
    } else if (task->depends_on != OG_NONE) {
        task->depends_on = OG_NONE;
    } else {
        return false;
    }
    return true;
}

static void any_change_to_a_program_changes_the_shape(void **state)
{
    (void)state;
    size_t changed[3] = {0};
    for (uint64_t seed = 0; seed < 3 * (uint64_t)PROGRAMS; seed++) {
        dice random = dice_from(seed);
        const trace_form form = seed % 2 ? FORM_OTTER_02 : FORM_GRAPH_2024;
        program code = random_program(seed, form_features[form]);
        loaded old = load_run(form, &code, 1);
        if (change(&code, &code.tasks.items[roll(&random, (uint32_t)code.tasks.count)], seed % 3)) {
            loaded new = load_run(form, &code, 1);
            assert_true(differ(&old, &new) && differ(&new, &old));
            changed[seed % 3]++;
            loaded_free(&new);
        }
        loaded_free(&old);
        program_free(&code);
    }
    assert_true(changed[0] > 5 && changed[1] > 5 && changed[2] > 5);
}

/* A greedy schedule of some of these programs is longer on more cores. */
static void predicted_speed_ups_never_drop(void **state)
{
    (void)state;
    static const uint64_t cores[] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        program code = random_program(seed, form_features[FORM_OTTER_02]);
        loaded trace = load_run(FORM_OTTER_02, &code, 1);
        og_weights weights = og_traced_weights(&trace.run->dag);
        og_predictions predicted = og_predict(&weights, cores, OG_COUNT(cores));
        double last = 1;
        OG_EACH (each, predicted.each) {
            assert_true(each->speedup >= last);
            last = each->speedup;
        }
        free(predicted.each.items);
        og_weights_free(&weights);
        loaded_free(&trace);
        program_free(&code);
    }
}

static void percentiles_are_by_nearest_rank(void **state)
{
    (void)state;
    static const uint64_t counts[] = {1, 2, 3, 20, 21, 1000};
    for (size_t i = 0; i < 2 * OG_COUNT(counts); i++) {
        /* The length of rank r is 100 + r / alike, and the ranks come shuffled. */
        const uint64_t count = counts[i / 2];
        const uint64_t alike = i % 2 ? 7 : 1;
        char *folder = make_folder();
        annotator run = annotate_root(folder);
        for (uint64_t task = 1; task <= count; task++)
            annotate_leaf(&run, 0, task, 1, 100 + task * 613 % count / alike);
        annotate_finish(&run);
        loaded trace = load(folder);
        og_analysis *traced = analyse(trace.run, NULL, 0);
        const og_row *row = traced->stats->constructs.items;
        assert_int_equal(row->count, count);
        assert_int_equal(row->min_ns, 100);
        assert_int_equal(row->median_ns, 100 + ((count + 1) / 2 - 1) / alike);
        assert_int_equal(row->p95_ns, 100 + ((count * 95 + 99) / 100 - 1) / alike);
        assert_int_equal(row->max_ns, 100 + (count - 1) / alike);
        og_analysis_free(traced);
        loaded_free(&trace);
        remove_folder(folder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(span_gains_and_predictions_are_right),
        cmocka_unit_test(predicted_speed_ups_never_drop),
        cmocka_unit_test(percentiles_are_by_nearest_rank),
        cmocka_unit_test(schedule_and_producer_do_not_change_the_shape),
        cmocka_unit_test(any_change_to_a_program_changes_the_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
