"""Builds MPI programs, and launches them on this machine."""
import os
import subprocess

from tool import COMMAND

SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # mpirun 4.1.4 garbles the help text of a rank's MPI_Abort, and now and then crashes on it.
    "OMPI_MCA_orte_execute_quiet": "1",
    # Shared memory and loopback only.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "UCX_TLS": "self,sm",
}


def build(source, *flags, compiler="mpicc.openmpi", output="program"):
    subprocess.run([compiler, "-g", "-O2", "-w", *flags, source, "-o", output], check=True)
    return f"./{output}"


def launch(ranks, *command, launcher="mpirun.openmpi", status=0):
    done = subprocess.run([launcher, "-n", str(ranks), *map(str, command)], capture_output=True,
                          text=True, timeout=120, env={**os.environ, **SETTINGS},
                          stdin=subprocess.DEVNULL)
    assert done.returncode == status, f"{done.stdout}{done.stderr}"
    return done


def record(ranks, *command, folder="trace", **options):
    return launch(ranks, COMMAND, "record", "-o", folder, "--", *command, **options)
