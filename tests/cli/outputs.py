"""outputs.py OLD NEW TRACE... runs two builds of otter-graph, and shows where their outputs differ.

It ignores the order of edges, and Graphviz's coordinates. OG_COMMANDS=REGEX picks the commands.
"""
import concurrent.futures
import difflib
import gzip
import json
import os
import pathlib
import re
import subprocess
import sys

VIEWS = ["--collapse=siblings", "--collapse", "--collapse=loose", "--depth 1", "--max-nodes 20",
         "--collapse --depth 2", "--view tree", "--view tree --collapse", "--view constructs",
         "--view tree --max-nodes 20", "--task 2", "--task 5 --process 0 --collapse",
         "--process 1", "--phase solve"]
REPORTS = ["validate -v", "validate -v --format json", "validate --format junit", "stats",
           "stats --json", "stats --csv", "stats --what-if 'task 5=3' --json"]
FORMATS = ["-T dot", "-T dot --color work", "-T dot --color construct", "-T graphml",
           "-T graphml --plain", "-T graphml --groups", "-T graphmlz", "-T json", "-T perfetto",
           "-T perfetto --task 5", "-T svg --max-nodes 30", "-T png --max-nodes 20",
           "-T pdf --max-nodes 20", "-T html", "-T svg", "-T svg --view tree"]
COMMANDS = REPORTS + FORMATS + [f"-T dot {view}" for view in VIEWS]


def sort_matching(lines, pattern):
    return [line for line in lines if not re.match(pattern, line)] + sorted(
        line for line in lines if re.match(pattern, line))


def graphml_lines(text, has_own_layout):
    if not has_own_layout:
        text = re.sub(r"<y:Geometry[^>]*>", "<y:Geometry/>", text)
    return sort_matching(text.splitlines(), "<edge")


def svg_lines(text):
    return sorted(re.findall(r'<title>n[^<]*|xlink:title="[^"]*"|[^>]*</text>', text))


def node_link_lines(graph):
    return [json.dumps(node) for node in graph["nodes"]] + sorted(map(json.dumps, graph["links"]))


def perfetto_lines(text):
    lines, arrows = [], {}
    for event in json.loads(text)["traceEvents"]:
        if "id" in event:
            arrows.setdefault(event.pop("id"), []).append(event)
        else:
            lines.append(json.dumps(event))
    return sorted(lines) + sorted(map(json.dumps, arrows.values()))


def report_data(text):
    return json.loads(re.search(r'type="application/json"[^>]*>(.*?)</script>', text, re.S)[1])


def report_lines(text):
    data = report_data(text)
    lines = []
    for picture in data.pop("levels"):
        lines += [picture["name"], json.dumps(picture.get("contents")), *node_link_lines(picture),
                  *svg_lines(picture["svg"] or "")]
    return lines + json.dumps(data, indent=0).splitlines()


def lines_of(command, output):
    kind = command.split()[1] if command.startswith("-T") and output else "text"
    if kind in ("png", "pdf"):
        return [output[1:4].decode()]
    text = (gzip.decompress(output) if kind == "graphmlz" else output).decode()
    if kind == "dot":
        return sort_matching(text.splitlines(), r"  n\d+ ->")
    if kind.startswith("graphml"):
        return graphml_lines(text, "--groups" in command)
    if kind == "json":
        return node_link_lines(json.loads(text))
    if kind == "perfetto":
        return perfetto_lines(text)
    if kind == "svg":
        return svg_lines(text)
    if kind == "html":
        return report_lines(text)
    return text.splitlines()


def outcome(program, trace, command):
    """The exit status and messages, and the output, each as lines."""
    recover = "" if command.startswith("validate") else "--recover"
    done = subprocess.run(["sh", "-c", f'exec "$0" {command} {recover} "$1"', program, trace.name],
                          cwd=trace.parent, capture_output=True, timeout=600)
    messages = [f"exit {done.returncode}", *done.stderr.decode().splitlines()]
    return messages, lines_of(command, done.stdout)


def differences(old, new, trace, command):
    sides = [sum(outcome(program, trace, command), []) for program in (old, new)]
    if sides[0] == sides[1]:
        return []
    if len(sides[0]) > 20000:
        return [f"{trace}: {command}", *sorted(set(sides[0]) ^ set(sides[1]))[:6]]
    return [f"{trace}: {command}", *list(difflib.unified_diff(*sides, n=0, lineterm=""))[2:12]]


def main():
    old, new, *traces = (pathlib.Path(word).resolve() for word in sys.argv[1:])
    wanted = os.environ.get("OG_COMMANDS", "")
    cases = [(trace, command) for trace in traces for command in COMMANDS
             if re.search(wanted, command)]
    different = 0
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        for lines in pool.map(lambda case: differences(old, new, *case), cases):
            different += bool(lines)
            for line in lines:
                print(line[:240], flush=True)
    print(f"{different} of {len(cases)} outputs differ")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
