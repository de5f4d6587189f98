"""A recording takes no more of the disk than it may, and the program runs on without it."""
import os
import shutil
import subprocess

import pytest

import ranks
from recording import LIBRARY, PROGRAMS, build, stats_of, warnings_of, with_both_compilers
from tool import HERE, run

MIB = 1 << 20
LIMITED = {"recording-limit", "unfinished-run"}
ON_SCARCE_DISK = ["-g", "-O2", "-rdynamic", "-D_FILE_OFFSET_BITS=64", PROGRAMS / "scarce_disk.c"]
# It kills `record` too, so that the journal stays to be measured.
LOOP = """#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int sink;
static void work(int count) {{
{}
}}
int main(int argc, char **argv) {{
for (int i = 0; i < atoi(argv[1]); i++)
if (fork() == 0) {{ work(atoi(argv[2])); exit(0); }}
while (wait(0) > 0) {{}}
puts("done");
fflush(stdout);
if (argc == 3) kill(0, SIGKILL);
}}"""
IN_TEAM = "#pragma omp parallel\nfor (int i = 0; i < count; i++) {{\n#pragma omp {}\nsink = i;\n}}"
KINDS = {
    "tasks": IN_TEAM.format("task"),
    "dependences": IN_TEAM.format("task depend(inout: sink) if(i % 2)"),
    "locks": IN_TEAM.format("critical"),
    "loops": IN_TEAM.format("for schedule(dynamic) nowait\nfor (int j = 0; j < 3; j++)"),
    "regions": "for (int i = 0; i < count / 8; i++)\n#pragma omp parallel\nsink = i;",
}


def room_taken(folder="trace"):
    files = {path.stat().st_ino: path.stat() for path in (HERE / folder).rglob("*")}
    return sum(max(status.st_blocks * 512, status.st_size) for status in files.values())


def record_killed(*words):
    """Gives the room that the journals take, and that they take together with their archives."""
    assert run("record", *words, status=-9, start_new_session=True).stdout == "done\n"
    journals = room_taken()
    run("record", "--finish", "trace")
    assert not list(HERE.glob("trace/.*")) and not list(HERE.rglob("journal"))
    return journals, journals + room_taken()


@with_both_compilers
@pytest.mark.parametrize("kind", KINDS)
def test_journal_and_archive_together_stay_within_the_limit(compiler, kind):
    _, most = record_killed("--max-size", "2M", build(LOOP.format(KINDS[kind]), compiler), 1, 60000)
    assert MIB < most <= 2 * MIB
    assert warnings_of() == LIMITED


def test_messages_stay_within_the_limit_and_polls_use_none_of_it(monkeypatch):
    monkeypatch.setenv("OTTER_GRAPH_MAX_SIZE", "1m")
    (HERE / "own.c").write_text("""#include <mpi.h>
int main(void) { int data = 0; MPI_Request request; MPI_Init(0, 0);
for (int i = 0; i < 50000; i++) {
MPI_Irecv(&data, 1, MPI_INT, 0, i, MPI_COMM_SELF, &request);
MPI_Ssend(&i, 1, MPI_INT, 0, i, MPI_COMM_SELF);
MPI_Wait(&request, MPI_STATUS_IGNORE); }
return MPI_Finalize(); }""")
    assert "--max-size sets the limit" in ranks.record(1, ranks.build("own.c")).stderr
    assert warnings_of() == LIMITED and stats_of()["messages"] > 1000 and room_taken() < 0.7 * MIB
    monkeypatch.setenv("OTTER_GRAPH_MAX_SIZE", "4 MiB")
    ranks.record(2, ranks.build(PROGRAMS / "ranks.c"), "spin", folder="polls")
    assert warnings_of("polls") == set()


@pytest.mark.parametrize("variable, processes", [("FREE", 1), ("FREE", 6), ("QUOTA", 2)])
def test_the_processes_of_a_run_together_leave_half_of_the_room(variable, processes, monkeypatch):
    monkeypatch.setenv(variable, str(8 * MIB))
    _, most = record_killed(build(LOOP.format(KINDS["tasks"]), "gcc", ON_SCARCE_DISK), processes,
                            60000)
    assert 2 * MIB < most <= 4 * MIB
    assert warnings_of() == LIMITED


def test_processes_that_are_finished_one_by_one_leave_half_of_the_room_too():
    program = build(LOOP.format(KINDS["tasks"]), "gcc", ON_SCARCE_DISK)
    for _ in range(6):
        free = 8 * MIB - (room_taken() if os.path.exists("trace") else 0)
        subprocess.run([program, "1", "60000", "ends"], check=True, capture_output=True,
                       env={**os.environ, "LD_PRELOAD": LIBRARY, "FREE": str(free)})
    assert MIB < room_taken() <= 4 * MIB


def test_half_of_the_free_inodes_are_left(monkeypatch):
    monkeypatch.setenv("FREE_FILES", "200")
    run("record", build(LOOP.format(KINDS["tasks"]), "gcc", ON_SCARCE_DISK), 30, 1, "ends")
    assert 20 < len(list(HERE.glob("trace/**/*"))) <= 100 and "recording-limit" in warnings_of()


def test_a_trace_says_that_there_was_no_room_for_some_processes(monkeypatch):
    monkeypatch.setenv("FREE", str(2 * MIB))
    program = build(LOOP.format(KINDS["tasks"]), "gcc", ON_SCARCE_DISK)
    assert "has reached its limit" in run("record", program, 40, 1, "ends").stderr
    assert {"recording-limit", "recording-gap"} <= warnings_of()
    assert "left no trace" in " ".join(stats_of()["span_caveats"])


@with_both_compilers
@pytest.mark.parametrize("stall", [0, 2 * MIB])
def test_room_is_given_back_at_a_quota_that_cannot_be_read(compiler, stall, monkeypatch):
    """A thread that was held up over its first entry does not take the end back to that."""
    monkeypatch.setenv("STALL_UNTIL", str(stall))
    monkeypatch.setenv("HIDDEN_QUOTA", str(4 * MIB))
    journal, most = record_killed(build(LOOP.format(KINDS["tasks"]), compiler, ON_SCARCE_DISK), 1,
                                  200000)
    assert journal < MIB and most < 2.2 * MIB
    assert warnings_of() == LIMITED and stats_of()["tasks"] > 3000
    assert "gave back" in run("validate", "trace").stdout


def test_a_preloaded_recorder_takes_its_limit_from_the_environment():
    done = subprocess.run([build(PROGRAMS / "many.c", "gcc"), "50000", "0"], check=True, text=True,
                          env={**os.environ, "LD_PRELOAD": LIBRARY, "OTTER_GRAPH_MAX_SIZE": "0.5M"},
                          capture_output=True)
    assert done.stdout == "done\n" and "at its limit" in done.stderr
    assert "limit of 524,288 bytes" in run("validate", "trace").stdout


def test_a_size_that_is_none_is_refused_before_the_program_starts():
    for size in ("0", "2", "100K", "-1G", "2X", "2GG", "M", "1e9", "99999999T"):
        done = run("record", "--max-size", size, "echo", "started", status=2)
        assert done.stdout == "" and "such as 500M" in done.stderr
    for size in ("300000", "256k", "2GB", "1.5GiB"):
        assert run("record", f"--max-size={size}", shutil.which("echo"), "ok").stdout == "ok\n"
