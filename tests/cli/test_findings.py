"""Programs with one known fault, from recordings, so that no quiet machine is needed.

The first comment of each in tests/programs/planted states the gain that timing both forms gives.
"""
import csv
import io
import json
import pathlib
import re
import shutil
import tarfile

import pytest

from recording import PROGRAMS, build, marked, with_both_compilers
from tool import EXAMPLE, PROJECT, TRACES, graph_of, run

PLANTED = PROGRAMS / "planted"
PARTS = ["work", "mpi", "lock_wait", "condition_wait", "device_wait", "serial", "imbalance",
         "runtime"]


def stated(source, key, default=None):
    found = re.search(rf"^ \* {key}: (.*?)( \*/)?$", source.read_text(), re.MULTILINE)
    return found[1] if found else default


CASES = [(source.stem, compiler) for source in sorted(PLANTED.glob("*.c*"))
         for compiler in stated(source, "compilers", "clang gcc").split()]


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    with tarfile.open(PROJECT / "tests" / "recordings" / "planted.tar.xz") as packed:
        packed.extractall(folder)
    return folder


def stats(*arguments):
    return json.loads(run("stats", "--json", *arguments).stdout)


def ms(milliseconds, within=0.05):
    return pytest.approx(milliseconds * 1e6, rel=within)


def place_of(name, mark="CAUSE"):
    [line] = marked(PLANTED / f"{name}.c", mark)
    return f"{name}.c:{line}"


def shares(found):
    whole = found["threads"] * found["elapsed_ns"]
    return {part: found["thread_time"][f"{part}_ns"] / whole for part in PARTS}


@pytest.mark.parametrize("name, compiler", CASES)
def test_the_only_finding_is_the_planted_fault(traces, name, compiler):
    [source] = PLANTED.glob(f"{name}.c*")
    faulty, fixed = (stats(traces / f"{name}-{compiler}{form}") for form in ("", "-fixed"))
    first, *others = faulty["findings"]
    assert first["kind"] == re.search(r"CAUSE ([\w-]+)", source.read_text())[1]
    file, line = first["place"].split(":")
    # gcc's line table may be off by two.
    assert pathlib.Path(file).name == source.name
    assert abs(int(line) - marked(source, "CAUSE")[0]) <= {"clang": 0, "gcc": 2}[compiler]
    assert stated(source, "says", "") in first["message"]
    if stated(source, "gain"):
        assert first["gain_ns"] == ms(int(stated(source, "gain")), within=0.1)
        assert first["gain_ns"] == pytest.approx(faulty["elapsed_ns"] - fixed["elapsed_ns"],
                                                 rel=0.15)
    assert others == []
    # That dependence costs nothing as long as the taskwait is there.
    assert [each["kind"] for each in fixed["findings"]] == (
        ["dependence-chain"] if name == "hidden-order" else [])
    assert sum(shares(faulty).values()) == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize("trace, expected", [
    ("critical-gcc", dict(work=0.14, lock_wait=0.81, imbalance=0.05)),
    ("serial-start-clang", dict(work=0.27, serial=0.73)),
    ("false-dependence-gcc", dict(work=0.24, imbalance=0.76)),
    ("undeferred-clang", dict(work=0.125, imbalance=0.875)),
    ("exclusive-clang", dict(work=0.125, imbalance=0.875)),
    ("uneven-loop-gcc", dict(work=0.4, imbalance=0.6))])
def test_thread_time_goes_where_the_source_says(traces, trace, expected):
    assert shares(stats(traces / trace)) == pytest.approx(
        {part: expected.get(part, 0) for part in PARTS}, abs=0.02)


def test_starting_teams_is_the_runtimes_time(traces):
    assert shares(stats(traces / "small-regions-gcc"))["runtime"] > 0.5


def test_text_opens_with_the_time_and_the_findings(traces):
    text = run("stats", traces / "critical-gcc").stdout
    starts = [text.index(words) for words in ("\nelapsed ", "\nthread time ", "\n* critical.c:",
                                              "\nwork ", "\nconstruct ")]
    assert starts == sorted(starts)


