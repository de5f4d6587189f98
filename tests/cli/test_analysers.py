"""otter-graph-mpi under a real launcher. tests/unit/analysers.c has the many cases."""
import json
import os
import pathlib
import shutil
import subprocess
import tarfile

import pytest

import ranks
from archives import write_ranks
from stack_archives import write_solver
from tool import COMMAND, IS_SANITIZED, PROJECT, TRACES, generate, run

ANALYSER = f"{COMMAND}-mpi"
RECORDING = TRACES / "record-format-2-mpi"
PROGRAMS = PROJECT / "tests" / "programs"
HYBRID = TRACES / "scorep-8.4-ompt-mpi-tasks"


@pytest.fixture(autouse=True)
def spare_mpi_its_leaks(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0")


def shared(count, *arguments, status=0):
    return ranks.launch(count, ANALYSER, *arguments, status=status)


def assert_same(count, *arguments, status=0):
    alone = run(*arguments, status=status)
    done = shared(count, *arguments, status=status)
    assert done.stdout == alone.stdout
    # After a failure, the launcher has its say too.
    assert done.stderr.startswith(alone.stderr) if status else done.stderr == alone.stderr
    return done


@pytest.mark.parametrize("count", [1, 2, 3, 8])
def test_stats_is_printed_once_and_the_same(count):
    report = json.loads(assert_same(count, "stats", generate("halo-16", 30), "--json").stdout)
    assert [finding["kind"] for finding in report["findings"]] == ["rank-imbalance"]


def test_ranks_that_are_alike_are_found_across_analysers():
    workers = [[40, ("Barrier", 9, [1, 2, 3]), 10, ("Barrier", 9, [1, 2, 3]), ("Send", 2, 0)],
               *[[10, ("Barrier", 9, [1, 2, 3]), 40, ("Barrier", 9, [1, 2, 3])]] * 2]
    trace = write_ranks([[50, ("Recv", 1, 1)], *workers])
    assert "slowest of 3 ranks" in assert_same(3, "stats", trace, "--json").stdout


def test_a_late_receiver_is_found_across_analysers():
    trace = write_ranks([[("Ssend", 1, 1), 300], [300, ("Recv", 2, 0)]])
    [found] = json.loads(assert_same(2, "stats", trace, "--json").stdout)["findings"]
    assert found["kind"] == "late-receiver"


def test_the_path_of_a_pipeline_crosses_all():
    report = json.loads(assert_same(3, "stats", generate("pipeline-9", 4), "--json").stdout)
    assert {step["process"] for step in report["critical_path"]} == set(range(9))


def test_the_functions_of_a_construct_are_summed_across_analysers():
    drawn = assert_same(2, write_solver(), "--view", "constructs").stdout
    assert r'functions="41% smooth\n31% solve\n17% read"' in drawn


def test_validate_takes_many_traces_of_every_kind():
    shutil.copytree(RECORDING, "runs/recording")
    generate("confused-ranks", 2, "runs/cycles")
    cut = generate("halo-6", 3, "runs/cut")
    os.truncate(cut / "trace" / "4.evt", 100)
    with tarfile.open("packed.tar.gz", "w:gz") as packed:
        packed.add(generate("random-ranks", 1))
    said = assert_same(3, "validate", "runs", "packed.tar.gz", "-v", status=1).stdout
    assert "would close a cycle" in said and "trace/4.evt" in said


def test_a_damaged_file_on_one_analyser_ends_all_with_its_message():
    trace = generate("halo-6", 3)
    (trace / "trace" / "5.evt").unlink()
    done = assert_same(3, "stats", trace, status=1)
    assert done.stderr.count("error[missing-file]") == 1 and "trace/5.evt" in done.stderr


def test_another_mpis_launcher_is_named_as_the_mistake():
    done = ranks.launch(2, ANALYSER, "stats", generate("halo-6", 3), "--json",
                        launcher="mpirun.mpich", status=2)
    assert "use the mpirun of the MPI that otter-graph-mpi is built with" in done.stderr
    assert done.stdout.count('"producer"') <= 1


def test_a_job_that_was_aborted_is_finished_and_tells_where_it_stopped():
    ranks.record(3, ranks.build(PROJECT / "tests" / "programs" / "ranks.c"), "aborts", status=3)
    report = shared(2, "stats", "trace", "--recover").stdout
    assert "Where it stopped" in report and report == run("stats", "trace", "--recover").stdout
    assert not list(pathlib.Path("trace").glob("*/journal"))


def test_journals_of_other_hosts_are_finished_together_when_asked():
    for name in ("a", "b", "c"):
        shutil.copytree(PROJECT / "tests" / "recordings" / "format-2-journal", f"run/{name}")
    alone = run("validate", "run").stdout
    said = shared(2, "validate", "run", status=2).stderr
    assert "run/a: its process may still run" in said and "record --finish run" in said
    shared(2, "record", "--finish", "run")
    assert len(list(pathlib.Path("run").glob("*/trace.otf2"))) == 3
    assert shared(2, "validate", "run").stdout == alone


def test_launches_that_look_alike_are_refused():
    shutil.copytree(RECORDING, "run")
    for rank in range(4):
        shutil.copytree(f"run/ranks-rank{rank}", f"run/second-rank{rank}")
    assert "several launches" in run("stats", "run").stdout
    assert "analysers cannot tell apart" in shared(2, "stats", "run", "--recover", status=1).stderr


def estimated(count, *arguments):
    """The figures of one node, and those of the analysers without the note on estimates."""
    alone = json.loads(run("stats", "--json", *arguments).stdout)
    report = json.loads(shared(count, "stats", "--json", *arguments).stdout)
    assert report.pop("gains_are_estimates") and "gains_are_estimates" not in alone
    notes = [note for note in report["notes"] if "are estimates" not in note]
    assert len(notes) == len(report["notes"]) - 1
    return alone, {**report, "notes": notes}


@pytest.mark.parametrize("options", [[], ["--threads", "8"], ["--what-if", "rank 1=2"]])
def test_ranks_with_threads_are_simulated_and_said_to_be_estimates(options):
    alone, report = estimated(2, HYBRID, *options)
    assert report == alone and report["predicted"]


def record_in_ranks(name):
    ranks.build(PROGRAMS / "planted" / f"{name}.c", "-c", "-fopenmp", "-Dmain=planted_main",
                output="planted.o")
    program = ranks.build(PROGRAMS / "in_ranks.c", "-fopenmp", "planted.o")
    ranks.record(3, "env", "OMP_NUM_THREADS=8", "OMP_WAIT_POLICY=passive", program)


def assert_close(alone, report):
    assert [each["time_ns"] for each in report["predicted"]] == pytest.approx(
        [each["time_ns"] for each in alone["predicted"]], rel=0.2)


@pytest.mark.parametrize("name", ["critical", "false-dependence", "serial-start", "straggler",
                                  "uneven-loop"])
def test_faults_of_threads_in_ranks_are_found_as_on_one_node(name):
    record_in_ranks(name)
    alone, report = estimated(2, "trace")
    assert [(each["kind"], each["place"]) for each in report["findings"]] == [
        (each["kind"], each["place"]) for each in alone["findings"]] != []
    assert [each["gain_ns"] for each in report["findings"]] == pytest.approx(
        [each["gain_ns"] for each in alone["findings"]], rel=0.2)
    assert "elements of" not in str(alone["findings"])
    assert_close(alone, report)


def test_a_wait_is_removed_in_every_shard():
    record_in_ranks("needless-taskwait")
    lines = (PROGRAMS / "planted" / "needless-taskwait.c").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "CAUSE" in text)
    alone, report = estimated(3, "trace", "--what-if", f"needless-taskwait.c:{line}=remove")
    assert (report["span_ns"], report["taskwaits"]) == (alone["span_ns"], alone["taskwaits"])
    assert report["taskwaits"] < json.loads(run("stats", "trace", "--json").stdout)["taskwaits"]


