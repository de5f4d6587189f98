/* Each fault gets its code and no other, and --recover still gives a DAG. */
#include "base/threads.h"
#include "graph_checks.h"
#include "tracers.h"
#include "unit.h"

static loaded expect(const char *folder, const char *codes)
{
    loaded trace = load(folder);
    assert_string_equal(codes_of(&trace), codes);
    assert_true(trace.run->has_graph);
    assert_null(shape_fault(&trace.graph));
    return trace;
}

static void expect_tasks(const char *folder, const char *codes, uint64_t tasks, uint64_t incomplete)
{
    loaded trace = expect(folder, codes);
    assert_int_equal(trace.diagnosis->facts.tasks, tasks);
    assert_int_equal(trace.diagnosis->incomplete_tasks, incomplete);
    loaded_free(&trace);
}

static void task_that_is_never_created_is_kept(void **state)
{
    annotator run = annotate_root(*state);
    annotate_start(&run, 7);
    annotate_leaf(&run, 7, 8, 1, 10);
    annotate_end(&run, 7);
    annotate_finish(&run);
    expect_tasks(*state, "unknown-task", 2, 1);
}

/* Two tasks with one event between them, which `annotate_odd` writes. */
static void expect_no_guess(const char *folder, void (*annotate_odd)(annotator *run),
                            const char *place)
{
    annotator run = annotate_root(folder);
    annotate_leaf(&run, 0, 1, 1, 10);
    annotate_odd(&run);
    annotate_leaf(&run, 0, 2, 1, 10);
    annotate_finish(&run);
    loaded trace = expect(folder, "unknown-meaning");
    assert_string_equal(trace.diagnosis->faults[OG_UNKNOWN_MEANING].places.items[0], place);
    assert_int_equal(count_nodes(&trace.graph, OG_NODE_TASKWAIT), 0);
    assert_in_range(work_of(&trace.graph, 0), 1, 20);
    assert_true(trace.run->dag.lacks_links);
    loaded_free(&trace);
}

static void wait_in_mode_3(annotator *run)
{
    annotate_mode(run, 0, 3);
    run->time += 1000;
    annotate_wait(run, 0, false, "leave");
}

static void wait_in_a_mode_that_is_text(annotator *run)
{
    archive_text(run->out, "sync_mode", "yield");
    annotate_wait(run, 0, false, "discrete");
}

static void write_event_of_new_type(annotator *run)
{
    archive_text(run->out, "event_type", "task_suspend");
    archive_number(run->out, "encountering_task_id", 0);
    OTF2_EvtWriter_Enter(archive_events(run->out, 0), run->out->attributes, run->time++,
                         OTF2_UNDEFINED_REGION);
}

static void unknown_sync_mode_joins_nothing(void **state)
{
    expect_no_guess(*state, wait_in_mode_3, "location 0: sync_mode is 3");
}

static void sync_mode_of_another_type_joins_nothing(void **state)
{
    expect_no_guess(*state, wait_in_a_mode_that_is_text, "location 0: sync_mode cannot be read");
}

static void unknown_event_type_is_reported(void **state)
{
    expect_no_guess(*state, write_event_of_new_type, "location 0: event_type is \"task_suspend\"");
}

static void task_created_twice_counts_once(void **state)
{
    annotator run = annotate_root(*state);
    annotate_leaf(&run, 0, 1, 1, 10);
    annotate_leaf(&run, 0, 1, 1, 10);
    annotate_finish(&run);
    expect_tasks(*state, "duplicate-task", 1, 1);
}

static void task_ended_twice_is_a_duplicate(void **state)
{
    annotator run = annotate_root(*state);
    annotate_leaf(&run, 0, 1, 1, 10);
    annotate_end(&run, 1);
    annotate_finish(&run);
    expect_tasks(*state, "duplicate-task", 1, 1);
}

