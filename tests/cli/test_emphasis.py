"""Pictures say where the time goes: shares, functions, findings, ranks and deadlocks."""
import json
import random
import re
import shlex
import tarfile
import xml.etree.ElementTree as ET

import pytest

import journals
from recording import build
from stack_archives import HARD_NAMES, write_hard_names, write_samples, write_solver
from test_deadlocks import BARRIER, COLLECTIVE, new_ranks, receives, waits, write_ranks
from threaded_archives import process
from timed_ranks import timed_ranks
from tool import EXAMPLE, PROJECT, generate, graph_of, nodes, run, total

SVG = "{http://www.w3.org/2000/svg}"
YED = "{http://www.yworks.com/xml/graphml}"


class Picture:
    def __init__(self, svg):
        self.root = ET.fromstring(svg)
        self.caption = " ".join(text.text for text in self.root.findall(f"{SVG}g/{SVG}text"))

    def groups(self, kind):
        return [each for each in self.root.iter(f"{SVG}g") if each.get("class") == kind]

    def words(self, kind="node"):
        return [words_of(each) for each in self.groups(kind)]

    def node(self, words):
        [found] = [each for each in self.groups("node") if words in words_of(each)]
        return found


def words_of(group):
    return " ".join(text.text for text in group.iter(f"{SVG}text"))


def share_of(node):
    """The percentage, and its size in points."""
    found = [(int(text.text[:-1]), float(text.get("font-size")))
             for text in node.iter(f"{SVG}text") if re.fullmatch(r"\d+%", text.text)]
    return found[0] if found else (0, 0)


def title_of(node):
    """The first line, if it is bold."""
    first = next(node.iter(f"{SVG}text"))
    return first.text if first.get("font-weight") == "bold" else None


def fill_of(node):
    return next(each.get("fill") for each in node.iter() if each.get("fill")).upper()


def draw(trace, *options):
    return Picture(run(trace, *options, "-T", "svg").stdout)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    for name in ("pictures", "planted"):
        with tarfile.open(PROJECT / "tests" / "recordings" / f"{name}.tar.xz") as packed:
            packed.extractall(folder)
    return folder


def test_a_heavier_node_is_darker_and_states_its_share_in_larger_type():
    picture, graph = draw(EXAMPLE), graph_of(EXAMPLE)
    drawn = {each.find(f"{SVG}title").text: each for each in picture.groups("node")}
    looks = []
    for node in sorted(nodes(graph), key=lambda each: each["work_ns"]):
        share = 100 * node["work_ns"] / total(graph, "work_ns")
        percent, points = share_of(drawn[node["id"]])
        assert percent == (round(share) if share >= 1 else 0)
        looks.append((points, -sum(bytes.fromhex(fill_of(drawn[node["id"]])[1:]))))
    assert all(list(column) == sorted(column) and len(set(column)) > 2 for column in zip(*looks))


def test_dot_and_json_have_no_shares_and_keep_the_colours_of_kinds():
    assert run(EXAMPLE).stdout == run(EXAMPLE, "--color", "kind").stdout
    assert "%" not in run(EXAMPLE).stdout + run(EXAMPLE, "-T", "json").stdout


def test_yed_has_shares_and_findings_beside_the_plain_label():
    plain = nodes(graph_of(EXAMPLE, "--plain"))
    assert [each["label"] for each in nodes(graph_of(EXAMPLE))] == [each["label"] for each in plain]
    labels = {each.text for each in ET.parse("graph.graphml").iter(f"{YED}NodeLabel")}
    heaviest = max(each["work_ns"] for each in plain) / sum(each["work_ns"] for each in plain)
    assert {f"{heaviest:.0%}", "finding 1: straggler"} <= labels


@pytest.mark.parametrize("name, line", [
    ("late-sender", "MPI_Send late-sender.c:29"), ("uneven-ranks-gcc", "MPI_Allreduce"),
    ("needless-taskwait-gcc", "taskwait"), ("serial-start-gcc", "initial task")])
