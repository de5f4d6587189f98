"""Writes recordings of threads and processes in format 4, with exact times in milliseconds."""
import contextlib
import itertools

import _otf2
import otf2
from otf2 import GroupType, Paradigm, ParameterType, RegionRole, Type

MS = 1_000_000
SHARED = 1 << 63
UNKNOWN_PID = 1 << 32
ATTRIBUTES = "generation undeferred lock cancelled object timeout holder count cpu".split()


class Thread:
    def __init__(self, process, number):
        self.process, self.define = process, process.define
        self.location = self.define.location(f"thread {number}", group=process.group)
        self.events = process.writer.event_writer_from_location(self.location)
        self.pthread = None

    def values(self, **given):
        return {self.process.attributes[name]: int(value)
                for name, value in given.items() if value} or None

    def region(self, name, line):
        return self.define.region(name, region_role=RegionRole.WRAPPER, paradigm=Paradigm.PTHREAD,
                                  source_file="p.c", begin_line_number=line, end_line_number=line)

    @contextlib.contextmanager
    def inside(self, name, begin, end, line, result=None, **given):
        region = self.region(name, line)
        self.events.enter(int(begin * MS), region, attributes=self.values(**given))
        yield
        self.events.leave(int(end * MS), region, attributes=self.values(**result or {}))

    def call(self, *arguments, **given):
        with self.inside(*arguments, **given):
            pass

    def create(self, time, line=1):
        """Returns the new thread, which has begun."""
        thread = self.process.add_thread()
        thread.pthread = next(self.process.pthreads)
        with self.inside("create: pthread_create", time, time, line):
            self.events.thread_create(int(time * MS), self.process.comm, thread.pthread)
        thread.events.thread_begin(int(time * MS), self.process.comm, thread.pthread)
        return thread

    def end(self, time, at_exit=False):
        self.events.thread_end(int(time * MS), self.process.comm, self.pthread,
                               attributes=self.values(cancelled=at_exit))

    def join(self, begin, end, thread, line=2):
        with self.inside("join: pthread_join", begin, end, line, object=thread.pthread):
            self.events.thread_wait(int(end * MS), self.process.comm, thread.pthread)

    def lock(self, begin, acquired, released, lock=1, line=3, reads=False):
        name = "read lock: pthread_rwlock_rdlock" if reads else "lock: pthread_mutex_lock"
        with self.inside(name, begin, acquired, line, lock=lock):
            self.events.thread_acquire_lock(int(acquired * MS), Paradigm.PTHREAD, lock, 0)
        self.events.thread_release_lock(int(released * MS), Paradigm.PTHREAD, lock, 0)

    def wait(self, begin, end, on=1, line=4, fails=False):
        self.call("wait: pthread_cond_wait", begin, end, line, {"cancelled": fails}, object=on)

    def signal(self, time, on=1, line=5, count=1):
        self.call("signal: pthread_cond_signal", time, time, line, object=on, count=count)

    def barrier(self, begin, end, count, line=6):
        self.call("barrier: pthread_barrier_wait", begin, end, line, object=1, count=count)

    def semaphore(self, time, value, on=1, holder=0):
        self.events.parameter_unsigned_int(int(time * MS), self.process.parameters[7], value,
                                           attributes=self.values(object=on, holder=holder))

    def take(self, begin, end, on=1, line=7):
        self.call("take: sem_wait", begin, end, line, object=on)

    def post(self, time, on=1, line=8):
        self.call("post: sem_post", time, time, line, object=on, count=1)

    def spawn(self, time, pid, line=9):
        self.call("spawn: fork", time, time, line, object=pid)

    def reap(self, begin, end, pid, asks_for=0, line=10):
        self.call("reap: waitpid", begin, end, line, {"object": pid}, object=asks_for)

    def block(self, begin, end, function="read", line=11):
        self.call(f"block: {function}", begin, end, line)

    def preempted(self, time, total):
        """The thread has lacked a core for `total` so far."""
        self.events.metric(int(time * MS), self.process.preemption, int(total * MS))

    def compute(self, begin, end, *stack, period=2):
        """Samples of a stack, outermost first. A frame is "[module!]function[@file:line]"."""
        context = None
        for frame in stack:
            name, _, place = frame.rpartition("@") if "@" in frame else (frame, "", "")
            file, _, line = place.partition(":")
            context = self.define.calling_context(
                self.define.region(name.rpartition("!")[2],
                                   description=name.rpartition("!")[0] or "program",
                                   region_role=RegionRole.FUNCTION,
                                   paradigm=Paradigm.SAMPLING, source_file=file,
                                   begin_line_number=bool(place)),
                self.define.source_code_location(file, int(line)) if place else None, context)
        timer = self.define.interrupt_generator("cpu", period=period * MS, exponent=-9)
        for time in range(int((begin + period / 2) * MS), int(end * MS), period * MS):
            self.events.calling_context_sample(time, context, 1, timer,
                                               attributes=self.values(cpu=period * MS))


class Process:
    def __init__(self, writer, command, host):
        self.writer, self.define = writer, writer.definitions
        self.group = self.define.location_group(
            command, system_tree_parent=self.define.system_tree_node(host))
        self.attributes = {name: self.define.attribute(name, type=Type.UINT64)
                           for name in ATTRIBUTES}
        self.parameters = [self.define.parameter(f"parameter {number}", ParameterType.UINT64)
                           for number in range(8)]
        self.preemption = self.define.metric("preempted", value_type=Type.UINT64)
        self.numbers, self.pthreads = itertools.count(), itertools.count(1)
        self.main = self.add_thread()
        members = [self.main.location]
        self.define.group("all", GroupType.COMM_LOCATIONS, Paradigm.PTHREAD, members=members)
        self.comm = self.define.comm("all threads", self.define.group(
            "threads", GroupType.COMM_GROUP, Paradigm.PTHREAD, members=members))

    def add_thread(self):
        return Thread(self, next(self.numbers))


@contextlib.contextmanager
def process(begin, end, command="program", pid=100, parent=1, execs=False, run="trace",
            host="host", **other_properties):
    """Yields its main thread."""
    properties = {"FORMAT": "4", "RUN": "run", "CLOCK": "clock", "CORES": "2", "PLAIN": "true",
                  "PROCESS": f"{pid} child of {parent} in space", "EXEC": "true" * execs,
                  **other_properties}
    with otf2.writer.open(f"{run}/{command}-{pid}-{begin}", "trace",
                          timer_resolution=1000 * MS) as writer:
        for name, value in properties.items():
            if value:
                _otf2.Archive_SetProperty(writer.handle, f"OTTER_GRAPH::{name}", value, True)
        main = Process(writer, command, host).main
        main.events.program_begin(int(begin * MS), command, [])
        yield main
        main.events.program_end(int(end * MS), 0)


def child(begin, end, command, pid, parent=100, **options):
    with process(begin, end, command, pid, parent, **options):
        pass
