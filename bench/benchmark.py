"""Measures otter-graph, and prints the tables of docs/speed.md."""
import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import Command, measure

PROJECT = Path(__file__).resolve().parent.parent
BUILD = PROJECT / "build-bench"
COMMAND = BUILD / "otter-graph"
LARGE_TRACES = PROJECT.parent / "shared" / "corpus" / "large"
SHAPES = ["fan", "chain", "recursion", "steps", "stencil"]
OTF2_PRINT_LIMIT = "60"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def generate(shape: str, size: int) -> Path:
    folder = Path(f"{shape}-{size}")
    subprocess.run([BUILD / "tests" / "write-trace", shape, str(size), folder], check=True)
    return folder


def commands_for(trace: Path) -> dict[str, Command]:
    return {"validate": [COMMAND, "validate", trace], "DOT": [COMMAND, trace],
            "SVG": [COMMAND, trace, "-T", "svg"], "HTML": [COMMAND, trace, "-T", "html"],
            "stats": [COMMAND, "stats", trace], "GraphML": [COMMAND, trace, "-T", "graphml"],
            "diff": [COMMAND, "diff", trace, trace]}


def compare_with_reading(title: str, trace: Path, repeats: int) -> None:
    anchor = next(trace.rglob("*.otf2"))
    commands: dict[str, Command] = {"bare read": [BUILD / "bare-read", anchor]}
    commands |= commands_for(trace)
    commands["validate -j 1"] = [*commands["validate"], "-j", "1"]
    results = measure(list(commands.values()), repeats)
    print_head(title, "Command", "Time", "Over bare read", "Peak MB")
    for name, result in zip(commands, results):
        print_row(name, result, f"{result.seconds / results[0].seconds:.2f}",
                  f"{result.megabytes:.0f}")
    try:
        [result] = measure([["timeout", OTF2_PRINT_LIMIT, "otf2-print", "--silent", anchor]],
                           repeats)
        print_row("otf2-print --silent", result, f"{result.seconds / results[0].seconds:.2f}",
                  f"{result.megabytes:.0f}")
    except subprocess.CalledProcessError as failure:
        print_row("otf2-print --silent", f"over {OTF2_PRINT_LIMIT} s"
                  if failure.returncode == 124 else "failed", "", "")


def measure_reading(tasks: int, repeats: int) -> None:
    for packed in sorted(LARGE_TRACES.glob("*.tar.xz")):
        folder = Path("unpacked")
        shutil.unpack_archive(packed, folder)
        compare_with_reading(packed.name.removesuffix(".tar.xz"), folder, repeats)
        shutil.rmtree(folder)
    if not LARGE_TRACES.exists():
        trace = generate("recursion", tasks)
        compare_with_reading(f"{tasks:,} recursive tasks", trace, repeats)
        shutil.rmtree(trace)


def measure_growth(tasks: int, repeats: int) -> None:
    print_head(f"{tasks:,} tasks: time and peak MB, and their growth from a tenth as many tasks",
               "Shape", "Command", "Time", "Growth", "Peak MB", "Growth")
    for shape in SHAPES:
        traces = [generate(shape, tasks // 10), generate(shape, tasks)]
        for name in commands_for(Path()):
            small, large = measure([commands_for(trace)[name] for trace in traces], repeats)
            print_row(shape, name, large, f"×{large.seconds / small.seconds:.1f}",
                      f"{large.megabytes:.0f}", f"×{large.megabytes / small.megabytes:.1f}")
        for trace in traces:
            shutil.rmtree(trace)


def measure_extremes(repeats: int) -> None:
    few_files: Command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]
    cases: dict[str, Command] = {
        "24 tasks": [COMMAND, generate("fan", 24)],
        "5,000 locations, 256 open files": [*few_files, COMMAND, generate("threads", 5000)]}
    print_head("Small and wide traces, to DOT", "Trace", "Time", "Peak MB")
    for name, result in zip(cases, measure(list(cases.values()), repeats)):
        print_row(name, result, f"{result.megabytes:.0f}")


def measure_recorder(repeats: int) -> None:
    subprocess.run(["clang", "-O2", "-g", "-fopenmp", PROJECT / "tests" / "programs" / "many.c",
                    "-o", "many"], check=True)
    print_head("Recording", "Tasks", "Alone", "Recorded", "Added to a task", "Bytes a task")
    for tasks, microseconds in ((2_000_000, 0), (60_000, 50)):
        program = ["./many", str(tasks), str(microseconds)]
        alone, recorded = measure([program, [COMMAND, "record", "--", *program]], repeats)
        size = sum(file.stat().st_size for file in Path("trace").rglob("*") if file.is_file())
        print_row(f"{tasks:,} of {microseconds} µs", alone, recorded,
                  f"{(recorded.seconds - alone.seconds) / tasks * 1e9:.0f} ns, "
                  f"{recorded.seconds / alone.seconds - 1:.1%}", f"{size / tasks:.0f}")
        for folder in Path().glob("trace*"):
            shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--tasks", type=int, default=1_000_000, help="in the generated traces")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["reading", "growth", "extremes", "recorder"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        if options.only in (None, "reading"):
            measure_reading(options.tasks, options.repeats)
        if options.only in (None, "growth"):
            measure_growth(options.tasks, options.repeats)
        if options.only in (None, "extremes"):
            measure_extremes(options.repeats)
        if options.only in (None, "recorder"):
            measure_recorder(options.repeats)


if __name__ == "__main__":
    main()
