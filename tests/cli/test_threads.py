"""-j changes how many threads work, and nothing else."""
import pathlib
import subprocess

import pytest
from tool import COMMAND, IS_SANITIZED, SANITIZERS, TRACES, children_of, generate, run, wait_until


def same_with_any_threads(*arguments):
    one, many = (subprocess.run([COMMAND, *arguments, "-j", jobs], capture_output=True, timeout=120)
                 for jobs in ("1", "6"))
    assert one.returncode in (0, 1) and one.stdout + one.stderr
    assert (many.returncode, many.stderr, many.stdout) == (one.returncode, one.stderr, one.stdout)
    return one.stdout.decode()


@pytest.mark.parametrize("trace", sorted(TRACES.iterdir()), ids=lambda path: path.name)
def test_real_traces_give_the_same_bytes(trace):
    same_with_any_threads("validate", "-v", trace)
    same_with_any_threads(trace, "--recover")


@pytest.mark.skipif(IS_SANITIZED, reason="it is slow, and ThreadSanitizer runs it")
@pytest.mark.parametrize("command", ["-Tdot", "-Tgraphml", "-Tsvg", "-Thtml", "stats --json"])
def test_a_large_graph_gives_the_same_bytes(command):
    text = same_with_any_threads(*command.split(), generate("recursion", 70000))
    assert len(text) > 1000 and '"svg": null' not in text


def test_diff_takes_jobs():
    trace = TRACES / "scorep-8.4-ompt-mpi-tasks"
    assert "same" in same_with_any_threads("diff", trace, trace)


def test_faults_of_many_locations_come_in_their_order():
    trace = generate("threads", 1300)
    for location in (1290, 700, 300, 5):
        (trace / "trace" / f"{location}.evt").unlink()
    said = same_with_any_threads("validate", trace)
    assert "4 parts" in said and "1290.evt" not in said
    assert said.index("/5.evt") < said.index("/300.evt") < said.index("/700.evt")


def test_many_threads_make_do_with_few_descriptors():
    done = run("validate", generate("threads", 300), "-j", "64", prefix=["prlimit", "--nofile=20"])
    assert "299 tasks" in done.stdout


@pytest.mark.skipif(SANITIZERS == "thread", reason="it adds threads of its own")
@pytest.mark.parametrize("jobs", [1, 3])
def test_jobs_is_the_number_of_threads(jobs):
    """A pipe that is not read holds the writing threads where they can be counted."""
    trace = generate("fan", 20000)
    with subprocess.Popen([COMMAND, trace, "-j", str(jobs)], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as process:
        process.stdout.read(10000)
        threads = pathlib.Path(f"/proc/{children_of(process)[0]}/task")
        assert wait_until(lambda: len(list(threads.iterdir())) == jobs)
        process.stdout.read()
    assert process.returncode == 0


@pytest.mark.skipif(SANITIZERS != "none", reason="sanitizers reserve terabytes")
def test_threads_take_little_of_a_memory_limit():
    limits = f"env OPENBLAS_NUM_THREADS=1 prlimit --as={400 << 20} --stack={16 << 20}".split()
    done = run("validate", generate("threads", 3000), "-j", "32", prefix=limits)
    assert "2,999 tasks" in done.stdout
