"""otter-graph record under mpirun."""
import collections
import json
import os
import pathlib
import re
import shutil
import subprocess

import networkx
import pytest

import ranks
from recording import PROGRAMS, caveats_of, marked, printed, stats_of, warnings_of
from tool import COMMAND, PROJECT, graph_of, nodes, run

SOURCE = PROGRAMS / "ranks.c"
HYBRID = PROJECT / "data" / "examples" / "late-sender.c"
with_both_mpis = pytest.mark.parametrize("mpi", ["openmpi", "mpich"])


def line_of(node):
    return int(node["place"].rpartition(":")[2])


def edges_of(graph, kind):
    return [(graph.nodes[source], graph.nodes[target])
            for source, target, values in graph.edges(data=True) if values["kind"] == kind]


def named_messages(graph, source):
    """How many messages each name in the source has. Both ends must bear the same."""
    marks = {number: found.groups()
             for number, line in enumerate(source.read_text().splitlines(), 1)
             if (found := re.search(r"[*!] ([<>=]) (\w+)( \*/)?$", line))}
    counts = collections.Counter()
    for send, receive in edges_of(graph, "message"):
        (out, name, _), (into, same, _) = marks[line_of(send)], marks[line_of(receive)]
        assert out in ">=" and into in "<=" and name == same
        counts[name] += 1
    return counts


def printed_lines(done):
    return sorted(done.stdout.splitlines())


@pytest.mark.parametrize("case, messages, rendezvous, collectives", [
    ("blocking", dict(plain=1, synchronous=1, probed=1, matched=1, ring=4, back=4), 1, 1),
    ("requests", dict(many=40, any=1, some=1, tested=1, seen=1), 0, 1),
    ("persistent", dict(again=6), 6, 0),
    ("comms", dict(half=2, copy=2, late=2), 0, 6),
    ("bridges", dict(across=1), 0, 4),
    ("collectives", {}, 0, 10),
    ("errors", {}, 0, 1),
])
@with_both_mpis
def test_each_message_joins_its_own_two_lines(case, messages, rendezvous, collectives, mpi):
    program = ranks.build(SOURCE, compiler=f"mpicc.{mpi}")
    assert printed_lines(ranks.record(4, program, case, launcher=f"mpirun.{mpi}")) == \
        printed_lines(ranks.launch(4, program, case, launcher=f"mpirun.{mpi}"))
    graph = graph_of("trace", "--plain")
    assert named_messages(graph, SOURCE) == messages
    assert len(edges_of(graph, "rendezvous")) == rendezvous
    stats = stats_of()
    assert (stats["messages"], stats["collectives"]) == (sum(messages.values()), collectives)
    assert [caveat for caveat in caveats_of(stats) if "probe" not in caveat] == []
    assert warnings_of() == set()
    for anchor in pathlib.Path("trace").rglob("*.otf2"):
        subprocess.run(["otf2-print", "--silent", anchor], check=True, capture_output=True)


def test_rooted_collectives_order_only_what_their_data_does():
    ranks.record(4, ranks.build(SOURCE), "collectives")
    graph = graph_of("trace", "--plain")

    def direct(call):
        return {(source["process"], target["process"])
                for source, target in edges_of(graph, "collective")
                if source.get("call") == target.get("call") == call}
    assert direct("MPI_Gather") == {(0, 2), (1, 2), (3, 2)}
    assert direct("MPI_Scatterv") == {(2, 0), (2, 1), (2, 3)}


def test_a_broadcast_across_an_intercommunicator_reaches_only_the_other_side():
    ranks.record(4, ranks.build(SOURCE), "bridges")
    assert [(source["process"], target["process"])
            for source, target in edges_of(graph_of("trace", "--plain"), "collective")
            if target.get("call") == "MPI_Bcast"] == [(2, 0)]


@pytest.mark.parametrize("binding, level", [("HEADER", "-O2"), ("MODULE", "-O0"), ("F08", "-O2")])
@with_both_mpis
def test_fortran_calls_have_their_lines_and_the_names_of_c(binding, level, mpi):
    source = PROGRAMS / "ranks.F90"
    program = ranks.build(source, f"-D{binding}", level, compiler=f"mpif90.{mpi}")
    done = ranks.record(3, program, launcher=f"mpirun.{mpi}")
    assert printed_lines(done) == ["total 3"] * 3
    graph = graph_of("trace", "--plain")
    assert named_messages(graph, source) == dict(first=9, later=6, once=3, last=3)
    assert {node["call"] for node in nodes(graph) if "call" in node} == \
        {"MPI_Send", "MPI_Wait", "MPI_Allreduce"}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_hybrid_program_leads_to_its_late_sender(compiler, monkeypatch):
    monkeypatch.setenv("OMPI_CC", compiler)
    ranks.record(2, ranks.build(HYBRID, "-fopenmp"))
    stats = stats_of()
    assert (stats["tasks"], stats["messages"], stats["threads"]) == (8, 1, 8)
    assert stats["span_ns"] > 400e6 and stats["longest_process"] == 1
    [send], [receive] = marked(HYBRID, "MPI_Send"), marked(HYBRID, "MPI_Recv")
    assert (f"MPI_Recv at late-sender.c:{receive} waits for MPI_Send at late-sender.c:{send}\n"
            "           in rank 1, for rank 0\n") in run("stats", "trace").stdout
    assert warnings_of() == set()


