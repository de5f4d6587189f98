"""What call stacks say of a run, from archives whose times are exact."""
import pytest

from archives import MS, written_by
from otf2 import Paradigm, RegionRole
from recording import build, stats_of, with_both_compilers
from stack_archives import write_samples
from threaded_archives import process
from tool import run

MAIN = "main@p.c:20"


def functions(*options):
    """By name: self, total, critical and serial time, in milliseconds."""
    return {row["name"]: tuple(round(row[f"{key}_ns"] / MS)
                               for key in ("self", "total", "critical", "serial"))
            for row in stats_of("trace", *options)["functions"]}


def span(*what_ifs):
    options = [part for each in what_ifs for part in ("--what-if", each)]
    return round(stats_of("trace", *options)["span_ns"] / MS)


def write_fork_and_join(*serial_stack):
    """200 ms alone, and then a long thread beside two that together have more work."""
    with process(0, 500) as main:
        main.compute(0, 160, MAIN, *serial_stack or ["read@p.c:31"])
        main.compute(160, 200, MAIN, "check@p.c:41")
        threads = [main.create(200, line) for line in (1, 2, 2)]
        for thread, (end, name) in zip(threads, [(500, "long"), (400, "wide"), (400, "wide")]):
            thread.compute(200, end, "run@p.c:50", f"{name}@p.c:{len(name) + end}")
            thread.end(end)
            main.join(200 if end == 500 else 500, 500, thread)


def test_functions_are_ranked_by_their_time_on_the_critical_path():
    write_fork_and_join()
    assert list(functions().items()) == [
        ("run", (0, 700, 300, 100)), ("long", (300, 300, 300, 100)), ("main", (0, 200, 200, 200)),
        ("read", (160, 160, 160, 160)), ("check", (40, 40, 40, 40)), ("wide", (400, 400, 0, 0))]
    assert stats_of()["functions"][1] == {
        "name": "long", "place": "p.c:504", "module": "program", "samples": 150,
        "self_ns": 300 * MS, "total_ns": 300 * MS, "critical_ns": 300 * MS, "serial_ns": 100 * MS}


def test_no_function_has_more_time_on_the_critical_path_than_the_path_lasts():
    """Each sample stands for 4 ms, and falls in a node of 1 ms."""
    with process(0, 240) as main:
        for step, time in enumerate(range(0, 240, 4)):
            main.wait(time, time + 1.5)
            main.compute(time, time + 4, MAIN, "rare@p.c:9" if step < 20 else "usual@p.c:5",
                         period=4)
            main.wait(time + 2.5, time + 4)
    assert span() == 60
    assert {name: times[2] for name, times in functions().items()} == {
        "main": 60, "usual": 40, "rare": 20}


def test_each_construct_knows_its_heaviest_functions():
    write_fork_and_join()
    assert {row["name"]: [(each["name"], each["share"]) for each in row["functions"]]
            for row in stats_of()["constructs"]} == {
        "program": [("read", 0.8), ("check", 0.2)], "p.c:1": [("long", 1)], "p.c:2": [("wide", 1)]}


def test_few_samples_make_no_row_waits_no_work_and_recursion_counts_once():
    with process(0, 200) as main:
        worker = main.create(0)
        worker.compute(0, 38, "rare")
        worker.compute(38, 200, "fib", "fib", "fib")
        worker.end(200)
        with main.inside("join: pthread_join", 0, 200, 2, object=worker.pthread):
            main.compute(0, 200, "spin")
            main.events.thread_wait(200 * MS, main.process.comm, worker.pthread)
    assert functions() == {"fib": (162, 162, 162, 162)}


def test_only_the_part_of_a_node_before_the_path_leaves_it_is_critical():
    with process(0, 400) as main:
        main.compute(0, 100, "before")
        worker = main.create(100)
        main.compute(100, 200, "after")
        worker.compute(100, 400, "work")
        worker.end(400)
        main.join(200, 400, worker)
    assert {name: times[2] for name, times in functions().items()} == {
        "before": 100, "after": 0, "work": 300}
    assert span("before=2") == 350 and span("after=100") == 400