def test_a_finding_is_in_the_caption_and_on_its_node(recorded, name, line):
    findings = json.loads(run("stats", "--json", recorded / name).stdout)["findings"]
    picture = draw(recorded / name)
    assert f"1 {findings[0]['message']}" in picture.caption
    assert line in words_of(picture.node(f"finding 1: {findings[0]['kind']}"))


def test_the_report_marks_findings_and_has_no_caption():
    data = re.search(r'id="data"[^>]*>(.*?)</script>', run(EXAMPLE, "-T", "html").stdout, re.S)
    for level in json.loads(data[1])["levels"]:
        picture = Picture(level["svg"])
        assert share_of(picture.node("finding 1: straggler"))[0] > 50
        assert "What to change" not in picture.caption


@pytest.mark.parametrize("name", ["hydro", "hydro-output", "mergesort", "solver", "stencil",
                                  "pipeline", "uneven-loop-gcc", "uneven-threads-gcc"])
def test_a_node_with_over_a_twentieth_has_a_line_or_a_function(recorded, name):
    heavy = [each for each in draw(recorded / name).groups("node") if share_of(each)[0] >= 5]
    assert heavy and all(re.search(r"\.cc?:\d+", words_of(each))
                         or title_of(each) not in (None, "work") for each in heavy)


def test_nodes_and_the_caption_name_the_functions():
    picture = draw(write_solver())
    assert ("read", 17) in [(title_of(each), share_of(each)[0]) for each in picture.groups("node")]
    assert re.search(r"over all nodes 41% smooth.* 31% solve.* 17% read", picture.caption)


@pytest.mark.parametrize("samples, words", [
    ({"solve": 90, "dot": 10}, "solve"), ({"solve": 60, "dot": 40}, "solve also dot"),
    ({"solve": 60, **dict.fromkeys("abcd", 10)}, "solve and more"),
    ({"solve": 30, "dot": 25, "norm": 15, **dict.fromkeys("abc", 10)},
     "solve also dot, norm and more"),
    ({"solve": 4, "dot": 1}, "solve"), ({"solve": 2, "dot": 1}, "work")])
def test_the_work_after_a_call_is_the_title_and_has_one_percentage(samples, words):
    trace = write_samples([{}, {("main", name): count for name, count in samples.items()}])
    picture = draw(trace, "--max-nodes", "100")
    assert re.fullmatch(rf"{words} after MPI_Barrier [\d.]+ ms 100%",
                        words_of(picture.node("100%")))
    assert ("Work by function" in picture.caption) == (sum(samples.values()) >= 20)
    heaviest = max(nodes(graph_of(trace)), key=lambda each: each["work_ns"])
    assert heaviest["label"].startswith("MPI_Barrier\nthen ")


@pytest.mark.parametrize("name, option", [
    ("solve", "solve=2"), ("ns::solve(int, char*)", "ns::solve=2"),
    ("sum<int, $x>(int)", "'sum<int, $x>=2'")])
def test_without_findings_there_is_a_what_if_to_paste(name, option):
    trace = write_samples([{("main", name): 30, ("main", "dot"): 10}])
    caption = draw(trace).caption
    assert "To do less work, start with " in caption and caption.count("75%") == 1
    assert f"--what-if {option}" in caption
    assert any(f"--what-if {option} " in each
               for each in json.loads(run("stats", "--json", trace).stdout)["notes"])
    changed = run("stats", "--json", trace, "--what-if", *shlex.split(option))
    assert json.loads(changed.stdout)["work_ns"] == 25_000_000


def test_a_name_that_a_shell_would_misread_is_not_offered():
    assert "--what-if FUNCTION=2" in draw(write_samples([{("main", "a'; b"): 30}])).caption


def test_mpi_s_start_and_end_are_apart_from_its_other_calls():
    with timed_ranks(2) as ranks:
        for rank in ranks:
            rank.call("Init", 0, 30)
            rank.collective("Barrier", 70, 80)
            rank.call("Finalize", 80, 100)
    picture = draw("trace")
    assert picture.caption.startswith(
        "The run: 100 ms on 2 threads in 2 ranks Where the threads' time went "
        "40% working 50% in MPI_Init and MPI_Finalize 10% in other MPI calls")
    assert all(words in " ".join(picture.words()) for words in ("its start-up", "its shutdown"))


