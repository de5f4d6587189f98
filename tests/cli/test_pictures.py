"""What pictures of loop codes, MPI runs and dependences say, from recordings of the programs in
tests/programs/pictures. scripts/draw-pictures makes those."""
import json
import re
import tarfile
import xml.etree.ElementTree as ET

import networkx
import pytest

from recording import PROGRAMS, build
from tool import PROJECT, graph_of, nodes, run

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    for name in ("pictures", "planted"):
        with tarfile.open(PROJECT / "tests" / "recordings" / f"{name}.tar.xz") as packed:
            packed.extractall(folder / name)
    return folder / "pictures"


def drawn(trace, *options):
    """The groups of the picture by their class."""
    found = {"node": [], "edge": [], "cluster": []}
    for group in ET.fromstring(run(trace, *options, "-T", "svg").stdout).iter(f"{SVG}g"):
        found.get(group.get("class"), []).append(group)
    return found


def words(groups):
    lines = ([text.text for text in group.iter(f"{SVG}text")] for group in groups)
    return [" ".join(each) for each in lines if each]


def lines_with(program, text):
    source = (PROGRAMS / "pictures" / program).read_text().splitlines()
    return [f"{program}:{number}" for number, line in enumerate(source, 1) if text in line]


def count_regions(labels):
    several = (re.match(r"(\d+) regions from hydro.c:\d+ ", label) for label in labels)
    return (sum(int(found[1]) for found in several if found) +
            sum(label.startswith("parallel hydro.c:") for label in labels))


def test_a_time_step_of_thirty_regions_is_one_frame_that_names_the_heaviest(traces):
    picture = drawn(traces / "hydro")
    labels = words(picture["node"])
    assert words(picture["cluster"]) == ["repeats x20"]
    assert count_regions(labels) == 30
    heaviest = lines_with("hydro.c", "omp parallel")[3]
    assert any(label.startswith(f"parallel {heaviest} in forces ") for label in labels)
    assert not any("step" in label or "end parallel" in label for label in labels)


def test_output_now_and_then_leaves_the_time_step_drawn_once(traces):
    """It follows steps 3, 5, 8, 13 and 20."""
    picture = drawn(traces / "hydro-output")
    assert words(picture["cluster"]) == ["repeats x5", "repeats x2 to x7"]
    assert count_regions(words(picture["node"])) == 31


def test_a_team_names_the_loops_that_it_runs(traces):
    picture = drawn(traces / "solver")
    assert words(picture["cluster"]) == ["repeats x12", "repeats x2 to x6"]
    loops = [f"loop {line}" for line in lines_with("solver.c", "omp for")]
    teams = [label.split(" 4 threads")[0] for label in words(picture["node"]) if "loop" in label]
    assert sorted(teams) == [*loops[:3], " ".join(loops[3:])]


def test_a_folded_region_tells_the_serial_work_after_it():
    region = """
        #pragma omp parallel num_threads(2)
        usleep(100);
    """
    source = f"#include <unistd.h>\nint main(void) {{ {region} usleep(50000); {region * 9} }}"
    run("record", "--", build(source, "gcc"))
    groups = nodes(graph_of("trace", "--max-nodes", 20), kind="group")
    [first] = [group for group in groups if re.match(r"parallel \S+:3\n", group["label"])]
    serial = re.search(r"\n([\d.]+) ms of it outside the region\n", first["label"])
    assert 50 <= float(serial[1]) <= first["work_ns"] / 1e6 + 0.5


def test_tasks_name_their_function_unless_it_is_main(traces):
    def functions(trace):
        labels = (task["label"] for task in nodes(graph_of(traces / trace), tasks=1))
        return {name for label in labels for name in re.findall(r"\nin (\w+)\n", label)}

    assert functions("mergesort") == {"sort", "merge"}
    assert functions("wavefront") == set()


def test_dependences_alone_are_solid_arrows_without_a_frame(traces):
    picture = drawn(traces / "wavefront", "--view", "dependences")
    assert [len(picture[each]) for each in ("node", "edge", "cluster")] == [25, 40, 0]
    assert not any(edge.find(f"{SVG}path").get("stroke-dasharray") for edge in picture["edge"])


def test_collapsed_dependences_have_only_the_frame_that_repeats(traces):
    picture = drawn(traces / "wavefront", "--view", "dependences", "--collapse=loose")
    assert words(picture["cluster"]) == ["repeats x7"] and len(picture["cluster"]) == 1


@pytest.mark.parametrize("options", ["--view=dependences", "--view=constructs", "--collapse=loose",
                                     "--task=3"])
def test_the_page_is_not_blamed_for_what_the_user_left_out(traces, options):
    assert run(traces / "wavefront", options, "-o", "out.svg").stderr == ""


def test_the_stages_of_a_pipeline_follow_each_other(traces):
    graph = graph_of(traces / "pipeline", "--collapse")
    messages = [(graph.nodes[a]["process"], graph.nodes[b]["process"], edge["count"])
                for a, b, edge in graph.edges(data=True) if edge["kind"] == "message"]
    assert sorted(messages) == [(0, 1, 16), (1, 2, 16), (2, 3, 16)]


def test_ranks_meet_before_a_collective_that_begins_a_round(traces):
    trace = traces.parent / "planted" / "uneven-ranks-gcc"
    assert "left out" not in run(trace, "--collapse").stderr
    graph = graph_of(trace, "--collapse")
    [meeting] = nodes(graph, kind="meeting")
    [collective] = nodes(graph, kind="collective")
    assert networkx.has_path(graph, meeting["id"], collective["id"])


@pytest.mark.parametrize("trace, cause, is_data_flow", [
    ("pictures/wavefront", "because of elements of grid.", True),
    ("pictures/wavefront-heap", "because of several variables", True),
    ("planted/false-dependence-gcc", "because of tally.", False)])
def test_a_reduction_is_advised_only_for_one_address(traces, trace, cause, is_data_flow):
    findings = json.loads(run("stats", "--json", traces.parent / trace).stdout)["findings"]
    [message] = [each["message"] for each in findings if each["kind"] == "dependence-chain"]
    assert cause in message
    assert ("smaller tasks" in message, "reduction" in message) == (is_data_flow, not is_data_flow)
