"""Runs every command in the `console` and `sh` blocks of the README, docs/ and docs/guides/.

A page runs from top to bottom in one shell, in a folder that has data/, tests/ and
build/otter-graph as a checkout does. In a `console` block a command begins with `$ `. In an `sh`
block each line is one, and a block that begins with `#!` is one script, which gets `run` as $1. A
backslash continues a line.

An example may use:
- any file of data/ and tests/, the compilers, and the packages of scripts/install-packages;
- the stand-ins of stand_ins.NAMES, such as ./program, ./solver, program.c, src/, trace.otf2,
  run/ (4 ranks with tasks), runs/ (1, 2 and 4 threads) and baseline.tar.gz. Once a command has
  written one of those names, as with `-o run`, the page keeps its own;
- the launchers of stand_ins.TOOLS: mpirun, srun, ssh and parallel, which all stay on this machine;
- the placeholders of StandIns.fill_in: /path/to, --port N, --from TIME and --open FOLD.

Every command must exit 0, so show a failure with `; echo "exit status $?"`. The exceptions are
`timeout`, and a check such as `diff` or --max-span on a stand-in. `explore` is ended once it has
printed its address. A command that cannot run here is listed in NOT_RUN.

The lines after a command must be its standard output, where a line `...` stands for any lines.
Once the page has recorded something, only the lines that are not indented count, each up to its
first time or percentage. What is shown for a stand-in is an illustration, and is not compared.
"""
import os
import pathlib
import re
import shlex
import subprocess
import textwrap

import pytest

import ranks
from stand_ins import StandIns, make_stock
from tool import PROJECT

PAGES = [str(page.relative_to(PROJECT))
         for page in [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]]

# How each command begins, and why a test cannot run it.
NOT_RUN = {
    "scripts/example": "rebuilds the project",
    "scripts/test": "runs this test",
    "scripts/build-deb": "rebuilds the project",
    "scripts/install-packages": "needs the network and root",
    "sudo ": "changes the machine",
    "meson ": "rebuilds the project; test_install.py does so once",
    "cc data/examples/choke-points.c": "needs the installed library; test_install.py runs it",
    "./choke-points": "needs the installed library; test_install.py runs it",
    "micromamba ": "needs the network",
    "scripts/check-wrappers": "needs the libraries that micromamba fetches",
    "ssh -N": "needs another host",
    "OMP_TOOL_LIBRARIES=libotter-ompt.so": "Debian lacks Otter",
    "scorep ": "Debian lacks Score-P",
    "SCOREP_ENABLE_TRACING=": "Debian lacks Score-P",
    "APEX_OTF2=": "Debian lacks APEX",
}

MARK = "=== the next command"
CHECKS = r"otter-graph diff|--min-|--max-span|--expect-tasks"
UNTIL_IT_SERVES = """{command} > address & server=$!
while [ ! -s address ] && kill -0 $server; do sleep 0.02; done
kill $server; wait $server && grep ^http: address && rm address"""


def examples_in(page):
    """Each command, with the lines that are shown after it."""
    text = (PROJECT / page).read_text()
    for language, block in re.findall(r"```(console|sh)\n(.*?) *```", text, re.DOTALL):
        block = re.sub(r"\\\n\s*", "", textwrap.dedent(block))
        if language == "console":
            for step in f"\n{block}".split("\n$ ")[1:]:
                command, *shown = step.splitlines()
                yield command, shown
        elif block.startswith("#!"):
            yield block, []
        else:
            yield from ((line, []) for line in block.splitlines() if line[:1] not in "#")


def shell_text(command):
    if command.startswith("#!"):
        return f"bash -e -c {shlex.quote(command)} script run"
    if command.startswith("otter-graph explore"):
        return UNTIL_IT_SERVES.format(command=command.split(" #")[0])
    return command


def statuses_of(command, has_stand_in):
    if re.fullmatch(r"timeout [^;|]*", command):
        return {124}
    return {0, 1} if has_stand_in and re.search(CHECKS, command) else {0}


def is_shown(shown, output, is_timed):
    if not is_timed:
        pattern = "".join(".*" if line == "..." else re.escape(f"{line}\n") for line in shown)
        return re.fullmatch(pattern or ".*", output, re.DOTALL)

    def steady(text):
        """Without what differs between recordings: line breaks, who ran what, and nanoseconds."""
        return re.sub(r"\b(thread|task) \d+|\d{6,}", r"\1 N", " ".join(text.split()))
    return all(steady(re.split(r" [\d.]+(?: [mµn]?s\b|%)| \.\.\.", line)[0]) in steady(output)
               for line in shown if line[:1].strip(". "))


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("OMP_NUM_THREADS", "2")
        patch.setenv("OMP_WAIT_POLICY", "passive")
        make_stock()
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples_in(page))])
def test_the_commands_do_what_the_page_shows(page, stock):
    for name in ("data", "tests"):
        pathlib.Path(name).symlink_to(PROJECT / name)
    pathlib.Path("build").mkdir()
    pathlib.Path("build/otter-graph").symlink_to(stock / "bin" / "otter-graph")
    stand_ins = StandIns(stock)
    script, examples = ["set -o pipefail"], []
    for command, shown in examples_in(page):
        if not command.startswith(tuple(NOT_RUN)):
            text = shell_text(stand_ins.fill_in(command))
            copies, has_stand_in = stand_ins.prepare(text)
            script += [*copies, text, f'echo "{MARK} $?"']
            examples.append((command, shown, has_stand_in))
    environment = {**os.environ, **ranks.SETTINGS, "PATH": f"{stock}/bin:{os.environ['PATH']}",
                   "HOME": os.getcwd(), "SLURM_ARRAY_TASK_ID": "0"}
    done = subprocess.run(["bash", "-c", "\n".join(script)], capture_output=True, text=True,
                          stdin=subprocess.DEVNULL, timeout=300, env=environment)
    results = re.findall(f"(.*?){MARK} (\\d+)\n", done.stdout, re.DOTALL)
    assert len(results) == len(examples), done.stderr
    is_timed = False
    for (command, shown, has_stand_in), (output, status) in zip(examples, results):
        is_timed = is_timed or bool(re.search(r" record | scale --threads", command))
        assert int(status) in statuses_of(command, has_stand_in), \
            f"{command}\n{output}{done.stderr}"
        assert has_stand_in or is_shown(shown, output, is_timed), f"{command}\n{output}"


def test_every_excused_command_is_in_the_manual():
    commands = [command for page in PAGES for command, _ in examples_in(page)]
    assert [start for start in NOT_RUN
            if not any(command.startswith(start) for command in commands)] == []
