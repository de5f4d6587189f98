"""A recording has the graph of the program's source, whichever runtime it runs on."""
import itertools
import json
import re

import networkx
import pytest

from recording import (PROGRAMS, build, caveats_of, printed, stats_of, warnings_of,
                       with_both_compilers)
from tool import HERE, PROJECT, TRACES, copy, graph_of, nodes, part, run, total


def check_features(trace, wait_line=19):
    run("validate", "--strict", trace)
    graph = graph_of(trace)
    assert total(graph, "tasks") == 11
    assert [len(nodes(graph, kind=kind)) for kind in ("taskwait", "taskgroup_end", "resume")] == [
        2, 2, 2]
    depends = [(graph.nodes[a]["construct"], graph.nodes[b].get("place") or
                graph.nodes[b]["construct"]) for a, b, kind in graph.edges(data="kind")
               if kind == "depend"]
    assert sorted(tuple(int(end.split("features.c:")[1]) for end in edge) for edge in depends) == [
        (13, 15), (13, 17), (15, wait_line), (17, wait_line)]
    assert {task["function"] for task in nodes(graph, tasks=1)} == {"main"}
    [caveat] = caveats_of(stats_of(trace))
    assert "mutexinoutset" in caveat


@with_both_compilers
def test_everything_is_recorded_as_standard_otf2(compiler):
    done = run("record", "--", build(PROGRAMS / "features.c", compiler, ["-g", "-O1"]))
    assert done.stderr == "otter-graph: recorded. Next: otter-graph trace -o graph.svg\n"
    # gcc's line table has nothing closer for that call.
    check_features("trace", {"clang": 19, "gcc": 17}[compiler])
    assert "THREAD_TASK_CREATE" in printed("-A")
    run("diff", TRACES / "record-format-1", "trace")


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


def test_an_old_baseline_has_the_shape_of_a_recording_that_has_the_script_too():
    run("record", "--", "sh", "-c", f"sleep 0.01; {build(PROGRAMS / 'features.c')}; true")
    assert len(stats_of()["processes"]) == 3
    for traces in itertools.permutations([TRACES / "record-format-1", "trace"]):
        assert "only trace records" in run("diff", *traces).stderr


def test_format_2_still_opens():
    stats = stats_of(TRACES / "record-format-2")
    assert (stats["tasks"], stats["parallel_regions"]) == (10, 5)
    assert warnings_of(TRACES / "record-format-2") == set()


def test_format_2_with_messages_still_opens():
    stats = stats_of(TRACES / "record-format-2-mpi")
    assert (stats["messages"], stats["collectives"], len(stats["processes"])) == (25, 21, 4)
    assert warnings_of(TRACES / "record-format-2-mpi") == set()


def test_format_3_still_opens():
    stats = stats_of(TRACES / "record-format-3-mpi")
    assert (stats["messages"], stats["collectives"], len(stats["processes"])) == (6, 6, 4)
    assert warnings_of(TRACES / "record-format-3-mpi") == set()


def test_format_4_still_opens():
    stats = stats_of(TRACES / "record-format-4")
    assert (len(stats["processes"]), stats["pthreads"], stats["barriers"]) == (2, 1, 1)
    assert stats["samples"] == 11 and stats["serial_stretches"][0]["place"].endswith("child.c:17")
    kinds = {kind for _, _, kind in graph_of(TRACES / "record-format-4").edges(data="kind")}
    assert kinds >= {"spawn", "join", "wake"} and warnings_of(TRACES / "record-format-4") == set()


def test_newer_format_is_refused():
    anchor = part(copy(TRACES / "record-format-1"), ".otf2")
    anchor.write_bytes(anchor.read_bytes().replace(b"FORMAT\x001", b"FORMAT\x009"))
    assert "newer otter-graph" in run("validate", "run", status=1).stdout


def test_cholesky_collapses_to_its_three_kernels():
    run("record", build(PROJECT / "data" / "examples" / "cholesky.c", flags=["-g", "-O1"]), 12)
    graph = graph_of("trace", "--collapse")
    assert total(graph, "tasks") == 364 and len(graph) < 20
    assert "repeats x" in run("trace", "--collapse").stdout


