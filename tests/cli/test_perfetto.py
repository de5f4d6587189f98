"""Reads timelines as Perfetto does: an arrow is tied to the slices around its ends, and points away
from the one that began first."""
import collections
import json

import pytest

from recording import build
from tool import PROJECT, TRACES, generate, graph_of, run

Slice = collections.namedtuple("Slice", "start end task category")
Arrow = collections.namedtuple("Arrow", "kind source target")


def ns(microseconds):
    return round(microseconds * 1000)


def arrows_of(trace, *options):
    """Checks that each arrow is drawn, and in its own direction."""
    events = json.loads(run(trace, "-T", "perfetto", *options).stdout)["traceEvents"]
    tracks = collections.defaultdict(list)
    for each in events:
        if each["ph"] == "X":
            start = ns(each["ts"])
            assert each["dur"] > 0
            tracks[each["tid"]].append(
                Slice(start, start + ns(each["dur"]), each["args"]["task"], each["cat"]))

    def slice_around(event):
        around = [each for each in tracks[event["tid"]] if each.start <= ns(event["ts"]) < each.end]
        assert around, event
        return max(around, key=lambda each: each.start)

    starts = {each["id"]: each for each in events if each["ph"] == "s"}
    arrows = []
    for finish in (each for each in events if each["ph"] == "f"):
        start = starts.pop(finish["id"])
        arrow = Arrow(finish["name"], slice_around(start), slice_around(finish))
        assert start["ts"] <= finish["ts"], arrow
        assert arrow.source.start <= arrow.target.start, arrow
        arrows.append(arrow)
    assert not starts
    return arrows


@pytest.mark.parametrize("trace", sorted(each.name for each in TRACES.iterdir()
                                         if not each.name.startswith("eztrace-ompt")))
def test_arrows_of_every_tracer_point_forwards(trace):
    assert arrows_of(TRACES / trace, "--recover")


@pytest.mark.parametrize("trace", ["otter-0.2-nested", "otter-2024-graph-depend",
                                   "record-format-2"])
def test_slices_that_touch_do_not_overlap_when_added_in_doubles(trace):
    """speedscope counts from a thread's first time, and nests slices that overlap at all."""
    tracks = collections.defaultdict(list)
    for each in json.loads(run(TRACES / trace, "-T", "perfetto").stdout)["traceEvents"]:
        if each["ph"] == "X":
            tracks[each["tid"]].append((each["ts"], each["dur"]))
    touching = 0
    for slices in map(sorted, tracks.values()):
        first = slices[0][0]
        for (start, length), (following, _) in zip(slices, slices[1:]):
            assert start - first + length < following - first
            touching += ns(start) + ns(length) == ns(following)
    assert touching


@pytest.mark.parametrize("shape, size", [("recursion", 60), ("stencil", 60), ("steps", 60),
                                         ("halo-3", 4)])
def test_each_edge_has_an_arrow_that_points_forwards(shape, size):
    trace = generate(shape, size)
    graph = graph_of(trace)
    edges = collections.Counter(kind for _, target, kind in graph.edges(data="kind")
                                if kind != "continue" and graph.nodes[target]["kind"] != "meeting")
    assert collections.Counter(arrow.kind for arrow in arrows_of(trace)) == edges


@pytest.mark.parametrize("trace, options", [
    ("otter-2024-graph-phases", ["--phase", "predict"]),
    ("otter-0.2-serial-phases", ["--phase", "solve"]),
    ("scorep-8.4-ompt-mpi-tasks", ["--process", 1])])
def test_arrows_of_a_part_lie_in_its_slices(trace, options):
    assert arrows_of(TRACES / trace, *options)


def test_wait_that_nothing_follows_gives_its_last_nanosecond_to_the_arrows():
    joins = arrows_of(generate("threads", 8))
    assert [(arrow.kind, arrow.target.end - arrow.target.start) for arrow in joins] == [
        ("join", 1)] * 7


def test_joins_of_a_recording_point_forwards():
    run("record", "--", build(PROJECT / "data" / "examples" / "cholesky.c", "gcc"), 6)
    kinds = collections.Counter(arrow.kind for arrow in arrows_of("trace"))
    edges = collections.Counter(kind for _, _, kind in graph_of("trace").edges(data="kind"))
    assert kinds["join"] == edges["join"] and kinds["depend"] == edges["depend"] > 0
