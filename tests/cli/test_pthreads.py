"""The graph, figures and findings of pthreads, from archives whose times are exact."""
import networkx
import pytest

from archives import MS, written_by
from otf2 import Paradigm
from recording import stats_of, warnings_of
from threaded_archives import process
from tool import graph_of, nodes, run

OVERLAPPING = {"preempted_ns", "blocked_ns"}


def figures(*options):
    """In milliseconds. It also checks what holds of every run."""
    stats = stats_of("trace", *options)
    parts = stats["thread_time"]
    assert warnings_of() == set()
    assert sum(parts[key] for key in parts.keys() - OVERLAPPING) == (
        stats["threads"] * stats["elapsed_ns"])
    assert parts["runtime_ns"] == 0
    return {**stats, **{key[:-3]: ns / MS for key, ns in {**stats, **parts}.items()
                        if key.endswith("_ns")}}


def findings(*options):
    return [(each["kind"], each["place"], round(each["gain_ns"] / MS))
            for each in figures(*options)["findings"]]


def wakes():
    """As the lines of the signal and of the wait."""
    graph = graph_of("trace")
    return sorted(tuple(int(graph.nodes[end]["place"].split(":")[1]) for end in (a, b))
                  for a, b, kind in graph.edges(data="kind") if kind == "wake")


def test_a_wait_at_a_condition_is_no_work_and_follows_its_signal():
    with process(0, 400) as main:
        worker = main.create(0)
        worker.wait(10, 301)
        main.signal(300)
        worker.end(400)
        main.join(300, 400, worker)
    found = figures()
    assert (found["work"], found["span"], found["condition_wait"]) == (409, 399, 291)
    assert wakes() == [(5, 4)]
    assert any("conditions" in caveat for caveat in found["span_caveats"])


def test_each_signal_ends_one_wait_on_its_own_condition_and_a_broadcast_all():
    with process(0, 100) as main:
        threads = [main.create(0) for _ in range(5)]
        for thread, (end, on, line) in zip(threads, [(35, 1, 21), (36, 1, 22), (37, 2, 23),
                                                     (51, 1, 24), (52, 1, 25)]):
            thread.wait(5, end, on, line)
            thread.end(60)
        main.signal(2, line=30)
        main.signal(10, line=31)
        main.signal(20, on=2, line=32)
        main.signal(30, line=33)
        main.signal(50, count=0, line=34)
    assert wakes() == [(31, 21), (32, 23), (33, 22), (34, 24), (34, 25)]


def test_a_wait_that_times_out_has_no_edge():
    with process(0, 100) as main:
        worker = main.create(0)
        worker.wait(10, 50, fails=True)
        main.signal(49)
        worker.end(60)
    assert wakes() == [] and figures()["condition_wait"] == 40


def test_the_nth_wait_at_a_semaphore_follows_the_post_that_made_it_possible():
    with process(0, 100) as main:
        main.semaphore(0, 1)
        worker = main.create(0)
        for time, line in [(10, 31), (20, 32), (70, 33)]:
            main.post(time, line=line)
        for begin, end, line in [(30, 30, 21), (40, 40, 22), (50, 50, 23), (60, 71, 24)]:
            worker.take(begin, end, line=line)
        worker.end(80)
    assert wakes() == [(31, 22), (32, 23), (33, 24)]


@pytest.mark.parametrize("value, gain", [(1, 300), (2, 100)])
def test_a_semaphore_that_only_its_holders_post_is_a_lock(value, gain):
    with process(0, 400 / value) as main:
        main.semaphore(0, value)
        threads = [main.create(0) for _ in range(4)]
        for number, thread in enumerate(threads):
            start = number // value * 100
            thread.take(0, start + 0.001)
            thread.post(start + 100)
            thread.end(start + 100)
        for number, thread in enumerate(threads):
            main.join(400 / value * (number > 0), 400 / value, thread)
    assert wakes() == [] and figures()["condition_wait"] == 0
    assert findings() == [("lock-contention", "p.c:7", gain)]


def test_a_semaphore_that_a_thread_holds_for_all_its_life_is_a_join():
    with process(0, 300) as main:
        worker = main.create(0)
        main.semaphore(10, 0, holder=2)
        main.take(10, 200.1)
        main.post(200.2)
        worker.post(200)
        worker.end(200.1)
    assert wakes() == [(8, 7)] and figures()["span"] == pytest.approx(300, abs=0.2)


def test_readers_do_not_exclude_each_other():
    with process(0, 200) as main:
        threads = [main.create(0) for _ in range(3)]
        for thread in threads:
            thread.lock(0, 0, 100, reads=True, line=20)
            thread.end(100)
        main.lock(1, 100, 200, line=21)
    found = figures()
    assert found["lock_held"] == 100 and found["lock_wait"] == 99
    assert found["predicted"][-1]["time_ns"] == 200 * MS


