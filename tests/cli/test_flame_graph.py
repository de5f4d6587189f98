"""The flame graph of the report and of the explorer, in Chromium."""
import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from browsing import data_of, details, start_chromium
from exploring import explore
from stack_archives import HARD_NAMES, MS, write_hard_names, write_samples, write_solver
from tool import EXAMPLE, HERE, run, wait_until


@pytest.fixture(scope="module")
def browser():
    yield from start_chromium()


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        browser.get(address)

    def find(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector)[0].text

    def press(self, selector, text):
        [element] = [each for each in self.find(selector) if each.text == text]
        element.click()

    def widths(self, selector="#flame div"):
        """In percent, by name."""
        return dict(self.browser.execute_script(
            """return [...document.querySelectorAll(arguments[0])].map(
                   (box) => [box.textContent, Math.round(parseFloat(box.style.width))])""",
            selector))

    def click_node(self, node):
        wait_until(lambda: self.find(f"[data-node='{node['id']}']"))[0].click()


def open_report(browser, trace, *options):
    run(trace, *options, "-o", "report.html")
    return Page(browser, (HERE / "report.html").resolve().as_uri())


def test_flame_graph_is_narrowed_to_the_critical_path_and_to_serial_time(browser):
    page = open_report(browser, write_solver())
    assert page.widths() == {"All work": 100, "main": 100, "step": 83, "read": 17, "solve": 42,
                             "smooth": 41, "dot": 10}
    assert page.text("#flame-note").startswith("287 ms of CPU time, from 287 samples.")
    page.press("#flame-scopes button", "Critical path")
    assert page.widths() == {"Critical path": 100, "main": 100, "step": 71, "read": 29,
                             "solve": 71, "dot": 18}
    assert page.text("#flame-note").startswith("170 ms of CPU time, from about 170 samples.")
    page.press("#flame-scopes button", "Serial time")
    assert page.widths()["read"] >= 89
    page.press("#flame-scopes button", "Chosen node")
    assert page.widths() == {} and page.text("#flame-note") == "Choose a node in the graph above."
    assert browser.get_log("browser") == []


def test_flame_graph_answers_to_pointer_keys_and_search(browser):
    page = open_report(browser, write_solver())
    page.press("#flame div", "solve")
    assert page.widths("#flame div:not(.above)") == {"solve": 100, "dot": 25}
    ActionChains(browser).move_to_element(page.find("#flame div")[-1]).perform()
    assert page.text("#readout") == "dot\n30 ms, 10.5%; its own time is 30 ms"
    flame = page.find("#flame")[0]
    flame.send_keys("0", Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.ENTER)
    assert page.text("#flame-status").startswith("smooth: 117 ms")
    assert page.widths("#flame div:not(.above)") == {"smooth": 100}
    flame.send_keys(Keys.ESCAPE)
    page.find("#flame-search")[0].send_keys("O")
    assert set(page.widths("#flame .match")) == {"solve", "smooth", "dot"}
    assert page.text("#flame-matches") == "237 ms, 82.6%"
    page.find("#flame-search")[0].send_keys(Keys.ENTER)
    assert page.text("#flame .current") == "solve"
    page.press("#functions td button", "read")
    assert page.widths("#flame .match") == {"read": 17}
    assert page.text("#functions tbody tr").split()[-8:-2] == ["170", "ms", "287", "ms", "0", "ns"]


def test_flame_graph_follows_the_chosen_node(browser):
    page = open_report(browser, write_solver(), "--collapse")
    [level] = [each for each in data_of(browser)["levels"] if each["name"] == "One page"]
    nodes = {each.get("functions"): each for each in level["nodes"]}
    merged = "49% smooth\n38% solve\n13% dot"
    page.click_node(nodes[merged])
    assert details(page.find)["Heaviest functions"] == merged
    page.press("#details button", "Show its flame graph")
    assert page.widths("#flame div:not(:first-child)") == {
        "main": 100, "step": 100, "solve": 51, "smooth": 49, "dot": 13}
    page.click_node(nodes["100% read"])
    assert page.widths("#flame div:not(:first-child)") == {"main": 100, "read": 100}


def test_explorer_has_the_flame_graph_of_a_node_in_an_opened_fold(browser):
    rounds = [{("main", "even" if i % 2 else "odd"): 5} for i in range(8)]
    with explore(write_samples([{("main", "read"): 50}, *rounds * 40])) as server:
        nodes = server.ask("sheet", steps="")["nodes"]
        steps = f"n{max(nodes, key=lambda node: node['work_ns'])['id']}"
        page = Page(browser, f"{server.address}#level=One+page&steps={steps}")
        node = max(server.ask("sheet", steps=steps)["nodes"], key=lambda node: node["work_ns"])
        page.click_node(node)
        page.press("#details button", "Show its flame graph")
        assert 0 < node["work_ns"] < 1600 * MS and "read" not in page.widths()
        assert f"from {node['work_ns'] / MS:,.0f} samples" in page.text("#flame-note")


def test_names_in_the_flame_graph_stay_text(browser):
    page = open_report(browser, write_hard_names())
    names = {name.replace("\x1b", "\\x1B") for name in HARD_NAMES}
    assert set(page.widths()) == {"All work", "main", *names}
    assert page.find("img") == [] and browser.get_log("browser") == []


def test_long_names_are_shown_without_the_arguments_of_templates(browser):
    pair = "std::pair<std::vector<int>, std::vector<double> >"
    names = {f"map<{pair}>::find<int>": "map<…>::find<…>",
             f"map<{', '.join([pair] * 9)}>::operator->": "map<…>::operator->",
             f"operator<< <{pair}>": "operator<< <…>"}
    page = open_report(browser, write_samples([{(name,): 30 for name in names}]))
    assert set(page.widths()) == {"All work", *names.values()}
    page.press("#functions td button", "map<…>::operator->")
    assert set(page.widths("#flame .match")) == {"map<…>::operator->"}


def test_huge_call_tree_is_cut_and_says_so(browser):
    stacks = {("main", f"{'long' * 60}{i // 100}", f"f{i % 100}", "leaf"): 1 for i in range(4000)}
    page = open_report(browser, write_samples([{**stacks, ("main", "heavy"): 1000}]))
    assert (HERE / "report.html").stat().st_size < 1e6
    data = data_of(browser)
    for flames in (data["flames"], *(level["flames"] for level in data["levels"])):
        assert len(flames["frames"]) == 5000
        assert 5000 * MS == max(
            sum(sum(times[1:]) for times in graph["times"]) for graph in flames["graphs"])
    assert page.widths()["heavy"] == 20 and page.widths()["100 narrow calls"] == 2
    assert "are left out and hatched" in page.text("#flame-note")


def test_report_without_stacks_has_no_flame_graph(browser):
    assert not open_report(browser, EXAMPLE).find("#functions-section")[0].is_displayed()
