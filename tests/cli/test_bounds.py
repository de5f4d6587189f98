"""Predictions are bounds, and a gain is what its cure keeps. The figures come from journals with
exact times, in milliseconds; real runs show that the recorder writes what those journals have."""
import os
import pathlib
import re

import pytest

import journals
import ranks
from recording import build, printed, stats_of, with_both_compilers
from tool import run

STATIC, DYNAMIC, GUIDED = 1, 2, 3
BY_NUM_THREADS, BY_CALL = 1, 4
CORES = sorted(os.sched_getaffinity(0))
needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="one core leaves none out")


class Program:
    """A run of parallel regions, one after another."""

    def __init__(self, threads):
        self.threads = [journals.Thread() for _ in range(threads)]
        self.master = self.threads[0].add(0, "thread_begin")
        self.now, self.teams = 0.001, 0

    def region(self, *shares, loop=None, small=None, preempted=None, cost=0, single=None):
        """Each thread works for its share. `loop` has the iterations, the schedule and the chunk
        size, and `small` the limit and the default."""
        self.teams += 1
        self.master.add(self.now, "fork", self.teams, "GOMP_parallel", 0)
        start = self.now + cost
        for thread, share, lost in zip(self.threads, shares, preempted or [0] * len(shares)):
            thread.add(start, "master_begin" if thread is self.master else "worker_begin",
                       self.teams, "GOMP_parallel")
            if small and thread is self.master:
                thread.add(start, "small_team", *small)
            if loop:
                thread.add(start, "scheduled_loop", "GOMP_loop_start", *loop)
            if lost:
                thread.add(start, "preempted", round(lost * journals.MS))
            if single is not None:
                thread.add(start + single, "single", 1)
            if len(shares) > 1:
                thread.add(start + share, "enter", "GOMP_loop_end")
        self.now = start + max(shares)
        self.master.add(self.now, "member_end").add(self.now, "join", self.teams)
        return self

    def bind(self, first, count, available):
        for thread in self.threads:
            thread.add(0, "binding", first, first + count - 1, count, available)
        return self

    def stats(self, *options):
        if not pathlib.Path("trace").exists():
            journals.write(self.threads, self.now, journals.EXITED, is_plain=False)
        return stats_of("trace", *options)

    def speedups(self, *cores):
        found = self.stats("--cores", ",".join(map(str, (1, *cores))))["predicted"]
        return pytest.approx([each["speedup"] for each in found[1:]], rel=0.01)

    def finding(self, *options):
        [found] = self.stats(*options)["findings"]
        return found["kind"], pytest.approx(found["gain_ns"] / 1e6, rel=0.02), found["message"]


@pytest.mark.parametrize("schedule", [STATIC, DYNAMIC, GUIDED])
def test_a_loop_keeps_no_more_threads_busy_than_it_has_chunks(schedule):
    program = Program(2).region(64, 64, loop=(128, schedule, 32))
    assert program.speedups(2, 3, 4, 64) == [2, 2, 4, 4]


def test_a_short_last_chunk_counts_for_its_iterations():
    assert Program(1).region(100, loop=(100, DYNAMIC, 40)).speedups(2, 64) == [100 / 60, 2.5]


def test_each_loop_has_its_own_limit():
    program = Program(2).region(50, 50, loop=(4, STATIC, 1)).region(32, 32, loop=(640, STATIC, 1))
    assert program.speedups(64) == [164 / 26]


def test_no_cores_shorten_the_longest_chunk_of_a_dynamic_loop():
    assert Program(2).region(100, 20, loop=(1000, DYNAMIC, 1)).speedups(64) == [120 / 80]


def test_a_thread_that_works_less_because_it_waits_for_a_lock_is_no_imbalance():
    master, worker = threads = [journals.Thread().add(0, "thread_begin"), journals.Thread()]
    master.add(1, "fork", 1, "GOMP_parallel", 0).add(1, "master_begin", 1, "GOMP_parallel")
    worker.add(1, "worker_begin", 1, "GOMP_parallel")
    for thread, asks, gets, releases in (master, 1, 1, 61), (worker, 2, 61, 62):
        thread.add(asks, "wait", "pthread_mutex_lock", 64, 0, 0).add(gets, "acquire", 64, gets)
        thread.add(releases, "release", 64).add(101, "enter", "GOMP_loop_end")
    master.add(101, "member_end").add(101, "join", 1)
    journals.write(threads, 101, journals.EXITED, is_plain=False)
    stats = stats_of()
    assert stats["thread_time"]["lock_wait_ns"] == 59 * journals.MS
    assert "loop-imbalance" not in [each["kind"] for each in stats["findings"]]


