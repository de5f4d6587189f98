"""Writes small archives as other tracers do. Times are in milliseconds."""
import collections
import contextlib

import otf2
from otf2 import CollectiveOp, GroupType, LocationType, Paradigm, ParameterType, RegionRole, Type

MS = 1_000_000
APEX = "APEX version 1.2.0\nBuilt on: a day"
HIGH = 1 << 63


class Archive:
    def __init__(self, writer):
        self.writer = writer
        self.define = writer.definitions
        self.node = self.define.system_tree_node("node")

    def location(self, name, process="process", kind=LocationType.CPU_THREAD):
        group = self.define.location_group(process, system_tree_parent=self.node)
        return Location(self, self.define.location(name, type=kind, group=group))

    def stream(self, name, process="process"):
        return self.location(name, process, LocationType.ACCELERATOR_STREAM)

    def comm_of(self, *locations, paradigm=Paradigm.MPI):
        members = [each.definition for each in locations]
        self.define.group("all", GroupType.COMM_LOCATIONS, paradigm, members=members)
        return self.define.comm(
            "world", self.define.group("ranks", GroupType.COMM_GROUP, paradigm, members=members))


class Location:
    def __init__(self, archive, definition):
        self.define = archive.define
        self.definition = definition
        self.events = archive.writer.event_writer_from_location(definition)

    def region(self, name):
        if name == "main":
            return self.define.region(name, paradigm=Paradigm.COMPILER)
        if name.startswith("!$omp"):
            return self.define.region(name, paradigm=Paradigm.OPENMP)
        return self.define.region(name, region_role=RegionRole.WRAPPER, paradigm=Paradigm.CUDA)

    def attributes(self, given):
        found = {}
        for name, value in (given or {}).items():
            if isinstance(value, Location):
                found[self.define.attribute(name, type=Type.LOCATION)] = value.definition
            else:
                found[self.define.attribute(name, type=Type.UINT64)] = value
        return found or None

    def enter(self, time, name, attributes=None):
        self.events.enter(time * MS, self.region(name), attributes=self.attributes(attributes))

    def leave(self, time, name, attributes=None):
        self.events.leave(time * MS, self.region(name), attributes=self.attributes(attributes))

    def call(self, begin, end, name, stream=None, callsite=None):
        """Score-P names a stream where a launch begins, and where a wait ends."""
        named = stream and {"CUDA_STREAM_REF": stream}
        self.enter(begin, name, named if "Launch" in name else None)
        if callsite:
            self.events.parameter_unsigned_int(
                begin * MS, self.define.parameter("callsite id", ParameterType.UINT64), callsite)
        self.leave(end, name, None if "Launch" in name else named)

    def copy(self, begin, end, window, to_device):
        (self.events.rma_get if to_device else self.events.rma_put)(begin * MS, window, 0, 8, 42)
        self.events.rma_op_complete_blocking(end * MS, window, 42)

    def measure(self, time):
        self.events.metric(time * MS, self.define.metric("power", unit="W"), 1.0)


@contextlib.contextmanager
def written_by(creator, folder="trace"):
    with otf2.writer.open(folder, timer_resolution=1000 * MS) as writer:
        writer.creator = creator
        yield Archive(writer)


def run_slice(thread, begin, end, name, guid, parent, leaves_as=None):
    ids = {"GUID": guid, "Parent GUID": parent}
    thread.enter(begin, name, ids)
    thread.leave(end, leaves_as or name, ids)


def write_apex_run(folder="trace"):
    with written_by(APEX, folder) as out:
        idle, first, second = (out.location(f"thread {i}") for i in range(3))
        idle.events.mpi_send(5 * MS, 0, out.comm_of(idle), 0, 8)
        run_slice(first, 0, 10, "hpx_main", 1, 0)
        run_slice(second, 4, 24, "step_1", HIGH + 2, 1, leaves_as="action")
        run_slice(first, 30, 35, "step_2", HIGH + 4, HIGH + 2)
        run_slice(second, 30, 33, "hpx_main", 1, 0)
        run_slice(second, 38, 40, "parcel", 6, 999)


