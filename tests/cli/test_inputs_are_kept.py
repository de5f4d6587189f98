"""No output replaces an input."""
import os
import pathlib
import shutil

import pytest

from tool import EXAMPLE, HERE, PROJECT, TRACES, copy, part, run


def assert_kept(file, *arguments, **options):
    before = pathlib.Path(file).read_bytes()
    assert "file of the input" in run(*arguments, status=2, **options).stderr
    assert pathlib.Path(file).read_bytes() == before


@pytest.mark.parametrize("output", ["run.tar.gz", "run/../run.tar.gz", "soft", "hard"])
def test_packed_file_is_kept_under_any_name(output):
    shutil.make_archive("run", "gztar", ".", copy().parent)
    os.symlink("run.tar.gz", "soft")
    os.link("run.tar.gz", "hard")
    for operand in ("run.tar.gz", "run.tar.gz/run", "-"):
        with open("run.tar.gz") as file:
            assert_kept("run.tar.gz", operand, "-T", "dot", "-o", output, stdin=file)


@pytest.mark.parametrize("ending", [".otf2", ".def", "/0.evt"])
def test_each_file_of_an_archive_is_kept(ending):
    stem = copy()
    os.symlink(part(stem, ending), "out.dot")
    for operand in ("run", stem, part(stem, ".otf2")):
        assert_kept("out.dot", operand, "-o", "out.dot")


def test_anchor_of_another_name_and_journal_are_kept():
    stem = copy()
    part(stem, ".otf2").rename(stem.parent / "anchor")
    assert_kept("run/anchor", "run", "--recover", "-o", "run/anchor")
    shutil.copytree(PROJECT / "tests" / "recordings" / "format-2-journal", "job")
    assert_kept("job/journal/0", "job", "-o", "job/journal/0")


@pytest.mark.parametrize("command", [[], ["validate"], ["stats"], ["diff", EXAMPLE]])
def test_standard_output_is_not_added_to_an_input(command):
    events = part(copy(), "/0.evt")
    with events.open("a") as file:
        assert_kept(events, *command, "run", stdout=file)


def test_batch_keeps_an_input_that_it_has_yet_to_read():
    first = shutil.make_archive("first", "zip", EXAMPLE)
    run(first, "-d", "out")
    [output] = (HERE / "out").iterdir()
    shutil.copy(first, output)
    assert_kept(output, first, output, "-d", "out")
    assert len(list((HERE / "out").iterdir())) == 2


def test_code_is_kept_and_an_earlier_report_beside_it_is_not():
    command = [TRACES / "scorep-9.0-ompt-timed", "--source", ".", "-T", "html", "-o"]
    for name in ("timed.c", "report"):
        (HERE / name).write_text("earlier")
    assert "code of the program" in run(*command, "timed.c", status=2).stderr
    run(*command, "report")
    assert (HERE / "timed.c").read_text() == "earlier" != (HERE / "report").read_text()


def test_earlier_graph_among_the_events_is_replaced():
    output = copy() / "graph.dot"
    output.write_text("earlier")
    run("run", "-o", output)
    assert output.read_text() == run(EXAMPLE).stdout
