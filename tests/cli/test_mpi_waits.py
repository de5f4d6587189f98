"""How the time of an MPI call is divided, and the findings that rest on that."""
import json

import networkx
import pytest

import ranks
from archives import MS
from recording import PROGRAMS, stats_of
from timed_ranks import LARGE, timed_ranks
from tool import TRACES, run

PARTS = ["wait_ns", "mpi_transfer_ns", "mpi_file_ns", "mpi_unknown_ns", "mpi_set_up_ns"]


def divided(*options, trace="trace"):
    """The stats, in which each rank's time in MPI is the sum of its parts."""
    stats = stats_of(trace, *options)
    for each in stats["processes"]:
        assert each["mpi_ns"] == sum(each[part] for part in PARTS)
    assert sum(stats["mpi_time"].values()) == sum(each["mpi_ns"] for each in stats["processes"])
    assert sum(row["wait_ns"] for row in stats["mpi_waits"]) == stats["mpi_time"]["wait_ns"]
    return stats


def column(stats, key):
    return [each[key] / MS for each in stats["processes"]]


def waits(stats):
    return [(row["call"]["name"], row["for"], row["for_process"], row["wait_ns"] / MS)
            for row in stats["mpi_waits"]]


def findings(stats):
    return [(each["kind"], each["place"], round(each["gain_ns"] / MS))
            for each in stats["findings"]]


def text():
    return " ".join(run("stats", "trace").stdout.split())


@pytest.mark.parametrize("name", ["record-format-2-mpi", "record-format-3-mpi",
                                  "scorep-8.4-ompt-mpi-tasks"])
def test_the_parts_of_real_traces_add_up(name):
    assert divided(trace=TRACES / name)["mpi_time"]["wait_ns"] > 0


def write_blocked_send():
    with timed_ranks(2) as (sender, receiver):
        sender.send(0, 410, 1, LARGE).work_until(810)
        receiver.receive(400, 410, 0, LARGE)


def test_a_send_that_blocks_waits_for_its_receiver():
    write_blocked_send()
    stats = divided()
    assert waits(stats) == [("MPI_Send", "receiver", 1, 400)]
    assert column(stats, "mpi_transfer_ns") == [10, 10]
    assert stats["span_ns"] == 400 * MS
    assert stats["efficiency"]["serialisation"] == pytest.approx(400 / 800, abs=1e-3)
    assert stats["efficiency"]["transfer"] == pytest.approx(800 / 810, abs=1e-3)
    assert findings(stats) == [("late-receiver", "MPI_Recv", 400)]


def test_a_part_of_the_run_has_its_part_of_a_wait():
    write_blocked_send()
    stats = divided("--from", "300ms", "--to", "405ms")
    assert (column(stats, "wait_ns"), column(stats, "mpi_transfer_ns")) == ([100, 0], [5, 5])


def test_a_send_that_returns_before_its_receive_has_not_waited():
    with timed_ranks(2) as (sender, receiver):
        sender.send(0, 10, 1, LARGE).work_until(400)
        receiver.receive(400, 410, 0, LARGE)
    stats = divided()
    assert (waits(stats), findings(stats)) == ([], [])


def test_a_blocked_send_off_the_critical_path_gains_nothing():
    with timed_ranks(2) as (sender, receiver):
        sender.send(0, 400, 1, LARGE).work_until(500)
        receiver.receive(400, 400, 0, LARGE).work_until(500)
    stats = divided()
    assert column(stats, "wait_ns") == [400, 0]
    assert "late-receiver" not in [kind for kind, *_ in findings(stats)]


def test_a_wait_for_several_requests_is_divided_among_their_last_partners():
    with timed_ranks(4) as (waiter, early, late, receiver):
        waiter.start_receive(0, 1).start_receive(0, 2).start_send(0, 3, 8)
        waiter.wait(10, 305, sends=[3], receives=[1, 2])
        early.send(50, 51, 0)
        late.send(200, 201, 0)
        receiver.receive(300, 305, 0)
    stats = divided()
    assert waits(stats) == [("MPI_Waitall", "sender", 2, 190), ("MPI_Waitall", "receiver", 3, 100)]
    assert column(stats, "mpi_transfer_ns")[0] == 5


