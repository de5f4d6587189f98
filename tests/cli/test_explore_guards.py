"""The explorer runs on machines that others share."""
import contextlib
import os
import pathlib
import select
import shutil
import signal
import socket

import pytest
from otf2 import Paradigm, RegionRole

from archives import written_by
from exploring import explore
from tool import EXAMPLE, HERE, copy, part, run


@pytest.fixture(scope="module")
def server():
    with explore(EXAMPLE, ending=signal.SIGINT) as started:
        yield started


def test_it_listens_on_loopback_only(server):
    own = {os.readlink(each) for each in pathlib.Path(f"/proc/{server.process.pid}/fd").iterdir()}
    tables = [path.read_text() for path in pathlib.Path("/proc/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table.splitlines()[1:]]
    assert [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own] == [
        f"{socket.htonl(0x7F000001):08X}:{server.port:04X}"]


def test_each_start_has_a_token_of_its_own_and_needs_it(server):
    with explore(EXAMPLE) as other:
        assert other.token != server.token
    token = server.token
    near_miss = token[:-1] + ("1" if token[-1] == "0" else "0")
    for path in ("/", "/sheet?level=Detail", f"/{other.token}/", f"/{near_miss}/", f"/{token}",
                 f"/{token[:-1]}/", f"/{token}0/", f"/?{token}/", f"/x/{token}/"):
        response, text = server.request(path)
        assert response.status == 403 and "whole address" in text and token not in text


def test_host_must_be_this_one_with_any_port(server):
    for host, status in {"localhost:9000": 200, "127.0.0.1": 200, "[::1]:80": 200,
                         "example.org": 403, "localhost.example.org": 403, "": 403,
                         "127.0.0.1.example.org:80": 403, "localhost:80@example.org": 403}.items():
        assert server.request(f"/{server.token}/", headers={"Host": host})[0].status == status
    with socket.create_connection(("127.0.0.1", server.port)) as link:
        link.sendall(f"GET /{server.token}/ HTTP/1.0\r\n\r\n".encode())
        assert link.recv(100).split()[1] == b"403"


def test_page_keeps_its_token_to_itself(server):
    response, text = server.request(f"/{server.token}/")
    assert response.headers["Referrer-Policy"] == "no-referrer"
    assert response.headers["Cache-Control"] == "no-store"
    assert "Access-Control-Allow-Origin" not in response.headers
    assert "img-src data:; connect-src 'self'\"" in text
    assert "connect-src" not in run(EXAMPLE, "-T", "html").stdout


def test_requests_are_bounded_in_size(server):
    page = f"/{server.token}/"
    assert server.request(page, "POST")[0].status == 405
    assert server.request(page, headers={"Content-Length": str(10 ** 12)})[0].status == 413
    assert server.request(page, headers={"Transfer-Encoding": "chunked"})[0].status == 413
    for request in (f"GET {page}{'a' * 40000} HTTP/1.1\r\nHost: localhost\r\n\r\n",
                    f"GET {page} HTTP/1.1\r\nHost: localhost\r\nX: {'a' * 40000}\r\n\r\n"):
        reply = b""
        # The server may hang up before it has read all of it.
        with socket.create_connection(("127.0.0.1", server.port)) as link, \
                contextlib.suppress(ConnectionError):
            link.sendall(request.encode())
            reply = link.recv(100)
        assert not reply or reply.split()[1] in (b"413", b"414", b"431")
    assert server.get("")[0] == 200


def test_idle_connections_give_way_to_the_owner(server):
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60))
                for _ in range(400)]
        assert server.get("")[0] == 200
        assert idle[0].recv(100) == b""
        assert select.select(idle[-1:], [], [], 0)[0] == []


def test_wrong_questions_are_refused(server):
    for steps in ("n", "n9999", "i4294967296", "n-1", "n0", "x1", ".", "a1.", ".n1", "a9999", "p7",
                  "a1.a1", "a1" + ".i1" * 300):
        status, text = server.get("sheet", steps=steps)
        assert status == 400 and "Choose a level" in text
    window = {"from_ns": 0, "to_ns": 2 ** 64 - 1}
    for path, terms in [("sheet", {"level": "None"}), ("origin", {"node": 9999}),
                        ("lanes", {"from_ns": 5, "to_ns": 5, "first_row": 0, "rows": 0}),
                        ("lanes", {**window, "first_row": 99, "rows": 0}),
                        ("running", {**window, "row": 99}), ("code", {"site": 0})]:
        assert server.get(path, **terms)[0] == 400
    assert len(server.ask("lanes", **window, first_row=3, rows=2 ** 63)["lanes"]) == 1
    assert "goal" not in server.ask("search", text="task", nth=9999)
    for path in ("../x", "%2e%2e/x", "report.js", "sheet/"):
        assert server.get(path)[0] == 404


def test_no_file_outside_the_source_folder_is_served():
    for folder in ("code", "code-private"):
        (HERE / folder).mkdir()
    secret = (HERE / "code-private" / "secret.c").resolve()
    secret.write_text("private\n")
    (HERE / "code" / "own.c").write_bytes(b"first\r\n\n\tthird\r")
    (HERE / "code" / "alias.c").symlink_to("own.c")
    (HERE / "code" / "link.c").symlink_to(secret)
    (HERE / "code" / "linked").symlink_to(secret.parent)
    os.mkfifo("code/pipe.c")
    paths = ["/moved/own.c", "alias.c", "link.c", "linked/secret.c", "../code-private/secret.c",
             str(secret), "pipe.c"]
    with written_by("Score-P 8.4") as out:
        thread = out.location("Master thread")
        for time, path in enumerate(paths):
            region = out.define.region(f"!$omp taskwait @{time}", paradigm=Paradigm.OPENMP,
                                       region_role=RegionRole.TASK_WAIT, source_file=path,
                                       begin_line_number=1)
            thread.events.enter(2 * time, region)
            thread.events.leave(2 * time + 1, region)
    with explore("trace", "--source", "code") as server:
        answers = []
        while server.get("code", site=len(answers))[0] == 200:
            answers.append(server.ask("code", site=len(answers)))
    assert len({each["file"] for each in answers if each["line"]}) == len(paths)
    assert {each["file"]: each["lines"] for each in answers if "lines" in each} == {
        name: ["first", "", "\tthird"] for name in ("own.c", "alias.c")}


def test_port_is_the_one_asked_for_unless_it_is_taken(server):
    said = run("explore", EXAMPLE, "--port", server.port, status=2).stderr
    assert f"cannot listen on port {server.port}" in said and "another number" in said
    with explore(EXAMPLE) as first:
        first.get("")
    with explore(EXAMPLE, "--port", first.port) as second:
        assert second.port == first.port and second.get("")[0] == 200


def test_bad_input_is_refused_before_any_address():
    assert "give one" in run("explore", EXAMPLE, EXAMPLE, status=2).stderr
    assert "name one" in run("explore", EXAMPLE.parents[2] / "tests" / "traces", status=2).stderr
    os.truncate(part(copy(), "/1.evt"), 100)
    done = run("explore", "run", status=1)
    assert done.stdout == "" and "--recover" in done.stderr
    with explore("run", "--recover") as server:
        assert server.data()["recovered"]


def test_packed_trace_leaves_no_files_while_it_is_served():
    with explore(shutil.make_archive("run", "gztar", EXAMPLE)) as server:
        assert os.listdir(os.environ["TMPDIR"]) == [] and server.ask("sheet")["svg"]
