"""What the recorder writes for pthreads, and that their programs behave as they do alone."""
import collections
import os
import pathlib
import re
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

import ranks
from recording import PROGRAMS, build, marked, printed, with_both_compilers
from tool import run

SOURCE = PROGRAMS / "pthreads.c"
MS = 1_000_000
SHARED_OBJECT = 1 << 63


@dataclass
class Call:
    """A call of libc, with the attributes of its beginning and its end."""
    name: str
    thread: int
    start: int
    end: int = 0
    attributes: dict = field(default_factory=dict)

    @property
    def has_succeeded(self):
        return "cancelled" not in self.attributes


Event = collections.namedtuple("Event", "kind thread time text attributes")
Hold = collections.namedtuple("Hold", "lock thread start end")


class Archive:
    """Reading one checks that its calls nest, and that acquisitions and releases are paired."""

    def __init__(self, anchor):
        def print_archive(*options):
            return subprocess.run(["otf2-print", *options, anchor], capture_output=True, text=True,
                                  check=True).stdout

        self.lines = {int(number): int(line) for number, line in re.findall(
            r'^REGION +(\d+) .*pthreads\.c" <\d+>, Begin: (\d+)', print_archive("-G"), re.M)}
        self.events = [
            Event(kind, int(thread), int(time), text,
                  {key: int(value) for key, value in re.findall(r'\("(\w+)" <\d+>; \w+; (\d+)\)',
                                                                text)})
            for kind, thread, time, text in re.findall(
                r"^([A-Z_0-9]+) +(\d+) +(\d+) +(.*(?:\n +ADDITIONAL.*)?)", print_archive(), re.M)]
        self.calls, self.holds = [], []
        stacks, held = collections.defaultdict(list), {}
        for event in self.events:
            if event.kind == "ENTER":
                name = re.search(r'Region: "(?:[\w ]+: )?(\S*?)[ "]', event.text)[1]
                stacks[event.thread].append(Call(name, event.thread, event.time,
                                                 attributes=dict(event.attributes)))
                self.calls.append(stacks[event.thread][-1])
            elif event.kind == "LEAVE":
                call = stacks[event.thread].pop()
                call.end = event.time
                call.attributes.update(event.attributes)
            elif event.kind.endswith("_LOCK"):
                key = (int(re.search(r"Lock: (\d+)", event.text)[1]), event.thread)
                assert (key in held) == (event.kind == "THREAD_RELEASE_LOCK"), event
                if key in held:
                    self.holds.append(Hold(*key, held.pop(key), event.time))
                else:
                    held[key] = event.time
        assert not held and not any(stacks.values())

    def named(self, *names):
        return [call for call in self.calls if call.name in names]

    def names(self):
        return {call.name for call in self.calls}

    def parameters(self, name):
        return [(int(re.search(r"Value: (\d+)", event.text)[1]), event.attributes)
                for event in self.events if f'Parameter: "{name}"' in event.text]

    def uncontended(self, mark):
        """The count and the held time of the marked line."""
        rows = [(count, attributes["held"]) for count, attributes in self.parameters("uncontended")
                if [self.lines.get(attributes["region"])] == marked(SOURCE, mark)]
        return sum(count for count, _ in rows), sum(held for _, held in rows)

    def blocked(self, thread):
        return max((event.attributes.get("blocked", 0) for event in self.events
                    if event.thread == thread), default=0)

    def assert_holds_exclude_each_other(self):
        holds = sorted(self.holds, key=lambda hold: (hold.lock, hold.start, hold.end))
        assert all(a.lock != b.lock or a.end <= b.start for a, b in zip(holds, holds[1:]))


def archives():
    return [Archive(anchor) for anchor in sorted(pathlib.Path("trace").rglob("*.otf2"))]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("pthreads") / "pthreads"
    subprocess.run(["gcc", "-g", "-O2", "-pthread", "-Wl,-z,now", SOURCE, "-o", path], check=True)
    return path


@pytest.fixture
def record(program):
    def record_case(case):
        run("record", program, case)
        run("validate", "--strict", "trace")
        [archive] = archives()
        return archive
    return record_case


CREATE_AND_JOIN = {"pthread_create", "pthread_join"}


def test_calls_that_need_not_wait_are_only_counted(record):
    archive = record("uncontended")
    assert archive.names() == CREATE_AND_JOIN and not archive.parameters("semaphore")
    assert archive.uncontended("OFTEN")[0] == 1_000_000
    count, held = archive.uncontended("SLOW")
    assert count == 10 and held >= 20 * MS


