/* The time axis, against ranks whose true times are known. */
#include "graph_checks.h"
#include "random_ranks.h"
#include "unit.h"

#include <math.h>

#define HOUR 3600000000000U
#define MS 1000000U

static uint64_t count_programs(void)
{
    const char *wanted = getenv("OG_TEST_PROGRAMS");
    return wanted ? strtoull(wanted, NULL, 10) : 60;
}

/* Clocks that are hours apart, and drift by up to `ppm` either way. */
static void roll_clocks(rank_clock clocks[MAX_RANKS], uint64_t seed, uint32_t ppm)
{
    dice random = {seed};
    for (size_t rank = 0; rank < MAX_RANKS; rank++)
        clocks[rank] = (rank_clock){HOUR + roll(&random, 100000) * (HOUR / 1000),
                                    1 + ((double)roll(&random, 2 * ppm + 1) - ppm) / 1e6,
                                    roll(&random, 3 * MS)};
}

static const og_clock *clock_of(const loaded *trace, uint32_t rank)
{
    return &trace->run->dag.processes.items[rank].clock;
}

/* Where a rank's clock reads `reading`, if it is taken not to have started or stopped. */
static double place_of(const og_clock *clock, double reading)
{
    return (double)clock->start_ns + (reading - (double)clock->first_time) * (1 + clock->drift);
}

/* The most by which two ranks are out of step, at the start or the end of either. */
static double greatest_error(const world *truth, const loaded *trace)
{
    double greatest = 0;
    for (uint32_t rank = 0; rank < truth->run.ranks; rank++) {
        const og_clock *own = clock_of(trace, rank);
        for (uint32_t i = 0; i < 2 * truth->run.ranks; i++) {
            const uint64_t reading = i % 2 ? own->first_time : own->last_time;
            const rank_clock *other = &truth->clocks[i / 2];
            const og_clock *fitted = clock_of(trace, i / 2);
            const double there =
                (double)other->zero + true_time(&truth->clocks[rank], reading) * other->rate;
            if (there >= (double)fitted->first_time && there <= (double)fitted->last_time)
                greatest = fmax(greatest,
                                fabs(place_of(fitted, there) - (double)og_axis_ns(own, reading)));
        }
    }
    return greatest;
}

/* The most by which a message arrives before it is sent. */
static uint64_t greatest_violation(const world *truth, const loaded *trace)
{
    uint64_t greatest = 0;
    OG_EACH (delay, truth->delays)
        greatest = OG_MAX(
            greatest,
            og_saturating_sub(og_axis_ns(clock_of(trace, delay->sender), delay->sent),
                              og_axis_ns(clock_of(trace, delay->receiver), delay->received)));
    return greatest;
}

static void check_thread_time(const loaded *trace)
{
    const og_usage *usage = &trace->run->dag.usage;
    og_analysis *measured = analyse(trace->run, NULL, 0);
    assert_int_equal(measured->stats->work_ns + usage->in_mpi_ns + usage->rest.serial_ns +
                         usage->rest.imbalance_ns + usage->rest.runtime_ns +
                         usage->rest.elsewhere_ns,
                     usage->threads * usage->elapsed_ns);
    og_analysis_free(measured);
}

static void the_truth_lies_within_the_uncertainty(void **state)
{
    (void)state;
    unsigned fitted = 0;
    unsigned with_drift = 0;
    for (uint64_t seed = 0; seed < count_programs(); seed++) {
        rank_clock clocks[MAX_RANKS];
        roll_clocks(clocks, seed, (const uint32_t[]){0, 50, 490}[seed % 3]);
        char *folder = make_folder();
        const uint32_t max_work = (const uint32_t[]){1000, 100000, 10 * MS, 1000 * MS}[seed % 4];
        world *truth = write_random_ranks_on(folder, seed, max_work, clocks, NULL);
        loaded trace = load(folder);
        const og_axis *axis = &trace.run->dag.axis;
        assert_in_range(greatest_violation(truth, &trace), 0, axis->uncertainty_ns);
        if (axis->basis == OG_FITTED_CLOCKS) {
            assert_in_range((uint64_t)greatest_error(truth, &trace), 0, axis->uncertainty_ns + 2);
            fitted++;
        }
        with_drift += clock_of(&trace, 0)->drift != clock_of(&trace, 1)->drift;
        check_thread_time(&trace);
        loaded_free(&trace);
        remove_folder(folder);
        world_free(truth);
    }
    assert_true(fitted > count_programs() / 2 && with_drift > 0);
}