@with_both_compilers
@pytest.mark.parametrize("clause", ["", "nogroup"])
def test_tasks_that_a_long_taskloop_hands_to_other_threads_are_joined(clause, compiler):
    (HERE / "loop.c").write_text(f"""static volatile int sink;
int main(void) {{
#pragma omp parallel
#pragma omp single
{{
#pragma omp taskloop grainsize(1) {clause}
for (int i = 0; i < 3000; i++) for (int j = 0; j < 1000; j++) sink = j;
#pragma omp taskwait
}} }}""")
    run("record", build("loop.c", compiler))
    run("validate", "--strict", "trace")
    graph = graph_of("trace")
    joins = {graph.nodes[b]["kind"] for _, b, kind in graph.edges(data="kind") if kind == "join"}
    assert joins == {"taskwait" if clause else "taskgroup_end"} and total(graph, "tasks") >= 3000
    assert {task["construct"].split("/")[-1] for task in nodes(graph, tasks=1)} == {"loop.c:6"}


@with_both_compilers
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


@with_both_compilers
def test_other_constructs_keep_their_results(compiler):
    run("record", build(PROGRAMS / "constructs.c", compiler))
    # libomp 14 makes tasks for a taskloop without iterations too.
    assert warnings_of() == set() and stats_of()["tasks"] in (10, 10 + 4 * (compiler == "clang"))
    events = printed()
    assert events.count("THREAD_ACQUIRE_LOCK") == events.count("THREAD_RELEASE_LOCK") == 3
    assert sorted(re.findall(r'"iterations" <\d+>; UINT64; (\d+)', events)) == ["2", "2", "4", "4"]
    assert re.search(r'ENTER .*"!\$omp ordered @constructs.c:\d', events)


def test_the_teams_of_a_league_do_not_wait_for_each_other():
    run("record", build("""int main(void) {
#pragma omp teams num_teams(3)
#pragma omp parallel num_threads(1)
#pragma omp task
;
}""", "gcc", ["-g"]))
    graph = graph_of("trace")
    tasks = {task["id"] for task in nodes(graph, tasks=1)}
    assert len(tasks) == 3 and not any(networkx.descendants(graph, task) & tasks for task in tasks)


@with_both_compilers
def test_a_target_task_passes_its_dependences_on(compiler):
    run("record", build("""int a, b;
int main(void) {
#pragma omp parallel
#pragma omp single
{
#pragma omp task depend(out: a)
a = 1;
#pragma omp target nowait depend(in: a) depend(out: b) map(a, b)
b = a + 1;
#pragma omp task depend(in: b)
a = b + 1;
#pragma omp taskwait
}
return a != 3; }""", compiler))
    kinds = [kind for _, _, kind in graph_of("trace").edges(data="kind")]
    assert kinds.count("depend") == 2 and stats_of()["parallel_regions"] == 1