@pytest.mark.parametrize("what_ifs, expected", [
    (["read=2"], 420), (["main=4"], 350), (["wide=10"], 500), (["long=10"], 400),
    (["long=10", "wide=2"], 300), (["run=2", "long=2"], 300), (["read=0.5"], 660)])
def test_a_faster_function_shortens_the_span_until_another_path_is_longer(what_ifs, expected):
    write_fork_and_join()
    assert span(*what_ifs) == expected


def test_the_table_follows_the_what_ifs():
    write_fork_and_join()
    found = functions("--what-if", "read=4", "--what-if", "p.c:1=2")
    assert (found["read"][0], found["check"][0], found["long"][:3]) == (40, 40, (150, 150, 0))
    assert "a function" in run("stats", "trace", "--what-if", "nothing=2", status=2).stderr


def test_nodes_too_short_for_a_sample_share_those_of_their_kind():
    with process(0, 400) as main:
        for time in range(400):
            thread = main.create(time)
            if time % 4 == 0:
                thread.compute(time - 1.5, time + 2.5, "odd" if time % 8 else "even", period=4)
            thread.end(time + 1)
            main.join(time, time + 1, thread)
    assert span() == 400 and span("even=1000000") == 200


@pytest.mark.parametrize("stack, place, name, named", [
    (["read@p.c:31"], "p.c:31", "read", "read"),
    (["read@p.c:31", "sort@/usr/include/c++/12/bits/stl_algo.h:9"], "p.c:31", "read", "read"),
    (["read@p.c:31", "(kernel)"], "p.c:31", "read", "read"),
    (["read@p.c:31", "blas.so!dgemm_", "blas.so!pack", "(kernel)"], "p.c:31", "read", "dgemm_"),
    (["read@p.c:31", "libc.so.6!free", "libc.so.6!brk"], "p.c:31", "read", "free"),
    (["ns::read(int)@p.c:31"], "p.c:31", "ns::read(int)", "ns::read(int)")])
def test_serial_time_is_placed_at_the_users_hottest_line(stack, place, name, named):
    write_fork_and_join(*stack)
    stats = stats_of()
    finding, = (each for each in stats["findings"] if each["kind"] == "serial-stretch")
    assert (finding["place"], finding["name"]) == (place, name)
    assert f"mostly in {named}" in finding["message"]
    assert ("Reuse the allocated memory" in finding["message"]) == (named == "free")
    assert [(row["place"], row["time_ns"], row["functions"][0]["name"])
            for row in stats["serial_stretches"]] == [(place, 200 * MS, named)]
    assert span(f"{name.partition('(')[0]}=2") == 420


def test_serial_time_that_no_function_holds_half_of_keeps_the_place_where_it_ends():
    with process(0, 400) as main:
        for number, name in enumerate("abc"):
            main.compute(100 * number, 100 * number + 100 - 20 * number, f"{name}@p.c:9{number}")
        threads = [main.create(300) for _ in range(2)]
        for number, thread in enumerate(threads):
            thread.end(400)
            main.join(300 + 100 * number, 400, thread)
    finding, = stats_of()["findings"]
    assert finding["place"] == "p.c:1" and "33% in a and 27% in b" in finding["message"]


def test_a_lock_names_what_runs_under_it():
    with process(0, 450) as main:
        threads = [main.create(0) for _ in range(2)]
        for number, thread in enumerate(threads):
            begin = 200 * number
            with thread.inside("lock: pthread_mutex_lock", 0, begin, 3, lock=1):
                thread.events.thread_acquire_lock(begin * MS, Paradigm.PTHREAD, 1, 0)
            thread.compute(begin, begin + 200, "rehash@p.c:70")
            thread.events.thread_release_lock((begin + 200) * MS, Paradigm.PTHREAD, 1, 0)
            thread.compute(begin + 200, begin + 250, "free@p.c:80")
            thread.end(begin + 250)
            main.join(250 * number, begin + 250, thread)
    finding = stats_of()["findings"][0]
    assert finding["kind"] == "lock-contention" and "mostly in rehash" in finding["message"]
    assert [each["name"] for each in finding["functions"]] == ["rehash"]