static void the_graph_is_the_same_whatever_the_clocks(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < count_programs() / 3; seed++) {
        loaded traces[2];
        for (uint32_t i = 0; i < 2; i++) {
            rank_clock clocks[MAX_RANKS];
            roll_clocks(clocks, 2 * seed + i, 9000 * i);
            char *folder = make_folder();
            world_free(write_random_ranks_on(folder, seed, MS, clocks, NULL));
            traces[i] = load(folder);
            remove_folder(folder);
        }
        const plain_graph *one = &traces[0].graph;
        const plain_graph *other = &traces[1].graph;
        assert_int_equal(one->nodes.count, other->nodes.count);
        assert_int_equal(one->edges.count, other->edges.count);
        for (size_t i = 0; i < one->nodes.count; i++)
            assert_int_equal(one->nodes.items[i].node.work_ns, other->nodes.items[i].node.work_ns);
        for (size_t i = 0; i < one->edges.count; i++) {
            assert_int_equal(one->edges.items[i].from, other->edges.items[i].from);
            assert_int_equal(one->edges.items[i].to, other->edges.items[i].to);
            assert_int_equal(one->edges.items[i].kind, other->edges.items[i].kind);
        }
        loaded_free(&traces[0]);
        loaded_free(&traces[1]);
    }
}

static void state_offset(mpi_run *run, uint32_t rank, int64_t offset)
{
    OTF2_Archive_OpenDefFiles(run->out->otf2);
    OTF2_DefWriter *definitions = OTF2_Archive_GetDefWriter(run->out->otf2, rank);
    OTF2_DefWriter_WriteClockOffset(definitions, 0, offset, 0);
    OTF2_DefWriter_WriteClockOffset(definitions, 1000 * HOUR, offset, 0);
}

static void state_true_offsets(world *truth)
{
    for (uint32_t rank = 0; rank < truth->run.ranks; rank++)
        state_offset(&truth->run, rank, (int64_t)(HOUR - truth->clocks[rank].zero));
}

static void true_offsets_give_the_true_times(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < count_programs() / 3; seed++) {
        rank_clock clocks[MAX_RANKS];
        roll_clocks(clocks, seed, 0);
        char *folder = make_folder();
        world *truth = write_random_ranks_on(folder, seed, MS, clocks, state_true_offsets);
        loaded trace = load(folder);
        assert_int_equal(trace.run->dag.axis.basis, OG_ONE_CLOCK);
        uint64_t first = UINT64_MAX;
        for (uint32_t rank = 0; rank < truth->run.ranks; rank++)
            first = OG_MIN(first, clocks[rank].start);
        for (uint32_t rank = 0; rank < truth->run.ranks; rank++)
            assert_int_equal(clock_of(&trace, rank)->start_ns, clocks[rank].start - first);
        loaded_free(&trace);
        remove_folder(folder);
        world_free(truth);
    }
}

/* A program that is written in true time, on clocks that are an hour apart. */
enum {
    LATENCY = 2000,
    MAX_LINE = 500
};

typedef struct {
    mpi_run run;
    double (*wander)(uint32_t rank, double time); /* how far a clock is ahead, or NULL */
    uint64_t now[MAX_LINE];
} script;

static void set_time(script *self, uint32_t rank, uint64_t time)
{
    self->now[rank] = time;
    self->run.clocks[rank] = (rank + 1) * HOUR + time;
    if (self->wander)
        self->run.clocks[rank] += (uint64_t)llround(self->wander(rank, (double)time));
}

