"""`record` samples call stacks, names their functions, and the program does not notice."""
import collections
import os
import pathlib
import platform
import random
import re
import shutil
import subprocess

import pytest

from recording import (LIBRARY, PROGRAMS, build, marked, printed, stats_of, warnings_of,
                       with_both_compilers)
from tool import COMMAND, run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 is sampled")

MS = 1000000
SHARED = ["-g", "-O2", "-shared", "-fPIC"]
# Runs until that many milliseconds of ticks have hit the thread, however busy the machine is.
BURN = """#include <time.h>
#define BURN(ms) { struct timespec t; double end = 0; for (;;) { \\
clock_gettime(-4, &t); double now = 1 + t.tv_sec * 1e3 + t.tv_nsec / 1e6; \\
if (!end) end = now + ms; if (now >= end) break; for (volatile int i = 0; i < 999999; i = i + 1); }}
#define APART __attribute__((noinline))
"""
Sample = collections.namedtuple("Sample", "thread stack line cpu")


def samples_of(trace="trace"):
    """A stack is the names of its functions, outermost first."""
    contexts = {}
    for number, name, line, parent in re.findall(
            r'^CALLING_CONTEXT +(\d+) +Region: "(.*?)" <\d+>, Source code location: '
            r'(?:UNDEFINED|".*?:(\d+)" <\d+>), Parent: (?:UNDEFINED|".*?" <(\d+)>)',
            printed("-G", trace=trace), re.MULTILINE | re.DOTALL):  # a name may have a newline
        contexts[number] = (contexts[parent][0] if parent else ()) + (name,), int(line or 0)
    return [Sample(int(thread), *contexts[number], int(cpu)) for thread, number, cpu in re.findall(
        r'^CALLING_CONTEXT_SAMPLE +(\d+) .*?Calling Context: ".*?" <(\d+)>.*?UINT64; (\d+)\)',
        printed(trace=trace), re.MULTILINE | re.DOTALL)]


def ms_in(samples, *frames):
    """The CPU time of the stacks that have these frames in a row."""
    return sum(each.cpu for each in samples
               if any(each.stack[at:at + len(frames)] == frames
                      for at in range(len(each.stack)))) / MS


def record(*command, options=(), status=0):
    run("record", *options, "--", *command, status=status)
    return samples_of()


def notes():
    return " ".join(run("stats", "trace").stdout.split())


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    program = tmp_path_factory.mktemp("sampled") / "sampled"
    subprocess.run(["gcc", "-g", "-O2", "-fexceptions", "-pthread", "-Wl,-z,now",
                    PROGRAMS / "sampled.c", "-o", program, "-ldl"], check=True)
    return program


@pytest.mark.parametrize("case", ["blocking_calls", "blocked_signals", "own_signals", "raw_reset",
                                  "small_stack", "alternate_stacks", "cancellation", "children",
                                  "loader", "assembly", "interrupted_calls", "own_profiler"])
def test_the_program_is_sampled_and_does_not_notice(sampled, case):
    run("record", "--", sampled, case)
    assert ms_in(samples_of("trace/sampled"), "compute") > 25
    run("validate", "trace")


def test_a_process_that_cannot_write_its_samples_keeps_its_trace(sampled):
    record(sampled, "no_descriptors")
    assert not warnings_of()
    assert "lack of samples: sampled could not write" in notes()


def test_stats_says_why_samples_are_missing(sampled):
    assert ms_in(record(sampled, "looking_profiler"), "compute") > 25
    assert "lack of samples: sampled runs a profiling timer of its own" in notes()


def test_a_stack_leads_through_the_frame_of_a_signal(sampled):
    stacks = {each.stack for each in record(sampled, "alternate_stacks")}
    assert any(stack[0] == "main" and "raise" in stack and "compute" in stack for stack in stacks)


def test_a_rate_of_0_leaves_no_sample_and_no_timer():
    run("record", "--sample-rate", 0, "--", build(BURN + """#include <stdio.h>
int main(void) { BURN(80) FILE *timers = fopen("/proc/self/timers", "r");
return timers && getc(timers) != EOF; }""", "gcc"))
    assert "CALLING_CONTEXT" not in printed("-G") and "lack of samples" not in notes()


def test_a_sample_stands_for_its_cpu_time_at_any_rate():
    samples = record(build(BURN + "int main(void) { BURN(400) }\n", "gcc"),
                     options=["--sample-rate", 25])
    assert ms_in(samples, "main") > 100 and ms_in(samples, "main") / len(samples) > 25


