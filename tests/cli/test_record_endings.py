"""However a run ends, it leaves a trace that says where it stopped."""
import contextlib
import os
import random
import resource
import select
import shutil
import signal
import subprocess

import pytest

from recording import (LIBRARY, PROGRAMS, WAKEFUL, build, marked, printed, stats_of, warnings_of,
                       with_both_compilers)
from tool import (AS_USER, COMMAND, HERE, PROJECT, graph_of, nodes, run, wait_until)

JOURNAL = PROJECT / "tests" / "recordings" / "format-2-journal"
# How it ends, its status, and the words for that inside a task and after the parallel region.
ENDINGS = [
    ("exit", 3, "exited inside", None), ("_exit", 3, "exited inside", None),
    ("quick_exit", 3, "exited inside", None), ("handled", 42, "exited inside", None),
    ("exec", 3, "called exec inside", None), ("failed-exec", -9, "was killed", "was killed"),
    ("abort", -6, "signal 6", "signal 6"), ("crash", -11, "signal 11", "signal 11"),
    ("interrupt", -2, "signal 2", "signal 2"), ("terminate", -15, "signal 15", "signal 15"),
    ("kill", -9, "was killed", "was killed")]


def without_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@with_both_compilers
def test_every_ending_leaves_a_trace(compiler):
    program = build(PROGRAMS / "endings.c", compiler)
    [last] = marked(PROGRAMS / "endings.c", "LAST")
    for how, status, *causes in ENDINGS:
        for place, cause in zip([["inside"], []], causes):
            run("record", program, how, *place, status=status, start_new_session=True,
                preexec_fn=without_core)
            stats = stats_of()
            assert stats["tasks"] == 10 + 10 * (how == "exec")
            assert warnings_of() == ({"unfinished-run"} if cause else set())
            assert not cause or cause in run("validate", "trace").stdout
            assert bool(place) == any(thread["place"].endswith(f"endings.c:{last}")
                                      for thread in stats.get("unfinished", []))
            assert "THREAD_TASK_COMPLETE" in printed(trace="trace/program")
            assert not list(HERE.rglob("journal"))
            shutil.rmtree("trace")


@contextlib.contextmanager
def deadlock(compiler):
    """Kills the whole job at its end."""
    job = subprocess.Popen([COMMAND, "record", build(PROGRAMS / "deadlock.c", compiler)],
                           stdout=subprocess.PIPE, start_new_session=True,
                           env={**os.environ, **WAKEFUL})
    try:
        assert select.select([job.stdout], [], [], 60)[0] and job.stdout.readline() == b"stuck\n"
        wait_until(lambda: sorted(thread["state"] for thread in stats_of()["unfinished"]) == [
            "barrier", "lock", "lock", "taskwait"])
        yield
    finally:
        os.killpg(job.pid, signal.SIGKILL)
        job.communicate()


def check_deadlock(trace, has_program=True):
    def place(mark):
        return f"deadlock.c:{marked(PROGRAMS / 'deadlock.c', mark)[0]}"

    stats = stats_of(trace)
    first, second = [thread for thread in stats["unfinished"] if thread["state"] == "lock"]
    assert (first["waits_for"], second["waits_for"]) == (second["task"], first["task"])
    if has_program:
        assert first["place"].endswith(place("SECOND"))
        assert first["message"].endswith(f"on thread {second['thread']} since {place('FIRST')}")
    assert stats["unfinished"][0]["place"].endswith(place("WAIT"))
    [successor] = stats["waiting"]
    assert successor["state"] == "dependences" and successor["place"].endswith(place("SUCCESSOR"))
    assert stats["barriers"] == 0
    assert "a lower bound: the run was cut short" in stats["span_caveats"]


@with_both_compilers
def test_a_deadlock_is_readable_while_it_lasts_and_after_a_kill(compiler):
    with deadlock(compiler):
        check_deadlock("trace")
        assert "is still running" in run("validate", "trace").stdout
        assert "still running" in run("record", "--finish", "trace", status=2).stderr
        assert os.listdir("trace/program") == ["journal"]
    wait_until(lambda: "was killed" in run("validate", "trace").stdout)
    assert sorted(os.listdir("trace/program")) == ["trace", "trace.def", "trace.otf2"]
    check_deadlock("trace")
    assert "for a lock held by task" in " ".join(run("stats", "trace").stdout.split())
    assert "for a lock held by task" in run("trace", "-T", "html").stdout
    stopped = nodes(graph_of("trace"), stopped=True)
    assert sorted(node["kind"] for node in stopped) == ["parallel_end", "task", "task", "taskwait"]
    assert "stopped here" in run("trace", "--collapse", "-T", "svg").stdout


@pytest.mark.parametrize("version", [2, 3])
def test_journals_of_every_format_still_open(version):
    """They are of another host, whose locks prove nothing here, so they get no archive until that
    is asked for. Their programs are away, so they stay even then."""
    shutil.copytree(JOURNAL.with_name(f"format-{version}-journal"), "run")
    check_deadlock("run", False)
    check_deadlock(shutil.make_archive("packed", "gztar", "run"), False)
    assert os.listdir("run") == ["journal"]
    assert "the journal is kept" in run("record", "--finish", "run").stderr
    assert sorted(os.listdir("run")) == ["journal", "trace", "trace.def", "trace.otf2"]
    check_deadlock("run", False)
    shutil.rmtree("run/journal")
    check_deadlock("run", False)


