"""What scale makes of traces that exist. Their times are exact, in milliseconds."""
import csv
import html.parser
import io
import json
import pathlib
import shutil
import xml.etree.ElementTree

import pytest

from stack_archives import write_samples
from threaded_archives import MS, process
from tool import EXAMPLE, TRACES, run

LOOP = ("work@p.c:20",)


def team(count, lengths, serial=0, stack=None, folder=None, line=1, period=2, **options):
    """A serial start, and then pthreads that work so long. scale has asked for `count`."""
    folder = folder or f"runs/{count}"
    lengths = lengths if isinstance(lengths, list) else [lengths] * count
    end = serial + max(lengths)
    with process(0, end, run=folder, CORES="64", **options) as main:
        threads = [main.create(serial, line) for _ in lengths]
        for thread, length in zip(threads, lengths):
            for begin, share, frames in stack or []:
                thread.compute(serial + begin * length, serial + (begin + share) * length, *frames,
                               period=period)
            thread.end(serial + length)
        for thread in threads:
            main.join(serial if thread is threads[0] else end, end, thread, line + 1)
    pathlib.Path(folder, "scale.txt").write_text(f"cores {count}\ndone 1\n")
    return folder


def scale(*arguments):
    return json.loads(run("scale", "--json", *arguments).stdout)


def amdahl():
    return [team(count, 800 / count, serial=100) for count in (4, 1, 2)]


def predicted(answer, cores):
    [row] = [row for row in answer["predicted"] if row["cores"] == cores]
    return row


def kinds(answer):
    return [finding["kind"] for finding in answer["findings"]]


def losses(answer):
    return {key: round(share, 3) for key, share in answer["runs"][-1]["lost"].items()
            if abs(share) > 0.001}


def test_a_serial_start_is_measured_named_and_foretold():
    answer = scale(*amdahl())
    assert [(each["path"], each["cores"], each["threads"], each["elapsed_ns"] / MS,
             each["work_ns"] / MS, each["speedup"], each["efficiency"])
            for each in answer["runs"]] == [("runs/1", 1, 2, 900, 900, 1, 1),
                                            ("runs/2", 2, 3, 500, 900, 1.8, 0.9),
                                            ("runs/4", 4, 5, 300, 900, 3, 0.75)]
    assert losses(answer) == {"serial": 0.25}
    assert [(row["kind"], row["time_ns"], row["lost_ns"], row["scales_to"])
            for row in answer["constructs"]] == [
        ("code", [100 * MS] * 3, 75 * MS, 1), ("threads", [800 * MS, 400 * MS, 200 * MS], 0, 4)]
    assert kinds(answer) == ["serial-stretch"] and answer["warnings"] == []
    assert [row["cores"] for row in answer["predicted"]] == [1, 2, 4, 8, 16, 32, 64]
    row = predicted(answer, 32)
    assert row["speedup"] == pytest.approx(900 / 125, rel=0.01)
    assert row["min_speedup"] < row["speedup"] < row["max_speedup"]
    assert predicted(answer, 4)["time_ns"] == 300 * MS


def test_predictions_reach_sixteen_times_the_largest_run():
    answer = scale(team(3, 400), team(12, 100))
    assert [row["cores"] for row in answer["predicted"]] == [4, 8, 16, 32, 64, 128]
    assert [predicted(answer, cores)["speedup"] for cores in (8, 128)] == \
        pytest.approx([8 / 3, 128 / 3], rel=0.01)


def test_threads_that_end_early_are_imbalance():
    answer = scale(team(1, 800), team(2, [500, 300]))
    assert losses(answer) == {"imbalance": 0.2} and "work-inflation" not in kinds(answer)


