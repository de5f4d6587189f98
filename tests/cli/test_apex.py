"""APEX, whose tasks are slices with a parent, and tracers that sample a whole machine."""
import json
import random

import networkx
import pytest

from archives import APEX, HIGH, MS, run_slice, write_apex_run, written_by
from tool import HERE, graph_of, nodes, run


def stats(*options):
    return json.loads(run("stats", "trace", "--json", *options).stdout)


def rows():
    return {row["name"]: (row["count"], row["work_ns"] // MS) for row in stats()["constructs"]}


@pytest.fixture
def hpx():
    write_apex_run()


def test_tasks_have_their_parents_and_all_their_slices(hpx):
    assert run("validate", "--strict", "trace").stdout.endswith(
        "valid: APEX version 1.2.0, 1 process, 3 threads, 11 events, 4 tasks\n")
    tasks = {node["task_label"]: (str(node["task"]), str(node["parent"]), node["work_ns"] // MS)
             for node in nodes(graph_of("trace", "--view", "tree"), task_type="explicit")}
    assert tasks == {"hpx_main": ("1", "0", 13), "step_1": (str(HIGH + 2), "1", 20),
                     "step_2": (str(HIGH + 4), str(HIGH + 2), 5), "parcel": ("6", "0", 2)}
    assert rows()["step_1"] == (1, 20)


def test_figures_rest_on_no_wait(hpx):
    found = stats()
    assert [found[key] for key in ("tasks", "threads", "messages", "work_ns", "elapsed_ns")] == [
        4, 2, 1, 40 * MS, 40 * MS]
    assert found["span_ns"] == 20 * MS, "a child may have been created as its parent started"
    assert found["span_caveats"] == [
        "only a lower bound: APEX records no waits, nor when a task is created"]
    assert found["findings"] == found["gains"] == found["predicted"] == []
    assert [found["thread_time"][key] for key in ("imbalance_ns", "runtime_ns")] == [40 * MS, 0]
    text = run("stats", "trace").stdout
    assert "1 message" in text and "between tasks" in text
    assert "on cores" not in text and "Critical path" not in text
    assert "has no waits" in run("stats", "trace", "--what-if", "step_1=2", status=2).stderr
    assert "has no waits" in run("trace", "--view", "tree", "-T", "svg").stdout


def test_timeline_has_an_arrow_from_each_parent_and_no_other(hpx):
    run("trace", "-T", "perfetto", "-o", "out.perfetto.json")
    events = json.loads((HERE / "out.perfetto.json").read_text())["traceEvents"]
    assert sorted((each["name"], round(each["dur"], 3)) for each in events
                  if each["ph"] == "X") == [
        ("hpx_main", 3000), ("hpx_main", 10000), ("parcel", 2000), ("step_1", 20000),
        ("step_2", 5000)]
    assert sorted((each["tid"], round(each["ts"])) for each in events if each["ph"] == "s") == [
        (2, 4000), (3, 24000)]


def test_slices_without_ids_give_work_by_region():
    with written_by("APEX version 0.9.11") as out:
        for thread in (out.location("thread 0"), out.location("thread 1")):
            thread.enter(0, "setup")
            thread.call(2, 9, "p2e")
            thread.leave(10, "setup")
            thread.call(11, 16, "int MPI_Barrier(MPI_Comm) C")
    assert rows() == {"p2e": (2, 14), "setup": (2, 6), "int MPI_Barrier(MPI_Comm) C": (2, 0),
                      "(initial task)": (1, 0)}
    found = stats()
    assert (found["tasks"], found["threads"], found["mpi_ns"]) == (0, 2, 10 * MS)
    assert "no tree" in found["notes"][0]
    assert "no ids" in run("validate", "trace").stdout


def test_slice_that_never_ends_is_reported():
    with written_by(APEX) as out:
        thread = out.location("thread 0")
        run_slice(thread, 0, 5, "hpx_main", 1, 0)
        thread.enter(6, "stuck", {"GUID": 2, "Parent GUID": 1})
    assert '"stuck" is never left' in run("validate", "--strict", "trace", status=1).stdout
    assert stats()["tasks"] == 2


@pytest.mark.parametrize("seed", range(4))
def test_random_tasks_keep_parent_and_work_in_each_process(seed):
    chance = random.Random(seed)
    expected = {}
    with written_by(APEX) as out:
        for process in range(2):
            threads = [out.location(f"thread {i}", f"process {process}") for i in range(3)]
            parents, work = {1: 0}, {}
            for time in range(0, 400, 4):
                known = list(work) or [1]
                for thread, guid in zip(threads, chance.sample(range(1, 60), 3) if work else [1]):
                    parent = parents.setdefault(guid, chance.choice(known))
                    length = chance.randrange(4)
                    run_slice(thread, time, time + length, "task", guid, parent)
                    work[guid] = work.get(guid, 0) + length
            expected |= {(process, str(guid)): (str(parents[guid]), work[guid]) for guid in work}
    run("validate", "--strict", "trace")
    tree = graph_of("trace", "--view", "tree")
    assert networkx.is_forest(tree)
    assert {(node["process"], str(node["task"])): (str(node["parent"]), node["work_ns"] // MS)
            for node in nodes(tree, task_type="explicit")} == expected


@pytest.mark.parametrize("creator", ["lo2s - v1.7.0", "another sampler"])
def test_samples_of_a_machine_get_no_verdict(creator):
    with written_by(creator) as out:
        for number in range(4):
            cpu = out.location(f"cpu {number}", f"cpu {number}")
            context = out.define.calling_context(cpu.region("bash"), None, None)
            cpu.events.calling_context_enter(0, context, 2)
            cpu.measure(5)
            cpu.events.calling_context_leave(9 * MS, context)
    text = " ".join(run("stats", "trace").stdout.split())
    assert "not the graph of a program" in text and "Its 12 events are about" in text
    assert "metrics (4)" in text and "elapsed" not in text
    found = stats()
    assert found["samples_only"] and found["busy_threads"] == found["work_ns"] == 0
    assert found["findings"] == found["predicted"] == []


def test_location_of_metrics_alone_is_no_thread():
    with written_by("a tracer") as out:
        out.location("thread", "program").call(0, 10, "main")
        meter = out.location("meter", "rack")
        meter.measure(0)
        meter.measure(50)
    assert "1 thread," in run("validate", "trace").stdout
    assert (stats()["threads"], stats()["work_ns"]) == (1, 10 * MS)


def test_threads_that_nothing_ties_to_a_task_are_owned_up_to():
    with written_by("a tracer") as out:
        for number in range(2):
            out.location(f"thread {number}").call(0, 10, "main")
    assert "their time is left out" in stats()["span_caveats"][0]


def test_teams_that_only_regions_tell_of():
    team = {"OMPT_PARALLEL_REGION_ID": 7}
    with written_by("Score-P 4.0") as out:
        master, worker = out.location("master"), out.location("worker")
        master.enter(0, "!$omp parallel@0x40", team)
        for thread, work in ((master, 4), (worker, 10)):
            thread.enter(0, "!$omp implicit_task", team)
            thread.call(work, 10, "!$omp barrier")
            thread.leave(10, "!$omp implicit_task")
        master.leave(10, "!$omp parallel@0x40")
    found = stats()
    assert [found[key] for key in ("threads", "parallel_regions", "work_ns", "span_ns")] == [
        2, 1, 14 * MS, 10 * MS]