def test_a_journal_of_format_4_still_opens():
    shutil.copytree(JOURNAL.with_name("format-4-journal"), "run")
    stats = stats_of("run")
    assert stats["deadlock"] and [each["thread"] for each in stats["cycle"]] == [0, 1]
    assert (stats["samples"], stats["barriers"]) == (15, 1)
    assert stats["thread_time"]["condition_wait_ns"] == 88803330


def test_a_journal_that_cannot_be_written_to_is_read_in_scratch(monkeypatch):
    run("record", build(PROGRAMS / "endings.c"), "kill", status=-9, start_new_session=True)
    subprocess.run(["chmod", "-R", "a-w", "trace"], check=True)
    monkeypatch.setenv("TMPDIR", "absent")
    assert "set TMPDIR" in run("stats", "trace", prefix=AS_USER, status=2).stderr
    os.mkdir("absent")
    run("stats", "trace", "--expect-tasks", 10, prefix=AS_USER)
    assert os.listdir("absent") == [] and os.listdir("trace/program") == ["journal"]
    subprocess.run(["chmod", "-R", "u+w", "trace"], check=True)


def test_commands_may_finish_one_journal_at_once():
    run("record", build(PROGRAMS / "endings.c"), "kill", status=-9, start_new_session=True)
    readers = [subprocess.Popen([COMMAND, "stats", "trace", "--expect-tasks", "10"],
                                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
               for _ in range(4)]
    assert [reader.wait() for reader in readers] == [0] * 4


def test_a_damaged_journal_is_an_error_and_is_kept():
    shutil.copytree(JOURNAL, "run")
    head = HERE / "run" / "journal" / "head"
    whole = head.read_bytes()
    head.write_bytes(whole[:24] + b"\x09" + whole[25:])
    assert "unsupported-trace" in run("validate", "run", status=1).stdout
    head.write_bytes(whole[:100])
    assert "journal is damaged" in run("validate", "run", status=1).stdout
    head.write_bytes(whole)
    (head.parent / "sites").write_bytes(b"")
    assert "journal is damaged" in run("record", "--finish", "run", status=2).stderr
    assert os.listdir("run") == ["journal"] and not (head.parent / "archive").exists()


def test_random_damage_to_a_journal_breaks_no_command():
    dice = random.Random(1)
    for _ in range(40):
        shutil.rmtree("run", ignore_errors=True)
        shutil.copytree(JOURNAL.with_name(f"format-{dice.choice([2, 3, 4])}-journal"), "run")
        file = dice.choice(sorted((HERE / "run" / "journal").iterdir()))
        content = bytearray(file.read_bytes())
        for _ in range(3):
            content[dice.randrange(len(content.rstrip(b"\0")))] = dice.randrange(24)
        file.write_bytes(content)
        done = subprocess.run([COMMAND, "stats", "run", "--recover"], capture_output=True)
        assert done.returncode in (0, 1) and b"internal-error" not in done.stderr


@with_both_compilers
def test_no_room_ends_the_recording_and_keeps_what_there_is(compiler):
    done = run("record", build(PROGRAMS / "many.c", compiler), 200000, 0,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300000, 300000)))
    assert done.stdout == "done\n" and "recorded" not in done.stderr
    assert warnings_of() == {"unfinished-run"} and 5000 < stats_of()["tasks"] < 200000
    assert "File too large" in run("validate", "trace").stdout


@with_both_compilers
def test_forked_children_are_processes_of_the_run(compiler):
    run("record", build("""#include <sys/wait.h>
#include <unistd.h>
volatile int sink;
static void work(int tasks) {
#pragma omp parallel num_threads(1)
for (int i = 0; i < tasks; i++) {
#pragma omp task
sink = i;
} }
int main(void) {
work(1);
for (int i = 0; i < 2; i++)
if (fork() == 0) { work(10); _exit(0); }
while (wait(0) > 0) {}
if (vfork() == 0) _exit(0);
work(2);
}""", compiler))
    assert warnings_of() == set()
    assert [process["tasks"] for process in stats_of()["processes"]] == [3, 10, 10]
    assert len({node["process"] for node in nodes(graph_of("trace"))}) == 3
    run("diff", "trace", "trace")
    assert run("trace", "-d", "out").stderr == "3 converted, 0 failed\n"


PAUSE = """#include <omp.h>
#include <unistd.h>
static void work(void) {
#pragma omp parallel
#pragma omp single
#pragma omp task
usleep(1);
}
int main(void) {
usleep(200000);
work();
const int failure = omp_pause_resource_all(omp_pause_hard);
work();
return failure;
}"""


@with_both_compilers
def test_the_whole_run_is_recorded(compiler):
    run("record", build(PAUSE, compiler))
    stats = stats_of()
    assert warnings_of() == set() and stats["tasks"] == 2 and stats["span_ns"] >= 200e6


def test_library_alone_records_the_whole_run_too():
    subprocess.run([build(PAUSE)], check=True, env={**os.environ, "OMP_TOOL_LIBRARIES": LIBRARY})
    stats = stats_of()
    assert warnings_of() == set() and stats["tasks"] == 2 and stats["span_ns"] >= 180e6


def test_a_hard_pause_that_passes_the_recorder_by_ends_the_trace():
    source = "#include <dlfcn.h>\n" + PAUSE.replace(
        "omp_pause_resource_all(", '((int (*)(int))dlsym(0, "omp_pause_resource_all"))(')
    subprocess.run([build(source)], check=True, env={**os.environ, "OMP_TOOL_LIBRARIES": LIBRARY})
    assert "hard pause" in run("validate", "trace").stdout