static void work(script *self, uint32_t rank, uint64_t ns)
{
    set_time(self, rank, self->now[rank] + ns);
}

/* Rank n starts n times `stagger` late. There is no MPI_Init, as from EZTrace. */
static script *begin_script(const char *folder, uint32_t ranks, uint64_t stagger,
                            double (*wander)(uint32_t rank, double time))
{
    script *self = og_alloc(1, sizeof *self);
    self->run = mpi_open_bare(folder, ranks);
    self->wander = wander;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        set_time(self, rank, rank * stagger);
        mpi_enter(&self->run, rank, "MPI_Comm_rank");
        mpi_leave(&self->run, rank, "MPI_Comm_rank", 0);
    }
    return self;
}

static loaded end_script(script *self, const char *folder)
{
    mpi_close(&self->run);
    free(self);
    return load(folder);
}

static void pass_message(script *self, uint32_t from, uint32_t to)
{
    const uint64_t sent = self->now[from];
    mpi_send(&self->run, from, to, 0, 8);
    work(self, from, 20);
    OTF2_EvtWriter *events = mpi_enter(&self->run, to, "MPI_Recv");
    set_time(self, to, OG_MAX(self->now[to] + 100, sent + LATENCY));
    OTF2_EvtWriter_MpiRecv(events, NULL, self->run.clocks[to], from, WORLD, 0, 8);
    mpi_leave(&self->run, to, "MPI_Recv", 0);
}

/* Rank 0 is the root. */
static void meet(script *self, OTF2_CollectiveOp operation, bool waits)
{
    uint64_t last = 0;
    for (uint32_t rank = 0; rank < self->run.ranks && waits; rank++)
        last = OG_MAX(last, self->now[rank]);
    for (uint32_t rank = 0; rank < self->run.ranks; rank++) {
        OTF2_EvtWriter *events = mpi_enter(&self->run, rank, "MPI_Collective");
        OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, self->run.clocks[rank]);
        set_time(self, rank, OG_MAX(last, self->now[rank]) + LATENCY);
        OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, self->run.clocks[rank], operation, WORLD, 0,
                                        0, 0);
        mpi_leave(&self->run, rank, "MPI_Collective", 0);
    }
}

static void assert_starts(const loaded *trace, uint64_t stagger, uint64_t tolerance)
{
    for (uint32_t rank = 0; rank < trace->run->dag.processes.count; rank++)
        assert_in_range(clock_of(trace, rank)->start_ns,
                        og_saturating_sub(rank * stagger, tolerance), rank * stagger + tolerance);
}

static double drift_by_100_ppm(uint32_t rank, double time)
{
    return (rank % 3) * 1e-4 * time;
}

static double drift_by_a_hundredth(uint32_t rank, double time)
{
    return (rank % 2) * 0.01 * time;
}

/* 40 µs up and down, in ten seconds. */
static double wander_slowly(uint32_t rank, double time)
{
    return (rank % 2) * 20000 * (1 - cos(time / 1e10 * 2 * M_PI));
}

static loaded write_ring(const char *folder, uint32_t ranks,
                         double (*wander)(uint32_t rank, double time))
{
    script *self = begin_script(folder, ranks, 1000, wander);
    work(self, 0, ranks * (uint64_t)1000);
    for (int round = 0; round < 20; round++) {
        for (uint32_t rank = 0; rank < ranks; rank++)
            pass_message(self, rank, (rank + 1) % ranks);
        work(self, 0, 500 * (uint64_t)MS);
    }
    return end_script(self, folder);
}

static void a_ring_bounds_drifting_clocks_from_both_sides(void **state)
{
    loaded trace = write_ring(*state, MAX_LINE, drift_by_100_ppm);
    assert_int_equal(trace.run->dag.axis.basis, OG_FITTED_CLOCKS);
    assert_in_range(trace.run->dag.axis.uncertainty_ns, LATENCY, 3 * MAX_LINE * LATENCY);
    assert_starts(&trace, 1000, 50000);
    assert_true(fabs(clock_of(&trace, 0)->drift - clock_of(&trace, 2)->drift - 2e-4) < 1e-6);
    loaded_free(&trace);
}

