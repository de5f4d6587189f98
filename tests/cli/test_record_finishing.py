"""Finishing gives a large journal's room back as it goes, and may be stopped at any point."""
import os
import pathlib
import re
import resource
import shutil
import subprocess
import tarfile

import pytest

import ranks
from recording import LIBRARY, PROGRAMS, printed, stats_of
from tool import AS_USER, HERE, PROJECT, on_terminal, run

MIB = 1 << 20
JOURNAL = HERE / "trace" / "busy" / "journal"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, request):
    """A folder with a journal, and with what becomes of that when nothing interferes."""
    folder = tmp_path_factory.mktemp("busy")
    (folder / "probe").touch()
    if subprocess.run(["fallocate", "--punch-hole", "-l", "1", folder / "probe"]).returncode:
        pytest.skip("this file system makes no holes")
    subprocess.run(["mpicc.mpich", "-g", "-O2", "-fopenmp", PROGRAMS / "busy.c", "-o", "busy"],
                   cwd=folder, check=True)
    subprocess.run(["./busy", "2000", *getattr(request, "param", [])], cwd=folder,
                   env={**os.environ, **ranks.SETTINGS, "LD_PRELOAD": LIBRARY,
                        "OMP_WAIT_POLICY": "passive", "OTTER_GRAPH_TRACE": "journal"})
    # Files with a second name are never consumed.
    shutil.copytree(folder / "journal", folder / "finished", copy_function=os.link)
    run("record", "--finish", folder / "finished")
    return folder


@pytest.fixture
def finished(recorded):
    shutil.copytree(recorded / "journal", "trace")
    return recorded / "finished"


def archive_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in pathlib.Path(folder).rglob("*")
            if path.suffix in (".evt", ".def")}


def room_taken(folder):
    files = {path.stat().st_ino: path.stat() for path in pathlib.Path(folder).rglob("*")}
    return sum(status.st_blocks * 512 for status in files.values())


def sampled_functions(trace):
    return re.findall(r'^CALLING_CONTEXT .*? Region: "(.*?)"', printed("-G", trace=trace), re.M)


def stop_finishing_at(size, cores=1):
    """On one core, thread 0 comes first."""
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        os.sched_setaffinity(0, list(os.sched_getaffinity(0))[:cores])

    said = run("record", "--finish", "trace", status=2, preexec_fn=limit).stderr
    assert "File too large; its journal is kept" in said
    assert cores > 1 or (JOURNAL / "0").read_bytes()[0] == 0


