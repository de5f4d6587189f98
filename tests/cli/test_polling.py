"""A loop of failed polls is a wait, unless the thread does something in between."""
import pathlib
import re
import subprocess

import pytest

import journals
import ranks
from archives import MS
from recording import PROGRAMS, stats_of
from timed_ranks import timed_ranks
from tool import run

POLLS = 40  # in each loop of the program


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    """By the tag of the message that ends a loop: how many calls the loop has become."""
    folder = tmp_path_factory.mktemp("polls")
    program = ranks.build(PROGRAMS / "polls.c", output=str(folder / "program"))[2:]
    ranks.record(1, program, folder / "log", folder=folder / "trace")
    [anchor] = pathlib.Path(folder, "trace").rglob("*.otf2")
    events = subprocess.run(["otf2-print", anchor], capture_output=True, errors="replace",
                            check=True).stdout
    counts, count = {}, 0
    for poll, tag in re.findall(r'^(?:ENTER.*"MPI_(Test|Iprobe)"|MPI_SEND.*Tag: (\d+))', events,
                                re.MULTILINE):
        count += bool(poll)
        if tag:
            counts[int(tag)], count = count, 0
    return dict(zip(["sleep", "yield", "clock", "two places", "work", "write", "stream",
                     "long sleep"], counts.values(), strict=True))


def test_only_gaps_without_work_or_io_belong_to_the_wait(calls):
    """An interrupt may split any loop, so it has some slack."""
    for gap in "sleep", "yield", "clock", "two places":
        assert calls[gap] < POLLS * 3 // 4, gap
    assert calls["work"] == calls["write"] == POLLS
    assert calls["stream"] > POLLS * 3 // 4 and calls["long sleep"] == 3


def test_a_sample_makes_no_work_of_the_gap_that_it_falls_in():
    pathlib.Path("spin.c").write_text("""#include <mpi.h>
#include <time.h>
int main(void) { int is_there; MPI_Init(0, 0);
    for (clock_t end = clock() + 600000; clock() < end;) {
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
        for (volatile int i = 0; i < 1500; i++) {} }
    return MPI_Finalize(); }""")
    ranks.record(1, ranks.build("spin.c"))
    assert sum(row["self_ns"] for row in stats_of().get("functions", [])) < 200 * MS


def findings_of(*ends_and_threads):
    for number, (end, thread) in enumerate(ends_and_threads):
        journals.write([thread.add(end, "thread_end")], end=end, ending=journals.EXITED,
                       place=(number, 2))
    return {each["kind"]: each["gain_ns"] / MS for each in stats_of()["findings"]}


def test_a_rank_without_a_core_while_it_waits_makes_no_run_oversubscribed():
    """The run has time that its graph lacks, which any preemption could be taken to explain."""
    sender, receiver = (journals.rank(number, 2) for number in range(2))
    sender.add(1, "enter", "MPI_Send").add(1, "preempted", 250 * MS)
    sender.add(1, "send", 0, 0, 1, 0, 1 << 20).add(300, "leave", 0)
    receiver.add(300, "enter", "MPI_Recv").add(300, "receive", 0, 0, 0, 0, 1 << 20)
    assert list(findings_of((600, sender), (300, receiver.add(300, "leave", 0)))) == \
        ["late-receiver"]


def test_a_rank_without_a_core_when_its_message_has_come_does():
    sender, receiver = (journals.rank(number, 2) for number in range(2))
    sender.add(100, "enter", "MPI_Send").add(100, "send", 0, 0, 1, 0, 8).add(100, "leave", 0)
    receiver.add(1, "enter", "MPI_Recv").add(1, "preempted", 450 * MS)
    receiver.add(1, "receive", 0, 0, 0, 0, 8).add(500, "leave", 0)
    assert findings_of((100, sender), (500, receiver))["oversubscribed"] == 400


@pytest.mark.parametrize("polls", [True, False])
def test_a_long_loop_of_polls_gets_a_note_that_it_may_hide_work(polls):
    sender, receiver = (journals.rank(number, 2) for number in range(2))
    sender.add(300, "enter", "MPI_Send").add(300, "send", 0, 0, 1, 0, 8).add(300, "leave", 0)
    if polls:
        receiver.add(1, "enter", "MPI_Iprobe").add(300, "leave", 0)
    receiver.add(300 if polls else 1, "enter", "MPI_Recv")
    receiver.add(300, "receive", 0, 0, 0, 0, 8).add(300, "leave", 0)
    findings_of((300, sender), (600, receiver))
    text = " ".join(run("stats", "trace").stdout.split())
    assert ("Of the waiting, 299 ms are in loops of polls" in text) == polls


def test_the_polls_of_another_producer_get_a_note():
    with timed_ranks(2) as (sender, receiver):
        sender.send(20, 20, 1)
        for time in range(20):
            receiver.call("Iprobe", time, time + 0.01)
        receiver.receive(20, 20, 0)
    assert "The ranks poll in loops" in run("stats", "trace").stdout
    assert [row["count"] for row in stats_of()["mpi_waits"]] == [1]


@pytest.mark.parametrize("last_poll, words", [
    (4990, "waits in MPI_Iprobe on MPI_COMM_WORLD for a message from rank 1 with tag 5, "
           "in a loop of polls"),
    (4000, "is running")])
def test_a_job_that_is_killed_amid_polls_names_the_peer_and_is_no_deadlock(last_poll, words):
    receive, is_polled = 1, 64
    poller, other = (journals.rank(number, 2) for number in range(2))
    poller.add(1, "enter", "MPI_Iprobe").add(2, "await", 0, 0, 1, 5, receive | is_polled)
    other.add(1, "await", 0, 0, 0, 5, receive).add(1, "enter", "MPI_Recv")
    for number, thread in enumerate([poller.add(last_poll, "leave", 0), other]):
        journals.write([thread], end=5000, place=(number, 2))
    stats = stats_of()
    assert words in stats["unfinished"][0]["message"] and stats["deadlock"] is False