static void a_misstated_rate_is_fitted_too(void **state)
{
    loaded trace = write_ring(*state, 4, drift_by_a_hundredth);
    assert_in_range(trace.run->dag.axis.uncertainty_ns, LATENCY, 15 * LATENCY);
    assert_starts(&trace, 1000, LATENCY);
    check_thread_time(&trace);
    loaded_free(&trace);
}

static void a_clock_that_wanders_adds_to_the_uncertainty(void **state)
{
    script *self = begin_script(*state, 2, 0, wander_slowly);
    for (int round = 0; round < 100; round++) {
        pass_message(self, 0, 1);
        pass_message(self, 1, 0);
        work(self, 0, 100 * (uint64_t)MS);
    }
    loaded trace = end_script(self, *state);
    assert_in_range(trace.run->dag.axis.uncertainty_ns, 15000, 100000);
    assert_starts(&trace, 0, 40000);
    loaded_free(&trace);
}

static og_analysis *advise(const loaded *trace)
{
    static const uint64_t cores[] = {1};
    return analyse(trace->run, cores, 1);
}

/* The messages leave each early rank's clock open by its whole wait. */
static void ranks_leave_a_collective_together_and_wait_for_the_last(void **state)
{
    script *self = begin_script(*state, 4, MS, NULL);
    for (int round = 0; round < 5; round++) {
        for (uint32_t rank = 0; rank < 4; rank++)
            work(self, rank, (rank + 1) * (uint64_t)(10 * MS));
        meet(self, OTF2_COLLECTIVE_OP_ALLREDUCE, true);
    }
    loaded trace = end_script(self, *state);
    assert_starts(&trace, MS, LATENCY);
    og_analysis *measured = advise(&trace);
    for (uint32_t rank = 0; rank < 3; rank++) {
        assert_int_equal(measured->advice->ranks.waits[rank].waits_for, 3);
        assert_int_equal(measured->advice->ranks.waits[rank].for_nobody_ns, 0);
    }
    og_analysis_free(measured);
    loaded_free(&trace);
}

/* Each message is there long before its receive, which takes 100 ns. */
static void a_wait_below_the_uncertainty_is_put_down_to_nobody(void **state)
{
    script *self = begin_script(*state, 2, 0, NULL);
    for (uint32_t turn = 0; turn < 10; turn++) {
        set_time(self, 1 - turn % 2, self->now[turn % 2] + MS);
        pass_message(self, turn % 2, 1 - turn % 2);
    }
    loaded trace = end_script(self, *state);
    og_analysis *measured = advise(&trace);
    const og_rank_waits *waits = &measured->advice->ranks.waits[1];
    assert_int_equal(trace.run->dag.processes.items[1].wait_ns, 500);
    assert_int_equal(waits->for_nobody_ns, 500);
    assert_int_equal(waits->waits_for, OG_NONE);
    assert_int_equal(measured->advice->ranks.calls.items[0].wait_ns, 1000);
    assert_true(measured->advice->ranks.calls.items[0].is_for_nobody);
    og_analysis_free(measured);
    loaded_free(&trace);
}

static void a_broadcast_of_nothing_does_not_spoil_the_fit(void **state)
{
    script *self = begin_script(*state, 2, 1000, NULL);
    for (int round = 0; round < 3; round++) {
        meet(self, OTF2_COLLECTIVE_OP_BARRIER, true);
        meet(self, OTF2_COLLECTIVE_OP_BARRIER, true);
        work(self, 0, 100 * (uint64_t)MS);
        meet(self, OTF2_COLLECTIVE_OP_BCAST, false);
    }
    loaded trace = end_script(self, *state);
    assert_in_range(trace.run->dag.axis.uncertainty_ns, 1, 100 * LATENCY);
    assert_starts(&trace, 1000, LATENCY);
    loaded_free(&trace);
}