@pytest.mark.parametrize("rate", ["-1", "1001", "1e2", "99999999999999999999", "often"])
def test_a_wrong_rate_is_refused(rate):
    assert "from 0 to 1000" in run("record", "--sample-rate", rate, "--", "true", status=2).stderr


REGION = BURN + """static inline __attribute__((always_inline)) void inlined(void) {
BURN(60) /* HOT */
}
APART static void task_body(int scale) { BURN(60 * scale) }
APART void holder(void) {
#pragma omp parallel num_threads(2)
{ inlined();
#pragma omp single
#pragma omp task
{ task_body(1); __asm__ volatile(""); } }
__asm__ volatile(""); }
int main(void) { BURN(60) holder(); return 0; }
"""


@with_both_compilers
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_stacks_have_the_programs_functions_and_not_the_runtimes(compiler, level):
    samples = record(build(REGION, compiler, ["-g", level]))
    master, worker = ([each for each in samples if each.thread == i] for i in range(2))
    assert ms_in(master, "main", "holder", "inlined") > 15
    assert ms_in(worker, "holder", "inlined") > 15
    assert ms_in(samples, "holder", "task_body") > 15 and not ms_in(samples, "holder", "holder")
    assert {each.stack[0] for each in worker} == {"holder"}
    assert not [name for each in samples for name in each.stack
                if re.search("omp|start|clone|otter", name)]
    assert {each.line for each in samples if each.stack[-1] == "inlined"} == set(
        marked("program.c", "HOT"))
    assert [each.stack for each in samples if not each.cpu] == [("main", "holder")]


def test_a_preloaded_recorder_keeps_the_samples_from_before_the_first_region():
    subprocess.run([build(REGION, "gcc")], env={**os.environ, "LD_PRELOAD": LIBRARY}, check=True,
                   timeout=60)
    assert sum(each.cpu for each in samples_of() if each.stack == ("main",)) > 15 * MS


def test_only_regions_with_a_sample_state_their_stack():
    samples = record(build("""int main(void) { for (int i = 0; i < 20000; i++) {
#pragma omp parallel num_threads(1)
for (volatile int j = 0; j < 3000; j = j + 1); } }""", "gcc"))
    assert 0 < sum(not each.cpu for each in samples) < 20000 / 4


def test_a_stripped_function_is_one_row():
    program = build(REGION, "gcc", ["-O2"])
    symbols = subprocess.run(["nm", program], capture_output=True, text=True, check=True).stdout
    [address] = re.findall(r"0*(\w+) t task_body", symbols)
    subprocess.run(["strip", program], check=True)
    samples = record(program)
    assert ms_in(samples, f"program+0x{address}") > 15
    assert len({name for each in samples for name in each.stack if "program+" in name}) == 3


def test_a_stack_leads_through_recursion_and_a_realigned_frame():
    samples = record(build(BURN + """APART void leaf(volatile char *a, volatile char *b) {
*a = *b; BURN(100) }
APART void realigned(int n) { _Alignas(64) char a[64]; char b[n]; leaf(a, b); }
APART void deep(int n) { if (n) deep(n - 1); else realigned(n + 9); __asm__ volatile(""); }
int main(int n, char **words) { deep(1000 * n); }""", "gcc", ["-g", "-O1"]))
    assert ms_in(samples, "main", "deep", "deep", "realigned", "leaf") > 25


def test_a_stack_leads_out_of_assembly_that_has_no_table_and_moves_its_stack():
    samples = record(build(r"""void kernel(long rounds);
__asm__(".type kernel, @function; kernel: sub $96, %rsp; mov %rbx, (%rsp); mov %rbp, 8(%rsp);"
"mov %rsp, %rbx; sub $30000, %rsp; and $-4096, %rsp; xor %ebp, %ebp; 1: dec %rdi; jnz 1b;"
"mov %rbx, %rsp; mov (%rsp), %rbx; mov 8(%rsp), %rbp; add $96, %rsp; ret; .size kernel, .-kernel");
void (*volatile chosen)(long) = kernel;
__attribute__((noinline)) void helper(void) { __asm__ volatile(""); }
__attribute__((noinline)) void sibling(void) { helper(); __asm__ volatile(""); }
__attribute__((noinline)) void driver(void) { sibling(); chosen(4e8); __asm__ volatile(""); }
int main(void) { driver(); }""", "gcc"))
    assert ms_in(samples, "main", "driver", "kernel") > 0.9 * ms_in(samples, "kernel") > 0


