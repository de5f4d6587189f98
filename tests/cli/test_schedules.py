"""The cure for an uneven loop fits its schedule."""
import os

import pytest

from recording import build, stats_of, with_both_compilers
from tool import run

LOOP = """#include <unistd.h>
int main(int argc, char **argv) {{
#pragma omp parallel
{{
{before}
#pragma omp for schedule({schedule})
for ({type} i = 0; i < 80 * argc; i++) usleep(1000 * ({ms}));
}}
}}
"""
ONE_LONG = "i ? 1 : 400"
FIRST_LONG = "i < 20 ? 10 : 2"


def message_for(compiler, schedule, ms, type="int", before="usleep(0);"):
    run("record", build(LOOP.format(**locals()), compiler),
        env={**os.environ, "OMP_NUM_THREADS": "4", "OMP_SCHEDULE": "dynamic,20"})
    return next(each["message"] for each in stats_of("trace", "--threads", "4")["findings"]
                if each["kind"] == "loop-imbalance")


@with_both_compilers
@pytest.mark.parametrize("before", ["", "usleep(0);"])
def test_a_dynamic_loop_is_not_told_to_be_dynamic(compiler, before):
    message = message_for(compiler, "dynamic", ONE_LONG, before=before)
    assert "Split the longest iterations" in message and "dynamic" not in message


@with_both_compilers
@pytest.mark.parametrize("schedule, type", [
    ("dynamic, 20", "int"), ("monotonic: dynamic, 20", "unsigned long long"), ("runtime", "long")])
def test_too_few_chunks_need_a_smaller_size(compiler, schedule, type):
    message = message_for(compiler, schedule, FIRST_LONG, type)
    assert "only 4 chunks of 20 iterations for 4 threads. Use a smaller chunk size" in message
    assert "dynamic" not in message


def test_a_static_loop_is_told_to_be_dynamic():
    assert "Use schedule(dynamic), or" in message_for("clang", "static", FIRST_LONG)


def test_a_guided_loop_is_told_of_its_first_chunks():
    assert "guided makes the first chunks large" in message_for("gcc", "guided", FIRST_LONG)


def test_a_combined_loop_of_gcc_has_its_chunks():
    run("record", build("""#include <unistd.h>
int main(void) {
#pragma omp parallel for schedule(dynamic, 20) num_threads(4)
for (int i = 0; i < 160; i += 2) usleep(i < 40 ? 10000 : 2000);
}""", "gcc"))
    assert any("only 4 chunks of 20 iterations" in each["message"]
               for each in stats_of("trace", "--threads", "4")["findings"])
