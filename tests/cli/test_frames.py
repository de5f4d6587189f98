"""Which frames lie around a node. tests/unit/frames.c holds their numbers to the members."""
import re

import pytest

import ranks
from recording import PROGRAMS, build, marked
from tool import COMMAND, TRACES, run

CHAINS = PROGRAMS / "chains.c"


def frames_around_tasks(*options):
    """For the first, the links and the last of chains.c: the first lines of the frames' labels."""
    dot = run("trace", *options).stdout
    stack, frames = [], {}
    for label, end, node in re.findall(r'subgraph cluster.*label="([^"\\]*).*|^  (})$| (n\d+)\b',
                                       dot[dot.index("  subgraph"):], re.M):
        if node:
            frames.setdefault(node, [each for each in stack if each])
        elif end:
            stack.pop()
        else:
            stack.append(label)
    lines = [marked(CHAINS, mark)[-1] for mark in ("first", "link", "last")]
    nodes = [re.search(rf'(n\d+) .*label="chains.c:{line}\b', dot)[1] for line in lines]
    return [frames.get(node, []) for node in nodes]


def record_ranks(count):
    ranks.record(count, ranks.build(CHAINS, "-fopenmp", "-DWITH_MPI"))


def test_a_chain_in_a_time_step_has_a_frame_inside_that_of_the_step():
    run("record", "--", build(CHAINS, "gcc"))
    step = ["repeats x5"]
    assert frames_around_tasks("--collapse") == [step, step + ["repeats x60"], step]
    assert frames_around_tasks("--collapse", "--view=dependences") == [[], ["repeats x60"], []]


def test_a_chain_in_merged_ranks_has_its_frame_and_none_of_a_single_rank():
    record_ranks(3)
    step = ["process 0 and 2 others like it", "repeats x5"]
    assert frames_around_tasks("--collapse") == [step, step + ["repeats x60"], step]
    assert frames_around_tasks("--collapse", "--view=dependences") == [[], ["repeats x60"], []]


def test_a_frame_names_its_rank_where_others_are_left_out():
    program = ranks.build(CHAINS, "-fopenmp", "-DWITH_MPI")
    ranks.launch(1, program, ":", "-n", "2", COMMAND, "record", "--", program)
    assert frames_around_tasks("--collapse")[0][0] == "process 0 (rank 1) and another like it"


@pytest.mark.parametrize("trace, is_told", [("scorep-9.0-ompt-timed", True),
                                            ("otter-2024-graph-depend", False)])
@pytest.mark.parametrize("options", [[], ["--plain"]])
def test_a_picture_of_dependences_says_if_the_trace_has_none(trace, is_told, options):
    done = run(TRACES / trace, "--view=dependences", *options)
    assert ["has no dependences" in text for text in (done.stdout, done.stderr)] == [is_told] * 2


def test_dependences_without_tasks_say_what_is_drawn_instead():
    said = run(TRACES / "record-format-2-mpi", "--view=dependences").stderr
    assert "there are no tasks, so this shows who creates whom" in said
