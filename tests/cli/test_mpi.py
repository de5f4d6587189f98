"""What the commands make of traces with messages."""
import collections
import json
import pathlib
import shutil

import ranks
from recording import PROGRAMS, stats_of
from tool import TRACES, generate, graph_of, nodes, run, total


def test_a_halo_of_many_ranks_is_one_rank_and_its_outlier():
    trace = generate("halo-200", 50)
    run(trace, "-T", "svg", "-o", "halo.svg")
    picture = pathlib.Path("halo.svg").read_text()
    assert picture.count('class="node"') == 8 and picture.count(">repeats x50<") == 2
    assert "rank 0 and 198 others like it" in picture
    assert "rank 100, the outlier" in picture
    frames = run(trace, "--collapse").stdout
    assert "process 0 and another like it" in frames
    assert "process 1 and 197 others like it" in frames
    assert "process 100 has" in frames and "1.99 times their mean" in frames
    small = graph_of(trace, "--plain", "--max-nodes", "50")
    assert total(small, "work_ns") == stats_of(trace)["work_ns"]


def test_stats_names_the_slowest_rank_and_whom_the_others_wait_for():
    trace = generate("halo-5", 20)
    done = run("stats", trace)
    assert "slowest      rank 2," in done.stdout and done.stderr == ""
    stats = stats_of(trace)
    assert (stats["messages"], stats["collectives"], stats["slowest_process"]) == (160, 0, 2)
    assert [each.get("waits_for") for each in stats["processes"]] == [None, 2, None, 2, None]
    [waits] = stats["mpi_waits"]
    assert (waits["call"]["name"], waits["for_call"]["name"]) == ("MPI_Waitall", "MPI_Isend")
    assert waits["wait_ns"] == sum(each["wait_ns"] for each in stats["processes"])
    assert 0.59 < stats["efficiency"]["load_balance"] < 0.61
    assert total(graph_of(trace, "--plain"), "work_ns") == stats["work_ns"]
    assert sum(node.get("mpi_ns", 0) for node in nodes(graph_of(trace, "--plain"))) == \
        stats["mpi_ns"]


def test_only_validate_warns_of_no_tasks():
    trace = generate("halo-2", 1)
    assert "no-tasks" in run("validate", trace).stdout
    assert run(trace, "-o", "out.dot").stderr == ""


def test_what_if_crosses_ranks():
    trace = generate("halo-5", 20)

    def span_with(change):
        stats = json.loads(run("stats", "--json", "--what-if", change, trace).stdout)
        return stats["span_ns"] / stats["traced_span_ns"]
    assert 0.5 < span_with("rank 2=2") < 0.53
    assert span_with("rank 1=2") > 0.97


def test_perfetto_has_a_process_for_each_rank_and_no_arrow_back_in_time():
    run(generate("halo-3", 4), "-T", "perfetto", "-o", "out.perfetto.json")
    events = json.loads(pathlib.Path("out.perfetto.json").read_text())["traceEvents"]
    assert {each["pid"] for each in events} == {1, 2, 3}
    arrows = collections.defaultdict(dict)
    for each in events:
        if each["name"] == "message":
            arrows[each["id"]][each["ph"]] = each
    assert len(arrows) == 16
    for arrow in arrows.values():
        assert abs(arrow["s"]["pid"] - arrow["f"]["pid"]) == 1
        assert arrow["s"]["ts"] <= arrow["f"]["ts"]


def test_diff_sees_where_messages_go():
    source = pathlib.Path("star.c")
    source.write_text("""#include <mpi.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    int rank, x = 0, first = atoi(argv[1]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 2 && rank == 0; i++)
        MPI_Send(&x, 1, MPI_INT, i ? 3 - first : first, 0, MPI_COMM_WORLD);
    if (rank)
        MPI_Recv(&x, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
""")
    program = ranks.build(source)
    for folder, first in (("old", 1), ("same", 1), ("new", 2)):
        ranks.record(3, program, first, folder=folder)
    run("diff", "old", "same")
    assert "the ranks that they communicate with" in run("diff", "old", "new", status=1).stdout


def test_eztrace_has_its_gaps_named_and_its_habit_excused():
    ranks.launch(4, "eztrace", "-t", "openmpi", ranks.build(PROGRAMS / "ranks.c"), "persistent")
    ranks.launch(4, "eztrace", "-t", "openmpi", "-o", "lossy", "./program", "requests")
    assert stats_of("program_trace")["messages"] == 6
    report = run("validate", "lossy").stdout
    assert "unmatched-message" in report and "EZTrace records no end of MPI_Isend" in report
    assert "unbalanced-region" not in report
    assert any("lower bound" in caveat for caveat in stats_of("lossy")["span_caveats"])


def process_table(trace):
    text = run("stats", trace).stdout
    table = text[text.index("\nprocess ") + 1:].split("\n\n")[0]
    return [line.split() for line in table.splitlines()]


def copy_ranks(recording, *kept):
    for rank in kept:
        [archive] = recording.glob(f"*-rank{rank}")
        shutil.copytree(archive, f"part/{archive.name}")
    return "part"


def test_the_table_has_the_ranks_only_where_they_are_not_the_process_numbers():
    recording = TRACES / "record-format-2-mpi"
    assert process_table(recording)[0][:2] == ["process", "tasks"]
    assert [row[:2] for row in process_table(copy_ranks(recording, 0, 2, 3))] == [
        ["process", "rank"], ["0", "0"], ["1", "2"], ["2", "3"]]


def test_a_stop_names_its_rank_where_that_is_not_the_process_number():
    ranks.record(3, ranks.build(PROGRAMS / "ranks.c"), "aborts", status=3)
    text = run("stats", copy_ranks(pathlib.Path("trace"), 1, 2), "--recover").stdout
    assert "* rank 1 (process 0), thread 0" in text and "* rank 2 (process 1), thread 0" in text
