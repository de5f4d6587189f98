import collections
import json
import os
import shutil

import networkx
import pytest
from otf2 import LocationType
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from archives import written_by
from tool import (EXAMPLE, HERE, IS_SANITIZED, PROJECT, TRACES, generate, graph_of, nodes, run,
                  total)

CORPUS = PROJECT.parent / "shared" / "corpus"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "window-size=1400,1000", *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


def open_report(browser, trace, *options):
    """Returns a function that finds elements."""
    run(trace, *options, "-o", "report.html")
    assert (HERE / "report.html").stat().st_size < 5e6
    browser.get_log("performance")
    browser.get((HERE / "report.html").resolve().as_uri())
    return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)


def assert_quiet(browser):
    assert browser.get_log("browser") == []
    messages = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [each["params"]["request"]["url"] for each in messages
             if each["method"] == "Network.requestWillBeSent"]
    assert [url for url in asked if not url.startswith("data:")] == [browser.current_url]


def test_narrowed_report_has_the_narrowed_figures(browser):
    trace = TRACES / "scorep-9.0-ompt-timed"
    find = open_report(browser, trace, "--source", ".")
    assert "58% idle with no task ready" in find("#thread-time")[0].text
    assert find("#advice li")[0].text.startswith("timed.c:10: one task takes")
    assert find("#region-rows td")[0].text.endswith("timed.c:6")
    [longest] = [node for node in nodes(graph_of(trace), tasks=1) if node["work_ns"] > 3.9e8]
    find = open_report(browser, trace, "--task", longest["task"])
    assert [card.text.split("\n")[0] for card in find("#figures dd")] == [
        "403 ms", "1.00", "403 ms", "403 ms", "1.00"]
    assert f"only task {longest['task']}" in find("#subtitle")[0].text
    assert_quiet(browser)


def test_report_of_ranks_says_who_waits_for_whom(browser):
    find = open_report(browser, generate("halo-5", 20))
    assert "160 messages" in find("#efficiency")[0].text
    assert "Process 2 has the most work" in find("#efficiency")[0].text
    assert find("#mpi-waits li")[0].text.startswith("MPI_Waitall waits ")
    assert [row.text.split()[-1] for row in find("#processes tr")][:2] == ["1", "2"]
    assert_quiet(browser)


# The last two are large real traces, used where they lie beside the project.
@pytest.mark.parametrize("trace", [
    TRACES / "otter-2024-graph-labels", TRACES / "scorep-8.4-ompt-mpi-tasks", "recursion",
    *(path for path in (CORPUS / "otter-2024/bots-sparselu", CORPUS / "otter-0.2/fib-18")
      if path.exists())], ids=os.path.basename)
@pytest.mark.skipif(IS_SANITIZED, reason="it tests the script of the page")
def test_report_can_be_explored(browser, trace):
    find = open_report(browser, generate(trace, 20000) if trace == "recursion" else trace)
    assert len(find("#figures dd")) == 5 and len(find("figure svg")) == 5
    for button in find("#levels button"):
        button.click()
        assert find("#graph .node")
    find("#levels button")[1].click()

    find("#graph .node")[-1].click()
    assert "--task " in find("#details code")[0].text
    assert len(find("#constructs tr.chosen")) == 1

    find("#search")[0].send_keys("taskWAIT", Keys.ENTER)
    assert find("#matches")[0].text == f"{len(find('#graph .match'))} found" != "0 found"
    assert "taskwait" in find("#details h3")[0].text
    assert len(find("#graph .before")) > 1 and len(find("#graph .after")) > 1

    for descending in (True, False):
        find("#constructs th button")[1].click()
        counts = [int(cell.text.replace(",", "")) for cell in find("#constructs td:nth-child(2)")]
        assert counts == sorted(counts, reverse=descending)
    find("#constructs td button")[-1].click()
    assert find("#graph .match")
    assert_quiet(browser)


def test_keyboard_and_critical_path(browser):
    find = open_report(browser, EXAMPLE)
    [graph], [picture] = find("#graph"), find("#graph svg")
    fitted = picture.get_dom_attribute("viewBox")
    graph.send_keys("+", Keys.ARROW_LEFT)
    assert picture.get_dom_attribute("viewBox") != fitted
    graph.send_keys("n", "0")
    assert find("#details h3")[0].text == "initial task"
    assert picture.get_dom_attribute("viewBox") == fitted
    edge = find("#graph .edge.critical path")[0]
    assert edge.value_of_css_property("stroke-width") == "2.6px"
    find("#critical")[0].send_keys(" ")
    assert edge.value_of_css_property("stroke-width") == "1px"


def test_labels_and_warnings_are_text(browser):
    find = open_report(browser, TRACES / "otter-2024-graph-labels")
    find("#search")[0].send_keys("</script>", Keys.ENTER)
    assert find("#details h3")[0].text == "</script><b>bold</b> ]]>" and find("b") == []
    assert_quiet(browser)
    find = open_report(browser, TRACES / "otter-0.2-depend")
    assert "dependences-not-recorded" in find("#warnings li")[0].text


