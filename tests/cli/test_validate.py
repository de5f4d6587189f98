import json
import os
import resource
import shutil
import signal
import subprocess
import xml.etree.ElementTree as ET

import pytest

from tool import (AS_USER, COMMAND, EXAMPLE, HERE, IS_SANITIZED, TRACES, children_of, copy,
                  generate, on_terminal, part, run, wait_until)

WARNED = TRACES / "otter-0.2-depend"
INVALID = TRACES / "otter-2021-no-parallel"


def findings(*arguments, status=1, **options):
    report = json.loads(run("validate", "--format", "json", *arguments, status=status,
                            **options).stdout)
    [trace] = report["traces"]
    return {found["code"]: found for found in trace["diagnostics"]}


def test_healthy_trace_gets_one_line():
    [line] = run("validate", "--strict", EXAMPLE).stdout.splitlines()
    assert line.endswith(": valid: Otter 0.2 OpenMP, 1 process, 4 threads, 67 events, 5 tasks")


def test_notes_show_only_when_asked_for():
    assert "note[wrong-count]" in run("validate", "--strict", "-v", EXAMPLE).stdout


def test_gcc_single_is_no_alarm():
    run("validate", "--strict", TRACES / "scorep-9.0-ompt-gcc-taskgroup")


def test_strict_and_allow():
    run("validate", WARNED)
    assert "fails --strict" in run("validate", "--strict", WARNED, status=1).stdout
    run("validate", "--strict", "--allow", "no-tasks", WARNED, status=1)
    run("validate", "--strict", "--allow", "no-tasks,dependences-not-recorded", WARNED)
    run("validate", "--allow", "undefined-region", INVALID)
    assert 'no code "no-task"' in run("validate", "--allow", "no-task", WARNED, status=2).stderr


def test_json_has_the_documented_shape():
    report = json.loads(run("validate", "--format=json", EXAMPLE, INVALID, status=1).stdout)
    assert (report["version"], report["passed"], report["failed"]) == (1, 1, 1)
    good, bad = report["traces"]
    assert {**good, "path": ""} == {
        "path": "", "passed": True, "producer": "Otter 0.2 OpenMP", "processes": 1, "threads": 4,
        "events": 67, "tasks": 5, "diagnostics": []}
    error, warning = bad["diagnostics"]
    assert set(error) == {"code", "severity", "allowed", "count", "message", "places", "cause",
                          "help"}
    assert (error["code"], error["severity"], error["count"]) == ("undefined-region", "error", 54)
    assert error["places"][0] == "location 0, event 4, region 1"
    assert "omp parallel" in warning["help"][0]


def test_reports_escape_the_names_of_files():
    name = os.fsdecode(b'a"<&\x1b\xe9')
    copy(INVALID, name)
    copy(EXAMPLE, "b")
    suite = ET.fromstring(run("validate", "--format", "junit", ".", status=1).stdout)[0]
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert suite[0].get("name").startswith('./a"<&\\x1B\\xE9/')
    assert suite[0].find("failure").get("type") == "undefined-region"
    assert suite[1].find("failure") is None
    assert "undefined-region" in findings(name)
    assert "\x1b" not in run("validate", name, status=1).stdout


def test_folder_stands_for_every_trace_below_it_in_order():
    for name in ("runs/10", "runs/2/deep", "runs/1"):
        copy(to=name)
    (HERE / "runs" / "1" / "loop").symlink_to("..")
    (HERE / "runs" / "3" / "otter_trace.99").mkdir(parents=True)
    lines = run("validate", "runs", "-j", "3", status=1).stdout.splitlines()
    assert [line.split("/")[1] for line in lines if line.startswith("runs/")] == "1 2 3 10".split()
    assert lines[-1] == "4 traces: 3 passed, 1 failed"


def test_finding_no_trace_is_a_failure():
    (HERE / "empty").mkdir()
    done = run("validate", "empty", EXAMPLE, status=2)
    assert "empty: no trace in it" in done.stderr and ": valid: " in done.stdout


def test_colour_only_on_a_terminal_that_wants_it():
    assert "\x1b[1;33mwarning[" in on_terminal("validate", WARNED)
    assert "\x1b" not in on_terminal("validate", WARNED, NO_COLOR="1")
    assert "\x1b" not in on_terminal("validate", "--format", "junit", WARNED)
    assert "\x1b" not in run("validate", WARNED).stdout


def test_explain():
    said = run("validate", "--explain", "cycle").stdout
    assert said.startswith("error[cycle]: ") and "circle" in said and "help:" in said
    run("validate", "--explain", "bicycle", status=2)


def remove(*endings):
    def damage(stem):
        for path in (part(stem, ending) for ending in endings):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return damage


