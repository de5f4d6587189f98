"""Measures otter-graph, and prints the tables of docs/speed.md."""
import argparse
import itertools
import os
import random
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import finishing
import sampling
import scaling
from measure import OUTPUT, Command, measure, run_once

PROJECT = Path(__file__).resolve().parent.parent
BUILD = PROJECT / "build-bench"
COMMAND = BUILD / "otter-graph"
PROGRAMS = PROJECT / "tests" / "programs"
# A real trace of a million tasks, where one lies beside the checkout.
USUAL_TRACE = next(PROJECT.parent.glob("shared/corpus/large/*.tar.xz"), None)
GENERATED = ["fan", "chain", "recursion", "stencil"]
RECORDED = ["fan", "tree"]
FORMATS = {"SVG": "svg", "HTML": "html", "DOT": "dot", "GraphML": "graphml", "SQLite": "sqlite"}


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


def compile_program(name: str, compiler: str = "clang") -> str:
    subprocess.run([compiler, "-O2", "-g", "-fopenmp", PROGRAMS / f"{name}.c", "-o", name],
                   check=True)
    return f"./{name}"


def record(pattern: str, tasks: int) -> Path:
    folder = Path(f"recorded-{pattern}-{tasks}")
    subprocess.run([COMMAND, "record", "-o", folder, "--", compile_program("patterns"), pattern,
                    str(tasks)], check=True, stderr=subprocess.DEVNULL)
    return folder


def command_for(name: str, trace: Path, writes_file: bool = False) -> Command:
    if name == "diff":
        return [COMMAND, name, trace, trace]
    if name not in FORMATS:
        return [COMMAND, *name.split(), trace]
    if writes_file:
        return [COMMAND, trace, "-T", FORMATS[name], "-o", OUTPUT]
    return [COMMAND, trace, "-T", FORMATS[name]]


def compare_with_bare_read(title: str, trace: Path, names: list[str], repeats: int) -> None:
    """Removes the trace."""
    bare: Command = [BUILD / "bare-read", next(trace.rglob("*.otf2"))]
    results = measure([bare, *(command_for(name, trace, True) for name in names)], repeats)
    print_head(title, "Command", "Time", "Over bare read", "CPU time", "Peak MB")
    for name, result in zip(["bare read", *names], results):
        print_row(name, result, f"{result.seconds / results[0].seconds:.2f}",
                  f"{result.cpu_seconds:.2f} s", f"{result.megabytes:.0f}")
    shutil.rmtree(trace)


def measure_reading(given: Path | None, repeats: int) -> None:
    trace = Path("unpacked")
    if not given:
        trace = generate("recursion", 1_000_000)
    elif given.is_dir():
        shutil.copytree(given, trace)
    else:
        shutil.unpack_archive(given, trace)
    names = ["validate", "validate -j 1", "stats", *FORMATS, "diff"]
    compare_with_bare_read((given or trace).name, trace, names, repeats)


def measure_shapes(tasks: int, repeats: int) -> None:
    names = ["validate", "stats", "DOT", "SVG", "HTML"]
    print_head(f"{tasks:,} tasks: time, and peak bytes a task", "Shape", *names)
    for title in GENERATED + [f"recorded {pattern}" for pattern in RECORDED]:
        if title in GENERATED:
            trace = generate(title, tasks)
        else:
            trace = record(title.split()[1], tasks)
        results = measure([command_for(name, trace) for name in names], repeats)
        print_row(title, *(f"{result.seconds:.1f} s, {result.megabytes * 1e6 / tasks:.0f}"
                           for result in results))
        shutil.rmtree(trace)


def measure_growth(tasks: int, repeats: int) -> None:
    names = ["validate", "stats", "SVG"]
    print_head(f"{10 * tasks:,} tasks: time, its growth from a tenth as many, and peak memory",
               "Shape", *names)
    for pattern in RECORDED:
        traces = [record(pattern, tasks), record(pattern, 10 * tasks)]
        pairs = [measure([command_for(name, trace) for trace in traces], repeats) for name in names]
        print_row(f"recorded {pattern}",
                  *(f"{large.seconds:.0f} s, ×{large.seconds / small.seconds:.1f}, "
                    f"{large.megabytes / 1e3:.1f} GB" for small, large in pairs))
        for trace in traces:
            shutil.rmtree(trace)


