"""Writes archives with samples of call stacks, as Score-P does. A sample is a millisecond."""
from otf2 import Base, CollectiveOp, InterruptGeneratorMode, Paradigm, RegionRole

from archives import MS, written_by


class Sampler:
    def __init__(self, archive, period_ms):
        self.define = archive.define
        self.period_ms = period_ms
        self.contexts = {}
        self.timer = self.define.interrupt_generator(
            "timer", InterruptGeneratorMode.TIME, Base.DECIMAL, -3, period_ms)

    def context(self, stack):
        """A frame is a name, or a name and a line."""
        context = None
        for frame in stack:
            if (context, frame) not in self.contexts:
                name, line = frame if isinstance(frame, tuple) else (frame, 1)
                region = self.define.region(name, region_role=RegionRole.FUNCTION,
                                            paradigm=Paradigm.SAMPLING)
                self.contexts[context, frame] = self.define.calling_context(
                    region, self.define.source_code_location("app.c", line), context)
            context = self.contexts[context, frame]
        return context

    def run(self, thread, now, stacks):
        """`stacks` has the milliseconds of each. Returns the time at the end."""
        for stack, length in stacks.items():
            context = self.context(stack)
            for time in range(now + self.period_ms, now + length + 1, self.period_ms):
                thread.events.calling_context_sample(time * MS, context, 1, self.timer)
            now += length
        return now


def write_samples(*ranks, folder="trace", period_ms=1):
    """Each rank is a list of rounds, and each round ends in a barrier of all ranks."""
    with written_by("Score-P 8.4", folder) as archive:
        sampler = Sampler(archive, period_ms)
        threads = [archive.location("Master thread", f"MPI Rank {i}") for i in range(len(ranks))]
        world = archive.comm_of(*threads)
        init, barrier, finalize = (archive.define.region(f"MPI_{name}", paradigm=Paradigm.MPI)
                                   for name in ("Init", "Barrier", "Finalize"))
        now = 0
        for thread in threads:
            thread.events.enter(0, init)
            thread.events.leave(0, init)
        for works in zip(*ranks):
            ends = [sampler.run(thread, now, work) for thread, work in zip(threads, works)]
            now = max(ends)
            for thread, end in zip(threads, ends):
                thread.events.enter(end * MS, barrier)
                thread.events.mpi_collective_begin(end * MS)
                thread.events.mpi_collective_end(now * MS, CollectiveOp.BARRIER, world, 0xFFFFFFFF,
                                                 0, 0)
                thread.events.leave(now * MS, barrier)
        for thread in threads:
            thread.events.enter(now * MS, finalize)
            thread.events.leave(now * MS, finalize)
    return folder


def write_solver(folder="trace"):
    """Rank 0 reads alone. Then, three times, rank 1 solves for a little longer than rank 0
    smooths."""
    smooth = {("main", "step", "smooth"): 39}
    solve = {("main", ("step", 5), "solve"): 20, ("main", ("step", 6), "solve"): 10,
             ("main", "step", "solve", "dot"): 10}
    return write_samples([{("main", "read"): 50}, *[smooth] * 3], [{}, *[solve] * 3], folder=folder)


HARD_NAMES = ["a;b", "two\nlines", "\x1b[31mred", "</script><img src=x onerror=alert(1)>", "step 2",
              "std::map<int, int>::operator[](int const&)", "Größe"]


def write_hard_names(folder="trace"):
    return write_samples([{("main", name): 30 for name in HARD_NAMES}], folder=folder)
