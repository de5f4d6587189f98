"""The explorer in Chromium."""
import contextlib

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from browsing import details, is_in_sight, messages_of, show_level, start_chromium
from exploring import explore
from tool import HERE, TRACES, generate, wait_until


@pytest.fixture(scope="module")
def browser():
    yield from start_chromium()


class Page:
    def __init__(self, browser, server):
        self.browser, self.server = browser, server
        messages_of(browser)
        browser.get(server.address)
        wait_until(lambda: self.find("#graph .node") and not self.find("[aria-busy=true]"))

    def find(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """In one step, since the page may change meanwhile."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)",
            selector)

    def wait_for(self, selector, *texts):
        wait_until(lambda: self.texts(selector) == list(texts))

    def wait_for_nodes(self, **terms):
        sheet = self.server.ask("sheet", **terms)
        wait_until(lambda: self.texts("#trail span") == [each["title"] for each in sheet["trail"]]
                   and len(self.texts("#graph [data-node]")) == len(sheet["nodes"]))
        return sheet

    def point_at(self, selector, x=0, y=0):
        element = self.find(selector)[0]
        self.browser.execute_script(
            "arguments[0].closest('section').scrollIntoView(); scrollBy(0, arguments[1])",
            element, 1000 * selector.startswith("#threads"))
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(element, x, y)

    def press(self, text):
        next(each for each in self.find("button") if each.text == text).click()

    def search(self, text):
        self.find("#search")[0].send_keys(Keys.ESCAPE, text, Keys.ENTER)


@contextlib.contextmanager
def open_page(browser, *arguments):
    with explore(*arguments) as server:
        yield Page(browser, server)
        assert messages_of(browser) == []


def largest_group(sheet):
    return max(sheet["nodes"], key=lambda node: node["tasks"])["id"]


def test_double_click_opens_in_place_or_on_a_page_and_back_returns(browser):
    with open_page(browser, generate("recursion", 600)) as page:
        show_level(page.find, "Outline")
        first = largest_group(page.wait_for_nodes(level="Outline"))
        page.point_at(f"[data-node='{first}']").double_click().perform()
        sheet = page.wait_for_nodes(level="Outline", steps=f"i{first}")
        assert page.texts("#trail span") == ["Whole run"] and len(page.find("#graph .new")) > 5

        second = largest_group(sheet)
        page.press("Fit")
        page.point_at(f"[data-node='{second}']").key_down(Keys.SHIFT).double_click().key_up(
            Keys.SHIFT).perform()
        own_page = {"level": "Outline", "steps": f"i{first}.n{second}"}
        page.wait_for_nodes(**own_page)
        assert f"{sheet['nodes'][second]['tasks']} tasks" in page.texts("#trail strong")[0]
        assert "left out" in page.texts("#status")[0]
        browser.refresh()
        page.wait_for_nodes(**own_page)

        browser.back()
        page.wait_for_nodes(level="Outline", steps=f"i{first}")
        assert page.find(f"[data-node='{second}'].chosen")
        browser.forward()
        page.wait_for_nodes(**own_page)
        page.find("#trail a")[0].click()
        page.wait_for_nodes(level="Outline", steps=f"i{first}")
        page.find("#trail button")[0].click()
        page.wait_for_nodes(level="Outline")
        assert page.texts("#levels [aria-pressed=true]") == ["Outline"]
        assert f"--open {details(page.find)['Fold']} " in page.texts("#details code")[0]
        page.find("#graph")[0].send_keys(Keys.ENTER)
        page.wait_for_nodes(level="Outline", steps=f"i{first}")


def test_search_goes_to_a_folded_task_and_on_to_its_creator(browser):
    with open_page(browser, generate("steps", 3000)) as page:
        page.find("#search")[0].send_keys("task 1777")
        page.wait_for("#matches", "1 found")
        assert len(page.find("#graph .match")) == 1
        page.find("#search")[0].send_keys(Keys.ENTER)
        page.wait_for("#trail span", "Whole run", "Around task 1777")
        shown = details(page.find)
        assert shown["Task"] == "1777" and is_in_sight(browser, page.find("#graph .chosen")[0])
        page.find("#details button")[0].click()
        wait_until(lambda: shown["Parent task"] == page.texts("#details dd")[1])

        page.search("taskwait")
        waits = page.server.ask("search", text="taskwait")["count"]
        page.wait_for("#matches", f"1 of {waits:,}")
        page.wait_for("#details h3", "taskwait")
        page.find("#search")[0].send_keys(Keys.SHIFT, Keys.ENTER)
        page.wait_for("#matches", f"{waits:,} of {waits:,}")
        page.search("nowhere")
        page.wait_for("#matches", "0 found")


def test_thread_chart_zooms_to_tasks_and_a_click_finds_one(browser):
    with open_page(browser, generate("fan", 3000)) as page:
        assert page.find("#threads [data-task]") == []
        page.point_at("#threads svg", 0, -10).click_and_hold().move_by_offset(
            8, 0).release().perform()
        slices = wait_until(lambda: page.find("#threads .work[data-task]"))
        task = max(slices, key=lambda each: each.size["width"]).get_dom_attribute("data-task")
        page.point_at(f"#threads .work[data-task='{task}']").perform()
        assert f"task {task} " in page.texts("#readout")[0]
        page.point_at(f"#threads .work[data-task='{task}']").click().perform()
        wait_until(lambda: page.find("#graph .chosen"))
        assert details(page.find)["Task"] == task
        assert is_in_sight(browser, page.find("#graph .chosen")[0])
        page.find("#time-whole")[0].click()
        wait_until(lambda: not page.find("#threads [data-task]"))


def test_row_of_many_threads_opens_and_a_rank_has_its_page(browser):
    with open_page(browser, generate("halo-60", 2)) as page:
        assert page.texts("#threads text")[5].startswith("from rank 0")
        page.point_at("#threads svg").click().perform()
        wait_until(lambda: len([text for text in page.texts("#threads text")
                                if text.startswith("rank ")]) == 2)
        page.find("#processes button")[41].click()
        page.wait_for("#trail span", "Whole run", "rank 41")


def test_node_shows_its_code_as_text(browser):
    (HERE / "timed.c").write_text("".join(f"<b>line {n}</b>\n" for n in range(1, 31)))
    with open_page(browser, TRACES / "scorep-9.0-ompt-timed", "--source", ".") as page:
        page.find("#advice button")[0].click()
        page.wait_for("#code mark", "<b>line 10</b>")
        assert page.texts("#code h4") == ["timed.c:10"] and page.find("b") == []
        (HERE / "timed.c").unlink()
        page.search("timed.c:22")
        page.wait_for("#code h4", "timed.c:22")
        assert "no such file" in page.texts("#code p")[0]


def test_page_says_when_an_address_is_wrong_or_the_server_is_gone(browser):
    with explore(TRACES / "otter-2024-graph-labels") as server:
        page = Page(browser, server)
        page.search("</script>")
        page.wait_for("#details h3", "</script><b>bold</b> ]]>")
        browser.get(server.address + "#steps=n999")
        wait_until(lambda: "leads to no picture" in page.texts("#note")[0])
    show_level(page.find, "Constructs")
    wait_until(lambda: "start it again" in page.texts("#note")[0])
    assert page.find("#graph .node") and page.find("b") == []