@contextlib.contextmanager
def gpu_run(length, streams=1, creator="Score-P 8.4", folder="trace"):
    """Yields the host and the streams."""
    with written_by(creator, folder) as out:
        host = out.location("Master thread")
        devices = [out.stream(f"CUDA[0:{i}]") for i in range(streams)]
        host.window = out.define.rma_win("", out.comm_of(host, *devices, paradigm=Paradigm.CUDA))
        host.enter(0, "main")
        yield host, *devices
        host.leave(length, "main")


def write_gpu_run(folder="trace"):
    with gpu_run(100, folder=folder) as (host, stream):
        host.call(10, 11, "cuLaunchKernel", stream)
        host.call(11, 12, "cuLaunchKernel", stream)
        stream.call(10, 40, "halo_173_gpu")
        stream.call(40, 90, "halo_245_gpu")
        host.call(20, 90, "cuStreamSynchronize", stream)


def write_ranks(programs, has_lines=True, folder="trace"):
    """Runs a list of steps for each rank on a perfect network. A step is a time to work, or
    (call, line, peer) for Send, Ssend and Recv, or ("Barrier", line, members)."""
    with written_by("Score-P 8.4", folder) as archive:
        ranks = [archive.location("Master thread", f"MPI Rank {rank}")
                 for rank in range(len(programs))]
        comms = {tuple(range(len(ranks))): archive.comm_of(*ranks)}

        def comm_of(members):
            if members not in comms:
                comms[members] = archive.define.comm(str(members), archive.define.group(
                    str(members), GroupType.COMM_GROUP, Paradigm.MPI, members=members))
            return comms[members]

        world = comm_of(tuple(range(len(ranks))))
        for own, calls in zip(ranks, time_calls(programs)):
            for begin, end, (name, line, peer) in calls:
                place = {}
                if has_lines and line:
                    place = dict(source_file="ranks.c", begin_line_number=line)
                region = archive.define.region(f"MPI_{name}", paradigm=Paradigm.MPI, **place)
                own.events.enter(begin * MS, region)
                if name in ("Send", "Ssend"):
                    own.events.mpi_send(begin * MS, peer, world, 0, 8)
                elif name == "Recv":
                    own.events.mpi_recv(end * MS, peer, world, 0, 8)
                elif name == "Barrier":
                    own.events.mpi_collective_begin(begin * MS)
                    own.events.mpi_collective_end(end * MS, CollectiveOp.BARRIER,
                                                  comm_of(tuple(peer)), 0xFFFFFFFF, 0, 0)
                own.events.leave(end * MS, region)
    return folder


def time_calls(programs):
    """For each rank, the begin and the end of each call, and its step."""
    begins = collections.defaultdict(dict)  # by message or collective, and by rank

    def run(rank, steps):
        now, seen = 1, collections.Counter()
        calls[rank].append((0, now, ("Init", 0, None)))
        for step in [*steps, ("Finalize", 0, None)]:
            if isinstance(step, int):
                now += step
                continue
            name, _, peer = step
            if name == "Barrier":
                channel, awaited = (name, *peer), peer
            else:
                channel = (peer, rank) if name == "Recv" else (rank, peer)
                awaited = [peer] if name in ("Recv", "Ssend") else []
            seen[channel] += 1
            begun = begins[channel, seen[channel]]
            begun[rank] = now
            while not all(other in begun for other in awaited):
                yield
            now = max([now, *(begun[other] for other in awaited)])
            calls[rank].append((begun[rank], now, step))

    calls = [[] for _ in programs]
    runs = [run(rank, steps) for rank, steps in enumerate(programs)]
    for _ in range(1 + sum(map(len, programs))):
        runs = [each for each in runs if next(each, "ended") is None]
    assert not runs, "the ranks deadlock"
    return calls
