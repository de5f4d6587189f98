"""A recording names the line and the function of each construct."""
import os
import re
import shutil
import subprocess

import pytest

from recording import PROGRAMS, build, marked, regions, stats_of, with_both_compilers
from tool import HERE, graph_of, nodes, run

PLUGIN = """volatile int sink;
void {name}(void) {{
#pragma omp parallel
#pragma omp single
#pragma omp task
sink = 1;
}}"""

HOST = """#include <dlfcn.h>
int main(int argc, char **argv) {
for (int i = 1; i < argc; i += 2) {
void *library = dlopen(argv[i], RTLD_NOW);
((void (*)(void))dlsym(library, argv[i + 1]))();
dlclose(library);
} }"""


def task_places(trace="trace"):
    return {(os.path.basename(task["construct"]), task.get("function"))
            for task in nodes(graph_of(trace), tasks=1)}


@pytest.mark.parametrize("compiler", ["clang++", "g++"])
def test_optimised_constructs_keep_their_lines(compiler):
    source = PROGRAMS / "places.cc"
    run("record", build(source, compiler))
    wanted = {(found[1], number, function)
              for number, line in enumerate(source.read_text().splitlines(), 1)
              if (found := re.search(r"// ([a-z ]+): (.*)", line)) for function in found[2].split()}
    found = regions()
    if compiler == "g++":
        found |= {(kind, line + off, function) for kind, line, function in found
                  for off in (-2, -1, 1, 2) if kind == "for"}
    assert len(wanted) == 17 and wanted - found == set()
    rows = {row["name"].split("/")[-1]: row["count"] for row in stats_of()["constructs"]}
    assert [rows[f"places.cc:{name}"] for name in (
        "12 in solver::run<int>", "12 in solver::run<double>", "65 in main", "65 in main #2")] == [
            1, 1, 1, 1]
    run("stats", "trace", "--what-if", "places.cc:12=2")
    run("stats", "trace", "--what-if", "places.cc:12 in solver::run<int>=2")


def test_fortran_procedures_have_their_own_names():
    (HERE / "names.f90").write_text("""module solver
integer, volatile :: sink
contains
subroutine sweep()
use omp_lib
integer(omp_lock_kind) :: lock
call omp_init_lock(lock)
call omp_set_lock(lock)
!$omp task
sink = 1
!$omp end task
call omp_unset_lock(lock)
end subroutine
end module
program driver
use solver
!$omp parallel
!$omp task
call sweep()
!$omp end task
!$omp end parallel
end
""")
    run("record", build("names.f90", "gfortran"))
    assert task_places() == {("names.f90:9", "sweep"), ("names.f90:18", "driver")}
    assert ("set lock", 8, "sweep") in regions()


@with_both_compilers
def test_without_lines_a_construct_is_a_function_and_without_symbols_an_offset(compiler):
    program = build(PROGRAMS / "rounds.c", compiler, flags=[])
    run("record", program)
    assert {"main", "main #2"} <= {row["name"] for row in stats_of()["constructs"]}
    run("stats", "trace", "--what-if", "main #2=2")
    subprocess.run(["strip", program], check=True)
    run("record", "-o", "stripped", program)
    constructs = {construct for construct, _ in task_places("stripped")}
    assert len(constructs) == 2 and all(name.startswith("program+0x") for name in constructs)


def test_a_separate_debug_file_is_read():
    program = build(PLUGIN.format(name="work") + "\nint main(void) { work(); }", "gcc")
    for options in (["--only-keep-debug", program, "program.debug"],
                    ["--strip-all", "--add-gnu-debuglink=program.debug", program]):
        subprocess.run(["objcopy", *options], check=True)
    run("record", program)
    assert task_places() == {("program.c:5", "work")}


@with_both_compilers
def test_libraries_that_are_opened_late_and_closed_keep_their_names(compiler):
    arguments = []
    for name in ("first", "other"):
        flags = ["-g", "-O2", "-shared", "-fPIC"]
        arguments += [build(PLUGIN.format(name=name), compiler, flags, name), name]
    run("record", build(HOST, "gcc", ["-fno-openmp"]), *arguments)
    assert task_places() == {("first.c:5", "first"), ("other.c:5", "other")}


def test_lines_are_those_of_the_build_that_ran():
    source = PROGRAMS / "endings.c"
    run("record", build(source, "gcc"), "kill", status=-9, start_new_session=True)
    shutil.copytree("trace", "copy", ignore=shutil.ignore_patterns("module-*"))
    build("\n\n" + source.read_text(), "gcc")
    assert (f"endings.c:{marked(source, 'LAST')[0]}", "main") in task_places()
    assert all(construct.startswith("program+0x") for construct, _ in task_places("copy"))
