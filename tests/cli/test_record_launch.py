"""The program runs as it would alone, and `record` says what has become of its trace."""
import os
import shutil
import signal
import subprocess
import sys

import pytest

from recording import LIBRARY, PROGRAMS, build, stats_of, warnings_of, with_both_compilers
from tool import AS_USER, COMMAND, HERE, run, wait_until

LIBRARY_FLAGS = ["-g", "-O2", "-shared", "-fPIC"]
WORK = """volatile int sink;
{attribute} int work(int tasks) {{
#pragma omp parallel
#pragma omp single
for (int i = 0; i < {tasks}; i++) {{
#pragma omp task
#pragma omp critical
sink = i;
}}
return 0; }}"""


def test_streams_and_status_pass_through():
    done = run("record", "sh", "-c", "cat; echo oops >&2; exit 7", input="hello", status=7)
    assert done.stdout == "hello" and done.stderr.startswith("oops\n")
    assert sorted(os.listdir("trace")) == ["cat", "sh"]
    assert run("record", "./absent", status=127).stderr.count("\n") == 1


def test_the_program_inherits_no_descriptor_and_no_other_signals():
    script = ["sh", "-c", "ls /proc/self/fd; grep -E '^Sig(Ign|Blk)' /proc/self/status"]
    alone = subprocess.run(script, capture_output=True, text=True, check=True)
    assert run("record", *script).stdout == alone.stdout


def test_signal_reaches_the_program():
    process = subprocess.Popen([COMMAND, "record", "sh", "-c", "touch started; exec sleep 60"],
                               stderr=subprocess.PIPE, text=True)
    wait_until((HERE / "started").exists)
    process.terminate()
    assert " died of signal 15" in process.communicate(timeout=30)[1]
    assert process.returncode == -signal.SIGTERM


def test_no_trace_is_overwritten(monkeypatch):
    program = build(PROGRAMS / "rounds.c")
    run("record", program)
    assert "trace-2 " in run("record", program).stderr
    assert "holds a trace already" in run("record", "-o", "trace", program, status=2).stderr
    assert "holds 2 traces" in run("stats", ".", status=2).stderr
    for rank in "011":
        monkeypatch.setenv("PMI_RANK", rank)
        assert f"rank {rank} is recorded" in run("record", "-o", "ranks", program).stderr
    assert sorted(os.listdir("ranks")) == ["program-rank0", "program-rank1", "program-rank1.2"]
    assert run("ranks", "-d", "out").stderr == "3 converted, 0 failed\n"


def test_only_the_steps_of_a_slurm_job_have_ranks(monkeypatch):
    program = build(PROGRAMS / "rounds.c")
    monkeypatch.setenv("SLURM_PROCID", "0")
    run("record", program)
    run("record", program)
    assert os.listdir("trace") == os.listdir("trace-2") == ["program"]
    for step in "01":
        monkeypatch.setenv("SLURM_STEP_ID", step)
        for rank in "01":
            monkeypatch.setenv("SLURM_PROCID", rank)
            run("record", "-o", "ranks", program)
        if step == "0":
            assert len(stats_of("ranks")["processes"]) == 2
    assert "holds 4 traces" in run("stats", "ranks", status=2).stderr


@pytest.mark.parametrize("compiler, variable",
                         [("clang", "OMP_TOOL_LIBRARIES"), ("gcc", "LD_PRELOAD")])
def test_library_works_alone_and_survives_a_fork(compiler, variable):
    done = subprocess.run([build(PROGRAMS / "many.c", compiler), "50000", "0", "fork"], check=True,
                          env={**os.environ, variable: LIBRARY, "OTTER_GRAPH_TRACE": "a/b"},
                          capture_output=True)
    assert done.stderr == b"" and sorted(os.listdir("a/b/program")) == [
        "trace", "trace.def", "trace.otf2"]
    assert "50,000 tasks" in run("validate", "--strict", "a").stdout
    assert sum(path.stat().st_size for path in HERE.rglob("*.evt")) < 64 * 50000


