"""Seeded random programs, against the order that OpenMP's rules give by brute force."""
import itertools
import random

import networkx
import pytest

from recording import build, warnings_of
from tool import HERE, graph_of, nodes, run


def random_steps(dice, count):
    kinds = ["in", "in", "out", "inout", "mutexinoutset"]
    for _ in range(count):
        what = dice.choices(["task", "taskwait", "taskwait depend"], [20, 1, 2])[0]
        number = 0 if what == "taskwait" else dice.randint(what != "task", 3)
        yield what, [(dice.choice(kinds if what == "task" else kinds[:4]), dice.randrange(5))
                     for _ in range(number)]


def conflict(first, second):
    return any(x == y and not (a == b and a in ("in", "mutexinoutset"))
               for (a, x), (b, y) in itertools.product(first, second))


def forced_order(steps):
    """By brute force: a step waits for every earlier one that it conflicts with."""
    order = networkx.DiGraph()
    order.add_nodes_from(range(len(steps)))
    for i, j in itertools.combinations(range(len(steps)), 2):
        if steps[i][0] != "task" or steps[j][0] == "taskwait" or conflict(steps[i][1], steps[j][1]):
            order.add_edge(i, j)
    return order


@pytest.mark.parametrize("seed, compiler, threads",
                         [(1, "clang", 1), (2, "clang", 2), (3, "clang", 8), (4, "gcc", 3)])
def test_random_depend_clauses_match_brute_force(seed, compiler, threads, monkeypatch):
    dice = random.Random(seed)
    rounds = [list(random_steps(dice, 25)) for _ in range(12)]
    lines = ["static volatile int v[5], sink;", "int main(void) {"]
    for steps in rounds:
        lines += ["#pragma omp parallel", "#pragma omp single", "{"]
        for what, clauses in steps:
            pragma = " ".join(f"depend({kind}: v[{index}])" for kind, index in clauses)
            lines += [f"#pragma omp {what.split()[0]} {pragma}", "sink = 1;"]
        lines.append("}")
    (HERE / "random.c").write_text("\n".join(lines + ["}"]))
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    run("record", build("random.c", compiler))
    assert warnings_of() == set()
    graph = graph_of("trace")
    # One thread creates the tasks of a round, so their nodes are in the order of the source.
    tasks = iter(nodes(graph, tasks=1))
    for steps in rounds:
        node = {i: next(tasks)["id"] for i, (what, _) in enumerate(steps) if what == "task"}
        order = forced_order(steps)
        for i in node:
            assert networkx.descendants(graph, node[i]) & set(node.values()) == {
                node[j] for j in networkx.descendants(order, i) if j in node}
    depends = networkx.DiGraph((a, b) for a, b, kind in graph.edges(data="kind")
                               if kind == "depend")
    assert depends.number_of_edges() > 100
    assert not any(set(depends.successors(a)) & set(depends.predecessors(b))
                   for a, b in depends.edges)


class Program:
    """Writes nested constructs, each on a line of its own, and the order that they force."""

    def __init__(self, seed, is_fortran):
        self.dice, self.is_fortran = random.Random(seed), is_fortran
        self.order, self.points, self.tasks = networkx.DiGraph(), itertools.count(), []
        self.lines = ["volatile int v[4], sink;", "int main(void) {"]
        if is_fortran:
            self.lines = ["program random", "integer, volatile, save :: v(0:3), sink"]
        now = next(self.points)
        for _ in range(4):
            self.open("parallel")
            for _ in range(2):
                self.open("single")
                first = len(self.tasks)
                now = self.after(self.write_body(now, [], 0), self.tasks[first:])
                self.close("single")
            self.close("parallel")
        self.lines.append("end" if is_fortran else "}")

    def directive(self, text):
        self.lines.append(f"{'!$omp' if self.is_fortran else '#pragma omp'} {text}")
        return len(self.lines)

    def open(self, text):
        line = self.directive(text)
        self.lines.append(f"sink = {line}" if self.is_fortran else f"{{ sink = {line};")
        return line

    def close(self, name):
        self.lines.append(f"!$omp end {name}" if self.is_fortran else "}")

    def after(self, now, tasks):
        point = next(self.points)
        self.order.add_edges_from([(now, point), *((("end", task), point) for task in tasks)])
        return point

    def choose_clauses(self, count):
        clauses = [(self.dice.choice(["in", "in", "out", "inout"]), self.dice.randrange(4))
                   for _ in range(count)]
        form = "depend({}: v({}))" if self.is_fortran else "depend({}: v[{}])"
        return clauses, " ".join(form.format(*clause) for clause in clauses)

    def write_task(self, now, siblings, depth):
        clauses, text = self.choose_clauses(self.dice.choice([0, 0, 1, 2]))
        is_undeferred = self.dice.random() < 0.2
        condition = "if(.false.)" if self.is_fortran else "if(0)"
        task = self.open(f"task {text} {condition * is_undeferred}")
        self.tasks.append(task)
        start = self.after(now, [other for other, its in siblings if conflict(its, clauses)])
        self.order.add_edge(start, ("begin", task))
        self.order.add_edge(self.write_body(("begin", task), [], depth + 1), ("end", task))
        self.close("task")
        siblings.append((task, clauses))
        return self.after(now, [task] * is_undeferred)

    def write_body(self, now, siblings, depth):
        for _ in range(self.dice.randrange([9, 4, 3, 1][min(depth, 3)])):
            what = self.dice.choices(["task", "taskwait", "depend", "group"], [8, 1, 1, 1])[0]
            if what == "task":
                now = self.write_task(now, siblings, depth)
            elif what == "taskwait":
                self.directive("taskwait")
                now = self.after(now, [task for task, _ in siblings])
            elif what == "depend":
                clauses, text = self.choose_clauses(1)
                self.directive(f"taskwait {text}")
                now = self.after(now, [task for task, its in siblings if conflict(its, clauses)])
            else:
                self.open("taskgroup")
                first = len(self.tasks)
                now = self.after(self.write_body(now, siblings, depth + 1), self.tasks[first:])
                self.close("taskgroup")
        return now


@pytest.mark.parametrize("compiler", ["clang", "gcc", "gfortran"])
@pytest.mark.parametrize("seed, threads", [(1, 1), (2, 2), (3, 6)])
def test_random_nested_programs_give_the_graph_of_their_source(seed, threads, compiler,
                                                               monkeypatch):
    program = Program(seed, compiler == "gfortran")
    source = HERE / ("random.f90" if program.is_fortran else "random.c")
    source.write_text("\n".join(program.lines) + "\n")
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    run("record", build(source, compiler))
    assert warnings_of() == set()
    graph = graph_of("trace")
    ends = {"task": ["begin", "end"], "task_begin": ["begin"], "task_end": ["end"]}
    node_of = {(end, int(node["construct"].rsplit(":")[-1])): node["id"]
               for node in nodes(graph, task_type="explicit") for end in ends.get(node["kind"], [])}
    assert len(program.tasks) > 20
    assert sorted(node_of) == sorted(itertools.product(["begin", "end"], program.tasks))
    for task in program.tasks:
        later = networkx.descendants(graph, node_of["end", task])
        assert {point for point, node in node_of.items() if node in later} == (
            networkx.descendants(program.order, ("end", task)) & node_of.keys()), f"line {task}"
