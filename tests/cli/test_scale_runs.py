"""scale runs real programs. Their times depend on the machine, so only bounds are asserted."""
import json
import os
import pathlib
import subprocess

import ranks
from recording import PROGRAMS, build, with_both_compilers
from tool import COMMAND, children_of, run, wait_until

MS = 1_000_000
NAP = ("-I", str(PROGRAMS / "planted"), "-g", "-O2")
ECHO = ["sh", "-c", 'echo "$OMP_NUM_THREADS $0 $(cat)"; echo oops >&2']


def scale(*arguments, **options):
    done = run("scale", "--json", *arguments, **options)
    return json.loads(done.stdout), done.stderr


def logs():
    return {str(log.parent): log.read_text().split("\n")[0]
            for log in pathlib.Path().rglob("output.log")}


def test_the_count_goes_into_the_environment_and_the_output_into_a_log():
    answer, told = scale("--threads", "2,1", "--", *ECHO, "x", input="typed")
    assert logs() == {"runs/threads-1": "1 x ", "runs/threads-2": "2 x "}
    assert "run 2 of 2, on 2 threads" in told and "oops" not in told
    assert [each["cores"] for each in answer["runs"]] == [1, 2]
    assert "ignores OMP_NUM_THREADS" in answer["warnings"][0]


def test_braces_take_the_count_and_earlier_runs_are_left_alone():
    command = ["--threads", "1,2", "-d", "deep/down", "--", *ECHO]
    scale(*command, "old{}")
    answer, _ = scale("--repeat", "2", *command, "-j{}-{}")
    assert logs() == {f"deep/down/threads-{count}{ending}": f"3 {word} " for count in (1, 2)
                      for ending, word in [("", f"old{count}"), (".2", f"-j{count}-{count}"),
                                           (".3", f"-j{count}-{count}")]}
    assert sorted(each["path"][-3:] for size in answer["runs"] for each in size["repeats"]) == \
        ["1.2", "1.3", "2.2", "2.3"]


def test_a_failed_run_stops_it_with_the_programs_error():
    done = run("scale", "--threads", "1,2,4", "--", "sh", "-c",
               "[ {} = 1 ] || { echo no such mesh >&2; exit 7; }", status=7)
    assert "\nno such mesh\n" in done.stderr and "on 2 threads exited with 7" in done.stderr
    assert done.stdout == "" and set(logs()) == {"runs/threads-1", "runs/threads-2"}
    assert "Killed" in run("scale", "--threads", "1,2", "--", "sh", "-c", "kill -9 $$",
                           status=137).stderr
    assert "cannot run ./absent" in run("scale", "--threads", "1,2", "--", "./absent",
                                        status=127).stderr


def test_the_program_ends_when_scale_is_killed():
    with subprocess.Popen([COMMAND, "scale", "--threads", "1,2", "--", "sh", "-c",
                           "echo $$ > pid; exec sleep 100"], stderr=subprocess.DEVNULL) as process:
        pid = wait_until(lambda: os.path.exists("pid") and pathlib.Path("pid").read_text().strip())
        [recorder] = children_of(process)
        process.kill()

    def has_ended(number):
        try:
            return pathlib.Path(f"/proc/{number}/stat").read_text().split()[2] == "Z"
        except OSError:
            return True
    wait_until(lambda: has_ended(pid) and has_ended(recorder))


@with_both_compilers
def test_repeated_work_is_found_and_few_iterations_bound_the_prediction(compiler):
    program = build("""#include "nap.h"
int main(void) {
#pragma omp parallel
    nap_ms(300);
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 4; i++) nap_ms(50);
}""", compiler, NAP)
    answer, _ = scale("--threads", "1,4", "--", program)
    rows = {row["kind"]: row for row in answer["constructs"]}
    assert rows["region"]["work_ns"][1] > 1100 * MS and rows["loop"]["time_ns"][0] > 190 * MS
    assert answer["predicted"][-1]["max_time_ns"] > 330 * MS
    if answer["runs"][1]["load_ns"] + answer["runs"][0]["load_ns"] < 10 * MS:
        assert rows["region"]["place"] in [each["place"] for each in answer["findings"]
                                           if each["kind"] == "work-inflation"]
    assert scale("runs")[0] == answer


def test_too_few_cores_are_said_and_no_line_is_blamed():
    program = build("""int main(void) {
#pragma omp parallel for
    for (int i = 0; i < 8; i++) for (volatile int j = 0; j < 40000000; j++) {}
}""", "gcc")
    answer, told = scale("--threads", "1,8", "--", program,
                         prefix=["taskset", "-c", str(min(os.sched_getaffinity(0)))])
    assert "8 threads are more than the 1 core" in told
    assert any("too loaded" in warning for warning in answer["warnings"])
    lost = answer["runs"][1]["lost"]
    assert max(lost, key=lost.get) == "preempted"
    assert abs(sum(lost.values()) + answer["runs"][1]["efficiency"] - 1) < 1e-6
    assert "work-inflation" not in [each["kind"] for each in answer["findings"]]


def test_ranks_are_counted_through_a_launcher():
    pathlib.Path("ranks.c").write_text("""#include <mpi.h>
#include "nap.h"
int main(void) {
    MPI_Init(0, 0);
    nap_ms(30);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}""")
    answer, _ = scale("--threads", "1,2", "--weak", "--", "mpirun.openmpi", "-n", "{}",
                      ranks.build("ranks.c", *NAP), env={**os.environ, **ranks.SETTINGS})
    assert [(each["processes"], each["cores"]) for each in answer["runs"]] == [(1, 1), (2, 2)]
    assert all(each["set_up_ns"] > 0 for each in answer["runs"])
    assert "code before ranks.c:6" in [row["name"] for row in answer["constructs"]]
