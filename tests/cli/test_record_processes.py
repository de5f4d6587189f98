"""Scripts, builds and pools of processes leave an archive for each process, and one graph."""
import json
import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys

import networkx
import pytest

import ranks
from recording import LIBRARY, PROGRAMS, build, caveats_of, stats_of, warnings_of
from tool import COMMAND, graph_of, nodes, run, wait_until

MS = 1_000_000
MANY = PROGRAMS / "many.c"


def script(text, name="job.sh", interpreter="/bin/sh"):
    path = pathlib.Path(name)
    path.write_text(f"#!{interpreter}\n{text}\n")
    path.chmod(0o755)
    return f"./{name}"


def folders(trace="trace"):
    return sorted(os.listdir(trace))


def otf2_print(folder, *options):
    return subprocess.run(["otf2-print", *options, f"{folder}/trace.otf2"], capture_output=True,
                          text=True, check=True).stdout


def properties_of(folder):
    return dict(re.findall(r"OTTER_GRAPH::(\w+)\nProperty value +(.*)", otf2_print(folder, "-I")))


def waited_for_pipes(*command, **options):
    shutil.rmtree("trace", ignore_errors=True)
    run("record", *command, **options)
    return any("pipes" in caveat for caveat in caveats_of(stats_of()))


@pytest.fixture(scope="module")
def children(tmp_path_factory):
    program = tmp_path_factory.mktemp("children") / "children"
    subprocess.run(["gcc", "-O2", "-g", "-D_FORTIFY_SOURCE=2", "-pthread", PROGRAMS / "children.c",
                    "-o", program], check=True)
    return program


@pytest.mark.parametrize("way", """fork vfork posix_spawn posix_spawnp forkpty _Fork system popen
    wait wait3 wait4 waitid polling read poll pselect epoll_wait sigsuspend sigwaitinfo longjmp
    interrupted""".split())
def test_children_in_a_row_are_a_chain(children, way):
    alone = subprocess.run([children, way], capture_output=True, text=True, check=True, timeout=60)
    assert run("record", children, way).stdout == alone.stdout
    assert folders() == ["children", "sleep", "sleep.2"] and warnings_of() == set()
    graph = graph_of("trace")
    assert len(nodes(graph, kind="process_spawn")) == len(nodes(graph, kind="process_join")) == 2
    first, second = (nodes(graph, process=number)[0]["id"] for number in (1, 2))
    assert networkx.has_path(graph, first, second)
    stats = stats_of()
    parent, *others = stats["processes"]
    assert stats["span_ns"] >= 80 * MS and all(each["work_ns"] >= 40 * MS for each in others)
    assert others[0]["start_ns"] + others[0]["elapsed_ns"] <= others[1]["start_ns"]
    assert parent["elapsed_ns"] > parent["work_ns"]


def test_a_handler_may_reap_at_any_moment(children):
    run("record", children, "storm")
    assert len(folders()) == 121 and warnings_of() == set()
    assert len(nodes(graph_of("trace"), kind="process_spawn")) == 120


def test_a_program_without_events_lasts_from_start_to_end():
    run("record", "sleep", "0.05")
    stats = stats_of()
    assert folders() == ["sleep"] and stats["threads"] == 1
    assert stats["elapsed_ns"] >= 50 * MS and stats["thread_time"]["blocked_ns"] >= 45 * MS
    found = properties_of("trace/sleep")
    assert re.fullmatch(r"\d+ child of \d+ in \S+", found["PROCESS"]) and found["CLOCK"]
    assert int(found["CORES"]) == len(os.sched_getaffinity(0)) and "PLAIN" in found


def test_only_an_image_that_has_done_something_outlasts_its_exec():
    tool = script("sleep 0; exec env nice true", "tool", "/usr/bin/env sh")
    run("record", "env", "taskset", "-c", min(os.sched_getaffinity(0)), tool)
    assert folders() == ["sleep", "tool", "true"]
    before, after = properties_of("trace/tool"), properties_of("trace/true")
    assert "EXEC" in before and "EXEC" not in after and before["PROCESS"] == after["PROCESS"]
    assert after["CORES"] == "1"
    first, _, last = stats_of()["processes"]
    assert first["start_ns"] + first["elapsed_ns"] == last["start_ns"]