def test_the_members_of_a_gather_wait_for_a_late_root():
    with timed_ranks(32) as (root, *others):
        for step in (0, 1000):
            root.collective("Gatherv", step + 900, step + 1000, root=0)
            for i, rank in enumerate(others):
                rank.collective("Gatherv", step + 100 + i, step + 1000, root=0)
    stats = divided()
    assert waits(stats) == [("MPI_Gatherv", "root", 0, 2 * sum(800 - i for i in range(31)))]
    assert column(stats, "mpi_transfer_ns") == [200] * 32
    assert "MPI_Gatherv waits for its root" in text()


def test_each_collective_waits_for_those_whose_data_it_needs_or_that_block_it():
    with timed_ranks(3) as each:
        for rank, begin in zip(each, (10, 50, 30)):
            rank.collective("Allreduce", begin, 51)
        for rank, begin, end in zip(each, (120, 100, 160), (121, 121, 161)):
            rank.collective("Scan", begin, end)
        for rank, begin in zip(each, (200, 200, 290)):
            rank.collective("Bcast", begin, 291, root=0)
        for rank, begin, end in zip(each, (300, 305, 370), (371, 306, 371)):
            rank.collective("Reduce", begin, end, root=0)
    assert waits(divided()) == [("MPI_Bcast", "member", 2, 180), ("MPI_Reduce", "member", 2, 70),
                                ("MPI_Allreduce", "member", 1, 60), ("MPI_Scan", "member", 0, 20)]


def test_probes_and_failed_polls_wait_for_the_message_that_follows():
    with timed_ranks(2) as (sender, receiver):
        sender.send(100, 101, 1).send(300, 301, 1)
        receiver.call("Probe", 0, 102).receive(102, 103, 0).start_receive(103, 0)
        receiver.call("Test", 110, 200).call("Test", 210, 303)
        receiver.wait(303, 304, receives=[0], name="Test")
    stats = divided()
    assert waits(stats) == [("MPI_Test", "sender", 0, 180), ("MPI_Probe", "sender", 0, 100)]
    assert column(stats, "mpi_unknown_ns") == [0, 0]


def test_a_wait_that_the_trace_cannot_explain_is_unknown_and_not_zero():
    with timed_ranks(2) as (first, second):
        first.send(0, 1, 1).call("Wait", 10, 410)
        second.receive(5, 6, 0).work_until(410)
    stats = divided()
    assert column(stats, "mpi_unknown_ns") == [400, 0]
    assert [each.get("is_wait_unknown") for each in stats["processes"]] == [True, None]
    assert stats["mpi_unknown"][0]["call"]["name"] == "MPI_Wait"
    assert "transfer" not in stats["efficiency"]
    assert "401 ms unknown" in text()


def test_file_operations_are_no_communication():
    with timed_ranks(2) as both:
        for rank in both:
            rank.collective("Barrier", 100, 100).call("File_write_all", 100, 400)
    stats = divided()
    assert (column(stats, "mpi_file_ns"), column(stats, "mpi_transfer_ns")) == ([300] * 2, [0] * 2)
    assert stats["efficiency"] == {"parallel": 0.25, "load_balance": 1, "communication": 1,
                                   "serialisation": 1, "transfer": 1, "files": 0.25}
    assert "The time was spent on MPI's file operations" in text()


def test_a_chain_of_waits_is_put_down_to_where_it_began():
    with timed_ranks(4) as (first, *others):
        first.send(300, 300, 1, name="Rsend")
        for i, rank in enumerate(others):
            rank.receive(0, 300 + i, i)
            if i < 2:
                rank.send(301 + i, 301 + i, i + 2)
            rank.work_until(600)
    stats = divided()
    origin = stats["mpi_waits"][0]["origin"]
    assert (origin["process"], origin["call"]["name"], origin["links"]) == (0, "MPI_Rsend", 2)
    assert findings(stats) == [("late-sender", "MPI_Rsend", 300)]
    assert "the delay began in rank 0, before MPI_Rsend" in text()


