import io
import os
import pathlib
import resource
import shutil
import signal
import subprocess
import tarfile

import pytest

from tool import COMMAND, EXAMPLE, HERE, TRACES, copy, generate, run, wait_until


@pytest.mark.parametrize("form, name", [
    ("gztar", "a.tar.gz"), ("gztar", "a.tgz"), ("xztar", "a.tar.xz"), ("zip", "a.zip"),
    ("tar", "a.tar"), ("gztar", "download")])
def test_packed_trace_gives_the_same_graph(form, name):
    os.rename(shutil.make_archive("packed", form, EXAMPLE.parent, EXAMPLE.name), name)
    assert run(name).stdout == run(EXAMPLE).stdout
    assert run("validate", name).stdout.startswith(f"{name}/taskgroup/otter_trace.")


def test_packed_file_may_hold_many_traces_and_the_litter_of_macos():
    copy(to="runs/a")
    copy(TRACES / "otter-2021-no-parallel", "runs/b")
    (HERE / "runs" / "a" / "._trace.otf2").write_text("resource fork")
    said = run("validate", shutil.make_archive("runs", "zip", "runs"), status=1).stdout
    assert said.endswith("2 traces: 1 passed, 1 failed\n")


def pack_with(name, **fields):
    with tarfile.open("bad.tgz", "w:gz") as packed:
        packed.add(EXAMPLE, "run")
        entry = tarfile.TarInfo(name)
        for field, value in fields.items():
            setattr(entry, field, value)
        packed.addfile(entry, None if entry.size else io.BytesIO())


@pytest.mark.parametrize("name, fields, words", [
    ("../escaped", {}, "leads out"),
    ("run/../../escaped", {}, "leads out"),
    ("{work}/escaped", {}, "leads out"),
    ("link", {"type": tarfile.SYMTYPE, "linkname": ".."}, "is a link"),
    ("link", {"type": tarfile.LNKTYPE, "linkname": "run"}, "is a link"),
    ("pipe", {"type": tarfile.FIFOTYPE}, "neither a file nor a folder"),
])
def test_unsafe_entries_are_refused(name, fields, words):
    pack_with(name.format(work=HERE.resolve()), **fields)
    said = run("validate", "bad.tgz", status=1).stdout
    assert "error[unsafe-archive]" in said and words in said
    assert list(HERE.resolve().parent.rglob("escaped")) == []


def test_entry_beyond_the_limit_is_refused_at_once():
    entry = tarfile.TarInfo("huge")
    entry.size = 300 << 30
    (HERE / "huge.tar").write_bytes(entry.tobuf(tarfile.GNU_FORMAT) + bytes(1024))
    assert "more than 256 GiB" in run("validate", "huge.tar", status=1).stdout


@pytest.mark.parametrize("form", ["gztar", "xztar", "zip"])
def test_half_a_download_is_damaged(form):
    packed = shutil.make_archive("packed", form, EXAMPLE)
    os.truncate(packed, os.path.getsize(packed) // 2)
    assert "cannot be unpacked" in run("validate", packed, status=1).stdout


def test_no_room_to_unpack():
    packed = shutil.make_archive("packed", "gztar", EXAMPLE)
    done = run("validate", packed, status=2,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert "set TMPDIR" in done.stderr


def test_signal_removes_the_private_folder():
    packed = shutil.make_archive("packed", "tar", generate("fan", 150000))
    scratch = pathlib.Path(os.environ["TMPDIR"])
    process = subprocess.Popen([COMMAND, "validate", packed])
    [folder] = wait_until(lambda: list(scratch.iterdir()))
    assert folder.stat().st_mode & 0o777 == 0o700
    wait_until(lambda: list(folder.rglob("0.evt")))
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    assert list(scratch.iterdir()) == []
