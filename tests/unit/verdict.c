/* Thread time, parts of a run, edits and findings: of random programs, and of Score-P's events. */
#include "app/analysis.h"
#include "graph/walk/idle_log.h"
#include "graph_checks.h"
#include "tracers.h"
#include "unit.h"

enum {
    PROGRAMS = 40
};

static const uint64_t one_core = 1;

static void idle_log_equals_a_count_tick_by_tick(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        dice random = dice_from(seed);
        const uint32_t length = 1 + roll(&random, 100000);
        int64_t *changes = og_alloc(length + 1, sizeof *changes);
        og_idle_log log = og_idle_log_new(500, length, roll(&random, 100000));
        for (uint32_t left = roll(&random, 3000); left; left--) {
            const uint32_t time = roll(&random, length + 1);
            const bool is_more = roll(&random, 2);
            changes[time] += is_more ? -1 : 1;
            og_log_change(&log, 500 + time, is_more ? OG_ONE_MORE_READY : OG_ONE_LESS_READY);
        }
        int64_t level = 3;
        uint64_t idle = 0;
        for (uint32_t time = 0; time < length; time++) {
            level += changes[time];
            idle += (uint64_t)OG_MAX(level, 0);
        }
        assert_int_equal(og_idle_log_finish(&log, 3), idle);
        free(changes);
    }
}

static char *write_random_run(uint64_t seed)
{
    static const trace_form forms[] = {FORM_OTTER_02, FORM_SCOREP, FORM_GRAPH_2024};
    const trace_form form = forms[seed % OG_COUNT(forms)];
    char *folder = make_folder();
    write_random_trace(folder, form, seed);
    return folder;
}

typedef struct {
    uint64_t work, span, elapsed, tasks;
} figures;

static figures figures_of(const char *folder, og_focus focus)
{
    loaded trace = load_with(folder, (og_load_request){OG_LOAD_IF_VALID, .build.focus = focus});
    og_analysis *measured = analyse(trace.run, NULL, 0);
    const og_usage *usage = &trace.run->dag.usage;
    const figures found = {measured->stats->work_ns, measured->stats->span_ns, usage->elapsed_ns,
                           measured->stats->tasks};
    assert_int_equal(found.work + usage->rest.serial_ns + usage->rest.imbalance_ns +
                         usage->rest.runtime_ns + usage->rest.elsewhere_ns,
                     usage->threads * usage->elapsed_ns);
    og_analysis_free(measured);
    loaded_free(&trace);
    return found;
}

static void two_times_of_a_run_add_up_to_the_whole(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        /* Where a taskgroup's wait is estimated, a cut may change the estimate. */
        char *folder = write_random_run(seed);
        loaded trace = load(folder);
        const figures whole = figures_of(folder, (og_focus){0});
        const uint64_t cut = whole.elapsed / 2 + 1;
        const figures early = figures_of(folder, (og_focus){.to_ns = cut});
        const figures late = figures_of(folder, (og_focus){.from_ns = cut});
        assert_int_equal(early.elapsed + late.elapsed, whole.elapsed);
        if (!count_nodes(&trace.graph, OG_NODE_TASKGROUP_END))
            assert_int_equal(early.work + late.work, whole.work);
        assert_in_range(early.tasks + late.tasks, whole.tasks,
                        whole.tasks + trace.run->dag.usage.threads);
        loaded_free(&trace);
        remove_folder(folder);
    }
}

static void a_task_has_the_work_of_its_part_of_the_graph(void **state)
{
    (void)state;
    size_t tried = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        char *folder = write_random_run(seed);
        loaded trace = load(folder);
        const og_dag *dag = &trace.run->dag;
        dice random = dice_from(seed);
        const og_task task = og_task_at(dag, roll(&random, og_task_count(dag)));
        if (task.type == OG_TASK_EXPLICIT && !count_nodes(&trace.graph, OG_NODE_TASKGROUP_END)) {
            const og_selection selection = {.has_task = true, .task = task.id};
            plain_graph part = view_of(&trace, (og_view_request){.selection = selection});
            figures drawn = {0};
            OG_EACH (node, part.nodes) {
                drawn.work += node->node.work_ns;
                drawn.tasks += node->summary.tasks;
            }
            const figures found = figures_of(folder, (og_focus){.selection = selection});
            assert_int_equal(found.work, drawn.work);
            assert_int_equal(found.tasks, drawn.tasks);
            plain_graph_free(&part);
            tried++;
        }
        loaded_free(&trace);
        remove_folder(folder);
    }
    assert_true(tried >= 5);
}

