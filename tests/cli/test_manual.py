"""The manual says what the program does."""
import re
import subprocess

import pytest

from tool import COMMAND, EXAMPLE, PROJECT, run

MAN_PAGE = PROJECT / "man" / "otter-graph.1"
COMMANDS = ["", "validate", "stats", "diff", "scale", "explore", "record"]


def options_of(command):
    table = run(*command.split(), "--help").stdout.split("Options:")[1].split("\n\n")[0]
    return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", table, re.MULTILINE))


@pytest.mark.parametrize("command", COMMANDS)
def test_man_page_has_the_options_of_help(command):
    title = f"{command or 'convert'} options".upper()
    section = MAN_PAGE.read_text().replace("\\-", "-").split(f".SH {title}\n")[1].split("\n.SH")[0]
    listed = set(re.findall(r"^\.TP\n.*?(--[\w-]+)", section, re.MULTILINE))
    assert listed | {"--help", "--version"} == options_of(command)


def completions(shell, *words):
    scripts = {
        "bash": 'source "$0/otter-graph.bash"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                '_otter_graph; echo "${COMPREPLY[@]}"',
        "zsh": 'compadd() { print -r -- ${@:#--} }; words=("$@"); CURRENT=$#; '
               'source $0/_otter-graph'}
    return set(subprocess.run([shell, "-c", scripts[shell], PROJECT / "completions", COMMAND,
                               *words], capture_output=True, text=True, check=True).stdout.split())


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completions_offer_what_the_program_takes(shell):
    for command in COMMANDS:
        assert completions(shell, *command.split(), "--") == options_of(command)
    for words in (["-T"], ["--view"], ["--color"], ["explore", "--color"],
                  ["validate", "--format"]):
        choices = completions(shell, *words, "")
        refusal = run(*words, "?", EXAMPLE, status=2).stderr
        assert len(choices) > 2 and choices <= set(re.findall(r"\w+", refusal))


def test_man_page_renders_without_a_warning():
    done = subprocess.run(["man", "--warnings", "-l", MAN_PAGE], capture_output=True, text=True)
    assert done.stderr == "" and "EXIT STATUS" in done.stdout


def test_version():
    assert re.fullmatch(r"otter-graph \d+\.\d+\.\d+\n", run("--version").stdout)


def test_diagnostics_page_is_the_table():
    page = (PROJECT / "docs" / "diagnostics.md").read_text()
    assert page.split("```text\n")[1] == run("validate", "--explain", "all").stdout + "```\n"


def test_every_attribute_is_documented():
    names = re.findall(r'attr\.name="(\w+)"', run(EXAMPLE, "-T", "graphml").stdout)
    page = (PROJECT / "docs" / "graph.md").read_text()
    assert len(names) > 20 and [name for name in names if f"`{name}`" not in page] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    pages = [PROJECT / "README.md", *(PROJECT / "docs").rglob("*.md")]
    links = [(page.parent / path if path else page, anchor) for page in pages for path, anchor
             in re.findall(r'(?:\]\(|src=")([^)#:"]*)#?([^):"]*)[)"]', page.read_text())]
    assert links and [(path, anchor) for path, anchor in links
                      if not path.exists() or anchor and anchor not in anchors_of(path)] == []


def test_the_examples_for_contributors_compile():
    examples = re.findall(r"```c\n(.*?)```", (PROJECT / "docs" / "code.md").read_text(), re.S)
    assert len(examples) == 4
    flags = subprocess.check_output(["pkg-config", "--cflags", "otf2", "igraph"], text=True).split()
    for code in examples:
        subprocess.run(["gcc", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
                        "-DOG_SLOW_TASKS=OG_STRAGGLER", "-I", PROJECT / "src", *flags, "-xc", "-"],
                       input=code, text=True, check=True)
