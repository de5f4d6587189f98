"""Functions in folded stacks, in the attributes of nodes, and in diff."""
import json
import random
import re

import pytest

from stack_archives import MS, write_hard_names, write_samples, write_solver
from tool import EXAMPLE, HERE, graph_of, nodes, run


def folded(*arguments):
    """The milliseconds of each stack."""
    lines = [line.rsplit(" ", 1) for line in run(*arguments, "-T", "folded").stdout.splitlines()]
    assert len(dict(lines)) == len(lines)
    return {stack: int(ns) / MS for stack, ns in lines}


def test_a_stack_has_one_line_whatever_its_source_lines():
    run(write_solver(), "-o", "out.folded")
    assert (HERE / "out.folded").read_text() == (
        "main;read 50000000\nmain;step;smooth 117000000\nmain;step;solve 90000000\n"
        "main;step;solve;dot 30000000\n")


def test_stacks_are_narrowed_to_the_critical_path_to_serial_time_or_to_a_process():
    trace = write_solver()
    solving = {"main;step;solve": 90, "main;step;solve;dot": 30}
    assert folded(trace, "--only", "critical") == {"main;read": 50, **solving}
    assert folded(trace, "--process", 1) == solving
    assert folded(trace, "--process", 0, "--only", "critical") == {
        "main;read": 50, "main;step;smooth": 117}
    serial = folded(trace, "--only", "serial")
    assert serial.pop("main;read") == 50 and sum(serial.values()) <= 6


@pytest.mark.parametrize("options, key", [
    ((), "total_ns"), (("--only", "critical"), "critical_ns"), (("--only", "serial"), "serial_ns")])
def test_stacks_add_up_to_the_table_of_functions(options, key):
    trace = write_solver()
    stacks = folded(trace, *options)
    rows = json.loads(run("stats", trace, "--json").stdout)["functions"]
    assert len(rows) == 6
    for row in rows:
        assert row[key] == MS * sum(
            ms for stack, ms in stacks.items() if row["name"] in stack.split(";"))


def test_names_do_not_break_the_stacks():
    assert set(folded(write_hard_names())) == {f"main;{name}" for name in (
        r"a\x3Bb", r"two\nlines", r"\x1B[31mred", "</script><img src=x onerror=alert(1)>", "step_2",
        "std::map<int, int>::operator[](int const&)", "Größe")}


def test_trace_without_stacks_is_refused_and_leaves_no_file():
    assert "the trace has no call stacks" in run(EXAMPLE, "-o", "out.folded", status=2).stderr
    assert not (HERE / "out.folded").exists()


def test_empty_output_is_explained():
    done = run(write_samples([{("a",): 30}, {}], [{("b",): 31}, {}], [{("c",): 31}, {}]),
               "-T", "folded", "--process", 0, "--only", "serial")
    assert done.stdout == "" and "no sample lies in serial time" in done.stderr


@pytest.mark.parametrize("options, message", [
    (("--only", "serial"), "--only is for folded stacks"),
    (("-T", "folded", "--only", "idle"), "--only takes critical or serial"),
    (("-T", "folded", "--collapse"), "folded stacks are no graph"),
    (("-T", "folded", "--process", 2), "there is no process 2")])
def test_wrong_options_of_stacks_are_refused(options, message):
    assert message in run(write_solver(), *options, status=2).stderr


def functions_of(graph):
    return sorted(node["functions"] for node in nodes(graph) if "functions" in node)


def test_nodes_name_their_heaviest_functions():
    trace = write_solver()
    assert functions_of(graph_of(trace)) == [
        "100% read", *["100% smooth"] * 3, *["75% solve\n25% dot"] * 3]
    assert functions_of(graph_of(trace, "--collapse")) == [
        "100% read", "49% smooth\n38% solve\n13% dot"]
    assert r'functions="75% solve\n25% dot"' in run(trace).stdout


def test_nodes_with_few_samples_name_functions_only_once_merged_or_folded():
    trace = write_samples([{("main", "f"): 9, ("main", "g"): 3}] * 60)
    assert functions_of(graph_of(trace)) == []
    for options in (["--collapse"], ["--collapse=siblings", "--max-nodes", 20], ["--view", "tree"]):
        assert set(functions_of(graph_of(trace, *options))) == {"75% f\n25% g"}


def test_a_function_of_a_node_takes_one_line():
    trace = write_samples([{("two\nlines <b>",): 30}])
    assert functions_of(graph_of(trace)) == ["100% two lines <b>"]


def write_lengths(folder, period_ms=1, **lengths):
    return write_samples([{("main", name): ms for name, ms in lengths.items()}], folder=folder,
                         period_ms=period_ms)


def changes(old, new):
    found = json.loads(run("diff", old, new, "--json").stdout)
    return {each["name"]: each["change"] for each in found["functions"]
            if each["change"] != "stayed"}


def test_diff_says_which_functions_grew_and_still_passes():
    old = write_lengths("old", solve=100, read=300, noisy=30, rare=15)
    new = write_lengths("new", solve=400, read=100, noisy=45, rare=25, added=60)
    assert changes(old, new) == {"solve": "grew", "added": "grew", "read": "shrank"}
    text = run("diff", old, new).stdout
    assert re.search(r"functions that grew .*\nsolve +100 ms +400 ms +\+300% .*\nadded +0 ns "
                     r".*\n\n.*\nfunctions that shrank .*\nread +300 ms +100 ms +-67% ", text)
    rows = {each["name"]: each for each in json.loads(run("diff", old, new, "--json").stdout)[
        "functions"]}
    assert rows["added"]["old"] is None and rows["rare"]["old"]["samples"] == 15
    assert rows["main"]["new"]["total_ns"] == 630 * MS
    run("diff", old, new, "--tolerance", 10, status=1)


def test_diff_names_a_caller_whose_growth_is_spread_over_its_callees():
    for folder, ms in ("old", 10), ("new", 20):
        callees = {("main", "step", f"f{i}"): ms for i in range(20)}
        write_samples([{("main", "read"): 100, **callees}], folder=folder)
    assert changes("old", "new") == {}
    assert re.search(r"callers that grew .*\nstep +200 ms +400 ms +\+100% .*\n\n",
                     run("diff", "old", "new").stdout)


def test_noise_of_sampling_is_no_growth():
    chance = random.Random(1)
    names = [f"f{i}" for i in range(40)]
    for folder in ("old", "new"):
        drawn = chance.choices(names, range(1, 41), k=3000)
        write_lengths(folder, **{name: drawn.count(name) for name in names})
    assert changes("old", "new") == {}
    assert "No function's self time changed by more than noise." in run("diff", "old", "new").stdout


def test_noise_is_that_of_the_slower_rate():
    new = write_lengths("new", solve=400)
    assert changes(write_lengths("slow", 50, solve=200), new) == {}
    assert changes(write_lengths("fast", solve=200), new) == {"solve": "grew"}


def test_diff_says_if_one_trace_lacks_stacks():
    text = run("diff", EXAMPLE, write_solver(), status=1).stdout
    assert "Functions are not compared, since the old trace has no call stacks." in text
    assert "functions" not in json.loads(run("diff", EXAMPLE, "trace", "--json", status=1).stdout)
