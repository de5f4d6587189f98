import csv
import io
import json

import pytest

from tool import EXAMPLE, TRACES, generate, run

OTTER, SCOREP = TRACES / "otter-0.2-timed", TRACES / "scorep-9.0-ompt-timed"


def stats(*arguments):
    return json.loads(run("stats", "--json", *arguments).stdout)


def ms(milliseconds):
    return pytest.approx(milliseconds * 1e6, rel=0.05)


@pytest.mark.parametrize("trace, longest", [(OTTER, "task "), (SCOREP, "timed.c:10")])
def test_timed_program(trace, longest):
    found = stats(trace)
    assert (found["tasks"], found["work_ns"], found["span_ns"]) == (4, ms(1000), ms(600))
    assert found["parallelism"] == pytest.approx(found["work_ns"] / found["span_ns"])
    best = found["gains"][0]
    assert best["name"].startswith(longest)
    assert (best["span_ns"], best["gain_ns"]) == (ms(400), ms(250))
    straggler = found["findings"][0]
    assert (straggler["kind"], straggler["time_ns"]) == ("straggler", ms(250))
    assert straggler["name"].startswith(longest) and straggler["gain_ns"] < straggler["time_ns"]
    faster = stats(trace, "--what-if", best["name"] + "=2")
    assert (faster["work_ns"], faster["span_ns"]) == (ms(800), ms(400))
    assert faster["traced_span_ns"] == found["span_ns"]


def test_text_fits_one_screen():
    lines = run("stats", SCOREP).stdout.splitlines()
    assert len(lines) < 50
    assert {"work", "span", "parallelism", "elapsed"} <= {line.split(" ")[0] for line in lines}


def test_thread_time_adds_up():
    found = stats(SCOREP)
    spent = found["work_ns"] + found["idle_in_waits_ns"] + found["idle_in_barriers_ns"]
    assert spent == pytest.approx(found["elapsed_ns"] * found["threads"], rel=0.02)


def test_percentiles_and_cores():
    found = stats(generate("steps", 1000), "--cores", "12")
    assert found["constructs"][0]["median_ns"] == found["constructs"][0]["p95_ns"] == 1000
    assert [each["cores"] for each in found["predicted"]] == [1, 2, 4, 8, 12]
    assert found["predicted"][1]["speedup"] == pytest.approx(2, rel=0.01)
    assert [each["cores"] for each in stats("steps", "--cores", "3,5")["predicted"]] == [3, 5]


def test_a_run_on_one_thread_gets_findings_for_more():
    alone = stats(generate("steps", 1000))
    assert alone["findings"] == [] and "--threads" in alone["notes"][0]
    [wait] = stats("steps", "--threads", 32)["findings"]
    # Rounds of ten tasks take 1 µs each, and all 1,000 would take 32 µs.
    assert (wait["kind"], wait["gain_ns"]) == ("costly-wait", pytest.approx(68000, rel=0.05))


@pytest.mark.parametrize("phase", ["assemble", "solve"])
def test_a_phase_has_the_figures_of_its_row(phase):
    trace = TRACES / "otter-0.2-serial-phases"
    [row] = [each for each in stats(trace)["phases"] if each["name"] == phase]
    found = stats(trace, "--phase", phase)
    assert (found["tasks"], found["work_ns"]) == (row["count"], row["work_ns"])
    assert [each["name"] for each in found["phases"]] == [phase]
    assert found["work_ns"] <= found["elapsed_ns"] < stats(trace)["elapsed_ns"]
    assert run("stats", trace, "--phase", phase, "--csv").stdout.count("\n") == row["count"] + 1


def test_phases_and_processes():
    phases = stats(TRACES / "otter-0.2-serial-phases")["phases"]
    assert {each["name"]: each["count"] for each in phases} == {"assemble": 6, "solve": 4}
    found = stats(TRACES / "scorep-8.4-ompt-mpi-tasks")
    assert [each["tasks"] for each in found["processes"]] == [3, 4]
    assert found["span_ns"] == max(each["span_ns"] for each in found["processes"])


@pytest.mark.parametrize("trace, words", [(TRACES / "otter-0.2-depend", "a lower bound"),
                                          (EXAMPLE, "an estimate")])
def test_doubtful_span_says_so_beside_it(trace, words):
    [line] = [line for line in run("stats", trace).stdout.splitlines() if line.startswith("span")]
    assert words in line


def test_csv_is_safe_for_a_spreadsheet():
    text = run("stats", "--csv", TRACES / "otter-2024-graph-labels").stdout
    labels = [row["task_label"] for row in csv.DictReader(io.StringIO(text))]
    assert len(labels) == 12 and "\x1b" not in text
    assert {"'=SUM(A1:A9)", 'say "hi"', "two\nlines\tand a tab"} <= set(labels)


@pytest.mark.parametrize("option, met, missed", [("--min-parallelism", "1.5", "2"),
                                                 ("--max-span", "0.7s", "500 ms"),
                                                 ("--expect-tasks", "4", "5")])
def test_checks(option, met, missed):
    run("stats", OTTER, option, met)
    [line] = run("stats", OTTER, option, missed, status=1).stderr.splitlines()
    assert "check failed" in line and option in line


@pytest.mark.parametrize("option, value", [
    ("--max-span", "250"), ("--min-parallelism", "1,5"), ("--cores", "0"), ("--what-if", "a=0"),
    ("--what-if", "nowhere.c:1=2"), ("--what-if", "2")])
def test_wrong_values_get_one_line(option, value):
    done = run("stats", SCOREP, option, value, status=2)
    assert len(done.stderr.splitlines()) == 1 and done.stdout == ""


def test_diff_sees_through_producers_and_compilers():
    assert run("diff", OTTER, SCOREP).stdout.startswith("The shapes are the same.")
    run("diff", EXAMPLE, TRACES / "scorep-9.0-ompt-gcc-taskgroup")


def test_diff_says_where_and_by_how_much():
    said = run("diff", generate("fan", 4, "old"), generate("fan", 6, "new"), status=1).stdout
    assert "old: task_begin of initial task 0, at program.c:1, starts 4 tasks" in said
    [row] = [line.split() for line in said.splitlines() if line.startswith("program.c:10")]
    assert row[1:3] == ["4", "6"] and "+50%" in row


def test_tolerance_fails_a_longer_span():
    pair = sorted([OTTER, SCOREP], key=lambda trace: stats(trace)["span_ns"])
    run("diff", *pair, "--tolerance", "5%")
    assert "span grew" in run("diff", *pair, "--tolerance", "0", status=1).stderr
    run("diff", *reversed(pair), "--tolerance", "0")
