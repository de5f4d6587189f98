/* Small runs of ranks and pthreads, whose figures can be worked out by hand. */
#include "ranks.h"

#include "app/analysis.h"
#include "graph_checks.h"
#include "program.h"
#include "unit.h"

static void expect_unmatched(const char *folder, uint64_t count, const char *first)
{
    loaded trace = load(folder);
    const og_fault *fault = &trace.diagnosis->faults[OG_UNMATCHED_MESSAGE];
    assert_string_equal(codes_of(&trace), "unmatched-message");
    assert_int_equal(fault->count, count);
    assert_string_equal(fault->places.items[0], first);
    assert_null(shape_fault(&trace.graph));
    loaded_free(&trace);
}

static void another_tag_matches_nothing(void **state)
{
    mpi_run run = mpi_open(*state, 2);
    mpi_send(&run, 0, 1, 7, 4);
    mpi_receive(&run, 1, 0, 8, 4);
    mpi_close(&run);
    expect_unmatched(*state, 2,
                     "rank 0, MPI_Send: sends to rank 1 with tag 7, and no receive matches");
}

static void unequal_lengths_are_reported(void **state)
{
    mpi_run run = mpi_open(*state, 2);
    mpi_send(&run, 0, 1, 7, 4);
    mpi_receive(&run, 1, 0, 7, 8);
    mpi_close(&run);
    expect_unmatched(*state, 1,
                     "rank 1, MPI_Recv: gets 8 bytes from rank 0 with tag 7, but 4 are sent");
}

static void matches_that_close_a_cycle_are_dropped(void **state)
{
    mpi_run run = mpi_open(*state, 2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        mpi_receive(&run, rank, 1 - rank, 0, 4);
        mpi_send(&run, rank, 1 - rank, 0, 4);
    }
    mpi_close(&run);
    expect_unmatched(*state, 2, "rank 0, MPI_Recv: its match would close a cycle, and is dropped");
}

static void a_collective_needs_all_its_members(void **state)
{
    mpi_run run = mpi_open(*state, 3);
    for (uint32_t rank = 0; rank < 2; rank++)
        mpi_collective(&run, rank, "MPI_Barrier", OTF2_COLLECTIVE_OP_BARRIER, OG_NONE);
    mpi_close(&run);
    expect_unmatched(*state, 1, "rank 0, MPI_Barrier: this collective has 2 of its 3 members");
}

static void two_roots_are_a_dispute(void **state)
{
    mpi_run run = mpi_open(*state, 2);
    for (uint32_t rank = 0; rank < 2; rank++)
        mpi_collective(&run, rank, "MPI_Bcast", OTF2_COLLECTIVE_OP_BCAST, rank);
    mpi_close(&run);
    expect_unmatched(*state, 1, "rank 0, MPI_Bcast: the ranks disagree on what this collective is");
}

static void call_collective(mpi_run *run, uint32_t rank, OTF2_CollectiveOp operation, uint32_t comm)
{
    OTF2_EvtWriter *events = mpi_enter(run, rank, "MPI_Collective");
    OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, run->clocks[rank]);
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, run->clocks[rank], operation, comm, OG_NONE, 0,
                                    0);
    mpi_leave(run, rank, "MPI_Collective", 10);
}

static void nobody_meets_for_a_group_that_is_missing(void **state)
{
    mpi_run run = mpi_open(*state, 3);
    const uint32_t inter = mpi_add_comm(&run, (const uint64_t[]){0, 1, 2}, 3, 2);
    for (uint32_t rank = 0; rank < 2; rank++)
        call_collective(&run, rank, OTF2_COLLECTIVE_OP_BARRIER, inter);
    mpi_close(&run);
    expect_unmatched(*state, 1, "rank 0, MPI_Collective: this collective has 2 of its 3 members");
    loaded trace = load(*state);
    assert_int_equal(count_nodes(&trace.graph, OG_NODE_JOIN_POINT), 0);
    loaded_free(&trace);
}