def test_a_loop_that_only_polls_is_a_wait_and_takes_little_room():
    ranks.record(2, ranks.build(SOURCE), "spin")
    assert named_messages(graph_of("trace", "--plain"), SOURCE) == dict(polled=1)
    receiver = stats_of()["processes"][1]
    assert receiver["mpi_ns"] - receiver["mpi_set_up_ns"] > receiver["work_ns"]
    # Without merging there is a pair of events for each of some million polls.
    assert sum(path.stat().st_size for path in pathlib.Path("trace").rglob("*.evt")) < 2e6


def test_validate_matches_the_archives_together_and_lists_each():
    ranks.record(4, ranks.build(SOURCE), "lost")
    report = json.loads(run("validate", "trace", "--format", "json").stdout)
    found = [[fault for fault in each["diagnostics"] if fault["code"] == "unmatched-message"]
             for each in report["traces"]]
    assert [len(faults) for faults in found] == [1, 0, 0, 0]
    [line] = marked(SOURCE, "LOST")
    assert f"rank 2, MPI_Send at {SOURCE}:{line}: sends to rank 3 with tag 4" in str(found[0])
    run("validate", "trace", "--strict", "--allow", "no-tasks", status=1)


def test_one_rank_alone_has_a_caveat_and_no_warning():
    ranks.record(4, ranks.build(SOURCE), "blocking")
    assert warnings_of("trace/program-rank1") == set()
    assert "a lower bound: the trace has 1 of the run's 4 ranks" in \
        stats_of("trace/program-rank1")["span_caveats"]
    assert "unmatched" not in run("trace", "-d", "out").stderr
    shutil.rmtree("trace/program-rank3")
    assert warnings_of() == {"unmatched-message"}
    assert "a lower bound: the trace has 3 of the run's 4 ranks" in stats_of()["span_caveats"]


def test_a_rank_that_is_not_recorded_hangs_nobody():
    program = ranks.build(SOURCE)
    recorded = ["-n", 3, COMMAND, "record", "--", program, "comms"]
    done = ranks.launch(1, program, "comms", ":", *recorded)
    assert len(printed_lines(done)) == 4
    assert stats_of()["messages"] == 3


def test_an_aborted_job_says_in_which_call_each_rank_was():
    ranks.record(3, ranks.build(SOURCE), "aborts", status=3)
    assert warnings_of() == {"unfinished-run"}
    lines = {each["process"]: line_of(each) for each in stats_of()["unfinished"]}
    [stuck], [abort] = marked(SOURCE, "STUCK"), marked(SOURCE, "MPI_Abort")
    assert lines == {0: stuck, 1: abort, 2: stuck}


def test_record_may_stand_before_the_launcher_and_see_two_launches():
    program = ranks.build(SOURCE)
    line = f"mpirun.openmpi -n 4 {program} comms"
    run("record", "--", "sh", "-c", f"{line} && {line}", env={**os.environ, **ranks.SETTINGS},
        stdin=subprocess.DEVNULL)
    stats = stats_of()
    assert (stats["messages"], len(stats["processes"]), caveats_of(stats)) == (12, 8, [])
    assert networkx.number_weakly_connected_components(graph_of("trace", "--plain")) == 2


@with_both_mpis
def test_an_mpi_that_is_opened_late_is_recorded(mpi):
    ranks.build(SOURCE, "-shared", "-fPIC", compiler=f"mpicc.{mpi}", output="library.so")
    script = ("import ctypes; words = (ctypes.c_char_p * 3)(b'x', b'comms');"
              "ctypes.CDLL('./library.so').main(2, words)")
    ranks.record(4, "python3", "-c", script, launcher=f"mpirun.{mpi}")
    assert named_messages(graph_of("trace", "--plain"), SOURCE) == dict(half=2, copy=2, late=2)


def test_a_stand_in_for_mpi_is_left_alone():
    pathlib.Path("stub.c").write_text("int MPI_Barrier(int comm) { return comm + 1; }\n")
    pathlib.Path("main.c").write_text("int MPI_Barrier(int);\n"
                                      "int main(void) { return MPI_Barrier(6); }\n")
    subprocess.run("gcc -shared stub.c -o libstub.so && gcc main.c ./libstub.so", shell=True,
                   check=True)
    run("record", "--", "./a.out", status=7)
    assert "MPI_Barrier" not in printed("-G")
