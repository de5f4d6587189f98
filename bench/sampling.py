"""Builds real programs, and compares their samples with those of perf."""
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from measure import Command

HERE = Path(__file__).resolve().parent
# Threads wait in these. otter-graph counts no wait as work, and perf cannot tell.
NO_WORK = re.compile(r"libgomp|libmpi|libopen-pal|mca_|otter-graph")


def output_of(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True).stdout


def build_lulesh(sources: Path) -> str:
    output_of(["g++", "-O3", "-g", "-fopenmp", "-DUSE_MPI=0",
               *(sources / "LULESH").glob("lulesh*.cc"), "-o", "lulesh"])
    return "./lulesh"


def build_programs(build: Path, sources: Path | None) -> dict[str, Command]:
    """`sources` holds checkouts of LLNL/LULESH and UK-MAC/CloverLeaf_ref."""
    output_of(["ninja", "-C", build, "blas"])
    programs: dict[str, Command] = {
        "OpenBLAS": [build / "blas"],
        "LAMMPS": ["lmp", "-log", "none", "-in", HERE / "melt.lammps"]}
    if not sources:
        return programs
    lulesh = build_lulesh(sources)
    shutil.copytree(sources / "CloverLeaf_ref", "clover")
    output_of(["make", "-C", "clover", "COMPILER=GNU", "OPTIONS=-g -fallow-argument-mismatch",
               "MPI_COMPILER=mpif90.openmpi", "C_MPI_COMPILER=mpicc.openmpi"])
    problem = Path("clover/clover.in").read_text()
    Path("clover.in").write_text(re.sub(r"end_step=\d+\s+test_problem \d+", "end_step=50", problem))
    return {**programs, "LULESH": [lulesh, "-s", "30", "-i", "800", "-q"],
            "CloverLeaf": ["clover/clover_leaf"]}


def samples_per_second(trace: Path) -> float:
    """Of the CPU time that they stand for. Those without any only give the stack of a region."""
    times = [int(ns) for anchor in trace.rglob("*.otf2") for ns in re.findall(
        r'"cpu" <\d+>; UINT64; ([1-9]\d*)', output_of(["otf2-print", anchor]))]
    return len(times) / sum(times) * 1e9


def name_of(symbol: str) -> str:
    """Without the suffix of a clone or a region, Fortran's module, or an alias's underscores."""
    return re.sub(r"^__\w+_MOD_|^_+|\.(_omp_fn|constprop|isra|part|cold).*", "", symbol)


def as_percentages(weights: Counter[str]) -> dict[str, float]:
    return {name: 100 * weight / weights.total() for name, weight in weights.most_common()}


def shares_by_perf(program: Command) -> dict[str, float]:
    """In user space, and of the program alone."""
    output_of(["perf", "record", "-e", "cpu-clock:u", "-F", "1000", "-o", "perf.data", "--",
               *program])
    report = output_of(["perf", "report", "-i", "perf.data", "-q", "--stdio", "-t", "\t",
                        "-F", "sample,comm,dso,sym"])
    samples: Counter[str] = Counter()
    for count, owner, symbol in re.findall(r"(\d+) *\t(.*?)\t\[\.\] (.*\S)", report):
        if not NO_WORK.search(owner):
            samples[name_of(symbol)] += int(count)
    return as_percentages(samples)


def shares_by_symbol(folded: str, symbols: set[str]) -> dict[str, float]:
    """An inlined function counts for the innermost one around it that perf knows."""
    weights: Counter[str] = Counter()
    for line in folded.splitlines():
        stack, weight = line.rsplit(" ", 1)
        frames = [name_of(name) for name in reversed(stack.split(";"))]
        if not frames[0].startswith("("):
            weights[next((name for name in frames if name in symbols), "")] += int(weight)
    return as_percentages(weights)
