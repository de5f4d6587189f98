import gzip
import itertools
import re
import xml.etree.ElementTree as ET

import networkx
import pytest

from tool import EXAMPLE, HERE, TRACES, generate, graph_of, nodes, run, total

GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"
YED = "{http://www.yworks.com/xml/graphml}"
SVG = "{http://www.w3.org/2000/svg}"
PHASES = TRACES / "otter-2024-graph-phases"
LABELS = TRACES / "otter-2024-graph-labels"


def test_collapse_marks_siblings_and_steps():
    graph = graph_of(generate("steps", 300), "--collapse")
    [tasks], [wait] = nodes(graph, kind="task"), nodes(graph, kind="taskwait")
    assert len(graph) == 4
    assert (tasks["count"], tasks["times"], tasks["work_ns"]) == (300, 10, 300000)
    assert (tasks["min_ns"], tasks["mean_ns"], tasks["max_ns"]) == (1000, 1000, 1000)
    assert tasks["label"].startswith("program.c:10 x10\n")
    assert wait["label"].startswith("taskwait x30\n")
    assert len(graph_of("steps", "--collapse=siblings")) == 62


def test_labels_that_differ_in_numbers_merge():
    graph = graph_of(PHASES, "--collapse")
    assert {n["task_label"] for n in nodes(graph, count=4)} == {"cell #", "face #"}


def test_stencil_collapses_to_a_loop():
    trace = generate("stencil", 16 * 50)
    assert [n["count"] for n in nodes(graph_of(trace, "--collapse"), kind="task")] == [16, 768, 16]
    assert "repeats x48" in run(trace, "--collapse").stdout


def test_processes_of_one_shape_become_one():
    trace = generate("processes", 300)
    assert len(graph_of(trace, "--collapse")) == 7
    assert "process 1 and 298 others like it" in run(trace, "--collapse").stdout
    assert {n["process"] for n in nodes(graph_of(trace, "--process", 7))} == {7}
    assert "add --process" in run(trace, "--task", 1, status=2).stderr


def test_depth_folds_into_groups_that_can_be_opened():
    trace = generate("recursion", 200)
    groups = nodes(graph_of(trace, "--depth", 2), kind="group")
    assert len(groups) == 4
    for group in groups:
        assert group["label"].endswith(f"--open {group['fold']}")
        below = graph_of(trace, "--open", group["fold"])
        assert total(below, "tasks") == group["tasks"]
        assert total(below, "work_ns") == group["work_ns"]


@pytest.mark.parametrize("shape", ["recursion", "chain"])
@pytest.mark.parametrize("budget", [20, 75])
def test_budget_is_kept_and_used(shape, budget):
    graph = graph_of(generate(shape, 3000), "--max-nodes", budget)
    assert budget - 3 <= len(graph) <= budget and total(graph, "tasks") == 3000


def test_phase():
    assert total(graph_of(PHASES, "--phase", "predict"), "tasks") == 4
    assert total(graph_of(TRACES / "otter-0.2-serial-phases", "--phase", "solve"), "tasks") == 4
    assert "has predict, correct" in run(PHASES, "--phase", "guess", status=2).stderr


def test_tree_and_constructs():
    trace = generate("recursion", 50)
    tree = graph_of(trace, "--view", "tree")
    assert len(tree) == 51 and networkx.is_arborescence(tree)
    run(trace, "--view", "constructs", "-o", "constructs.graphml")
    constructs = networkx.read_graphml("constructs.graphml")
    assert sorted(n["construct"] for n in nodes(constructs)) == [
        "program.c:1", "program.c:10", "program.c:11"]
    assert sum(values.get("count", 1) for _, _, values in constructs.edges(data=True)) == 50


def test_large_graph_stays_whole_with_a_hint():
    trace = generate("fan", 2500)
    done = run(trace)
    [hint] = done.stderr.splitlines()
    assert "2,503 nodes" in hint and "--collapse" in hint
    assert done.stdout.count('kind="task"') == 2500


@pytest.mark.parametrize("name, start", [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"),
                                         ("a.svg", b"<?xml")])
def test_picture_formats(name, start):
    assert run(EXAMPLE, "-o", name).stderr == ""
    assert (HERE / name).read_bytes().startswith(start)


def test_picture_fits_a_page_and_says_its_budget():
    said = run(generate("recursion", 5000), "-o", "a.svg").stderr
    drawn = int(re.search(r"drew (\d+) nodes .* at most 200", said)[1])
    picture = ET.parse("a.svg").getroot()
    assert len(picture.findall(f".//{SVG}g[@class='node']")) == drawn > 40
    assert int(picture.get("width")[:-2]) < 2200 and int(picture.get("height")[:-2]) < 1300


