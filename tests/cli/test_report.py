import collections
import json
import os
import re
import shlex
import shutil

import networkx
import pytest
from otf2 import LocationType
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import journals
from archives import written_by
from browsing import data_of, details, is_in_sight, messages_of, show_level, start_chromium
from tool import EXAMPLE, HERE, PROJECT, TRACES, generate, graph_of, nodes, run, total

CORPUS = PROJECT.parent / "shared" / "corpus"


@pytest.fixture(scope="module")
def browser():
    yield from start_chromium()


def open_report(browser, trace, *options):
    """Returns a function that finds elements."""
    run(trace, *options, "-o", "report.html")
    assert (HERE / "report.html").stat().st_size < 5e6
    messages_of(browser, "performance")
    browser.get((HERE / "report.html").resolve().as_uri())
    return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)


def assert_quiet(browser):
    if browser.name == "firefox":
        return
    assert messages_of(browser) == []
    messages = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [each["params"]["request"]["url"] for each in messages
             if each["method"] == "Network.requestWillBeSent"]
    assert [url for url in asked if not url.startswith("data:")] == [browser.current_url]


@pytest.fixture
def emulate(browser):
    def set_screen(width, height, media="screen", touch=False):
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": touch})
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
        browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})
    yield set_screen
    set_screen(0, 0, "")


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
    assert find("#slowest")[0].text.startswith("The slowest is rank 2, with ")
    assert "rank 4, thread 0" in [each.text for each in find("#threads text")]
    assert not find("#speedup")[0].is_displayed() and find("#no-speedup")[0].is_displayed()
    assert find("#mpi-waits li")[0].text.startswith("MPI_Waitall waits ")
    # Only the neighbours of the slow rank get a message late.
    assert [cell.text for cell in find("#processes td:last-child")] == [
        "", "rank 2", "", "rank 2", ""]
    find("#slowest button")[0].click()
    assert details(find)["Rank"] == "2"
    assert_quiet(browser)


def test_speed_up_of_ranks_says_that_it_is_for_each(browser):
    find = open_report(browser, TRACES / "scorep-8.4-ompt-mpi-tasks")
    assert "cores for each rank" in find("#speedup figcaption")[0].text
    find = open_report(browser, EXAMPLE)
    assert "for each" not in find("#speedup figcaption")[0].text


def test_search_finds_a_process_that_is_drawn_as_another(browser):
    find = open_report(browser, generate("processes", 12))
    find("#search")[0].send_keys("process 1", Keys.ENTER)
    assert find("#graph .match.chosen")
    find("#search")[0].send_keys("2")
    assert find("#matches")[0].text == "0 found"


def test_report_has_the_phases_and_idle_times_of_stats(browser):
    trace = TRACES / "otter-0.2-serial-phases"
    find, text = open_report(browser, trace), run("stats", trace).stdout
    table = text.split("\nphase ")[1].split("\n\n")[0].splitlines()[1:]
    assert [row.text.split()[:2] for row in find("#phases tbody tr")] == [
        line.split()[:2] for line in table]
    next(each for each in find("#phases td button") if each.text == "solve").click()
    assert details(find)["Phase"] == "solve"
    trace = TRACES / "scorep-9.0-ompt-timed"
    find, text = open_report(browser, trace), run("stats", trace).stdout
    idle = re.findall(r"\d+% idle .*", text)
    assert idle and all(each in find("#thread-time")[0].text for each in idle)
    assert not find("#phases")[0].is_displayed()


@pytest.mark.parametrize("trace", ["scorep-8.4-ompt-mpi-tasks", "record-format-2",
                                   "record-format-2-mpi", "otter-0.2-nested"])
def test_level_of_constructs_has_the_work_of_the_table(browser, trace):
    open_report(browser, TRACES / trace)
    data = data_of(browser)
    level, work = data["levels"][-1], collections.Counter()
    for node, contents in zip(level["nodes"], level["contents"]):
        [row] = contents["rows"]
        work[row] += node["work_ns"]
    rows = data["stats"]["constructs"]
    assert [work[i] for i in range(len(rows))] == [row["work_ns"] for row in rows]


def test_outline_is_offered_only_if_it_is_smaller(browser):
    offered = set()
    for trace in (EXAMPLE, TRACES / "scorep-8.4-ompt-mpi-tasks"):
        open_report(browser, trace)
        sizes = {level["name"]: len(level["nodes"]) for level in data_of(browser)["levels"]}
        assert sizes.get("Outline", 0) < sizes["One page"]
        offered.add("Outline" in sizes)
    assert offered == {True, False}


