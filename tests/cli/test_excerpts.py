"""stats --from and --to keep only an excerpt of a large trace. With --recover they read it all."""
import json
import subprocess

import pytest

import ranks
from recording import PROGRAMS, build
from tool import COMMAND, IS_SANITIZED, generate, run

FIGURES = ["tasks", "taskwaits", "taskgroups", "depth", "threads", "messages", "collectives",
           "elapsed_ns", "work_ns", "span_ns", "mpi_ns", "idle_in_waits_ns", "idle_in_barriers_ns",
           "mpi_time", "constructs", "functions", "window"]


def stats_and_peak(trace, *options):
    """The peak of memory is in kB."""
    done = subprocess.run(["time", "-f", "%M", COMMAND, "stats", "--json", trace, *options],
                          capture_output=True, text=True, check=True)
    return json.loads(done.stdout), int(done.stderr.split()[-1])


def assert_excerpt_serves(trace, figures=FIGURES):
    whole = json.loads(run("stats", "--json", trace).stdout)
    first = whole["elapsed_ns"] * 6 // 10
    part = ["--from", f"{first}ns", "--to", f"{first + whole['elapsed_ns'] // 50}ns"]
    found, peak = stats_and_peak(trace, *part)
    expected, whole_peak = stats_and_peak(trace, *part, "--recover")
    assert {key: found.get(key) for key in figures} == {key: expected.get(key) for key in figures}
    if not IS_SANITIZED:
        _, least = stats_and_peak(generate("fan", 10, "tiny"))
        assert peak - least < (whole_peak - least) / 2
    return part


@pytest.mark.parametrize("shape", ["fan", "recursion", "stencil"])
def test_an_excerpt_of_tasks_has_the_same_figures_and_ids(shape):
    trace = generate(shape, 150_000)
    part = assert_excerpt_serves(trace)
    assert (run("stats", "--csv", trace, *part).stdout
            == run("stats", "--csv", trace, *part, "--recover").stdout)


@pytest.mark.parametrize("pattern, count", [("regions", 60_000), ("tree", 200_000)])
def test_an_excerpt_of_a_recording_has_the_same_figures(pattern, count, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    run("record", "--", build(PROGRAMS / "patterns.c", "gcc"), pattern, count)
    assert_excerpt_serves("trace")


def test_an_excerpt_matches_messages_as_the_whole_does():
    ranks.record(2, ranks.build(PROGRAMS / "windows_mpi.c"), 5000, "never")
    assert_excerpt_serves("trace")


STEPS = """
int main(void) {
    static volatile int count;
    #pragma omp parallel num_threads(2)
    for (int step = 0; step < 15000; step++) {
        #pragma omp for schedule(dynamic)
        for (int i = 0; i < 16; i++) {
            #pragma omp task
            count++;
        }
    }
}
"""


def test_a_part_counts_only_its_own_barriers_and_loops_of_a_long_region(monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    run("record", "--", build(STEPS, "gcc"))

    def counts(*options):
        stats = json.loads(run("stats", "--json", "trace", *options).stdout)
        loops = [row["runs"] for row in stats["regions"] if row["kind"] == "loop"]
        return stats["barriers"], sum(loops), stats["elapsed_ns"]

    barriers, loops, elapsed = counts()
    middle = f"{elapsed // 2}ns"
    first, second = counts("--to", middle), counts("--from", middle)
    assert (first[0] + second[0], first[1] + second[1]) == (barriers, loops)
    assert barriers >= 14999 and loops == 15000
    assert first == counts("--to", middle, "--recover")
    assert second == counts("--from", middle, "--recover")


SERIAL_END = """
#include <omp.h>
int main(void) {
    static volatile int count;
    #pragma omp parallel num_threads(2)
    #pragma omp single
    #pragma omp task
    {
        for (int i = 0; i < 100000; i++) {
            #pragma omp task
            count++;
        }
        #pragma omp taskwait
        #pragma omp taskwait
        for (const double start = omp_get_wtime(); omp_get_wtime() < start + 0.5;) {}
    }
}
"""


def test_a_task_whose_children_lie_before_an_excerpt_has_its_serial_stretch(monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    run("record", "--", build(SERIAL_END, "gcc"))
    elapsed = json.loads(run("stats", "--json", "trace").stdout)["elapsed_ns"]
    part = ["stats", "--json", "trace", "--from", f"{elapsed - 400_000_000}ns"]
    found, expected = (json.loads(run(*part, *more).stdout)["serial_stretches"]
                       for more in ([], ["--recover"]))
    assert found == expected != []
