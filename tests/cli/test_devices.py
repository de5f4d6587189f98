"""Streams of kernels and copies, and the calls that launch them and wait for them."""
import json
import random

import networkx
import pytest

from archives import MS, gpu_run, write_gpu_run
from tool import HERE, graph_of, nodes, run


def stats(*options):
    return json.loads(run("stats", "trace", "--json", *options).stdout)


def figures(*options):
    found = stats(*options)
    return [found[key] // MS for key in ("work_ns", "device_ns", "span_ns")]


@pytest.fixture
def two_kernels():
    write_gpu_run()


def test_device_time_stands_apart(two_kernels):
    assert "1 thread, 1 stream," in run("validate", "trace").stdout
    found = stats()
    assert figures() == [30, 80, 100]
    assert (found["threads"], found["streams"], found["tasks"]) == (1, 1, 0)
    assert found["span_caveats"] == []
    assert found["thread_time"]["device_wait_ns"] == 70 * MS
    assert sum(found["thread_time"].values()) == 100 * MS
    assert [(row["name"], row["work_ns"] // MS, row["span_ns"] // MS)
            for row in found["constructs"] if row.get("device")] == [
                ("halo_245_gpu", 50, 50), ("halo_173_gpu", 30, 30)]
    text = run("stats", "trace").stdout
    assert "on devices   80.0 ms, in 1 stream" in text and "\nkernel or copy " in text
    assert figures("--what-if", "halo_245_gpu=2") == [30, 55, 75]
    assert figures("--to", "30ms")[:2] == [20, 20]


def test_graph_and_timeline_have_the_kernels(two_kernels):
    graph = graph_of("trace")
    names = {name: node.get("task_label", node["kind"]) for name, node in graph.nodes(data=True)}
    assert {(names[a], kind, names[b]) for a, b, kind in graph.edges(data="kind")} == {
        ("task_begin", "spawn", "halo_173_gpu"), ("task_begin", "spawn", "halo_245_gpu"),
        ("halo_173_gpu", "depend", "halo_245_gpu"), ("halo_245_gpu", "join", "device_wait"),
        ("task_begin", "continue", "device_wait"), ("device_wait", "continue", "task_end")}
    assert [node["device_ns"] // MS for node in nodes(graph, task_type="device")] == [30, 50]
    assert nodes(graph, kind="device_wait")[0]["call"] == "cuStreamSynchronize"
    run("trace", "-T", "perfetto", "-o", "out.perfetto.json")
    events = json.loads((HERE / "out.perfetto.json").read_text())["traceEvents"]
    lanes = {each["tid"]: each["args"]["name"] for each in events if each["name"] == "thread_name"}
    assert {(lanes[each["tid"]], each["name"]) for each in events if each["ph"] == "X"} == {
        ("thread 0", "initial task"), ("thread 0", "cuStreamSynchronize"),
        ("stream 0", "halo_173_gpu"), ("stream 0", "halo_245_gpu")}


@pytest.mark.parametrize("call, names_stream, span, caveat", [
    ("cuStreamSynchronize", True, 60, None),
    ("cudaDeviceSynchronize", False, 90, None),
    ("hipEventSynchronize", False, 90, "1 wait names no stream"),
])
def test_wait_joins_the_streams_that_it_is_for(call, names_stream, span, caveat):
    with gpu_run(90, streams=2) as (host, short, long):
        host.call(0, 0, "cuLaunchKernel", short)
        host.call(0, 0, "cuLaunchKernel", long)
        short.call(0, 20, "short")
        long.call(0, 50, "long")
        host.call(10, 50, call, short if names_stream else None)
    assert figures() == [50, 70, span]
    assert [caveat in each for each in stats()["span_caveats"]] == [True] * bool(caveat)


def test_callsites_tie_launches_to_their_streams():
    with gpu_run(60, streams=2) as (host, first, second):
        host.call(10, 11, "hipLaunchKernel", callsite=5)
        host.call(20, 21, "hipLaunchKernel", callsite=6)
        first.call(25, 30, "later", callsite=6)
        second.call(26, 59, "earlier", callsite=5)
    graph = graph_of("trace")
    assert {graph.nodes[b]["task_label"]: edge["offset_ns"] // MS
            for _, b, edge in graph.edges(data=True) if edge["kind"] == "spawn"} == {
                "earlier": 10, "later": 20}
    assert stats()["span_caveats"] == []


@pytest.mark.parametrize("call, end, span", [
    ("cudaMemcpy", 40, 50), ("cuMemcpyDtoHAsync_v2", 40, 50), ("cuMemcpyDtoHAsync_v2", 11, 49)])
def test_copy_that_blocks_is_no_work(call, end, span):
    with gpu_run(50) as (host, stream):
        host.call(10, end, call)
        stream.copy(10, 40, host.window, to_device=False)
    assert figures() == [60 - end, 30, span]
    assert [row["name"] for row in stats()["constructs"] if "device" in row] == ["copy from device"]


@pytest.mark.parametrize("launches", [0, 2])
def test_stream_that_nothing_ties_hangs_between_the_ends(launches):
    with gpu_run(30, creator="rocprofv3") as (host, stream):
        for time in range(launches):
            host.call(time, time + 1, "hipLaunchKernel")
        for time in (5, 15, 25):
            stream.call(time, time + 4, "_Z5saxpyPfi")
    assert stats()["constructs"][1]["name"] == "saxpy"
    assert stats()["span_caveats"] == [
        "a lower bound: the trace does not say which call launched 3 of the kernels and copies"]
    graph = graph_of("trace")
    assert [graph.nodes[each]["kind"] for each in networkx.dag_longest_path(graph)] == [
        "task_begin", "device", "device", "device", "task_end"]


def test_wait_for_a_device_that_is_not_traced():
    with gpu_run(30, streams=0) as (host,):
        host.call(5, 25, "cudaDeviceSynchronize")
    assert stats()["work_ns"] == 10 * MS
    assert "whose kernels the trace lacks" in stats()["span_caveats"][0]


def test_target_region_waits_unless_it_runs_on_the_host():
    with gpu_run(50) as (host, stream):
        host.call(5, 25, "!$omp target @a.c:3")
        stream.enter(5, "!$omp target @a.c:3")
        stream.call(6, 24, "!$omp parallel @a.c:4")
        stream.leave(25, "!$omp target @a.c:3")
        host.enter(30, "!$omp target @a.c:9")
        host.call(30, 45, "!$omp parallel @a.c:10")
        host.leave(45, "!$omp target @a.c:9")
    run("validate", "--strict", "--allow", "no-tasks", "trace")
    assert figures() == [30, 20, 50] and stats()["parallel_regions"] == 1


@pytest.mark.parametrize("seed", range(6))
def test_span_of_a_run_without_latency_is_its_time(seed):
    chance = random.Random(seed)
    steps, now, free, work = [], 1, [0, 0, 0], 1
    for _ in range(120):
        stream, pause, length = chance.randrange(3), chance.randrange(1, 5), chance.randrange(1, 12)
        now, work = now + pause, work + pause
        kind = chance.choice(["launch"] * 4 + ["stream", "device"])
        if kind == "launch":
            free[stream] = max(free[stream], now) + length
            steps.append((kind, stream, now, free[stream], length))
        else:
            end = max(now, free[stream] if kind == "stream" else max(free))
            steps.append((kind, stream, now, end, 0))
            now = end
    with gpu_run(now, streams=3) as (host, *streams):
        for kind, stream, begin, end, length in steps:
            if kind == "launch":
                host.call(begin, begin, "cuLaunchKernel", streams[stream])
                streams[stream].call(end - length, end, f"kernel {length % 3}")
            elif kind == "stream":
                host.call(begin, end, "cuStreamSynchronize", streams[stream])
            else:
                host.call(begin, end, "cuCtxSynchronize")
    on_devices = sum(step[4] for step in steps)
    assert figures() == [work, on_devices, max(now, *free)]
    assert stats()["span_caveats"] == []
    for options in ((), ("--collapse",), ("--max-nodes", 20)):
        graph = graph_of("trace", *options)
        assert sum(node.get("device_ns", 0) for node in nodes(graph)) == on_devices * MS
        assert [degree for _, degree in graph.out_degree()].count(0) == 1


@pytest.mark.parametrize("seed", range(12))
def test_any_jumble_of_calls_and_kernels_gives_a_graph(seed):
    chance = random.Random(seed)
    calls = ["cuLaunchKernel", "cudaMemcpy", "hipMemcpyAsync", "cuStreamSynchronize", "clFinish",
             "cuCtxSynchronize", "!$omp target @a.c:3", "!$omp parallel @a.c:4", "MPI_Wait"]
    creator = "APEX version 2" if seed % 3 == 0 else "Score-P 8.4"
    with gpu_run(99, streams=2, creator=creator) as (host, *streams):
        for each in (host, *streams):
            for time in sorted(chance.choices(range(20), k=40)):
                name, stream = chance.choice(calls), chance.choice([None, *streams])
                chance.choice([
                    lambda: each.enter(time, name, {"GUID": time % 7, "Parent GUID": time % 3}),
                    lambda: each.leave(time, name),
                    lambda: each.call(time, time, name, stream, chance.randrange(3)),
                    lambda: each.copy(time, time, host.window, time % 2)])()
    graph = graph_of("trace", "--recover")
    assert sum(node.get("device_ns", 0) for node in nodes(graph)) == stats("--recover")["device_ns"]
    run("trace", "--recover", "-T", "perfetto")
    sinks = [each for each, degree in graph.out_degree() if not degree]
    assert {graph.nodes[each]["task_type"] for each in sinks} == {"initial"}