def test_folded_node_marks_the_rows_of_all_that_it_holds(browser):
    find = open_report(browser, TRACES / "record-format-2", "--max-nodes", 20)
    show_level(find, "Detail")
    data = data_of(browser)
    work = {row["name"]: row["work_ns"] for row in data["stats"]["constructs"]}
    fold = max(data["levels"][-2]["nodes"], key=lambda node: node["tasks"])
    find(f"#graph [data-node='{fold['id']}']")[0].click()
    assert details(find)["Kind"] == "folded part of the graph"
    marked = [each.text for each in find("#constructs tr.chosen button")]
    assert 1 < len(marked) < len(work) and sum(work[name] for name in marked) >= fold["work_ns"]


def test_task_of_a_finding_is_a_link_and_can_be_searched(browser):
    find = open_report(browser, TRACES / "otter-0.2-timed")
    link = find("#advice button")[0]
    assert link.text.startswith("task ")
    link.click()
    assert f"task {details(find)['Task']}" == link.text
    assert is_in_sight(browser, find("#graph .chosen")[0])
    for button in find("#levels button"):
        button.click()
        find("#search")[0].send_keys(Keys.ESCAPE, link.text)
        assert find("#graph .match")


def test_row_goes_to_its_nodes_and_escape_clears_them(browser):
    find = open_report(browser, TRACES / "record-format-2")
    button = find("#constructs td button")[-1]
    button.click()
    assert is_in_sight(browser, find("#graph .match.chosen")[0])
    assert find("#constructs tr.chosen button") == [button]
    for other in ("#zoom-in", "#constructs th button"):
        button.click()
        find(other)[0].click()
        ActionChains(browser).send_keys(Keys.ESCAPE).perform()
        assert find(".match, .chosen, .dimmed") == []


def test_key_follows_the_critical_path(browser):
    find = open_report(browser, TRACES / "scorep-9.0-ompt-timed")
    [level] = [each for each in data_of(browser)["levels"] if each["name"] == "One page"]
    critical = [node["id"] for node in level["nodes"] if node["critical"]]
    visited = []
    for key in "c" * len(critical) + "C":
        find("#graph")[0].send_keys(key)
        visited.append(int(find("#graph .chosen")[0].get_dom_attribute("data-node")))
    assert visited.pop() == visited[-2] and sorted(visited) == critical
    links = {(link["source"], link["target"]) for link in level["links"]}
    assert set(zip(visited, visited[1:])) <= links


def test_controls_agree_with_the_picture_after_back(browser):
    find = open_report(browser, EXAMPLE)
    find("#critical")[0].click()
    find("#search")[0].send_keys("taskwait")
    browser.get("about:blank")
    browser.back()
    assert find("#critical")[0].is_selected() == bool(find("#graph.shows-critical"))
    assert bool(find("#search")[0].get_property("value")) == bool(find("#graph .match"))


def test_charts_show_values_under_the_pointer(browser):
    find = open_report(browser, TRACES / "scorep-9.0-ompt-timed")
    for chart, words in {"running": r"At \d+ ms: [\d.]+ tasks? running", "ready": r"At .* ready",
                         "speedup": r"8 cores: a speed-up of at most \d\.\d\d",
                         "lengths": r"\d+ tasks? of .* to .*s",
                         "threads": r"thread \d at .*: \d+% working, \d+% waiting"}.items():
        [svg] = find(f"#{chart} svg")
        browser.execute_script("arguments[0].scrollIntoView()", svg)
        ActionChains(browser, duration=0).move_to_element(svg).perform()
        assert re.fullmatch(words, find("#readout")[0].text)


def test_panel_is_in_words_and_has_the_whole_command(browser):
    trace = HERE / ("a" * 150) / ("it's " + "b" * 150)
    shutil.copytree(TRACES / "otter-0.2-timed", trace)
    find = open_report(browser, trace)
    find("#graph")[0].send_keys("nn")
    text = find("#details")[0].text.split("To draw")[0]
    assert details(find)["Kind"] == "start of a parallel region"
    assert "waits for 1 node " in text and "_" not in text and "true" not in text
    run(*shlex.split(find("#details code")[0].text)[1:])
    assert (HERE / "task.svg").exists()


def test_graph_fits_a_printed_page_in_landscape(browser, emulate):
    emulate(980, 720, "print")
    find = open_report(browser, EXAMPLE)
    assert 500 < find("#graph-section")[0].size["height"] <= 720