def test_page_faults_are_time_in_the_kernel_below_their_function():
    samples = record(build(BURN + """#include <sys/mman.h>
APART void touch(void) { for (int round = 0; round < 30; round++) {
volatile char *pages = mmap(0, 1 << 24, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
for (int i = 0; i < 1 << 24; i += 4096) pages[i] = 1;
munmap((void *)pages, 1 << 24); } }
APART void compute(void) { BURN(100) }
int main(void) { touch(); compute(); }""", "gcc"))
    assert ms_in(samples, "touch", "(kernel)") > 0
    assert ms_in(samples, "compute", "(kernel)") < ms_in(samples, "compute") / 2


def test_cxx_functions_have_their_names():
    pathlib.Path("a.cc").write_text(BURN + """#include <thread>
namespace ns { template <class T> struct Grid { APART static void relax(T) { BURN(80) } }; }
int main() { std::thread(ns::Grid<double>::relax, 1.0).join(); }""")
    assert ms_in(record(build("a.cc", "g++")), "ns::Grid<double>::relax") > 20


def test_fortran_procedures_have_their_names():
    pathlib.Path("a.f90").write_text("""module physics
contains
subroutine advect()
real :: now
integer, volatile :: i, sink
!$omp parallel num_threads(2) private(now, i, sink)
now = 0
do while (now < 0.2)
do i = 1, 99999
sink = i
end do
call cpu_time(now)
end do
!$omp end parallel
end subroutine
end module
program hydro
use physics
call advect()
end program
""")
    samples = record(build("a.f90", "gfortran", ["-g", "-O1", "-fno-inline"]))
    assert ms_in(samples, "advect") > 50 and ms_in(samples, "hydro", "advect")


def test_libraries_that_take_turns_at_one_address_are_told_apart():
    """They are also removed before the trace is finished."""
    for name in ("first", "other"):
        build(BURN + f"APART void {name}(void) {{ BURN(100) }}\n", "gcc", SHARED, f"{name}.so")
    samples = record(build("""#include <dlfcn.h>
#include <unistd.h>
void use(const char *file, const char *name) { void *library = dlopen(file, RTLD_NOW);
((void (*)(void))dlsym(library, name))(); dlclose(library); unlink(file); }
int main(void) { use("./first.so", "first"); use("./other.so", "other"); }""", "gcc"))
    names = [each.stack[2] for each in samples if each.stack[2:3] in [("first",), ("other",)]]
    assert names == sorted(names)
    assert ms_in(samples, "use", "first") > 20 and ms_in(samples, "use", "other") > 20
    assert re.search(r'Name: "other".*Descr\.: "other.so"', printed("-G"))


def test_a_thread_that_a_library_starts_before_main_is_sampled():
    build(BURN + """#include <pthread.h>
pthread_t pool;
static void *serve(void *unused) { BURN(100) return unused; }
__attribute__((constructor)) static void start(void) { pthread_create(&pool, 0, serve, 0); }
""", "gcc", SHARED, "pool.so")
    samples = record(build("""#include <pthread.h>
extern pthread_t pool;
int main(void) { return pthread_join(pool, 0); }""", "gcc", ["./pool.so"]))
    assert ms_in(samples, "serve") > 25


def test_a_killed_run_keeps_its_samples(sampled):
    subprocess.run([COMMAND, "record", "--", sampled, "killed"], capture_output=True, timeout=60)
    assert ms_in(samples_of(), "main", "killed", "compute") > 75


def test_damaged_samples_of_a_job_that_was_killed_whole_leave_the_trace_valid():
    program = build(REGION.replace("return 0", "raise(SIGKILL)"), "gcc",
                    ["-g", "-O2", "-include", "signal.h"])
    subprocess.run([program], env={**os.environ, "LD_PRELOAD": LIBRARY}, timeout=60)
    shutil.move("trace", "killed")
    chance = random.Random(1)
    for damage in range(12):
        shutil.copytree("killed", "trace")
        [file] = pathlib.Path("trace").rglob("samples-0")
        content = bytearray(file.read_bytes())
        at = chance.randrange(len(content.rstrip(b"\0")))
        if damage % 3 == 1:
            del content[at:]
        elif damage:
            content[at] ^= chance.randrange(1, 256)
        file.write_bytes(content)
        run("record", "--finish", "trace")
        assert ms_in(samples_of(), "holder", "inlined") > (15 if damage else 40)
        assert stats_of()["tasks"] == 1
        shutil.rmtree("trace")
