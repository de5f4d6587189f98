"""Writes small archives as other tracers do. Times are in milliseconds."""
import contextlib

import otf2
from otf2 import GroupType, LocationType, Paradigm, ParameterType, RegionRole, Type

MS = 1_000_000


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
