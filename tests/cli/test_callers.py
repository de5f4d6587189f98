"""A construct with several callers is several constructs."""
import csv
import json
import os
import pathlib
import re

import pytest

import ranks
from recording import PROGRAMS, build, marked, printed, stats_of
from tool import IS_SANITIZED, run

SOURCE = PROGRAMS / "callers.cc"
with_both_compilers = pytest.mark.parametrize(
    "compiler", ["g++"] if IS_SANITIZED else ["clang++", "g++"])

HELPER = """#include <unistd.h>
__attribute__((noinline)) void helper(int ms) {
#pragma omp parallel for schedule(static, 1)
for (int i = 0; i < 2; i++) usleep((1 + 2 * i) * ms * 1000);
usleep(0);
}
"""

RANKS = """#include <mpi.h>
#include <unistd.h>
__attribute__((noinline)) void meet(void) { MPI_Barrier(MPI_COMM_WORLD); usleep(0); }
int main(int argc, char **argv) {
int rank;
MPI_Init(&argc, &argv);
MPI_Comm_rank(MPI_COMM_WORLD, &rank);
meet();
if (argc == 1) {
usleep(rank * 400000);
meet();
} else if (rank) {
usleep(400000);
meet();
usleep(1);
} else {
meet();
usleep(2);
}
MPI_Finalize();
}
"""


def record(case, compiler="g++", flags=("-g", "-O2"), folder="trace"):
    run("record", "-o", folder, build(SOURCE, compiler, flags), case,
        env={**os.environ, "OMP_NUM_THREADS": "4"})
    return stats_of(folder)


def at(*marks):
    return tuple(f"callers.cc:{marked(SOURCE, mark)[0]}" for mark in marks)


def callers_of(row):
    return tuple(os.path.basename(place) for place in row["callers"])


def imbalance_in(stats):
    return next(each for each in stats["findings"] if each["kind"].endswith("-imbalance"))


@with_both_compilers
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_region_has_a_row_for_each_calling_line(compiler, level):
    stats = record("uneven", compiler, ["-g", level])
    assert {callers_of(row): row["runs"] for row in stats["regions"]} == {
        at("EVEN", "OUTER"): 1, at("UNEVEN"): 1, at("ONE_LINE"): 4}
    assert {os.path.basename(row["name"]) for row in stats["regions"]} == set(at("HELPER"))
    finding = imbalance_in(stats)
    assert callers_of(finding) == at("UNEVEN")
    assert finding["message"].startswith("{} from {}:".format(*at("HELPER", "UNEVEN")))


def test_callers_are_in_the_text_and_the_csv_and_can_be_named():
    stats = record("uneven")
    helper, even, outer = at("HELPER", "EVEN", "OUTER")
    assert f"\n{helper} from {even} " in run("stats", "trace").stdout
    rows = list(csv.reader(run("stats", "trace", "--csv=regions").stdout.splitlines()))
    assert rows[0][-1] == "callers"
    assert {row[1] for row in rows[1:]} == {f"{SOURCE.parent}/{helper}"}
    assert f"{SOURCE.parent}/{even};{SOURCE.parent}/{outer}" in {row[-1] for row in rows}

    def halved(name):
        work = {callers_of(row): row["work_ns"] for row in stats["regions"]}
        return {callers_of(row) for row in stats_of("trace", "--what-if", f"{name}=2")["regions"]
                if row["work_ns"] < 0.6 * work[callers_of(row)]}

    assert len(halved(helper)) == 3
    assert halved(f"{helper} from {even}") == {(even, outer)}
    assert halved(f"{helper} from {outer}") == {(even, outer)}
    assert halved(imbalance_in(stats)["name"]) == {at("UNEVEN")}
    run("stats", "trace", "--what-if", f"{helper} from callers.cc:1=2", status=2)


@with_both_compilers
def test_recursion_makes_no_new_caller(compiler):
    [row] = record("recursion", compiler)["regions"]
    assert (row["runs"], callers_of(row)) == (5, at("BOTTOM", "TOP"))


@with_both_compilers
def test_a_loop_has_its_own_line_and_the_callers_of_its_region(compiler):
    loops = [row for row in record("loops", compiler)["regions"] if row["kind"] == "loop"]
    assert {callers_of(row) for row in loops} == {at("FIRST_SWEEP", "SWEEP"),
                                                  at("SECOND_SWEEP", "SWEEP")}
    for row in loops:
        file, line = row["name"].rsplit(":", 1)
        assert file == str(SOURCE) and 0 <= int(line) - marked(SOURCE, "ORPHAN")[0] <= 1


def test_threads_have_the_callers_of_their_creation():
    rows = [row for row in record("threads")["constructs"] if row["name"].endswith(at("START"))]
    assert sorted(map(callers_of, rows)) == [at("FIRST_THREAD"), at("SECOND_THREAD")]


def test_without_lines_places_and_callers_are_functions():
    rows = record("uneven", flags=["-O2"])["regions"]
    assert {(row["name"], *row["callers"]) for row in rows} == {
        ("for_each", "main"), ("for_each", "even", "main")}