def test_a_lock_bounds_parallelism_and_predictions(traces):
    for trace in ("critical-gcc", "ordered-clang"):
        found = stats(traces / trace)
        assert found["parallelism"] == pytest.approx(1.1, abs=0.05)
        assert max(each["speedup"] for each in found["predicted"]) < 1.15
    assert "is 1.1" in run("stats", traces / "critical-gcc", "--min-parallelism", 30,
                           status=1).stderr


def test_preemption_is_said_beside_the_span_and_makes_no_straggler(traces):
    found = stats(traces / "preempted-task-gcc")
    assert found["constructs"][0]["max_ns"] > 4 * found["constructs"][0]["median_ns"]
    assert [each["kind"] for each in found["findings"]] == ["oversubscribed"]
    assert any("preempted" in caveat for caveat in found["span_caveats"])


def test_a_producer_says_once_what_it_cannot_show(traces):
    assert run("stats", EXAMPLE).stdout.count("cannot show locks") == 1
    assert "preempted_ns" not in stats(EXAMPLE)["thread_time"]
    assert "cannot show" not in run("stats", traces / "critical-gcc").stdout


def test_otters_cores_tell_of_oversubscription():
    kinds = {each["kind"]: each for each in stats(TRACES / "otter-2021-untied")["findings"]}
    assert "4 threads ran on only 2 cores" in kinds["oversubscribed"]["message"]


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_each_loop_has_a_row(traces, compiler):
    trace = traces / f"uneven-loop-{compiler}"
    even, uneven = stats(trace)["regions"]
    assert (even["runs"], even["work_ns"]) == (1, ms(768)) and even["imbalance"] < 0.02
    assert (uneven["name"], uneven["iterations"]) == (place_of("uneven-loop"), 128)
    assert (uneven["imbalance_ns"], uneven["span_ns"]) == (ms(252), ms(320))
    rows = list(csv.DictReader(io.StringIO(run("stats", trace, "--csv=regions").stdout)))
    assert [(row["place"], int(row["work_ns"]), row["function"]) for row in rows] == [
        (each["name"], each["work_ns"], "main") for each in (even, uneven)]
    faster = stats(trace, "--what-if", even["name"] + "=2")
    assert faster["work_ns"] == pytest.approx(faster["traced_work_ns"] - even["work_ns"] / 2)


def test_loops_of_other_producers_have_rows():
    loops = [row for row in stats(TRACES / "record-format-2")["regions"] if row["kind"] == "loop"]
    assert loops and all(row["iterations"] for row in loops)
    assert stats(EXAMPLE)["regions"][0]["name"] == "(parallel regions)"


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_predictions_go_past_the_traced_threads(traces, compiler):
    found = stats(traces / f"small-regions-{compiler}-fixed", "--cores", "2,16,256,1024")
    two, sixteen, all_iterations, more = (each["speedup"] for each in found["predicted"])
    assert found["threads"] == 2 and two == pytest.approx(2, rel=0.03) and sixteen > 14
    # gcc makes no call for a static loop, so nothing tells its iterations.
    assert (more == all_iterations) == (compiler == "clang")
    assert "loops" in found["parallelism_note"]


@pytest.mark.parametrize("name, compiler, removed", [
    ("critical", "clang", place_of("critical")), ("turns", "clang", place_of("turns")),
    ("needless-taskwait", "clang", place_of("needless-taskwait")),
    ("hidden-order", "gcc", "taskwaits"), ("rotating", "clang", place_of("rotating", "WAIT")),
    ("false-dependence", "gcc", "tally"), ("exclusive", "clang", place_of("exclusive"))])
def test_what_if_removes_what_the_mended_program_lacks(traces, name, compiler, removed):
    supposed = stats(traces / f"{name}-{compiler}", "--what-if", f"{removed}=remove")
    fixed = stats(traces / f"{name}-{compiler}-fixed")
    assert supposed["what_if_elapsed_ns"] == pytest.approx(fixed["elapsed_ns"], rel=0.15)
    assert supposed["work_ns"] == supposed["traced_work_ns"]


