"""What the explorer shows is what the command line gives."""
import collections
import json

import networkx
import pytest

from exploring import explore
from tool import TRACES, generate, run


def whole_graph(trace, *options):
    return json.loads(run(trace, *options, "-T", "json").stdout)


def sums(graph):
    return [sum(node[key] for node in graph["nodes"]) for key in ("tasks", "work_ns")]


def heaviest(sheet, ability):
    able = [node for node, handle in zip(sheet["nodes"], sheet["handles"]) if handle[ability]]
    return max(able, key=lambda node: (node["tasks"], node["work_ns"]), default=None)


def single_nodes(graph):
    """By id. Each task of these traces has one node of a kind."""
    return {node["id"]: (node["task"], node["kind"], node["work_ns"], node["critical"])
            for node in graph["nodes"] if "fold" not in node}


def edges_among(graph, names):
    own = single_nodes(graph)
    ends = [(own.get(link["source"]), own.get(link["target"]), link["kind"])
            for link in graph["links"]]
    return {edge for edge in ends if edge[0] in names and edge[1] in names}


def assert_true_to(sheet, whole):
    shown = set(single_nodes(sheet).values())
    assert shown <= set(single_nodes(whole).values())
    assert edges_among(sheet, shown) == edges_among(whole, shown)
    assert networkx.is_directed_acyclic_graph(
        networkx.DiGraph([(link["source"], link["target"]) for link in sheet["links"]]))


@pytest.mark.parametrize("shape, size, start", [("recursion", 3000, ""), ("chain", 300, ""),
                                                ("stencil", 300, "a150.")])
def test_opening_in_place_keeps_the_sums_and_shows_true_edges(shape, size, start):
    trace = generate(shape, size)
    whole, steps = whole_graph(trace), start
    with explore(trace) as server:
        sheet = server.ask("sheet", level="Outline", steps=steps[:-1])
        for _ in range(2):
            group = heaviest(sheet, "opens_in_place")
            steps += f"i{group['id']}."
            opened = server.ask("sheet", level="Outline", steps=steps[:-1])
            new = [node for node, handle in zip(opened["nodes"], opened["handles"])
                   if handle["is_new"]]
            assert opened["is_in_place"] and len(opened["trail"]) == len(sheet["trail"])
            assert len(opened["nodes"]) - len(new) == len(sheet["nodes"]) - 1
            assert sums({"nodes": new}) == sums({"nodes": [group]}) and sums(opened) == sums(sheet)
            assert_true_to(opened, whole)
            sheet = opened


@pytest.mark.parametrize("shape, size, start", [("recursion", 800, ""), ("fan", 500, ""),
                                                ("halo-3", 20, "p1.")])
def test_own_pages_lead_down_to_single_nodes_by_the_names_of_open(shape, size, start):
    trace, steps, pages = generate(shape, size), start, 0
    options = ["--process", 1] if start else []
    with explore(trace) as server:
        sheet = server.ask("sheet", steps=steps[:-1])
        while node := heaviest(sheet, "opens"):
            name = sheet["handles"][node["id"]]["fold"]
            steps += f"n{node['id']}."
            sheet = server.ask("sheet", steps=steps[:-1])
            assert sums(sheet) == sums({"nodes": [node]})
            assert sums(sheet) == sums(whole_graph(trace, *options, "--open", name))
            assert "--open" not in sheet["svg"]
            pages += 1
        assert pages and len(sheet["trail"]) == 1 + bool(start) + pages


@pytest.mark.parametrize("shape", ["fan", "chain", "recursion", "stencil"])
def test_search_goes_to_any_task_in_one_step(shape):
    trace = generate(shape, 3000)
    whole = whole_graph(trace)
    with explore(trace) as server:
        for task in ("1", "1777", "3000"):
            found = server.ask("search", text=f"Task {task}", nth=0)
            sheet, node = server.reach(found["goal"])
            assert found["count"] == len(found["nodes"]) == 1
            assert (node["task"], node["tasks"]) == (task, 1) and len(sheet["nodes"]) <= 200
            assert_true_to(sheet, whole)
        assert server.ask("search", text="task 3001") == {"count": 0, "nodes": []}


