import gzip
import io
import json
import os
import pathlib
import random
import resource
import shutil
import signal
import subprocess
import tarfile
import zipfile

import pytest

from tool import COMMAND, EXAMPLE, HERE, PROJECT, TRACES, copy, generate, run, wait_until

STEM = next(EXAMPLE.glob("*.otf2")).stem


@pytest.mark.parametrize("form, name", [
    ("gztar", "a.tar.gz"), ("gztar", "a.tgz"), ("xztar", "a.tar.xz"), ("zip", "a.zip"),
    ("tar", "a.tar"), ("gztar", "download"), ("tar", "A.TAR"), ("tar", "a.tar.1"),
    ("bztar", "a.otf2")])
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


def tar(*arguments):
    return subprocess.run(["tar", "c", *map(str, arguments)], stdout=subprocess.PIPE,
                          check=True).stdout


def run_on_pipe(data, *arguments, **options):
    """The writer must get rid of all its bytes, as it must under pipefail."""
    (HERE / "piped").write_bytes(data)
    with subprocess.Popen(["cat", "piped"], stdout=subprocess.PIPE) as writer:
        done = run(*arguments, stdin=writer.stdout, **options)
    assert writer.returncode == 0
    return done


@pytest.mark.parametrize("command", [
    [], ["validate"], ["stats", "--json"], ["-T", "html"], ["diff", EXAMPLE]])
def test_every_command_reads_a_tar_on_standard_input(command):
    data = tar("-b", "400", "-C", EXAMPLE, ".")
    (HERE / "stdin").write_bytes(data)
    from_file = run(*command, (HERE / "stdin").resolve()).stdout
    assert run_on_pipe(data, *command, "-").stdout == from_file.replace(str(HERE.resolve()), "/dev")


@pytest.mark.parametrize("form", ["gztar", "xztar", "zip"])
def test_standard_input_may_be_compressed_and_a_pipe_or_a_file(form):
    packed = pathlib.Path(shutil.make_archive("packed", form, EXAMPLE))
    with packed.open() as file:
        assert run("-", stdin=file).stdout == run_on_pipe(packed.read_bytes(), "-").stdout != ""


def test_wrong_standard_input_is_explained():
    assert "it is empty" in run_on_pipe(b"", "stats", "-", status=1).stderr
    assert "no tar or zip file" in run_on_pipe(b"text" * 300, "stats", "-", status=1).stderr
    assert "only once" in run_on_pipe(b"", "diff", "-", "-", status=2).stderr
    screen, terminal = os.openpty()
    assert "is a terminal" in run("-", stdin=terminal, status=2).stderr
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("tool", ["gzip", "xz", "bzip2", "zstd"])
def test_flipped_bit_that_the_compressor_notices_is_damage(tool):
    # With this much after the tar's last block, no reader comes on the checksum by chance.
    whole = subprocess.run([tool], input=tar("-b", "1000", "-C", EXAMPLE, "."), check=True,
                           stdout=subprocess.PIPE).stdout
    rejected = []
    for at in [*random.Random(1).sample(range(len(whole)), 30), *range(-12, 0)]:
        flipped = bytearray(whole)
        flipped[at] ^= 1 << at % 8
        (HERE / f"flip{at}").write_bytes(flipped)
        if subprocess.run([tool, "-t"], input=flipped, capture_output=True).returncode:
            rejected.append(f"flip{at}")
    assert len(rejected) > 30
    assert_all_damaged(rejected)


def assert_all_damaged(files):
    report = json.loads(run("validate", "--format", "json", *files, status=1).stdout)
    assert [[fault["code"] for fault in trace["diagnostics"]]
            for trace in report["traces"]] == [["damaged-file"]] * len(files)


