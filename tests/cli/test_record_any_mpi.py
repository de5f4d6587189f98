"""One installation records the programs of every MPI."""
import os
import pathlib
import re
import shutil
import subprocess

import pytest

import ranks
from recording import LIBRARY, PROGRAMS, caveats_of, stats_of
from tool import AS_USER, COMMAND, HERE, PROJECT, run

SOURCE = PROGRAMS / "ranks.c"
ADVICE = "otter-graph record --add-mpi mpicc"


def install():
    """A copy of the command and its recorder, whose folder the test may write to."""
    os.mkdir("prefix")
    shutil.copy(LIBRARY, "prefix")
    return os.path.abspath(shutil.copy(COMMAND, "prefix"))


def add(command, compiler, status=0, prefix=()):
    done = subprocess.run([*prefix, command, "record", "--add-mpi", compiler], text=True,
                          capture_output=True)
    assert done.returncode == status, done.stderr
    return done.stderr


def script(name, text):
    pathlib.Path(name).write_text(f"#!/bin/sh\n{text}\n")
    os.chmod(name, 0o755)
    return os.path.abspath(name)


def make_unknown_mpi():
    """MPICH, without the symbol that it is known by. The new name has the same hash."""
    folder = HERE.resolve() / "vendor"
    folder.mkdir()
    library = subprocess.check_output(["cc", "-print-file-name=libmpich.so.12"], text=True).strip()
    (folder / "libmpich.so.12").write_bytes(
        pathlib.Path(library).read_bytes().replace(b"\0MPIR_Dup_fn\0", b"\0MPIR_Dup_gM\0"))
    return script("vendor/mpicc", f'exec mpicc.mpich "$@" -Wl,-rpath,{folder}')


@pytest.fixture(autouse=True)
def own_home(own_folders, monkeypatch):
    monkeypatch.setenv("HOME", os.path.abspath("home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)


@pytest.mark.parametrize("column, family", enumerate(["openmpi", "mpich"]))
def test_the_built_in_facts_are_those_of_the_real_headers(column, family):
    add(install(), f"mpicc.{family}")
    [description] = HERE.glob("prefix/otter-graph-mpis/*")
    table = (PROJECT / "src" / "journal" / "mpi_abi.inc").read_text()
    built_in = [f"{name} {values[column]}" for name, *values in
                re.findall(r"^\w+\((\w+), .*, (\S+), (\S+), \S+\)$", table, re.MULTILINE)]
    assert description.read_text().splitlines() == built_in


def test_an_unknown_mpi_runs_unharmed_until_one_command_adds_it():
    command, compiler = install(), make_unknown_mpi()
    program = ranks.build(SOURCE, compiler=compiler)

    def record(folder):
        return ranks.launch(4, command, "record", "-o", folder, program, "blocking",
                            launcher="mpirun.mpich")

    done = record("before")
    alone = ranks.launch(4, program, "blocking", launcher="mpirun.mpich")
    assert sorted(done.stdout.splitlines()) == sorted(alone.stdout.splitlines())
    assert done.stderr.count(ADVICE) == 1 and "vendor/libmpich.so.12" in done.stderr
    stats = stats_of("before")
    assert stats["mpi_ns"] > 0 and stats["messages"] == 0 and stats["lacks_edges"]
    assert "no messages are recorded" in caveats_of(stats)[0]

    os.chmod("prefix", 0o555)
    assert "for you" in add(command, compiler, prefix=AS_USER)
    [description] = HERE.glob("home/.local/share/otter-graph/mpis/*")
    assert ADVICE not in record("own").stderr and stats_of("own")["messages"] == 12

    description.write_text(description.read_text().replace("status_bytes 20", "status_bytes 8"))
    assert ADVICE in record("damaged").stderr

    os.chmod("prefix", 0o755)
    assert "for all users" in add(command, compiler)
    assert ADVICE not in record("shared").stderr and stats_of("shared")["messages"] == 12


def test_a_compiler_that_cannot_describe_an_mpi_adds_nothing():
    command = install()
    assert "cannot run absent: No such file" in add(command, "absent", status=2)
    assert "name the MPI's mpicc" in add(command, "gcc", status=2)
    odd = script("odd", 'sed -i "/<stdlib.h>/a #define MPI_Request short" "$1"; '
                        'exec mpicc.mpich "$@"')
    assert "neither all int nor all pointers" in add(command, odd, status=2)
    assert len(os.listdir("prefix")) == 2 and not os.path.exists("home")
    assert "no program" in run("record", "--add-mpi", "mpicc", "./program", status=2).stderr
