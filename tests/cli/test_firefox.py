"""The page's main tests, once more in Firefox."""
import pytest

import test_explore_page
import test_moving_about
import test_report
from firefox import start_firefox
from tool import TRACES


@pytest.fixture(scope="module")
def browser():
    yield from start_firefox()


def test_report_can_be_explored(browser):
    test_report.test_report_can_be_explored(browser, TRACES / "scorep-8.4-ompt-mpi-tasks")


@pytest.mark.parametrize("test", [
    test_report.test_keyboard_and_critical_path,
    test_moving_about.test_back_in_a_report_returns_to_the_picture_the_zoom_and_the_link,
    test_explore_page.test_double_click_opens_in_place_or_on_a_page_and_back_returns,
    test_explore_page.test_search_goes_to_a_folded_task_and_on_to_its_creator,
    test_explore_page.test_thread_chart_zooms_to_tasks_and_a_click_finds_one,
], ids=lambda test: test.__name__.removeprefix("test_"))
def test_as_in_chromium(browser, test):
    test(browser)