def test_the_name_of_a_function_stays_text_on_a_terminal():
    write_fork_and_join("bad\x1b[2J\nname@p.c:31")
    text = run("stats", "trace").stdout
    assert "\x1b" not in text and "\nname" not in text and text.count("bad") >= 3


def write_scorep_run(is_sampled):
    with written_by("Score-P 8.4") as archive:
        define, thread = archive.writer.definitions, archive.location("Master thread")
        paradigm = Paradigm.SAMPLING if is_sampled else Paradigm.COMPILER
        start, main, solve = (
            define.region(name, region_role=RegionRole.FUNCTION, paradigm=paradigm)
            for name in ("__libc_start_main", "main", "solve"))
        thread.events.program_begin(0, "program", [])
        if is_sampled:
            timer = define.interrupt_generator("timer", period=2000, exponent=-6)
            outer = define.calling_context(main, None, define.calling_context(start, None, None))
            inner = define.calling_context(solve, None, outer)
            for time in range(2, 402, 2):
                thread.events.calling_context_sample(time * MS, inner if time > 100 else outer, 1,
                                                     timer)
        else:
            thread.events.enter(0, main)
            thread.events.enter(100 * MS, solve)
            thread.events.leave(400 * MS, solve)
            thread.events.leave(400 * MS, main)
        thread.events.program_end(401 * MS, 0)


@pytest.mark.parametrize("is_sampled", [False, True])
def test_scoreps_samples_and_instrumented_calls_give_the_same(is_sampled):
    write_scorep_run(is_sampled)
    assert functions() == {"main": (100, 400, 400, 400), "solve": (300, 300, 300, 300)}
    assert span() - span("solve=3") == 200
    assert run("stats", "trace").stderr == "" and "no-tasks" in run("validate", "trace").stdout


def test_scoreps_stacks_lose_its_own_frames_and_the_runtimes():
    """As Score-P 6 writes them, with the nearest symbols for stripped libraries."""
    inside = ["libscorep_adapter.so.8!POMP2_Parallel_begin", "parallel"]
    starts = [["p!main", "p!_ZN2ns4stepEv.isra.0", "libgomp.so.1!GOMP_parallel", *inside],
              ["libc.so.6!__xmknodat", "libgomp.so.1!omp_fulfill_event", *inside]]
    with written_by("Score-P 6.0") as archive:
        define = archive.writer.definitions
        threads = [archive.location(name) for name in ("Master thread", "OMP thread 1")]
        team = archive.comm_of(*threads, paradigm=Paradigm.OPENMP)
        timer = define.interrupt_generator("timer", period=2000, exponent=-6)
        parallel = define.region("!$omp parallel @p.c:8", region_role=RegionRole.PARALLEL,
                                 paradigm=Paradigm.OPENMP, source_file="p.c", begin_line_number=8)

        def context_of(frames, context=None):
            for module, _, name in (frame.partition("!") for frame in frames):
                region = define.region(name, region_role=RegionRole.FUNCTION,
                                       paradigm=Paradigm.SAMPLING) if name else parallel
                context = define.calling_context(region, None, context)
                define.calling_context_property(context, "EXECUTABLE/SHARED OBJECT",
                                                value=f"/opt/{module}")
            return context

        threads[0].events.thread_fork(0, Paradigm.OPENMP, 2)
        for thread, start in zip(threads, starts):
            region = context_of(start)
            inner = context_of(["p!flux(int) [clone .constprop.0]", "libm.so.6!exp"], region)
            thread.events.thread_team_begin(0, team)
            thread.events.calling_context_enter(0, region, 1)
            for time in range(2, 202, 2):
                thread.events.calling_context_sample(time * MS, inner if time > 50 else region, 1,
                                                     timer)
            thread.events.calling_context_leave(201 * MS, region)
            thread.events.thread_team_end(201 * MS, team)
        threads[0].events.thread_join(201 * MS, Paradigm.OPENMP)
    assert run("trace", "-T", "folded", "-o", "-").stdout.splitlines() == [
        f"main;ns::step {100 * MS}", f"main;ns::step;flux(int);exp {300 * MS}"]
    assert {row["module"] for row in stats_of()["functions"]} == {"p", "libm.so.6"}