def measure_messages(repeats: int) -> None:
    ranks, steps = 1024, 4888
    messages = 2 * (ranks - 1) * steps
    trace = generate(f"halo-{ranks}", steps)
    compare_with_bare_read(f"{messages:,} messages among {ranks:,} ranks", trace,
                           ["validate", "stats", "SVG"], repeats)


def among(analysers: int, trace: Path, *settings: str) -> Command:
    crowded = ["--oversubscribe", "--mca", "mpi_yield_when_idle", "1"]
    return ["mpirun.openmpi", "--allow-run-as-root", "-n", str(analysers),
            *(crowded if analysers > len(os.sched_getaffinity(0)) else []), "--bind-to", "none",
            "env", *settings, f"{COMMAND}-mpi", "stats", trace, "-j", "1"]


def count_traffic(analysers: int, trace: Path) -> list[int]:
    """The most that any one has of collective calls, of messages and of bytes sent."""
    subprocess.run(among(analysers, trace, f"LD_PRELOAD={BUILD / 'libcount-traffic.so'}"),
                   check=True, stdout=subprocess.DEVNULL)
    rows = [list(map(int, line.split())) for line in Path("traffic").read_text().splitlines()]
    Path("traffic").unlink()
    return [max(column) for column in zip(*rows)]


def measure_analysers(repeats: int) -> None:
    ranks, counts = 4096, [2, 8, 32]
    for shape, steps, messages in [("halo", 1222, 2), ("pipeline", 2444, 1)]:
        trace = generate(f"{shape}-{ranks}", steps)
        alone, *results = measure([[COMMAND, "stats", trace, "-j", "1"],
                                   *(among(count, trace) for count in counts)], repeats)
        print_head(f"stats of a {shape}: {messages * (ranks - 1) * steps:,} messages among "
                   f"{ranks:,} ranks", "Analysers", "Time", "Of one's", "Peak MB", "Of one's",
                   "Collective calls", "Messages", "kB sent")
        print_row("one node", alone, "", f"{alone.megabytes:.0f}", "", "", "", "")
        for count, result in zip(counts, results):
            calls, sends, size = count_traffic(count, trace)
            print_row(count, result, f"{result.seconds / alone.seconds:.2f}",
                      f"{result.megabytes:.0f}", f"{result.megabytes / alone.megabytes:.2f}",
                      f"{calls:,}", f"{sends:,}", f"{size / 1000:,.0f}")
        shutil.rmtree(trace)


def measure_extremes(repeats: int) -> None:
    few_files: Command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]
    cases: dict[str, Command] = {
        "24 tasks": [COMMAND, generate("fan", 24)],
        "5,000 locations, 256 open files": [*few_files, COMMAND, generate("threads", 5000)],
        "10,000 tasks that each depend on 10,000": [COMMAND, record("sets", 20_000)]}
    print_head("Small, wide and dense traces, to DOT", "Trace", "Time", "Peak MB")
    for name, result in zip(cases, measure(list(cases.values()), repeats)):
        print_row(name, result, f"{result.megabytes:.0f}")


def compare_with_recording(title: str, compiler: str, count: int, launcher: Command,
                           program: Command, repeats: int) -> None:
    anew: Command = ["sh", "-c", 'mv trace "trace-$$"; exec "$@"', "sh"]
    alone, recorded = measure([["sh", "-c", 'exec "$@"', "sh", *launcher, *program],
                               [*anew, *launcher, COMMAND, "record", "--", *program]], repeats)
    size = size_of(Path("trace"))
    print_row(f"{count:,} {title}", compiler, alone, recorded,
              f"{(recorded.seconds - alone.seconds) / count * 1e9:.0f} ns, "
              f"{recorded.seconds / alone.seconds - 1:.1%}", f"{size / count:.0f}")
    for folder in Path().glob("trace*"):
        shutil.rmtree(folder)


