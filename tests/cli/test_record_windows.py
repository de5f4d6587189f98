"""Recordings of only some windows of a run."""
import json
import os
import pathlib
import subprocess
import time

import pytest

import ranks
from recording import (LIBRARY, PROGRAMS, build, caveats_of, printed, stats_of, warnings_of,
                       with_both_compilers)
from tool import COMMAND, run

MS = 1_000_000
PRELUDE = """
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
extern int omp_control_tool(int, int, void *) __attribute__((weak));
static void start(void) { omp_control_tool(1, 0, 0); }
static void stop(void) { omp_control_tool(2, 0, 0); }
static volatile int count;
"""

# Steps 10 to 12 and 1,000 to 1,001 are recorded, within one region.
STEPS = PRELUDE + """
int main(void) {
    #pragma omp parallel num_threads(2)
    for (int step = 0; step < 2000; step++) {
        #pragma omp single
        {
            if (step == 10 || step == 1000) start();
            if (step == 13 || step == 1002) { stop(); usleep(200000); }
            for (int i = 0; i < 8; i++) {
                #pragma omp task
                count++;
            }
            #pragma omp taskwait
        }
    }
}
"""

# It runs for a second from the start of record, however slowly it is loaded.
TIMED = PRELUDE + """
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}
int main(void) {
    const char *origin = getenv("OTTER_GRAPH_ORIGIN");
    const double end = (origin ? atof(origin) : now()) + 1e9;
    #pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0)
        while (now() < end)
            usleep(1000);
}
"""