def test_phone_can_read_charts_pinch_and_scroll(browser, emulate):
    emulate(390, 800, touch=True)
    find = open_report(browser, TRACES / "scorep-8.4-ompt-mpi-tasks")
    assert browser.execute_script("return document.documentElement.scrollWidth") == 390
    assert browser.execute_script("""return [...document.querySelectorAll("figure text")].every(
        (text) => text.getBoundingClientRect().height >= 12)""")

    def touch(*moments):
        """Each moment has the heights of the fingers."""
        for i, heights in enumerate((*moments, [])):
            browser.execute_cdp_cmd("Input.dispatchTouchEvent", {
                "type": "touchEnd" if not heights else "touchMove" if i else "touchStart",
                "touchPoints": [{"x": 200, "y": y, "id": id} for id, y in enumerate(heights)]})

    def width_shown():
        return float(find("#graph svg")[0].get_dom_attribute("viewBox").split()[2])

    top = browser.execute_script("arguments[0].scrollIntoView(); return scrollY", find("#graph")[0])
    fitted = width_shown()
    touch([200, 300], [175, 325], [150, 350])
    assert width_shown() == pytest.approx(fitted / 2, rel=0.01)
    touch([400], [300], [200])
    assert browser.execute_script("return scrollY") > top


# The last two are large real traces, used where they lie beside the project.
@pytest.mark.parametrize("trace", [
    TRACES / "otter-2024-graph-labels", TRACES / "scorep-8.4-ompt-mpi-tasks", "recursion",
    *(path for path in (CORPUS / "otter-2024/bots-sparselu", CORPUS / "otter-0.2/fib-18")
      if path.exists())], ids=os.path.basename)
def test_report_can_be_explored(browser, trace):
    find = open_report(browser, generate(trace, 20000) if trace == "recursion" else trace)
    assert len(find("#figures dd")) == 5 and len(find("figure svg")) == 5
    for button in find("#levels button"):
        button.click()
        assert find("#graph .node")
    show_level(find, "One page")

    browser.execute_script("arguments[0].scrollIntoView()", find("#graph")[0])
    ActionChains(browser, duration=0).click(find("#graph .node text")[-1]).perform()
    assert find("#details code")[0].text.startswith("otter-graph ")
    assert find("#constructs tr.chosen")

    find("#search")[0].send_keys("taskWAIT", Keys.ENTER)
    assert find("#matches")[0].text == f"{len(find('#graph .match'))} found" != "0 found"
    assert "taskwait" in find("#details h3")[0].text
    assert find("#graph .before") and find("#graph .after")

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
    module = (PROJECT / "data/report/words.js").read_text().replace("export ", "")
    shown = browser.execute_script(module + "return [2545, 999600].map(duration)")
    assert shown == ["2.55 µs", "1 ms"]


def test_report_of_many_processes_stays_small(browser):
    find = open_report(browser, generate("processes", 700))
    assert len(find("#threads path")) <= 2 * 48
    assert_quiet(browser)


def test_detail_of_deep_recursion_is_shallow_enough_to_lay_out(browser):
    find = open_report(browser, generate("chain", 2000))
    show_level(find, "Detail")
    drawn = len(find("#graph .node"))
    assert 60 < drawn < 200
    assert f'level "Detail" is folded to {drawn} nodes, as the edges' in find("#note")[0].text
    show_level(find, "Constructs")
    assert not find("#note")[0].is_displayed()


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


def test_command_of_a_fold_opens_it(browser):
    find = open_report(browser, generate("recursion", 3000), "--task", 2)
    data = json.loads(find("#data")[0].get_attribute("textContent"))
    fold = next(node for node in data["levels"][0]["nodes"] if node["kind"] == "group")
    show_level(find, data["levels"][0]["name"])
    [shape] = [each for each in find("#graph .node") if f"--open {fold['fold']}" in each.text]
    shape.click()
    words = find("#details code")[0].text.split()
    assert words[2:] == ["--task=2", "--open", fold["fold"], "-o", "fold.svg"]
    assert total(graph_of(*words[1:-2]), "tasks") == fold["tasks"]


def test_a_deadlock_heads_the_findings(browser):
    journals.write(journals.crossed_locks(), end=1000)
    find = open_report(browser, "trace")
    assert find("#stop-verdict")[0].text.startswith("Deadlock: thread 0 waits for thread 1")
    assert len(find("#stops li")) == 3
