"""Edges of recorded MPI calls lead only where data flows."""
import collections
import pathlib
import re
import shutil
import subprocess

import pytest

import ranks
from recording import PROGRAMS, caveats_of, marked, stats_of, warnings_of
from tool import COMMAND, IS_SANITIZED, TRACES, graph_of

SOURCE = PROGRAMS / "flows.c"
OF_MPI_3 = ["empty", "uneven", "sparse", "neighbours", "persistent", "fences"]
ALL_PAIRS = {f"{giver}{getter}" for giver in range(4) for getter in range(4) if giver != getter}


def stated_flows(cases):
    """By line: the pairs of ranks that its comment lists."""
    flows, case = {}, None
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1):
        if found := re.match(r"static void (\w+)\(void\)", line):
            case = found[1]
        if case in cases and (found := re.search(r"/\* FLOW([ \w]*)\*/", line)):
            flows[number] = ALL_PAIRS if "all" in found[1] else set(found[1].split())
    return flows


def line_of(node):
    return int(node.get("place", ":0").rpartition(":")[2])


def givers_of(graph, node):
    for source, _, values in graph.in_edges(node, data=True):
        if values["kind"] not in ("message", "collective", "arrive"):
            continue
        if graph.nodes[source]["kind"] == "meeting":
            yield from givers_of(graph, source)
        else:
            yield graph.nodes[source]


def check_flows(cases):
    graph = graph_of("trace", "--plain")
    found = collections.defaultdict(set)
    for node, values in graph.nodes(data=True):
        found[line_of(values)] |= {f"{giver['process']}{values['process']}"
                                   for giver in givers_of(graph, node)
                                   if giver["process"] != values["process"]}
    stated = stated_flows(cases)
    assert stated and {line: found[line] for line in stated} == stated
    stats = stats_of()
    assert caveats_of(stats) == [] and warnings_of() == set()
    assert stats["span_ns"] <= stats["elapsed_ns"]
    for anchor in pathlib.Path("trace").rglob("*.otf2"):
        done = subprocess.run(["otf2-print", anchor], check=True, capture_output=True)
        assert done.stderr == b""
    return graph


def check_parts(graph):
    """The first half arrives with the early parts, and the whole with all."""
    early, late = marked(SOURCE, "EARLY"), marked(SOURCE, "LATE")
    needs = [(values["call"], sorted(line_of(giver) for giver in givers_of(graph, node)))
             for node, values in graph.nodes(data=True) if values["kind"] == "receive"]
    assert needs.count(("MPI_Parrived", early)) == 2
    assert needs.count(("MPI_Wait", early + late)) == 2


def test_collectives_connect_only_the_ranks_that_exchange_data():
    ranks.record(4, ranks.build(SOURCE), *OF_MPI_3)
    check_flows(OF_MPI_3)


def test_an_exchange_of_all_with_all_has_two_edges_for_each_rank():
    ranks.record(4, ranks.build(SOURCE), "sparse")
    graph = graph_of("trace", "--plain")
    [line] = [line for line, pairs in stated_flows(["sparse"]).items() if pairs == ALL_PAIRS]
    [meeting] = {source for source, target, values in graph.edges(data=True)
                 if line_of(graph.nodes[target]) == line and values["kind"] == "collective"}
    assert graph.in_degree(meeting) == graph.out_degree(meeting) == 4


def test_a_stored_recording_of_all_these_calls_keeps_its_edges():
    trace = TRACES / "record-format-4-flows"
    edges = collections.Counter(kind for *_, kind in graph_of(trace, "--plain").edges(data="kind"))
    stats = stats_of(trace)
    assert (stats["messages"], stats["collectives"], caveats_of(stats)) == (17, 33, [])
    assert (edges["message"], edges["arrive"], edges["collective"]) == (25, 75, 115)


@pytest.mark.skipif(IS_SANITIZED, reason="it tests the recorder, which no build sanitizes")
def test_the_calls_of_mpi_4_get_their_edges_with_mpich():
    record = [COMMAND, "record", "-o", "trace", "--"]
    program = ranks.build(SOURCE, compiler="mpicc.mpich")
    cases = [*OF_MPI_3, "both_ways", "partitioned", "session"]
    ranks.launch(4, *record, program, *cases, launcher="mpirun.mpich")
    check_parts(check_flows(cases))
    assert stats_of()["messages"] == 4 + 4 + 3 + 2 * 2 + 2
    shutil.rmtree("trace")
    ranks.launch(4, *record, program, "session", launcher="mpirun.mpich")
    check_flows(["session"])