static void tasks_that_never_start_or_end_are_unfinished(void **state)
{
    annotator run = annotate_root(*state);
    annotate_create(&run, 0, 1, "", 1);
    annotate_create(&run, 0, 2, "", 1);
    annotate_start(&run, 2);
    annotate_finish(&run);
    expect_tasks(*state, "unfinished-task", 2, 2);
}

static void start_before_creation_is_reversed_time(void **state)
{
    annotator run = annotate_root(*state);
    annotate_start(&run, 1);
    annotate_end(&run, 1);
    annotate_create(&run, 0, 1, "", 1);
    annotate_finish(&run);
    expect_tasks(*state, "time-reversed", 1, 0);
}

static void tasks_that_create_each_other_are_a_cycle(void **state)
{
    annotator run = annotate_root(*state);
    annotate_create(&run, 1, 2, "", 1);
    annotate_create(&run, 2, 1, "", 1);
    annotate_finish(&run);
    expect_tasks(*state, "cycle unfinished-task time-reversed", 2, 2);
}

static void cycle_loses_only_the_edge_that_the_run_contradicts(void **state)
{
    annotator run = annotate_root(*state);
    for (uint64_t task = 1; task <= 4; task++) {
        annotate_leaf(&run, 0, task, 1, 10);
        annotate_dependence(&run, task, task == 4 ? 4 : task % 3 + 1);
    }
    annotate_finish(&run);
    loaded trace = expect(*state, "cycle");
    /* 1 > 2 > 3 stay; 3 > 1 and 4 > 4 go. */
    assert_int_equal(count_edges(&trace.graph, OG_EDGE_DEPEND), 2);
    loaded_free(&trace);
}

/* Each task depends on the two that are created after it, and so runs after them. */
static loaded load_backward_chain(uint64_t tasks, uint64_t extra_before, uint64_t extra_after,
                                  const char *codes)
{
    char *folder = make_folder();
    annotator run = annotate_root(folder);
    for (uint64_t task = 1; task <= tasks; task++)
        annotate_create(&run, 0, task, "", 1);
    for (uint64_t task = tasks; task > 0; task--) {
        for (uint64_t before = task + 1; before <= OG_MIN(task + 2, tasks); before++)
            annotate_dependence(&run, before, task);
        annotate_start(&run, task);
        annotate_end(&run, task);
    }
    annotate_dependence(&run, extra_before, extra_after);
    annotate_finish(&run);
    const loaded trace = expect(folder, codes);
    remove_folder(folder);
    return trace;
}

static void graphs_of_any_size_are_sorted_and_their_cycles_found(void **state)
{
    (void)state;
    static const struct {
        uint64_t before, after;
        const char *codes;
    } extras[] = {{4, 3, ""}, {3, 9, "cycle"}, {3, 3, "cycle"}};
    for (uint64_t tasks = 20; tasks <= 20000; tasks *= 1000) {
        for (size_t i = 0; i < OG_COUNT(extras); i++) {
            loaded trace =
                load_backward_chain(tasks, extras[i].before, extras[i].after, extras[i].codes);
            assert_int_equal(count_edges(&trace.graph, OG_EDGE_DEPEND), 2 * tasks - 3);
            for (uint64_t place = 1; place <= tasks; place++) {
                const uint64_t node = og_get(&trace.run->dag.order, place);
                assert_int_equal(trace.graph.nodes.items[node].task.id, tasks + 1 - place);
            }
            loaded_free(&trace);
        }
    }
}

/* Tasks are checked in ranges, by several threads. */
static void faults_of_many_tasks_are_all_counted_and_listed_in_order(void **state)
{
    enum {
        TASKS = 3 * OG_RANGE_LENGTH,
        EVERY = OG_RANGE_LENGTH * 2 / 3
    };
    annotator run = annotate_root(*state);
    for (uint64_t task = 1; task <= TASKS; task++) {
        annotate_leaf(&run, 0, task, 1, 10);
        if (task % EVERY == 0)
            annotate_wait(&run, task, false, "leave");
    }
    annotate_finish(&run);
    og_set_threads(3);
    loaded trace = expect(*state, "unbalanced-region");
    const og_fault *fault = &trace.diagnosis->faults[OG_UNBALANCED_REGION];
    assert_int_equal(fault->count, 4);
    assert_string_equal(fault->places.items[2],
                        "location 0, task 131070 ends a wait that it has not begun");
    loaded_free(&trace);
}

