"""Follows the manual's examples, each in one shell, and holds them to the output that they show."""
import os
import pathlib
import re
import subprocess

import pytest

from tool import COMMAND, PROJECT

MARK = "=== the next command"


def examples_in(page):
    """Each command, with the lines that are shown after it."""
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    steps = [step.splitlines() for block in blocks for step in f"\n{block}".split("\n$ ")[1:]]
    return [(command, shown) for command, *shown in steps]


def pattern_of(shown, is_timed):
    """Of a fresh recording, only the words that begin a finding or a figure are certain."""
    if is_timed:
        lines = [re.split(r" [\d.]+(?: m?s|%)", line)[0] for line in shown if line[:1].strip(".")]
        return "".join(f"(?=.*{re.escape(line)})" for line in lines) + ".*"
    return "".join(".*" if line == "..." else re.escape(f"{line}\n") for line in shown) or ".*"


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/graph.md", "docs/stats.md",
                                  "docs/producers.md", "docs/database.md"])
def test_the_commands_do_what_the_page_shows(page):
    pathlib.Path("data").symlink_to(PROJECT / "data")
    pathlib.Path("build").mkdir()
    examples = examples_in(PROJECT / page)
    script = "".join(f"{command}\necho \"{MARK} $?\"\n" for command, _ in examples)
    path = f"{os.path.dirname(COMMAND)}:{os.environ['PATH']}"
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=120,
                          env={**os.environ, "PATH": path})
    results = re.findall(f"(.*?){MARK} (\\d+)\n", done.stdout, re.DOTALL)
    assert len(results) == len(examples) > 0, done.stderr
    is_timed = False
    for (command, shown), (output, status) in zip(examples, results):
        is_timed = is_timed or " record " in command
        assert status == "0", f"{command}\n{output}{done.stderr}"
        assert re.fullmatch(pattern_of(shown, is_timed), output, re.DOTALL), f"{command}\n{output}"
