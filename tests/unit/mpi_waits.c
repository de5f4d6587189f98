/* Holds the waits of random MPI runs to what their writers know. */
#include "graph/mpi_waits.h"

#include "graph_checks.h"
#include "random_ranks.h"
#include "unit.h"
#include "waiting_ranks.h"

enum {
    SEEDS = 36
};

static loaded load_part(const char *folder, og_focus focus)
{
    return load_with(folder,
                     (og_load_request){OG_LOAD_WHAT_IS_THERE,
                                       .build = {.divides_thread_time = true, .focus = focus}});
}

static void add_waits(true_waits *sums, const char *folder, og_focus focus)
{
    loaded trace = load_part(folder, focus);
    assert_string_equal(codes_of(&trace), "");
    for (size_t i = 0; i < og_mpi_wait_count(&trace.run->dag); i++) {
        const og_mpi_wait wait = og_mpi_wait_at(&trace.run->dag, i);
        assert_in_range(wait.partner, 0, WAITING_RANKS - 1);
        sums->ns[wait.process][wait.partner] += wait.ns;
    }
    loaded_free(&trace);
}

static void each_rank_waits_for_each_as_long_as_it_did(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        char *folder = make_folder();
        const true_waits truth = write_waiting_ranks(folder, seed);
        true_waits whole = {0};
        add_waits(&whole, folder, (og_focus){0});
        assert_memory_equal(&whole, &truth, sizeof truth);
        true_waits halves = {0};
        add_waits(&halves, folder, (og_focus){.to_ns = 400000000});
        add_waits(&halves, folder, (og_focus){.from_ns = 400000000});
        assert_memory_equal(&halves, &truth, sizeof truth);
        remove_folder(folder);
    }
}

/* On fitted clocks, and with wrong matches. */
static void the_time_in_mpi_is_the_sum_of_its_parts(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        char *folder = make_folder();
        if (seed % 2)
            write_confused_ranks(folder, seed);
        else
            world_free(write_random_ranks(folder, seed, 100000));
        loaded trace = load_part(folder, (og_focus){.from_ns = seed % 3 ? 0 : 1500});
        og_analysis *measured = analyse(trace.run, (const uint64_t[]){1}, 1);
        OG_EACH (rank, trace.run->dag.processes)
            assert_int_equal(rank->mpi_ns, rank->set_up_ns + rank->wait_ns + og_transfer_ns(rank) +
                                               rank->file_ns + rank->unknown_ns);
        uint64_t in_rows = 0;
        OG_EACH (row, measured->advice->ranks.calls)
            in_rows += row->wait_ns;
        assert_int_equal(in_rows, measured->advice->ranks.time.wait_ns);
        og_analysis_free(measured);
        loaded_free(&trace);
        remove_folder(folder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rank_waits_for_each_as_long_as_it_did),
        cmocka_unit_test(the_time_in_mpi_is_the_sum_of_its_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
