"""Pictures say where the time goes: shares, functions, findings, ranks and deadlocks."""
import json
import random
import re
import tarfile
import xml.etree.ElementTree as ET

import pytest

import journals
from recording import build
from stack_archives import HARD_NAMES, write_hard_names, write_samples, write_solver
from timed_ranks import timed_ranks
from tool import EXAMPLE, PROJECT, generate, graph_of, nodes, run, total

SVG = "{http://www.w3.org/2000/svg}"
YED = "{http://www.yworks.com/xml/graphml}"


class Picture:
    def __init__(self, svg):
        self.root = ET.fromstring(svg)
        self.caption = " ".join(text.text for text in self.root.findall(f"{SVG}g/{SVG}text"))

    def groups(self, kind):
        return [each for each in self.root.iter(f"{SVG}g") if each.get("class") == kind]

    def words(self, kind="node"):
        return [words_of(each) for each in self.groups(kind)]

    def node(self, words):
        [found] = [each for each in self.groups("node") if words in words_of(each)]
        return found


def words_of(group):
    return " ".join(text.text for text in group.iter(f"{SVG}text"))


def share_of(node):
    """The percentage, and its size in points."""
    found = [(int(text.text[:-1]), float(text.get("font-size")))
             for text in node.iter(f"{SVG}text") if re.fullmatch(r"\d+%", text.text)]
    return found[0] if found else (0, 0)


def fill_of(node):
    return next(each.get("fill") for each in node.iter() if each.get("fill")).upper()


def draw(trace, *options):
    return Picture(run(trace, *options, "-T", "svg").stdout)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    for name in ("pictures", "planted"):
        with tarfile.open(PROJECT / "tests" / "recordings" / f"{name}.tar.xz") as packed:
            packed.extractall(folder)
    return folder


def test_a_heavier_node_is_darker_and_states_its_share_in_larger_type():
    picture, graph = draw(EXAMPLE), graph_of(EXAMPLE)
    drawn = {each.find(f"{SVG}title").text: each for each in picture.groups("node")}
    looks = []
    for node in sorted(nodes(graph), key=lambda each: each["work_ns"]):
        share = 100 * node["work_ns"] / total(graph, "work_ns")
        percent, points = share_of(drawn[node["id"]])
        assert percent == (round(share) if share >= 1 else 0)
        looks.append((points, -sum(bytes.fromhex(fill_of(drawn[node["id"]])[1:]))))
    assert all(list(column) == sorted(column) and len(set(column)) > 2 for column in zip(*looks))


def test_dot_and_json_have_no_shares_and_keep_the_colours_of_kinds():
    assert run(EXAMPLE).stdout == run(EXAMPLE, "--color", "kind").stdout
    assert "%" not in run(EXAMPLE).stdout + run(EXAMPLE, "-T", "json").stdout


def test_yed_has_shares_and_findings_beside_the_plain_label():
    plain = nodes(graph_of(EXAMPLE, "--plain"))
    assert [each["label"] for each in nodes(graph_of(EXAMPLE))] == [each["label"] for each in plain]
    labels = {each.text for each in ET.parse("graph.graphml").iter(f"{YED}NodeLabel")}
    heaviest = max(each["work_ns"] for each in plain) / sum(each["work_ns"] for each in plain)
    assert {f"{heaviest:.0%}", "finding 1: straggler"} <= labels


@pytest.mark.parametrize("name, line", [
    ("late-sender", "MPI_Send late-sender.c:29"), ("uneven-ranks-gcc", "MPI_Allreduce"),
    ("needless-taskwait-gcc", "taskwait"), ("serial-start-gcc", "initial task")])
def test_a_finding_is_in_the_caption_and_on_its_node(recorded, name, line):
    findings = json.loads(run("stats", "--json", recorded / name).stdout)["findings"]
    picture = draw(recorded / name)
    assert f"1 {findings[0]['message']}" in picture.caption
    assert line in words_of(picture.node(f"finding 1: {findings[0]['kind']}"))


def test_the_report_marks_findings_and_has_no_caption():
    data = re.search(r'id="data"[^>]*>(.*?)</script>', run(EXAMPLE, "-T", "html").stdout, re.S)
    for level in json.loads(data[1])["levels"]:
        picture = Picture(level["svg"])
        assert share_of(picture.node("finding 1: straggler"))[0] > 50
        assert "What to change" not in picture.caption


@pytest.mark.parametrize("name", ["hydro", "hydro-output", "mergesort", "solver", "stencil",
                                  "pipeline", "uneven-loop-gcc", "uneven-threads-gcc"])
def test_a_node_with_over_a_twentieth_has_a_line_or_a_function(recorded, name):
    heavy = [words_of(each) for each in draw(recorded / name).groups("node")
             if share_of(each)[0] >= 5]
    assert heavy and all(re.search(r"\.cc?:\d+|(mostly|%|samples) in ", each) for each in heavy)


def test_nodes_and_the_caption_name_the_functions():
    picture = draw(write_solver())
    assert share_of(picture.node("mostly in read"))[0] == 17
    assert re.search(r"Where the work is 41% smooth.* 31% solve.* 17% read", picture.caption)


