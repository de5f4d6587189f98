"""Runs a command in fresh processes, and sums up its time and memory."""
import os
import random
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
OUTPUT = Path("output")  # a command may write it, and it is removed outside the timing


@dataclass(frozen=True)
class Figures:
    seconds: float  # the median
    spread: float  # slowest less fastest, over the median
    cpu_seconds: float  # the median, of all threads and child processes
    megabytes: float  # the peak of the largest process

    def __str__(self) -> str:
        length = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{self.seconds * 1e3:.1f} ms"
        return f"{length} ±{self.spread / 2:.0%}"


def run_once(command: Command) -> Figures:
    """Raises CalledProcessError if the command fails."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    OUTPUT.unlink(missing_ok=True)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Figures(seconds, 0, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def measure(commands: Sequence[Command], repeats: int) -> list[Figures]:
    """The commands take turns, so that a busy spell of the machine hits them alike. Their order
    varies, since one runs faster on memory that another has just freed."""
    all_runs: list[list[Figures]] = [[] for _ in commands]
    for seed in range(repeats):
        for index in random.Random(seed).sample(range(len(commands)), len(commands)):
            all_runs[index].append(run_once(commands[index]))
    results = []
    for runs in all_runs:
        times = [run.seconds for run in runs]
        median = statistics.median(times)
        results.append(Figures(median, (max(times) - min(times)) / median,
                               statistics.median(run.cpu_seconds for run in runs),
                               max(run.megabytes for run in runs)))
    return results
