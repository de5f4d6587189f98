"""A picture always comes: layouts are limited by their edges, and say when that costs nodes."""
import json
import re
import xml.etree.ElementTree as ET

import networkx
import pytest

from recording import build
from tool import HERE, PROJECT, TRACES, generate, run

USUAL_LIMIT = 4000


def report_of(trace, *options):
    """The levels by name, and the messages."""
    said = run(trace, *options, "-o", "report.html").stderr
    page = (HERE / "report.html").read_text()
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])
    return {level["name"]: level for level in data["levels"]}, said


def rows_spanned(level):
    edges = [(link["source"], link["target"]) for link in level["links"]]
    generations = networkx.topological_generations(networkx.DiGraph(edges))
    rows = {node: row for row, generation in enumerate(generations) for node in generation}
    return sum(rows[target] - rows[source] for source, target in edges)


def cholesky(tiles):
    run("record", "--", build(PROJECT / "data" / "examples" / "cholesky.c", "gcc"), tiles)
    return "trace"


def assert_whole_and_in_order(levels):
    assert all(level["svg"] for level in levels.values())
    ladder = [levels[name] for name in ("Outline", "One page", "Detail") if name in levels]
    sizes = [len(level["nodes"]) for level in ladder]
    assert sizes == sorted(sizes)
    assert len({sum(node["tasks"] for node in level["nodes"]) for level in ladder}) == 1
    assert all(rows_spanned(level) <= USUAL_LIMIT for level in ladder)


def assert_detail_is_reduced(trace):
    levels, said = report_of(trace)
    assert_whole_and_in_order(levels)
    assert f'level "Detail" is folded to {len(levels["Detail"]["nodes"])} nodes' in said


def test_long_dependences_reduce_the_detail_with_a_message():
    assert_detail_is_reduced(cholesky(32))


def test_deep_recursion_reduces_the_detail_with_a_message():
    assert_detail_is_reduced(generate("chain", 2000))


@pytest.mark.parametrize("shape, size", [("fan", 500), ("steps", 200), ("recursion", 300),
                                         ("stencil", 300), ("halo-3", 20)])
def test_each_level_has_at_least_the_nodes_of_the_one_before(shape, size):
    assert_whole_and_in_order(report_of(generate(shape, size))[0])


def test_report_within_the_limit_says_nothing_of_it():
    assert "level" not in report_of(TRACES / "otter-0.2-depend")[1]


def test_picture_with_a_budget_of_nodes_is_folded_with_a_message():
    said = run(generate("stencil", 3000), "--collapse=siblings", "--max-nodes", 3000,
               "-o", "a.svg").stderr
    drawn = [each for each in ET.parse("a.svg").iter() if each.get("class") == "node"]
    assert f"the picture is folded to {len(drawn)} nodes" in said


def test_formats_without_a_layout_are_not_reduced():
    done = run(generate("chain", 2000), "--max-nodes", 3000, "-T", "json")
    assert len(json.loads(done.stdout)["nodes"]) > 2900 and "folded" not in done.stderr


def test_level_that_runs_out_of_time_is_named():
    levels, said = report_of(generate("chain", 2000), "--max-nodes", 5000, "--layout-timeout", 1)
    assert not levels["Detail"]["svg"]
    assert 'level "Detail" has no picture' in said