COMPUTE = """#include <signal.h>
#include <time.h>
#include <unistd.h>
static volatile long sum;
static long cpu_ms(void) { struct timespec now; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000; }
__attribute__((noinline)) static void compute(long ms) {
    for (long end = cpu_ms() + ms; cpu_ms() < end;)
        for (int i = 0; i < 300000; i++) sum++;
}
"""


@with_both_compilers
def test_a_workers_stack_hangs_below_the_one_that_started_its_region(compiler):
    run("record", build(COMPUTE + """__attribute__((noinline)) static void solve(void) {
#pragma omp parallel num_threads(3)
    { compute(200); sum++; }
}
__attribute__((noinline)) static void step(void) { solve(); sum++; }
int main(void) { step(); return 0; }
""", compiler, ["-g", "-O1"]))
    found = functions()
    assert found["compute"][1] > 250
    assert all(found[name][1] >= found["compute"][1] for name in ("solve", "step", "main"))
    [region] = stats_of()["regions"]
    assert region["functions"][0]["name"] == "compute"


@with_both_compilers
def test_loops_that_no_barrier_parts_have_their_own_functions(compiler):
    run("record", build(COMPUTE + """
#define WORK(name) __attribute__((noinline)) static void name(int ms) { \\
    for (long end = cpu_ms() + ms; cpu_ms() < end;) for (int i = 0; i < 300000; i++) sum++; }
WORK(first) WORK(second)
int main(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 4; i++) first(120);
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 4; i++) second(120);
    }
}""", compiler, ["-g", "-O1"]))
    loops = [row for row in stats_of()["regions"] if row["kind"] == "loop"]
    assert sorted(row["functions"][0]["name"] for row in loops) == ["first", "second"]


@pytest.mark.parametrize("sleeps", [False, True])
def test_a_killed_run_shows_the_last_stack_only_of_a_thread_that_was_computing(sleeps):
    run("record", build(COMPUTE + f"""#include <sys/time.h>
int main(void) {{
#pragma omp parallel num_threads(1)
    {{
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){{.it_value = {{0, 150000}}}}, 0);
        compute({50 if sleeps else 100000});
        usleep(700000);
        raise(SIGKILL);
    }}
}}
""", "gcc", ["-g", "-O1"]), status=-9 if sleeps else -26, start_new_session=True)
    [thread] = stats_of()["unfinished"]
    assert ("compute" in [frame["function"] for frame in thread.get("stack", [])]) != sleeps
    assert ("last seen in" in thread["message"]) != sleeps


def test_serial_time_before_a_thread_is_found_though_its_creator_then_works_longer():
    with process(0, 500) as main:
        main.compute(0, 200, "main", "load", "libc.so.6!fread", "(kernel)")
        worker = main.create(200)
        worker.end(500)
        main.join(500, 500, worker)
    finding, = stats_of()["findings"]
    assert (finding["kind"], finding["place"]) == ("serial-stretch", "load")
    assert finding["gain_ns"] == 100 * MS and "mostly in fread" in finding["message"]


@pytest.mark.parametrize("computes_until, is_named", [(400, True), (100, False)])
def test_a_run_without_findings_names_the_function_with_most_work(computes_until, is_named):
    with process(0, 400) as main:
        worker = main.create(0)
        for thread in main, worker:
            thread.compute(0, computes_until, MAIN, "solve@p.c:31", "libm.so.6!exp", "(kernel)")
        worker.end(400)
        main.join(400, 400, worker)
    stats = stats_of()
    assert not stats["findings"]
    assert any("The work is mostly in exp." in note for note in stats["notes"]) == is_named


def test_a_long_name_loses_its_template_arguments_in_the_table_only():
    arguments = "<int, std::pair<" + "long, " * 20 + "int> >"
    names = [f"std::map{arguments}::operator<", f"a::operator()<int>::b{arguments}::operator->"]
    trace = write_samples([{("main", name): 30 for name in names}])
    text = run("stats", trace).stdout
    assert "\nstd::map<…>::operator<  " in text and "\na::operator()<…>::b<…>::operator->  " in text
    assert {"main", *names} == {row["name"] for row in stats_of(trace)["functions"]}
