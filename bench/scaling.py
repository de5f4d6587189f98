"""Holds the predictions and the speed-ups of otter-graph scale to real runs."""
import json
import os
import random
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Command
from sampling import HERE, output_of

PROGRAMS = HERE.parent / "tests" / "programs"
THREAD_SHAPES = ["steps", "uneven", "merge", "tree", "wavefront", "pool"]
RANK_SHAPES = ["halo", "farm"]
MPIRUN = ("mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 "
          "--mca btl self,vader --mca mpi_yield_when_idle 1 -n {}").split()


@dataclass(frozen=True)
class Foretold:
    """In seconds, without MPI_Init and MPI_Finalize: ranks that share a core start slowly."""
    likely: float
    least: float
    most: float
    actual: float
    without_core: float  # the part of the actual time that scale puts down to a lack of cores


def scale(command: Path, *arguments: str | Path) -> Any:
    return json.loads(output_of([command, "scale", "--json", *arguments]))


def build_sleepers(compiler: str) -> dict[str, Command]:
    output_of([compiler, "-O2", "-g", "-fopenmp", PROGRAMS / "sleepers.c", "-o", "sleepers"])
    output_of(["mpicc.openmpi", "-O2", "-g", PROGRAMS / "sleeping_ranks.c", "-o", "ranks"])
    return {**{shape: ["./sleepers", shape] for shape in THREAD_SHAPES},
            **{shape: [*MPIRUN, "./ranks", shape] for shape in RANK_SHAPES}}


def foretell(command: Path, name: str, program: Command, cores: int) -> Foretold:
    """From runs on 1, 2 and 4. The actual time is the least of three recorded runs."""
    os.environ["OMP_WAIT_POLICY"] = "passive"
    answer = scale(command, "--threads", "1,2,4", "-d", name, "--", *program)
    [row] = [row for row in answer["predicted"] if row["cores"] == cores]
    times = []
    for repeat in range(3):
        trace = f"{name}-{cores}-{repeat}"
        subprocess.run([command, "record", "-o", trace, "--",
                        *(str(word).replace("{}", str(cores)) for word in program)], check=True,
                       env={**os.environ, "OMP_NUM_THREADS": str(cores)}, capture_output=True)
        run = scale(command, f"{name}/threads-4", trace)["runs"][-1]
        times.append(((run["elapsed_ns"] - run["set_up_ns"]) / 1e9, run["load_ns"] / 1e9))
    del os.environ["OMP_WAIT_POLICY"]
    return Foretold((row["time_ns"] - row["set_up_ns"]) / 1e9,
                    (row["min_time_ns"] - row["min_set_up_ns"]) / 1e9,
                    (row["max_time_ns"] - row["max_set_up_ns"]) / 1e9, *min(times))


def build_bots(sources: Path, name: str, folder: str) -> str:
    bots = sources / "bots"
    own = bots / "omp-tasks" / folder
    macros = [f'-D{macro}=""' for macro in ["CDATE", "CC", "LD", "CMESSAGE", "LDFLAGS", "CFLAGS"]]
    output_of(["gcc", "-O2", "-g", "-fopenmp", *macros, "-I", bots / "common", "-I", own,
               *own.glob("*.c"), *(bots / "common").glob("*.c"), "-o", name, "-lm"])
    return f"./{name}"


def build_programs(sources: Path) -> dict[str, Command]:
    """`sources` holds checkouts of LLNL/LULESH, ANL-CESAR/XSBench and bsc-pm/bots."""
    output_of(["g++", "-O2", "-g", "-fopenmp", "-DUSE_MPI=0",
               *(sources / "LULESH").glob("lulesh*.cc"), "-o", "lulesh"])
    output_of(["gcc", "-O2", "-g", "-fopenmp", "-DOPENMP",
               *(sources / "XSBench" / "openmp-threading").glob("*.c"), "-o", "xsbench", "-lm"])
    words = [random.Random(seed).randbytes(4).hex() for seed in range(5000)]
    Path("text").write_text(" ".join(random.Random(0).choices(words, k=3_000_000)))
    # XSBench exits with 1 unless it has a checksum for the size.
    return {"LULESH": ["./lulesh", "-s", "24", "-i", "100", "-q"],
            "XSBench": ["sh", "-c", "./xsbench -t {} -s small -g 2000 -p 60000; true"],
            "BOTS sparselu": [build_bots(sources, "sparselu", "sparselu/sparselu_single"),
                              "-n", "30", "-m", "100", "-o", "0"],
            "BOTS sort": [build_bots(sources, "sort", "sort"), "-n", "12000000", "-o", "0"],
            "pigz": [shutil.which("pigz") or "pigz", "-k", "-f", "-p", "{}", "text"]}


def with_threads(program: Command, count: int) -> Command:
    return ["env", f"OMP_NUM_THREADS={count}",
            *(str(word).replace("{}", str(count)) for word in program)]