static void write_senseless_calls(const char *folder, dice *random)
{
    const uint32_t ranks = 2 + roll(random, 2);
    mpi_run run = mpi_open(folder, ranks);
    const uint64_t members[] = {0, 1, 2};
    const uint32_t comms[] = {WORLD, mpi_add_comm(&run, members, ranks, ranks),
                              mpi_add_comm(&run, members, ranks, 1)};
    for (uint32_t call = 0; call < 8 * ranks; call++) {
        const uint32_t rank = call % ranks;
        const uint32_t choice = roll(random, 5);
        if (choice == 4)
            mpi_send(&run, rank, roll(random, ranks), 0, 4);
        else if (choice == 3)
            mpi_receive(&run, rank, roll(random, ranks), 0, 4);
        else if (choice == 1)
            call_collective(&run, rank, OTF2_COLLECTIVE_OP_SCAN, comms[choice]);
        else
            call_collective(&run, rank, OTF2_COLLECTIVE_OP_BARRIER, comms[choice]);
    }
    mpi_close(&run);
}

/* They miss each other, and wait for each other in cycles. */
static void calls_in_any_order_give_a_sound_graph(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        char *folder = make_folder();
        write_senseless_calls(folder, &(dice){seed});
        loaded trace = load(folder);
        assert_null(shape_fault(&trace.graph));
        og_analysis *result = analyse(trace.run, (const uint64_t[]){1}, 1);
        assert_true(result->stats->span_ns <= result->stats->work_ns);
        og_analysis_free(result);
        plain_graph folded = view_of(&trace, (og_view_request){.max_nodes = 20});
        assert_int_equal(folded.order.count, folded.nodes.count);
        plain_graph_free(&folded);
        loaded_free(&trace);
        remove_folder(folder);
    }
}

static void the_replay_finds_just_the_cycles_that_the_dag_has(void **state)
{
    (void)state;
    size_t cyclic = 0;
    enum {
        SEEDS = 200
    };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        char *folder = make_folder();
        write_senseless_calls(folder, &(dice){seed});
        loaded trace = load_with(folder, (og_load_request){OG_LOAD_WHAT_IS_THERE,
                                                           .build = {.divides_thread_time = true}});
        const og_model *model = trace.run->model;
        og_diagnosis of_dag = {0};
        og_dag dag = {0};
        og_timeline timeline = {0};
        og_add_links(og_add_nodes(&dag, &timeline, model, &(og_build_request){0}), &of_dag);
        const bool has_cycle = of_dag.faults[OG_UNMATCHED_MESSAGE].count;
        assert_int_equal(og_may_have_cycle(model), has_cycle);
        cyclic += has_cycle;
        og_dag_free(&dag);
        og_timeline_free(&timeline);
        og_diagnosis_free(&of_dag);
        loaded_free(&trace);
        remove_folder(folder);
    }
    assert_in_range(cyclic, 10, SEEDS - 10);
}

