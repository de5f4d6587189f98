"""Each file in tests/golden is the output of one command, and stays as it is.

OG_UPDATE_GOLDEN=1 writes them anew, so that `git diff` shows what a change does to the outputs.
Graphviz's coordinates depend on its version and on the fonts. So an SVG is kept as its texts, a
report as its data, and GraphML only in the forms that Graphviz does not lay out.
"""
import json
import os
import re
import shlex
import tarfile

import pytest
from archives import write_apex_run, write_gpu_run, write_ranks
from outputs import report_data
from tool import EXAMPLE, PROJECT, TRACES, run

GOLDEN = PROJECT / "tests" / "golden"

# A file's name begins with the producer of its trace.
COMMANDS = {
    "apex-stats.txt": "stats apex",
    "apex-tree.dot": "apex --view tree",
    "eztrace-validate.junit.xml": "validate eztrace-ompt-taskgroup --format junit",
    "eztrace-validate.txt": "validate eztrace-ompt-taskgroup -v",
    "otter-2021-recovered.dot": "otter-2021-no-parallel --recover --collapse=siblings",
    "otter-2021-tasks.csv": "stats otter-2021-untied --csv",
    "otter-2021-validate.json": "validate otter-2021-no-parallel -v --format json",
    "otter-2024-collapsed.dot": "otter-2024-own-taskwait --collapse",
    "otter-graph-depend.json": "otter-2024-graph-depend -T json",
    "otter-graph-depend.perfetto.json": "otter-2024-graph-depend -T perfetto",
    "otter-graph-depend.plain.graphml": "otter-2024-graph-depend -T graphml --plain",
    "otter-graph-depth.dot": "otter-2023-graph-1 --depth 1",
    "otter-graph-labels-by-construct.dot": "otter-2024-graph-labels --view tree --color construct",
    "otter-graph-phases-stats.txt": "stats otter-2024-graph-phases",
    "otter-openmp-diff.json": "diff otter-0.2-timed otter-2024-timed --json",
    "otter-openmp-folded.dot": "otter-0.2-nested --max-nodes 20",
    "otter-openmp-task.dot": "taskgroup --task 5",
    "otter-openmp-validate.txt": "validate otter-0.2-depend -v",
    "otter-openmp-what-if.txt": "stats taskgroup --what-if 'task 5=3'",
    "otter-openmp.dot": "taskgroup",
    "otter-openmp.groups.graphml": "taskgroup -T graphml --groups",
    "otter-serial-phase.dot": "otter-0.2-serial-phases --phase solve --collapse=loose",
    "record-constructs.dot": "record-format-2 --view constructs",
    "record-dependences.dot": "record-format-1 --view dependences --plain",
    "record-diff.txt": "diff uneven-loop-gcc uneven-loop-gcc-fixed",
    "record-findings.json": "stats uneven-loop-gcc --json",
    "record-findings.txt": "stats uneven-loop-gcc",
    "record-mpi-loops.dot": "late-sender-gcc --collapse",
    "record-mpi-stats.txt": "stats late-sender-gcc",
    "record-regions.csv": "stats record-format-2 --csv=regions",
    "scorep-by-work.dot": "scorep-9.0-ompt-timed --color work",
    "scorep-gpu-stats.txt": "stats gpu",
    "scorep-gpu.dot": "gpu",
    "scorep-messages.dot": "ranks",
    "scorep-messages.perfetto.json": "ranks -T perfetto",
    "scorep-process.dot": "scorep-8.4-ompt-mpi-tasks --process 1 --view tree",
    "scorep-stats.txt": "stats scorep-8.4-ompt-mpi-tasks",
    "scorep-tree.html.txt": "scorep-9.0-ompt-gcc-taskgroup --view tree -T html",
    "scorep-tree.svg.txt": "scorep-9.0-ompt-gcc-taskgroup --view tree -T svg",
}
FAILING = {"eztrace-validate.junit.xml", "eztrace-validate.txt", "otter-2021-validate.json"}


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    """A folder that has every trace under its short name."""
    folder = tmp_path_factory.mktemp("golden")
    for trace in [EXAMPLE, *TRACES.iterdir()]:
        (folder / trace.name).symlink_to(trace)
    with tarfile.open(PROJECT / "tests" / "recordings" / "planted.tar.xz") as planted:
        planted.extractall(folder, [member for member in planted if re.match(
            r"\./(uneven-loop|late-sender)-gcc", member.name)])
    write_apex_run(str(folder / "apex"))
    write_gpu_run(str(folder / "gpu"))
    write_ranks([[5, ("Send", 10, 1), 2, ("Barrier", 12, (0, 1))],
                 [1, ("Recv", 20, 0), 4, ("Barrier", 12, (0, 1))]], folder=str(folder / "ranks"))
    return folder


def texts_of_svg(svg):
    """The label and the tooltip of each node and frame, the ends of each edge, and the legend."""
    texts = re.findall(r'<title>([^<]*)|xlink:title="([^"]*)"|([^>]*)</text>', svg)
    return "".join("".join(text) + "\n" for text in texts)


def data_of_report(html):
    """A line for each key, or for each item of its list. A series is given by its runs."""
    def lines(path, value):
        if isinstance(value, dict) and path.count(".") < 2:
            return [line for key in value for line in lines(f"{path}.{key}", value[key])]
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return [line for i, item in enumerate(value) for line in lines(f"{path}[{i}]", item)]
        text = json.dumps(value, ensure_ascii=False)
        return [f"{path} = " + re.sub(r"\b(\d+)(, \1\b){3,}", count_run, text) + "\n"]

    def count_run(found):
        return f"{found[1]} x{found[0].count(',') + 1}"

    data = report_data(html)
    for level in data["levels"]:
        assert "</svg>" in level.pop("svg")
    return "".join(lines("", data))


@pytest.mark.parametrize("name", COMMANDS)
def test_output_is_the_golden_one(name, traces):
    found = run(*shlex.split(COMMANDS[name]), cwd=traces, status=int(name in FAILING)).stdout
    if name.endswith(".svg.txt"):
        found = texts_of_svg(found)
    elif name.endswith(".html.txt"):
        found = data_of_report(found)
    assert found.count("\n") > 1
    if os.environ.get("OG_UPDATE_GOLDEN"):
        (GOLDEN / name).write_text(found, encoding="utf-8")
    assert found == (GOLDEN / name).read_text(encoding="utf-8")


def test_every_golden_file_has_its_command():
    assert {path.name for path in GOLDEN.iterdir()} == set(COMMANDS)