/* Work that is spread still needs threads, so together they cannot gain more than the idle time. */
static void no_loss_is_promised_twice(void **state)
{
    (void)state;
    size_t findings = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        char *folder = write_random_run(seed);
        loaded trace = load(folder);
        og_analysis *analysis = NULL;
        assert_null(og_analyse(&analysis, trace.run, "",
                               &(og_analysis_options){&one_core, 1, .threads = 4}));
        const og_findings *found = &analysis->advice->findings;
        uint64_t promised = 0;
        uint64_t last = UINT64_MAX;
        OG_EACH (each, found->list) {
            assert_in_range(each->gain_ns, found->whole_ns / 20, last);
            promised += last = each->gain_ns;
            findings++;
        }
        assert_true(promised + analysis->stats->work_ns / 4 <= found->whole_ns);
        og_analysis_free(analysis);
        loaded_free(&trace);
        remove_folder(folder);
    }
    assert_true(findings > PROGRAMS);
}

/* A team of two in Score-P's words, whose master has called main at tick 0. */
typedef struct {
    archive *out;
    uint32_t main, parallel, barrier;
} team;

static team open_team(const char *folder)
{
    archive *out = archive_open(folder);
    OTF2_Archive_SetCreator(out->otf2, "Score-P 9.0");
    const team self = {
        out, archive_add_region(out, "main", OTF2_REGION_ROLE_FUNCTION, "a.c", 1),
        archive_add_region(out, "!$omp parallel @a.c:5", OTF2_REGION_ROLE_PARALLEL, "a.c", 5),
        archive_add_region(out, "!$omp implicit barrier @a.c:9", OTF2_REGION_ROLE_IMPLICIT_BARRIER,
                           "a.c", 9)};
    OTF2_EvtWriter_Enter(archive_events(out, 0), NULL, 0, self.main);
    return self;
}

static void begin_team(const team *self, uint64_t time)
{
    OTF2_EvtWriter_ThreadFork(archive_events(self->out, 0), NULL, time, OTF2_PARADIGM_OPENMP, 2);
    for (uint32_t thread = 0; thread < 2; thread++) {
        OTF2_EvtWriter_ThreadTeamBegin(archive_events(self->out, thread), NULL, time,
                                       OTF2_UNDEFINED_COMM);
        OTF2_EvtWriter_Enter(archive_events(self->out, thread), NULL, time, self->parallel);
    }
}

static void pass(const team *self, uint32_t thread, uint32_t region, uint64_t from, uint64_t to)
{
    OTF2_EvtWriter_Enter(archive_events(self->out, thread), NULL, from, region);
    OTF2_EvtWriter_Leave(archive_events(self->out, thread), NULL, to, region);
}

/* Ends the run, and answers for it. */
static loaded end_team(const team *self, const uint64_t arrivals[2], const char *folder,
                       og_analysis **analysis)
{
    const uint64_t end = OG_MAX(arrivals[0], arrivals[1]);
    for (uint32_t thread = 0; thread < 2; thread++) {
        pass(self, thread, self->barrier, arrivals[thread], end);
        OTF2_EvtWriter_Leave(archive_events(self->out, thread), NULL, end, self->parallel);
        OTF2_EvtWriter_ThreadTeamEnd(archive_events(self->out, thread), NULL, end,
                                     OTF2_UNDEFINED_COMM);
    }
    OTF2_EvtWriter_Leave(archive_events(self->out, 0), NULL, end, self->main);
    archive_close(self->out);
    const loaded trace = load(folder);
    assert_string_equal(codes_of(&trace), "");
    assert_null(
        og_analyse(analysis, trace.run, "", &(og_analysis_options){&one_core, .core_count = 1}));
    return trace;
}

static const og_finding *only_finding(const og_analysis *analysis, og_finding_kind kind,
                                      uint32_t line, uint64_t gain)
{
    const og_findings *found = &analysis->advice->findings;
    assert_int_equal(found->list.count, 1);
    assert_int_equal(found->list.items[0].kind, kind);
    assert_int_equal(og_site_at(&analysis->stats->dag->names, found->list.items[0].site).line,
                     line);
    assert_int_equal(found->list.items[0].gain_ns, gain);
    return found->list.items;
}

