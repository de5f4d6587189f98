"""Where the page's links lead, and whether what it says of a node is true. From its data."""
import json
import re
import tarfile

import networkx
import pytest

from archives import write_ranks
from exploring import explore
from outputs import report_data
from test_bounds import BY_CALL, DYNAMIC, Program
from test_needless_calls import write_reductions
from timed_ranks import LARGE, timed_ranks
from tool import PROJECT, TRACES, generate, run


def unpack(name, tmp_path_factory):
    folder = tmp_path_factory.mktemp(name)
    with tarfile.open(PROJECT / "tests" / "recordings" / f"{name}.tar.xz") as packed:
        packed.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return unpack("planted", tmp_path_factory)


def report_of(trace, *options):
    return report_data(run(trace, *options, "-T", "html").stdout)


def whole_graph(trace, *options):
    return json.loads(run(trace, *options, "-T", "json").stdout)


def shown(data, subject):
    """The nodes of the report's pictures that show a subject."""
    landings = [(each, each["landings"][subject["id"]])
                for each in data["levels"] + data["closeups"]]
    return [each["nodes"][landing[0]] for each, landing in landings if landing and landing[1]]


def write_early_isend():
    with timed_ranks(2) as (sender, receiver):
        sender.start_send(0, 1, LARGE).wait(300, 302, sends=[1])
        receiver.receive(0, 302, 0, LARGE).work_until(602)


def write_fixed_order():
    with timed_ranks(5) as (master, *workers):
        for i, worker in enumerate(workers):
            worker.send(330 - 100 * i, 330 - 100 * i, 0)
            master.receive(330 + 100 * i if i else 0, 330 + 100 * i, i + 1)
        master.work_until(730)


# For each kind: a planted fault or a writer of "trace", and what the node must have.
SUBJECTS = {
    "oversubscribed": ("one-core-gcc", dict(kind="parallel_begin", label="one-core.c:12")),
    "small-team": (lambda: Program(4).region(10, 10, 10, 10).region(80, small=(BY_CALL, 4)).stats(),
                   dict(kind="parallel_begin", threads=1)),
    "short-tasks": ("short-tasks-gcc", dict(kind="task", label="short-tasks.c:13")),
    "small-chunks": (lambda: Program(2).region(10, 10, loop=(10**6, DYNAMIC, 1)).stats(),
                     dict(kind="team")),
    "small-messages": (lambda: write_reductions(8), dict(call="MPI_Allreduce")),
    "small-regions": ("small-regions-gcc", dict(kind="parallel_begin", label="small-regions.c:11")),
    "lock-contention": ("critical-gcc", dict(kind="task", label="critical.c:10")),
    "undeferred-tasks": ("undeferred-gcc", dict(kind="task", label="undeferred.c:10")),
    "dependence-chain": ("false-dependence-gcc", dict(kind="task", label="false-dependence.c:14")),
    "no-progress": (write_early_isend, dict(call="MPI_Isend", process=0)),
    "receive-order": (write_fixed_order, dict(call="MPI_Recv", process=0, mpi_ns=33 * 10**7)),
    "late-sender": ("late-sender-gcc", dict(kind="send", process=0, label="late-sender.c:14")),
    "late-receiver": (lambda: write_ranks([[("Ssend", 1, 1), 300], [300, ("Recv", 2, 0)]]),
                      dict(call="MPI_Recv", process=1)),
    "rank-imbalance": ("uneven-ranks-gcc", dict(call="MPI_Allreduce", process=2)),
    "loop-imbalance": ("uneven-loop-clang", dict(kind="team", label="uneven-loop.c:13")),
    "thread-imbalance": ("uneven-threads-gcc", dict(task_type="thread", critical=True)),
    "creation-loop": ("slow-creation-gcc", dict(kind="thread", critical=True)),
    "slow-producer": ("slow-producer-gcc", dict(kind="signal", label="slow-producer.c:40")),
    "straggler": ("straggler-gcc", dict(kind="task", label="straggler.c:12", critical=True)),
    "costly-wait": ("needless-taskwait-gcc", dict(kind="taskwait", label="needless-taskwait.c:15")),
    "serial-stretch": ("serial-start-gcc", dict(kind="task_begin", task_type="initial")),
}


def test_every_kind_of_finding_of_one_run_is_tried():
    kinds = re.findall(r'"([a-z-]+)"', re.search(
        r"og_finding_kind_names.*?};", (PROJECT / "src/advice/findings.c").read_text(), re.S)[0])
    assert set(kinds) - set(SUBJECTS) == {"work-inflation"}


