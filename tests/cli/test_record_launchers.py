"""The ranks of one job are one run, whatever their launcher tells them, and no other joins them."""
import os
import re
import subprocess

import pytest

import ranks
from recording import PROGRAMS, build, caveats_of, stats_of, warnings_of
from tool import AS_USER, COMMAND, HERE, run

# Hides the launcher from `record` and from the recorder, until MPI_Init has begun.
HIDE = """for name in ${!OMPI_COMM@} ${!PMIX_RANK@} ${!PMIX_NAMESPACE@} ${!PMI_RANK@}; do
export "HIDDEN_$name=${!name}"; unset "$name"; done
rank=$HIDDEN_OMPI_COMM_WORLD_RANK$HIDDEN_PMI_RANK
while [ "$rank" = 0 ] && [ "$(ls -d "$1"/*/journal 2>&- | grep -vc -- -pid)" != 2 ]
do sleep 0.01; done
eval "$2"; shift 2; exec "$@" """
RING = """#include <mpi.h>
#include <stdlib.h>
#include <string.h>
extern char **environ;
int main(void) { int rank, got;
#pragma omp barrier
for (char **each = environ; *each; each++) if (!strncmp(*each, "HIDDEN_", 7)) *each += 7;
MPI_Comm copy; MPI_Init(0, 0); MPI_Comm_dup(MPI_COMM_WORLD, &copy); MPI_Comm_rank(copy, &rank);
MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % 3, 0, &got, 1, MPI_INT, (rank + 2) % 3, 0, copy,
             MPI_STATUS_IGNORE);
return MPI_Finalize(); }"""
FOLDERS = ["program-rank0", "program-rank1", "program-rank2"]


def launch_hidden(folder, variables, *options, **how):
    """Rank 0 starts only once the others are in their folder."""
    return ranks.launch(3, "bash", "-c", HIDE, "bash", folder, variables, COMMAND, "record",
                        *options, "./program", **how)


def check_ring(folder):
    stats = stats_of(folder)
    # A name is numbered if a rank that was misnamed still has it.
    assert sorted(name.split(".")[0] for name in os.listdir(folder)) == FOLDERS
    assert (stats["messages"], caveats_of(stats), warnings_of(folder)) == (3, [], set())


@pytest.mark.parametrize("variables", [
    "", "export PALS_RANKID=$rank PALS_APID=7", "export FLUX_TASK_RANK=$rank FLUX_JOB_ID=f1",
    # Each of these is wrong about some rank, as Slurm is under mpirun.
    "export SLURM_JOB_ID=1 SLURM_PROCID=0; [ $rank != 2 ] || export SLURM_STEP_ID=0",
    "export SLURM_JOB_ID=$rank SLURM_STEP_ID=$rank SLURM_PROCID=$((rank + 5))"])
def test_a_late_rank_joins_its_job_under_any_launcher(variables):
    build(RING, "mpicc.openmpi")
    launch_hidden("run", variables, "-o", "run")
    check_ring("run")


def test_ranks_on_another_mpi_are_one_run_too():
    build(RING, "mpicc.mpich")
    launch_hidden("run", "", "-o", "run", launcher="mpirun.mpich")
    assert sorted(os.listdir("run")) == FOLDERS and len(stats_of("run")["processes"]) == 3


def test_a_second_launch_takes_a_new_folder_or_is_refused():
    build(RING, "mpicc.openmpi")
    launch_hidden("trace", "")
    launch_hidden("trace-2", "")
    ranks.launch(3, COMMAND, "record", "./program")
    for folder in ("trace", "trace-2", "trace-3"):
        check_ring(folder)
    assert "holds a trace already" in run("record", "-o", "trace", "./program", status=2).stderr


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_a_launch_does_not_fill_the_gaps_of_an_earlier_one(mpi):
    build(RING, f"mpicc.{mpi}")
    ranks.launch(1, COMMAND, "record", "./program", ":", "-n", 2, "./program",
                 launcher=f"mpirun.{mpi}")
    ranks.launch(3, COMMAND, "record", "./program", launcher=f"mpirun.{mpi}")
    assert os.listdir("trace") == FOLDERS[:1] and sorted(os.listdir("trace-2")) == FOLDERS
    if mpi == "openmpi":
        os.rename("trace-2/program-rank1", "trace/program-rank1")
        assert "holds 2 traces" in run("stats", "trace", status=2).stderr


def test_a_late_rank_joins_ranks_that_have_not_yet_come_to_mpi():
    build(RING, "mpicc.openmpi")
    first = build(PROGRAMS / "many.c", "gcc", output="first")
    script = f"{first} 1 0; while [ ! -d run/first.3 ]; do sleep 0.01; done; exec ./program"
    ranks.launch(3, "bash", "-c", HIDE, "bash", "run", "", COMMAND, "record", "-o", "run",
                 "sh", "-c", script)
    assert (stats_of("run")["messages"], stats_of("run")["tasks"]) == (3, 3)


def test_two_launches_into_one_named_folder_stay_apart():
    build(RING, "mpicc.openmpi")
    ranks.record(3, "./program")
    first = {path: path.read_bytes() for path in HERE.glob("trace/**/*.*") if path.is_file()}
    ranks.record(3, "./program")
    assert all(path.read_bytes() == content for path, content in first.items())
    assert "holds 6 traces" in run("stats", "trace", status=2).stderr
    assert warnings_of() == set()


@pytest.mark.parametrize("variables", [
    "SLURM_STEP_NUM_TASKS=1 SLURM_PTY_PORT=1", "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1",
    "SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.1.0"])
def test_recordings_from_the_shell_of_srun_are_runs_of_their_own(variables, monkeypatch):
    for name, value in re.findall(r"(\w+)=(\S+)",
                                  f"SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_PROCID=0 {variables}"):
        monkeypatch.setenv(name, value)
    program = build(PROGRAMS / "many.c", "gcc")
    run("record", program, 2, 0)
    run("record", program, 5, 0)
    assert (stats_of("trace")["tasks"], stats_of("trace-2")["tasks"]) == (2, 5)
    assert "give -o a new folder" in run("record", "-o", "trace", program, 1, 0, status=2).stderr


@pytest.mark.parametrize("compiler, start", [("gcc", ""), ("mpicc.mpich", "MPI_Init(0, 0);")])
def test_a_running_program_that_is_alone_keeps_its_folder_to_itself(compiler, start, monkeypatch):
    monkeypatch.setenv("UCX_TLS", "self,sm")
    program = build(f"int main(int argc, char **argv) {{ {start}\n#pragma omp barrier\n"
                    "return argc > 1 && system(argv[1]); }", compiler, ["-w"])
    run("record", program, f"env -u LD_PRELOAD {COMMAND} record {program}")
    assert set(os.listdir("trace")) - {"sh"} == set(os.listdir("trace-2")) == {"program"}


@pytest.mark.parametrize("folder, cause", [
    ("shut/a/run", "Permission denied"), ("shut", "Permission denied"),
    ("file/run", "Not a directory"), ("dangling", "No such file"), ("a" * 300, "too long")])
def test_a_folder_that_cannot_be_written_is_refused_before_the_program_starts(folder, cause):
    os.mkdir("shut", 0o500)
    (HERE / "file").touch()
    os.symlink("nowhere", "dangling")
    for variables in ({}, {"PMI_RANK": "1"}):
        done = run("record", "-o", folder, "echo", "started", prefix=AS_USER, status=2,
                   env={**os.environ, **variables}, stdin=subprocess.DEVNULL)
        assert done.stdout == "" and cause in done.stderr and "give -o" in done.stderr