def test_page_rounds_times_as_the_findings_do(browser):
    open_report(browser, TRACES / "otter-0.2-timed")
    shown = browser.execute_script("return [2545, 999600].map(duration)")
    assert shown == ["2.55 µs", "1 ms"]


def test_report_of_many_processes_stays_small(browser):
    find = open_report(browser, generate("processes", 700))
    assert len(find("#threads path")) <= 2 * 48
    assert_quiet(browser)


def test_detail_of_deep_recursion_is_shallow_enough_to_lay_out(browser):
    find = open_report(browser, generate("chain", 2000))
    find("#levels button")[2].click()
    assert 60 < len(find("#graph .node")) < 200


def timeline(trace, *options):
    events = collections.defaultdict(list)
    for event in json.loads(run(trace, "-T", "perfetto", *options).stdout)["traceEvents"]:
        events[event["ph"]].append(event)
    return events


@pytest.mark.parametrize("trace", ["otter-0.2-timed", "otter-2024-graph-depend", "record-format-1",
                                   "scorep-8.4-ompt-mpi-tasks"])
def test_perfetto_has_every_stretch_and_arrows_inside_them(trace):
    events, graph = timeline(TRACES / trace), graph_of(TRACES / trace)
    work = sum(each["dur"] for each in events["X"] if each["cat"] == "work")
    assert work * 1000 == pytest.approx(total(graph, "work_ns"), rel=0.02)
    tracks = collections.defaultdict(list)
    for each in events["X"]:
        start = round(each["ts"] * 1000)
        tracks[each["pid"], each["tid"]].append((start, start + round(each["dur"] * 1000)))
    for slices in map(sorted, tracks.values()):
        assert all(a[1] <= b[0] for a, b in zip(slices, slices[1:]))
    assert set(tracks) == {(m["pid"], m["tid"]) for m in events["M"] if m["name"] == "thread_name"}
    for arrow in events["s"] + events["f"]:
        time = round(arrow["ts"] * 1000)
        assert any(a <= time < b for a, b in tracks[arrow["pid"], arrow["tid"]])
    assert [each["id"] for each in events["s"]] == [each["id"] for each in events["f"]]
    drawn = collections.Counter(each["name"] for each in events["s"])
    # A meeting is on no thread, so its arrows come from the rank that is last there.
    edges = collections.Counter(kind for _, target, kind in graph.edges(data="kind")
                                if graph.nodes[target]["kind"] != "meeting")
    never_ran = trace == "record-format-1"  # its cancelled task
    assert drawn == {kind: count - (never_ran and kind != "depend")
                     for kind, count in edges.items() if kind != "continue"}


def test_perfetto_honours_selections():
    def tasks(*arguments):
        return {each["args"]["task"] for each in timeline(*arguments)["X"]}
    assert tasks(TRACES / "otter-2024-graph-phases", "--phase", "predict") == set("12345")
    assert tasks(TRACES / "otter-0.2-serial-phases", "--phase", "solve") == {
        "1", "8", "9", "10", "11"}
    assert tasks(EXAMPLE, "--task", 3) == set("345")
    ranks = timeline(TRACES / "scorep-8.4-ompt-mpi-tasks", "--process", 1)
    assert {each["pid"] for each in ranks["X"]} == {2}


def test_json_is_the_graph_of_networkx():
    run(EXAMPLE, "-o", "graph.json")
    graph = networkx.node_link_graph(json.loads((HERE / "graph.json").read_text()))
    same = graph_of(EXAMPLE, "--plain")
    assert {f"n{n}": values for n, values in graph.nodes(data=True)} == dict(same.nodes(data=True))
    assert {(f"n{a}", f"n{b}") for a, b in graph.edges} == set(same.edges())


def test_report_has_a_lane_for_each_stream(browser):
    with written_by("Score-P 8.4") as out:
        host, stream = out.location("Master thread"), out.stream("CUDA[0:7]")
        out.location("meter", kind=LocationType.METRIC).measure(1)
        host.call(0, 1, "main")
        stream.call(2, 9, "saxpy")
    find = open_report(browser, "trace")
    assert [each.text for each in find("#threads text")[5:]] == ["thread 0", "stream 0"]
    assert len(find("#threads path.device")) == 1
    assert find("#constructs tbody td")[0].text == "saxpy on a device"
    assert_quiet(browser)


@pytest.mark.parametrize("creator, shown", [("APEX version 2.6", {"graph", "threads", "running"}),
                                            ("lo2s - v1.7.0", set())])
def test_report_leaves_out_what_the_trace_cannot_tell(browser, creator, shown):
    with written_by(creator) as out:
        out.location("thread 0").call(0, 5, "hpx_main")
    find = open_report(browser, "trace")
    parts = {"graph", "threads", "running", "ready", "speedup", "span-gains"}
    assert {part for part in parts if find(f"#{part}")[0].is_displayed()} == shown
    assert "advice" in find("#notes")[0].text
    assert_quiet(browser)