def test_no_argument_and_no_variable_is_stored(monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    run("record", "sh", "-c", "env A=hunter2 sleep 0 hunter2 2>&-; cp -R trace copy")
    files = [path for top in ("trace", "copy") for path in pathlib.Path(top).rglob("*")]
    assert len(files) > 20
    assert not [path for path in files if path.is_file() and b"hunter2" in path.read_bytes()]


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_a_shell_behaves_as_alone(shell):
    job = script("""trap 'echo trapped' USR1; x=$(echo a | tr a b); (exit 3); echo $? $x
sleep 0.02 & sleep 0.01; kill -USR1 $$; wait; ./absent 2>&1; seq 4 | xargs -P2 -n1 true
ls /proc/self/fd; grep -E '^Sig(Ign|Blk)' /proc/self/status; env | grep -c OTTER_GRAPH_NOTHING
exit 5""")
    alone = subprocess.run([shell, job], capture_output=True, text=True)
    done = run("record", shell, job, status=5)
    assert done.stdout == alone.stdout and done.stderr.count("\n") == 1
    assert warnings_of() == set()


@pytest.mark.parametrize("tool, text", [
    ("make", "all: c\nc: a b\n\t+@$(MAKE) -s d\na b d:\n\t@sleep 0.05\n"),
    ("ninja", "rule nap\n  command = sleep 0.05\nbuild a: nap\nbuild b: nap\nbuild c: nap a b\n")])
def test_a_build_has_its_critical_path(tool, text):
    pathlib.Path("rules").write_text(text)
    shutil.copy("rules", "Makefile")
    assert run("record", tool, "-j4", "-f", "rules").stderr.count("\n") == 1
    assert len([name for name in folders() if name.startswith("sleep")]) == 3
    stats = stats_of()
    assert stats["span_ns"] >= 100 * MS and stats["work_ns"] >= 150 * MS
    assert warnings_of() == set()


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_pool_that_ends_its_workers_is_healthy(method):
    pool = script(f"""import multiprocessing
if __name__ == "__main__":
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        print(sum(pool.map(abs, range(9))))""", "pool.py", sys.executable)
    # The path of the server's socket must be short.
    done = run("record", pool, env={**os.environ, "TMPDIR": "/tmp"})
    assert done.stdout == "36\n" and "the run so far" not in done.stderr
    assert len(folders()) >= 3 and "pool.py" in folders() and warnings_of() == set()


@pytest.mark.parametrize("text, stop", [
    ("yes | head -1", None),
    ("sleep 60 & sleep 0.1; kill $!; wait; true", None),
    ("sleep 60 & sleep 0.1; kill $!", None),
    ("bash -c 'set -m; sleep 60 | cat & kill %1; wait'", None),
    ("timeout 0.1 sleep 60; true", "sleep died of signal 15"),
    ("sh -c 'sleep 0.1; kill -SEGV $$'; true", "sh died of signal 11")])
def test_a_child_that_is_ended_on_purpose_is_ordinary(text, stop):
    run("record", "sh", "-c", "ulimit -c 0; " + text)
    stops = [properties_of(f"trace/{name}").get("STOPPED", "")[:len(stop or " ")]
             for name in folders()]
    assert set(stops) == {"", stop or ""}


def test_a_child_of_system_gets_its_signal_and_its_end():
    run("record", build("""#include <stdlib.h>
int main(void) { return !system("sleep 0.05; kill -KILL $$"); }""", "gcc"))
    assert "sh died of signal 9" in properties_of("trace/sh")["STOPPED"]
    assert stats_of("trace/sh")["elapsed_ns"] >= 50 * MS


def test_a_killed_job_has_its_processes_up_to_when_they_were_last_seen():
    job = subprocess.Popen([COMMAND, "record", "sh", "-c", "true | true; sleep 60; true"],
                           start_new_session=True)

    def has_slept():
        done = subprocess.run([COMMAND, "stats", "--json", "trace"], capture_output=True)
        found = json.loads(done.stdout)["processes"] if done.returncode == 0 else []
        return len(found) == 4 and found[3]["elapsed_ns"] >= 100 * MS

    try:
        wait_until(has_slept)
    finally:
        os.killpg(job.pid, signal.SIGKILL)
        job.wait()
    wait_until(has_slept)
    assert warnings_of() == {"unfinished-run"}


def test_a_daemon_is_no_part_of_the_time_after_its_command():
    os.mkfifo("gate")
    done = run("record", "sh", "-c", "cat gate >/dev/null 2>&1 &")
    try:
        assert "cat runs on" in done.stderr or "sh runs on" in done.stderr
        before = stats_of()["elapsed_ns"]
        assert warnings_of() == set() and "ran on after" in " ".join(caveats_of(stats_of()))
    finally:
        pathlib.Path("gate").write_text("")
    wait_until(lambda: stats_of() and not list(pathlib.Path("trace").glob("*/journal")))
    assert stats_of()["elapsed_ns"] == before and warnings_of() == set()


def test_only_pipes_and_sockets_make_the_span_an_estimate():
    assert waited_for_pipes("sh", "-c", "(sleep 0.2; echo a) | sort | uniq")
    assert waited_for_pipes("sh", "-c", "(sleep 0.2; echo a) | cat")
    assert waited_for_pipes("sh", "-c", "seq 100000 | (sleep 0.2; exec tail -1)")
    assert waited_for_pipes("bash", "-c", "sort <(sleep 0.2)")
    assert not waited_for_pipes("sleep", "0.1", input="unread")
    assert not waited_for_pipes(build(r"""#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int main(void) { puts("sleeps as a disk does, unseen"); fflush(stdout);
FILE *file = fopen("program.c", "r"); while (getc(file) != EOF) {}
syscall(SYS_nanosleep, &(struct timespec){0, 100000000}, NULL); }""", "gcc"))


def test_a_program_under_a_script_keeps_its_name_its_number_and_its_outputs():
    build(MANY, "gcc", output="solver")
    os.mkdir("bin")
    run("record", script("date >/dev/null; ./solver 5 0; cat /dev/null", "bin/solver"))
    assert folders() == ["cat", "date", "solver", "solver.2"]
    assert stats_of("trace/solver/trace.otf2")["tasks"] == 5
    processes = stats_of()["processes"]
    assert [each["tasks"] for each in processes] == [5, 0, 0, 0]
    assert [each["start_ns"] for each in processes[1:]] == sorted(
        each["start_ns"] for each in processes[1:])
    assert run("validate", "--strict", "trace").stdout.startswith("trace/solver/trace.otf2")
    run("trace", "-d", "out")
    assert folders("out") == ["trace__solver__trace.dot"]


def test_an_mpi_run_leaves_plain_processes_out():
    program = ranks.build(PROGRAMS / "exchange.c")
    job = script(f"sh -c 'kill -KILL $$'; env -i true; {program}; cp -R trace copy$$")
    done = run("record", "mpirun.openmpi", "-n", 2, job, env={**os.environ, **ranks.SETTINGS})
    assert folders() == ["program-rank0", "program-rank1"]
    assert done.stderr.endswith("recorded. Next: otter-graph trace -o graph.svg\n")
    assert "no trace" not in done.stderr and warnings_of() == set()
    copy = min(pathlib.Path().glob("copy*"))
    assert len(folders(copy)) > 2 and len(stats_of(copy)["processes"]) == 2


def test_a_program_that_cannot_be_recorded_is_named():
    build("int main(void) { return 0; }\n", "gcc", ["-static"])
    done = run("record", "env", "./program")
    assert "no trace of ./program: it is linked statically" in done.stderr
    assert "recorded." not in done.stderr and folders() == []
    done = run("record", "sh", "-c", "env -i /bin/true; ./program; true")
    assert "no trace of 2 processes, such as /bin/true: it was started without" in done.stderr
    assert folders() == ["sh"] and warnings_of() == set() and caveats_of(stats_of())
    run("record", "-o", "replaced", "sh", "-c", "/bin/true; exec ./program")
    assert "went on by exec" in " ".join(caveats_of(stats_of("replaced")))


def test_a_runtime_that_is_linked_statically_is_a_gap():
    subprocess.run(f"gcc -fopenmp -c {MANY} && gcc many.o -l:libgomp.a", shell=True, check=True)
    assert "link it without -static" in run("record", "sh", "-c", "./a.out 5 0; true").stderr
    assert warnings_of() == {"recording-gap"}


def test_a_folder_that_the_run_removes_is_missed():
    done = run("record", "sh", "-c", "rm -r trace; sleep 0; true")
    assert "lacks 2 processes, whose folders were removed" in done.stderr


def test_reading_a_running_job_does_not_settle_how_a_child_has_ended():
    reader = f"env -u LD_PRELOAD {COMMAND} stats trace >/dev/null 2>&1"
    run("record", "sh", "-c", f"yes | head -1; {reader}; true")
    assert "yes" in folders() and "STOPPED" not in properties_of("trace/yes")


def test_a_recorder_that_a_script_preloads_leaves_its_tools_out():
    program = build(MANY, "gcc")
    tool = build("""#include <pthread.h>
static void *rest(void *data) { return data; }
int main(void) { pthread_t thread; pthread_create(&thread, 0, rest, 0); pthread_join(thread, 0); }
""", "gcc", output="tool")
    environment = {**os.environ, "LD_PRELOAD": LIBRARY}
    subprocess.run(["sh", "-c", f"date; {tool}"], env=environment, check=True)
    assert len(folders()) == 1 and stats_of()["threads"] == 2
    subprocess.run(["sh", "-c", f"date; {program} 5 0"], env=environment, check=True)
    assert stats_of()["tasks"] == 5 and run("validate", "trace").stdout.count("\n") == 1


def test_each_of_many_children_has_its_source_lines():
    run("record", build("""#include <sys/wait.h>
#include <unistd.h>
int main(void) { for (int i = 0; i < 12; i++) if (fork() == 0) {
#pragma omp parallel
sleep(0); _exit(0); }
while (wait(0) > 0) {} }""", "gcc"))
    lines = [re.findall(r'"!\$omp parallel @\S*program.c:(\d+)"', otf2_print(f"trace/{name}", "-G"))
             for name in folders()]
    assert [set(each) for each in lines if each] == [{"4"}] * 12
