"""The graph and figures of a run of several processes, from archives whose times are exact."""
import pytest

from test_pthreads import figures, findings
from threaded_archives import SHARED, UNKNOWN_PID, child, process
from tool import graph_of, run


def links():
    """The edges between processes, as the kind and the two commands."""
    graph = graph_of("trace")
    return sorted((kind, graph.nodes[a]["construct"], graph.nodes[b]["construct"])
                  for a, b, kind in graph.edges(data="kind")
                  if graph.nodes[a]["process"] != graph.nodes[b]["process"])


def caveats():
    return " ".join(figures()["span_caveats"])


def test_children_that_run_in_turn_are_one_chain():
    with process(0, 303, "sh") as main:
        for number in range(3):
            main.spawn(101 * number, 101 + number)
            child(101 * number + 2, 101 * number + 99, "step", 101 + number)
            main.reap(101 * number, 101 * number + 100, 101 + number)
    found = figures()
    assert (found["elapsed"], found["span"], found["work"], found["threads"]) == (303, 303, 303, 2)
    assert {(row["name"], row["count"]) for row in found["constructs"]} == {("sh", 1), ("step", 3)}
    assert links() == [("join", "step", "sh")] * 3 + [("spawn", "sh", "step")] * 3
    assert caveats() == "" and findings() == [("costly-wait", "p.c:10", 201)]
    assert figures("--what-if", "step=2")["span"] == 153
    run("validate", "--strict", "trace")


def test_the_cores_of_a_prediction_are_those_of_the_whole_run():
    with process(0, 100, "make") as main:
        for pid in range(101, 105):
            main.spawn(0, pid)
            child(0, 100, "cc", pid)
        for pid in range(101, 105):
            main.reap(100 * (pid > 101), 100, pid)
    assert [each["speedup"] for each in figures()["predicted"]][:4] == [1, 2, 4, 4]
    assert findings() == []


@pytest.mark.parametrize("works_between", [False, True])
def test_a_wait_for_any_of_several_children_has_a_caveat_if_the_order_matters(works_between):
    with process(0, 100, "make") as main:
        for pid, end in [(101, 50), (102, 100)]:
            main.spawn(0, pid)
            child(0, end, "cc", pid)
        main.reap(0, 50, 101)
        main.reap(50 + 10 * works_between, 100, 102)
    assert ("any child" in caveats()) == works_between


def test_exec_leads_on_to_the_next_program_and_pids_are_reused():
    with process(0, 300, "sh") as main:
        main.spawn(0, 101)
        main.reap(0, 200, 101)
        main.spawn(200, 101)
        main.reap(200, 300, 101)
    child(0, 100, "wrapper", 101, execs=True)
    child(110, 200, "solver", 101)
    child(201, 300, "other", 101)
    assert links() == [("join", "other", "sh"), ("join", "solver", "sh"), ("spawn", "sh", "other"),
                       ("spawn", "sh", "wrapper"), ("spawn", "wrapper", "solver")]
    assert figures()["span"] == 300


def test_a_child_is_found_without_its_pid_or_without_a_spawn():
    with process(0, 300) as main:
        main.spawn(10, UNKNOWN_PID + 1)
        main.reap(10, 100, UNKNOWN_PID + 1)
        main.reap(160, 300, 102)
    child(11, 100, "system", 101)
    child(150, 300, "clone", 102)
    assert len(links()) == 4 and figures()["span"] == 300


def test_waiting_for_a_child_without_a_trace_is_blocked_work():
    with process(0, 100) as main:
        main.spawn(0, 101)
        main.reap(10, 90, 101)
    assert (figures()["span"], figures()["blocked"]) == (100, 80)
    assert "1 child process left no trace" in caveats()


@pytest.mark.parametrize("function", ["read", "pselect", "sigsuspend"])
def test_a_call_that_ends_with_a_child_waits_for_it(function):
    with process(0, 300, "sh") as main:
        main.spawn(0, 101)
        main.block(0, 200, function)
        main.reap(290, 290, 101)
    child(0, 200, "step", 101)
    assert (figures()["work"], figures()["span"], figures()["blocked"]) == (300, 300, 0)


def test_polling_for_a_child_waits_for_it():
    with process(0, 200) as main:
        main.spawn(0, 101)
        for time in range(0, 200, 50):
            main.block(time, time + 50, "nanosleep")
        main.reap(200, 200, 101)
    child(0, 180, "step", 101)
    assert figures()["work"] == 180


def test_other_time_on_a_pipe_is_blocked_work_with_a_caveat():
    with process(0, 300) as main:
        main.spawn(0, 101)
        main.block(0, 100)
        main.reap(150, 300, 101)
    child(0, 300, "source", 101)
    assert (figures()["work"], figures()["blocked"]) == (450, 100) and "pipes" in caveats()


def test_a_shared_semaphore_orders_two_processes():
    with process(0, 300) as main:
        main.semaphore(0, 0, on=SHARED + 1)
        main.spawn(0, 101)
        main.take(0, 100, on=SHARED + 1)
    with process(0, 110, "source", 101, 100) as other:
        other.post(100, on=SHARED + 1)
    assert ("wake", "source", "program") in links() and figures()["span"] == 300


def test_the_picture_names_each_process_for_its_command():
    with process(0, 100, "sh") as main:
        main.spawn(0, 101)
        main.reap(0, 100, 101)
    child(0, 100, "<b>&step", 101)
    picture = run("trace", "-T", "svg").stdout
    assert ">&lt;b&gt;&amp;step<" in picture and "initial task" not in picture
    assert ">start &lt;b&gt;&amp;step<" in picture and ">wait for &lt;b&gt;&amp;step<" in picture


@pytest.mark.parametrize("view", ["tree", "constructs"])
def test_the_tree_has_an_edge_to_each_child(view):
    with process(0, 100, "make") as main:
        main.spawn(0, 101)
    with process(0, 90, "cc", 101, 100) as main:
        main.spawn(1, 102)
    child(1, 80, "as", 102, 101)
    graph = graph_of("trace", "--view", view)
    assert {(graph.nodes[a]["construct"], graph.nodes[b]["construct"])
            for a, b in graph.edges()} == {("make", "cc"), ("cc", "as")}


def test_a_build_that_runs_two_jobs_at_a_time_is_told_to_run_more():
    with process(0, 310, "make") as main:
        for number in range(8):
            start = 100 * (number // 2) + number
            if number >= 2:
                main.reap(start - (98 if number % 2 == 0 else 0.5), start, 99 + number, asks_for=-1)
            if number < 6:
                main.spawn(start, 101 + number)
                child(start + 1, start + 99, "cc", 101 + number)
    assert "higher -j" in figures()["findings"][0]["message"]
