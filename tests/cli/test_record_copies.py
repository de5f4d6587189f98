"""Reading a killed job's folder destroys nothing, however badly it was copied."""
import os
import shutil
import subprocess

import pytest

import ranks
from recording import PROGRAMS, build, marked, stats_of, warnings_of
from tool import HERE, PROJECT, TRACES, run

SOURCE = """#include <signal.h>
volatile int sink;
int main(int argc, char **argv) {
#pragma omp parallel num_threads(2)
for (int i = 0; i < 5000; i++) {
#pragma omp task if(0)
sink = i;
}
if (argc > 1) kill(0, SIGKILL);
}"""
JOURNAL = HERE / "copy" / "program" / "journal"


def record_killed(*flags):
    run("record", build(SOURCE, "gcc", ["-g", *flags]), "kill", status=-9, start_new_session=True)


def files_of(folder):
    return {path: path.read_bytes() for path in (HERE / folder).rglob("*") if path.is_file()}


def task_names(trace="trace"):
    return [row["name"].split("/")[-1] for row in stats_of(trace)["constructs"]
            if row["count"] == 10000]


def zero_the_middle(path):
    with open(path, "r+b") as file:
        file.seek(20000)
        file.write(bytes(4096))


def zero_the_end(path):
    size = path.stat().st_size
    os.truncate(path, 4096)
    os.truncate(path, size)


@pytest.mark.parametrize("name, damage, code, is_recoverable", [
    ("1", lambda path: os.truncate(path, 30000), "damaged-file", True),
    ("0", lambda path: os.truncate(path, 0), "damaged-file", True),
    ("1", lambda path: os.truncate(path, path.stat().st_size - 1), "damaged-file", True),
    ("1", zero_the_middle, "damaged-file", True),
    ("1", zero_the_end, "damaged-file", True),
    ("1", os.remove, "missing-file", True),
    ("0", os.remove, "missing-file", True),
    ("sites", lambda path: os.truncate(path, 100), "damaged-file", False),
    ("head", os.remove, "missing-file", False),
    ("head", lambda path: os.truncate(path, 848), "damaged-file", False)])
def test_an_incomplete_copy_is_reported_and_kept(name, damage, code, is_recoverable):
    record_killed()
    shutil.copytree("trace", "copy")
    damage(JOURNAL / name)
    before = files_of("copy")
    assert f"error[{code}]" in run("validate", "copy", status=1).stdout
    recovered = run("stats", "copy", "--recover", status=0 if is_recoverable else 1)
    assert not is_recoverable or " ms on " in recovered.stdout or " µs on " in recovered.stdout
    assert "it is kept" in run("record", "--finish", "copy", status=2).stderr
    assert files_of("copy") == before
    shutil.copytree("trace", "copy", dirs_exist_ok=True)
    assert stats_of("copy")["tasks"] == 10000 and not JOURNAL.exists()


def test_an_archive_that_is_copied_over_a_damaged_journal_is_read():
    record_killed()
    shutil.copytree("trace", "copy")
    os.truncate(JOURNAL / "1", 30000)
    run("record", "--finish", "trace")
    shutil.copytree("trace", "copy", dirs_exist_ok=True)
    assert stats_of("copy")["tasks"] == 10000
    assert stats_of(shutil.make_archive("packed", "tar", "copy"))["tasks"] == 10000


def test_of_two_copies_during_and_after_a_job_the_later_counts():
    """The job copies its own folder, as rsync would from outside."""
    program = build("#define main work\n" + SOURCE + """
#undef main
int system(const char *);
int main(int argc, char **argv) {
work(1, 0); system("cp -R trace copy"); work(argc, 0); }""", "gcc")
    for ending, status in (([], 0), (["kill"], -9)):
        run("record", program, *ending, status=status, start_new_session=True)
        shutil.copytree("copy", "unread")
        assert stats_of("copy")["tasks"] == 10000
        for copy in ("copy", "unread"):
            shutil.copytree("trace", copy, dirs_exist_ok=True)
            assert stats_of(copy)["tasks"] == 20000
            assert warnings_of(copy) == ({"unfinished-run"} if ending else set())
            shutil.rmtree(copy)
        shutil.rmtree("trace")


def test_a_copy_whose_files_end_at_different_times_is_reported():
    run("record", build("""#include <signal.h>
#include <stdlib.h>
volatile int done;
int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp master
for (int i = 0; i < 4; i++) {
if (i == 2) system("cp -R trace copy");
#pragma omp task
done++;
while (done <= i) {}
}
kill(0, SIGKILL); }""", "gcc"), status=-9, start_new_session=True)
    shutil.copy("trace/program/journal/1", JOURNAL)
    assert "made while the job ran" in run("validate", "copy", status=1).stdout
    assert stats_of("copy", "--recover")["tasks"] == 2 and JOURNAL.exists()