def test_threads_that_only_wait_are_told_from_those_that_work():
    with process(0, 100) as main:
        for number, thread in enumerate([main.create(0) for _ in range(3)]):
            thread.end(100)
            main.join(100 * (number > 0), 100, thread)
    assert ("1 of the 4 threads hardly works. The others work 100% of the time."
            in draw("trace").caption)


def test_a_lack_of_cores_has_a_bar_and_is_marked_on_no_node():
    with process(0, 400, CORES="8") as main:
        threads = [main.create(0) for _ in range(4)]
        for number, thread in enumerate(threads):
            thread.preempted(0, 200)
            thread.end(400)
            main.join(400 * (number > 0), 400, thread)
    picture = draw("trace")
    assert "40% held up for lack of a core" in picture.caption
    assert "1 (the whole run): " in picture.caption
    assert not any("finding" in each for each in picture.words())


@pytest.mark.parametrize("flag", ["-g", "-g0"])
def test_the_caption_names_the_program_and_asks_for_missing_lines(flag):
    source = "int main(void) {\n#pragma omp parallel num_threads(2)\n{ volatile int i = 0; } }"
    run("record", "--", build(source, "gcc", ["-fopenmp", flag], "sweep"))
    caption = draw("trace").caption
    assert caption.startswith("sweep: ") and ("Build with -g" in caption) == (flag == "-g0")


def test_the_legend_explains_folders_only_where_there_are_any(recorded):
    assert "A folder holds" in draw(recorded / "hydro").caption
    assert "A folder holds" not in draw(EXAMPLE).caption


def test_the_unnamed_insides_of_a_library_go_by_its_exported_function():
    build("""#include <time.h>
        static void spin(void) { while (clock() < CLOCKS_PER_SEC / 3)
                                     for (volatile int i = 0; i < 1000000; i++); }
        void compress_all(void) { spin(); }""", "gcc", ["-shared", "-fPIC", "-s"], "libpack.so")
    program = build("void compress_all(void);\nint main(void) { compress_all(); }", "gcc",
                    ["-s", "./libpack.so"])
    run("record", "--", program)
    heaviest = max(draw("trace").groups("node"), key=share_of)
    assert title_of(heaviest) == "compress_all"


def test_names_of_functions_stay_text():
    picture = draw(write_hard_names())
    assert HARD_NAMES[3] in picture.caption


def write_exchange(works, rounds=3):
    """Each rank calls its own line for each neighbour, and then works for its entry of `works`."""
    with timed_ranks(len(works)) as ranks:
        for now in range(1, 100 * rounds, 100):
            for i, rank in enumerate(ranks):
                peers = [each for each in (i - 1, i + 1) if 0 <= each < len(ranks)]
                for peer in peers:
                    rank.send(now, now, peer, name="Send" if peer > i else "Bsend")
                for peer in peers:
                    rank.receive(now, now, peer)
                rank.collective("Barrier", now + works[i], now + 100)
    return "trace"


def test_similar_ranks_are_drawn_once_with_their_sends_counted():
    picture = draw(write_exchange([50] * 12))
    [frame] = [each for each in picture.words("cluster") if "rank" in each]
    assert frame.startswith("rank 0 and 11 others like it on average 151 ms of work, 150 ms in MPI")
    assert frame.endswith(" 6 sends") and "have no arrows" in picture.caption
    assert sum("MPI_Send or the like" in each for each in picture.words()) == 1
    assert len(picture.groups("edge")) == len(picture.groups("node")) - 1


@pytest.mark.parametrize("slow", [0, 5, 11])
def test_the_outlier_stands_beside_the_other_ranks(slow):
    trace = write_exchange([90 if rank == slow else 50 for rank in range(12)])
    frames = {each.split(" on average ")[0]
              for each in draw(trace).words("cluster") if "rank" in each}
    assert frames == {f"rank {int(not slow)} and 10 others like it",
                      f"rank {slow}, the outlier 271 ms of work, 30.0 ms in MPI, "
                      f"{6 if slow == 5 else 3} sends"}
    merged = graph_of(trace, "--collapse=ranks")
    assert total(merged, "work_ns") == total(graph_of(trace), "work_ns")


