"""Measures the room that turning a journal into an archive takes."""
import os
import shutil
import subprocess
from pathlib import Path

from measure import Command


def record_journal(recorder: Path, launcher: Command, program: Command, folder: str) -> None:
    """A copy of the recorder finds no command beside it, and so leaves its journal."""
    copy = Path(shutil.copy(recorder, ".")).resolve()
    subprocess.run([*launcher, "env", f"LD_PRELOAD={copy}", f"OTTER_GRAPH_TRACE={folder}",
                    *program], check=True, capture_output=True)


def megabytes_in(folder: str) -> float:
    """On the disk, so without holes, and with hard links once. Files may vanish meanwhile."""
    done = subprocess.run(["du", "-sB1", folder], capture_output=True, text=True)
    return int(done.stdout.split()[0]) / 1e6


def peak_megabytes(command: Command, folder: str) -> float:
    """The command runs slowly, so that few of its moments are missed."""
    peak = 0.0
    with subprocess.Popen(command, preexec_fn=lambda: os.nice(10)) as process:
        while process.poll() is None:
            peak = max(peak, megabytes_in(folder))
    return max(peak, megabytes_in(folder))