def test_a_chain_of_blocked_sends_gains_as_a_whole():
    with timed_ranks(3) as (first, second, last):
        first.send(0, 300, 1, LARGE).work_until(600)
        second.send(0, 300, 2, LARGE).receive(300, 300, 0, LARGE).work_until(600)
        last.receive(300, 300, 1, LARGE, name="Sendrecv")
    assert findings(divided()) == [("late-receiver", "MPI_Sendrecv", 300)]


def test_a_wait_at_the_very_end_hides_no_gain():
    with timed_ranks(2) as (sender, receiver):
        sender.send(0, 300, 1, LARGE).on_window("Win_free", 600, 600)
        receiver.receive(300, 300, 0, LARGE).on_window("Win_free", 300, 600)
    assert findings(divided()) == [("late-receiver", "MPI_Recv", 300)]


def test_lines_that_block_in_turn_are_one_finding_at_the_first():
    with timed_ranks(2) as (first, second):
        first.send(0, 300, 1, LARGE).receive(600, 600, 1, LARGE, name="Sendrecv").work_until(700)
        second.receive(300, 300, 0, LARGE).send(300, 600, 0, LARGE).work_until(700)
    [found] = divided()["findings"]
    assert (found["kind"], found["place"], found["gain_ns"], found["other_places"]) == \
        ("late-receiver", "MPI_Recv", 300 * MS, 1)


def test_a_wait_from_before_two_ranks_last_met_is_no_part_of_a_chain():
    with timed_ranks(3) as (first, second, last):
        first.send(100, 100, 1)
        second.receive(0, 100, 0).send(100, 100, 2).send(400, 400, 2, name="Rsend")
        last.receive(100, 100, 1).receive(300, 400, 1)
    assert all("origin" not in row for row in divided()["mpi_waits"])


def test_a_message_that_moves_only_in_the_senders_wait_lacks_progress():
    with timed_ranks(2) as (sender, receiver):
        sender.start_send(0, 1, LARGE).wait(300, 302, sends=[1])
        receiver.receive(0, 302, 0, LARGE).work_until(602)
    stats = divided()
    assert waits(stats) == [("MPI_Recv", "progress", 0, 300)]
    assert findings(stats) == [("no-progress", "MPI_Isend", 300)]


def test_a_buffered_message_may_lack_progress():
    with timed_ranks(2) as (sender, receiver):
        sender.send(0, 1, 1, LARGE, name="Bsend").call("Buffer_detach", 301, 302)
        receiver.receive(0, 302, 0, LARGE).work_until(602)
    assert findings(divided()) == [("no-progress", "MPI_Bsend", 300)]


def test_a_send_may_lack_the_progress_of_its_receiver():
    with timed_ranks(2) as (sender, receiver):
        sender.send(0, 302, 1, LARGE).work_until(602)
        receiver.start_receive(0, 0).wait(300, 302, receives=[0], length=LARGE)
    assert findings(divided()) == [("no-progress", "MPI_Irecv", 300)]


@pytest.mark.parametrize("length, back, end", [(1 << 30, 300, 302), (LARGE, 100, 302),
                                               (LARGE, 400, 302), (8, 300, 302)])
def test_a_slow_transfer_is_no_lack_of_progress(length, back, end):
    with timed_ranks(2) as (sender, receiver):
        sender.start_send(0, 1, length).wait(back, max(back, end), sends=[1])
        receiver.receive(0, end, 0, length).work_until(602)
    assert waits(divided()) == []


def test_receives_in_a_fixed_order_gain_from_taking_the_first_message():
    with timed_ranks(5) as (master, *workers):
        for i, worker in enumerate(workers):
            worker.send(330 - 100 * i, 330 - 100 * i, 0)
            master.receive(330 + 100 * i if i else 0, 330 + 100 * i, i + 1)
        master.work_until(730)
    assert findings(divided())[0] == ("receive-order", "MPI_Recv", 300)


def test_a_reply_moves_with_its_receive():
    with timed_ranks(3) as (master, slow, quick):
        slow.send(300, 300, 0).receive(300, 310, 0)
        quick.send(0, 0, 0).receive(0, 320, 0).work_until(620)
        master.receive(0, 300, 1).send(310, 310, 1).receive(310, 310, 2).send(320, 320, 2)
    assert findings(divided())[0] == ("receive-order", "MPI_Recv", 310)