def test_a_lock_that_is_not_yet_full_limits_the_prediction():
    for count in (1, 2, 4):
        end = 960 / count + 10 * (count - 1)
        with process(0, end, run=f"runs/{count}") as main:
            threads = [main.create(0) for _ in range(count)]
            for number, thread in enumerate(threads):
                start = 10 * number
                thread.lock(0, start, start + 10)
                for time in range(start + 80, start + 960 // count, 80):
                    thread.lock(time, time, time + 10)
                thread.end(start + 960 / count)
            for thread in threads:
                main.join(0 if thread is threads[0] else end, end, thread)
    assert predicted(scale("runs/1", "runs/2", "runs/4"), 64)["time_ns"] >= 120 * MS


def test_ranks_that_wait_for_a_lone_rank_lose_serial_time():
    def ranks(count):
        own = {("main", "solve"): 400 // count}
        return write_samples([{("main", "read"): 100}, own], *[[{}, own]] * (count - 1),
                             folder=f"ranks-{count}")
    answer = scale(*map(ranks, (1, 2, 4)))
    assert [each["processes"] for each in answer["runs"]] == [1, 2, 4]
    assert losses(answer) == {"serial": 0.375}
    assert predicted(answer, 32)["time_ns"] == pytest.approx(112.5 * MS, rel=0.02)
    [call] = [row for row in answer["constructs"] if row["kind"] == "call"]
    assert (call["name"], call["time_ns"]) == ("MPI_Barrier", [0, 50 * MS, 75 * MS])
    first = answer["functions"][0]
    assert (first["name"], first["self_ns"], first["scales_to"]) == ("read", [100 * MS] * 3, 1)


@pytest.mark.parametrize("on_two, frames, words", [
    (900, LOOP, "a guess is that they write to one cache line"),
    (900, (*LOOP, "libc.so.6!rand", "libc.so.6!random"), "goes to rand, so the threads probably"),
    (900, (*LOOP, "(kernel)"), "goes to the kernel"),
    (400, LOOP, "every thread probably does the same work"),
    (300, LOOP, "a guess is memory")])
def test_grown_work_is_found_at_its_line_with_its_likely_cause(on_two, frames, words):
    """Line 10 is the hottest in the small run, but does not grow."""
    def stack(count, length):
        share = 240 / count / length
        return [(0, share, ("work@p.c:10",)), (share, 1 - share, frames)]
    answer = scale(team(1, 400, stack=stack(1, 400)), team(2, on_two, stack=stack(2, on_two)))
    [found] = answer["findings"]
    assert (found["kind"], found["place"]) == ("work-inflation", "p.c:20")
    assert found["gain_ns"] == pytest.approx((on_two - 200) * MS, rel=0.01)
    assert words in found["message"]
    assert losses(answer) == {"grown_work": round(1 - 200 / on_two, 3)}


@pytest.mark.parametrize("length, sampled", [(64, 1), (128, 0.625)])
def test_the_only_line_of_a_construct_is_named_though_its_samples_are_few(length, sampled):
    [found] = scale(team(1, 88, stack=[(0, 1, LOOP)], period=4),
                    team(2, length, stack=[(0, sampled, LOOP)], period=4))["findings"]
    assert (found["kind"], found["place"]) == ("work-inflation", "p.c:20")


def test_without_samples_grown_work_is_at_its_construct():
    [found] = scale(team(1, 400, line=7), team(4, 400, line=7))["findings"]
    assert (found["kind"], found["place"], found["gain_ns"]) == \
        ("work-inflation", "p.c:7", 300 * MS)


def test_work_that_only_moves_into_threads_has_not_grown():
    with process(0, 800, run="alone"):
        pass
    assert kinds(scale("alone", team(4, 200))) == []


def repeats(count, *lengths):
    return [team(count, length, folder=f"runs/{count}-{length}") for length in lengths]


def test_repeats_give_the_median_and_noise_is_no_finding():
    noisy = scale(*repeats(1, 400, 380, 560), *repeats(2, 200, 270, 290))
    assert [(each["path"], len(each["repeats"])) for each in noisy["runs"]] == \
        [("runs/1-400", 3), ("runs/2-270", 3)]
    assert noisy["runs"][0]["spread"] == 0.45 and "differ by 45%" in noisy["warnings"][0]
    assert kinds(noisy) == [] and any("within the spread" in note for note in noisy["notes"])


def test_a_small_growth_needs_repeats():
    small, large = repeats(1, 400, 401, 402), repeats(2, 235, 236, 237)
    once = scale(small[0], large[0])
    assert kinds(once) == [] and any("may be noise" in note for note in once["notes"])
    assert kinds(scale(*small, *large)) == ["work-inflation"]


def test_the_recorders_share_is_given_and_not_blamed_on_the_program():
    paths = [team(1, 400), team(2, 320)]
    for path, count, alone in zip(paths, (1, 2), (380, 190)):
        pathlib.Path(path, "scale.txt").write_text(
            f"cores {count}\ndone 1\nunrecorded_ns {alone * MS}\n")
    answer = scale(*paths)
    [warning] = answer["warnings"]
    assert "41% of the run on 2 cores" in warning and "speed-up on 2 cores is 2.00" in warning
    assert kinds(answer) == []


def test_weak_scaling_expects_the_work_to_grow():
    paths = [team(count, 400, serial=100) for count in (1, 2, 4)]
    answer = scale(*paths, "--weak")
    assert [(each["speedup"], each["efficiency"]) for each in answer["runs"]] == \
        [(1, 1), (2, 1), (4, 1)]
    assert losses(answer) == {} and "work-inflation" not in kinds(answer)
    assert predicted(answer, 64)["time_ns"] == pytest.approx(500 * MS, rel=0.01)
    assert "work-inflation" in kinds(scale(*paths))
    assert "work-inflation" in kinds(scale(paths[0], team(8, 800, serial=100), "--weak"))


@pytest.mark.parametrize("least, status", [("0.7", 0), ("75%", 0), ("76", 1), ("0.8", 1)])
def test_the_gate_for_efficiency(least, status):
    done = run("scale", *amdahl(), "--min-efficiency", least, status=status)
    assert "3.00 times as fast" in done.stdout
    assert ("the efficiency on 4 cores is 75%" in done.stderr) == bool(status)


def test_what_cannot_be_compared_is_refused():
    def refusal(*traces, status=2):
        done = run("scale", *traces, status=status)
        assert done.stdout == ""
        return done.stderr
    one = team(1, 400)
    assert "two sizes" in refusal(one)
    assert "two sizes" in refusal(one, *repeats(1, 410))
    assert "different lines" in refusal(one, team(2, 200, line=30))
    assert "one ran program, and the other sorter" in refusal(
        one, team(3, 200, line=30, command="sorter"))
    assert "not runs of one program" in refusal(one, TRACES / "scorep-9.0-ompt-timed")
    assert "not runs of one program" in refusal(EXAMPLE, TRACES / "otter-2021-untied")
    shutil.copytree(team(4, 100), "cut")
    next(pathlib.Path("cut").rglob("1.evt")).write_bytes(b"")
    assert "cut" in refusal(one, "cut", status=1)


def test_a_renamed_build_is_the_same_program():
    answer = scale(team(1, 400, command="bt.1"), team(4, 100, command="bt.4"))
    assert answer["runs"][1]["speedup"] == 4


def test_a_folder_of_runs_may_hold_logs_and_failed_runs():
    paths = amdahl()
    pathlib.Path(team(8, 1), "scale.txt").write_text("cores 8\ndone 0\n")
    pathlib.Path("runs/slurm-1.out").write_text("done\n")
    for operands in (["runs"], sorted(pathlib.Path("runs").iterdir()), ["runs", paths[0]]):
        done = run("scale", "--json", *operands)
        assert [len(each["repeats"]) for each in json.loads(done.stdout)["runs"]] == [1, 1, 1]
        assert "runs/8 is left out" in done.stderr


def test_the_tables_for_spreadsheets():
    paths = [team(count, 400 / count, serial=100, stack=[(0, 1, ("=cmd@p.c:20",))])
             for count in (1, 4)]

    def table(option):
        return list(csv.DictReader(io.StringIO(run("scale", *paths, option).stdout)))
    assert [(row["cores"], row["speedup"], row["lost_serial"]) for row in table("--csv")] == \
        [("1", "1.0000", "0.0000"), ("4", "2.5000", "0.3750")]
    assert [int(row["time_ns"]) / MS for row in table("--csv=constructs")] == [100, 100, 400, 100]
    assert [row["name"] for row in table("--csv=functions")] == ["'=cmd"] * 2
    assert table("--csv=predicted")[-1]["cores"] == "64"


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_plots_show_the_measured_and_the_predicted_and_keep_names_as_text():
    name = "<img src=x>&\x1b[31m"
    paths = [team(count, 800 / count, serial=100, stack=[(0, 1, (f"{name}@p.c:20",))])
             for count in (1, 2, 4)]
    assert "\x1b" not in run("scale", *paths, "-o", "plots.svg").stdout
    picture = xml.etree.ElementTree.parse("plots.svg")
    titles = [each.text for each in picture.findall(".//{*}title")]
    assert {"measured, on 4: 3", "threads p.c:1, on 2: 400 ms", "serial time: 25%"} <= set(titles)
    assert any(title.startswith("predicted, on 32: 7.2 (") for title in titles)
    assert picture.findall(".//{*}polygon[@class='range']")
    run("scale", *paths, "-o", "plots.html")
    page = Page(pathlib.Path("plots.html").read_text())
    assert page.tags.count("svg") == 4 and not {"img", "script"} & set(page.tags)
    assert any(text.startswith("<img src=x>&") for text in page.texts)
    assert any("one thread works alone" in text for text in page.texts)


@pytest.mark.parametrize("arguments, words", [
    ([], "no trace given"),
    (["--threads", "2", "--", "true"], "two counts"),
    (["--threads", "1,0", "--", "true"], "--threads"),
    (["--threads", "2,2", "--", "true"], "twice"),
    (["--threads", "1,2"], "no program"),
    (["--threads", "1,2", "true", "--json"], "-- before the program"),
    (["--threads", "1,2", "-o", "plots.png", "--", "true"], ".html or .svg"),
    (["--threads", "1,2", "-o", "nowhere/plots.svg", "--", "true"], "cannot write"),
    (["--", "/bin/true"], "give the counts"),
    (["--repeat", "3", EXAMPLE], "--threads"),
    (["--json", "--csv", EXAMPLE], "not both")])
def test_wrong_usage_runs_nothing(arguments, words):
    assert words in run("scale", *arguments, status=2).stderr
    assert list(pathlib.Path().iterdir()) == []
