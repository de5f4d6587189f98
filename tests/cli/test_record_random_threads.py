"""Seeded random programs of threads, barriers and semaphores, against all their interleavings."""
import collections
import itertools
import random

import networkx
import pytest

from recording import build, stats_of, warnings_of
from tool import graph_of, run

Step = collections.namedtuple("Step", "what on")
THREADS, STEPS, SEMAPHORES = 4, 22, 3
CODE = {"create": "pthread_create(&threads[{0}], 0, run{0}, 0);",
        "join": "pthread_join(threads[{0}], 0);",
        "post": "sem_post(&semaphores[{0}]);",
        "wait": "sem_wait(&semaphores[{0}]);",
        "barrier": "pthread_barrier_wait(&barriers[{0}]);"}


class Program:
    """It is written along one schedule, so it cannot deadlock. Each semaphore has one thread that
    waits, and unless `has_races` one that posts, so that every run pairs them alike."""

    def __init__(self, seed, has_races):
        dice = random.Random(seed)
        self.steps = [[] for _ in range(THREADS)]
        self.values = [dice.choice([0, 0, 1, 2]) for _ in range(SEMAPHORES)]
        self.teams = [dice.sample(range(THREADS), size) for size in (2, 3)]
        users = [dice.sample(range(THREADS), 2 + has_races) for _ in range(SEMAPHORES)]
        values, parents = list(self.values), {}
        for _ in range(1000):
            what = dice.choice(["create", "post", "post", "wait", "wait", "barrier"])
            on = {"create": len(parents) + 1, "barrier": dice.randrange(2)}.get(
                what, dice.randrange(SEMAPHORES))
            if what == "create":
                actors = [dice.randrange(on)] if on < THREADS else []
                parents.update({on: actor for actor in actors})
            elif what == "barrier":
                actors = self.teams[on]
            else:
                waiters = users[on][:values[on] > 0]
                actors = [dice.choice(users[on][1:])] if what == "post" else waiters
            if not actors or max(actors) > len(parents) or (
                    what != "create" and sum(map(len, self.steps)) >= STEPS):
                continue
            if what in ("post", "wait"):
                values[on] += 1 if what == "post" else -1
            for actor in actors:
                self.steps[actor].append(Step(what, on))
        for thread in reversed(range(1, THREADS)):
            self.steps[parents[thread]].append(Step("join", thread))

    def source(self):
        """The text, and the line of each step by its thread and index."""
        lines = ["#include <pthread.h>", "#include <semaphore.h>", "#include <unistd.h>",
                 f"pthread_t threads[{THREADS}]; sem_t semaphores[{SEMAPHORES}];",
                 "pthread_barrier_t barriers[2];"]
        places = {}
        for thread in reversed(range(THREADS)):
            lines.append(f"void *run{thread}(void *unused) {{")
            for index, step in enumerate(self.steps[thread]):
                lines += [f"usleep({(thread * 7 + index * 13) % 5 * 200});",
                          CODE[step.what].format(step.on)]
                places[len(lines)] = (thread, index)
            lines += ["usleep(1);", "return unused; }"]
        lines.append("int main(void) {")
        lines += [f"sem_init(&semaphores[{on}], 0, {value});"
                  for on, value in enumerate(self.values)]
        lines += [f"pthread_barrier_init(&barriers[{on}], 0, {len(team)});"
                  for on, team in enumerate(self.teams)]
        return "\n".join(lines + ["run0(0); }\n"]), places

    def count(self, state, step, threads=range(THREADS), ahead=0):
        return sum(self.steps[each][:state[each] + ahead].count(step) for each in threads)

    def has_begun(self, state, thread):
        return thread == 0 or self.count(state, Step("create", thread))

    def can_step(self, state, thread):
        if state[thread] == len(self.steps[thread]) or not self.has_begun(state, thread):
            return False
        step = self.steps[thread][state[thread]]
        if step.what == "join":
            return state[step.on] == len(self.steps[step.on])
        if step.what == "wait":
            return self.values[step.on] + self.count(state, Step("post", step.on)) > self.count(
                state, step)
        return step.what != "barrier" or all(
            self.has_begun(state, other)
            and self.count(state, step, [other], ahead=1) > self.count(state, step, [thread])
            for other in self.teams[step.on])

    def forced_order(self):
        """By brute force: a precedes b if no state that can be reached has b without a."""
        steps = [(thread, index) for thread in range(THREADS)
                 for index in range(len(self.steps[thread]))]
        seen, todo = set(), [(0,) * THREADS]
        while todo:
            state = todo.pop()
            if state not in seen:
                seen.add(state)
                todo += [state[:each] + (state[each] + 1,) + state[each + 1:]
                         for each in range(THREADS) if self.can_step(state, each)]
        assert tuple(map(len, self.steps)) in seen
        return {(a, b) for a, b in itertools.permutations(steps, 2)
                if not any(state[b[0]] > b[1] and state[a[0]] <= a[1] for state in seen)}


@pytest.mark.parametrize("seed", range(12))
def test_a_path_leads_where_every_interleaving_agrees(seed):
    has_races = seed % 3 == 2
    program = Program(seed, has_races)
    text, places = program.source()
    run("record", build(text, ["gcc", "clang"][seed % 2], ("-g", "-O2", "-pthread")))
    assert warnings_of() == set()
    graph = graph_of("trace")
    step_of = {name: places[int(node["place"].rsplit(":")[-1])]
               for name, node in graph.nodes(data=True) if "place" in node}
    found = {(step_of[a], step_of[b]) for a in step_of
             for b in networkx.descendants(graph, a) if b in step_of}
    shown = set(step_of.values())
    forced = {(a, b) for a, b in program.forced_order() if {a, b} <= shown}
    assert found >= forced if has_races else found == forced
    # Only a wait for a unit of the first value, and a post that nobody takes, need no node.
    for on, value in enumerate(program.values):
        waits = sum(steps.count(Step("wait", on)) for steps in program.steps)
        with_node = [program.steps[thread][index] for thread, index in shown]
        assert with_node.count(Step("wait", on)) == max(waits - value, 0)
        assert with_node.count(Step("post", on)) == max(waits - value, 0)
    assert all((thread, index) in shown for thread, steps in enumerate(program.steps)
               for index, step in enumerate(steps) if step.what in ("barrier", "join"))
    stats = stats_of()
    assert stats["span_ns"] <= stats["elapsed_ns"] and stats["pthreads"] == THREADS - 1