def test_without_findings_the_caption_points_to_the_heaviest_function():
    caption = draw(write_samples([{("main", "solve"): 30, ("main", "dot"): 10}])).caption
    assert "To do less work, start with solve." in caption and caption.count("75%") == 1


def test_a_few_samples_are_counted_and_give_no_percentage():
    picture = draw(write_samples([{("main", "solve"): 4, ("main", "dot"): 1}]))
    assert share_of(picture.node("4 of 5 samples in solve"))[0] == 100
    assert "Where the work is" not in picture.caption


def test_the_unnamed_insides_of_a_library_go_by_its_exported_function():
    build("""#include <time.h>
        static void spin(void) { while (clock() < CLOCKS_PER_SEC / 3)
                                     for (volatile int i = 0; i < 1000000; i++); }
        void compress_all(void) { spin(); }""", "gcc", ["-shared", "-fPIC", "-s"], "libpack.so")
    program = build("void compress_all(void);\nint main(void) { compress_all(); }", "gcc",
                    ["-s", "./libpack.so"])
    run("record", "--", program)
    heaviest = max(draw("trace").groups("node"), key=share_of)
    assert " in compress_all" in words_of(heaviest)


def test_names_of_functions_stay_text():
    picture = draw(write_hard_names())
    assert HARD_NAMES[3] in picture.caption


def write_exchange(works, rounds=3):
    """Each rank calls its own line for each neighbour, and then works for its entry of `works`."""
    with timed_ranks(len(works)) as ranks:
        for now in range(1, 100 * rounds, 100):
            for i, rank in enumerate(ranks):
                peers = [each for each in (i - 1, i + 1) if 0 <= each < len(ranks)]
                for peer in peers:
                    rank.send(now, now, peer, name="Send" if peer > i else "Bsend")
                for peer in peers:
                    rank.receive(now, now, peer)
                rank.collective("Barrier", now + works[i], now + 100)
    return "trace"


def test_similar_ranks_are_drawn_once_with_their_sends_counted():
    picture = draw(write_exchange([50] * 12))
    [frame] = [each for each in picture.words("cluster") if "rank" in each]
    assert frame.startswith("rank 0 and 11 others like it each 151 ms of work, 150 ms in MPI")
    assert frame.endswith(" 6 sends") and "have no arrows" in picture.caption
    assert sum("MPI_Send or the like" in each for each in picture.words()) == 1
    assert len(picture.groups("edge")) == len(picture.groups("node")) - 1


@pytest.mark.parametrize("slow", [0, 5, 11])
def test_the_outlier_stands_beside_the_other_ranks(slow):
    trace = write_exchange([90 if rank == slow else 50 for rank in range(12)])
    frames = {each.split(" each ")[0] for each in draw(trace).words("cluster") if "rank" in each}
    assert frames == {f"rank {int(not slow)} and 10 others like it",
                      f"rank {slow}, the outlier 271 ms of work, 30.0 ms in MPI, "
                      f"{6 if slow == 5 else 3} sends"}
    merged = graph_of(trace, "--collapse=ranks")
    assert total(merged, "work_ns") == total(graph_of(trace), "work_ns")


def test_ranks_that_run_other_code_stay_apart_and_keep_their_messages():
    with timed_ranks(10) as ranks:
        for now in range(10, 100, 10):
            for i in range(0, 10, 2):
                ranks[i].send(now, now, i + 1)
                ranks[i + 1].receive(now, now, i)
    graph = graph_of("trace", "--collapse=ranks")
    assert [each["times"] for each in nodes(graph, kind="task_begin")] == [5, 5]
    messages = [edge for *_, edge in graph.edges(data=True) if edge["kind"] == "message"]
    assert [edge["count"] for edge in messages] == [45]


def test_a_line_that_a_long_loop_runs_in_many_places_is_drawn_once():
    names = random.Random(1).choices(["Allreduce", "Barrier", "Allgather", "Alltoall", "Scan",
                                      "Exscan", "Allgatherv", "Reduce_scatter"], k=150)
    with timed_ranks(1) as [rank]:
        for step, name in enumerate(names * 3, 1):
            rank.collective(name, step, step)
    graph = graph_of("trace", "--collapse=lines")
    assert [(each["call"], each["count"]) for each in nodes(graph, kind="collective")] == [
        (f"MPI_{name}", 3 * names.count(name)) for name in dict.fromkeys(names)]
    assert "Each line of a loop is drawn once" in draw("trace").caption


def test_a_deadlock_is_drawn_as_a_cycle():
    journals.write(journals.crossed_locks(), end=1000)
    picture = draw("trace")
    edges = {each.find(f"{SVG}title").text for each in picture.groups("edge")}
    assert {"waiter0->waiter1", "waiter1->waiter0"} <= edges
    waiters = [each for each in picture.words() if "for a lock held by" in each]
    assert sorted(each[:8] for each in waiters) == ["thread 0", "thread 1"]
    assert "Deadlock: thread 0 waits for thread 1" in picture.caption
    assert not any(share_of(each)[0] for each in picture.groups("node"))


def test_a_large_trace_is_drawn_with_shares_and_says_where_its_findings_are():
    picture = draw(generate("recursion", 560_000))
    assert "otter-graph stats and the report" in picture.caption
    assert sum(share_of(each)[0] for each in picture.groups("node")) > 80
