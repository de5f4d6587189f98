"""A deadlock is called that, and a healthy job that is killed is not."""
import contextlib
import json
import os
import re
import signal
import subprocess
import time

import pytest

import journals
import ranks
from journals import EXITED, LEFT, LIMIT_REACHED, MS, NO_ENDING, crossed_locks
from recording import PROGRAMS, WAKEFUL, build, stats_of, with_both_compilers
from tool import COMMAND, IS_SANITIZED, run, wait_until

RECEIVE, SEND, COLLECTIVE, IS_ONLY_POSTED, WILDCARD = 1, 2, 4, 16, 0xFFFFFFFF
BARRIER = (WILDCARD, 0)


def verdict_of(trace="trace"):
    """The text and JSON must agree, and only a deadlock has that word."""
    stats, text = stats_of(trace), " ".join(run("stats", trace).stdout.split())
    assert text.startswith("Deadlock: ") == ("deadlock" in text.lower()) == stats["deadlock"]
    assert stats.get("stop_verdict", "") in text
    assert not stats["deadlock"] or (stats["findings"] == [] and "What to change" not in text)
    return stats.get("stop_verdict", "")


CYCLE = "Deadlock: thread 0 waits for thread 1, which waits for thread 0."
NOBODY_LEFT = "Deadlock: every thread waits, and none is left that could end a wait."


@pytest.mark.parametrize("ending, expected", [
    ({"end": 600}, CYCLE),
    ({"end": 599.9}, "under 0.5 s"),
    ({"end": 9000, "ending": LIMIT_REACHED}, ""),
    ({"ending": NO_ENDING}, "cannot be known"),
    ({"ending": NO_ENDING, "alive": 599}, "cannot be known"),
    ({"ending": NO_ENDING, "alive": 600, "last_entry": 100}, CYCLE),
    ({"ending": NO_ENDING, "alive": 9000, "last_entry": 101}, "cannot be known")])
def test_each_wait_of_a_cycle_must_be_known_to_have_lasted(ending, expected):
    journals.write(crossed_locks(), **ending)
    verdict = verdict_of()
    assert expected in verdict and bool(verdict) == bool(expected)
    assert (verdict == CYCLE) == (expected == CYCLE)


def test_json_has_the_cycle_and_spares_the_thread_that_runs():
    journals.write(crossed_locks(), end=1000)
    stats = stats_of()
    assert [(each["thread"], each["waited_ns"]) for each in stats["cycle"]] == [
        (0, 950 * MS), (1, 900 * MS)]
    assert [each["deadlocked"] for each in stats["unfinished"]] == [True, True, False]
    assert stats_of("trace", "--from", "1ms", "--to", "20ms")["deadlock"]


def test_a_timeout_breaks_a_cycle():
    journals.write(crossed_locks(has_timeout=True), end=9000)
    assert verdict_of() == ""
    assert stats_of()["unfinished"][0]["message"].endswith("with a timeout")


def signal_condition(main, other, has_arrived):
    other.add(20, "wait", "pthread_cond_wait", LEFT, 0, 0)
    main.add(30 if has_arrived else 10, "signal", "pthread_cond_signal", LEFT, 1)


def post_semaphore(main, other, has_arrived):
    main.add(2, "semaphore", LEFT, 0, 0).add(5, "signal", "sem_post", LEFT, 1)
    if not has_arrived:
        other.add(10, "wait", "sem_wait", LEFT, 0, 0).add(10, "leave", 0)
    other.add(20, "wait", "sem_wait", LEFT, 0, 0)


def pass_barrier(main, other, has_arrived):
    other.add(10, "wait", "pthread_barrier_wait", LEFT, 0, 2)
    main.add(20, "wait", "pthread_barrier_wait", LEFT, 0, 2).add(20, "leave", 0)
    if not has_arrived:
        other.add(21, "leave", 0).add(30, "wait", "pthread_barrier_wait", LEFT, 0, 2)


def release_lock(main, other, has_arrived):
    other.add(20, "wait", "pthread_mutex_lock", LEFT, 0, 1)
    if has_arrived:
        main.add(30, "release", LEFT)


