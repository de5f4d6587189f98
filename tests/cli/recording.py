"""Builds programs and records them."""
import json
import os
import pathlib
import re
import subprocess

import pytest

from tool import COMMAND, IS_SANITIZED, PROJECT, run

PROGRAMS = PROJECT / "tests" / "programs"
LIBRARY = os.path.join(os.path.dirname(COMMAND), "libotter-graph-record.so")
# For programs whose tasks must run together. A thread of libomp that falls asleep just as the first
# task is created may never be woken.
WAKEFUL = {"KMP_BLOCKTIME": "200"}
# Sanitizers watch the command alone, whose work is much the same for either runtime.
with_both_compilers = pytest.mark.parametrize("compiler",
                                              ["gcc"] if IS_SANITIZED else ["clang", "gcc"])


def build(source, compiler="clang", flags=("-g", "-O2"), output="program"):
    """`source` is a path, or the text of a program in C."""
    if "\n" in str(source):
        pathlib.Path(f"{output}.c").write_text(source)
        source = f"{output}.c"
    subprocess.run([compiler, "-fopenmp", source, *flags, "-o", output, "-lm"], check=True)
    return f"./{output}"


def stats_of(trace="trace", *options):
    return json.loads(run("stats", "--json", trace, *options).stdout)


def caveats_of(stats):
    """But for preemption, which depends on the machine."""
    return [caveat for caveat in stats["span_caveats"] if "preempted" not in caveat]


def warnings_of(trace="trace"):
    report = json.loads(run("validate", "--format", "json", trace).stdout)
    codes = {fault["code"] for each in report["traces"] for fault in each["diagnostics"]}
    return codes - {"no-tasks", "no-parallel-region"}


def marked(source, mark):
    """The numbers of the lines that have the mark in a comment."""
    lines = pathlib.Path(source).read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if re.search(rf"\b{mark}\b", line)]


def printed(*options, trace="trace"):
    """What otf2-print makes of the only archive, which it must read without complaint."""
    [anchor] = pathlib.Path(trace).rglob("*.otf2")
    done = subprocess.run(["otf2-print", *options, anchor], capture_output=True,
                          errors="replace", check=True)  # a file's name may hold any bytes
    assert done.stderr == "" and "INVALID" not in done.stdout
    return done.stdout


def regions(trace="trace"):
    """Each as its kind, line and function."""
    found = re.findall(r'^REGION .*? Name: "!\$omp ([a-z ]+) @.*?:(\d+).*? Descr\.: "(.*?)" <',
                       printed("-G", trace=trace), re.MULTILINE)
    return {(kind, int(line), function) for kind, line, function in found}