def test_a_barrier_of_the_runtime_orders_nothing(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    run("record", build("""int sum, other;
int main(void) {
#pragma omp parallel
#pragma omp for reduction(+: sum, other) nowait
for (int i = 0; i < 8; i++) sum += i;
}"""))
    assert stats_of()["barriers"] == 0 and "!$omp runtime wait" in printed()


def test_cancelled_regions_and_tasks_are_no_fault():
    run("record", build("""#include <omp.h>
#include <unistd.h>
int main(void) {
for (int round = 0; round < 20; round++) {
#pragma omp parallel
{
#pragma omp barrier
if (omp_get_thread_num() == 0) {
for (int i = 0; i < 10; i++) {
#pragma omp task
usleep(200);
}
#pragma omp cancel parallel
}
#pragma omp barrier
} } }""", "gcc"))
    stats = stats_of()
    assert warnings_of() == set()
    assert (stats["tasks"], stats["barriers"], stats["parallel_regions"]) == (200, 20, 20)


def test_threads_of_nested_teams_share_their_files(monkeypatch):
    monkeypatch.setenv("OMP_MAX_ACTIVE_LEVELS", "2")
    run("record", build("""#include <unistd.h>
int main(void) {
for (int round = 0; round < 100; round++) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
#pragma omp task
usleep(100);
} }""", "gcc"))
    stats = stats_of()
    assert warnings_of() == set() and stats["tasks"] == 400 and stats["threads"] < 100


@with_both_compilers
def test_worker_may_serve_another_team_before_its_last_is_joined(compiler, monkeypatch):
    monkeypatch.setenv("OMP_MAX_ACTIVE_LEVELS", "2")
    run("record", build(PROGRAMS / "late_join.c", compiler))
    assert warnings_of() == set() and stats_of()["tasks"] == 1


@with_both_compilers
def test_waiting_for_a_lock_is_no_work(compiler):
    run("record", build("""#include <unistd.h>
int main(void) {
#pragma omp parallel num_threads(4)
#pragma omp critical
usleep(20000);
}""", compiler))
    stats = stats_of()
    assert stats["work_ns"] < 1.5 * stats["elapsed_ns"] and stats["idle_in_waits_ns"] > 0
    assert "locks make no edges" in caveats_of(stats)[0]


@with_both_compilers
def test_taking_a_free_lock_is_no_wait(compiler):
    run("record", build("""#include <omp.h>
int main(void) { omp_lock_t lock; omp_init_lock(&lock); volatile int sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
for (int i = 0; i < 20000; i++) {
    omp_set_lock(&lock); sum++; omp_unset_lock(&lock);
#pragma omp critical
    sum++;
} }""", compiler))
    stats = stats_of()
    assert stats["lock_held_ns"] > 0 and stats["thread_time"].get("lock_wait_ns", 0) == 0
    assert "lock-contention" not in [each["kind"] for each in stats["findings"]]


@with_both_compilers
def test_time_without_a_core_is_recorded(compiler):
    program = build(PROGRAMS / "many.c", compiler)
    run("record", "taskset", "1", program, 30, 5000)
    assert re.search(r'METRIC .*"preempted" <\d+>; UINT64; [1-9]', printed())


# Debian 12's clang has no omp_all_memory, so this makes the calls that a later one would.
ALL_MEMORY = """#include <stddef.h>
struct ident { int numbers[4]; const char *source; } here = {.source = ";all.c;main;1;1;;"};
struct clause { void *address; size_t length; unsigned char type; };
int __kmpc_global_thread_num(void *);
void *__kmpc_omp_task_alloc(void *, int, int, size_t, size_t, int (*)(int, void *));
int __kmpc_omp_task_with_deps(void *, int, void *, int, struct clause *, int, void *);
static int body(int thread, void *task) { return 0; }
static void create(void *address, unsigned char type) {
const int thread = __kmpc_global_thread_num(&here);
void *task = __kmpc_omp_task_alloc(&here, thread, 1, 64, 0, body);
__kmpc_omp_task_with_deps(&here, thread, task, type != 0, &(struct clause){address, 4, type}, 0, 0);
}
int a, b;
int main(void) {
#pragma omp parallel
#pragma omp single
{ create(&a, 1); create(&b, 3); create(0, 0); create(0, 0x80); create(&a, 1); create(&b, 1); }
}"""


def test_all_memory_follows_and_precedes_every_task_with_a_clause():
    run("record", build(ALL_MEMORY))
    graph = graph_of("trace")
    tasks = [task["id"] for task in nodes(graph, tasks=1)]
    assert warnings_of() == set()
    assert {(tasks.index(a), tasks.index(b)) for a, b, kind in graph.edges(data="kind")
            if kind == "depend"} >= {(0, 3), (1, 3), (3, 4), (3, 5)}
    assert not networkx.has_path(graph, tasks[2], tasks[3])
    assert not networkx.has_path(graph, tasks[4], tasks[5])


def test_diff_leaves_out_what_format_1_does_not_record(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    old = PROJECT / "tests" / "recordings" / "format-1-on-one-thread"
    run("record", build(PROGRAMS / "undeferred.c"))
    assert [len(nodes(graph_of(trace), kind="resume")) for trace in (old, "trace")] == [0, 2]
    assert "which only trace" in run("diff", old, "trace").stderr
    run("diff", "trace", old)
    run("diff", old, TRACES / "record-format-2", status=1)
