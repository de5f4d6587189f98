/* Whose work each stretch of time is. */
#include "graph_checks.h"
#include "tracers.h"
#include "unit.h"

static void expect_work(const char *folder, uint64_t task, uint64_t ns)
{
    loaded trace = load(folder);
    assert_string_equal(codes_of(&trace), "");
    assert_int_equal(work_of(&trace.graph, task), ns);
    loaded_free(&trace);
}

static void cycles_on_a_late_clock_become_nanoseconds(void **state)
{
    annotator run = annotate(*state);
    run.time = UINT64_MAX - 100000;
    annotate_create(&run, OG_NO_TASK, 0, "", 1);
    annotate_start(&run, 0);
    run.out->ticks_per_second = 2500000000;
    annotate_leaf(&run, 0, UINT64_MAX - 1, 1, 5000);
    annotate_finish(&run);
    expect_work(*state, UINT64_MAX - 1, 2000);
}

static const uint64_t centuries = UINT64_MAX - 1000000;

static void expect_jump(const char *folder, uint64_t work_of_task, uint64_t max_elapsed)
{
    loaded trace = load(folder);
    assert_string_equal(codes_of(&trace), "time-jump");
    assert_int_equal(work_of(&trace.graph, 1), work_of_task);
    assert_in_range(trace.run->dag.usage.elapsed_ns, work_of_task, max_elapsed);
    loaded_free(&trace);
}

static void a_last_timestamp_centuries_later_is_no_work(void **state)
{
    annotator run = annotate_root(*state);
    annotate_leaf(&run, 0, 1, 1, 500);
    run.time = centuries;
    annotate_finish(&run);
    expect_jump(*state, 500, 600);
}

static void a_clock_that_is_set_goes_on_from_where_it_was(void **state)
{
    annotator run = annotate_root(*state);
    for (uint64_t task = 2; task < 6; task++)
        annotate_leaf(&run, 0, task, 1, 10);
    run.time = centuries;
    annotate_leaf(&run, 0, 1, 1, 500);
    annotate_finish(&run);
    expect_jump(*state, 500, 600);
}

static void task_that_ends_on_another_thread_keeps_its_work(void **state)
{
    annotator run = annotate_root(*state);
    annotate_create(&run, 0, 1, "", 1);
    run.thread = 1;
    run.time = 100;
    annotate_start(&run, 1);
    run.thread = 2;
    run.time = 800;
    annotate_end(&run, 1);
    run.thread = 0;
    annotate_finish(&run);
    expect_work(*state, 1, 700);
}

static void task_works_on_the_thread_where_its_wait_ends(void **state)
{
    annotator run = annotate_root(*state);
    annotate_create(&run, 0, 1, "", 1);
    annotate_wait(&run, 0, false, "enter");
    run.time = 100;
    annotate_start(&run, 1);
    annotate_create(&run, 1, 2, "", 1);
    run.time = 140;
    annotate_wait(&run, 1, false, "enter");
    annotate_start(&run, 2);
    annotate_end(&run, 2);
    run.time = 400;
    annotate_leaf(&run, 0, 3, 1, 5000); /* the old thread turns to another task meanwhile */
    run.thread = 1;
    run.time = 300;
    annotate_wait(&run, 1, false, "leave");
    run.time = 900;
    annotate_end(&run, 1);
    run.thread = 0;
    run.time = 6000;
    annotate_wait(&run, 0, false, "leave");
    annotate_finish(&run);
    expect_work(*state, 1, 40 + 600);
}

static void a_wait_on_behalf_of_a_task_does_not_move_it(void **state)
{
    annotator run = annotate_root(*state);
    annotate_create(&run, 0, 1, "", 1);
    run.thread = 1;
    run.time = 100;
    annotate_start(&run, 1);
    annotate_wait(&run, 0, false, "enter");
    annotate_wait(&run, 0, false, "leave");
    annotate_mode(&run, 0, 0);
    annotate_wait(&run, 0, false, "leave");
    run.time = 800;
    annotate_end(&run, 1);
    annotate_finish(&run);
    expect_work(*state, 1, 700);
}

static void a_buffer_flush_is_no_work(void **state)
{
    annotator run = annotate_root(*state);
    annotate_create(&run, 0, 1, "", 1);
    run.time = 100;
    annotate_start(&run, 1);
    OTF2_EvtWriter_BufferFlush(archive_events(run.out, 0), NULL, 150, 9000);
    run.time = 9030;
    annotate_end(&run, 1);
    annotate_finish(&run);
    expect_work(*state, 1, 80);
}

static void initial_task_works_from_the_first_function_to_the_last(void **state)
{
    archive *out = archive_open(*state);
    OTF2_EvtWriter *events = archive_events(out, 0);
    const uint32_t function = archive_add_region(out, "main", OTF2_REGION_ROLE_FUNCTION, "a.c", 1);
    OTF2_EvtWriter_Enter(events, NULL, 100, function);
    OTF2_EvtWriter_ThreadFork(events, NULL, 300, OTF2_PARADIGM_OPENMP, 1);
    OTF2_EvtWriter_ThreadJoin(events, NULL, 400, OTF2_PARADIGM_OPENMP);
    OTF2_EvtWriter_Leave(events, NULL, 800, function);
    archive_close(out);
    loaded trace = load(*state);
    assert_string_equal(codes_of(&trace), "no-tasks");
    assert_int_equal(work_of(&trace.graph, 0), 700);
    loaded_free(&trace);
}