@with_both_compilers
def test_a_region_in_a_system_header_has_the_line_that_uses_it(compiler):
    header = pathlib.Path("compiler/include/c++/library.h")
    header.parent.mkdir(parents=True)
    header.write_text(HELPER)
    source = f'#include "{header.resolve()}"\nint main() {{\nhelper(20);\nhelper(30);\n}}'
    run("record", build(source, compiler, ["-g", "-O2", "-w"]))
    assert {os.path.basename(row["name"]) for row in stats_of()["regions"]} == {
        "program.c:3", "program.c:4"}


def test_callers_that_cost_little_are_pooled_and_can_be_listed():
    source = HELPER + "int main(void) {\n" + "helper(1);\n" * 400 + "return 0;\n}"
    run("record", build(source, "gcc"), env={**os.environ, "OMP_NUM_THREADS": "2"})
    stats = stats_of("trace", "--threads", "2")
    assert sum(row["runs"] for row in stats["regions"]) == 400
    assert max(row.get("pooled_callers", 0) for row in stats["regions"]) >= 200
    imbalances = [each for each in stats["findings"] if each["kind"] == "loop-imbalance"]
    if not imbalances and stats["thread_time"]["preempted_ns"] > stats["elapsed_ns"] / 4:
        pytest.skip("on this busy machine, the lack of cores outweighs the imbalance")
    finding = max(imbalances, key=lambda each: each["count"])
    assert len({callers_of(other) for other in finding["others"]}) == finding["count"] - 1
    assert "other_places" not in finding
    assert f" and {finding['count'] - 1} other callers:" in finding["message"]
    text = run("stats", "trace", "--threads", "2").stdout
    assert "  Also at program.c:3 from program.c:" in text


def test_diff_has_the_callers_that_both_runs_have():
    def rows(old, new):
        return json.loads(run("diff", "--json", old, new).stdout)["regions"]

    calls = "helper(20);\nhelper(30);\nreturn 0;\n}"
    for folder, lead in ("a", ""), ("b", ""), ("moved", "\n\n"):
        run("record", "-o", folder, build(HELPER + "int main(void) {\n" + lead + calls, "gcc"))
    assert [(row["old"]["count"], row["new"]["count"]) for row in rows("a", "b")] == [(1, 1)] * 2
    assert [(row["old"]["count"], row["new"]["count"]) for row in rows("a", "moved")] == [(2, 2)]


@pytest.mark.parametrize("arguments, line", [([], 11), (["differently"], 14)])
def test_ranks_are_compared_whether_or_not_their_callers_agree(arguments, line):
    pathlib.Path("meet.c").write_text(RANKS)
    ranks.record(2, ranks.build("meet.c", "-O0"), *arguments)
    stats = stats_of()
    finding = imbalance_in(stats)
    assert "before MPI_Barrier" in finding["message"]
    assert callers_of(finding) == (f"meet.c:{line}",)
    assert callers_of(stats["mpi_waits"][0]) == (f"meet.c:{17 if arguments else 11}",)


def test_the_waits_of_many_callers_share_a_row():
    calls = "usleep(rank * 1000); meet();\n" * 400
    pathlib.Path("meet.c").write_text(RANKS.replace("MPI_Finalize", calls + "MPI_Finalize"))
    ranks.record(2, ranks.build("meet.c", "-O0"))
    stats = stats_of()
    assert len(stats["mpi_waits"]) <= 101
    assert max(row.get("pooled_callers", 0) for row in stats["mpi_waits"]) >= 200
    assert sum(row["wait_ns"] for row in stats["mpi_waits"]) == \
        sum(process["wait_ns"] for process in stats["processes"])


def test_a_lock_has_a_finding_for_the_caller_that_holds_it():
    source = """#include <unistd.h>
__attribute__((noinline)) void guarded(int ms) {
#pragma omp critical
usleep(ms * 1000);
usleep(0);
}
int main(void) {
#pragma omp parallel
{
guarded(0);
#pragma omp barrier
guarded(100);
usleep(0);
} }"""
    run("record", build(source, "gcc"))
    findings = stats_of("trace", "--threads", "3")["findings"]
    assert [callers_of(each) for each in findings if each["kind"] == "lock-contention"] == [
        ("program.c:12",)]


def test_fortran_calls_keep_their_lines_whatever_their_callers():
    pathlib.Path("meet.f90").write_text("""subroutine meet(steps)
use mpi
integer :: steps, i, error
do i = 1, steps
call mpi_barrier(mpi_comm_world, error)
call sleep(0)
call mpi_barrier(mpi_comm_world, error)
end do
end subroutine
program driver
use mpi
integer :: error
call mpi_init(error)
call meet(2)
call meet(3)
call mpi_finalize(error)
end
""")
    ranks.record(1, ranks.build("meet.f90", "-O0", compiler="mpif90.openmpi"))
    found = re.findall(r'Aka. "MPI_Barrier\tfrom \S*meet.f90:(\d+).*Begin: (\d+)', printed("-G"))
    assert sorted(found) == [("14", "5"), ("14", "7"), ("15", "5"), ("15", "7")]
