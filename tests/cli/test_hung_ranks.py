"""A hung job names its peers, tags and communicators, and groups the ranks that stand alike."""
import json
import os
import subprocess

import pytest

import journals
import ranks
from recording import PROGRAMS, stats_of
from test_deadlocks import (BARRIER, COLLECTIVE, RECEIVE, check_case, new_ranks, posts, receives,
                            running, sends, waits, write_ranks)
from tool import COMMAND, run

RECV = "thread 0: the initial task waits in MPI_Recv on MPI_COMM_WORLD for a message from"
IN_BARRIER = "thread 0: the initial task waits in MPI_Barrier on MPI_COMM_WORLD for"
COMM_INTRA = 1


def stop_lines():
    section = run("stats", "trace").stdout.split("Where it stopped:\n")[1].split("\n\n")[0]
    return [" ".join(line.split()) for line in f"\n{section}".split("\n* ")[1:]]


def test_a_ring_is_one_line_and_the_rank_with_another_tag_has_its_own():
    write_ranks([receives(rank, (number + 1) % 40, tag=8 if number == 9 else 7)
                 for number, rank in enumerate(new_ranks(40))])
    assert stop_lines() == [
        f"ranks 0 to 8 and 10 to 38 (38 ranks), {RECV} the rank 1 above it with tag 7",
        f"rank 9, {RECV} rank 10 with tag 8",
        f"rank 39, {RECV} rank 0 with tag 7"]
    stats = stats_of()
    assert [group["message"] for group in stats["stop_groups"]] == stop_lines()
    assert stats["stop_groups"][0]["ranks"] == [*range(9), *range(10, 39)]
    assert stats["unfinished"][9]["awaits"] == [
        {"kind": "receive", "communicator": "MPI_COMM_WORLD", "peer": 10,
         "peer_in_communicator": 10, "tag": 8}]


def test_ranks_that_have_not_come_are_listed_and_analysers_agree(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0")
    absent = [3, *range(20, 40, 2)]
    all_ranks = new_ranks(40)
    for number, rank in enumerate(all_ranks):
        if number not in absent:
            waits(rank, "MPI_Barrier", COLLECTIVE, *BARRIER)
    receives(all_ranks[3], 5, tag=1)
    write_ranks(all_ranks)
    missing = "ranks 3 and 20 to 38 in steps of 2"
    assert stop_lines() == [
        f"rank 3, {RECV} rank 5 with tag 1",
        f"rank 5, {IN_BARRIER} {missing}",
        "ranks 0 to 2, 4, 6 to 19 and 21 to 39 in steps of 2 (28 ranks), "
        f"{IN_BARRIER} {missing}",
        "ranks 20 to 38 in steps of 2 (10 ranks), thread 0: the initial task is running after "
        "MPI_Init"]
    run("record", "--finish", "trace")
    stats = stats_of()
    assert stats["unfinished"][0]["awaits"][0]["missing_ranks"] == absent
    assert json.loads(ranks.launch(3, f"{COMMAND}-mpi", "stats", "--json", "trace").stdout) == stats


def test_workers_that_use_their_rank_as_the_tag_stand_alike():
    write_ranks([receives(rank, 0, tag=number) if number else rank
                 for number, rank in enumerate(new_ranks(20))])
    assert stop_lines() == [
        f"ranks 1 to 19 (19 ranks), {RECV} rank 0 with its own rank as the tag",
        "rank 0, thread 0: the initial task is running after MPI_Init"]


def test_peers_without_a_pattern_share_a_line_with_an_example():
    write_ranks([receives(rank, (7 * number + 3) % 41, tag=100 + number)
                 for number, rank in enumerate(new_ranks(41))])
    line, = stop_lines()
    assert line.startswith("ranks 0 to 40 (41 ranks), alike but for details") and RECV in line


def test_few_ranks_keep_their_own_lines():
    write_ranks([receives(rank, (number + 1) % 8) for number, rank in enumerate(new_ranks(8))])
    assert len(stop_lines()) == 8 and "stop_groups" not in stats_of()


def test_a_message_with_the_wrong_tag_and_an_open_request_are_named():
    first, second, third = new_ranks(3)
    write_ranks([receives(first, 1, tag=4), sends(second, 0, tag=5), posts(third, 0, 6)])
    entries = stats_of()["unfinished"]
    assert entries[0]["message"].endswith(
        "with tag 4; but rank 1 has sent it a message with tag 5")
    assert entries[0]["not_received"][0]["tag"] == 5
    assert entries[2]["message"].endswith(
        "is running after MPI_Irecv; it has a request open on MPI_COMM_WORLD for a message from "
        "rank 0 with tag 6")


@pytest.mark.parametrize("second_key, marks", [(500, ["", ""]), (501, ["#1, ", "#2, "])])
def test_communicators_that_look_alike_are_told_apart(second_key, marks):
    all_ranks = new_ranks(2)
    for number, key in enumerate([500, second_key]):
        all_ranks[number].add(10, "enter", "MPI_Init").add(
            10, "comm", 1, key, COMM_INTRA, 1 - number, 2).add(11, "leave", 0).add(
            100, "await", 1, 0, number, 0, RECEIVE).add(100, "enter", "MPI_Recv")
    write_ranks(all_ranks)
    assert [each["awaits"][0]["communicator"] for each in stats_of()["unfinished"]] == [
        f"a communicator ({mark}2 ranks)" for mark in marks]


def test_a_member_that_has_not_used_its_communicator_yet_is_named():
    all_ranks = [journals.rank(number, 3) for number in range(3)]
    for number in 0, 2:
        all_ranks[number].add(10, "enter", "MPI_Init").add(
            10, "comm", 1, 500, COMM_INTRA, number // 2, 2).add(11, "leave", 0)
    all_ranks[0].add(100, "await", 1, 0, *BARRIER, COLLECTIVE).add(100, "enter", "MPI_Barrier")
    write_ranks(all_ranks)
    assert stats_of()["unfinished"][0]["message"].endswith("(2 ranks) for rank 2")


def test_a_real_run_names_communicators_by_their_names_or_their_calls():
    source = PROGRAMS / "named_communicators.c"
    line = next(number for number, text in enumerate(source.read_text().splitlines(), 1)
                if "MPI_Comm_split" in text)
    program = ranks.build(source)
    commands = {"trace": ["mpirun.openmpi", "-n", "3", COMMAND, "record", "-o", "trace", program]}
    with running(commands, subprocess.Popen.terminate):
        entries = check_case("trace", "mpi mpi mpi", "mpi mpi")["unfinished"]
    assert [each["awaits"][0]["communicator"] for each in entries] == [
        '"the halo of the pressure solver" (3 ranks)',
        f"the communicator of MPI_Comm_split at named_communicators.c:{line} (2 ranks)",
        "MPI_COMM_WORLD"]
    assert entries[1]["awaits"][0]["missing_ranks"] == [0]
    assert entries[2]["message"].endswith(
        "but rank 0 has sent it a message with tag 4 on a communicator (3 ranks)")