@pytest.mark.parametrize("recorded", [[], ["pauses"]], indirect=True, ids=["whole", "windows"])
def test_finishing_that_is_stopped_again_and_again_gives_the_same_archive_in_little_room(finished):
    journal, archive = room_taken("trace"), room_taken(finished)
    largest = max(path.stat().st_size for path in finished.rglob("*.evt"))
    assert journal > 3 * MIB
    for size in range(MIB // 2, largest, MIB // 4):
        stop_finishing_at(size, cores=2)
        assert room_taken("trace") < archive + journal / 4
    run("record", "--finish", "trace")
    assert archive_in("trace") == archive_in(finished) and not JOURNAL.exists()
    printed("--silent", "-Werror")
    properties = [re.findall("^Property.*", printed("-I", trace=each), re.M)
                  for each in ("trace", finished)]
    assert properties[0] == properties[1] != []


def test_a_half_finished_journal_is_read_from_a_tar_file_and_where_it_cannot_be_written(finished):
    stop_finishing_at(2 * MIB)
    expected = stats_of(finished)
    subprocess.run(["chmod", "-R", "a-w", "trace"], check=True)
    assert run("stats", "--csv=regions", "trace", prefix=AS_USER).stdout == \
        run("stats", "--csv=regions", finished).stdout
    subprocess.run(["chmod", "-R", "u+w", "trace"], check=True)
    packed = stats_of(shutil.make_archive("packed", "tar", "trace"))
    for key in ("tasks", "messages", "work_ns", "unfinished"):
        assert packed[key] == expected[key]


@pytest.mark.parametrize("order", [sorted, lambda paths: sorted(paths, reverse=True)],
                         ids=["shared first", "shared last"])
def test_a_packed_journal_is_read_whichever_name_has_the_data_of_a_shared_file(recorded, order):
    with tarfile.open("packed.tar", "w") as packed:
        for path in order((recorded / "journal").rglob("*")):
            packed.add(path, path.relative_to(recorded), recursive=False)
        assert any(each.islnk() and each.name.endswith("room") for each in packed)
    assert stats_of("packed.tar")["tasks"] == stats_of(recorded / "finished")["tasks"]


def test_functions_keep_their_names_if_the_program_is_away_when_finishing_goes_on(finished):
    stop_finishing_at(2 * MIB)
    program = finished.parent / "busy"
    for copy in HERE.rglob("*module-*"):
        copy.unlink()
    program.rename("away")
    try:
        run("record", "--finish", "trace")
        assert sampled_functions("trace") == sampled_functions(finished)
        assert "main" in sampled_functions("trace")
    finally:
        shutil.move("away", program)
    run("record", "--finish", "trace")
    assert archive_in("trace") == archive_in(finished) and not JOURNAL.exists()


@pytest.mark.parametrize("name, keeps", [("survey", None), ("survey", 50), ("0", None), ("0", 50),
                                         ("0-events", None), ("0-events", 50), ("0", "earlier")])
def test_a_bad_copy_of_a_half_finished_journal_is_an_error_until_it_is_made_again(
        finished, name, keeps):
    damaged = JOURNAL / f"checkpoint-{name}"
    stop_finishing_at(MIB)
    earlier = damaged.read_bytes()
    stop_finishing_at(2 * MIB)
    shutil.copytree("trace", "whole")
    damaged.unlink()
    if keeps:
        damaged.write_bytes(earlier if keeps == "earlier" else earlier[:keeps])
    assert "copy the whole folder again" in run("validate", "trace", status=1).stdout
    shutil.copytree("whole", "trace", dirs_exist_ok=True)
    run("record", "--finish", "trace")
    assert archive_in("trace") == archive_in(finished)


def test_what_a_copy_keeps_of_an_archive_in_the_making_is_no_trace(finished):
    shutil.rmtree("trace")
    shutil.copytree(finished, "trace")
    shutil.copytree("trace/busy/trace", JOURNAL / "archive" / "trace")
    assert "journal" not in run("validate", "trace").stdout


def test_a_terminal_shows_how_far_finishing_has_come(finished):
    pathlib.Path("slow.c").write_text("""#include <unistd.h>
int fallocate64(int file, int mode, long from, long bytes) { return usleep(100000); }""")
    subprocess.run(["cc", "-shared", "-fPIC", "slow.c", "-o", "slow.so"], check=True)
    shown = on_terminal("record", "--finish", "trace", LD_PRELOAD=os.path.abspath("slow.so"),
                        ASAN_OPTIONS="verify_asan_link_order=0")
    assert "finishing the recording (" in shown and shown.endswith(" \r")
    assert archive_in("trace") == archive_in(finished)


@pytest.mark.parametrize("name, tasks, messages, work_ns, windows", [
    ("windows", 817, 21, 8048183, 4), ("half-finished", 35161, 875, 88495230, 126)])
def test_stored_windows_and_checkpoints_of_format_4_still_open(
        name, tasks, messages, work_ns, windows):
    """The figures of the half-finished journal are those of a copy that was finished in one go."""
    stats = stats_of(PROJECT / "tests" / "recordings" / "format-4-windows.tar.xz" / name)
    assert (stats["tasks"], stats["messages"], stats["collectives"]) == (tasks, messages, messages)
    assert (stats["work_ns"], stats["window"]["count"]) == (work_ns, windows)
