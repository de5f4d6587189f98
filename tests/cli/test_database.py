"""-o run.sqlite holds what the other formats hold."""
import contextlib
import csv
import gzip
import io
import json
import pathlib
import re
import sqlite3
import tarfile

import pytest

from stack_archives import write_hard_names, write_solver
from tool import EXAMPLE, PROJECT, TRACES, generate, run

RANKS = TRACES / "record-format-4-flows"


def query(sql, path="run.sqlite"):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql)]


def rows(table, leaving_out=()):
    return [{key: value for key, value in row.items()
             if value is not None and key not in leaving_out}
            for row in query(f"SELECT * FROM {table}")]


def unpacked(value):
    return json.loads(value) if str(value)[:1] in ("[", "{") else value


@pytest.mark.parametrize("trace, options", [
    (EXAMPLE, []), (EXAMPLE, ["--collapse"]), (EXAMPLE, ["--view", "constructs"]),
    (TRACES / "otter-2024-graph-depend", ["--view", "dependences"]), (RANKS, []),
    (RANKS, ["--process", "1"])])
def test_nodes_and_edges_are_those_of_the_view(trace, options):
    run(trace, *options, "-o", "run.sqlite")
    graph = json.loads(run(trace, *options, "-T", "json").stdout)
    only_process = {} if any("process" in node for node in graph["nodes"]) else {"process": 0}
    assert rows("nodes") == [{**node, **only_process} for node in graph["nodes"]]
    assert rows("edges", ["id"]) == graph["links"] != []
    assert query("PRAGMA foreign_key_check") == []


@pytest.mark.parametrize("trace, table", [
    (EXAMPLE, "tasks"), (TRACES / "scorep-8.4-ompt-mpi-tasks", "tasks"), (RANKS, "messages")])
def test_tasks_and_messages_are_those_of_csv(trace, table):
    run(trace, "--view", "tree", "-o", "run.sqlite")
    flags = {"true": "1", "false": "0"}
    written = run("stats", f"--csv={table}", trace).stdout
    expected = [[(key, flags.get(cell, cell.lstrip("'"))) for key, cell in row.items() if cell]
                for row in csv.DictReader(io.StringIO(written))]
    found = [[(key, str(value)) for key, value in row.items()] for row in rows(table)]
    assert sorted(found) == sorted(expected) != []


def test_figures_are_those_of_stats():
    with tarfile.open(PROJECT / "tests" / "recordings" / "planted.tar.xz") as packed:
        packed.extractall("planted")
    seen = set()
    for trace in [write_hard_names(), RANKS, *sorted(pathlib.Path("planted").iterdir())[::6]]:
        run(trace, "-o", "run.sqlite")
        stats = json.loads(run("stats", "--json", trace).stdout)
        for table in ("constructs", "functions", "findings"):
            found = [{key: value if key in ("name", "message") else unpacked(value)
                      for key, value in row.items()} for row in rows(table, ["id"])]
            assert found == stats.pop(table, [])
            seen |= {table} if found else set()
        for key in ("gains", "predicted", "critical_path", "parallelism_note"):
            stats.pop(key, None)
        figures = {row["key"]: unpacked(row["value"]) for row in query("SELECT * FROM run")}
        assert stats.items() <= figures.items()
    assert len(seen) == 3


def test_every_task_joins_its_nodes():
    run(EXAMPLE, "-o", "run.sqlite")
    joined = query("SELECT tasks.work_ns AS own, sum(nodes.work_ns) AS of_nodes "
                   "FROM tasks JOIN nodes USING (process, task) GROUP BY task")
    assert len(joined) == len(rows("tasks"))
    assert all(row["own"] == row["of_nodes"] for row in joined)
    assert query("PRAGMA user_version") == [{"user_version": 1}]


def test_the_queries_of_the_manual_give_answers():
    queries = re.findall(r"```sql\n(.*?)```", (PROJECT / "docs" / "database.md").read_text(), re.S)
    assert len(queries) == 5
    traces = [TRACES / "record-format-2", EXAMPLE, write_solver(), RANKS, EXAMPLE]
    for sql, trace in zip(queries, traces):
        run(trace, "-o", "run.sqlite")
        answer = query(sql)
        assert answer and None not in answer[0].values(), sql


def test_a_pipe_and_gzip_get_the_same_database():
    run(EXAMPLE, "-o", "run.sqlite")
    run(EXAMPLE, "-o", "run.sqlite.gz")
    with open("piped", "wb") as piped:
        run(EXAMPLE, "-T", "sqlite", stdout=piped)
    written = pathlib.Path("run.sqlite").read_bytes()
    assert gzip.open("run.sqlite.gz").read() == written == pathlib.Path("piped").read_bytes()


def test_without_room_the_old_database_stays(monkeypatch):
    trace = generate("fan", 20000)
    pathlib.Path("run.sqlite").write_text("old")
    refusal = run(trace, "-o", "run.sqlite", status=2, prefix=["prlimit", "--fsize=1000000"]).stderr
    assert "cannot build the database" in refusal and "TMPDIR" in refusal
    monkeypatch.setenv("TMPDIR", "/nowhere")
    assert "No such file" in run(trace, "-o", "run.sqlite", status=2).stderr
    assert pathlib.Path("run.sqlite").read_text() == "old"
