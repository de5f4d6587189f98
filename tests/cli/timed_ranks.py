"""Writes MPI runs on one clock, in which the test gives each call its times, in milliseconds."""
import contextlib

import _otf2
from otf2 import CollectiveOp, GroupType, LockType, Paradigm, RmaSyncLevel

from archives import MS, written_by

LARGE = 1 << 20
NO_ROOT = 0xFFFFFFFF


class Rank:
    def __init__(self, location, run):
        self.location, self.run, self.events = location, run, location.events
        for time in (0, 1 << 50):
            _otf2.DefWriter_WriteClockOffset(self.events._def_handle, time, 0, 0.0)
        location.enter(0, "main")
        self.end = 0

    @contextlib.contextmanager
    def inside(self, name, begin, end):
        """Yields the ticks of both ends."""
        region = self.location.define.region(f"MPI_{name}", paradigm=Paradigm.MPI)
        self.events.enter(round(begin * MS), region)
        yield round(begin * MS), round(end * MS)
        self.events.leave(round(end * MS), region)
        self.end = end

    def call(self, name, begin, end):
        with self.inside(name, begin, end):
            return self

    def work_until(self, end):
        self.end = end

    def send(self, begin, end, peer, length=8, tag=0, name="Send"):
        with self.inside(name, begin, end) as (time, _):
            self.events.mpi_send(time, peer, self.run.world, tag, length)
        return self

    def receive(self, begin, end, peer, length=8, tag=0, name="Recv"):
        with self.inside(name, begin, end) as (_, time):
            self.events.mpi_recv(time, peer, self.run.world, tag, length)
        return self

    def start_send(self, at, peer, length=8):
        with self.inside("Isend", at, at) as (time, _):
            self.events.mpi_isend(time, peer, self.run.world, 0, length, 2 * peer + 1)
        return self

    def start_receive(self, at, peer):
        with self.inside("Irecv", at, at) as (time, _):
            self.events.mpi_irecv_request(time, 2 * peer + 2)
        return self

    def wait(self, begin, end, sends=(), receives=(), length=8, name="Waitall"):
        with self.inside(name, begin, end) as (_, time):
            for peer in sends:
                self.events.mpi_isend_complete(time, 2 * peer + 1)
            for peer in receives:
                self.events.mpi_irecv(time, peer, self.run.world, 0, length, 2 * peer + 2)
        return self

    def collective(self, name, begin, end, root=NO_ROOT, sent=LARGE, received=LARGE):
        operation = getattr(CollectiveOp, name.upper().removesuffix("_C"))
        with self.inside(name, begin, end) as (first, last):
            self.events.mpi_collective_begin(first)
            self.events.mpi_collective_end(last, operation,
                                           self.run.world, root, sent, received)
        return self

    def on_window(self, name, begin, end):
        operation = {"Win_create": CollectiveOp.CREATE_HANDLE, "Win_fence": CollectiveOp.BARRIER,
                     "Win_free": CollectiveOp.DESTROY_HANDLE}[name]
        with self.inside(name, begin, end) as (first, last):
            self.events.rma_collective_begin(first)
            self.events.rma_collective_end(last, operation, RmaSyncLevel.PROCESS, self.run.window,
                                           NO_ROOT, 0, 0)
        return self

    def epoch(self, name, begin, end, peer):
        group = self.location.define.group(f"only {peer}", GroupType.COMM_GROUP, Paradigm.MPI,
                                           members=[self.run.locations[peer].definition])
        with self.inside(name, begin, end) as (_, time):
            self.events.rma_group_sync(time, RmaSyncLevel.PROCESS, self.run.window, group)
        return self

    def lock(self, begin, end, target, is_exclusive=True):
        with self.inside("Win_lock", begin, end) as (time, _):
            self.events.rma_request_lock(time, self.run.window, target, 0,
                                         LockType.EXCLUSIVE if is_exclusive else LockType.SHARED)
        return self

    def unlock(self, begin, end, target):
        with self.inside("Win_unlock", begin, end) as (_, time):
            self.events.rma_release_lock(time, self.run.window, target, 0)
        return self


class Run:
    def __init__(self, out, count):
        self.locations = [out.location("Master thread", f"MPI Rank {i}") for i in range(count)]
        self.world = out.comm_of(*self.locations)
        self.window = out.define.rma_win("window", self.world)


@contextlib.contextmanager
def timed_ranks(count, folder="trace"):
    """Yields the ranks. Each works from 0, and between its calls."""
    with written_by("Score-P 8.4", folder) as out:
        run = Run(out, count)
        ranks = [Rank(location, run) for location in run.locations]
        yield ranks
        for rank in ranks:
            rank.events.leave(round(rank.end * MS), rank.location.region("main"))
