"""Opening folds, reading dependences, and what a picture says of its code."""
import re

import networkx
import pytest

from archives import written_by
from tool import TRACES, generate, graph_of, nodes, run, total


@pytest.mark.parametrize("options", [(), ("--view", "tree"), ("--task", 2)])
def test_folds_of_a_picture_open_in_any_format(options):
    trace = generate("recursion", 3000)
    picture = run(trace, *options, "-T", "svg").stdout
    found = re.findall(r">([\d,]+) tasks</text>(?:\n<text[^>]*>[^<]*</text>){1,2}?"
                       r"\n<text[^>]*>&#45;&#45;open (\w+)<", picture)
    assert found
    for tasks, fold in found[:3]:
        opened = graph_of(trace, *options, "--open", fold)
        assert total(opened, "tasks") == int(tasks.replace(",", ""))


def test_merged_siblings_open_into_even_groups():
    trace = generate("fan", 1000)
    [merged] = nodes(graph_of(trace, "--collapse"), tasks=1000)
    assert len(graph_of(trace, "--collapse", "--open", merged["fold"])) == 1000
    opened = graph_of(trace, "--max-nodes", 20, "--open", merged["fold"])
    assert [node["tasks"] for node in nodes(opened)] == [100] * 10
    assert total(opened, "work_ns") == merged["work_ns"]


def test_construct_opens_into_its_tasks():
    trace = generate("recursion", 100)
    [merged] = nodes(graph_of(trace, "--view", "tree", "--depth", 1), kind="group")[:1]
    assert total(graph_of(trace, "--open", merged["fold"]), "tasks") == merged["tasks"]
    tasks, fold = re.search(r'tasks=([1-9]\d*),.*fold="(\w+)"',
                            run(trace, "--view", "constructs").stdout).groups()
    assert len(graph_of(trace, "--view", "constructs", "--open", fold)) == int(tasks)


def test_name_from_another_graph_is_refused():
    [merged] = nodes(graph_of(generate("fan", 50, "small"), "--collapse"), tasks=50)
    larger = generate("fan", 60)
    assert "no fold" in run(larger, "--open", merged["fold"], status=2).stderr
    assert "--open is for" in run(larger, "--open", "N1aa", "-T", "html", status=2).stderr


def test_dependences_stand_alone_and_imply_the_rest():
    trace = generate("stencil", 48)
    whole, alone = graph_of(trace), graph_of(trace, "--view", "dependences")

    def pairs(graph, *kinds):
        return {(graph.nodes[a]["task"], graph.nodes[b]["task"])
                for a, b, kind in graph.edges(data="kind") if kind in kinds}

    assert len(alone) == total(whole, "tasks") and len(alone.edges) == len(pairs(whole, "depend"))
    assert pairs(alone, "depend") == pairs(whole, "depend")
    picture = run(trace, "--max-nodes", 200, "-T", "svg").stdout
    drawn = networkx.DiGraph(re.findall(r"<title>(n\d+)&#45;&gt;(n\d+)</title>", picture))
    assert len(drawn.edges) < len(whole.edges) - 48
    assert set(networkx.transitive_closure_dag(drawn).edges) == set(
        networkx.transitive_closure_dag(networkx.DiGraph(whole)).edges)


def test_waits_and_regions_name_their_lines():
    graph = graph_of(TRACES / "record-format-2")
    named = [node for node in nodes(graph) if node["kind"] in ("taskwait", "parallel_begin")]
    assert {node["kind"] for node in named} == {"taskwait", "parallel_begin"}
    for node in named:
        assert node["place"].split("/")[-1] in node["label"].split("\n")


@pytest.mark.parametrize("regions", [8, 30])
def test_time_step_of_many_regions_is_one_frame(regions):
    with written_by("Score-P 8.4") as out:
        thread, time = out.location("thread"), 0
        for _ in range(10):
            for line in range(regions):
                length = 50 if line % 4 == 2 else 1
                thread.call(time, time + length, f"!$omp parallel @a.c:{'x' * line}")
                time += length
    text = run("trace", "--max-nodes", 20).stdout
    assert text.count("repeats x10") == 1
    graph = graph_of("trace", "--max-nodes", 20)
    outside = [node for node in nodes(graph) if node["kind"] in ("task_begin", "task_end")]
    assert len(outside) == 2, "no light region has been folded with the two ends"
