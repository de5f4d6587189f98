"""Who sends to whom: --csv=messages, and the report's matrix in Chromium."""
import csv
import io
import json
import os

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

import journals
import ranks
from archives import MS, write_ranks
from browsing import data_of, start_chromium
from tool import COMMAND, EXAMPLE, HERE, TRACES, generate, run


@pytest.fixture(scope="module")
def browser():
    yield from start_chromium()


def write_late_ranks():
    """Rank 1 waits 30 ms for a late sender, and then 20 ms for a late receiver."""
    return write_ranks([[30, ("Send", 1, 1), ("Send", 2, 1), 40, ("Send", 3, 2)],
                        [("Recv", 4, 0), ("Recv", 5, 0), ("Ssend", 6, 2)],
                        [50, ("Recv", 7, 1), 30, ("Recv", 8, 0)]])


def rows_of(trace, *options):
    return list(csv.DictReader(io.StringIO(run("stats", trace, "--csv=messages", *options).stdout)))


def figures_of(trace, *options):
    return [tuple(map(int, list(row.values())[:7])) for row in rows_of(trace, *options)]


def test_each_pair_has_its_count_its_bytes_and_the_waiting_of_either_side():
    assert figures_of(write_late_ranks()) == [(0, 1, 2, 16, 30 * MS, 30 * MS, 0),
                                              (0, 2, 1, 8, 0, 0, 0),
                                              (1, 2, 1, 8, 20 * MS, 0, 20 * MS)]


def test_a_window_has_the_messages_that_are_sent_in_it_and_the_waiting_in_it():
    assert figures_of(write_late_ranks(), "--from", "41ms") == [(0, 2, 1, 8, 0, 0, 0),
                                                                (1, 2, 0, 0, 10 * MS, 0, 10 * MS)]
    assert " in the whole run\nOnly from 41" in run("stats", "trace", "--from", "41ms").stdout


def test_the_pairs_of_a_recording_add_up_to_its_messages():
    trace = TRACES / "record-format-3-mpi"
    stats = json.loads(run("stats", trace, "--json").stdout)
    assert sum(int(row["count"]) for row in rows_of(trace)) == stats["messages"] > 0


def test_waiting_that_the_trace_cannot_tell_is_not_0():
    """The lengths differ, so the match is in doubt."""
    sender, receiver = journals.rank(0, 2), journals.rank(1, 2)
    sender.add(50, "enter", "MPI_Send").add(50, "send", 0, 0, 1, 0, 8).add(50, "leave", 0)
    receiver.add(10, "enter", "MPI_Recv").add(60, "receive", 0, 0, 0, 0, 4).add(60, "leave", 0)
    for number, rank in enumerate([sender, receiver]):
        journals.write([rank], end=70, ending=journals.EXITED, place=(number, 2))
    row, = rows_of("trace")
    assert (row["count"], row["wait_ns"], row["receiver_wait_ns"]) == ("1", "", "")


def test_a_run_without_messages_has_only_the_heading():
    assert run("stats", EXAMPLE, "--csv=messages").stdout.count("\n") == 1


@pytest.mark.parametrize("option", ["--process=1", "--what-if=rank 1=2"])
def test_a_part_or_a_supposed_run_is_refused(option):
    said = run("stats", write_late_ranks(), "--csv=messages", option, status=2).stderr
    assert "has all pairs of ranks" in said


def test_analysers_print_the_same(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0")
    trace = generate("halo-16", 30)
    alone = run("stats", trace, "--csv=messages").stdout
    assert alone.count("\n") > 16
    assert ranks.launch(3, f"{COMMAND}-mpi", "stats", trace, "--csv=messages").stdout == alone


def open_report(browser, trace, *options):
    run(trace, *options, "-o", "report.html")
    browser.get((HERE / "report.html").resolve().as_uri())
    return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)


def point_at(browser, cell):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", cell)
    return ActionChains(browser).move_to_element(cell)


def test_the_matrix_shows_the_pair_that_waits_longest(browser):
    find = open_report(browser, write_late_ranks())
    find("#matrix-measures button")[2].click()
    assert [row.text for row in find("#matrix-pairs tr")] == [
        "rank 0 rank 1 2 16 B 30 ms", "rank 1 rank 2 1 8 B 20 ms"]
    assert [item.text for item in find("#matrix-key li")] == ["up to 30 ms", "none"]
    point_at(browser, find("#matrix path.shade-none")[0]).perform()
    assert find("#readout")[0].text.startswith("From rank 0 to rank 2: 1 message, 8 B")


def test_thousands_of_ranks_are_summed_in_blocks_and_a_click_zooms_to_single_ones(browser):
    find = open_report(browser, generate("halo-4096", 1))
    assert "A cell sums 64 senders" in find("#matrix-note")[0].text
    for _ in range(2):
        point_at(browser, find("#matrix rect.frame")[0]).click().perform()
    assert "A cell sums" not in find("#matrix-note")[0].text
    for _ in range(2):
        find("#matrix-out")[0].click()
    assert "A cell sums 64" in find("#matrix-note")[0].text
    assert not find("#matrix-out")[0].is_displayed()
    find("#matrix-pairs button")[0].click()
    assert "A cell sums" not in find("#matrix-note")[0].text and find("#matrix path")
    assert not [each for each in browser.get_log("browser") if each["level"] == "SEVERE"]


def test_too_many_pairs_are_kept_as_blocks_that_lose_nothing(browser):
    size = 183
    for own in range(size):
        rank = journals.rank(own, size).add(10, "enter", "MPI_Recv")
        for kind in "send", "receive":
            for peer in range(size):
                rank.add(10, kind, 0, 0, peer, 0, 3)
        journals.write([rank.add(11, "leave", 0)], end=20, ending=journals.EXITED,
                       place=(own, size))
    find = open_report(browser, "trace")
    matrix = data_of(browser)["matrix"]
    assert (matrix["pairs"], matrix["block"], len(matrix["cells"])) == (size ** 2, 2, 92 ** 2)
    assert sum(cell[3] for cell in matrix["cells"]) == 3 * size ** 2
    assert find("#matrix-pairs tr")[0].text.startswith("ranks 0 to 1 ranks 0 to 1 4 12 B")


def test_the_report_of_one_process_has_no_matrix(browser):
    find = open_report(browser, write_late_ranks(), "--process", "1")
    assert not find("#matrix-section")[0].is_displayed()