def test_the_order_of_receives_is_blamed_on_a_wait_that_was_out_of_order():
    """Without lines all receives are one row, whose longest wait is the quick rank's."""
    with timed_ranks(3) as (master, slow, quick):
        slow.send(300, 300, 0).receive(300, 310, 0)
        quick.send(0, 0, 0).receive(0, 320, 0).work_until(620)
        master.receive(0, 300, 1).send(310, 310, 1).receive(310, 310, 2).send(320, 320, 2)
    assert "the longest wait is in rank 0, for rank 1" in divided()["findings"][0]["message"]


def test_the_work_after_a_round_of_receives_does_not_move():
    with timed_ranks(3) as (middle, slow, quick):
        for step in range(0, 1000, 200):
            slow.send(step + 200, step + 200, 0)
            quick.send(step, step, 0)
            middle.receive(step + 100, step + 200, 1).receive(step + 200, step + 200, 2)
        middle.work_until(1100)
    assert "receive-order" not in [kind for kind, *_ in findings(divided())]


@pytest.mark.parametrize("peer, is_multigraph", [(0, True), (1, False)])
def test_a_message_beside_the_edge_to_the_next_node_makes_a_multigraph(peer, is_multigraph):
    with timed_ranks(2) as both:
        both[0].send(10, 10, peer)
        both[peer].receive(20, 30, 0).work_until(40)
    written = json.loads(run("trace", "-T", "json").stdout)
    assert written["multigraph"] == is_multigraph
    assert networkx.node_link_graph(written).number_of_edges() == len(written["links"])


def test_fences_and_the_freeing_of_a_window_wait_for_the_last():
    with timed_ranks(2) as (first, second):
        first.on_window("Win_fence", 0, 201).on_window("Win_free", 300, 301)
        second.on_window("Win_fence", 200, 201).on_window("Win_free", 201, 301)
    assert waits(divided()) == [("MPI_Win_fence", "member", 1, 200),
                                ("MPI_Win_free", "member", 0, 99)]


def test_an_epoch_waits_for_its_target_to_post_and_for_its_origin_to_complete():
    with timed_ranks(2) as (origin, target):
        origin.epoch("Win_start", 0, 101, 1).epoch("Win_complete", 400, 401, 1)
        target.epoch("Win_post", 100, 101, 0).epoch("Win_wait", 101, 401, 0).work_until(701)
    stats = divided()
    assert waits(stats) == [("MPI_Win_wait", "origin", 0, 299), ("MPI_Win_start", "target", 1, 100)]
    assert (stats["messages"], stats["span_ns"], stats["span_caveats"]) == (0, 599 * MS, [])
    assert len(run("stats", "trace", "--csv=messages").stdout.splitlines()) == 1
    assert findings(stats)[0][:2] == ("late-sender", "MPI_Win_complete")


def test_a_lock_of_a_window_waits_for_its_holder_and_an_unlock_for_its_target():
    with timed_ranks(3) as (target, holder, waiter):
        for rank in (target, holder, waiter):
            rank.on_window("Win_create", 0, 1)
        holder.lock(1, 1, 0).unlock(200, 200, 0)
        waiter.lock(50, 201, 0, is_exclusive=False).unlock(210, 501, 0)
        target.call("Iprobe", 500, 501)
        waiter.work_until(1001)
    stats = divided()
    assert waits(stats) == [("MPI_Win_unlock", "progress", 0, 290),
                            ("MPI_Win_lock", "lock", 1, 150)]
    assert findings(stats)[:2] == [("no-progress", "MPI_Win_unlock", 290),
                                   ("lock-contention", "MPI_Win_lock", 150)]


def test_a_recording_has_the_waits_that_make_no_edge():
    ranks.record(2, ranks.build(PROGRAMS / "mpi_waits.c"))
    stats = divided()
    found = {(row["call"]["name"], row["for"]) for row in stats["mpi_waits"]}
    assert found >= {("MPI_Send", "receiver"), ("MPI_Gather", "root"), ("MPI_Probe", "sender"),
                     ("MPI_Win_wait", "origin")}
