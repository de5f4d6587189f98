"""The shared library gives what the command gives, and exports only what its header declares."""
import contextlib
import ctypes
import gzip
import json
import math
import pathlib
import re
import shutil
import subprocess
from ctypes import byref, c_char_p, c_int64, c_size_t, c_uint64, c_void_p

import pytest

import journals
from archives import MS, written_by
from stack_archives import write_solver
from tool import COMMAND, EXAMPLE, HERE, IS_SANITIZED, PROJECT, TRACES, run

LIBRARY = pathlib.Path(COMMAND).parent / "src" / "api" / "libotter-graph.so"
HEADER = PROJECT / "include" / "otter-graph.h"
OK, UNKNOWN, INTERNAL_ERROR = 0, 2, 7
EXPORTS = {f"otter_graph_{name}" for name in (
    "choose_view", "close", "close_view", "figure", "list", "message", "number", "open", "rows",
    "text", "to_igraph", "version", "write")}

pytestmark = pytest.mark.skipif(not LIBRARY.exists(), reason="the library is not built")


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def symbols(*options):
    return {line.split()[-1] for line in output_of("nm", "-D", *options, LIBRARY).splitlines()}


def test_only_the_header_is_exported():
    assert symbols("--defined-only") == {"OTTER_GRAPH_1"} | {
        f"{name}@@OTTER_GRAPH_1" for name in EXPORTS}
    assert set(re.findall(r"^\w.*?(otter_graph_\w+)\(", HEADER.read_text(), re.M)) == EXPORTS
    assert "soname: [libotter-graph.so.1]" in output_of("readelf", "-d", LIBRARY)
    manual = (PROJECT / "docs" / "library.md").read_text()
    assert [name for name in EXPORTS if name not in manual] == []


def test_nothing_in_the_callers_process_prints_exits_or_jumps():
    forbidden = re.compile(r"_*(v?f?printf|f?puts|perror|exit|abort|assert_fail|fork|setlocale|"
                           r"signal|sigaction|(sig)?longjmp|OTF2_\w+)(_chk)?")
    called = {name.split("@")[0] for name in symbols("--undefined-only")}
    assert "igraph_create" in called and list(filter(forbidden.fullmatch, called)) == []


def test_a_missing_helper_is_a_status(library):
    alone = ctypes.CDLL(shutil.copy(LIBRARY, HERE.resolve()))
    alone.otter_graph_message.restype = c_char_p
    trace = c_void_p()
    assert alone.otter_graph_open(bytes(EXAMPLE), None, byref(trace)) == INTERNAL_ERROR
    assert b"cannot run otter-graph-helper" in alone.otter_graph_message()