def test_what_if_removes_the_dependences_of_a_line(traces):
    found = stats(traces / "false-dependence-clang", "--what-if",
                  place_of("false-dependence") + "=remove")
    assert (found["traced_span_ns"], found["span_ns"]) == (ms(335), ms(13, within=0.4))


@pytest.mark.parametrize("what_if, words", [
    ("critical.c:1=remove", "no wait, lock or dependence"),
    (place_of("critical") + "=2", place_of("critical") + "=remove")])
def test_what_if_says_what_would_work(traces, what_if, words):
    assert words in run("stats", traces / "critical-clang", "--what-if", what_if, status=2).stderr


@pytest.mark.parametrize("options", [[], ["--collapse"]])
def test_depend_edges_carry_their_variable(traces, options):
    graph = graph_of(traces / "false-dependence-gcc", *options)
    assert {edge["variable"] for _, _, edge in graph.edges(data=True)
            if edge["kind"] == "depend"} == {"tally", "cell"}


@with_both_compilers
def test_variables_are_named_or_else_have_their_address(compiler):
    run("record", "--", build("""int main(void) {
        static int kept[2];
        int local;
        #pragma omp parallel num_threads(2)
        #pragma omp single
        for (int i = 0; i < 2; i++) {
            #pragma omp task depend(inout: kept[1])
            kept[1]++;
            #pragma omp task depend(inout: local)
            local = 1;
        }
    }""", compiler))
    address, name = sorted(edge["variable"] for _, _, edge in graph_of("trace").edges(data=True)
                           if "variable" in edge)
    assert name == "kept" and re.fullmatch("0x[0-9a-f]+", address)
    assert '"depend"' in run("trace", "-T", "json").stdout
    run("stats", "trace", "--what-if", f"{address}=remove", "--what-if", "kept=remove")


def test_set_up_can_be_left_out(traces):
    trace = traces / "serial-start-gcc"
    early, late = stats(trace, "--to", "300ms"), stats(trace, "--from", "410ms")
    assert (early["elapsed_ns"], early["work_ns"], early["parallel_regions"]) == (3e8, 3e8, 0)
    assert late["elapsed_ns"] == stats(trace)["elapsed_ns"] - 4.1e8
    assert late["busy_threads"] > 7.5 and late["findings"] == [] and late["part"] == "from 410 ms"
    assert "the whole run takes" in run("stats", trace, "--from", "1h", status=2).stderr
    run("stats", trace, "--from", "2s", "--to", "1s", status=2)


def test_one_process_has_its_own_figures(traces):
    found = stats(traces / "uneven-ranks-gcc", "--process", 2)
    assert (found["threads"], found["work_ns"], found["span_ns"]) == (1, ms(800), ms(800))
    assert sum(shares(found).values()) == pytest.approx(1, abs=0.001)
    assert "the last is 3" in run("stats", traces / "uneven-ranks-gcc", "--process", 4,
                                  status=2).stderr


@pytest.mark.parametrize("encode", [
    str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: text.replace("Each", "\xe9ach").encode("latin-1")])
def test_source_shows_the_line(traces, encode):
    pathlib.Path("critical.c").write_bytes(encode((PLANTED / "critical.c").read_text()))
    line = "#pragma omp critical /* CAUSE lock-contention */"
    assert stats(traces / "critical-clang", "--source", ".")["findings"][0]["source"] == line
    assert f"| {line}\n" in run("stats", traces / "critical-clang", "--source", ".").stdout


def test_source_reads_nothing_outside_its_folder(traces):
    shutil.copy(PLANTED / "critical.c", ".")
    pathlib.Path("src").mkdir()
    pathlib.Path("src/critical.c").symlink_to("../critical.c")
    text = run("stats", traces / "critical-clang", "--source", "src").stdout
    assert "pragma" not in text and "is not below src" in " ".join(text.split())
    assert "no folder" in run("stats", EXAMPLE, "--source", "nowhere", status=2).stderr