def test_too_few_chunks_for_more_threads_are_a_finding():
    program = Program(2).region(64, 64, loop=(128, DYNAMIC, 32))
    kind, gain, message = program.finding("--threads", 16)
    assert (kind, gain) == ("loop-imbalance", 32 - 8 - 0.5)
    assert "only 4 chunks of 32 iterations for 16 threads" in message


def test_the_region_of_one_thread_is_taken_for_a_loop_but_for_its_single_construct():
    program = Program(1).region(100, single=80)
    assert program.speedups(8) == [100 / 30]
    assert "regions are loops" in program.stats()["parallelism_note"]


def test_predictions_leave_out_preempted_time():
    found = Program(2).region(100, 40, preempted=(60, 0)).stats("--cores", "1,2")["predicted"]
    assert [each["time_ns"] for each in found] == pytest.approx([80e6, 40e6], rel=0.001)


def test_the_thread_that_kept_its_core_in_a_dynamic_loop_is_not_slow():
    program = Program(2).region(100, 100, loop=(160, DYNAMIC, 1), preempted=(60, 0))
    assert program.speedups(2, 8) == [2, 8]
    assert program.finding()[:2] == ("oversubscribed", 30)


def test_a_finding_that_the_lack_of_cores_hides_is_named_in_a_note():
    stats = Program(2).region(1000, 700, preempted=(650, 650)).stats()
    assert [each["kind"] for each in stats["findings"]] == ["oversubscribed"]
    [note] = [each for each in stats["notes"] if each.startswith("Smaller losses")]
    assert "a gain of 150 ms: the slowest thread works 350 ms where the mean is 200 ms" in note


def test_a_small_team_stays_small_and_is_a_finding():
    program = Program(4).region(10, 10, 10, 10).region(80, small=(BY_CALL, 4))
    assert program.speedups(4, 40) == [120 / 90, 120 / 81]
    kind, gain, message = program.finding()
    assert (kind, gain) == ("small-team", 60)
    assert "omp_set_num_threads" in message and "1 thread where the default is 4" in message


def test_a_run_of_small_teams_alone_would_grow():
    program = Program(2).region(40, 40, small=(BY_NUM_THREADS, 8))
    assert program.speedups(8) == [8]
    assert program.finding()[:2] == ("small-team", 30)
    assert program.stats()["findings"][0]["cores"] == 8


def test_a_small_team_for_few_iterations_is_no_fault():
    program = Program(2).region(40, 40, loop=(2, STATIC, 1), small=(BY_NUM_THREADS, 8))
    assert program.stats()["findings"] == []


def test_short_regions_are_rightly_left_to_one_thread():
    program = Program(4).region(0.01, 0.01, 0.01, 0.01)
    for _ in range(100):
        program.region(0.02, small=(BY_NUM_THREADS, 4))
    assert "small-team" not in [each["kind"] for each in program.stats()["findings"]]


def test_without_samples_handing_out_has_its_least_cost():
    kind, gain, message = Program(2).region(10, 10, loop=(10**6, DYNAMIC, 1)).finding()
    assert (kind, gain) == ("small-chunks", 2.5)
    assert "at least 5 ns" in message and "such as 6000," in message


def test_short_iterations_are_not_told_to_go_one_by_one():
    message = Program(2).region(30, 10, loop=(10**6, STATIC, 0)).finding()[2]
    assert "Use schedule(dynamic, 200)" in message


@pytest.mark.parametrize("share, gain_of_a_run, cure", [
    (0.001, 0.010 - 0.001 - 0.0004, "on one thread"),
    (0.020, 0.010 / 2 * 0.99, "one region around the loop")])
def test_a_small_region_is_promised_what_its_cure_keeps(share, gain_of_a_run, cure):
    program = Program(2)
    for _ in range(100):
        program.region(share, share, cost=0.0105)
    kind, gain, message = program.finding()
    assert (kind, gain) == ("small-regions", 100 * gain_of_a_run) and cure in message


def test_only_the_small_runs_of_a_region_are_left_to_one_thread():
    program = Program(2)
    for share in [0.001] * 75 + [0.05] * 25:
        program.region(share, share, cost=0.0105)
    _, gain, message = program.finding()
    assert gain == 75 * 0.0086 and "75 smallest runs" in message


