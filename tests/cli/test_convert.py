import os
import resource
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ET

import networkx
import pytest

from tool import (AS_USER, COMMAND, EXAMPLE, HERE, PROJECT, TRACES, children_of, copy, generate,
                  graph_of, nodes, part, run, total, wait_until)


def ordered_pairs(graph):
    tasks = nodes(graph, task_type="explicit")
    begins = {n["id"] for n in tasks if n["kind"] in ("task", "task_begin")}
    return sum(len(networkx.descendants(graph, n["id"]) & begins)
               for n in tasks if n["kind"] in ("task", "task_end"))


@pytest.mark.parametrize("trace, tasks, taskwaits, ordered", [
    (EXAMPLE, 5, 0, 3),
    ("otter-0.2-nested", 6, 0, 4),
    ("otter-0.2-serial-phases", 10, 1, 27),
    ("otter-2021-untied", 9, 6, 3),
    ("otter-2023-graph-1", 18, 6, 0),
    ("otter-2024-graph-depend", 4, 1, 5),
    ("otter-2024-graph-phases", 9, 4, 24),
    ("otter-2024-own-taskwait", 9, 3, 6),
    ("scorep-8.4-ompt-mpi-tasks", 7, 2, 5),
    ("scorep-9.0-ompt-gcc-taskgroup", 5, 0, 3),
])
def test_real_trace_has_the_order_of_its_program(trace, tasks, taskwaits, ordered):
    graph = graph_of(TRACES / trace)
    assert total(graph, "tasks") == tasks
    assert len(nodes(graph, kind="taskwait")) == taskwaits
    assert ordered_pairs(graph) == ordered


@pytest.mark.parametrize("trace", ["otter-0.2-timed", "scorep-9.0-ompt-timed"])
def test_work_and_critical_path_of_a_timed_program(trace):
    graph = graph_of(TRACES / trace)
    assert total(graph, "work_ns") == pytest.approx(1e9, rel=0.05)
    [critical] = nodes(graph, task_type="explicit", critical=True)
    assert critical["work_ns"] == pytest.approx(4e8, rel=0.05)


def test_constructs_phases_and_processes_are_named():
    serial = graph_of(TRACES / "otter-0.2-serial-phases")
    assert len(nodes(serial, tasks=1, phase="assemble", construct="serial-phases.c:8")) == 6
    assert len(nodes(serial, tasks=1, phase="solve", function="chain")) == 4
    [cell] = nodes(graph_of(TRACES / "otter-2024-graph-phases"), task_label="cell 2")
    assert (cell["phase"], cell["task"], cell["parent"]) == ("predict", "4", "1")
    ranks = graph_of(TRACES / "scorep-8.4-ompt-mpi-tasks")
    assert {n["process"] for n in nodes(ranks)} == {0, 1}
    assert all(n["construct"].startswith("mpi-tasks.c:") for n in nodes(ranks, tasks=1))


def test_labels_are_drawn_as_the_text_that_they_are():
    dot = run(TRACES / "otter-2024-graph-labels").stdout
    drawn = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, encoding="utf-8")
    assert (drawn.returncode, drawn.stderr) == (0, "")
    texts = {t.text for t in ET.fromstring(drawn.stdout).iter("{http://www.w3.org/2000/svg}text")}
    assert {"solve<std::vector<double>>(a && b)", 'say "hi"', "C:\\New\\Lib\\", "Größe ∂u/∂t",
            "caf\\xE9 in Latin-1", "\\x1B[31mred\\x01", "</script><b>bold</b> ]]>", "<html>x",
            "two lines and a tab"} <= texts


def test_tasks_outside_a_parallel_region_get_cause_and_cure():
    trace = TRACES / "otter-2021-no-parallel"
    said = run(trace, "-o", "out.dot", status=1).stderr
    assert said.startswith("error[undefined-region]: 54 events refer to 27 regions")
    assert "no parallel begin found: 24 tasks" in said and '"omp parallel"' in said
    assert "--recover" in said and len(said.splitlines()) <= 8
    assert list(HERE.iterdir()) == []
    graph = graph_of(trace, "--recover")
    assert (total(graph, "tasks"), ordered_pairs(graph)) == (24, 192)
    assert nodes(graph, incomplete=True) == []


def test_unrecorded_dependences_are_warned_of():
    said = run(TRACES / "otter-0.2-depend").stderr
    assert "warning[dependences-not-recorded]: 4 tasks" in said