def test_diff_tells_the_findings_that_came_and_went(traces):
    faulty, fixed = traces / "needless-taskwait-gcc", traces / "needless-taskwait-gcc-fixed"
    found = json.loads(run("diff", faulty, fixed, "--json", status=1).stdout)
    assert [each["kind"] for each in found["findings"]["went"]] == ["costly-wait"]
    assert (found["same_shape"], found["passed"], found["findings"]["came"]) == (False, False, [])
    assert (found["old"]["elapsed_ns"], found["new"]["elapsed_ns"]) == (ms(325), ms(82))
    assert "New findings:" in run("diff", fixed, faulty, status=1).stdout


def test_ignore_shape_gates_on_time_alone(traces):
    gate = ["--ignore-shape", "--tolerance", 10]
    run("diff", traces / "needless-taskwait-gcc", traces / "needless-taskwait-gcc-fixed", *gate)
    # A lock leaves the span as it is.
    assert "elapsed time grew" in run("diff", traces / "critical-gcc-fixed",
                                      traces / "critical-gcc", *gate, status=1).stderr


def task_loops(*counts, before=""):
    loops = "".join(f"for (int i = 0; i < {count}; i++) {{\n#pragma omp task\nsink++;\n}}\n"
                    for count in counts)
    return (f"{before}volatile int sink;\nint main(void) {{\n#pragma omp parallel num_threads(2)\n"
            f"#pragma omp single\n{{\n{loops}}}}}\n")


@pytest.mark.parametrize("moved_by, counts, pairs", [
    (2, [1, 2, 3], [(1, 1), (2, 2), (3, 3)]), (4, [1, 2, 3], [(1, 1), (2, 2), (3, 3)]),
    (1, [1, 2, 3, 9], [(0, 9), (1, 1), (2, 2), (3, 3)])])
def test_diff_finds_constructs_whose_lines_have_moved(moved_by, counts, pairs):
    run("record", "-o", "old", "--", build(task_loops(1, 2, 3)))
    run("record", "-o", "new", "--", build(task_loops(*counts, before="//\n" * moved_by)))
    found = json.loads(run("diff", "old", "new", "--json", "--ignore-shape").stdout)
    assert sorted(tuple((row[side] or {}).get("count", 0) for side in ("old", "new"))
                  for row in found["constructs"] if ".c:" in row["name"]) == pairs
    [region] = found["regions"]
    assert region["old"]["name"] != region["new"]["name"]


def test_long_paths_lose_their_first_folders_and_stay_distinct():
    sources = [pathlib.Path(f"a_long_way_down/{folder}/plasma_core_dpotrf_and_then_start.c")
               for folder in ("left", "right")]
    for source in sources:
        source.parent.mkdir(parents=True)
        source.write_text(f"volatile int {source.parent.name}_sink;\n"
                          f"void {source.parent.name}(void) {{\n#pragma omp task\n"
                          f"{source.parent.name}_sink++;\n}}\n")
    run("record", "--", build("void left(void), right(void);\nint main(void) { left(); right(); }",
                              flags=["-g", *sources]))
    names = {line.split()[0] for line in run("stats", "trace").stdout.splitlines()
             if re.match(r"\S+start\.c", line)}
    assert names == {f"{source.parent.name}/{source.name}:3" for source in sources}
    run("stats", "trace", "--what-if", f"{names.pop()}=2")


def test_the_manual_quotes_each_kind_as_it_is_reported(traces):
    page = (PROJECT / "docs" / "findings.md").read_text()
    examples = dict(re.findall(r"### `([\w-]+)`\n\n```text\n\* (.*?)```", page, re.DOTALL))
    table = (PROJECT / "src" / "advice" / "findings.c").read_text().split("kind_names")[1]
    assert list(examples) == re.findall(r'"([\w-]+)"', table.split(";")[0])
    recorded = {kind: traces / f"{text.split('.')[0]}-gcc" for kind, text in examples.items()}
    assert sum(trace.exists() for trace in recorded.values()) > 10
    for kind, trace in recorded.items():
        if trace.exists():
            first = stats(trace)["findings"][0]
            assert (first["kind"], first["message"]) == (kind, " ".join(examples[kind].split()))
