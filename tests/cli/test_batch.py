import os
import pty
import resource
import shutil
import signal
import subprocess

from tool import COMMAND, EXAMPLE, HERE, children_of, copy, generate, part, run, wait_until


def outputs():
    return sorted(path.name for path in (HERE / "out").iterdir())


def test_batch_goes_on_past_a_killed_job_and_resumes():
    for job in range(5):
        generate("fan", job + 1, f"runs/{job}")
    for ending in (".otf2", ".def"):
        part("runs/2/trace", ending).unlink()
    said = run("runs/", "-T", "graphml", "-d", "out/", "-j", "3", status=1).stderr
    assert "runs/2/trace:\nerror[missing-file]" in said
    assert said.endswith("\n4 converted, 1 failed\n")
    assert outputs() == [f"runs__{job}__trace.graphml" for job in (0, 1, 3, 4)]

    shutil.rmtree("runs/2")
    generate("fan", 3, "runs/2")
    (HERE / "out" / outputs()[0]).write_text("kept")
    said = run("./runs", "-T", "graphml", "-d", "out", "--skip-existing").stderr
    assert said == "4 there already, 1 converted, 0 failed\n"
    assert (HERE / "out" / outputs()[0]).read_text() == "kept"


def test_names_never_collide():
    deep = "/".join(["d" * 60] * 5)
    for folder in ("a/b", "a__b", f"x/{deep}", f"y/{deep}"):
        copy(to=f"runs/{folder}")
    packed = shutil.make_archive("packed", "zip", "runs/a")
    run("runs", packed, "runs/a", "-d", "out")
    assert len(outputs()) == 5
    assert {(HERE / "out" / name).read_text() for name in outputs()} == {run(EXAMPLE).stdout}


def test_folder_that_cannot_be_made():
    (HERE / "file").touch()
    assert "cannot write into file/out" in run(EXAMPLE, "-d", "file/out", status=2).stderr


def test_full_disk_is_no_fault_of_a_trace():
    copy(to="runs/a")
    part(copy(to="runs/b"), ".def").unlink()
    said = run("runs", "-d", "out", status=2,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))).stderr
    assert "cannot write out/runs__a" in said and outputs() == []


def test_long_job_shows_progress_on_a_terminal():
    screen, terminal = pty.openpty()
    process = subprocess.Popen([COMMAND, generate("fan", 150000), "--collapse", "-o", "a.dot"],
                               stderr=terminal)
    [worker] = wait_until(lambda: children_of(process))
    os.kill(worker, signal.SIGSTOP)
    shown = os.read(screen, 100)
    os.kill(worker, signal.SIGCONT)
    assert process.wait() == 0 and b" events, " in shown