def measure_recorder(repeats: int) -> None:
    cases = [("task", 1, "many {} 0"), ("empty tasks", 2_000_000, "many {} 0"),
             ("tasks of 50 µs", 240_000, "many {} 50"),
             ("empty parallel loops", 500_000, "patterns regions {}"),
             ("locks, set and unset", 4_000_000, "patterns locks {}")]
    print_head("Recording", "What", "Compiler", "Alone", "Recorded", "Added to each", "Bytes each")
    for (title, count, words), compiler in itertools.product(cases, ["clang", "gcc"]):
        name, *arguments = words.format(count).split()
        program = [compile_program(name, compiler), *arguments]
        compare_with_recording(title, compiler, count, [], program, repeats)
    subprocess.run(["mpicc", "-O2", "-g", PROGRAMS / "exchange.c", "-o", "exchange"], check=True)
    compare_with_recording("messages between two ranks", "gcc", 2_000_000, ["mpirun", "-n", "2"],
                           ["./exchange", "1000000"], repeats)


def measure_finishing(repeats: int) -> None:
    subprocess.run(["mpicc", "-O2", "-g", PROGRAMS / "exchange.c", "-o", "exchange"], check=True)
    many, patterns = compile_program("many", "gcc"), compile_program("patterns", "gcc")
    cases: list[tuple[str, Command, Command]] = [
        ("4,000,000 empty tasks", [], [many, "4000000", "0"]),
        ("500,000 empty parallel loops", [], [patterns, "regions", "500000"]),
        ("4,000,000 locks", [], [patterns, "locks", "4000000"]),
        ("1,000,000 messages", ["mpirun", "-n", "2"], ["./exchange", "500000"])]
    print_head("Finishing", "What", "Time", "Cores busy", "Journal, MB", "Archive, MB", "Peak, MB")
    for title, launcher, program in cases:
        finishing.record_journal(BUILD / "libotter-graph-record.so", launcher, program, "journal")
        copies = [shutil.copytree("journal", f"trace-{number}") for number in range(repeats)]
        runs = [run_once([COMMAND, "record", "--finish", copy]) for copy in copies]
        median = sorted(runs, key=lambda run: run.seconds)[repeats // 2]
        journal = finishing.megabytes_in("journal")
        peak = finishing.peak_megabytes([COMMAND, "record", "--finish", "journal"], "journal")
        print_row(title, f"{median.seconds:.2f} s", f"{median.cpu_seconds / median.seconds:.1f}",
                  f"{journal:.0f}", f"{finishing.megabytes_in('journal'):.0f}", f"{peak:.0f}")
        for folder in ["journal", *copies]:
            shutil.rmtree(folder)


def measure_windows(sources: Path | None, repeats: int) -> None:
    cases = [("empty tasks", 4_000_000, "many {} 0"), ("tasks of 50 µs", 100_000, "many {} 50"),
             ("empty parallel loops", 500_000, "patterns regions {}"),
             ("locks, set and unset", 4_000_000, "patterns locks {}")]
    programs: list[tuple[str, str, int, Command]] = []
    for (title, count, words), compiler in itertools.product(cases, ["clang", "gcc"]):
        name, *arguments = words.format(count).split()
        built = Path(compile_program(name, compiler)).replace(f"{name}-{compiler}")
        programs.append((title, compiler, count, [built.resolve(), *arguments]))
    programs.append(("uncontended mutexes", "gcc", 50_000_000,
                     [BUILD / "pthread-patterns", "mutex", "50000000"]))
    subprocess.run(["mpicc", "-O2", "-g", PROGRAMS / "exchange.c", "-o", "exchange"], check=True)
    programs.append(("messages of a rank to itself", "gcc", 2_000_000, ["./exchange", "2000000"]))
    if sources:
        programs.append(("steps of LULESH", "gcc", 400,
                         [sampling.build_lulesh(sources), "-s", "30", "-i", "400", "-q"]))
    print_head("CPU time before a window, on one thread", "What", "Compiler", "Alone", "Paused",
               "Added to each")
    alone: Command = ["env", "OMP_NUM_THREADS=1"]
    paused: Command = [*alone, COMMAND, "record", "--from", "1h", "--"]
    for title, compiler, count, program in programs:
        plain, recorded = (figures.cpu_seconds for figures in
                           measure([[*alone, *program], [*paused, *program]], repeats))
        print_row(f"{count:,} {title}", compiler, f"{plain:.2f} s", f"{recorded:.2f} s",
                  f"{(recorded - plain) / count * 1e9:.0f} ns, {recorded / plain - 1:.1%}")


def measure_parts(tasks: int, repeats: int) -> None:
    print_head("stats on a hundredth of a run: CPU time and peak memory", "Trace", "Whole", "Part")
    for shape, size in [("fan", tasks), ("recursion", tasks), ("stencil", tasks),
                        ("halo-64", tasks // 125)]:
        trace = generate(shape, size)
        whole: Command = [COMMAND, "stats", trace]
        with subprocess.Popen([*whole, "--json"], stdout=subprocess.PIPE, text=True) as stats:
            line = next(line for line in stats.stdout or [] if '"elapsed_ns"' in line)
        elapsed = int(line.split(":")[1].strip(" ,\n"))
        part = ["--from", f"{elapsed * 60 // 100}ns", "--to", f"{elapsed * 61 // 100}ns"]
        print_row(shape, *(f"{figures.cpu_seconds:.2f} s, {figures.megabytes:.0f} MB"
                           for figures in measure([whole, [*whole, *part]], repeats)))
        shutil.rmtree(trace)


def measure_pthreads(repeats: int) -> None:
    cases = [("uncontended mutexes", 100_000_000, "mutex"),
             ("uncontended read locks", 100_000_000, "rwlock"),
             ("semaphores used as a lock", 100_000_000, "semaphore"),
             ("mutexes that two threads fight for", 4_000_000, "contended"),
             ("turns at a condition variable", 200_000, "turns"),
             ("threads, created and joined", 100_000, "threads")]
    print_head("Recording threads", "What", "Compiler", "Alone", "Recorded", "Added to each",
               "Bytes each")
    for title, count, pattern in cases:
        compare_with_recording(title, "gcc", count, [],
                               [BUILD / "pthread-patterns", pattern, str(count)], repeats)
    # Words in a random order compress about as well as text does.
    choice = random.Random(1)
    words = [choice.randbytes(choice.randint(1, 5)).hex() for _ in range(20_000)]
    text = " ".join(choice.choices(words, k=3_000_000)).encode()
    for megabytes, compressor in [(200, ["pigz", "-p", "2"]), (40, ["xz", "-T2", "-1"])]:
        Path("text").write_bytes((text * 10)[:megabytes * 1_000_000])
        compare_with_recording(f"MB by {' '.join(compressor)}", "", megabytes, [],
                               [*compressor, "-c", "text"], repeats)
    Path("text").unlink()


def size_of(trace: Path) -> int:
    return sum(file.stat().st_size for file in trace.rglob("*") if file.is_file())


def measure_samples(sources: Path | None, repeats: int) -> None:
    programs = sampling.build_programs(BUILD, sources)
    anew: Command = ["sh", "-c", 'rm -rf "$4"; exec "$@"', "sh", COMMAND, "record", "-o"]
    print_head("Sampling, for each second of CPU time", "Program", "Without", "With",
               "CPU time added", "Samples", "kB")
    for name, program in programs.items():
        without, sampled = measure([[*anew, "unsampled", "--sample-rate", "0", "--", *program],
                                    [*anew, name, "--", *program]], repeats)
        added_bytes = size_of(Path(name)) - size_of(Path("unsampled"))
        print_row(name, without, sampled, f"{sampled.cpu_seconds / without.cpu_seconds - 1:.1%}",
                  f"{sampling.samples_per_second(Path(name)):.0f}",
                  f"{added_bytes / 1000 / sampled.cpu_seconds:.1f}")
    print_head("Symbols with over 5% of the work", "Program", "Symbol", "perf", "otter-graph",
               "Difference")
    for name, program in programs.items():
        # Both look at the same run, since shares vary from one run to the next.
        shutil.rmtree(name)
        theirs = sampling.shares_by_perf([COMMAND, "record", "-o", name, "--", *program])
        ours = sampling.shares_by_symbol(sampling.output_of([COMMAND, name, "-T", "folded"]),
                                         set(theirs))
        for symbol, share in theirs.items():
            own = ours.get(symbol, 0)
            if max(share, own) > 5:
                print_row(name, symbol, f"{share:.1f}", f"{own:.1f}", f"{own - share:+.1f}")


def measure_predictions(compiler: str) -> None:
    print_head(f"32 threads or ranks, foretold from 1, 2 and 4, with {compiler}", "Program",
               "Foretold", "Range", "Measured", "Error", "Lack of cores in the measured")
    for name, program in scaling.build_sleepers(compiler).items():
        found = scaling.foretell(COMMAND, name, program, 32)
        print_row(name, f"{found.likely * 1e3:.0f} ms",
                  f"{found.least * 1e3:.0f} to {found.most * 1e3:.0f} ms",
                  f"{found.actual * 1e3:.0f} ms", f"{found.likely / found.actual - 1:+.0%}",
                  f"{found.without_core * 1e3:.0f} ms")


def measure_speedups(sources: Path, repeats: int) -> None:
    print_head("The speed-up on two threads", "Program", "Alone", "By scale", "Difference",
               "Its warnings")
    for name, program in scaling.build_programs(sources).items():
        # Both kinds of run take turns, since the machine's speed drifts over minutes.
        rounds = []
        for _ in range(repeats):
            rounds.append(measure([scaling.with_threads(program, count) for count in (1, 2)], 1))
            scaling.scale(COMMAND, "--threads", "1,2", "-d", name, "--", *program)
        answer = scaling.scale(COMMAND, *Path(name).iterdir())
        one, two = (statistics.median(run.seconds for run in runs) for runs in zip(*rounds))
        alone, found = one / two, answer["runs"][1]["speedup"]
        print_row(name, f"{alone:.2f}, from {one:.2f} s and {two:.2f} s", f"{found:.2f}",
                  f"{found / alone - 1:+.0%}", " ".join(answer["warnings"]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--trace", type=Path, default=USUAL_TRACE,
                        help="a folder or packed file to compare with a bare read")
    parser.add_argument("--tasks", type=int, default=1_000_000, help="in each shape")
    parser.add_argument("--sources", type=Path,
                        help="a folder with checkouts of LULESH, CloverLeaf_ref, XSBench and bots")
    parser.add_argument("--compiler", default="clang", help="of the programs for predictions")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["reading", "shapes", "growth", "messages", "analysers",
                                           "extremes", "recorder", "finishing", "threads",
                                           "windows", "samples", "predictions", "speed-ups"])
    options = parser.parse_args()
    if options.only == "speed-ups" and not options.sources:
        parser.error("--only speed-ups needs --sources")
    trace = options.trace and options.trace.resolve()
    sources = options.sources and options.sources.resolve()
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/dev/shm")) as scratch:
        os.chdir(scratch)
        if options.only in (None, "reading"):
            measure_reading(trace, options.repeats)
        if options.only in (None, "shapes"):
            measure_shapes(options.tasks, options.repeats)
        if options.only in (None, "windows"):
            measure_windows(sources, options.repeats)
            measure_parts(options.tasks, options.repeats)
        if options.only in (None, "growth"):
            measure_growth(options.tasks, options.repeats)
        if options.only in (None, "messages"):
            measure_messages(options.repeats)
        if options.only in (None, "analysers"):
            measure_analysers(options.repeats)
        if options.only in (None, "extremes"):
            measure_extremes(options.repeats)
        if options.only in (None, "recorder"):
            measure_recorder(options.repeats)
        if options.only in (None, "finishing"):
            measure_finishing(options.repeats)
        if options.only in (None, "threads"):
            measure_pthreads(options.repeats)
        if options.only in (None, "predictions"):
            measure_predictions(options.compiler)
        if options.only in (None, "speed-ups") and sources:
            measure_speedups(sources, options.repeats)
        # It needs OpenBLAS, which on Debian becomes every program's BLAS once it is installed.
        if options.only == "samples":
            measure_samples(sources, options.repeats)


if __name__ == "__main__":
    main()