def test_a_rank_beside_many_others_shows_its_own_time_in_mpi():
    picture = draw(write_exchange([90] + [50] * 11))
    assert "MPI_Barrier" in words_of(picture.node("plus 30.0 ms in MPI"))


def test_ranks_that_run_other_code_stay_apart_and_keep_their_messages():
    with timed_ranks(10) as ranks:
        for now in range(10, 100, 10):
            for i in range(0, 10, 2):
                ranks[i].send(now, now, i + 1)
                ranks[i + 1].receive(now, now, i)
    graph = graph_of("trace", "--collapse=ranks")
    assert [each["times"] for each in nodes(graph, kind="task_begin")] == [5, 5]
    messages = [edge for *_, edge in graph.edges(data=True) if edge["kind"] == "message"]
    assert [edge["count"] for edge in messages] == [45]


def test_a_line_that_a_long_loop_runs_in_many_places_is_drawn_once():
    names = random.Random(1).choices(["Allreduce", "Barrier", "Allgather", "Alltoall", "Scan",
                                      "Exscan", "Allgatherv", "Reduce_scatter"], k=150)
    with timed_ranks(1) as [rank]:
        for step, name in enumerate(names * 3, 1):
            rank.collective(name, step, step)
    graph = graph_of("trace", "--collapse=lines")
    assert [(each["call"], each["count"]) for each in nodes(graph, kind="collective")] == [
        (f"MPI_{name}", 3 * names.count(name)) for name in dict.fromkeys(names)]
    picture = draw("trace")
    assert "Each line of a loop is drawn once" in picture.caption
    assert picture.words("cluster") == ["repeats (not counted)"]


def test_a_deadlock_is_drawn_as_a_cycle():
    journals.write(journals.crossed_locks(), end=1000)
    picture = draw("trace")
    edges = {each.find(f"{SVG}title").text for each in picture.groups("edge")}
    assert {"waiter0->waiter1", "waiter1->waiter0"} <= edges
    waiters = [each for each in picture.words() if "for a lock held by" in each]
    assert sorted(each[:8] for each in waiters) == ["thread 0", "thread 1"]
    assert re.match(r".* ends in a deadlock Deadlock: thread 0 waits for thread 1", picture.caption)
    assert "%" not in picture.caption
    assert "where a thread stopped" in picture.caption and "Red arrows" in picture.caption
    assert not any(share_of(each)[0] for each in picture.groups("node"))


def test_ranks_that_a_deadlock_holds_in_different_calls_are_drawn_apart():
    all_ranks = new_ranks(4)
    for step in range(10, 50):
        for number, rank in enumerate(all_ranks):
            rank.add(step, "enter", "MPI_Send").add(step, "send", 0, 0, number ^ 1, 0, 8)
            rank.add(step, "leave", 0).add(step + 0.5, "enter", "MPI_Recv")
            rank.add(step + 0.5, "receive", 0, 0, number ^ 1, 0, 8).add(step + 0.5, "leave", 0)
    for number in 0, 2:
        waits(all_ranks[number], "MPI_Barrier", COLLECTIVE, *BARRIER)
        receives(all_ranks[number + 1], number)
    write_ranks(all_ranks)
    picture = draw("trace", "--collapse=ranks")
    frames = [each[:26] for each in picture.words("cluster") if each.startswith("rank")]
    assert frames == ["rank 0 and another like it", "rank 1 and another like it"]
    assert sum("(stopped in or after it)" in each for each in picture.words()) == 2


def test_a_large_trace_is_drawn_with_shares_and_says_where_its_findings_are():
    picture = draw(generate("recursion", 560_000))
    assert "otter-graph stats and the report" in picture.caption
    assert sum(share_of(each)[0] for each in picture.groups("node")) > 80
