"""What the manual's examples name and a reader has of their own: programs, traces and launchers."""
import functools
import os
import pathlib
import re
import shutil
import socket
import tarfile

import ranks
from archives import write_apex_run
from recording import LIBRARY, PROGRAMS, build
from stack_archives import write_solver
from tool import COMMAND, PROJECT, TRACES, run

SOURCE = PROGRAMS / "stand_in.c"

# Launchers start at most two processes, on this machine.
TOOLS = {
    "mpicc": 'exec mpicc.openmpi "$@"',
    "mpirun": 'case $1 in -n | -np) n=$2; shift 2 ;; esac\n'
              'export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0  # MPI leaks\n'
              'exec mpirun.openmpi -n $((${n:-2} < 2 ? 1 : 2)) "$@"',
    "srun": 'while [ "${1#-}" != "$1" ]; do case $1 in -?) shift ;; esac; shift; done\n'
            'exec mpirun "$@"',
    "ssh": 'shift; exec "$@"',
    "parallel": 'exec xargs -I{} "$@"',
    "flamegraph.pl": "exec cat",
    **dict.fromkeys(
        ["sudo", "apt", "apt-get", "dpkg", "curl", "wget", "git", "pip", "micromamba", "spack",
         "meson"], 'echo "$0 has no place in a test: list the command in NOT_RUN" >&2; exit 127'),
}

# A command that asks about something particular gets a trace that has it, in place of run/.
SPECIAL_RUNS = {"--phase": "phases", "three-faults.c": "three-faults", r"\bread=": "samples"}

# The names that an example may use, and the file or folder of the stock that each is a copy of.
NAMES = {
    "program": "program", "solver": "program", "long-job": "program",
    "program.c": "program.c", "solver.c": "program.c", "src": "src", "big.tar": "big.tar",
    "trace.otf2": "anchor", "run": "ranks", "runs": "runs", "traces": "runs",
    "trace": "runs/4", "before": "runs/2", "after": "runs/4", "baseline": "ranks",
    "runs.tar.gz": "runs.tar.gz", "baseline.tar.gz": "baseline.tar.gz",
    "OTF2_archive": "apex",
}


def make_tools():
    """The command is a copy, so that --add-mpi writes nothing into the build."""
    os.mkdir("bin")
    for name, text in TOOLS.items():
        pathlib.Path("bin", name).write_text(f"#!/bin/sh\n{text}\n")
        os.chmod(f"bin/{name}", 0o755)
    for file in (COMMAND, f"{COMMAND}-mpi", LIBRARY):
        shutil.copy(file, "bin")


def record(folder, program, threads):
    run("record", "-o", folder, program, env={**os.environ, "OMP_NUM_THREADS": str(threads)})


def make_stock():
    """Fills the current folder."""
    make_tools()
    os.mkdir("src")
    shutil.copy(SOURCE, "program.c")
    shutil.copy(SOURCE, "src/program.c")
    pathlib.Path("big.tar").write_bytes(SOURCE.read_bytes() * 1000)
    pathlib.Path("Makefile").write_text("both: a.o b.o ;\n%.o: ; gcc -c -xc /dev/null -o $@\n")
    program = build("program.c", "gcc")
    for threads in (1, 2, 4):
        record(f"runs/{threads}", program, threads)
    shutil.copytree("runs/4/program", "anchor")
    ranks.record(4, ranks.build(SOURCE, "-fopenmp", "-DRANKS", output="solver"), folder="ranks")
    record("three-faults", build(PROJECT / "data" / "examples" / "three-faults.c", "gcc",
                                 output="faults"), 8)
    shutil.copytree(TRACES / "otter-0.2-serial-phases", "phases")
    write_solver("samples")
    write_apex_run("apex")
    with tarfile.open("runs.tar.gz", "w:gz") as packed:
        packed.add("runs/2", "before")
        packed.add("runs/4", "after")
    with tarfile.open("baseline.tar.gz", "w:gz") as packed:
        packed.add("ranks")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def written_by(command):
    names = re.findall(r"(?:-o |-d |> ?|mkdir |OTTER_GRAPH_TRACE=)(?:\./)?([\w.-]+)", command)
    defaults = {r"otter-graph record (?!.*-o )": "trace", r"scale --threads (?!.*-d )": "runs"}
    return {*names, *(name for sign, name in defaults.items() if re.search(sign, command))}


class StandIns:
    """Hands the stock out to the commands of one page."""

    def __init__(self, stock):
        self.stock = stock
        self.is_from_stand_in = {}  # for each name that the page has written

    @functools.cached_property
    def fold(self):
        graph = run(self.stock / "anchor", "--max-nodes", 20, "-T", "graphml", "--plain").stdout
        return re.search(r'key="(?:\w+_)?fold">(\w+)<', graph)[1]

    def fill_in(self, command):
        """Replaces the values that only the reader can know."""
        if "--open" in command and "trace.otf2" in command:
            command = re.sub(r"--open \S+", f"--open {self.fold}", command)
        command = re.sub(r"((?:run/?|record) --from) \S+", r"\1 1ms", command)
        command = re.sub(r"--port \d+", lambda _: f"--port {free_port()}", command)
        return command.replace("/path/to", str(self.stock / "bin")).replace("-$SLURM_JOB_ID", "")

    def prepare(self, command):
        """Returns the shell lines that put the command's stand-ins in place, and whether it reads
        a stand-in or something that was made from one."""
        words = re.sub(r"(^|\s)#.*", "", command)
        written = written_by(words)
        named = set(re.findall(r"(?:^|[\s(\"])(?:\./)?([\w.-]+)", words)) - written
        lines = [f"cp {self.stock}/Makefile ."] if "make" in named else []
        for name in sorted(named & NAMES.keys() - self.is_from_stand_in.keys()):
            source = NAMES[name]
            if name == "run":
                source = next((special for sign, special in SPECIAL_RUNS.items()
                               if re.search(sign, words)), source)
            if name == "trace.otf2":
                lines.append(f"cp -r {self.stock / source}/* .")
            else:
                lines.append(f"rm -rf {name}; cp -r {self.stock / source} {name}")
        has_stand_in = bool(lines) or any(map(self.is_from_stand_in.get, named))
        self.is_from_stand_in.update(dict.fromkeys(written, has_stand_in))
        return lines, has_stand_in