def test_a_holder_writes_its_acquisition_when_somebody_has_waited(record):
    archive = record("late")
    first, second = sorted(archive.holds, key=lambda hold: hold.start)
    [wait] = [call for call in archive.named("pthread_mutex_lock") if call.thread == 1]
    assert (first.thread, second.thread) == (0, 1) and wait.attributes["holder"] == 1
    assert first.start <= wait.start - 30 * MS and first.end <= wait.end == second.start
    assert archive.uncontended("LATE") == (0, 0)


def test_a_late_acquisition_has_the_line_of_the_user_without_inlining():
    pathlib.Path("program.cc").write_text("""#include <mutex>
#include <thread>
std::mutex mutex;
int main() {
std::lock_guard<std::mutex> held(mutex);
std::thread([] {}).join(); }""")
    run("record", build("program.cc", "g++", ["-g", "-O0"]))
    assert re.search(r'^REGION .*pthread_mutex_lock.*program\.cc" <\d+>, Begin: 5,',
                     printed("-G"), re.M)


def test_a_lock_is_only_counted_again_once_it_is_quiet(record):
    archive = record("one_collision")
    assert 100 < len(archive.holds) < 10_000
    assert archive.uncontended("OFTEN")[0] + len(archive.holds) == 1_000_002


def test_a_wait_that_times_out_is_cancelled(record):
    waits = [call for call in record("timeouts").calls if call.thread == 1]
    assert [call.name for call in waits] == [
        "pthread_mutex_timedlock", "pthread_mutex_clocklock", "pthread_rwlock_timedrdlock",
        "pthread_rwlock_clockwrlock", "sem_timedwait", "pthread_cond_timedwait"]
    assert all(call.attributes["timeout"] and not call.has_succeeded for call in waits)


def test_a_call_that_is_refused_leaves_no_wait_and_no_thread(record):
    archive = record("errors")
    assert len(archive.named(*CREATE_AND_JOIN)) == 2
    assert all(call.has_succeeded for call in archive.calls)


@pytest.mark.parametrize("case, holds", [("robust", 1), ("recursive", 2), ("handed_over", 0)])
def test_each_kind_of_mutex_is_held_as_often_as_it_excludes(record, case, holds):
    archive = record(case)
    assert len(archive.holds) == holds
    archive.assert_holds_exclude_each_other()


def test_readers_wait_for_a_writer(record):
    archive = record("readers")
    [writer] = [hold for hold in archive.holds if hold.thread == 0]
    waits = archive.named("pthread_rwlock_rdlock")
    assert len(waits) == 2 and all(writer.start < call.start < writer.end <= call.end
                                   for call in waits)


def test_polling_with_trylock_is_a_wait_and_takes_little_room(record):
    archive = record("polling")
    assert 0 < len(archive.named("pthread_mutex_trylock")) < 10_000
    assert {hold.thread for hold in archive.holds} == {0, 1}


def test_work_between_tries_is_no_wait(record):
    assert "pthread_mutex_trylock" not in record("working").names()


def test_a_cancelled_thread_leaves_its_wait_and_ends(record):
    archive = record("cancelled")
    waits = archive.named("pthread_cond_wait", "sem_wait")
    assert len(waits) == 2 and not any(call.has_succeeded for call in waits)
    assert all(wait.end <= join.end for wait, join in zip(waits, archive.named("pthread_join")))


def test_a_jump_out_of_a_wait_ends_it(record):
    [wait] = record("jumped_out").named("sem_wait")
    assert not wait.has_succeeded


@pytest.mark.parametrize("case, pairs", [
    ("wakes", [("pthread_cond_wait", "pthread_cond_broadcast"), ("sem_wait", "sem_post"),
               ("pthread_cond_wait", "pthread_cond_signal"), ("futex_wait", "futex_wake")]),
    ("c11", [("cnd_wait", "cnd_signal")]),
    ("once", [("pthread_once", "pthread_once")]),
    ("small_stack", [("pthread_cond_wait", "pthread_cond_signal")])])
def test_a_signal_lies_within_the_wait_that_it_ends(record, case, pairs):
    archive = record(case)
    for wait_name, signal_name in pairs:
        [signal] = [call for call in archive.named(signal_name) if call.thread == 0]
        [wait] = [call for call in archive.named(wait_name) if call.thread
                  and call.attributes["object"] == signal.attributes["object"]]
        assert wait.start < signal.start < wait.end and wait.has_succeeded


def test_short_threads_share_files(record):
    archive = record("many_threads")
    assert len(archive.named("pthread_create")) == 2000
    joined = [call.attributes["object"] for call in archive.named("pthread_join")]
    assert joined == list(range(1, 2000, 2))
    assert len({event.thread for event in archive.events}) < 100


