"""The place of a call of libc is the user's own line, which the recorder finds on the stack."""
import itertools
import pathlib
import re
import shutil
import subprocess

import pytest

from recording import PROGRAMS, build, marked, printed, stats_of
from tool import IS_SANITIZED, run

SOURCE = PROGRAMS / "stacks.cc"
KINDS = {"CREATE": ["create"], "RECURSIVE_CREATE": ["create"], "JOIN": ["join"], "LOCK": ["lock"],
         "NOTIFY": ["signal"], "SET": ["signal"], "WAIT": ["wait"], "GET": ["wait"],
         "ASYNC": ["create", "join"]}


def calls(trace="trace"):
    """Of each site: its kind, function, file and line."""
    found = re.findall(r'^REGION .*? Name: "([a-z ]+): .*? Descr\.: "(.*?)" <.*? File: "(.*?)" <'
                       r'.*? Begin: (\d+)', printed("-G", trace=trace), re.MULTILINE)
    return [(kind, function, file, int(line)) for kind, function, file, line in found]


def record_until_all_have_waited(program, is_complete):
    """A lock or a future that is free leaves no stack, which a busy machine can bring about."""
    for rounds in 2, 8, 32, 128:
        shutil.rmtree("trace", ignore_errors=True)
        run("record", program, rounds)
        if is_complete(found := calls()):
            break
    return found


@pytest.mark.parametrize("compiler, level", itertools.product(
    ["g++"] if IS_SANITIZED else ["g++", "clang++"], ["-O0", "-O2"]))
def test_a_call_through_the_cxx_library_has_the_users_line(compiler, level):
    program = build(SOURCE, compiler, ["-g", level, "-fomit-frame-pointer", "-w"])
    marks = dict(KINDS)
    if (compiler, level) == ("clang++", "-O2"):
        # clang leaves no trace of a tail call of another module's method.
        marks["CALLER"] = marks.pop("JOIN")
    expected = {(kind, str(SOURCE), marked(SOURCE, mark)[0])
                for mark, kinds in marks.items() for kind in kinds}

    def lines(found):
        return {(kind, file, line) for kind, _, file, line in found}
    found = record_until_all_have_waited(program, lambda found: expected <= lines(found))
    assert expected <= lines(found)
    assert {each for each in lines(found) if each[0] in ("create", "join", "wait")} <= expected
    assert not any(file.startswith("/usr/") for _, _, file, _ in found)
    assert {function for kind, function, _, _ in found if kind == "create"} == {
        "descend", "wait_in_every_way"}
    recursive = f"stacks.cc:{marked(SOURCE, 'RECURSIVE_CREATE')[0]}"
    assert [row["count"] for row in stats_of()["constructs"] if recursive in row["name"]] == [55]


def test_without_lines_a_place_is_the_users_symbol_and_without_that_an_offset():
    program = build(SOURCE, "g++", ["-O0", "-w"])
    run("record", program, 1)
    assert {file for kind, _, file, _ in calls() if kind in ("create", "join")} == {
        "descend", "wait_in_every_way", "join_last"}
    subprocess.run(["strip", program], check=True)
    run("record", "-o", "stripped", program, 1)
    assert all(re.fullmatch(r"program\+0x[0-9a-f]+", file) for _, _, file, _ in calls("stripped"))


def test_a_compilers_headers_are_not_the_users_wherever_it_lies():
    headers = pathlib.Path("spack/gcc-14.1.0-abc/include/c++/14.1.0")
    headers.mkdir(parents=True)
    (headers / "post.h").write_text("""#include <semaphore.h>
static inline __attribute__((always_inline)) void post(sem_t *s) { sem_post(s); }""")
    run("record", build("""#include "post.h"
#include <pthread.h>
static sem_t s;
static void *body(void *unused) {
post(&s);
return unused; }
int main(void) { pthread_t t; sem_init(&s, 0, 0); pthread_create(&t, 0, body, 0); sem_wait(&s);
return pthread_join(t, 0); }""", "gcc", ["-g", "-O2", f"-I{headers.resolve()}"]))
    assert [(function, line) for kind, function, _, line in calls() if kind == "post"] == [
        ("body", 5)]


def test_ever_new_stacks_make_a_bounded_number_of_sites_and_keep_their_place():
    """As in an interpreter: the path to the call spells a number."""
    steps = "".join(f"void step{i}(unsigned n) {{ next(n); sink = {i}; }}\n" for i in range(16))
    run("record", build(f"""#include <pthread.h>
#include <semaphore.h>
static sem_t s;
static volatile int sink;
static void post(void) {{ sem_post(&s); }}
extern void (*steps[])(unsigned);
#define next(n) if (n) steps[n % 16](n / 16); else post()
{steps}void (*steps[])(unsigned) = {{{", ".join(f"step{i}" for i in range(16))}}};
static void *body(void *unused) {{ for (unsigned n = 0; n < 65536; n++) next(n); return unused; }}
int main(void) {{ pthread_t t; sem_init(&s, 0, 0); pthread_create(&t, 0, body, 0);
return pthread_join(t, 0); }}""", "gcc", ["-g", "-O0"]))
    posts = [(function, line) for kind, function, _, line in calls() if kind == "post"]
    assert 100 < len(posts) < 3000 and set(posts) == {("post", 5)}


def test_a_library_that_is_loaded_again_and_again_keeps_its_sites():
    for name, blank_lines in ("first", ""), ("second", "\n"):
        build(f"#include <semaphore.h>\n{blank_lines}"
              "int post(sem_t *s) { return 1 + sem_post(s); }\n", "gcc",
              ["-g", "-O2", "-shared", "-fPIC"], name)
    run("record", build("""#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
static sem_t s;
static void *body(void *unused) { for (int i = 0; i < 200; i++) {
void *library = dlopen(i % 2 ? "./first" : "./second", RTLD_NOW);
((int (*)(sem_t *))dlsym(library, "post"))(&s); dlclose(library); } return unused; }
int main(void) { pthread_t t; sem_init(&s, 0, 0); pthread_create(&t, 0, body, 0);
return pthread_join(t, 0); }""", "gcc"))
    posts = [(pathlib.Path(file).name, line) for kind, _, file, line in calls() if kind == "post"]
    assert set(posts) == {("first.c", 2), ("second.c", 3)} and len(posts) < 20


def test_a_shell_copies_no_module_of_the_system():
    done = run("record", "sh", "-c", "/bin/true; ls -a trace trace/*/journal; :")
    assert "sites" in done.stdout and "module-" not in done.stdout
