"""All processes of a run lie on one time axis. tests/unit/clocks.c has the cases of the fit."""
import collections
import json
import pathlib
import re
import subprocess

import pytest

import ranks
from exploring import explore
from recording import stats_of
from test_perfetto import arrows_of
from threaded_archives import MS, child, process
from tool import COMMAND, TRACES, run

HOUR = 3_600_000  # in milliseconds


def starts_of(stats):
    return [each["start_ns"] / MS for each in stats["processes"]]


def report_of(trace, *options):
    page = run(trace, *options, "-T", "html").stdout
    return json.loads(re.search(r'"application/json">(.*?)</script>', page, re.S)[1])


def write_steps(steps=4, **options):
    """Processes of 100 ms with no parent in the trace, each 50 ms after the last has ended."""
    for step in range(steps):
        child(1000 + 150 * step, 1100 + 150 * step, "step", 101 + step,
              **{name: value.format(step) for name, value in options.items()})


def test_processes_of_one_clock_keep_their_distance():
    write_steps()
    stats = stats_of()
    assert (stats["elapsed_ns"], stats["threads"]) == (550 * MS, 1)
    assert starts_of(stats) == [0, 150, 300, 450]
    assert stats["clocks"] == {"basis": "shared", "uncertainty_ns": 0}


def test_older_recordings_share_a_clock_if_they_share_a_host():
    older = dict(FORMAT="3", CLOCK="", PROCESS="", PLAIN="", CORES="")
    write_steps(**older)
    assert starts_of(stats_of()) == [0, 150, 300, 450]
    write_steps(**older, host="node{}", run="nodes")
    assert stats_of("nodes")["clocks"] == {"basis": "unconnected"}


def test_processes_that_nothing_connects_get_a_caveat():
    write_steps(CLOCK="clock {}")
    stats = stats_of()
    assert (stats["elapsed_ns"], starts_of(stats)) == (100 * MS, [0, 0, 0, 0])
    assert any("nothing connects" in each for each in stats["span_caveats"])
    assert "Nothing connects the clocks" in run("stats", "trace").stdout


def test_from_and_to_count_from_the_first_start():
    write_steps()
    stats = stats_of("trace", "--from", "200ms", "--to", "350ms")
    assert (stats["elapsed_ns"], stats["work_ns"]) == (150 * MS, 100 * MS)
    assert [each["work_ns"] / MS for each in stats["processes"]] == [0, 50, 50, 0]
    assert starts_of(stats)[1:3] == [0, 100]
    refusal = run("stats", "trace", "--from", "1s", status=2).stderr
    assert "the whole run takes 550 ms" in refusal


def test_one_process_has_an_axis_of_its_own():
    write_steps()
    stats = stats_of("trace", "--process", "2")
    assert (stats["elapsed_ns"], starts_of(stats)[2]) == (100 * MS, 0)
    [lane] = report_of("trace", "--process", "2")["lanes"]
    assert lane["name"] == "step, process 2" and set(lane["working"]) == {100}


def test_a_child_on_another_clock_lies_between_its_spawn_and_its_join():
    with process(1000, 1300) as main:
        main.spawn(1100, 101)
        main.reap(1100, 1202, 101)
    child(5 * HOUR, 5 * HOUR + 100, "far", 101, CLOCK="other")
    stats = stats_of()
    assert stats["clocks"]["basis"] == "fitted" and stats["clocks"]["uncertainty_ns"] < 3 * MS
    assert stats["elapsed_ns"] == 300 * MS and 100 <= max(starts_of(stats)) <= 102


def write_build(jobs):
    """make runs two compilers at a time, and then the linker."""
    with process(0, 5 * jobs + 11, "make") as main:
        for job in range(0, jobs, 2):
            for pid in (200 + job, 201 + job):
                main.spawn(5 * job + 1, pid)
                child(5 * job + 1, 5 * job + 9, "cc", pid)
            main.reap(5 * job + 2, 5 * job + 9, 200 + job)
            main.reap(5 * job + 9, 5 * job + 9, 201 + job)
        main.spawn(5 * jobs + 1, 101)
        child(5 * jobs + 1, 5 * jobs + 10, 'l"d', 101)
        main.reap(5 * jobs + 2, 5 * jobs + 10, 101)