def test_a_barrier_joins_only_those_that_meet():
    with process(0, 500) as main:
        threads = [main.create(0) for _ in range(4)]
        for thread, times in zip(threads, [(10, 102, 200), (100, 103, 110), (101, 300, 310),
                                           (300, 300, 500)]):
            thread.barrier(*times[:2], count=2, line=times[0])
            thread.end(times[2])
    graph = graph_of("trace")
    after = {node["place"]: name for name, node in graph.nodes(data=True)
             if node["kind"] == "thread_barrier"}
    tasks = {place: {graph.nodes[each]["task"] for each in networkx.ancestors(graph, name)}
             for place, name in after.items()}
    assert tasks["p.c:10"] == tasks["p.c:100"] != tasks["p.c:101"] == tasks["p.c:300"]
    assert (figures()["barriers"], figures()["imbalance"]) == (2, 92 + 3 + 199)


def test_threads_that_never_exist_together_count_once():
    with process(0, 300) as main:
        for start in (0, 100, 200):
            thread = main.create(start)
            thread.end(start + 100)
            main.join(start, start + 100, thread)
    assert (figures()["threads"], figures()["pthreads"]) == (2, 3)
    assert findings() == [("costly-wait", "p.c:2", 200)]
    assert "needs 3 cores, and the run had 2" in figures()["findings"][0]["message"]
    assert figures("--what-if", "p.c:2=remove")["what_if_elapsed"] == 100


def test_the_exit_does_not_wait_for_a_thread_that_still_runs():
    with process(0, 300) as main:
        main.create(0, line=20).end(300, at_exit=True)
        threads = [main.create(0), main.create(0)]
        threads[0].end(100)
        threads[1].end(299)
        main.join(0, 100, threads[0])
        main.join(100, 299, threads[1])
    assert findings()[0] == ("thread-imbalance", "p.c:1", 100)
    gain = figures()["gains"][0]
    assert (gain["name"], gain["gain_ns"] / MS) == ("p.c:1", 299)
    assert figures("--what-if", "p.c:1=2")["span"] == pytest.approx(150.5)


def test_a_thread_that_calls_exit_ends_the_run():
    with process(0, 300) as main:
        main.create(0).end(300, at_exit=True)
        main.wait(1, 300, fails=True)
    assert figures()["span"] == 300


def test_threads_that_take_turns_at_being_slow_are_uneven():
    with process(0, 500) as main:
        worker = main.create(0)
        worker.barrier(250, 250, count=2)
        main.barrier(50, 250, count=2)
        worker.end(300)
        main.join(500, 500, worker)
    assert findings() == [("thread-imbalance", "p.c:1", 200)]


@pytest.mark.parametrize("end, is_uneven", [(400, False), (200, True)])
def test_a_thread_that_does_less_is_uneven_only_if_it_ends_sooner(end, is_uneven):
    with process(0, 400) as main:
        threads = [main.create(0), main.create(0)]
        threads[0].preempted(end, end - 200)
        threads[0].end(end)
        threads[1].end(400)
        main.join(0, end, threads[0])
        main.join(end, 400, threads[1])
    assert figures().get("preempted", 0) == end - 200
    assert (("thread-imbalance", "p.c:1", 100) in findings()) == is_uneven


@pytest.mark.parametrize("cores", [2, 8])
def test_waiting_is_noted_only_if_there_were_cores_to_spare(cores):
    with process(0, 300, CORES=str(cores)) as main:
        threads = [main.create(0, line) for line in (1, 1, 20, 21)]
        for thread, end in zip(threads, (300, 300, 10, 10)):
            thread.end(end)
        for number, thread in enumerate(threads):
            main.join(300 * (number > 0), 300, thread)
    assert any("wait for each other" in each for each in figures()["notes"]) == (cores == 8)


def test_a_thread_that_works_only_for_a_moment_needs_no_core():
    with process(0, 300) as main:
        threads = [main.create(0, line) for line in (20, 1, 1)]
        for thread, begin, end in zip(threads, (0, 2, 100), (2, 100, 300)):
            thread.end(end)
            main.join(begin, end, thread)
    assert findings() == [("thread-imbalance", "p.c:1", 100)]
    assert "cores" not in figures()["findings"][0]


def test_even_threads_get_no_finding_for_a_main_thread_that_waits():
    with process(0, 100) as main:
        threads = [main.create(0) for _ in range(3)]
        for number, thread in enumerate(threads):
            thread.end(100)
            main.join(100 * (number > 0), 100, thread)
    assert findings() == [] and figures()["notes"] == [
        "otter-graph found no change that would shorten the run by 5%."]


