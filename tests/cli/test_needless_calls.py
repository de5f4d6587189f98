"""The findings for MPI calls that a program may do without: small messages, and barriers."""
import pytest

from archives import MS
from recording import stats_of
from timed_ranks import LARGE, timed_ranks
from tool import run

US = 0.001


def findings():
    return [(each["kind"], each["place"], round(each["gain_ns"] / MS))
            for each in stats_of()["findings"]]


def write_reductions(size, work=0.0):
    """After 20 ms of work, 1,000 calls that take 20 µs each."""
    with timed_ranks(2) as both:
        for rank in both:
            for i in range(1000):
                begin = 20 + i * (20 * US + work)
                rank.collective("Allreduce", begin, begin + 20 * US, sent=2 * size,
                                received=2 * size)


def test_small_reductions_in_a_row_could_be_one():
    write_reductions(8)
    assert findings() == [("small-messages", "MPI_Allreduce", 20)]
    assert "1,998 calls of MPI_Allreduce" in stats_of()["findings"][0]["message"]


@pytest.mark.parametrize("size, work", [(2048, 0), (8, 15 * US)])
def test_large_reductions_and_those_with_work_between_are_no_small_messages(size, work):
    write_reductions(size, work)
    assert findings() == []


def test_the_gain_of_small_messages_leaves_out_the_work_between_them():
    write_reductions(8, 5.5 * US)
    assert findings() == [("small-messages", "MPI_Allreduce", 20)]


def test_small_messages_to_different_ranks_cannot_be_one():
    with timed_ranks(120) as (root, *others):
        for i, other in enumerate(others):
            root.send(i * 50 * US, (i + 1) * 50 * US, i + 1)
            other.receive(i * 50 * US, (i + 1) * 50 * US, 0)
    assert "small-messages" not in str(findings())


def test_small_messages_off_the_critical_path_gain_nothing():
    with timed_ranks(4) as (one, other, sender, receiver):
        for i in range(500):
            one.send(i * 20 * US, (i + 1) * 20 * US, 1, tag=i)
            other.receive(i * 20 * US, (i + 1) * 20 * US, 0, tag=i)
        sender.send(20, 40, 3, LARGE)
        receiver.receive(20, 40, 2, LARGE)
    assert "small-messages" not in str(findings())


def test_a_receiver_of_small_messages_that_waits_for_work_is_not_told_to_merge_them():
    with timed_ranks(2) as (sender, receiver):
        for i in range(200):
            sender.send(i + 0.999, i + 1, 1)
            receiver.receive(i, i + 1, 0)
        sender.send(200, 300, 1, LARGE)
        receiver.receive(200, 300, 0, LARGE)
    assert "small-messages" not in str(findings())


def write_turns(names=("Barrier",) * 3):
    """Each of three ranks has one long step in three, and a barrier ends each step."""
    with timed_ranks(3) as all_ranks:
        for number, (rank, name) in enumerate(zip(all_ranks, names)):
            for step in range(3):
                begin = 100 * step + (100 if step == number else 10)
                rank.collective(name, begin, 100 * step + 100)


@pytest.mark.parametrize("names", [("Barrier",) * 3, ("Barrier_c", "Barrier_c", "Barrier")])
def test_a_what_if_removes_a_barrier_with_all_the_calls_that_meet_in_it(names):
    write_turns(names)
    assert stats_of()["span_ns"] == 300 * MS
    assert stats_of("trace", "--what-if", "MPI_Barrier=remove")["span_ns"] == 120 * MS


def test_a_barrier_that_only_takes_time_is_a_costly_wait():
    with timed_ranks(2) as both:
        for rank in both:
            for i in range(200):
                rank.collective("Barrier", i + 0.75, i + 1)
    assert findings() == [("costly-wait", "MPI_Barrier", 50)]


def test_a_barrier_whose_loss_an_earlier_kind_has_taken_gets_a_note():
    """Each item passes three ranks, which could all work at once."""
    with timed_ranks(3) as all_ranks:
        for item in range(10):
            for stage, rank in enumerate(all_ranks):
                begin = 30 * item + 10 * stage
                if stage:
                    rank.receive(30 * item, begin, stage - 1)
                if stage < 2:
                    rank.send(begin + 10, begin + 10, stage + 1)
                rank.collective("Barrier", begin + 10, 30 * item + 30)
    assert stats_of("trace", "--what-if", "MPI_Barrier=remove")["span_ns"] == 120 * MS
    assert [kind for kind, *_ in findings()] == ["late-sender"]
    assert "removing the barrier at MPI_Barrier would gain 180 ms" in " ".join(
        run("stats", "trace").stdout.split())


def test_a_barrier_before_a_reduction_costs_nothing():
    with timed_ranks(2) as both:
        for step in range(4):
            for number, rank in enumerate(both):
                end = 100 * step + 100
                rank.collective("Barrier", end - 90 * (step % 2 == number), end)
                rank.collective("Allreduce", end, end)
    assert "costly-wait" not in str(findings())


def test_only_a_barrier_can_be_removed():
    write_reductions(8)
    done = run("stats", "trace", "--what-if", "MPI_Allreduce=remove", status=2)
    assert "no wait, lock or dependence is called" in done.stderr