@pytest.mark.parametrize("kind", SUBJECTS)
def test_finding_leads_to_its_subject(planted, kind):
    source, wanted = SUBJECTS[kind]
    trace = planted / source if isinstance(source, str) else "trace"
    if callable(source):
        source()
    data = report_of(trace)
    assert data["stats"]["findings"][0]["kind"] == kind
    subject = data["subjects"]["findings"][0]
    node = whole_graph(trace)["nodes"][subject["member"]]
    assert wanted.get("label", "") in node["label"] + node.get("place", "")
    assert {**node, "label": wanted.get("label")}.items() >= wanted.items()
    assert node["kind"] in [each["kind"] for each in shown(data, subject)]
    assert ("lock_wait_ns" in node) or kind != "lock-contention"


def test_slowest_rank_is_shown_by_itself_even_in_a_short_region(tmp_path_factory):
    data = report_of(unpack("pictures", tmp_path_factory) / "stencil")
    nodes = shown(data, data["subjects"]["slowest"][0])
    assert {(node["kind"], node["process"]) for node in nodes} == {
        ("team", data["stats"]["slowest_process"])}


@pytest.mark.parametrize("trace", ["scorep-9.0-ompt-timed", "record-format-2"])
def test_row_of_a_construct_leads_to_its_heaviest_node(trace):
    data, nodes = report_of(TRACES / trace), whole_graph(TRACES / trace)["nodes"]

    def row_of(node):
        if node["kind"] == "team" or node["task_type"] == "implicit":
            return "(implicit tasks)"
        return node.get("construct", "(initial task)")

    for row, subject in zip(data["stats"]["constructs"], data["subjects"]["constructs"]):
        node = nodes[subject["member"]]
        assert row_of(node) == row["name"] and "/" not in subject["name"]
        assert node["work_ns"] == max(each["work_ns"] for each in nodes
                                      if row_of(each) == row["name"])


@pytest.mark.parametrize("trace, options", [
    ("scorep-8.4-ompt-mpi-tasks", []), ("scorep-9.0-ompt-gcc-taskgroup", ["--view=tree"]),
    ("otter-0.2-serial-phases", ["--phase=solve"]), ("halo-60", []), ("uneven-loop-clang", [])])
def test_every_command_that_a_report_offers_runs(planted, trace, options):
    trace = next((path for path in (TRACES / trace, planted / trace) if path.exists()),
                 None) or generate(trace, 2)
    data, commands = report_of(trace, *options), {}
    for picture in data["levels"] + data["closeups"]:
        for node in picture["nodes"]:
            # As details.js makes them. One of each sort is enough.
            process = ["--process", node["process"]] if "process" in node else []
            commands[picture["name"], node["kind"], "fold" in node] = node, (
                [*data["selection"], "--open", node["fold"]] if "fold" in node
                else ["--task", node["task"], *process])
    for node, words in commands.values():
        work = sum(each["work_ns"] for each in whole_graph(trace, *words)["nodes"])
        assert work == node["work_ns"] if "fold" in node else work >= node["work_ns"]


def test_picture_of_the_whole_run_has_nothing_outside_it():
    with timed_ranks(12) as ranks:
        for number, rank in enumerate(ranks):
            for step in range(40):
                rank.collective("Allreduce" if step % 7 else "Barrier",
                                10 * step + (9 if number == 3 else 2), 10 * step + 10)
    levels = [each for each in report_of("trace")["levels"] if "reach" in each]
    assert any("meeting" not in [node["kind"] for node in each["nodes"]] for each in levels)
    assert all(each["reach"][-1] == "0" for each in levels)


def test_sum_over_threads_is_not_called_one_thread(planted):
    level = report_of(planted / "critical-gcc")["levels"][-1]
    [threads] = [node for node in level["nodes"] if node["task_type"] == "implicit"]
    assert threads["label"].startswith("threads") and level["shows_creation"]


def members_by_node(trace, sheet, whole):
    """By the numbers of the whole graph. Each task of these traces has one node of a work."""
    ids = {(node["task"], node["kind"], node["work_ns"]): node["id"] for node in whole["nodes"]}
    assert len(ids) == len(whole["nodes"])
    return [{ids[each["task"], each["kind"], each["work_ns"]] for each in (
        whole_graph(trace, "--open", handle["fold"])["nodes"] if handle["opens"] else [node])}
        for node, handle in zip(sheet["nodes"], sheet["handles"])]


def test_marks_are_the_paths_of_the_whole_graph_and_not_those_through_folds():
    trace = generate("stencil", 400)
    whole = whole_graph(trace)
    graph = networkx.DiGraph([(link["source"], link["target"]) for link in whole["links"]])
    with explore(trace) as server:
        sheet = server.ask("sheet", steps="a200")
    members = members_by_node(trace, sheet, whole)
    members.append(set(graph) - set().union(*members))
    drawn = networkx.DiGraph([(link["source"], link["target"]) for link in sheet["links"]])
    false_paths = 0
    for source, own in enumerate(members):
        reached = set().union(*(networkx.descendants(graph, each) for each in own))
        for target, others in enumerate(members):
            is_marked = bool(int(sheet["reach"][target], 16) >> source & 1)
            assert is_marked == bool(reached & others)
            false_paths += (not is_marked and source != target and {source, target} <= set(drawn)
                            and networkx.has_path(drawn, source, target))
    assert false_paths