def test_a_thread_may_outlive_the_main_one_and_lasts_through_its_destructors(record):
    archive = record("main_exits")
    assert [call.name for call in archive.calls if call.thread] == ["pthread_join", "sem_post"]


def test_a_thread_that_sleeps_at_exit_has_its_counts_and_its_sleep(record):
    archive = record("still_running")
    assert archive.uncontended("OFTEN")[0] == 1_000_000
    assert archive.blocked(1) > 0


def test_a_signal_handler_may_post_at_any_moment(record):
    archive = record("handlers")
    assert archive.named("sem_post") and archive.parameters("semaphore")


@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_threads_may_allocate_and_fork_with_locks_held(program, allocator):
    done = run("record", program, "forks", env={
        **os.environ, "LD_PRELOAD": allocator,
        "MALLOC_CONF": "narenas:1,tcache:false,background_thread:true"})
    assert "cannot be preloaded" not in done.stderr
    run("validate", "--strict", "trace")


def test_a_child_that_skips_the_handlers_of_fork_writes_nothing_into_its_parent(program):
    run("record", program, "raw_children")
    assert not Archive("trace/pthreads/trace.otf2").named("sem_post")


def test_processes_agree_on_the_names_of_shared_objects(program):
    run("record", program, "shared")
    parent, child = archives()
    made = [attributes["object"] for _, attributes in parent.parameters("semaphore")]
    assert len(set(made)) == 2 and min(made) >= SHARED_OBJECT and not child.parameters("semaphore")
    assert [call.attributes["object"] for call in child.named("sem_post")] == made
    assert [call.attributes["object"] for call in parent.named("sem_wait")] == made
    locks = [call.attributes["object"] for each in (parent, child)
             for call in each.named("pthread_mutex_lock")]
    assert len(locks) == 2 and locks[0] == locks[1] >= SHARED_OBJECT


@pytest.mark.parametrize("sanitizer", ["thread", "address"])
@with_both_compilers
def test_a_sanitizer_finds_nothing_in_the_recorder(compiler, sanitizer):
    subprocess.run([compiler, f"-fsanitize={sanitizer}", SOURCE, "-o", "program"], check=True)
    for case in ["collide", "cancelled", "many_threads"]:
        assert "Sanitizer" not in run("record", "-o", case, "./program", case).stderr


def test_the_locks_of_python_write_nothing_until_a_thread_waits():
    run("record", sys.executable, "-S", "-c", """import threading
lock = threading.Lock()
for _ in range(20000):
    with lock, threading.Lock(): pass
thread = threading.Thread(target=lock.acquire)
thread.start()
thread.join()""")
    [archive] = archives()
    assert archive.named("pthread_create") and len(archive.calls) < 1000


def libc_calls(archive):
    return {name for name in archive.names() if re.match("pthread_|sem_|futex_", name)}


@with_both_compilers
def test_the_openmp_runtimes_leave_nothing_of_their_own(compiler):
    run("record", build("""#include <semaphore.h>
#include <unistd.h>
sem_t done;
int main(void) { sem_init(&done, 0, 0);
for (int i = 0; i < 20; i++, usleep(1000)) {
#pragma omp parallel
usleep(100);
}
#pragma omp parallel
sem_post(&done);
}""", compiler), env={**os.environ, "KMP_BLOCKTIME": "0"})
    [archive] = archives()
    assert libc_calls(archive) == {"sem_post"} and len(archive.named("sem_post")) == 3
    assert not archive.parameters("uncontended")
    assert len({event.thread for event in archive.events}) == 3


@pytest.mark.parametrize("family", ["openmpi", "mpich"])
def test_mpi_leaves_nothing_of_its_own_and_its_callbacks_are_recorded(family):
    pathlib.Path("program.c").write_text("""#include <mpi.h>
#include <semaphore.h>
sem_t called;
static int forget(MPI_Comm comm, int key, void *value, void *state) {
return sem_post(&called) != 0; }
int main(void) { int level, key, sum = 1; MPI_Comm copy;
sem_init(&called, 0, 0);
MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &level);
MPI_Comm_dup(MPI_COMM_WORLD, &copy);
MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, 0);
MPI_Comm_set_attr(copy, key, 0);
MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, copy);
MPI_Comm_free(&copy);
return MPI_Finalize(); }""")
    ranks.record(2, ranks.build("program.c", compiler=f"mpicc.{family}"),
                 launcher=f"mpirun.{family}")
    assert [(libc_calls(archive), archive.parameters("uncontended"),
             {event.thread for event in archive.events})
            for archive in archives()] == [({"sem_post"}, [], {0})] * 2