static void a_receiver_that_waits_follows_its_sender(void **state)
{
    script *self = begin_script(*state, 3, 20 * (uint64_t)MS, NULL);
    for (uint32_t rank = 0; rank < 2; rank++) {
        work(self, rank, 100 * (uint64_t)MS);
        pass_message(self, rank, rank + 1);
    }
    loaded trace = end_script(self, *state);
    assert_int_equal(trace.run->dag.axis.basis, OG_HALF_FITTED_CLOCKS);
    assert_starts(&trace, 20 * (uint64_t)MS, 2 * (uint64_t)LATENCY);
    loaded_free(&trace);
}

static void ranks_that_nothing_connects_start_together(void **state)
{
    script *self = begin_script(*state, 3, MS, NULL);
    meet(self, OTF2_COLLECTIVE_OP_DESTROY_HANDLE, false);
    loaded trace = end_script(self, *state);
    assert_int_equal(trace.run->dag.axis.basis, OG_UNRELATED_CLOCKS);
    assert_starts(&trace, 0, 0);
    loaded_free(&trace);
}

/* Rank 1's offset is too small by `error`. */
static loaded write_wrong_offset(const char *folder, uint64_t error, bool replies)
{
    script *self = begin_script(folder, 2, MS, NULL);
    work(self, 0, 10 * (uint64_t)MS);
    pass_message(self, 0, 1);
    if (replies)
        pass_message(self, 1, 0);
    state_offset(&self->run, 0, 0);
    state_offset(&self->run, 1, -(int64_t)(HOUR + error));
    return end_script(self, folder);
}

static void offsets_that_messages_contradict_give_way_to_a_better_fit(void **state)
{
    loaded trace = write_wrong_offset(*state, HOUR / 2, true);
    assert_int_equal(trace.run->dag.axis.contradiction_ns, HOUR / 2 - LATENCY);
    assert_in_range(trace.run->dag.axis.uncertainty_ns, LATENCY, 10 * LATENCY);
    assert_starts(&trace, MS, LATENCY);
    loaded_free(&trace);
}

static void offsets_are_nudged_where_no_fit_is_better(void **state)
{
    loaded trace = write_wrong_offset(*state, 50000, false);
    assert_int_equal(trace.run->dag.axis.contradiction_ns, 50000 - LATENCY);
    assert_in_range(trace.run->dag.axis.uncertainty_ns, 50000 - LATENCY, 50000);
    assert_starts(&trace, MS, LATENCY);
    loaded_free(&trace);
}

static void a_rank_that_starts_late_is_no_fault_of_the_network(void **state)
{
    script *self = begin_script(*state, 2, 100 * (uint64_t)MS, NULL);
    for (int round = 0; round < 10; round++) {
        work(self, 0, 10 * (uint64_t)MS);
        work(self, 1, 10 * (uint64_t)MS);
        meet(self, OTF2_COLLECTIVE_OP_ALLREDUCE, true);
    }
    loaded trace = end_script(self, *state);
    assert_in_range(trace.run->dag.usage.elapsed_ns, 200 * MS, 200 * MS + 20 * LATENCY);
    og_analysis *measured = advise(&trace);
    const og_findings *findings = &measured->advice->findings;
    assert_true(measured->advice->ranks.transfer > 0.999);
    assert_int_equal(findings->list.count, 0);
    assert_int_equal(findings->notes.count, 1);
    assert_non_null(strstr(findings->notes.items[0], "The ranks start up to 100 ms apart"));
    og_analysis_free(measured);
    loaded_free(&trace);
}

