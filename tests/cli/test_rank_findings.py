"""Findings for ranks that run different code, from archives whose times are exact."""
import pathlib
import re
import shutil
import tarfile

import pytest

from archives import MS, write_ranks
from recording import stats_of
from tool import PROJECT

with_and_without_lines = pytest.mark.parametrize("has_lines", [True, False])


def findings_of(programs, has_lines=True):
    return stats_of(write_ranks(programs, has_lines))["findings"]


def rotating(own, before=(), after=()):
    """In each round, another of three ranks works 40 ms and the rest 10."""
    return [step for turn in range(6) for step in [*before, 40 if turn % 3 == own else 10, *after]]


BARRIER = ("Barrier", 9, [0, 1])
LATE_RECEIVER = [[("Ssend", 1, 1), 300], [300, ("Recv", 2, 0)]]
EVEN = {
    "late receiver": LATE_RECEIVER,
    "before barriers": [[*steps, BARRIER] * 3 for steps in LATE_RECEIVER],
    "late sender": [[100, ("Send", 1, 1), 200, BARRIER], [200, ("Recv", 2, 0), 100, BARRIER]],
    "question and answer": [[("Ssend", 1, 1), 300, ("Recv", 2, 1)],
                            [300, ("Recv", 3, 0), ("Send", 4, 0)]],
    "one call for all": [[300, ("Send", 1, 1), ("Recv", 2, 1), BARRIER],
                         [("Recv", 2, 0), ("Ssend", 3, 0), 300, BARRIER]],
}


@with_and_without_lines
@pytest.mark.parametrize("name", EVEN)
def test_ranks_of_equal_work_are_not_told_to_divide_it(name, has_lines):
    assert "rank-imbalance" not in [each["kind"] for each in findings_of(EVEN[name], has_lines)]


@pytest.mark.parametrize("name, rounds", [("late receiver", 1), ("before barriers", 3)])
def test_a_late_receiver_gains_what_a_send_that_does_not_wait_would(name, rounds):
    faulty = stats_of(write_ranks(EVEN[name]))
    mended = stats_of(write_ranks(
        [[("Send", 1, 1) if step == ("Ssend", 1, 1) else step for step in steps]
         for steps in EVEN[name]], folder="mended"))
    [found] = faulty["findings"]
    assert (found["kind"], found["place"], found["count"]) == ("late-receiver", "ranks.c:2", rounds)
    assert "longest wait is in rank 0, at ranks.c:1, for rank 1" in found["message"]
    assert found["gain_ns"] == faulty["elapsed_ns"] - mended["elapsed_ns"] == rounds * 300 * MS
    assert mended["findings"] == []


@with_and_without_lines
def test_a_step_reaches_across_receives_that_only_some_ranks_make(has_lines):
    def exchange(rank):
        sides = [(line, peer) for line, peer in [(1, rank - 1), (2, rank + 1)] if 0 <= peer < 3]
        return [*(("Send", line, peer) for line, peer in sides),
                *(("Recv", line + 2, peer) for line, peer in sides), ("Barrier", 9, [0, 1, 2])]
    [found] = findings_of([rotating(rank, after=exchange(rank)) for rank in range(3)], has_lines)
    assert "before MPI_Barrier, the slowest rank works 240 ms where the mean is 120 ms" in \
        found["message"]
    assert (found["kind"], found["gain_ns"]) == ("rank-imbalance", 120 * MS)


@with_and_without_lines
def test_workers_are_compared_without_their_master_and_that_is_said(has_lines):
    workers = [rotating(own, after=[("Barrier", 9, [1, 2, 3])]) for own in range(3)]
    workers[0].append(("Send", 2, 0))
    [found] = findings_of([[120, ("Recv", 1, 1)], *workers], has_lines)
    assert "slowest of 3 ranks that make the same calls works 240 ms where their mean is 120" in \
        found["message"]
    assert (found["kind"], found["gain_ns"]) == ("rank-imbalance", 120 * MS)


@with_and_without_lines
@pytest.mark.parametrize("slow", range(3))
def test_the_slow_stage_of_a_pipeline_is_found(slow, has_lines):
    work = [40 if stage == slow else 10 for stage in range(3)]
    stages = [[work[0], ("Send", 1, 1)], [("Recv", 2, 0), work[1], ("Send", 1, 2)],
              [("Recv", 2, 1), work[2]]]
    first, *_ = findings_of([steps * 20 for steps in stages], has_lines)
    assert (first["kind"], first["name"]) == ("rank-imbalance", f"rank {slow}")


def test_ranks_that_share_no_call_are_compared_by_their_totals():
    [found] = findings_of([[10, ("Ssend", 1, 1)] * 9, [30, ("Recv", 2, 0)] * 9])
    assert "rank 1 works 270 ms in total where the mean is 180 ms" in found["message"]
    assert found["gain_ns"] == 90 * MS


def test_ranks_that_never_communicate_are_compared_at_the_end():
    [found] = findings_of([[100], [300]])
    assert (found["name"], found["gain_ns"]) == ("rank 1", 100 * MS)


def findings_of_launches(planted, *launches):
    """As if one job had recorded them all into one folder."""
    folder = pathlib.Path("-".join(launches))
    for launch in launches:
        shutil.copytree(planted / launch, folder, dirs_exist_ok=True)
    for anchor in folder.glob("*/trace.otf2"):
        anchor.write_bytes(re.sub(rb"::RUN\0[^\0]*", b"::RUN\0job", anchor.read_bytes()))
    return stats_of(folder)["findings"]


def test_ranks_of_different_launches_are_not_compared(tmp_path):
    with tarfile.open(PROJECT / "tests" / "recordings" / "planted.tar.xz") as packed:
        packed.extractall(tmp_path)
    assert findings_of_launches(tmp_path, "late-sender-gcc-fixed", "halo-gcc-fixed") == []
    [found] = findings_of_launches(tmp_path, "late-sender-gcc-fixed", "uneven-ranks-gcc")
    assert (found["kind"], found["name"]) == ("rank-imbalance", "rank 2")
    assert "slowest of 4 ranks" in found["message"]