@pytest.mark.parametrize("has_arrived", [False, True])
@pytest.mark.parametrize("case", [signal_condition, post_semaphore, pass_barrier, release_lock])
def test_a_wait_whose_partner_has_arrived_is_about_to_end(case, has_arrived):
    """As in a job that is suspended, and killed later."""
    main, other = journals.threads(2)
    case(main, other, has_arrived)
    journals.write([main.add(40, "wait", "pthread_join", 1, 0, 0), other], end=9000)
    stuck = CYCLE if case is release_lock else NOBODY_LEFT
    assert verdict_of() == ("" if has_arrived else stuck)
    assert ("has arrived" in stats_of()["unfinished"][1]["message"]) == has_arrived


def waits(rank, name, kind, peer, tag, time=100):
    return rank.add(time, "await", 0, 0, peer, tag, kind).add(time, "enter", name)


def receives(rank, source, tag=0, time=100):
    return waits(rank, "MPI_Recv", RECEIVE, source, tag, time)


def sends(rank, target, tag=0):
    return rank.add(50, "enter", "MPI_Send").add(50, "send", 0, 0, target, tag, 8).add(
        51, "leave", 0)


def posts(rank, source, tag):
    return rank.add(50, "enter", "MPI_Irecv").add(
        50, "await", 0, 1, source, tag, RECEIVE + IS_ONLY_POSTED).add(50, "post_receive", 1).add(
        51, "leave", 0)


def new_ranks(size):
    return [journals.rank(number, size) for number in range(size)]


def write_ranks(all_ranks, size=None, first=None):
    """`first` says how rank 0 ends."""
    for number, rank in enumerate(all_ranks):
        ending = first if first and not number else {"end": 9000}
        journals.write([rank], place=(number, size or len(all_ranks)), **ending)


RANKS_CYCLE = "Deadlock: rank 0 waits for rank 1, which waits for rank 0."


@pytest.mark.parametrize("source, tag, is_matched", [
    (0, 3, True), (WILDCARD, 3, True), (0, WILDCARD, True), (0, 4, False), (WILDCARD, 4, False)])
def test_a_message_on_its_way_is_a_partner(source, tag, is_matched):
    first, second = new_ranks(2)
    write_ranks([receives(sends(first, 1, 3), 1), receives(second, source, tag)])
    assert verdict_of().startswith("Deadlock") != is_matched


@pytest.mark.parametrize("tag, expected", [(3, ""), (WILDCARD, ""), (4, RANKS_CYCLE)])
def test_a_posted_receive_is_a_partner(tag, expected):
    first, second = new_ranks(2)
    write_ranks([waits(first, "MPI_Send", SEND, 1, 3),
                 waits(posts(second, 0, tag), "MPI_Barrier", COLLECTIVE, *BARRIER)])
    assert verdict_of() == expected


def test_a_collective_that_all_have_come_to_is_healthy_however_long_it_takes():
    all_ranks = [waits(each, "MPI_Barrier", COLLECTIVE, *BARRIER) for each in new_ranks(3)]
    receives(all_ranks[0].add(100, "collective", 0, 0, *BARRIER).add(200, "leave", 0), 1, time=300)
    write_ranks(all_ranks)
    assert verdict_of() == ""


@pytest.mark.parametrize("first, wait_time, expected", [
    ({"end": 8900}, 100, RANKS_CYCLE),
    ({"end": 1000, "signal": 9}, 2000, "Others were left waiting, since rank 0 died first."),
    ({"end": 1000, "ending": LIMIT_REACHED}, 100, "")])
def test_ranks_must_wait_for_each_other_while_both_are_recorded(first, wait_time, expected):
    one, other = new_ranks(2)
    write_ranks([receives(one, 1), receives(other, 0, time=wait_time)], first=first)
    assert verdict_of() == expected


@pytest.mark.parametrize("first, verb", [({"end": 8900, "signal": 11}, "died"),
                                         ({"end": 50, "ending": EXITED}, "ended")])
def test_a_rank_that_is_gone_is_named(first, verb):
    one, other = new_ranks(2)
    write_ranks([one, receives(other, 0)], first=first)
    assert verdict_of() == f"Others were left waiting, since rank 0 {verb} first."


def test_a_collective_names_the_rank_that_has_made_no_call_yet():
    first, busy, last = new_ranks(3)
    write_ranks([waits(first, "MPI_Barrier", COLLECTIVE, *BARRIER), busy,
                 waits(last, "MPI_Barrier", COLLECTIVE, *BARRIER)])
    assert verdict_of() == "" and stats_of()["unfinished"][0]["message"].endswith("for rank 1")


