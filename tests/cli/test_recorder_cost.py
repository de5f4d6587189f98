"""The recorder's own time is named, and is no part of a gain or of a function."""
import pathlib
import platform
import re

import pytest

from recording import build, stats_of
from tool import run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 is sampled")

LOCKS = """int main(void) {
volatile long sum = 0;
#pragma omp parallel for num_threads(1) schedule(static)
for (long i = 0; i < 1000000; i++) {
#pragma omp critical
sum += i;
}
}"""
POLLS = """#include <pthread.h>
#include <time.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *try(void *unused) {
while (clock() < CLOCKS_PER_SEC * 3 / 10)
  for (int i = 0; i < 100000; i++) (void)!pthread_mutex_trylock(&lock);
return unused;
}
int main(void) {
pthread_t thread;
pthread_mutex_lock(&lock);
pthread_create(&thread, 0, try, 0);
return pthread_join(thread, 0);
}"""


def note_of(stats):
    return next((note for note in stats["notes"] if "recorder itself" in note), None)


def state_cost(share):
    """Rewrites the trace so that this share of the elapsed time was the recorder's."""
    [anchor] = pathlib.Path("trace").rglob("*.otf2")
    ns = int(share * stats_of()["elapsed_ns"])
    anchor.write_bytes(re.sub(rb"\d+ on all threads, \d+ on one",
                              b"%d on all threads, %d on one" % (ns, ns), anchor.read_bytes()))
    return ns


def test_time_in_the_recorder_is_measured_and_is_no_functions():
    run("record", build(LOCKS, "gcc"))
    stats = stats_of()
    in_functions = sum(row["self_ns"] for row in stats.get("functions", []))
    assert stats["elapsed_ns"] >= stats["recorder_ns"] > in_functions


def test_over_a_tenth_of_the_run_is_said_and_taken_off_the_gains():
    """The lock must be held for most of the run, or noise decides whether it is a finding."""
    held = LOCKS.replace("sum += i;", "for (int j = 0; j < 100; j++) sum += sum / 7 + j;")
    run("record", build(held.replace("long sum", "unsigned long sum"), "gcc"))
    gains = {}
    for share in 0, 0.09, 0.5:
        ns = state_cost(share)
        stats = stats_of("trace", "--threads", "4")
        assert (note_of(stats) is None) == (share < 0.1)
        gains[share] = sum(each["gain_ns"] for each in stats["findings"]
                           if each["kind"] == "lock-contention")
    assert "50% of the run" in note_of(stats) and stats["recorder_ns"] == ns
    assert "recorder_ns" not in stats_of("trace", "--from", "1ms")
    if not gains[0] and stats["thread_time"]["preempted_ns"] > stats["elapsed_ns"] / 4:
        pytest.skip("on this busy machine, the lack of cores outweighs the lock")
    assert gains[0.5] < gains[0] * 0.9


def test_without_samples_the_events_give_an_estimate():
    run("record", "--sample-rate", "0", build(LOCKS, "gcc"))
    events = int(re.search(r"([\d,]+) events", run("validate", "trace").stdout)[1].replace(",", ""))
    stats = stats_of()
    assert stats["recorder_ns"] == min(50 * events, stats["elapsed_ns"])
    assert stats["recorder_ns"] <= stats["elapsed_ns"] / 10 or "of events" in note_of(stats)


def test_a_thread_that_polls_loses_nothing_to_the_recorder():
    run("record", build(POLLS, "gcc"))
    assert "recorder_ns" not in stats_of()