@pytest.mark.parametrize("colour, in_legend", [("kind", "wait"), ("work", "up to"),
                                               ("construct", "graph-labels.c:18")])
def test_svg_has_a_legend_and_tooltips_of_plain_text(colour, in_legend):
    run(LABELS, "--color", colour, "-o", "a.svg")
    picture = ET.parse("a.svg").getroot()
    assert any(text.text.startswith(in_legend) for text in picture.iter(f"{SVG}text"))
    tips = "\n".join(a.get("{http://www.w3.org/1999/xlink}title") for a in picture.iter(f"{SVG}a"))
    assert "task_label: C:\\New\\Lib\\\n" in tips and "</script><b>bold</b> ]]>" in tips


def test_layout_has_a_time_limit():
    said = run(generate("recursion", 40000), "--max-nodes", 30000, "--layout-timeout", 1,
               "-o", "a.svg", status=2).stderr
    assert "takes too long" in said and not (HERE / "a.svg").exists()


def boxes_of(path):
    return [[float(shape[0].get(name)) for name in ("x", "y", "width", "height")]
            for shape in ET.parse(path).iter(f"{YED}ShapeNode")]


@pytest.mark.parametrize("shape, size, options", [
    ("recursion", 40, []), ("recursion", 400, []), ("stencil", 600, []), ("steps", 600, []),
    ("processes", 120, []), ("recursion", 40, ["--groups"])])
def test_yed_nodes_do_not_overlap(shape, size, options):
    run(generate(shape, size), *options, "-o", "a.graphml")
    boxes = boxes_of("a.graphml")
    assert len(boxes) >= size and all(width > 20 and height > 15 for _, _, width, height in boxes)
    for (ax, ay, aw, ah), (bx, by, bw, bh) in itertools.combinations(boxes, 2):
        assert ax + aw <= bx or bx + bw <= ax or ay + ah <= by or by + bh <= ay


def test_yed_elements_come_in_the_order_of_its_schema():
    run(LABELS, "-o", "a.graphml")
    document = ET.parse("a.graphml")

    def orders(name):
        return {" ".join(c.tag[len(YED):] for c in each) for each in document.iter(YED + name)}
    assert all(re.fullmatch("Geometry Fill BorderStyle (NodeLabel )+Shape", order)
               for order in orders("ShapeNode")) and orders("ShapeNode")
    assert orders("PolyLineEdge") == {"Path LineStyle Arrows BendStyle"}
    assert not any(label.text.startswith("<html>") for label in document.iter(f"{YED}NodeLabel"))


def test_groups_nest_and_close_below_the_first_levels():
    trace = generate("recursion", 100)
    run(trace, "--groups", "-o", "a.graphml")
    top = ET.parse("a.graphml").find(f"{GRAPHML}graph")
    step = f"{GRAPHML}node[@yfiles.foldertype]"
    for path, kind in [(step, "group"), (f"{step}/*/{step}/*/{step}", "folder")]:
        assert {group.get("yfiles.foldertype") for group in top.findall(path)} == {kind}
    whole = graph_of(trace)
    assert len(boxes_of("a.graphml")) == len(whole)
    assert len(top.findall(f"{GRAPHML}edge")) == whole.number_of_edges()


def test_plain_dot_lacks_only_the_html_legend():
    usual = run(EXAMPLE, "-T", "dot").stdout.splitlines()
    plain = run(EXAMPLE, "-T", "dot", "--plain").stdout.splitlines()
    assert plain == [line for line in usual if "label=<" not in line] != usual


def test_plain_and_compressed():
    plain = run(EXAMPLE, "-T", "graphml", "--plain").stdout
    assert "yworks" not in plain
    for name in ("a.graphmlz", "a.graphml.gz"):
        run(EXAMPLE, "--plain", "-o", name)
        assert gzip.open(name, "rt", encoding="utf-8").read() == plain
    run(EXAMPLE, "-o", "a.dot.gz")
    assert gzip.open("a.dot.gz", "rt", encoding="utf-8").read() == run(EXAMPLE).stdout
    assert "No space" in run(EXAMPLE, "-T", "graphmlz", "-o", "/dev/full", status=2).stderr


@pytest.mark.parametrize("options, words", [
    (["--max-nodes", "19"], "from 20 up"), (["--depth", "0"], "from 1 up"),
    (["--task", "99"], "no task 99"), (["--process", "1"], "no process 1"),
    (["--groups"], "for GraphML"), (["--skip-existing"], "needs -d"),
    (["-o", "a.dot", "-d", "out"], "give one of them"), (["--collapse=steps"], "siblings, all")])
def test_wrong_options_get_one_line(options, words):
    [line] = run(EXAMPLE, *options, status=2).stderr.splitlines()
    assert words in line