static void two_times_of_the_axis_add_up_to_the_whole(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < count_programs() / 3; seed++) {
        rank_clock clocks[MAX_RANKS];
        roll_clocks(clocks, seed, 0);
        char *folder = make_folder();
        world_free(write_random_ranks_on(folder, seed, 100000, clocks, state_true_offsets));
        loaded whole = load(folder);
        const og_usage *all = &whole.run->dag.usage;
        const uint64_t cut = seed % 2 ? all->elapsed_ns / 2 : MS / 2;
        uint64_t in_mpi_ns = 0;
        for (int is_late = 0; is_late < 2; is_late++) {
            const og_focus focus = {.from_ns = is_late ? cut : 0, .to_ns = is_late ? 0 : cut};
            loaded part =
                load_with(folder, (og_load_request){OG_LOAD_IF_VALID, .build.focus = focus});
            const og_dag *dag = &part.run->dag;
            if (is_late)
                assert_int_equal(dag->usage.elapsed_ns, all->elapsed_ns - cut);
            OG_EACH (process, dag->processes) {
                const bool runs =
                    is_late ? og_end_ns(&process->clock) >= cut : process->clock.start_ns <= cut;
                assert_int_equal(process->threads, runs);
                if (runs)
                    assert_int_equal(process->start_ns,
                                     og_saturating_sub(process->clock.start_ns, focus.from_ns));
            }
            in_mpi_ns += dag->usage.in_mpi_ns;
            check_thread_time(&part);
            loaded_free(&part);
        }
        assert_int_equal(in_mpi_ns, all->in_mpi_ns);
        loaded_free(&whole);
        remove_folder(folder);
    }
}

/* The processes run from 0, 25 and 0 on the axis, on clocks of their own. */
static void the_narrow_clocks_of_a_phase_stop_and_go_together(void **state)
{
    (void)state;
    og_model model = {0};
    og_add_processes(&model, 3);
    for (uint64_t i = 0; i < 3; i++)
        model.processes.items[i].clock =
            (og_clock){1000000000, 1000 * i, 1000 * i + 100, .start_ns = i == 1 ? 25 : 0};
    og_windows windows = {0};
    og_add_window(&windows, (og_window){10, 40, .process = 0});
    og_add_window(&windows, (og_window){1005, 1025, .process = 1});
    og_add_window(&windows, (og_window){1085, 1095, .process = 1});
    og_merge_windows(&windows);
    og_share_windows(&windows, &model);
    const og_window expected[] = {
        {10, 50, 0, 0, 0}, {1000, 1025, 0, 1, 15}, {1085, 1095, 25, 1, 40}};
    assert_int_equal(windows.count, OG_COUNT(expected));
    for (size_t i = 0; i < OG_COUNT(expected); i++) {
        assert_memory_equal(&windows.items[i], &expected[i], 3 * sizeof(uint64_t));
        assert_int_equal(windows.items[i].start_ns, expected[i].start_ns);
    }
    free(windows.items);
    og_model_free(&model);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_truth_lies_within_the_uncertainty),
        cmocka_unit_test(the_graph_is_the_same_whatever_the_clocks),
        cmocka_unit_test(true_offsets_give_the_true_times),
        cmocka_unit_test(two_times_of_the_axis_add_up_to_the_whole),
        cmocka_unit_test(the_narrow_clocks_of_a_phase_stop_and_go_together),
        IN_FOLDER(a_ring_bounds_drifting_clocks_from_both_sides),
        IN_FOLDER(a_misstated_rate_is_fitted_too),
        IN_FOLDER(a_clock_that_wanders_adds_to_the_uncertainty),
        IN_FOLDER(ranks_leave_a_collective_together_and_wait_for_the_last),
        IN_FOLDER(a_wait_below_the_uncertainty_is_put_down_to_nobody),
        IN_FOLDER(a_broadcast_of_nothing_does_not_spoil_the_fit),
        IN_FOLDER(a_receiver_that_waits_follows_its_sender),
        IN_FOLDER(ranks_that_nothing_connects_start_together),
        IN_FOLDER(offsets_that_messages_contradict_give_way_to_a_better_fit),
        IN_FOLDER(offsets_are_nudged_where_no_fit_is_better),
        IN_FOLDER(a_rank_that_starts_late_is_no_fault_of_the_network),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