def test_an_old_journal_does_not_replace_fuller_events_that_have_lost_their_anchor():
    run("record", build("#define main work\n" + SOURCE + """
#undef main
int system(const char *);
int main(void) { work(1, 0); system("cp -R trace copy"); work(1, 0); }""", "gcc"))
    shutil.copytree("trace", "copy", dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.otf2"))
    assert "error[missing-file]" in run("validate", "copy", status=1).stdout
    assert stats_of("copy", "--recover")["tasks"] == 20000


def test_a_journal_of_format_2_has_no_counts_and_so_outlasts_a_reading():
    shutil.copytree(PROJECT / "tests" / "recordings" / "format-2-journal", "whole")
    shutil.copytree("whole", "copy")
    last = max((HERE / "copy" / "journal").glob("[0-9]"))
    os.truncate(last, 3)
    assert "error[damaged-file]" in run("validate", "copy", status=1).stdout
    last.unlink()
    run("record", "--finish", "copy")
    shutil.copytree("whole", "copy", dirs_exist_ok=True)
    assert stats_of("copy")["unfinished"] == stats_of("whole")["unfinished"]


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_the_journal_has_a_copy_of_the_program_and_no_link_to_it(flags):
    record_killed(*flags)
    assert (HERE / "program").stat().st_nlink == 1
    os.remove("program")
    assert task_names() == ["program.c:6"]
    assert os.listdir("trace") == ["program"] and not list(HERE.rglob("journal"))


def test_lines_come_back_with_a_debug_file():
    program = build(SOURCE, "gcc")
    for options in (["--only-keep-debug", program, "away"], ["away", "program.debug"],
                    ["--strip-all", "--add-gnu-debuglink=program.debug", program]):
        subprocess.run(["objcopy", *options], check=True)
    os.rename("program.debug", "away")
    assert "the journal is kept" in run("record", program).stderr
    os.rename("away", "program.debug")
    assert task_names() == ["program.c:6"]


@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 9000), zero_the_end])
def test_lines_come_back_with_the_program(damage):
    record_killed()
    for copy in HERE.rglob("module-*"):
        damage(copy)
    os.rename("program", "away")
    assert task_names()[0].startswith("program+0x")
    assert "Put the build that ran back" in " ".join(stats_of()["notes"])
    run("record", "--finish", "trace")
    anchor = HERE / "trace" / "program" / "trace.otf2"
    made = anchor.stat().st_mtime_ns
    assert warnings_of() == {"unfinished-run"} and anchor.stat().st_mtime_ns == made
    os.rename("away", "program")
    assert task_names() == ["program.c:6"] and not list(HERE.rglob("journal"))


def test_a_program_that_is_built_anew_while_it_runs_keeps_its_lines():
    source = "#include <unistd.h>\n" + SOURCE.replace("{\n#", '{ unlink("program");\n#', 1)
    run("record", build(source, "gcc"))
    assert task_names() == ["program.c:7"] and not list(HERE.rglob("journal"))


@pytest.mark.parametrize("lost, threads", [("trace.otf2", 3), ("trace.*", 2)])
def test_a_damaged_rank_is_named_and_the_others_are_recovered(lost, threads):
    ranks.record(3, ranks.build(PROGRAMS / "ranks.c"), "aborts", status=3)
    run("record", "--finish", "trace")
    for path in HERE.glob(f"trace/program-rank0/{lost}"):
        path.unlink()
    assert "program-rank0: trace.otf2 does not exist" in run("stats", "trace", status=1).stderr
    said = " ".join(run("stats", "trace", "--recover").stdout.split())
    [abort] = marked(PROGRAMS / "ranks.c", "MPI_Abort")
    assert f"ranks.c:{abort}" in said and f" on {threads} threads" in said


@pytest.mark.parametrize("trace", ["record-format-2", "scorep-9.0-ompt-timed",
                                   "scorep-8.4-ompt-mpi-tasks"])
def test_a_lost_main_thread_does_not_lengthen_the_run(trace):
    shutil.copytree(TRACES / trace, "copy")
    subprocess.run("rm $(find copy -name 0.evt)", shell=True, check=True)
    elapsed = stats_of("copy", "--recover")["elapsed_ns"]
    assert 0 < elapsed <= stats_of(TRACES / trace)["elapsed_ns"]