static void wait_with_no_beginning_is_unbalanced(void **state)
{
    annotator run = annotate_root(*state);
    annotate_leaf(&run, 0, 1, 1, 10);
    annotate_wait(&run, 0, false, "leave");
    annotate_finish(&run);
    expect_tasks(*state, "unbalanced-region", 1, 0);
}

static void independent_faults_are_all_reported(void **state)
{
    annotator run = annotate_root(*state);
    annotate_start(&run, 7);
    annotate_end(&run, 7);
    OTF2_EvtWriter_Enter(archive_events(run.out, 0), NULL, run.time, 55);
    OTF2_EvtWriter_Leave(archive_events(run.out, 0), NULL, run.time, 55);
    OTF2_GlobalDefWriter_WriteString(run.out->definitions, 0, "again");
    run.out->ticks_per_second = 0;
    annotate_finish(&run);
    expect_tasks(*state, "undefined-region unknown-task duplicate-definition missing-clock", 1, 1);
}

/* Upper case enters a region, lower case leaves it. */
static void expect_nesting(const char *crossings, uint64_t faults)
{
    char *folder = make_folder();
    archive *out = archive_open(folder);
    archive_add_region(out, "a", OTF2_REGION_ROLE_FUNCTION, "", 0);
    archive_add_region(out, "b", OTF2_REGION_ROLE_FUNCTION, "", 0);
    for (const char *at = crossings; *at; at++)
        (*at < 'a' ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(archive_events(out, 0), NULL, 1,
                                                                  (uint32_t)(*at | 0x20) - 'a');
    archive_close(out);
    loaded trace = expect(folder, faults ? "no-tasks unbalanced-region" : "no-tasks");
    assert_int_equal(trace.diagnosis->faults[OG_UNBALANCED_REGION].count, faults);
    loaded_free(&trace);
    remove_folder(folder);
}

static void regions_must_nest(void **state)
{
    (void)state;
    expect_nesting("ABAabaBb", 0);
    expect_nesting("ABab", 1);
    expect_nesting("ABb", 1);
    expect_nesting("aA", 2);
}

static void unknown_values_are_notes(void **state)
{
    annotator run = annotate_root(*state);
    annotate_leaf(&run, 0, 1, 1, 10);
    archive_add_region(run.out, "from the future", 200, "", 0);
    annotate_finish(&run);
    loaded trace = expect(*state, "");
    assert_true(og_has_fault(trace.diagnosis, OG_UNKNOWN_VALUE));
    loaded_free(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(task_that_is_never_created_is_kept),
        IN_FOLDER(unknown_sync_mode_joins_nothing),
        IN_FOLDER(sync_mode_of_another_type_joins_nothing),
        IN_FOLDER(unknown_event_type_is_reported),
        IN_FOLDER(task_created_twice_counts_once),
        IN_FOLDER(task_ended_twice_is_a_duplicate),
        IN_FOLDER(tasks_that_never_start_or_end_are_unfinished),
        IN_FOLDER(start_before_creation_is_reversed_time),
        IN_FOLDER(tasks_that_create_each_other_are_a_cycle),
        IN_FOLDER(cycle_loses_only_the_edge_that_the_run_contradicts),
        cmocka_unit_test(graphs_of_any_size_are_sorted_and_their_cycles_found),
        IN_FOLDER(faults_of_many_tasks_are_all_counted_and_listed_in_order),
        IN_FOLDER(wait_with_no_beginning_is_unbalanced),
        IN_FOLDER(independent_faults_are_all_reported),
        cmocka_unit_test(regions_must_nest),
        IN_FOLDER(unknown_values_are_notes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
