"""Collectives in which only some ranks exchange data, in traces with exact times."""
import random

import pytest

import journals
from archives import MS
from recording import stats_of
from test_analysers import assert_same, spare_mpi_its_leaks  # noqa: F401
from timed_ranks import timed_ranks
from tool import graph_of

ALLTOALLV, NO_ROOT = 9, 0xFFFFFFFF
UPPER_BOUND = "an upper bound: the trace does not say which ranks exchange data"


def write_exchanges(steps, works):
    """In each step a rank works, and then waits just for its sources. Returns when each ends, and
    how long it waits for each other."""
    size = len(works[0])
    threads = [journals.rank(number, size).add(1, "sizes", 0, 0) for number in range(size)]
    now = [1] * size
    waits = [[0] * size for _ in range(size)]
    for sources, work in zip(steps, works):
        starts = [time + length for time, length in zip(now, work)]
        for own, thread in enumerate(threads):
            last = max(sources[own] | {own}, key=starts.__getitem__)
            now[own] = starts[last]
            waits[own][last] += now[own] - starts[own]
            thread.add(starts[own], "enter", "MPI_Alltoallv")
            for source in sorted(sources[own]):
                thread.add(starts[own], "sources", source, 1)
            sent = sum(own in each for each in sources)
            thread.add(starts[own], "sizes", sent << 20,
                       len(sources[own]) << 20)
            thread.add(starts[own], "collective", 0, 0, NO_ROOT, ALLTOALLV)
            thread.add(now[own], "leave", 0)
    for own, thread in enumerate(threads):
        journals.write([thread.add(now[own], "thread_end")], end=now[own], ending=journals.EXITED,
                       place=(own, size))
    return now, waits


def random_sources(dice, size):
    """Anything, groups that exchange among themselves, or nearly all with all."""
    shape = dice.randrange(3)
    if shape == 0:
        return [set(dice.sample(range(size), dice.randrange(4))) for _ in range(size)]
    if shape == 1:
        groups = [dice.randrange(3) for _ in range(size)]
        return [{other for other in range(size) if groups[other] == group} for group in groups]
    return [set(range(size)) - {dice.randrange(3 * size)} for _ in range(size)]


@pytest.mark.parametrize("seed", range(8))
def test_each_rank_waits_for_its_sources_and_no_other(seed):
    dice = random.Random(seed)
    size = dice.randrange(3, 9)
    steps = [random_sources(dice, size) for _ in range(12)]
    ends, waits = write_exchanges(steps, [dice.sample(range(1, 1000), size) for _ in steps])
    stats = stats_of()
    assert [each["span_ns"] / MS + 1 for each in stats["processes"]] == ends
    assert [each["wait_ns"] / MS for each in stats["processes"]] == list(map(sum, waits))
    assert [each.get("waits_for_ns", 0) / MS for each in stats["processes"]] == \
        list(map(max, waits))
    assert stats["span_ns"] <= stats["elapsed_ns"] and stats["span_caveats"] == []
    if seed == 0:
        assert_same(3, "stats", "trace", "--json")


@pytest.mark.parametrize("groups", [1, 4])
def test_ranks_that_all_exchange_have_two_edges_each(groups):
    size = 32
    write_exchanges([[set(range(own % groups, size, groups)) - {own} for own in range(size)]],
                    [range(1, size + 1)])
    kinds = [values["kind"] for *_, values in graph_of("trace", "--plain").edges(data=True)]
    assert (kinds.count("arrive"), kinds.count("collective")) == (size, size)


@pytest.mark.parametrize("name, size, span, has_caveat", [
    ("Bcast", 0, 300, False), ("Alltoallv", 0, 300, False), ("Allreduce", 0, 300, False),
    ("Bcast", 8, 600, False), ("Alltoallv", 8, 600, True), ("Barrier", 0, 600, False)])
def test_a_total_of_0_from_scorep_orders_nothing(name, size, span, has_caveat):
    with timed_ranks(2) as (late, early):
        end = span - 300
        late.collective(name, 300, 300, root=0, sent=size, received=size)
        early.collective(name, 0, end, root=0, sent=size, received=size).work_until(end + 300)
    stats = stats_of()
    assert stats["span_ns"] == stats["elapsed_ns"] == span * MS
    assert (UPPER_BOUND in str(stats["span_caveats"])) == has_caveat