static void scorep_waits_at_a_critical_are_no_work(void **state)
{
    const team run = open_team(*state);
    const uint32_t critical =
        archive_add_region(run.out, "!$omp critical @a.c:7", OTF2_REGION_ROLE_CRITICAL, "a.c", 7);
    const uint32_t body = archive_add_region(run.out, "!$omp critical sblock @a.c:7",
                                             OTF2_REGION_ROLE_CRITICAL_SBLOCK, "a.c", 7);
    begin_team(&run, 0);
    for (uint32_t thread = 0; thread < 2; thread++) {
        OTF2_EvtWriter *events = archive_events(run.out, thread);
        const uint64_t turn = 100 + 1000 * (uint64_t)thread;
        OTF2_EvtWriter_Enter(events, NULL, 100, critical);
        OTF2_EvtWriter_ThreadAcquireLock(events, NULL, turn, OTF2_PARADIGM_OPENMP, 0, thread);
        pass(&run, thread, body, turn, turn + 1000);
        OTF2_EvtWriter_ThreadReleaseLock(events, NULL, turn + 1000, OTF2_PARADIGM_OPENMP, 0,
                                         thread);
        OTF2_EvtWriter_Leave(events, NULL, turn + 1000, critical);
    }
    og_analysis *analysis = NULL;
    loaded trace = end_team(&run, (uint64_t[]){1100, 2100}, *state, &analysis);
    const og_usage *usage = &trace.run->dag.usage;
    assert_int_equal(analysis->stats->work_ns, 2200);
    assert_int_equal(analysis->stats->held_ns, 2000);
    assert_int_equal(usage->for_locks_ns, 1000);
    assert_int_equal(usage->rest.imbalance_ns, 1000);
    only_finding(analysis, OG_LOCK_CONTENTION, 7, 1000);
    og_analysis_free(analysis);
    loaded_free(&trace);
}

static void scorep_loop_has_its_row_and_its_finding(void **state)
{
    const team run = open_team(*state);
    const uint32_t loop =
        archive_add_region(run.out, "!$omp for @a.c:6", OTF2_REGION_ROLE_LOOP, "a.c", 6);
    begin_team(&run, 0);
    pass(&run, 0, loop, 0, 3000000);
    pass(&run, 1, loop, 0, 1000000);
    og_analysis *analysis = NULL;
    loaded trace = end_team(&run, (uint64_t[]){3000000, 1000000}, *state, &analysis);
    const og_region_row *row = &analysis->advice->regions.items[1];
    assert_string_equal(row->name, "a.c:6");
    assert_int_equal(row->work_ns, 4000000);
    assert_int_equal(row->imbalance_ns, 1000000);
    only_finding(analysis, OG_LOOP_IMBALANCE, 6,
                 1000000 - 1000); /* less what a new schedule costs */
    og_analysis_free(analysis);
    loaded_free(&trace);
}

static void serial_stretch_is_named_for_its_heaviest_function(void **state)
{
    const team run = open_team(*state);
    const uint32_t parse =
        archive_add_region(run.out, "parse", OTF2_REGION_ROLE_FUNCTION, "a.c", 20);
    const uint32_t check =
        archive_add_region(run.out, "check", OTF2_REGION_ROLE_FUNCTION, "a.c", 30);
    pass(&run, 0, parse, 0, 250000);
    pass(&run, 0, check, 250000, 650000);
    pass(&run, 0, parse, 650000, 900000);
    begin_team(&run, 1000000);
    og_analysis *analysis = NULL;
    loaded trace = end_team(&run, (uint64_t[]){1100000, 1100000}, *state, &analysis);
    assert_int_equal(trace.run->dag.usage.rest.serial_ns, 1000000);
    assert_string_equal(only_finding(analysis, OG_SERIAL_STRETCH, 20, 500000)->name, "parse");
    og_analysis_free(analysis);
    loaded_free(&trace);
}

static void waiting_for_a_device_is_no_work(void **state)
{
    const team run = open_team(*state);
    pass(&run, 0, archive_add_region(run.out, "cuCtxSynchronize", OTF2_REGION_ROLE_WRAPPER, "", 0),
         100, 900);
    begin_team(&run, 1000);
    og_analysis *analysis = NULL;
    loaded trace = end_team(&run, (uint64_t[]){1000, 1000}, *state, &analysis);
    assert_int_equal(analysis->stats->work_ns, 200);
    assert_int_equal(trace.run->dag.usage.for_devices_ns, 800);
    assert_int_equal(trace.run->dag.usage.rest.serial_ns, 1000);
    og_analysis_free(analysis);
    loaded_free(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_log_equals_a_count_tick_by_tick),
        cmocka_unit_test(two_times_of_a_run_add_up_to_the_whole),
        cmocka_unit_test(a_task_has_the_work_of_its_part_of_the_graph),
        cmocka_unit_test(no_loss_is_promised_twice),
        IN_FOLDER(scorep_waits_at_a_critical_are_no_work),
        IN_FOLDER(scorep_loop_has_its_row_and_its_finding),
        IN_FOLDER(serial_stretch_is_named_for_its_heaviest_function),
        IN_FOLDER(waiting_for_a_device_is_no_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