def test_address_holds_after_its_sheet_has_left_the_cache():
    with explore(generate("fan", 450)) as server:
        steps = f"a1.i{heaviest(server.ask('sheet', steps='a1'), 'opens')['id']}"
        first = server.ask("sheet", steps=steps)
        for node in range(2, 450):
            server.ask("search", steps=f"a{node}", text="1")
        assert server.ask("sheet", steps=steps) == first


def test_large_part_with_dependences_is_cut_and_says_so():
    with explore(generate("stencil", 21000)) as server:
        sheet, node = server.reach(server.ask("search", text="20990", nth=0)["goal"])
    assert node["task"] == "20990" and "leaves out about 1,00" in sheet["note"]


def test_search_finds_lines_with_the_heaviest_first():
    trace = TRACES / "record-format-2"
    there = [node["work_ns"] for node in whole_graph(trace)["nodes"]
             if node.get("place", node.get("construct")) == "constructs.c:17"]
    with explore(trace) as server:
        for text, count in {"constructs.c:17": len(there), "line 17": len(there),
                            "structs.c:17": 0, "constructs.c:1": 0}.items():
            assert server.ask("search", text=text)["count"] == count
        work = [server.reach(server.ask("search", text=":17", nth=nth)["goal"])[1]["work_ns"]
                for nth in range(3)]
        assert work == sorted(there, reverse=True)[:3]
        loop_and_lock = ("constructs.c:43", "constructs.c:66")
        assert all(server.ask("search", text=text)["count"] for text in loop_and_lock)


def test_search_finds_a_rank_and_the_far_end_of_a_message():
    with explore(generate("halo-5", 20)) as server:
        sheet = server.ask("sheet", **server.ask("search", text="rank 3", nth=0)["goal"])
        assert sheet["name"] == "rank 3" and {node["process"] for node in sheet["nodes"]} == {3}
        assert server.ask("search", text="rank 5")["count"] == 0
        sheet, node = server.reach(server.ask("search", text="mpi_waitall", nth=7)["goal"])
        senders = [sheet["nodes"][link["source"]] for link in sheet["links"]
                   if link["target"] == node["id"] and link["kind"] == "message"]
        assert senders and all(each["process"] != node["process"] for each in senders)


def lanes_of(server, first_row=0, rows=0, **window):
    window = window or {"from_ns": 0, "to_ns": server.data()["stats"]["elapsed_ns"]}
    return server.ask("lanes", first_row=first_row, rows=rows, **window)


def test_lanes_have_the_slices_of_the_timeline_and_the_shares_of_the_report():
    trace = generate("steps", 3000)
    events = json.loads(run(trace, "-T", "perfetto").stdout)["traceEvents"]
    slices = {(each["args"]["task"], round(each["ts"] * 1000), round(each["dur"] * 1000))
              for each in events if each.get("cat") == "work"}
    with explore(trace) as server:
        whole, data = lanes_of(server), server.data()
        middle = data["stats"]["elapsed_ns"] // 2
        narrow = lanes_of(server, from_ns=middle, to_ns=middle + middle // 50)
    assert "slices" not in whole
    assert whole["lanes"][0]["working"] == pytest.approx(data["lanes"][0]["working"], abs=1)
    assert {(each["task"], each["start_ns"], each["end_ns"] - each["start_ns"])
            for each in narrow["slices"] if "wait" not in each} == {
        (task, start, length) for task, start, length in slices
        if start < middle + middle // 50 and start + length > middle} != set()


def test_slice_leads_to_the_node_that_has_its_work_or_ends_its_wait():
    with explore(TRACES / "scorep-9.0-ompt-timed") as server:
        seen = collections.Counter()
        for each in lanes_of(server)["slices"]:
            _, node = server.reach(server.ask("running", row=each["row"], from_ns=each["start_ns"],
                                              to_ns=each["end_ns"])["goal"])
            if each.get("wait") == "barrier":
                assert node["kind"] in ("barrier", "parallel_end")
            elif each.get("wait") == "taskwait":
                assert (node["kind"], node["task"]) == ("taskwait", each["task"])
            elif "wait" not in each:
                assert node["task"] == each["task"] or node["kind"] == "team"
                assert node["work_ns"] >= each["end_ns"] - each["start_ns"] - 2
            seen[each.get("wait")] += 1
    assert seen[None] > 10 and seen["barrier"] and seen["taskwait"]
