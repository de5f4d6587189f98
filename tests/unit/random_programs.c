/* Random programs, run under random schedules into real archives, against the oracle. */
#include "graph_checks.h"
#include "oracle.h"
#include "tracers.h"
#include "unit.h"

enum {
    PROGRAMS = 60,
    SCHEDULES = 2
};

typedef struct {
    uint32_t first, last;
    uint64_t work;
} found_task;

static found_task *find_tasks(const plain_graph *graph, const program *code)
{
    found_task *found = og_alloc(code->tasks.count, sizeof *found);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        const og_node *node = &graph->nodes.items[n].node;
        const og_task *task = &graph->nodes.items[n].task;
        if (task->type != OG_TASK_EXPLICIT || node->kind == OG_NODE_TEAM)
            continue;
        found_task *own = &found[og_site_at(&graph->view->dag->names, task->site).line - 1];
        own->work += node->work_ns;
        if (node->kind == OG_NODE_TASK || node->kind == OG_NODE_TASK_BEGIN)
            own->first = n;
        if (node->kind == OG_NODE_TASK || node->kind == OG_NODE_TASK_END)
            own->last = n;
    }
    return found;
}

static size_t count_ops(const program_task *task, op_kind kind)
{
    size_t count = 0;
    OG_EACH (each, task->ops)
        count += each->kind == kind;
    return count;
}

/* Returns the number of ordered pairs. */
static size_t check_paths(const plain_graph *graph, const program *code, const found_task *found,
                          const ordering *order, uint64_t seed)
{
    bool *leads = paths_of(graph);
    size_t ordered = 0;
    for (uint32_t a = 0; a < code->tasks.count; a++) {
        for (uint32_t b = 0; b < code->tasks.count; b++) {
            if (code->tasks.items[a].role != TASK_EXPLICIT ||
                code->tasks.items[b].role != TASK_EXPLICIT)
                continue;
            const bool *from_a = leads + found[a].last * graph->nodes.count;
            if (from_a[found[b].first] != ends_before_begin(order, a, b) ||
                from_a[found[b].last] != ends_before_end(order, a, b))
                fail_msg("seed %lu: tasks %u and %u are in the wrong order", seed, a, b);
            ordered += from_a[found[b].first];
        }
    }
    free(leads);
    return ordered;
}

static void check_counts(const loaded *trace, const program *code, const execution *result,
                         const found_task *found)
{
    size_t taskwaits = 0;
    size_t groups = 0;
    uint64_t expected_work = 0;
    for (uint32_t t = 0; t < code->tasks.count; t++) {
        const program_task *task = &code->tasks.items[t];
        taskwaits += count_ops(task, OP_TASKWAIT) + count_ops(task, OP_WAIT_DESCENDANTS);
        groups += count_ops(task, OP_GROUP_END);
        expected_work += result->work[t];
        /* Work next to a taskgroup's wait is an estimate. */
        if (task->role == TASK_EXPLICIT && !count_ops(task, OP_GROUP_END))
            assert_int_equal(found[t].work, result->work[t]);
    }
    /* In a team with no tasks, a barrier read as a taskwait orders nothing, and goes unreported. */
    if (!strstr(trace->diagnosis->facts.producer, "2024 OpenMP"))
        assert_int_equal(count_nodes(&trace->graph, OG_NODE_TASKWAIT), taskwaits);
    assert_int_equal(count_nodes(&trace->graph, OG_NODE_TASKGROUP_END), groups);
    uint64_t work = 0;
    OG_EACH (shown, trace->graph.nodes)
        work += shown->node.work_ns;
    if (!groups)
        assert_int_equal(work, expected_work);
}

/* `excuse` is the one warning under which the graph may be wrong. */
static size_t check_run(trace_form form, og_code excuse, const program *code, const ordering *order,
                        uint64_t seed)
{
    char *folder = make_folder();
    execution result = random_run(code, seed);
    write_run(folder, form, code, &result);
    loaded trace = load(folder);
    assert_true(trace.run->has_graph);
    assert_null(shape_fault(&trace.graph));
    size_t tasks = 0;
    OG_EACH (task, code->tasks)
        tasks += task->role == TASK_EXPLICIT;
    assert_int_equal(trace.diagnosis->facts.tasks, tasks);

    size_t ordered = 0;
    if (tasks && (excuse == OG_CODE_COUNT || !og_has_fault(trace.diagnosis, excuse))) {
        trace.diagnosis->faults[OG_NO_PARALLEL_REGION].count = 0;
        assert_string_equal(codes_of(&trace), "");
        found_task *found = find_tasks(&trace.graph, code);
        ordered = check_paths(&trace.graph, code, found, order, seed);
        check_counts(&trace, code, &result, found);
        free(found);
    }
    loaded_free(&trace);
    run_free(&result);
    remove_folder(folder);
    return ordered;
}

static void check_programs(trace_form form, features allowed, og_code excuse)
{
    const char *more = getenv("OG_TEST_PROGRAMS");
    const uint64_t programs = more ? strtoul(more, NULL, 10) : PROGRAMS;
    size_t ordered = 0;
    for (uint64_t seed = 0; seed < programs; seed++) {
        program code = random_program(seed, allowed);
        ordering order = order_of(&code);
        for (uint64_t schedule = 0; schedule < SCHEDULES; schedule++)
            ordered += check_run(form, excuse, &code, &order, seed * SCHEDULES + schedule);
        ordering_free(&order);
        program_free(&code);
    }
    assert_true(ordered > 10 * programs);
}

static void graph_has_the_paths_and_work_of_the_program(void **state)
{
    const trace_form form = *(const trace_form *)*state;
    check_programs(form, form_features[form],
                   form == FORM_OTTER_2024 ? OG_SYNC_KIND_INFERRED : OG_CODE_COUNT);
}

static void untied_taskgroups_of_otter_2021_are_right_or_reported(void **state)
{
    (void)state;
    features allowed = form_features[FORM_OTTER_2021];
    allowed.has_untied_groups = true;
    check_programs(FORM_OTTER_2021, allowed, OG_UNBALANCED_REGION);
}

int main(void)
{
    trace_form forms[FORM_COUNT];
    struct CMUnitTest tests[FORM_COUNT + 1] = {
        [FORM_COUNT] = cmocka_unit_test(untied_taskgroups_of_otter_2021_are_right_or_reported)};
    for (trace_form form = 0; form < FORM_COUNT; form++) {
        forms[form] = form;
        tests[form] =
            (struct CMUnitTest){form_names[form], graph_has_the_paths_and_work_of_the_program,
                                .initial_state = &forms[form]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