@pytest.fixture(autouse=True)
def spin_in_no_wait(monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")


def record(*words, status=0):
    return run("record", "-o", "trace", *words, status=status)


@with_both_compilers
def test_windows_inside_one_region_add_up_and_the_pauses_take_no_room(compiler):
    record("--paused", "--max-size", "400K", "--", build(STEPS, compiler))
    stats = stats_of()
    assert not warnings_of()
    assert (stats["tasks"], stats["taskwaits"], stats["parallel_regions"]) == (40, 5, 1)
    assert stats["window"]["count"] == 2 and not caveats_of(stats)
    assert stats["window"]["to_ns"] - stats["window"]["from_ns"] >= stats["elapsed_ns"] + 200 * MS
    assert printed().count("MEASUREMENT_ON_OFF") == 4
    assert "in 2 windows, from" in run("stats", "trace").stdout


@with_both_compilers
@pytest.mark.parametrize("kind, count", [("openmp", 1), ("openmp", 150), ("pthreads", 150)])
def test_windows_may_open_and_close_anywhere(compiler, kind, count):
    record("--paused", "--", build(PROGRAMS / "windows.c", compiler), kind, count, 1)
    assert not warnings_of() and printed()
    stats = stats_of()
    assert stats["window"]["count"] == count
    assert stats["span_ns"] <= stats["elapsed_ns"] <= stats["window"]["to_ns"]
    assert stats["work_ns"] <= stats["threads"] * stats["elapsed_ns"]
    assert "digraph" in run("trace", "--view", "constructs").stdout


@with_both_compilers
def test_a_thread_that_waits_all_through_a_timed_window_does_no_work(compiler):
    record("--from", "0.6s", "--to", "900ms", "--", build(TIMED, compiler))
    stats = stats_of()
    assert not warnings_of()
    assert stats["window"] == {"from_ns": 600 * MS, "to_ns": 900 * MS, "count": 1}
    assert (stats["elapsed_ns"], stats["threads"], stats["work_ns"]) == (300 * MS, 2, 300 * MS)
    assert stats_of("trace", "--from", "0.1s")["window"]["from_ns"] == 700 * MS


def test_a_window_counts_from_an_origin_that_the_user_sets(monkeypatch):
    monkeypatch.setenv("OTTER_GRAPH_ORIGIN", str(time.time_ns() - 60_000 * MS))
    record("--from", "1min", "--", "true")
    assert stats_of()["window"]["from_ns"] >= 60_000 * MS


def test_a_preloaded_recorder_takes_its_window_from_the_environment():
    settings = {"LD_PRELOAD": LIBRARY, "OTTER_GRAPH_FROM": "500ms", "OTTER_GRAPH_TO": "0.7s"}
    subprocess.run([build(TIMED, "gcc")], env={**os.environ, **settings}, check=True)
    assert stats_of()["window"] == {"from_ns": 500 * MS, "to_ns": 700 * MS, "count": 1}


@with_both_compilers
def test_tasks_from_before_the_window_have_their_line_and_a_caveat(compiler):
    program = build(PRELUDE + """int main(void) {
        int gate = 0;
        #pragma omp parallel num_threads(2)
        #pragma omp single
        {
            #pragma omp task depend(out: gate)
            { while (!count) usleep(100); start(); }
            for (int i = 0; i < 10; i++) {
                #pragma omp task depend(inout: gate)
                usleep(1000);
            }
            count = 1;
        }
    }""", compiler)
    record("--paused", "--", program)
    stats = stats_of()
    assert not warnings_of() and stats["tasks"] == 11 and stats["lacks_edges"]
    assert "11 of the tasks were created before the window" in caveats_of(stats)[0]
    assert [row["count"] for row in stats["constructs"] if "program.c:20" in row["name"]] == [10]


def test_tasks_from_before_the_window_cost_no_findings_if_they_have_no_dependences():
    record("--paused", "--", build(PRELUDE + """int main(void) {
        #pragma omp parallel num_threads(2)
        #pragma omp single
        {
            #pragma omp task
            while (!count) usleep(100);
            start();
            count = 1;
        }
    }""", "gcc"))
    stats = stats_of()
    assert "lacks_edges" not in stats and "lacks its parent" in caveats_of(stats)[0]


def test_a_task_that_runs_in_no_window_is_left_out():
    record("--", build(PRELUDE + """int main(void) {
        int gate = 0;
        #pragma omp parallel num_threads(2)
        #pragma omp single
        {
            #pragma omp task depend(out: gate)
            { while (!count) usleep(100); stop(); }
            for (int i = 0; i < 10; i++) {
                #pragma omp task depend(inout: gate)
                count++;
            }
            count = 1;
        }
    }""", "gcc"))
    assert not warnings_of() and stats_of()["tasks"] == 1


@with_both_compilers
def test_a_worker_keeps_its_work_if_its_master_gets_a_core_only_after_the_window(compiler):
    """They share one core, and the master gives way."""
    record("--", build("#define _GNU_SOURCE\n#include <sched.h>" + PRELUDE + """int main(void) {
        cpu_set_t one = {0};
        CPU_SET(sched_getcpu(), &one);
        #pragma omp parallel num_threads(2)
        sched_setaffinity(0, sizeof one, &one);
        usleep(10000);
        sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
        #pragma omp parallel num_threads(2)
        if (omp_get_thread_num()) {
            #pragma omp task if(0)
            stop();
        }
    }""", compiler))
    stats = stats_of()
    assert not warnings_of() and (stats["tasks"], stats["parallel_regions"]) == (1, 2)


LOCKED = PRELUDE + """
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *take(void *unused) { count = 1; pthread_mutex_lock(&lock); return unused; }
int main(int argc, char **argv) {
    pthread_t thread;
    pthread_mutex_lock(&lock);
    pthread_create(&thread, 0, take, 0);
    while (!count) usleep(1000);
    usleep(200000);
    start();
    usleep(50000);
    if (argc > 1) stop();
    raise(SIGKILL);
}
"""


def test_a_kill_in_a_pause_leaves_the_window_whole():
    record("--paused", "--", build(LOCKED, "gcc"), "pause", status=-9)
    stats = stats_of()
    assert not warnings_of() and stats["pthreads"] == 1 and stats["threads"] == 2
    assert stats["work_ns"] == stats["elapsed_ns"] >= 50 * MS


def test_a_kill_in_a_window_shows_a_wait_from_before_it():
    record("--paused", "--", build(LOCKED, "gcc"), status=-9)
    assert warnings_of() == {"unfinished-run"}
    assert "waits at program.c:14 for a lock" in run("stats", "trace").stdout


def test_a_window_in_which_all_threads_hang_gets_no_advice_on_speed():
    record("--paused", "--", build(PRELUDE + """
    static void look(int number) { start(); usleep(50000); stop(); raise(SIGKILL); }
    int main(void) {
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        signal(SIGALRM, look);
        #pragma omp parallel num_threads(1)
        {
            pthread_mutex_lock(&lock);
            alarm(1);
            pthread_mutex_lock(&lock);
        }
    }""", "gcc"), status=-9)
    stats = stats_of()
    assert stats["findings"] == [] and "If the job hangs" in stats["notes"][0]


def test_a_script_has_the_windows_of_its_program():
    record("--paused", "--", "sh", "-c", f"sleep 0.01; {build(STEPS, 'gcc')}; true")
    assert [path.name for path in pathlib.Path("trace").iterdir()] == ["program"]
    paused = build(PRELUDE + """int main(void) {
        #pragma omp parallel num_threads(2)
        count++;
        stop(); usleep(300000); start();
    }""", "gcc")
    run("record", "-o", "whole", "--", "sh", "-c", f"{paused}; true")
    stats = stats_of("whole")
    assert len(stats["processes"]) == 2
    assert stats["window"]["to_ns"] - stats["window"]["from_ns"] >= stats["elapsed_ns"] + 300 * MS


@pytest.mark.parametrize("script", ["{}; true", "output=$({}); true",
                                    "output=$({}; kill -9 $$)"])
def test_a_script_that_waits_for_its_program_all_through_the_window_does_no_work(script):
    record("--from", "0.6s", "--to", "0.9s", "--", "sh", "-c", script.format(build(TIMED, "gcc")),
           status=-9 if "kill" in script else 0)
    stats = stats_of()
    assert len(stats["processes"]) >= 2 and not warnings_of()
    assert stats["work_ns"] == 300 * MS and stats["elapsed_ns"] < 301 * MS


def test_record_says_so_if_no_window_opens():
    assert "ended before the window opened" in record("--from", "1h", "--", "true").stderr
    assert "must call omp_control_tool" in record("--paused", "--", "true").stderr


@pytest.mark.parametrize("options, said", [
    (["--from", "10"], "--from takes a time with its unit"),
    (["--to", "-1s"], "--to takes a time with its unit"),
    (["--from", "2s", "--to", "1s"], "--to must be later than --from"),
])
def test_a_wrong_window_is_refused(options, said):
    assert said in record(*options, "--", "true", status=2).stderr


@pytest.mark.parametrize("mpi, count, rounds", [("openmpi", 3, 300), ("mpich", 2, 40)])
def test_exactly_the_messages_with_both_ends_in_a_window_are_matched(mpi, count, rounds,
                                                                     monkeypatch):
    program = ranks.build(PROGRAMS / "windows_mpi.c", compiler=f"mpicc.{mpi}")
    ranks.launch(count, COMMAND, "record", "--paused", "-o", "trace", "--", program, rounds, 1,
                 launcher=f"mpirun.{mpi}")
    logged = [line.split(" ", 1) for path in pathlib.Path().glob("rank*.log")
              for line in path.read_text().splitlines()]
    sent, received = ({message for what, message in logged if what == end}
                      for end in ("send", "receive"))
    done = run("stats", "--json", "trace")
    assert "unmatched-message" not in done.stderr and "cycle" not in done.stderr
    stats = json.loads(done.stdout)
    assert stats["messages"] == len(sent & received) and stats["collectives"]
    assert any("paused while others were recorded" in each for each in stats["span_caveats"])
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0")
    assert ranks.launch(2, f"{COMMAND}-mpi", "stats", "--json", "trace").stdout == done.stdout


def test_a_deadlock_from_before_the_window_is_found_in_it():
    pathlib.Path("stuck.c").write_text("""
    #include <mpi.h>
    #include <pthread.h>
    #include <signal.h>
    #include <unistd.h>
    static void *watch(void *unused) {
        usleep(300000);
        MPI_Pcontrol(1);
        usleep(900000);
        raise(SIGKILL);
    }
    int main(int argc, char **argv) {
        int rank, value = 0;
        pthread_t thread;
        MPI_Init(&argc, &argv);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, 0);
        pthread_create(&thread, 0, watch, 0);
        MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }""")
    ranks.launch(2, COMMAND, "record", "--paused", "-o", "trace", "--", ranks.build("stuck.c"),
                 status=137)
    assert "MPI_Recv at stuck.c:19" in run("stats", "trace").stdout