@pytest.mark.parametrize("available, gain", [(4, 75), (2, 50)])
def test_a_wider_binding_gains_what_the_cores_that_there_are_allow(available, gain):
    program = Program(4).bind(1, 1, available).region(*[100] * 4, preempted=[75] * 4)
    kind, promised, message = program.finding()
    assert (kind, promised) == ("oversubscribed", gain) and "OMP_PLACES=cores" in message
    assert f"4 threads are bound to the same 1 of the {available} available cores" in message


def test_too_many_threads_are_not_told_to_change_their_binding():
    message = Program(4).bind(0, 2, 2).region(*[100] * 4, preempted=[50] * 4).finding()[2]
    assert "4 threads share 2 cores. Run the program on 4 cores" in message


def test_a_binding_that_costs_nothing_yet_is_a_note():
    found = Program(4).bind(0, 1, 8).region(*[100] * 4).stats()
    assert found["findings"] == [] and any("bound to the same" in each for each in found["notes"])


REGION = """#include <omp.h>
#include <time.h>
#include <unistd.h>
int main(int argc, char **argv) {{
{before}
#pragma omp parallel {clause}
{{
{inside}
}}
}}
"""
LOOP = "#pragma omp for\nfor (int i = 0; i < 16; i++) usleep(5000);"


def record(compiler, threads, before="", clause="", inside=LOOP, **settings):
    run("record", build(REGION.format(**locals()), compiler),
        env={**os.environ, "OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive",
             **settings})


def small_teams():
    return re.findall(r'"small team" <\d+>, Value: (\d+)\n.*"count" <\d+>; UINT64; (\d+)',
                      printed())


@with_both_compilers
@pytest.mark.parametrize("limits, how", [
    ("", {}), ("1", dict(clause="num_threads(2)")), ("23", dict(clause="if(argc > 1)")),
    ("4", dict(before="omp_set_num_threads(2);")), ("7", dict(OMP_THREAD_LIMIT="2"))])
def test_the_recorder_notes_why_a_team_is_small(compiler, limits, how):
    record(compiler, 4, **how)
    assert [(limit in limits, default) for limit, default in small_teams()] == (
        [(True, "4")] if limits else [])


@with_both_compilers
def test_the_recorder_notes_a_nested_team_of_one(compiler):
    record(compiler, 2, inside="#pragma omp parallel\nusleep(0);")
    assert small_teams() == [("6", "2")] * 2


@with_both_compilers
def test_the_recorder_notes_a_single_construct_on_one_thread(compiler):
    record(compiler, 1, inside="#pragma omp single\nusleep(0);")
    assert re.search(r'"single" <\d+>, Value: 1', printed())


@with_both_compilers
def test_the_recorder_samples_the_handing_out(compiler):
    record(compiler, 2, before="volatile int sink = 0; while (clock() < CLOCKS_PER_SEC / 3)",
           inside="""
        #pragma omp for schedule(monotonic: dynamic) private(sink)
        for (int i = 0; i < 200000; i++) sink = i;""")
    assert '"handing out"' in printed()


def words_on_binding():
    found = stats_of()
    return " ".join([each["message"] for each in found["findings"]] + found["notes"])


@needs_two_cores
@with_both_compilers
def test_threads_on_one_place_are_told_of_their_binding(compiler):
    record(compiler, 3, OMP_PLACES=f"{{{CORES[0]}}}", OMP_PROC_BIND="true")
    assert re.search(r"threads are bound to the same 1 of .* OMP_PLACES=cores", words_on_binding())


@needs_two_cores
def test_ranks_on_one_core_are_told_of_their_binding():
    pathlib.Path("ranks.c").write_text("""#include <mpi.h>
        int main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }""")
    ranks.record(2, "taskset", "-c", CORES[0], ranks.build("ranks.c"))
    assert re.search(r"2 ranks are bound to the same 1 of .* Bind each rank", words_on_binding())


@needs_two_cores
@pytest.mark.parametrize("setting", ["OMP_PROC_BIND=true", "OMP_PLACES=threads"])
def test_a_binding_for_the_programs_threads_leaves_it_all_cores(setting):
    source = """#define _GNU_SOURCE
        #include <sched.h>
        #include <stdio.h>
        int main(void) {
            cpu_set_t own;
            sched_getaffinity(0, sizeof own, &own);
            printf("%d", CPU_COUNT(&own));
        }"""
    done = run("record", build(source, flags=["-fno-openmp"]),
               env={**os.environ, **dict([setting.split("=")])})
    assert done.stdout == str(len(CORES))