static void all_to_all_has_two_edges_for_each_rank(void **state)
{
    enum {
        RANKS = 200
    };
    mpi_run run = mpi_open(*state, RANKS);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        mpi_collective(&run, rank, "MPI_Alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, OG_NONE);
    mpi_close(&run);
    loaded trace = load(*state);
    assert_int_equal(count_edges(&trace.graph, OG_EDGE_ARRIVE), RANKS);
    assert_int_equal(count_edges(&trace.graph, OG_EDGE_COLLECTIVE), RANKS);
    assert_int_equal(trace.run->dag.usage.collectives, 1);
    loaded_free(&trace);
}

/* Rank 0 works 3,000 and sends. Rank 1 takes 4,000 to receive, and works 1,000. */
static void a_late_sender_has_these_figures(void **state)
{
    mpi_run run = mpi_open(*state, 2);
    run.clocks[0] += 3000;
    mpi_send(&run, 0, 1, 0, 4);
    OTF2_EvtWriter_MpiRecv(mpi_enter(&run, 1, "MPI_Recv"), NULL, run.clocks[1], 0, WORLD, 0, 4);
    mpi_leave(&run, 1, "MPI_Recv", 4000);
    run.clocks[1] += 1000;
    mpi_close(&run);
    loaded trace = load(*state);
    og_analysis *result = analyse(trace.run, (const uint64_t[]){1}, 1);
    const og_ranks *ranks = &result->advice->ranks;
    assert_int_equal(result->stats->work_ns, 4000);
    assert_int_equal(result->stats->span_ns, 4000);
    assert_int_equal(result->stats->longest_process, 1);
    assert_int_equal(ranks->slowest, 0);
    assert_float_equal(ranks->load_balance, 2000.0 / 3000, 1e-6);
    assert_float_equal(ranks->serialisation, 3000.0 / 4000, 1e-6);
    assert_float_equal(ranks->transfer, 4000.0 / 5000, 1e-6);
    assert_int_equal(trace.run->dag.processes.items[0].wait_ns, 0);
    assert_int_equal(trace.run->dag.processes.items[1].wait_ns, 3000);
    assert_int_equal(og_transfer_ns(&trace.run->dag.processes.items[1]), 1000);
    assert_int_equal(ranks->waits[1].waits_for, 0);
    assert_int_equal(ranks->calls.count, 1);
    assert_int_equal(ranks->calls.items[0].kind, OG_FOR_SENDER);
    og_analysis_free(result);
    loaded_free(&trace);
}

static void cross(archive *out, uint32_t thread, uint32_t region, uint64_t from, uint64_t to)
{
    OTF2_EvtWriter_Enter(archive_events(out, thread), NULL, from, region);
    OTF2_EvtWriter_Leave(archive_events(out, thread), NULL, to, region);
}

/* The main thread works from 0 to 300 and from 1,000 to 1,200. The other waits 100 for a mutex. */
static void a_pthread_is_a_task_that_its_join_waits_for(void **state)
{
    archive *out = archive_open(*state);
    const uint32_t function = archive_add_region(out, "f", OTF2_REGION_ROLE_FUNCTION, "a.c", 1);
    const uint32_t join = archive_add_region(out, "pthread_join", OTF2_REGION_ROLE_WRAPPER, "", 0);
    const uint32_t lock =
        archive_add_region(out, "pthread_mutex_lock", OTF2_REGION_ROLE_WRAPPER, "", 0);
    const uint64_t both[] = {0, 1};
    OTF2_GlobalDefWriter_WriteGroup(out->definitions, 0, 0, OTF2_GROUP_TYPE_COMM_GROUP,
                                    OTF2_PARADIGM_PTHREAD, OTF2_GROUP_FLAG_NONE, 2, both);
    OTF2_GlobalDefWriter_WriteComm(out->definitions, 0, 0, 0, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    OTF2_EvtWriter *first = archive_events(out, 0);
    OTF2_EvtWriter_Enter(first, NULL, 0, function);
    OTF2_EvtWriter_ThreadCreate(first, NULL, 100, 0, 1);
    OTF2_EvtWriter_Enter(first, NULL, 300, join);
    OTF2_EvtWriter_ThreadWait(first, NULL, 1000, 0, 1);
    OTF2_EvtWriter_Leave(first, NULL, 1000, join);
    OTF2_EvtWriter_Leave(first, NULL, 1200, function);
    OTF2_EvtWriter_ThreadBegin(archive_events(out, 1), NULL, 150, 0, 1);
    cross(out, 1, lock, 200, 300);
    OTF2_EvtWriter_ThreadEnd(archive_events(out, 1), NULL, 950, 0, 1);
    archive_close(out);

    loaded trace = load(*state);
    assert_string_equal(codes_of(&trace), "");
    assert_null(shape_fault(&trace.graph));
    assert_int_equal(count_edges(&trace.graph, OG_EDGE_SPAWN), 1);
    assert_int_equal(count_edges(&trace.graph, OG_EDGE_JOIN), 1);
    assert_int_equal(count_nodes(&trace.graph, OG_NODE_THREAD_JOIN), 1);
    assert_int_equal(trace.run->dag.usage.for_locks_ns, 100);
    og_analysis *result = analyse(trace.run, NULL, 0);
    assert_int_equal(result->stats->tasks, 0);
    assert_int_equal(result->stats->work_ns, 500 + 700);
    assert_int_equal(result->stats->span_ns, 100 + 700 + 200);
    og_analysis_free(result);
    loaded_free(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(another_tag_matches_nothing),
        IN_FOLDER(unequal_lengths_are_reported),
        IN_FOLDER(matches_that_close_a_cycle_are_dropped),
        IN_FOLDER(a_collective_needs_all_its_members),
        IN_FOLDER(two_roots_are_a_dispute),
        IN_FOLDER(nobody_meets_for_a_group_that_is_missing),
        cmocka_unit_test(calls_in_any_order_give_a_sound_graph),
        cmocka_unit_test(the_replay_finds_just_the_cycles_that_the_dag_has),
        IN_FOLDER(all_to_all_has_two_edges_for_each_rank),
        IN_FOLDER(a_late_sender_has_these_figures),
        IN_FOLDER(a_pthread_is_a_task_that_its_join_waits_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
