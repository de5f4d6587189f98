"""Unusual programs end as they do alone, and their traces say what they lack."""
import os
import pathlib
import subprocess
import sys

import pytest

import ranks
from recording import (LIBRARY, build, caveats_of, regions, stats_of, warnings_of,
                       with_both_compilers)
from tool import COMMAND, HERE, PROJECT, run

SHARED = ["-g", "-O2", "-shared", "-fPIC"]
IN_THREAD = """#include <alloca.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
volatile int sink;
{}
static void in_thread(void *(*body)(void *), size_t stack) {{
pthread_attr_t wish; pthread_t thread;
pthread_attr_init(&wish);
if (pthread_attr_setstacksize(&wish, stack) || pthread_create(&thread, &wish, body, 0)) abort();
pthread_join(thread, 0); }}
int main(void) {{ {} }}"""


def run_with(variable, program, **more):
    done = subprocess.run([program], env={**os.environ, variable: LIBRARY, **more}, timeout=60,
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("limit", ["", "256K"])
def test_a_thread_may_have_a_small_stack_and_use_much_of_it(limit):
    """It opens the journal, fills it, and has it finished as it exits."""
    program = build(IN_THREAD.format("""static void *body(void *unused) {
volatile char *own = memset(alloca(6000), 1, 6000);
#pragma omp parallel num_threads(2)
for (int i = 0; i < 5000; i++) {
#pragma omp task if(0)
#pragma omp critical
sink = own[i];
}
exit(0); }""", "in_thread(body, 16384);"), "gcc", ["-g", "-O2", "-Wl,-z,now"])
    run_with("LD_PRELOAD", program, OMP_STACKSIZE="16K", OTTER_GRAPH_MAX_SIZE=limit,
             LD_BIND_NOW="1")
    assert "recording-limit" in warnings_of() if limit else stats_of()["tasks"] == 10000


def test_the_data_of_a_task_is_not_copied_onto_the_stack():
    """The program alone needs 100 KiB, and another copy would take 32 more."""
    names = [f"v{i}" for i in range(2000)]
    program = build(IN_THREAD.format(f"""static void *body(void *unused) {{
#pragma omp parallel num_threads(2)
#pragma omp master
{{ long double {", ".join(f"{name} = 1" for name in names)};
#pragma omp task
sink = {" + ".join(names)};
while (!sink) {{}} }}
return 0; }}""", "in_thread(body, 116 << 10);"), "gcc", ["-O0"])
    subprocess.run([program], check=True)
    run("record", program)
    assert stats_of()["tasks"] == 1


@pytest.mark.parametrize("compiler, stack, depth", [
    ("gcc", "1 << 20", 1800), ("gcc", "64 << 10", 100), ("clang", "1 << 20", 2400)])
def test_a_recursion_that_fits_its_stack_alone_still_fits(compiler, stack, depth):
    """What its deepest task does to the arithmetic holds afterwards too."""
    program = build(IN_THREAD.format(f"""#include <fenv.h>
static void descend(int depth) {{
if (!depth) fesetround(FE_UPWARD);
else {{
#pragma omp task final(1)
descend(depth - 1);
sink++; }} }}
static void *body(void *unused) {{
#pragma omp parallel num_threads(1)
{{ for (int i = 0; i < 2; i++) descend({depth});
#pragma omp taskwait
sink *= fegetround() == FE_UPWARD; }}
return 0; }}""", f"in_thread(body, {stack}); return sink != {2 * depth};"), compiler)
    subprocess.run([program], check=True)
    run("record", program)
    assert (stats_of()["tasks"], stats_of()["depth"]) == (2 * depth, depth)


@pytest.mark.parametrize("count", [8, 9, 4100])
def test_a_region_may_share_any_number_of_variables(count):
    terms = range(1, count)
    run("record", build(f"""int main(void) {{
long sum = 0, {", ".join(f"v{i} = {i}" for i in terms)};
#pragma omp parallel num_threads(2)
#pragma omp critical
{{ {" ".join(f"sum += {i} * v{i};" for i in terms)} }}
return sum != {2 * sum(i * i for i in terms)}; }}""", flags=["-g"]))
    assert ("parallel", 3, "main") in regions() and stats_of()["threads"] == 2


@pytest.mark.parametrize("variable", ["LD_PRELOAD", "OMP_TOOL_LIBRARIES"])
def test_a_critical_section_may_outlive_the_first_thread_of_libomp(variable):
    run_with(variable, build(IN_THREAD.format("""#include <semaphore.h>
static sem_t has_begun, may_end;
static void *later(void *unused) {
#pragma omp critical
sink++;
sem_post(&has_begun); sem_wait(&may_end);
#pragma omp critical
sink++;
return 0; }
static pthread_t second;
static void *first(void *unused) {
#pragma omp critical
sink++;
pthread_create(&second, 0, later, 0); sem_wait(&has_begun); return 0; }""", """
in_thread(first, 1 << 20); sem_post(&may_end); pthread_join(second, 0); return sink != 3;""")))
    assert warnings_of() == set()
    assert {line for kind, line, _ in regions() if kind == "critical"} == {9, 12, 17}


def test_a_recorder_that_libomp_opens_takes_over_the_calls_of_the_program():
    """libomp 14 to 19 would write past an array on these clauses."""
    clauses = " ".join(f"depend(mutexinoutset: data[{i}])" for i in range(64))
    run_with("OMP_TOOL_LIBRARIES", build(f"""int data[64];
int main(void) {{
#pragma omp parallel
#pragma omp single
for (int i = 0; i < 100; i++) {{
#pragma omp task if(0) {clauses}
data[0]++;
}}
return data[0] != 100; }}"""))
    assert ("create task", 6, "main") in regions() and stats_of()["tasks"] == 100


def test_a_nest_lock_works_where_dlsym_finds_the_oldest_version():
    """As it does before glibc 2.36."""
    old = build("""#define _GNU_SOURCE
#include <dlfcn.h>
void *dlsym(void *scope, const char *name) {
void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
void *oldest = scope == RTLD_NEXT ? dlvsym(scope, name, "OMP_1.0") : 0;
return oldest ? oldest : real(scope, name); }""", "gcc", SHARED, "old")
    program = build("""#include <omp.h>
int main(void) { omp_nest_lock_t lock; int depth = 0; omp_init_nest_lock(&lock);
omp_set_nest_lock(&lock);
#pragma omp task shared(lock, depth)
depth = omp_test_nest_lock(&lock);
return depth; }""", "gcc")
    done = subprocess.run([program], env={**os.environ, "LD_PRELOAD": f"{LIBRARY}:{old}"},
                          timeout=60)
    assert done.returncode == subprocess.run([program]).returncode == 0
    assert {kind for kind, _, _ in regions()} == {"set lock", "create task"}


PROBE = """#include <dlfcn.h>
#include <stdio.h>
#define WEAK(name) void name(void) __attribute__((weak));
WEAK(MPI_Send) WEAK(MPI_Send_c) WEAK(PMPI_Session_init) WEAK(mpi_isendrecv_) WEAK(GOMP_barrier_ext)
int main(void) {
printf("%d %d %d %d %d\\n", !!MPI_Send, !!MPI_Send_c, !!PMPI_Session_init, !!mpi_isendrecv_,
       !!GOMP_barrier_ext);
if (MPI_Send) printf("%d %d\\n", !!dlsym(0, "MPI_Recv_c"), !!dlsym(0, "PMPI_Bcast_init"));
fflush(stdout); return 0; }"""


@pytest.mark.parametrize("compiler, expected", [
    ("gcc", "0 0 0 0 0\n"), ("mpicc.openmpi", "1 0 0 0 0\n0 0\n")])
def test_a_program_finds_only_the_functions_that_it_finds_alone(compiler, expected):
    """mpi4py tests weak symbols in a library that is opened late."""
    program = build(PROBE, compiler, ["-Wl,--no-as-needed"])
    library = build(PROBE, compiler, ["-Wl,--no-as-needed,-z,now", *SHARED], "library")
    for command in ([program],
                    [sys.executable, "-c", f"import ctypes; ctypes.CDLL('{library}').main()"]):
        assert subprocess.check_output(command, text=True) == expected
        assert run("record", *command).stdout == expected


def with_newer_library(functions, body):
    library = build(f"void GOMP_barrier(void);\n{functions}", "gcc", SHARED, "newer")
    return build(f"int main(void) {{\n#pragma omp parallel\n{{ {body} }} }}", "gcc",
                 ["-g", "-w", library])


def test_the_barriers_of_a_newer_gcc_are_barriers():
    run("record", with_newer_library("""#define _GNU_SOURCE
#include <dlfcn.h>
void GOMP_barrier_ext(int kind) {
((void (*)(void))dlsym(dlopen("libgomp.so.1", RTLD_NOW), "GOMP_barrier"))(); }""",
                                     "GOMP_barrier_ext(1);"))
    assert warnings_of() == set() and "barrier" in {kind for kind, _, _ in regions()}


def test_a_call_that_the_recorder_does_not_know_is_named():
    calls = ["GOMP_meet", "MPI_Meet", "MPIX_Meet", "MPI_Type_novel", "mpi_helper_"]
    program = with_newer_library("".join(f"void {name}(void) {{}}\n" for name in calls),
                                 "".join(f"{name}();" for name in calls))
    assert "may use" in run("record", program).stderr
    [caveat] = caveats_of(stats_of())
    assert [name for name in calls if f" {name}," in caveat] == calls[:3]
    assert warnings_of() == {"recording-gap"}


def test_the_recorder_knows_the_calls_of_the_runtimes_at_hand():
    names = ["libgomp.so.1", "libomp.so.5", "libmpi.so.40", "libmpi_mpifh.so.40",
             "libmpi_usempif08.so.40", "libmpich.so.12", "libmpichfort.so.12"]
    libraries = [subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
                 for name in names]
    done = subprocess.run([PROJECT / "scripts" / "check-wrappers", os.path.dirname(COMMAND),
                           *libraries], capture_output=True, text=True)
    unknown = {line.split()[1] for line in done.stdout.splitlines()}
    # What is left is from before gcc 6, or an extension of one MPI's.
    assert done.stderr == "" and "GOMP_parallel_start" in unknown
    rest = {name for name in unknown if not name.upper().startswith(("GOMP_PARALLEL_", "MPIX_"))}
    assert rest == {"GOMP_target", "GOMP_teams"}


@with_both_compilers
@pytest.mark.parametrize("ending, processes", [("daemon(1, 1)", 2),
                                               ("syscall(SYS_exit_group, 0)", 1)])
def test_an_exit_that_runs_no_destructor_is_a_proper_end(compiler, ending, processes):
    said = run("record", build(f"""#include <sys/syscall.h>
#include <unistd.h>
volatile int sink;
static void work(void) {{
#pragma omp parallel num_threads(1)
#pragma omp task
sink = 1;
}}
int main(void) {{ work(); {ending}; work(); }}""", compiler)).stderr
    assert "killed" not in said and warnings_of() == set() and stats_of()["tasks"] == processes


def test_thread_sanitizer_finds_no_race_in_the_recorder():
    program = build(IN_THREAD.format("""#include <unistd.h>
static void *body(void *unused) {
for (int i = 0; i < 5; i++) { usleep(3000);
#pragma omp taskwait
} return 0; }""", """pthread_t all[4];
for (int i = 0; i < 4; i++) pthread_create(all + i, 0, body, 0);
for (int i = 0; i < 4; i++) pthread_join(all[i], 0);"""), "gcc", ["-g", "-fsanitize=thread"])
    assert "ThreadSanitizer" not in run("record", "setarch", "-R", program).stderr
    assert stats_of()["taskwaits"] == 20


@with_both_compilers
def test_a_child_that_is_forked_inside_a_task_is_left_out_and_said_to_be(compiler):
    assert "forked inside" in run("record", build("""#include <sys/wait.h>
#include <unistd.h>
int main(void) {
#pragma omp parallel num_threads(1)
for (int i = 0; i < 3; i++) {
#pragma omp task if(0)
if (i == 1 && fork()) wait(0);
#pragma omp critical
if (i == 2 && getpid() != getpgid(0) && getppid() != getpgid(0)) _exit(0);
} }""", compiler), start_new_session=True).stderr
    assert warnings_of() == {"recording-gap"} and stats_of()["tasks"] == 3


def test_a_worker_may_call_a_new_library_while_its_master_holds_the_loader():
    """With two runtimes loaded, the recorder must tell which one that library has."""
    region = "#pragma omp parallel num_threads(2)\n"
    inner = build("int sum; void add(void) {\n#pragma omp critical\nsum++; sum += 0; }", "gcc",
                  ["-shared", "-fPIC"], "inner")
    outer = build("void add(void); int omp_get_thread_num(void);\n"
                  f"__attribute__((constructor)) static void start(void) {{\n{region}"
                  "if (omp_get_thread_num()) add(); }", "gcc", [*SHARED, inner, "-Wl,-z,now"],
                  "outer")
    other = build(f"volatile int sink; void work(void) {{\n{region}sink = 1; }}", "clang", SHARED,
                  "other")
    run("record", sys.executable, "-c",
        f"import ctypes; ctypes.CDLL('{other}').work(); ctypes.CDLL('{outer}')")
    assert stats_of()["parallel_regions"] == 2


def test_children_number_their_folders_without_gaps():
    run("record", build("""#include <sys/wait.h>
#include <unistd.h>
int main(void) {
for (int i = 0; i < 40; i++)
if (fork() == 0) {
#pragma omp barrier
_exit(0); } else if (i % 4 == 0) wait(0);
while (wait(0) > 0) {} }""", "gcc"))
    assert set(os.listdir("trace")) == {"program", *(f"program.{i}" for i in range(2, 42))}
    assert "OTTER_GRAPH::PLAIN" in pathlib.Path("trace/program.41/trace.otf2").read_text("latin-1")


def test_messages_are_kept_when_a_handle_changes_or_a_receive_has_too_little_room():
    (HERE / "odd.c").write_text("""#include <mpi.h>
static char data[1 << 18], room[6 << 18];
int main(void) { int rank, index, count, failed = 0; MPI_Request requests[2];
MPI_Comm all = (MPI_Init(0, 0), MPI_COMM_WORLD);
MPI_Comm_rank(all, &rank); MPI_Comm_set_errhandler(all, MPI_ERRORS_RETURN);
if (rank == 0) {
MPI_Buffer_attach(room, sizeof room);
MPI_Bsend_init(data, sizeof data, MPI_CHAR, 1, 0, all, requests);
for (int i = 0; i < 4; i++) { MPI_Start(requests); MPI_Wait(requests, MPI_STATUS_IGNORE); }
MPI_Request_free(requests);
for (int i = 0; i < 7; i++) MPI_Send(data, 8, MPI_CHAR, 1, 1, all);
}
MPI_Barrier(all);
if (rank == 1) {
for (int i = 0; i < 4; i++) MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, all, MPI_STATUS_IGNORE);
#define POST(i, size) MPI_Irecv(data + 8 * i, size, MPI_CHAR, 0, 1, all, requests + i);
failed += !!MPI_Recv(data, 2, MPI_CHAR, 0, 1, all, MPI_STATUS_IGNORE);
POST(0, 2) failed += !!MPI_Wait(requests, MPI_STATUS_IGNORE);
POST(0, 2) failed += !!MPI_Waitany(1, requests, &index, MPI_STATUS_IGNORE);
POST(0, 2) failed += !!MPI_Waitsome(1, requests, &count, &index, MPI_STATUSES_IGNORE);
POST(0, 8) POST(1, 2) failed += !!MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
MPI_Recv(data, 8, MPI_CHAR, 0, 1, all, MPI_STATUS_IGNORE);
}
MPI_Finalize();
return rank == 1 && failed != 5; }""")
    ranks.record(2, ranks.build("odd.c"))
    assert stats_of()["messages"] == 11


def test_a_fork_waits_until_the_recorder_has_let_go_of_the_loader():
    """glibc would leave the child its list of modules locked for good."""
    run("record", build("""#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>
typedef int visit(struct dl_phdr_info *, size_t, void *);
static __thread int dawdles;
static sem_t is_inside;
static int dawdle(struct dl_phdr_info *info, size_t size, void *data) {
dawdles = 0; sem_post(&is_inside); usleep(20000); return 1; }
int dl_iterate_phdr(visit *each, void *data) {
static int (*next)(visit *, void *);
if (!next) next = dlsym(RTLD_NEXT, "dl_iterate_phdr");
if (dawdles) next(dawdle, 0);
return next(each, data); }
static void *body(void *slow) { dawdles = !!slow;
#pragma omp taskwait
return 0; }
int main(void) { pthread_t thread; int status;
sem_init(&is_inside, 0, 0); pthread_create(&thread, 0, body, &thread); sem_wait(&is_inside);
if (!fork()) { body(0); _exit(0); }
wait(&status); pthread_join(thread, 0); return status != 0; }""", "gcc", ["-g", "-rdynamic"]))
    assert stats_of()["taskwaits"] == 2
