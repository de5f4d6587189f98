"""A trace is read once, whatever is asked of it: further DAGs come from the model that is kept."""
import ctypes
import json
import os
import resource
import struct

import pytest

from tool import TRACES, copy, generate, part, run

IN_CLOSE_NOWRITE, IN_OPEN = 0x10, 0x20


def count_opens(path, *arguments, status=0):
    libc = ctypes.CDLL(None)
    watcher = libc.inotify_init1(os.O_NONBLOCK)
    # The kernel merges equal events that follow each other, so closes must come between the opens.
    assert libc.inotify_add_watch(watcher, bytes(path), IN_OPEN | IN_CLOSE_NOWRITE) >= 0
    run(*arguments, status=status)
    events = os.read(watcher, 1 << 16)
    os.close(watcher)
    return sum(mask == IN_OPEN for _, mask, _, _ in struct.iter_unpack("iIII", events))


@pytest.mark.parametrize("command", [
    "stats", "stats --threads 8", "stats --what-if (taskwaits)=remove", "stats --task 2",
    "-T html --task 0 -o out.html", "-T perfetto -o out.json"])
def test_an_event_file_is_opened_no_more_often_than_by_validate(command):
    events = part(copy(TRACES / "otter-0.2-timed"), "/0.evt")
    assert count_opens(events, *command.split(), "run") == count_opens(events, "validate", "run")


def test_diff_reads_once_what_it_compares_without_messages():
    events = part(copy(TRACES / "scorep-8.4-ompt-mpi-tasks"), "/0.evt")
    assert (count_opens(events, "diff", "run", TRACES / "otter-0.2-timed", status=1)
            == count_opens(events, "validate", "run"))


@pytest.mark.parametrize("kind", ["taskwaits", "barriers"])
def test_what_if_removes_waits_whose_kind_is_inferred(kind):
    def count(*options):
        return json.loads(run("stats", "--json", trace, *options).stdout)[kind]
    trace = TRACES / "otter-2024-timed"
    assert count() > 0
    assert count("--what-if", f"({kind})=remove") == 0


def test_answers_do_not_depend_on_whether_the_model_can_go_to_a_file():
    trace = generate("recursion", 150_000)

    def answer(**options):
        return run("stats", "--json", trace, "--what-if", "(taskwaits)=remove", **options).stdout
    usual = answer()
    assert json.loads(usual)["taskwaits"] == 0
    assert answer(env={**os.environ, "TMPDIR": "missing"}) == usual
    assert answer(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))) == usual