def test_recovery_from_a_lost_thread_says_what_it_saved():
    stem = copy()
    part(stem, "/0.evt").unlink()
    assert "recovered" in run("run", "--recover", "-o", "out.dot").stderr
    graph = graph_of("run", "--recover")
    assert len(nodes(graph, tasks=1, incomplete=True)) == total(graph, "tasks") > 0
    assert networkx.is_weakly_connected(graph)


@pytest.mark.parametrize("name", ["{}.anchor", "{}.OTF2"])
def test_anchor_may_have_any_extension(name):
    stem = copy()
    anchor = part(stem, ".otf2").rename(name.format(stem))
    assert run(anchor).stdout == run("run").stdout == run(EXAMPLE).stdout


def test_folder_of_events_stands_for_its_archive():
    assert run(copy()).stdout == run(EXAMPLE).stdout


@pytest.mark.parametrize("arguments, status, words", [
    ([], 2, "no trace given"),
    (["--colour", EXAMPLE], 2, "unknown option --colour"),
    ([EXAMPLE, "-o"], 2, "-o needs a value"),
    ([EXAMPLE, "-T", "bmp"], 2, 'not "bmp"'),
    ([EXAMPLE, "-o", "out.bmp"], 2, "extension .bmp"),
    ([EXAMPLE, "-T", "dot", "-o", "trace.otf2"], 2, "part of a trace"),
    (["gone\x1b[2J.otf2"], 2, "gone\\x1B[2J.otf2: no such file"),
    (["."], 2, "no trace in it"),
    ([TRACES], 2, " traces; name one"),
    ([EXAMPLE, "-o", "no/folder.dot"], 2, "No such file or directory"),
    ([EXAMPLE, "-o", "/dev/full"], 2, "No space left on device"),
    ([PROJECT / "LICENSE", "-o", "out.dot"], 1, "error[damaged-file]: not an OTF2 anchor"),
])
def test_trouble_gets_one_line(arguments, status, words):
    done = run(*arguments, status=status)
    [line] = done.stderr.splitlines()
    assert words in line and done.stdout == ""
    assert list(HERE.iterdir()) == []


def test_full_standard_output_is_a_failure():
    with open("/dev/full", "w") as full:
        assert "No space left" in run(EXAMPLE, status=2, stdout=full).stderr
        assert "No space left" in run("validate", EXAMPLE, status=2, stdout=full).stderr


def test_failed_runs_keep_an_earlier_file():
    earlier = HERE / "out.dot"
    earlier.write_text("earlier")
    run(TRACES / "otter-2021-no-parallel", "-o", earlier, status=1)
    run(EXAMPLE, "-o", earlier, status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    earlier.chmod(0o444)
    assert "Permission denied" in run(EXAMPLE, "-o", earlier, status=2, prefix=AS_USER).stderr
    assert list(HERE.iterdir()) == [earlier] and earlier.read_text() == "earlier"


def test_output_follows_a_link_and_keeps_its_mode():
    target = HERE / "target.dot"
    target.touch(0o600)
    (HERE / "link.dot").symlink_to(target)
    run(EXAMPLE, "-o", "link.dot")
    assert target.read_text() == run(EXAMPLE).stdout
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_killed_run_leaves_no_file(number):
    trace = generate("fan", 150000)
    process = subprocess.Popen([COMMAND, trace, "-o", "out.dot"],
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    [worker] = wait_until(lambda: children_of(process))
    process.send_signal(number)
    assert process.wait() == -number
    wait_until(lambda: not os.path.exists(f"/proc/{worker}/cwd"))
    wait_until(lambda: list(HERE.iterdir()) == [trace])


def test_many_locations_need_few_descriptors():
    done = run("validate", generate("threads", 600),
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert "600 threads" in done.stdout and "599 tasks" in done.stdout


@pytest.mark.skipif(not shutil.which("eztrace_cc"), reason="EZTrace is not installed")
def test_program_traced_with_eztrace():
    shutil.copy(PROJECT / "tests" / "programs" / "rounds.c", HERE)
    subprocess.run(["eztrace_cc", "gcc", "-fopenmp", "rounds.c", "-o", "rounds"], check=True)
    subprocess.run(["eztrace", "-t", "openmp", "./rounds"], check=True, timeout=60)
    run("validate", "--strict", "rounds_trace")
    graph = graph_of("rounds_trace")
    assert (total(graph, "tasks"), ordered_pairs(graph)) == (8, 22)
    assert len(nodes(graph, kind="parallel_begin", threads=3)) == 2


def test_eztrace_ompt_is_refused_with_a_way_out():
    said = run(TRACES / "eztrace-ompt-taskgroup", "--recover", status=1).stderr
    assert "[unsupported-trace]" in said and "eztrace -t openmp" in said