def test_flipped_bit_in_any_file_of_a_zip_is_damage():
    copy()
    (HERE / "run" / "notes.txt").write_bytes(random.Random(1).randbytes(200000))
    packed = pathlib.Path(shutil.make_archive("packed", "zip", "run"))
    with zipfile.ZipFile(packed) as listing:
        entries = [entry for entry in listing.infolist() if not entry.is_dir()]
    for number, entry in enumerate(entries):
        flipped = bytearray(packed.read_bytes())
        flipped[entry.header_offset + 30 + len(entry.filename) + entry.compress_size // 2] ^= 4
        (HERE / f"flip{number}").write_bytes(flipped)
    assert_all_damaged([f"flip{number}" for number in range(len(entries))])


def test_gzip_may_be_in_several_parts_or_applied_twice():
    data = tar("-C", EXAMPLE, ".")
    (HERE / "parts").write_bytes(gzip.compress(data[:700]) + gzip.compress(data[700:]))
    (HERE / "twice").write_bytes(gzip.compress(gzip.compress(data)))
    assert run("parts").stdout == run("twice").stdout == run(EXAMPLE).stdout


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_names_need_not_be_ascii(form, locale):
    copy(to="runs/größe")
    (HERE / "runs" / "résumé.txt").write_text("text")
    if form != "zip":
        (HERE / "runs" / os.fsdecode(b"latin-\xe9")).write_text("text")
    packed = shutil.make_archive("packed", form, "runs")
    said = run("validate", f"{packed}/größe", env={**os.environ, "LC_ALL": locale}).stdout
    assert said.startswith(f"{packed}/größe/otter_trace.")


def pack_with(name, **fields):
    with tarfile.open("odd.tgz", "w:gz") as packed:
        packed.add(EXAMPLE, "run", filter=lambda entry: None if entry.name == name else entry)
        entry = tarfile.TarInfo(name)
        for field, value in fields.items():
            setattr(entry, field, value)
        packed.addfile(entry, io.BytesIO())
        packed.addfile(tarfile.TarInfo("latest/escaped.def"), io.BytesIO())


@pytest.mark.parametrize("name, fields", [
    ("../escaped", {}),
    ("{work}/escaped", {}),
    ("latest", {"type": tarfile.SYMTYPE, "linkname": ".."}),
    ("latest.otf2", {"type": tarfile.SYMTYPE, "linkname": f"run/{STEM}.otf2"}),
    ("link", {"type": tarfile.LNKTYPE, "linkname": "run"}),
    ("run/pipe", {"type": tarfile.FIFOTYPE}),
])
def test_odd_entries_beside_a_trace_are_skipped(name, fields):
    pack_with(name.format(work=HERE.resolve()), **fields)
    assert run("odd.tgz").stdout == run(EXAMPLE).stdout
    assert list(HERE.resolve().parent.rglob("escaped*")) == []


@pytest.mark.parametrize("name, fields, words", [
    ("../escaped.otf2", {}, "leads out"),
    ("run/../../escaped.def", {}, "leads out"),
    ("{work}/escaped.evt", {}, "leads out"),
    (f"run/{STEM}", {"type": tarfile.SYMTYPE, "linkname": f"{EXAMPLE}/{STEM}"}, "is a link"),
    (f"run/{STEM}.otf2", {"type": tarfile.SYMTYPE, "linkname": "elsewhere"}, "is a link"),
    ("run", {"type": tarfile.SYMTYPE, "linkname": str(EXAMPLE)}, "is a link"),
    (f"run/{STEM}.def", {"type": tarfile.LNKTYPE, "linkname": f"{EXAMPLE}/{STEM}.def"}, "a link"),
    (f"run/{STEM}/0.evt", {"type": tarfile.FIFOTYPE}, "neither a file nor a folder"),
])
def test_odd_entries_in_a_trace_are_refused(name, fields, words):
    pack_with(name.format(work=HERE.resolve()), **fields)
    said = run("validate", "odd.tgz", status=1).stdout
    assert "error[unsafe-archive]" in said and words in said
    assert list(HERE.resolve().parent.rglob("escaped*")) == []


def test_files_with_two_names_are_read_under_both():
    shutil.copytree(copy(to="runs/a").parent, "runs/b", copy_function=os.link)
    (HERE / "runs.tar").write_bytes(tar("runs"))
    assert run("runs.tar/runs/a").stdout == run("runs.tar/runs/b").stdout == run(EXAMPLE).stdout


@pytest.mark.parametrize("form", ["tar", "gztar", "zip"])
def test_what_is_no_part_of_a_trace_takes_no_room(form):
    copy(to="job/run")
    (HERE / "job" / "otter_trace.1").mkdir()
    (HERE / "job" / "otter_trace.1" / "core").write_bytes(bytes(2 << 20))
    done = run(shutil.make_archive("job", form, "job"),
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)))
    assert done.stdout == run(EXAMPLE).stdout


def test_anchor_may_come_last_and_have_any_name():
    stem = copy()
    os.rename(f"{stem}.otf2", f"{stem}.anchor")
    data = tar(*stem.iterdir(), f"{stem}.def", f"{stem}.anchor")
    assert run_on_pipe(data, "-").stdout == run(EXAMPLE).stdout


@pytest.mark.parametrize("recording", ["format-1-on-one-thread", "format-2-journal"])
def test_packed_recording_gives_the_same_graph(recording):
    shutil.copytree(PROJECT / "tests" / "recordings" / recording, "run/program")
    packed = shutil.make_archive("packed", "gztar", ".", "run")
    assert run(packed).stdout == run(f"{packed}/run/program/trace.otf2").stdout == run("run").stdout


def test_one_of_two_traces_is_named_as_the_message_says():
    other = TRACES / "scorep-9.0-ompt-timed"
    copy(to="runs/a")
    copy(other, "runs/ab")
    (HERE / "runs.tgz").write_bytes(tar("-z", "-C", "runs", "."))
    named = run("stats", "runs.tgz", status=2).stderr.split("name one, such as ")[1].strip()
    assert named == f"runs.tgz/a/{STEM}.otf2"
    assert run(named).stdout == run("runs.tgz/./a/").stdout == run(EXAMPLE).stdout
    assert run("runs.tgz/ab").stdout == run(other).stdout
    assert f"no trace at b; name one that it has, such as {named}" in run(
        "runs.tgz/b", status=2).stderr
    assert "no such file" in run(f"runs/a/{STEM}.def/a", status=2).stderr


def test_folder_of_packed_files_gets_a_hint():
    shutil.make_archive("runs/monday/a", "gztar", EXAMPLE)
    (HERE / "runs" / "notes.gz").write_bytes(gzip.compress(b"text"))
    assert "name those, such as runs/monday/a.tar.gz\n" in run("validate", "runs", status=2).stderr


def test_anchor_of_zeros_is_no_empty_tar():
    stem = copy()
    pathlib.Path(f"{stem}.otf2").write_bytes(bytes(2048))
    assert "digraph" in run(f"{stem}.otf2", "--recover").stdout


def test_entry_beyond_the_limit_is_refused_at_once():
    entry = tarfile.TarInfo("huge/0.evt")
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