def test_the_processes_of_a_build_share_rows_by_command():
    write_build(48)
    names = ["make, process 49", "cc, 24 processes", "cc, 24 processes", 'l"d, process 48']
    assert [lane["name"] for lane in report_of("trace")["lanes"]] == names
    with explore("trace") as server:
        drawn = server.ask("lanes", from_ns=10 * MS, to_ns=20 * MS, first_row=0, rows=0)
    assert [lane["name"] for lane in drawn["lanes"]] == names
    assert {(each["row"], each["command"], each["start_ns"], each["end_ns"])
            for each in drawn["slices"] if each["row"]} == {
        (1, "cc", 11 * MS, 19 * MS), (2, "cc", 11 * MS, 19 * MS)}
    assert {each.get("wait") for each in drawn["slices"]} == {None, "wait for cc"}
    table = run("stats", "trace").stdout
    assert re.search(r'48 +241 ms +9.00 ms +9.00 ms  l"d\n.* make\nThese have the most work', table)


def test_perfetto_names_processes_and_has_their_arrows():
    write_build(4)
    events = json.loads(run("trace", "-T", "perfetto").stdout)["traceEvents"]
    assert {each["args"]["name"] for each in events if each["name"] == "process_name"} >= {
        "cc, process 1", 'l"d, process 4', "make, process 5"}
    assert [(each["ts"], each["cat"]) for each in events if each["name"] == 'l"d'] == [
        (21000, "work")]
    assert collections.Counter(each.kind for each in arrows_of("trace")) == {"spawn": 5, "join": 5}


def test_perfetto_has_an_arrow_from_a_signal_and_from_the_last_at_a_barrier():
    with process(0, 100) as main:
        thread = main.create(1)
        thread.wait(2, 21)
        main.signal(20)
        thread.barrier(30, 51, 2)
        main.barrier(50, 52, 2)
        thread.end(60)
        main.join(55, 61, thread)
    wakes = [(each.source.start, each.target.start) for each in arrows_of("trace")
             if each.kind == "wake"]
    assert sorted((source // MS, target // MS) for source, target in wakes) == [
        (0, 21), (50, 51), (50, 52)]


def test_timelines_have_the_starts_of_stats():
    trace = TRACES / "scorep-8.4-ompt-mpi-tasks"
    starts = [each["start_ns"] for each in stats_of(trace)["processes"]]
    events = json.loads(run(trace, "-T", "perfetto").stdout)["traceEvents"]
    assert starts[0] != starts[1] and starts == [
        round(1000 * min(each["ts"] for each in events if each["ph"] == "X" and each["pid"] == pid))
        for pid in (1, 2)]


PROGRAM = """
#include <mpi.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    usleep(rank == 1 ? 50000 : 0);
    for (int i = 0; i < 20; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
"""


def first_time(archive):
    [anchor] = archive.glob("*.otf2")
    events = subprocess.check_output(["otf2-print", anchor], text=True)
    return int(re.search(r"^[A-Z_]+ +\d+ +(\d+)", events, re.MULTILINE)[1])


def test_ranks_in_time_namespaces_are_put_back_in_step():
    if subprocess.run(["unshare", "--time", "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a time namespace")
    pathlib.Path("program.c").write_text(PROGRAM)
    shift = 'exec unshare --time --monotonic $((7200 * OMPI_COMM_WORLD_RANK + 1)) "$@"'
    ranks.launch(3, "sh", "-c", shift, "sh", COMMAND, "record", "-o", "trace", "--",
                 ranks.build("program.c"))
    stats = stats_of()
    assert stats["clocks"]["basis"] == "fitted" and stats["elapsed_ns"] < HOUR * MS
    errors = []
    for each in stats["processes"]:
        [archive] = pathlib.Path("trace").glob(f"*-rank{each['rank']}")
        errors.append(each["start_ns"] - first_time(archive) + 2 * HOUR * MS * each["rank"])
    assert max(errors) - min(errors) <= stats["clocks"]["uncertainty_ns"]
    shared = ranks.launch(2, "env", "LSAN_OPTIONS=detect_leaks=0",  # MPI's own
                          f"{COMMAND}-mpi", "stats", "--json", "trace")
    assert json.loads(shared.stdout) == stats