def pool(run="trace", waits=True):
    with process(0, 88, run=run) as main:
        threads = [main.create(0) for _ in range(4)]
        for job in range(8):
            main.signal(10 * job + 10, on=job % 4 + 1)
            if waits:
                threads[job % 4].wait(max(10 * job - 22, 0) * (job >= 4), 10 * job + 10,
                                      on=job % 4 + 1)
        for number, thread in enumerate(threads):
            thread.end(58 + 10 * number)
            main.join(80, max(80, 58 + 10 * number), thread)


def test_a_pool_that_waits_for_its_jobs_has_a_slow_producer():
    pool()
    assert findings() == [("slow-producer", "p.c:5", 88 - 36)]


def test_diff_leaves_wakes_out_of_the_shape():
    pool()
    pool("lucky", waits=False)
    assert "same" in run("diff", "trace", "lucky").stdout


def test_scoreps_conditions_are_paired_by_their_times():
    with written_by("Score-P 9.0") as archive:
        main, worker = archive.location("main"), archive.location("worker")
        comm = archive.comm_of(main, worker, paradigm=Paradigm.PTHREAD)
        main.events.thread_create(0, comm, 1)
        worker.events.thread_begin(0, comm, 1)
        for job in range(4):
            worker.call(100 * job + 10 * (job > 0), 100 * job + 100, "pthread_cond_wait")
            main.call(100 * job + 100, 100 * job + 100, "pthread_cond_signal")
        worker.events.thread_end(410 * MS, comm, 1)
        main.enter(400, "pthread_join")
        main.events.thread_wait(410 * MS, comm, 1)
        main.leave(410, "pthread_join")
    found = figures()
    assert (found["work"], found["span"], found["condition_wait"]) == (440, 410, 370)


@pytest.mark.parametrize("start, expected", [(0, []), (200, ["serial-stretch"])])
def test_the_main_thread_has_a_serial_stretch_only_if_it_works_alone(start, expected):
    with process(0, start + 100) as main:
        main.create(start, line=20).end(start + 100)
        idler = main.create(start, line=21)
        idler.wait(start, start + 100, fails=True)
        idler.end(start + 100, at_exit=True)
    assert [kind for kind, *_ in findings()] == expected


def test_work_between_two_batches_of_jobs_is_a_serial_stretch():
    with process(0, 400) as main:
        threads = [main.create(0) for _ in range(8)]
        for start in (100, 300):
            for number, thread in enumerate(threads):
                thread.wait(start - 100, start, on=number + 1)
                main.signal(start, on=number + 1)
                thread.signal(start + 100, on=20, line=20)
            main.wait(start, start + 100, on=20)
        for thread in threads:
            thread.end(400)
    assert [kind for kind, *_ in findings()] == ["serial-stretch"]


def test_the_workers_of_a_pool_are_drawn_once():
    with process(0, 100) as main:
        threads = [main.create(0) for _ in range(5)]
        for job in range(1, 25):
            main.signal(job, on=job)
            threads[job * job % 7 % 5].wait(job - 0.5, job, on=job)
        for job in (30, 31):
            main.signal(job, on=job, count=0)
            for thread in threads:
                thread.wait(job - 0.5, job, on=job)
        for thread in threads:
            thread.end(50)
            main.join(60, 60, thread)
    graph = graph_of("trace", "--collapse")
    assert [(node["kind"], node["count"]) for node in nodes(graph, task_type="thread")] == [
        ("task_begin", 5), ("condition_wait", 34), ("task_end", 5)]
    assert [node["count"] for node in nodes(graph, kind="thread_join")] == [5]
    assert "wake" in {kind for *_, kind in graph.edges(data="kind")}


def test_a_lock_is_blamed_on_the_line_that_holds_it_and_not_on_those_that_wait():
    with process(0, 400) as main:
        threads = [main.create(0) for _ in range(3)]
        main.lock(0, 0, 200, line=21)
        for number, thread in enumerate(threads):
            thread.lock(10, 200 + number / 100, 200 + (number + 1) / 100, line=20)
            thread.end(400)
            main.join(400 if number else 200, 400, thread)
    assert [place for kind, place, _ in findings() if kind == "lock-contention"] == ["p.c:21"]


def test_threads_that_wake_each_other_in_turn_have_a_lock_and_no_producer():
    with process(0, 400) as main:
        threads = [main.create(0) for _ in range(2)]
        for turn in range(8):
            thread = threads[turn % 2]
            if turn:
                thread.wait(max(50 * turn - 49.9, 0), 50 * turn + 0.1)
            thread.signal(50 * turn + 50)
        for number, thread in enumerate(threads):
            thread.end(400)
            main.join(400 * number, 400, thread)
    assert [each[:2] for each in findings()] == [("lock-contention", "p.c:5")]