def test_ranks_that_work_while_they_wait_are_simulated_closely():
    ranks.record(3, ranks.build(PROGRAMS / "task_ring.c", "-fopenmp"))
    assert_close(*estimated(2, "trace"))


def test_constructs_are_drawn_from_the_summaries():
    run(RECORDING, "--view", "constructs", "-o", "alone.svg")
    shared(2, RECORDING, "--view", "constructs", "-o", "shared.svg")
    assert pathlib.Path("shared.svg").read_text() == pathlib.Path("alone.svg").read_text()


@pytest.mark.parametrize("arguments, words", [
    ([HYBRID, "-o", "out.dot"], "give --view constructs"),
    (["stats", "nowhere"], "nowhere: no such file"),
    ([HYBRID, "--view", "constructs", "-o", "nowhere/out.dot"], "cannot write nowhere/out.dot")])
def test_what_cannot_be_done_is_said_once(arguments, words):
    assert shared(2, *arguments, status=2).stderr.count(words) == 1


def test_a_trace_that_only_some_nodes_see_is_refused():
    generate("halo-2", 1, "here/run")
    pathlib.Path("there").mkdir()
    second = [":", "-n", "1", "--wdir", os.path.abspath("there"), ANALYSER, "stats", "run"]
    done = ranks.launch(1, "--wdir", os.path.abspath("here"), ANALYSER, "stats", "run", *second,
                        status=2)
    assert "analyser 1 cannot use the files" in done.stderr


def limit_memory(megabytes):
    if IS_SANITIZED:
        options = f"{os.environ['ASAN_OPTIONS']}:max_allocation_size_mb=4"
        return ["env", f"ASAN_OPTIONS={options}"]
    return ["env", "OPENBLAS_NUM_THREADS=1", "prlimit", f"--data={megabytes << 20}"]


def test_lack_of_memory_names_analysers_as_the_cure_and_ends_them_all():
    trace = generate("halo-16", 40000)
    # Some builds of igraph load OpenBLAS, which takes 128 MB before main, or tries for ever.
    megabytes = 48 + 128 * (b"openblas" in subprocess.check_output(["ldd", COMMAND]))
    said = run("stats", trace, prefix=limit_memory(megabytes), status=1).stderr
    assert "share its 16 ranks among several nodes: mpirun -n N otter-graph-mpi" in said
    starved = [":", "-n", "1", *limit_memory(megabytes), ANALYSER, "stats", trace]
    done = ranks.launch(1, ANALYSER, "stats", trace, *starved, status=1)
    assert "an allocation failed in analyser 1 of 2" in done.stderr and done.stdout == ""
