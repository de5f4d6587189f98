"""Runs otter-graph as a user would."""
import os
import pathlib
import pty
import shutil
import subprocess
import time

import networkx

COMMAND = os.environ["OG_TEST_COMMAND"]
SANITIZERS = os.environ["OG_TEST_SANITIZERS"]
IS_SANITIZED = "address" in SANITIZERS
PROJECT = pathlib.Path(__file__).resolve().parents[2]
TRACES = PROJECT / "tests" / "traces"
EXAMPLE = PROJECT / "data" / "examples" / "taskgroup"
HERE = pathlib.Path(".")

# Without these powers, permissions hold for root too.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def run(*arguments, status=0, prefix=(), **options):
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run([*prefix, COMMAND, *map(str, arguments)], stderr=subprocess.PIPE,
                          encoding="utf-8", timeout=120, **options)
    assert done.returncode == status, f"{done.stdout}{done.stderr}"
    assert "[OTF2]" not in done.stderr
    return done


def on_terminal(*arguments, **variables):
    """All that the command shows on a terminal."""
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    process = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=terminal, stderr=terminal,
                               env=environment)
    os.close(terminal)
    shown = b""
    try:
        while chunk := os.read(screen, 4096):
            shown += chunk
    except OSError:
        pass  # the other end is closed
    process.wait()
    os.close(screen)
    return shown.decode()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


def children_of(process):
    listing = pathlib.Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return [int(pid) for pid in listing.read_text().split()]


def copy(trace=EXAMPLE, to="run"):
    """Returns the copy's path without its extension."""
    shutil.copytree(trace, to)
    return next(pathlib.Path(to).glob("*.otf2")).with_suffix("")


def part(stem, ending):
    return pathlib.Path(f"{stem}{ending}")


def generate(shape, size, folder=None):
    folder = pathlib.Path(folder or shape)
    subprocess.run([os.environ["OG_TEST_WRITER"], shape, str(size), folder], check=True)
    return folder


def graph_of(trace, *options):
    run(trace, *options, "-o", "graph.graphml")
    graph = networkx.read_graphml("graph.graphml", force_multigraph=True)
    assert networkx.is_directed_acyclic_graph(graph)
    return graph


def nodes(graph, **wanted):
    return [{"id": name, **values} for name, values in graph.nodes(data=True)
            if wanted.items() <= values.items()]


def total(graph, attribute):
    return sum(node[attribute] for node in nodes(graph))
