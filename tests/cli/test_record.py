import itertools
import json
import os
import random
import resource
import signal
import subprocess

import networkx
import pytest

from tool import COMMAND, HERE, PROJECT, TRACES, copy, graph_of, nodes, part, run, total, wait_until

PROGRAMS = PROJECT / "tests" / "programs"


@pytest.fixture(autouse=True)
def modest_runtime(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setenv("OMP_CANCELLATION", "true")
    for name in ("OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"):
        monkeypatch.delenv(name, raising=False)


def build(source, compiler="clang", flags=("-g",)):
    subprocess.run([compiler, *flags, "-fopenmp", source, "-o", "program", "-lm"], check=True)
    return "./program"


def check_features(trace):
    run("validate", "--strict", trace)
    graph = graph_of(trace)
    assert total(graph, "tasks") == 11
    assert [len(nodes(graph, kind=kind)) for kind in ("taskwait", "taskgroup_end", "resume")] == [
        2, 2, 2]
    depends = [(graph.nodes[a]["construct"], graph.nodes[b].get("place") or
                graph.nodes[b]["construct"]) for a, b, kind in graph.edges(data="kind")
               if kind == "depend"]
    assert sorted(tuple(int(end.split("features.c:")[1]) for end in edge) for edge in depends) == [
        (13, 15), (13, 17), (15, 19), (17, 19)]
    assert {task["function"] for task in nodes(graph, tasks=1)} == {"main"}
    [caveat] = json.loads(run("stats", "--json", trace).stdout)["span_caveats"]
    assert "mutexinoutset" in caveat


def test_everything_is_recorded_as_standard_otf2():
    done = run("record", "--", build(PROGRAMS / "features.c", flags=["-g", "-O1"]))
    assert done.stderr == "otter-graph: recorded. Next: otter-graph trace -o graph.svg\n"
    check_features("trace")
    printed = subprocess.run(["otf2-print", "-A", "trace/program/trace.otf2"], capture_output=True,
                             text=True, check=True)
    assert printed.stderr == "" and "INVALID" not in printed.stdout


def test_edges_between_two_large_sets_meet_in_one_node():
    run("record", "--", build(PROGRAMS / "patterns.c"), "sets", 200)
    graph = graph_of("trace")
    [meeting] = [node for node, kind in graph.nodes(data="kind") if kind == "dependence_set"]
    assert (graph.in_degree(meeting), graph.out_degree(meeting)) == (100, 100)
    assert sum(kind == "depend" for _, _, kind in graph.edges(data="kind")) == 200
    assert json.loads(run("stats", "--json", "trace").stdout)["tasks"] == 200
    for kind in ("svg", "html", "graphml", "json"):
        assert "dependence" in run("trace", "-T", kind).stdout
    events = json.loads(run("trace", "-T", "perfetto").stdout)["traceEvents"]
    assert sum(event.get("name") == "depend" and event["ph"] == "f" for event in events) >= 100


def test_format_1_still_opens():
    check_features(TRACES / "record-format-1")


def test_newer_format_is_refused():
    anchor = part(copy(TRACES / "record-format-1"), ".otf2")
    anchor.write_bytes(anchor.read_bytes().replace(b"FORMAT\x001", b"FORMAT\x009"))
    assert "newer otter-graph" in run("validate", "run", status=1).stdout


def random_steps(dice, count):
    kinds = ["in", "in", "out", "inout", "mutexinoutset"]
    for _ in range(count):
        what = dice.choices(["task", "taskwait", "taskwait depend"], [20, 1, 2])[0]
        number = 0 if what == "taskwait" else dice.randint(what != "task", 3)
        yield what, [(dice.choice(kinds if what == "task" else kinds[:4]), dice.randrange(5))
                     for _ in range(number)]


def conflict(first, second):
    return any(x == y and not (a == b and a in ("in", "mutexinoutset"))
               for (a, x), (b, y) in itertools.product(first, second))


def forced_order(steps):
    """By brute force: a step waits for every earlier one that it conflicts with."""
    order = networkx.DiGraph()
    order.add_nodes_from(range(len(steps)))
    for i, j in itertools.combinations(range(len(steps)), 2):
        if steps[i][0] != "task" or steps[j][0] == "taskwait" or conflict(steps[i][1], steps[j][1]):
            order.add_edge(i, j)
    return order


@pytest.mark.parametrize("seed, compiler, threads",
                         [(1, "clang", 1), (2, "clang", 2), (3, "clang", 8), (4, "gcc", 3)])
def test_random_depend_clauses_match_brute_force(seed, compiler, threads, monkeypatch):
    dice = random.Random(seed)
    rounds = [list(random_steps(dice, 25)) for _ in range(12)]
    lines = ["static volatile int v[5], sink;", "int main(void) {"]
    for steps in rounds:
        lines += ["#pragma omp parallel", "#pragma omp single", "{"]
        for what, clauses in steps:
            pragma = " ".join(f"depend({kind}: v[{index}])" for kind, index in clauses)
            lines += [f"#pragma omp {what.split()[0]} {pragma}", "sink = 1;"]
        lines.append("}")
    (HERE / "random.c").write_text("\n".join(lines + ["}"]))
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    run("record", build("random.c", compiler))
    run("validate", "--strict", "trace")
    graph = graph_of("trace")
    # One thread creates the tasks of a round, so their nodes are in the order of the source.
    tasks = iter(nodes(graph, tasks=1))
    for steps in rounds:
        node = {i: next(tasks)["id"] for i, (what, _) in enumerate(steps) if what == "task"}
        order = forced_order(steps)
        for i in node:
            assert networkx.descendants(graph, node[i]) & set(node.values()) == {
                node[j] for j in networkx.descendants(order, i) if j in node}
    depends = networkx.DiGraph((a, b) for a, b, kind in graph.edges(data="kind")
                               if kind == "depend")
    assert depends.number_of_edges() > 100
    assert not any(set(depends.successors(a)) & set(depends.predecessors(b))
                   for a, b in depends.edges)


def test_cholesky_collapses_to_its_three_kernels():
    run("record", build(PROJECT / "data" / "examples" / "cholesky.c", flags=["-g", "-O1"]), 12)
    graph = graph_of("trace", "--collapse")
    assert total(graph, "tasks") == 364 and len(graph) < 20
    assert "repeats x" in run("trace", "--collapse").stdout


def test_without_debug_information_a_construct_is_an_offset():
    run("record", build(PROGRAMS / "rounds.c", flags=[]))
    constructs = {task["construct"] for task in nodes(graph_of("trace"), tasks=1)}
    assert len(constructs) == 2 and all(name.startswith("program+0x") for name in constructs)


@pytest.mark.parametrize("clause", ["", "nogroup"])
def test_tasks_that_a_long_taskloop_hands_to_other_threads_are_joined(clause):
    (HERE / "loop.c").write_text(f"""static volatile int sink;
int main(void) {{
#pragma omp parallel
#pragma omp single
{{
#pragma omp taskloop grainsize(1) {clause}
for (int i = 0; i < 3000; i++) for (int j = 0; j < 1000; j++) sink = j;
#pragma omp taskwait
}} }}""")
    run("record", build("loop.c"))
    run("validate", "--strict", "trace")
    graph = graph_of("trace")
    joins = {graph.nodes[b]["kind"] for _, b, kind in graph.edges(data="kind") if kind == "join"}
    assert joins == {"taskwait" if clause else "taskgroup_end"} and total(graph, "tasks") >= 3000


def test_streams_and_status_pass_through():
    done = run("record", "sh", "-c", "cat; echo oops >&2; exit 7", input="hello", status=7)
    assert done.stdout == "hello" and done.stderr.startswith("oops\n")
    assert "no OpenMP runtime called the recorder" in done.stderr
    assert list(HERE.iterdir()) == []
    assert "cannot run" in run("record", "./absent", status=127).stderr


def test_signal_reaches_the_program():
    process = subprocess.Popen([COMMAND, "record", "sh", "-c", "touch started; exec sleep 60"])
    wait_until((HERE / "started").exists)
    process.terminate()
    assert process.wait(30) == -signal.SIGTERM


def test_no_trace_is_overwritten(monkeypatch):
    program = build(PROGRAMS / "rounds.c")
    run("record", program)
    assert "trace-2 " in run("record", program).stderr
    assert "holds a trace already" in run("record", "-o", "trace", program, status=2).stderr
    for rank in "011":
        monkeypatch.setenv("PMI_RANK", rank)
        run("record", "-o", "ranks", program)
    assert sorted(os.listdir("ranks")) == ["program-rank0", "program-rank1", "program-rank1.2"]
    assert run("ranks", "-d", "out").stderr == "3 converted, 0 failed\n"


def test_library_works_alone_and_survives_a_fork():
    library = os.path.join(os.path.dirname(COMMAND), "libotter-graph-record.so")
    subprocess.run([build(PROGRAMS / "many.c"), "50000", "0", "fork"], check=True,
                   env={**os.environ, "OMP_TOOL_LIBRARIES": library, "OTTER_GRAPH_TRACE": "a/b"})
    assert "50,000 tasks" in run("validate", "--strict", "a").stdout
    assert sum(path.stat().st_size for path in HERE.rglob("*.evt")) < 62 * 50000


def test_no_room_costs_the_trace_and_not_the_run():
    done = run("record", build(PROGRAMS / "many.c"), 200000, 0,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600000, 600000)))
    assert done.stdout == "done\n" and "no trace was written" in done.stderr
    assert not (HERE / "trace").exists()


def test_exit_inside_a_region_leaves_no_trace():
    said = run("record", build(PROGRAMS / "many.c"), 100, 0, "exit", status=3).stderr
    assert "exited inside a parallel region" in said and not (HERE / "trace").exists()


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_workers_may_wait_for_dependences_in_the_last_barrier(compiler):
    (HERE / "late.c").write_text("""#include <unistd.h>
int main(void) {
for (int round = 0; round < 2; round++) {
#pragma omp parallel
#pragma omp master
for (int i = 0; i < 20; i++) {
#pragma omp task
{
int x = 0;
#pragma omp task depend(out: x) shared(x)
x = usleep(500);
#pragma omp taskwait depend(in: x)
} } } }""")
    run("record", build("late.c", compiler))
    run("validate", "--strict", "trace")
    graph = graph_of("trace")
    assert total(graph, "tasks") == 80
    assert {task["function"] for task in nodes(graph, tasks=1)} == {"main"}