static void nodes_after_the_last_wait_have_moments_too(void **state)
{
    annotator run = annotate_root(*state);
    for (uint64_t task = 1; task <= 100; task++)
        annotate_leaf(&run, 0, task, 1, 10);
    annotate_finish(&run);
    loaded trace =
        load_with(*state, (og_load_request){OG_LOAD_IF_VALID, .build.times = OG_KEEP_MOMENTS});
    assert_int_equal(trace.graph.nodes.count, 102);
    assert_int_equal(og_moment_of(&trace.run->timeline, 1).thread, 0);
    assert_int_equal(og_moment_of(&trace.run->timeline, 101).thread, OG_NONE);
    loaded_free(&trace);
}

static void task_may_end_under_one_that_started_later(void **state)
{
    annotator run = annotate_root(*state);
    annotate_create(&run, 0, 1, "", 1);
    annotate_create(&run, 0, 2, "", 1);
    annotate_start(&run, 1);
    run.time = 100;
    annotate_start(&run, 2);
    annotate_end(&run, 1);
    run.time = 400;
    annotate_end(&run, 2);
    annotate_finish(&run);
    expect_work(*state, 2, 300);
}

/* Thread 0 creates one task in a taskgroup at tick 100, and leaves the group at `group_end`. The
 * task runs from `start` to 1000. Returns the work that thread 0 is given in the group. */
static uint64_t work_in_group(uint32_t thread, uint64_t start, uint64_t group_end)
{
    char *folder = make_folder();
    archive *out = archive_open(folder);
    OTF2_Archive_SetCreator(out->otf2, "Score-P 9.0");
    const uint32_t group =
        archive_add_region(out, "!$omp taskgroup @a.c", OTF2_REGION_ROLE_BARRIER, "", 0);
    OTF2_EvtWriter *creator = archive_events(out, 0);
    OTF2_EvtWriter *runner = archive_events(out, thread);
    OTF2_EvtWriter_Enter(creator, NULL, 100, group);
    OTF2_EvtWriter_ThreadTaskCreate(creator, NULL, 100, OTF2_UNDEFINED_COMM, 0, 1);
    OTF2_EvtWriter_ThreadTaskSwitch(runner, NULL, start, OTF2_UNDEFINED_COMM, 0, 1);
    OTF2_EvtWriter_ThreadTaskComplete(runner, NULL, 1000, OTF2_UNDEFINED_COMM, 0, 1);
    OTF2_EvtWriter_Leave(creator, NULL, group_end, group);
    archive_close(out);
    loaded trace = load(folder);
    assert_false(og_has_errors(trace.diagnosis));
    const uint64_t work = work_of(&trace.graph, 0);
    loaded_free(&trace);
    remove_folder(folder);
    return work;
}

static void taskgroup_that_ends_with_its_task_was_waiting(void **state)
{
    (void)state;
    assert_int_equal(work_in_group(1, 110, 1005), 5);
}

static void taskgroup_that_outlives_its_task_was_working(void **state)
{
    (void)state;
    assert_int_equal(work_in_group(1, 110, 2000), 1900);
}

static void taskgroup_works_until_its_thread_turns_to_a_task(void **state)
{
    (void)state;
    assert_int_equal(work_in_group(0, 600, 1005), 505);
}

static void a_deep_chain_needs_no_deep_stack(void **state)
{
    enum {
        DEPTH = 100000
    };
    annotator run = annotate_root(*state);
    for (uint64_t task = 1; task <= DEPTH; task++) {
        annotate_create(&run, task - 1, task, "", 1);
        annotate_start(&run, task);
    }
    for (uint64_t task = DEPTH; task > 0; task--)
        annotate_end(&run, task);
    annotate_finish(&run);
    expect_work(*state, DEPTH / 2, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(cycles_on_a_late_clock_become_nanoseconds),
        IN_FOLDER(a_last_timestamp_centuries_later_is_no_work),
        IN_FOLDER(a_clock_that_is_set_goes_on_from_where_it_was),
        IN_FOLDER(task_that_ends_on_another_thread_keeps_its_work),
        IN_FOLDER(task_works_on_the_thread_where_its_wait_ends),
        IN_FOLDER(a_wait_on_behalf_of_a_task_does_not_move_it),
        IN_FOLDER(a_buffer_flush_is_no_work),
        IN_FOLDER(initial_task_works_from_the_first_function_to_the_last),
        IN_FOLDER(nodes_after_the_last_wait_have_moments_too),
        IN_FOLDER(task_may_end_under_one_that_started_later),
        cmocka_unit_test(taskgroup_that_ends_with_its_task_was_waiting),
        cmocka_unit_test(taskgroup_that_outlives_its_task_was_working),
        cmocka_unit_test(taskgroup_works_until_its_thread_turns_to_a_task),
        IN_FOLDER(a_deep_chain_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