def test_an_unrecorded_rank_might_have_sent():
    one, other, _ = new_ranks(3)
    write_ranks([receives(one, WILDCARD), receives(other, 0)], size=3)
    assert verdict_of().startswith("1 of the run's 3 ranks is not recorded")


def test_a_call_that_does_not_name_its_partner_proves_nothing():
    """As in recordings of format 3."""
    write_ranks([each.add(100, "enter", "MPI_Recv") for each in new_ranks(2)])
    assert "does not show whom" in verdict_of()


def test_analysers_find_the_same_long_cycle(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0")
    all_ranks = new_ranks(24)
    for number, rank in enumerate(all_ranks[:20]):
        receives(sends(rank, (number + 19) % 20, tag=1), (number + 1) % 20)
    receives(sends(all_ranks[20], 23), WILDCARD)
    for rank in all_ranks[21:23]:
        waits(rank, "MPI_Barrier", COLLECTIVE, *BARRIER)
    receives(all_ranks[23], WILDCARD)
    write_ranks(all_ranks)
    run("record", "--finish", "trace")
    assert verdict_of().endswith("rank 5, which waits for a chain of 14 more, the last of which "
                                 "waits for rank 0.")
    stats = stats_of()
    assert [each["deadlocked"] for each in stats["unfinished"]] == [True] * 20 + [
        False, True, True, False]
    assert json.loads(ranks.launch(3, f"{COMMAND}-mpi", "stats", "--json", "trace").stdout) == stats


@contextlib.contextmanager
def running(commands, stop):
    """Starts the jobs together, since each has to wait for half a second."""
    jobs = {name: subprocess.Popen(command, start_new_session=True, stdin=subprocess.DEVNULL,
                                   stderr=subprocess.DEVNULL,
                                   env={**os.environ, **ranks.SETTINGS, **WAKEFUL})
            for name, command in commands.items()}
    try:
        yield jobs
    finally:
        for job in jobs.values():
            stop(job)
        for job in jobs.values():
            # mpirun 4.1.4 now and then hangs after it has ended its ranks.
            with contextlib.suppress(subprocess.TimeoutExpired):
                job.wait(10)
            job.kill()
            job.wait()


def kill_with_record(job):
    os.killpg(job.pid, signal.SIGKILL)


def settled_stats(name, states):
    """Those of a job that still runs, once its threads have these states and each wait has lasted.
    Until then it gives None; at first the folder is not even complete."""
    done = subprocess.run([COMMAND, "stats", "--json", name], capture_output=True, check=False)
    stats = json.loads(done.stdout) if done.returncode == 0 else {}
    threads = stats.get("unfinished", [])
    if sorted(each["state"] for each in threads) == sorted(states.split()) and all(
            each.get("waited_ns", 500 * MS) >= 500 * MS
            and not re.search("in MPI_Init|in MPI_Comm_|has arrived", each["message"])
            for each in threads):
        return stats
    time.sleep(0.1)
    return None


def check_case(name, states, cycle):
    """`cycle` has its states; it is None for a healthy job, and empty if every thread waits."""
    stats = wait_until(lambda: settled_stats(name, states))
    assert stats["deadlock"] == (cycle is not None), name
    assert sorted(each["state"] for each in stats.get("cycle", [])) == sorted(
        (cycle or "").split()), name
    return stats


OPENMP_CASES = {
    "nest_locks": ("lock lock barrier", "lock lock"),
    "critical_and_mutex": ("lock lock", "lock lock"),
    "lock_over_barrier": ("lock barrier", "lock barrier"),
    "missed_barrier": ("barrier barrier barrier", ""),
    "out_of_turn": ("lock lock barrier", "lock lock"),
    "taskwait": ("lock taskwait", "lock taskwait"),
    "taskgroup": ("taskgroup lock barrier", "taskgroup lock"),
    "dependence": ("dependences lock", "dependences dependences lock"),
    "sleeping_member": ("lock lock running", None),
    "sleeping_task": ("barrier running", None)}
THREAD_CASES = {
    "mutexes": ("lock lock running", "lock lock"),
    "own_mutex": ("lock", "lock"),
    "join_under_lock": ("join lock", "join lock"),
    "holder_has_ended": ("lock", ""),
    "read_lock": ("lock lock", "lock lock"),
    "lost_signal": ("join condition condition", ""),
    "small_barrier": ("barrier barrier", ""),
    "semaphores_as_locks": ("lock lock", "lock lock"),
    "no_post": ("condition", ""),
    "child_wants_lock": ("child lock", "child lock"),
    "sleeping_holder": ("running lock", None),
    "sleeping_signaller": ("join running condition", None),
    "timeout": ("lock lock", None),
    "sleeping_child": ("child running", None),
    "signal_handler": ("condition", None)}


@with_both_compilers
def test_real_programs_while_they_hang_and_after_a_kill_of_the_whole_job(compiler):
    program = build(PROGRAMS / "hangs.c", compiler)
    cases = {**OPENMP_CASES, **(THREAD_CASES if compiler == "gcc" else {})}
    commands = {name: [COMMAND, "record", "-o", name, program, name] for name in cases}
    with running(commands, kill_with_record):
        for name, case in cases.items():
            check_case(name, *case)
    for name, (_, cycle) in cases.items():
        assert stats_of(name)["deadlock"] == (cycle is not None), name


ALL_IN_MPI = "mpi mpi mpi"
MPI_CASES = {
    "sends": (ALL_IN_MPI, ALL_IN_MPI, "for rank 1 to receive a message with tag 7"),
    "other_communicator": (ALL_IN_MPI, "mpi mpi", "(0 in that communicator) with tag 0; but rank 2 "
                           "has sent it a message with tag 0 on MPI_COMM_WORLD"),
    "probes": (ALL_IN_MPI, "", "for a message from any rank with any tag"),
    "different_roots": (ALL_IN_MPI, ALL_IN_MPI, "for rank 1"),
    "wrong_tag": (ALL_IN_MPI, ALL_IN_MPI, "from rank 2 with tag 1; but rank 2 has sent it a "
                  "message with tag 2"),
    "posted_in_vain": (ALL_IN_MPI, "mpi mpi", "for rank 1 to receive a message with tag 2"),
    "too_few_messages": (ALL_IN_MPI, "", "for a message from any rank with any tag"),
    "nonblocking_barrier": (ALL_IN_MPI, "mpi mpi", "for ranks 1 and 2"),
    "all_of_two": ("mpi mpi running", "mpi mpi", "0, and for a message from rank 1 with tag 0"),
    "any_of_two": ("mpi mpi running", None, "0, or for a message from rank 1 with tag 0"),
    "buffered_send": ("mpi mpi running", None, "from rank 2 with tag 0"),
    "late_member": ("mpi running mpi", None, "for rank 1"),
    "helper_thread": ("mpi running " * 3, ALL_IN_MPI, "from rank 1 with tag 0"),
    "helper_may_send": ("mpi running " * 3, None, "from rank 1 with tag 0"),
    "team_and_finalize": ("lock " + ALL_IN_MPI, "mpi mpi", "")}


@pytest.mark.parametrize("first", range(0, 3 if IS_SANITIZED else len(MPI_CASES), 3))
def test_real_ranks_while_they_hang(first):
    program = ranks.build(PROGRAMS / "hanging_ranks.c", "-fopenmp")
    names = list(MPI_CASES)[first:first + 3]
    # Launchers that start together would quarrel over one session folder.
    commands = {name: ["mpirun.openmpi", "--mca", "orte_tmpdir_base", os.path.abspath(f"_{name}"),
                       "-n", "3", COMMAND, "record", "-o", name, program, name] for name in names}
    with running(commands, subprocess.Popen.terminate):
        for name in names:
            states, cycle, ending = MPI_CASES[name]
            assert check_case(name, states, cycle)["unfinished"][0]["message"].endswith(ending)


def test_a_run_that_ends_has_no_trace_of_what_its_calls_awaited():
    ranks.record(3, ranks.build(PROGRAMS / "hanging_ranks.c"), "none")
    assert stats_of()["deadlock"] is False
    printed = subprocess.run(["otf2-print", "-A", "trace/program-rank0/trace.otf2"], check=True,
                             capture_output=True, text=True).stdout
    assert "MPI_Barrier" in printed and "PARAMETER_INT64" not in printed
