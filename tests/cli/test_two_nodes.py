"""A job on two nodes, each with a host name and a clock of its own, and MPI over TCP between."""
import json
import re
import subprocess

import pytest

import ranks
from recording import PROGRAMS, caveats_of, printed, stats_of, warnings_of
from tool import COMMAND, HERE, PROJECT, wait_until

CLUSTER = str(PROJECT / "tests" / "cli" / "two-nodes")
MPIRUN = ["mpirun.openmpi", "-H", "node-a:2,node-b:2", "-n", "4"]
RECORD = [COMMAND, "record", "-o", "trace", "--"]
ANALYSER = ["env", "LSAN_OPTIONS=detect_leaks=0", f"{COMMAND}-mpi"]  # the leaks are MPI's own
HOSTS = ["node-a", "node-a", "node-b", "node-b"]
NS_AHEAD_ON_B = (90000 - 3600) * 10**9


@pytest.fixture(autouse=True)
def cluster(monkeypatch):
    tried = subprocess.run([CLUSTER, "true"], capture_output=True, text=True, timeout=120)
    if re.search("not permitted|denied|not supported|unshare failed|Unknown device", tried.stderr):
        pytest.skip(f"the kernel refuses two nodes: {tried.stderr.strip()}")
    assert tried.returncode == 0, tried.stderr
    for name, value in {**ranks.SETTINGS, "OMPI_MCA_plm_rsh_agent": CLUSTER,
                        "OMPI_MCA_btl": "self,vader,tcp",
                        "OMPI_MCA_oob_tcp_if_include": "cable"}.items():
        monkeypatch.setenv(name, value)


def on_cluster(*command, status=0):
    done = subprocess.run([CLUSTER, *command], capture_output=True, text=True, timeout=120,
                          stdin=subprocess.DEVNULL)
    assert done.returncode == status, f"{done.stdout}{done.stderr}"
    return done


def host_and_start(rank):
    [folder] = HERE.glob(f"trace/*-rank{rank}")
    definitions = printed("-G", trace=folder)
    return (re.search(r'^SYSTEM_TREE_NODE .*? Name: "(.*?)"', definitions, re.M)[1],
            int(re.search(r"Global Offset: (\d+)", definitions)[1]))


def test_a_job_is_recorded_put_on_one_time_axis_and_analysed_there():
    on_cluster(*MPIRUN, *RECORD, ranks.build(PROGRAMS / "sleeping_ranks.c"))
    stats = stats_of()
    assert (stats["messages"], caveats_of(stats), warnings_of()) == (19, [], set())
    hosts, starts = zip(*map(host_and_start, range(4)))
    assert list(hosts) == HOSTS and stats["clocks"]["basis"] == "fitted"
    errors = [process["start_ns"] - start + NS_AHEAD_ON_B * (host == "node-b")
              for process, host, start in zip(stats["processes"], hosts, starts)]
    assert max(errors) - min(errors) <= stats["clocks"]["uncertainty_ns"] < 10**9
    assert json.loads(on_cluster(*MPIRUN, *ANALYSER, "stats", "--json", "trace").stdout) == stats


def test_a_hung_job_dies_with_its_nodes_and_is_finished_by_analysers():
    program = ranks.build(PROGRAMS / "hanging_ranks.c")
    job = subprocess.Popen([CLUSTER, *MPIRUN[:-1], "3", *RECORD, program, "sends"],
                           stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)

    def stops():
        done = subprocess.run([COMMAND, "stats", "--json", "trace"], capture_output=True)
        return [(awaited["kind"], awaited["peer"]) for each in
                json.loads(done.stdout or "{}").get("unfinished", [])
                for awaited in each.get("awaits", []) if "peer" in awaited]

    ring = [("send", 1), ("send", 2), ("send", 0)]
    try:
        wait_until(lambda: stops() == ring)
    finally:
        job.kill()
        job.communicate()
    # From a third host, the ranks may still run for all that can be seen.
    assert stops() == ring and len(list(HERE.glob("trace/*/journal"))) == 3
    on_cluster(*MPIRUN, *ANALYSER, "record", "--finish", "trace")
    assert not list(HERE.rglob("journal")) and warnings_of() >= {"unfinished-run"}
    stats = json.loads(on_cluster(*MPIRUN, *ANALYSER, "stats", "--json", "trace").stdout)
    assert stops() == ring and stats == stats_of()


def test_record_before_the_launcher_says_that_it_lacks_the_other_nodes():
    said = on_cluster(*RECORD, *MPIRUN, ranks.build(PROGRAMS / "ranks.c"), "comms").stderr
    assert "has only 2 of the job's 4 ranks" in said and "after the launcher" in said