@pytest.mark.parametrize("language", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_header_stands_alone_with_c_linkage(language):
    (HERE / "use").write_text("#include <otter-graph.h>\n#include <otter-graph.h>\n"
                              "int main(void) { return !otter_graph_version(); }\n")
    flags = output_of("pkg-config", "--cflags", "igraph").replace("-I", "-isystem").split()
    output_of(*language, "-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{HEADER.parent}", *flags,
              "-c", "use", "-o", "use.o")
    assert "otter_graph_version" in output_of("nm", "-u", "use.o").split()


@pytest.fixture
def library():
    if IS_SANITIZED:
        pytest.skip("Python cannot load it; the unit tests run it under the sanitizers")
    loaded = ctypes.CDLL(str(LIBRARY))
    for name in ("otter_graph_message", "otter_graph_text", "otter_graph_version",
                 "igraph_cattribute_VAS", "igraph_cattribute_EAS"):
        getattr(loaded, name).restype = c_char_p
    for side in "VE":
        getattr(loaded, f"igraph_cattribute_{side}AN").restype = ctypes.c_double
        getattr(loaded, f"igraph_cattribute_{side}AB").restype = ctypes.c_bool
    loaded.igraph_set_attribute_table(byref(c_void_p.in_dll(loaded, "igraph_cattribute_table")))
    return loaded


def strings(*texts):
    return (c_char_p * (len(texts) + 1))(*(text.encode() for text in texts), None)


@contextlib.contextmanager
def opened(library, path, *view_options):
    trace, view = c_void_p(), c_void_p()
    assert library.otter_graph_open(str(path).encode(), strings("recover"), byref(trace)) == OK
    assert library.otter_graph_choose_view(trace, strings(*view_options), byref(view)) == OK
    yield trace, view
    library.otter_graph_close_view(view)
    library.otter_graph_close(trace)


def figure(library, trace, name):
    """None if it is unknown."""
    value = c_uint64(77)
    status = library.otter_graph_figure(trace, name.encode(), byref(value))
    assert status == OK or (status, value.value) == (UNKNOWN, 77)
    return value.value if status == OK else None


def table(library, trace, name, *columns):
    found = c_void_p()
    status = library.otter_graph_list(trace, name.encode(), byref(found))
    if status == UNKNOWN:
        return None
    assert status == OK

    def cell(row, column):
        number = c_uint64()
        if library.otter_graph_number(found, row, column, byref(number)) == OK:
            return number.value
        return library.otter_graph_text(found, row, column).decode()
    return [{column: cell(c_size_t(row), column.encode()) for column in columns}
            for row in range(library.otter_graph_rows(found))]


def sentences(library, trace, name):
    return [row["message"] for row in table(library, trace, name, "message")]


def test_version_is_the_commands(library):
    assert run("--version").stdout.split()[1] == library.otter_graph_version().decode()


def compare_results(library, path):
    """Returns the number of findings and of diagnostics."""
    stats = json.loads(run("stats", path, "--json", "--recover").stdout)
    checked = subprocess.run([COMMAND, "validate", path, "-v", "--format", "json"],
                             stdout=subprocess.PIPE)
    verdicts = json.loads(checked.stdout)["traces"]
    diagnostics = [each for verdict in verdicts for each in verdict["diagnostics"]
                   if each["code"] != "no-tasks" or stats["threads"] == 1]
    with opened(library, path) as (trace, _):
        for name in ("work_ns", "elapsed_ns", "tasks", "threads"):
            assert figure(library, trace, name) == stats[name]
        assert figure(library, trace, "processes") == sum(v["processes"] for v in verdicts)
        assert sentences(library, trace, "caveats") == stats["span_caveats"]
        assert sentences(library, trace, "notes") == stats["notes"]
        columns = ("code", "severity", "count", "message", "places", "help")
        assert table(library, trace, "diagnostics", *columns) == [
            {key: "\n".join(each[key]) if key in ("places", "help") else each[key]
             for key in columns} for each in diagnostics]
        columns = ("kind", "place", "name", "message", "gain_ns", "count", "time_ns")
        findings = table(library, trace, "findings", *columns)
        span = figure(library, trace, "span_ns")
        if stats.get("lacks_edges"):
            assert span is None and findings is None
        else:
            assert span == stats["span_ns"]
            assert library.otter_graph_message().decode() == "; ".join(stats["span_caveats"])
            assert findings == [{key: each[key] for key in columns} for each in stats["findings"]]
    return len(stats["findings"]), len(diagnostics)


def test_figures_and_tables_are_those_of_stats_and_validate(library):
    counts = [compare_results(library, path) for path in sorted(TRACES.iterdir())
              if not path.name.startswith("eztrace-ompt")]
    assert all(map(sum, zip(*counts)))


def test_a_trace_without_waits_has_no_span(library):
    with written_by("APEX version 1.2.0") as out:
        thread = out.location("thread 0")
        thread.enter(0, "main", {"GUID": 1, "Parent GUID": 0})
        thread.leave(10, "main", {"GUID": 1, "Parent GUID": 0})
    with opened(library, "trace") as (trace, _):
        assert figure(library, trace, "work_ns") == 10 * MS
        assert figure(library, trace, "span_ns") is None
        assert b"has no waits" in library.otter_graph_message()
        assert table(library, trace, "findings") is None


def test_samples_of_a_machine_have_no_work(library):
    with written_by("lo2s - v1.7.0") as out:
        cpu = out.location("cpu 0", "cpu 0")
        context = out.define.calling_context(cpu.region("bash"), None, None)
        cpu.events.calling_context_enter(0, context, 2)
        cpu.events.calling_context_leave(9 * MS, context)
    with opened(library, "trace") as (trace, _):
        assert figure(library, trace, "work_ns") is figure(library, trace, "span_ns") is None
        assert b"samples" in library.otter_graph_message()


def test_a_trace_without_a_clock_has_no_times(library):
    with written_by("some tracer") as out:
        out.location("thread 0").call(0, 10, "main")
    definitions = HERE / "trace" / "traces.def"
    ticks_per_second = b"\x04" + (1000 * MS).to_bytes(4, "little")
    definitions.write_bytes(definitions.read_bytes().replace(ticks_per_second, b"\x04" + bytes(4)))
    with opened(library, "trace") as (trace, _):
        assert figure(library, trace, "threads") == 1
        assert figure(library, trace, "work_ns") is figure(library, trace, "span_ns") is None
        assert b"clock" in library.otter_graph_message()


def assert_attributes(library, graph, side, items):
    """JSON leaves out what igraph has as a blank."""
    types = {key: type(value) for item in items for key, value in item.items()}
    for key, kind in types.items():
        letter = {str: "S", bool: "B", int: "N"}[kind]
        read = getattr(library, f"igraph_cattribute_{side}A{letter}")
        for index, item in enumerate(items):
            value = read(graph, key.encode(), c_int64(index))
            if kind is str:
                assert value.decode() == item.get(key, "")
            elif kind is bool:
                assert value == item.get(key, False)
            else:
                assert value == item[key] if key in item else math.isnan(value)


@pytest.mark.parametrize("name, options", [
    ("otter-0.2-depend", []), ("record-format-2", ["view=dependences"]),
    ("record-format-2-mpi", []), ("scorep-8.4-ompt-mpi-tasks", ["process=1", "collapse=loose"]),
    ("otter-0.2-nested", ["view=tree", "depth=1"]), ("otter-0.2-timed", ["view=constructs"]),
    ("otter-2024-graph-phases", ["collapse", "max-nodes=20"])])
def test_igraph_is_the_commands_graph(library, name, options):
    expected = json.loads(run(TRACES / name, "-T", "json", *(f"--{o}" for o in options)).stdout)
    graph = ctypes.create_string_buffer(1024)
    with opened(library, TRACES / name, *options) as (_, view):
        assert library.otter_graph_to_igraph(view, None, graph) == OK
    assert library.igraph_vcount(graph) == len(expected["nodes"]) > 0
    assert library.igraph_ecount(graph) == len(expected["links"])
    for index, node in enumerate(expected["nodes"]):
        assert node.pop("id") == index
    for index, link in enumerate(expected["links"]):
        ends = c_int64(), c_int64()
        library.igraph_edge(graph, c_int64(index), *map(byref, ends))
        assert [end.value for end in ends] == [link.pop("source"), link.pop("target")]
    assert_attributes(library, graph, "V", expected["nodes"])
    assert_attributes(library, graph, "E", expected["links"])
    library.igraph_destroy(graph)


@pytest.mark.parametrize("form, options", [
    ("dot", ["color=work"]), ("graphml", ["plain"]), ("graphmlz", ["groups"]), ("json", []),
    ("svg", ["layout-timeout=100"]), ("html", []), ("perfetto", [])])
def test_files_are_the_commands(library, form, options):
    run(EXAMPLE, "-T", form, "-o", "expected", *(f"--{option}" for option in options))
    with opened(library, EXAMPLE) as (_, view):
        assert library.otter_graph_write(view, form.encode(), b"found", strings(*options)) == OK
    read = gzip.decompress if form == "graphmlz" else bytes
    assert read((HERE / "found").read_bytes()) == read((HERE / "expected").read_bytes())


def test_folded_stacks_are_narrowed_as_by_the_command(library):
    with opened(library, write_solver()) as (_, view):
        assert library.otter_graph_write(view, b"folded", b"found", strings("only=critical")) == OK
    assert (HERE / "found").read_text() == run("trace", "-T", "folded", "--only=critical").stdout


def test_a_deadlock_is_a_figure_and_has_no_findings(library):
    journals.write(journals.crossed_locks(), end=1000)
    with opened(library, "trace") as (trace, _):
        assert figure(library, trace, "deadlock") == 1
        assert table(library, trace, "findings", "kind") == []
        assert "deadlock" in sentences(library, trace, "notes")[0]
    with opened(library, EXAMPLE) as (trace, _):
        assert figure(library, trace, "deadlock") == 0