@pytest.mark.parametrize("damage, code, words", [
    (remove(".otf2", ".def"), "missing-file", "the job was killed"),
    (remove(".otf2"), "missing-file", ".otf2 does not exist"),
    (remove(".def"), "missing-file", ".def does not exist"),
    (remove(""), "missing-file", "/ does not exist"),
    (remove("", ".otf2"), "missing-file", ".otf2 does not exist"),
    (remove("/0.evt"), "missing-file", "/0.evt does not exist"),
    (lambda s: part(s, ".otf2").rename("run/new.otf2"), "missing-file", "rename new.otf2 to otter"),
    (lambda s: os.truncate(part(s, "/0.evt"), 0), "damaged-file", "/0.evt is empty"),
    (lambda s: os.truncate(part(s, "/0.evt"), 1024), "damaged-file", "cut short after 1,024 bytes"),
    (lambda s: os.truncate(part(s, ".def"), 3000), "damaged-file", "full disk"),
    (lambda s: os.truncate(part(s, ".otf2"), 50), "damaged-file", ".otf2 is cut short"),
    (lambda s: part(s, "/1.evt").write_text("<html>"), "damaged-file", "is not an OTF2 file"),
    (lambda s: (remove("/1.evt")(s), os.mkfifo(part(s, "/1.evt"))), "damaged-file", "regular"),
    (lambda s: part(s, "/1.evt").chmod(0), "damaged-file", "/1.evt: Permission denied"),
    (lambda s: part(s, ".otf2").chmod(0), "damaged-file", "read permission"),
    (lambda s: part(s, "").chmod(0), "damaged-file", "/: Permission denied"),
    (lambda s: shutil.copy(part(s, "/1.def"), part(s, "/9.evt")), "undefined-location", "/9.evt"),
])
def test_damage_is_named_and_its_consequences_are_not(damage, code, words):
    stem = copy()
    damage(stem)
    found = findings("run", prefix=AS_USER)
    assert code in found and words in str(found[code])
    assert set(found) <= {code, "damaged-file"}
    if part(stem, "").exists():
        part(stem, "").chmod(0o700)


@pytest.mark.parametrize("operand", ["run", "run/events", "{stem}.otf2"])
def test_renamed_event_folder_is_no_killed_job(operand):
    stem = copy()
    stem.rename("run/events")
    said = run("validate", operand.format(stem=stem), status=1).stdout
    assert f"rename events to {stem.name}" in said and "killed" not in said


def test_renamed_anchor_is_recovered_whole():
    part(copy(), ".otf2").rename("run/new.otf2")
    assert run("run/new.otf2", "--recover").stdout == run(EXAMPLE).stdout


def test_scorep_needs_its_local_definitions():
    for path in part(copy(TRACES / "scorep-9.0-ompt-timed"), "").glob("*.def"):
        path.unlink()
    assert list(findings("run")) == ["missing-file"]


def test_otter_does_without_its_local_definitions():
    for path in part(copy(), "").glob("*.def"):
        path.unlink()
    run("validate", "--strict", "run")


@pytest.mark.parametrize("later_ns, code", [(10**12, "time-reversed"), (2**62, "time-jump")])
def test_first_timestamp_that_is_too_late(later_ns, code):
    events = part(copy(), "/0.evt")
    data = bytearray(events.read_bytes())
    data[19:27] = (int.from_bytes(data[19:27], "little") + later_ns).to_bytes(8, "little")
    events.write_bytes(data)
    assert findings("run", "--strict")[code]["places"][0].startswith("location 0, ")


def test_huge_counts_in_the_anchor_cost_nothing():
    anchor = part(copy(), ".otf2")
    data = bytearray(anchor.read_bytes())
    data[30:46] = b"\xff" * 16
    anchor.write_bytes(data)
    assert "wrong-count" in findings("run", "-v", status=0)


def test_string_beyond_the_limit_is_refused():
    stem = copy()
    definitions = part(stem, ".def")
    record = b"\x04\xff\xff\xff\x7f" + b"x" * (2**20 + 1) + b"\0"
    definitions.write_bytes(definitions.read_bytes()[:-2] + b"\x0a\xff"
                            + len(record).to_bytes(8, "little") + record + b"\x02\x01")
    assert "the limit is 1,048,576" in findings("run")["limit-exceeded"]["places"][0]


def test_lack_of_memory_is_a_message_and_the_next_trace_is_done(monkeypatch):
    trace = generate("fan", 600000 if IS_SANITIZED else 2000000)
    limit = None
    if IS_SANITIZED:
        monkeypatch.setenv("ASAN_OPTIONS", os.environ["ASAN_OPTIONS"] + ":max_allocation_size_mb=8")
    else:
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))

        # Some builds of igraph load OpenBLAS, which takes 128 MB for each thread before main.
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
        megabytes = 48
        if subprocess.run([COMMAND, "--version"], preexec_fn=limit).returncode:
            megabytes += 128
    said = run("validate", trace, EXAMPLE, status=1, preexec_fn=limit).stdout
    assert "error[out-of-memory]" in said and said.endswith("1 passed, 1 failed\n")


def test_reader_killed_by_the_system_is_a_message():
    process = subprocess.Popen([COMMAND, "validate", generate("fan", 150000)],
                               stdout=subprocess.PIPE, text=True)
    os.kill(wait_until(lambda: children_of(process))[0], signal.SIGKILL)
    assert "error[out-of-memory]" in process.communicate()[0] and process.returncode == 1
