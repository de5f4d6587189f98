/* A run of several archives, and a paradigm at work beside those of the table. */
#include "app/analysis.h"
#include "graph_checks.h"
#include "tracers.h"
#include "unit.h"

/* A made-up paradigm: whoever acquires a lock waits for the run's first explicit task. */

static void take_mark(void *state, og_collector *collector, const og_record *record)
{
    if (record->detail != OG_MARK_ACQUIRE)
        return;
    uint32_t *point = state;
    og_model *model = collector->model;
    const uint32_t task = og_task_named(collector, record->task);
    *point = og_add_point(model);
    const og_record wait = {record->time, .site = OG_NONE, .detail = OG_WAIT_DEPENDENCES};
    og_add_action(collector, &model->tasks.items[task], OG_ACTION_WAIT_BEGIN, &wait, *point);
    og_add_action(collector, &model->tasks.items[task], OG_ACTION_WAIT_END, &wait, 0);
}

static void link_to_first_task(void *state, og_model *model)
{
    const uint32_t *point = state;
    uint32_t task = 0;
    while (model->tasks.items[task].type != OG_TASK_EXPLICIT)
        task++;
    OG_PUSH(model->links, (og_link){task, *point, false, true, .kind = OG_EDGE_DEPEND});
}

static const og_paradigm lock_paradigm = {
    .state_bytes = sizeof(uint32_t),
    .record_kinds = OG_KIND(OG_MARK),
    .record = take_mark,
    .complete = link_to_first_task,
};

/* Rank 0 is Otter's, with a clock of nanoseconds: it runs a task for 1 ms. Rank 1 is plain OTF2,
 * with a clock of microseconds: it takes a lock, and then works for 2 ms. */
static void write_two_ranks(const char *folder)
{
    char *path = og_format("%s/rank-0", folder);
    annotator sender = annotate_root(path);
    annotate_leaf(&sender, 0, 1, 1, 1000000);
    annotate_wait(&sender, 0, false, "discrete");
    annotate_finish(&sender);
    free(path);

    path = og_format("%s/rank-1", folder);
    archive *receiver = archive_open(path);
    receiver->ticks_per_second = 1000000;
    const uint32_t region =
        archive_add_region(receiver, "omp_test_lock", OTF2_REGION_ROLE_FUNCTION, "", 0);
    OTF2_EvtWriter *events = archive_events(receiver, 0);
    OTF2_EvtWriter_Enter(events, NULL, 50, region);
    OTF2_EvtWriter_ThreadAcquireLock(events, NULL, 50, OTF2_PARADIGM_USER, 3, 1);
    OTF2_EvtWriter_Leave(events, NULL, 2050, region);
    archive_close(receiver);
    free(path);
}

static void expect_span(const char *folder, const og_paradigm *extra, size_t links,
                        uint64_t span_ns)
{
    loaded trace = load_with(folder, (og_load_request){OG_LOAD_IF_VALID, .extra_paradigm = extra});
    assert_string_equal(codes_of(&trace), "");
    assert_null(shape_fault(&trace.graph));
    assert_int_equal(trace.diagnosis->facts.processes, 2);
    assert_int_equal(count_edges(&trace.graph, OG_EDGE_DEPEND), links);
    og_analysis *measured = analyse(trace.run, NULL, 0);
    assert_int_equal(measured->stats->processes.items[0].tasks, 1);
    assert_int_equal(measured->stats->processes.items[1].work_ns, 2000000);
    assert_int_equal(measured->stats->longest_process, 1);
    assert_in_range(measured->stats->span_ns, span_ns, span_ns + 10);
    og_analysis_free(measured);
    loaded_free(&trace);
}

static void archives_of_different_producers_and_clocks_make_one_run(void **state)
{
    write_two_ranks(*state);
    expect_span(*state, NULL, 0, 2000000);
}

static void a_paradigm_links_the_processes_of_different_archives(void **state)
{
    write_two_ranks(*state);
    expect_span(*state, &lock_paradigm, 1, 3000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(archives_of_different_producers_and_clocks_make_one_run),
        IN_FOLDER(a_paradigm_links_the_processes_of_different_archives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