@pytest.mark.parametrize("step", "in")
@pytest.mark.parametrize("shape", ["fan", "stencil", "steps"])
def test_any_member_of_a_flat_group_is_a_few_openings_away(shape, step):
    with explore(generate(shape, 20000)) as server:
        sheet, steps = server.ask("sheet"), []
        while True:
            [holder] = server.ask("search", steps=".".join(steps), text="task 13,777")["nodes"]
            if not sheet["handles"][holder]["opens"]:
                break
            steps.append(f"{step}{holder}")
            assert len(steps) <= 9
            sheet = server.ask("sheet", steps=".".join(steps))
        assert sheet["nodes"][holder]["task"] == "13777"


def test_click_on_a_call_in_the_timeline_picks_that_call():
    with timed_ranks(2) as (first, second):
        first.send(10, 20, 1).send(20, 25, 1, name="Bsend").receive(30, 60, 1).work_until(70)
        second.receive(0, 20, 0).receive(21, 25, 0).call("Irecv", 30, 35).send(50, 60, 0)
        second.work_until(70)
    with explore("trace") as server:
        picked = [(each["wait"], server.reach(server.ask(
            "running", row=each["row"], from_ns=each["start_ns"], to_ns=each["end_ns"])["goal"])[1])
            for each in server.ask("lanes", first_row=0, rows=0, from_ns=0, to_ns=10**8)["slices"]
            if "wait" in each]
    # MPI_Irecv has no node, and lies in that of the call before it.
    assert len(picked) == 7 and all(
        node["call"] == call.replace("Irecv", "Recv") for call, node in picked)


def test_search_finds_locks_and_calls_that_have_no_node(planted):
    for trace, text in [("critical-gcc", "lock"), ("halo-gcc", "MPI_Irecv")]:
        sites = [each for each in report_of(planted / trace)["levels"][0]["sites"]
                 if each["text"].startswith(f"{text} at ")]
        assert sites and all(each["is_inner"] and each["nodes"] for each in sites)
        with explore(planted / trace) as server:
            assert server.ask("search", text=text)["nodes"]


@pytest.mark.parametrize("trace, line", [("uneven-loop-clang", 13), ("library-mutex-gcc", None)])
def test_node_of_a_team_has_the_code_of_its_loop_or_region(planted, trace, line):
    with explore(planted / trace, "--source", PROJECT / "tests/programs/planted") as server:
        member = server.data()["subjects"]["findings"][0]["member"]
        sheet, team = server.reach(server.ask("member", member=member)["goal"])
        code = server.ask("code", site=sheet["handles"][team["id"]]["site"])
    assert team["kind"] == "team" and line in (None, code["line"])
    assert "omp" in code["lines"][code["line"] - code["first_line"]]


@pytest.mark.parametrize("trace, options, inside, outside", [
    ("otter-0.2-serial-phases", ["--phase", "solve"], "task 9", "task 3"),
    ("scorep-9.0-ompt-gcc-taskgroup", ["--task", 3, "--view", "tree"], "task 3", "task 0"),
    ("otter-2024-graph-depend", ["--view", "dependences"], "task 2", "task 99"),
    ("scorep-8.4-ompt-mpi-tasks", ["--process", 1], "rank 1", "rank 0")])
def test_explore_shows_the_part_and_the_view_that_it_is_asked_for(trace, options, inside, outside):
    data = report_of(TRACES / trace, *options)
    [level] = [each for each in data["levels"] if each["name"] == "One page"]
    with explore(TRACES / trace, *options) as server:
        assert server.ask("sheet")["nodes"] == level["nodes"]
        assert server.data()["stats"] == data["stats"]
        assert server.ask("search", text=outside)["count"] == 0
        _, node = server.reach(server.ask("search", text=inside, nth=0)["goal"])
        assert inside in (f"task {node['task']}", f"rank {node.get('process')}")
        window = dict(from_ns=0, to_ns=data["stats"]["elapsed_ns"])
        slices = server.ask("lanes", first_row=0, rows=0, **window)["slices"]
        assert slices and all(each["end_ns"] <= window["to_ns"] + 1 for each in slices)


def test_explore_says_when_the_part_is_not_there():
    done = run("explore", TRACES / "otter-0.2-serial-phases", "--phase", "nothing", status=2)
    assert "there is no phase" in done.stderr and done.stdout == ""