def test_a_trace_that_lacks_a_process_is_not_called_recorded():
    program = build(PROGRAMS / "many.c")
    said = run("record", "sh", "-c", f"{program} 5 0; chmod a-w trace; {program} 5 0",
               prefix=AS_USER).stderr
    os.chmod("trace", 0o700)
    assert "lacks 1 process" in said and "recorded" not in said
    assert warnings_of() == {"recording-gap"}


def test_a_static_link_is_named_as_the_cause():
    program = build(PROGRAMS / "many.c", "gcc", ["-static", "-w", "-Wl,--no-warnings"])
    assert "linked statically" in run("record", program, 5, 0).stderr


def test_tmpdir_is_needed_only_for_a_path_that_the_loader_would_split(monkeypatch):
    program = build(PROGRAMS / "many.c", "gcc")
    os.mkdir("my tools")
    for file in (COMMAND, LIBRARY):
        shutil.copy(file, "my tools")
    command = ["my tools/otter-graph", "record", program, "5", "0"]
    assert "recorded" in subprocess.run(command, capture_output=True, text=True).stderr
    monkeypatch.setenv("TMPDIR", "absent")
    assert "recorded" in run("record", program, 5, 0).stderr
    assert "set TMPDIR" in subprocess.run(command, capture_output=True, text=True).stderr


def test_nothing_is_written_to_a_descriptor_that_the_program_has_taken_over():
    program = build(WORK.format(attribute="", tasks=1) + """
#include <fcntl.h>
#include <unistd.h>
int main(void) { close(2); open("own", O_WRONLY | O_CREAT, 0600); return work(1); }""", "gcc")
    subprocess.run([program], check=True,
                   env={**os.environ, "LD_PRELOAD": LIBRARY, "OTTER_GRAPH_TRACE": "program/below"})
    assert (HERE / "own").read_bytes() == b""


@with_both_compilers
def test_workers_of_python_are_recorded(compiler):
    library = build(WORK.format(attribute="", tasks="tasks"), compiler, LIBRARY_FLAGS)
    (HERE / "pool.py").write_text(f"""import ctypes, multiprocessing
def work(tasks):
    return ctypes.CDLL("{library}").work(tasks)
workers = [multiprocessing.get_context("fork").Process(target=work, args=(n,)) for n in (3, 4)]
for action in ("start", "join"):
    for worker in workers:
        getattr(worker, action)()
work(5)
""")
    run("record", sys.executable, "pool.py")
    assert warnings_of() == set()
    assert sorted(process["tasks"] for process in stats_of()["processes"]) == [3, 4, 5]


def test_each_library_keeps_its_own_runtime():
    """As Python's wheels have it. The last starts its team while the loader holds its lock."""
    own = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True).strip()
    with open(own, "rb") as original:
        renamed = original.read().replace(b"libgomp.so.1", b"libgomp-x.so")
    (HERE / "libgomp-x.so").write_bytes(renamed)
    check = """
#include <omp.h>
int count(void) { int sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp critical
sum += omp_get_num_threads();
return work(1) + sum; }"""
    source = WORK.format(attribute="static", tasks=1) + check
    build(source, "gcc", LIBRARY_FLAGS, "usual")
    build(source, "clang", LIBRARY_FLAGS, "llvm")
    build(source, "gcc", [*LIBRARY_FLAGS, "./libgomp-x.so", "-Wl,--as-needed,-rpath,."], "wheel")
    build(WORK.format(attribute="__attribute__((constructor))", tasks=1), "gcc", LIBRARY_FLAGS,
          "early")
    script = ("import ctypes; ctypes.CDLL('./early'); "
              "print([ctypes.CDLL(name).count() for name in ('./usual', './wheel', './llvm')])")
    assert run("record", sys.executable, "-c", script).stdout == "[4, 4, 4]\n"
    assert warnings_of() == set() and stats_of()["tasks"] == 4


def test_a_program_with_address_sanitizer_starts():
    done = run("record", build(PROGRAMS / "many.c", "gcc", ["-fsanitize=address"]), 5, 0)
    assert stats_of()["tasks"] == 5 and done.stderr.count("\n") == 1
