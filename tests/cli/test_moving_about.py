"""Links, Back, the keyboard's focus and the zoom, in Chromium."""
import contextlib
import select
import socket
import socketserver
import threading

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from archives import written_by
from browsing import details, is_in_sight, show_level, start_chromium
from exploring import explore
from test_explore_page import Page, largest_group, open_page
from test_report import open_report
from tool import EXAMPLE, TRACES, generate, wait_until


@pytest.fixture(scope="module")
def browser():
    yield from start_chromium()


def view_of(browser):
    return [round(each) for each in browser.execute_script("""
        const box = document.querySelector("#graph svg").viewBox.baseVal;
        return [box.x, box.y, box.width, box.height]""")]


def press(browser, *keys):
    """Wherever the focus is."""
    ActionChains(browser).send_keys(*keys).perform()


def test_back_in_a_report_returns_to_the_picture_the_zoom_and_the_link(browser):
    find = open_report(browser, generate("halo-60", 3))
    show_level(find, "Constructs")
    find("#graph")[0].send_keys("n+", Keys.ARROW_LEFT)
    left = view_of(browser), details(find)
    find("#slowest button")[0].click()
    assert f"rank {details(find)['Rank']}" == find("#slowest button")[0].text
    assert is_in_sight(browser, find("#graph .chosen")[0])
    browser.back()
    wait_until(lambda: view_of(browser) == left[0])
    assert details(find) == left[1] and find("#levels [aria-pressed=true]")[0].text == "Constructs"
    wait_until(lambda: is_in_sight(browser, find("#slowest button")[0]))


def test_neighbours_are_links_and_the_keys_go_on_from_them(browser):
    find = open_report(browser, EXAMPLE)
    find("#graph")[0].send_keys("n")
    assert "It waits for nothing" in find("#relations")[0].text and find("#before li") == []
    [link] = find("#after button")
    name = link.text
    link.send_keys(Keys.ENTER)
    assert find("#details h3")[0].text == name and find("#before button")[0].text == "initial task"
    press(browser, "p")
    assert find("#details h3")[0].text == "initial task"

    show_level(find, "Constructs")
    find("#graph")[0].send_keys("n")
    assert find("#relations") == [] and find("#after[aria-label=Creates] button")


def test_zoom_has_limits_and_the_picture_stays_in_sight(browser):
    find = open_report(browser, EXAMPLE)
    fitted = view_of(browser)
    find("#graph")[0].send_keys("-" * 12)
    assert fitted[2] < view_of(browser)[2] < 3 * fitted[2]
    find("#graph")[0].send_keys(Keys.ARROW_LEFT * 40)
    assert is_in_sight(browser, find("#graph .node text")[0])
    find("#graph")[0].send_keys("+" * 25)
    assert view_of(browser)[2] > fitted[2] / 8


def test_table_says_how_many_rows_it_leaves_out_and_keeps_its_headings_in_print(browser):
    with written_by("Score-P 8.4") as out:
        host, stream = out.location("Master thread"), out.stream("CUDA[0:7]")
        host.call(0, 1, "main")
        for i in range(230):
            stream.call(2 + i, 3 + i, f"kernel{i}")
    find = open_report(browser, "trace")
    assert "200 of 231 rows" in find("#constructs caption")[0].text
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    try:
        assert find("#constructs th")[2].text == "Work"
        assert not find("#constructs th button")[2].is_displayed()
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})


def test_node_on_its_own_page_leads_to_its_neighbours_outside(browser):
    with open_page(browser, generate("fan", 300)) as page:
        group = largest_group(page.wait_for_nodes())
        page.find("#graph")[0].send_keys("+")
        page.point_at(f"[data-node='{group}']").click().perform()
        left = view_of(browser)
        page.find("#details .actions button")[-1].send_keys(Keys.ENTER)
        page.wait_for_nodes(steps=f"n{group}")
        wait_until(lambda: page.texts("#after button"))
        assert "waits for only nodes outside this picture" in page.texts("#relations")[0]
        assert page.texts("#before button") == ["task 0"]
        page.find("#after button")[0].send_keys(Keys.ENTER)
        page.wait_for("#details h3", "taskwait")
        press(browser, "n")
        assert page.texts("#details h3") != ["taskwait"]
        browser.back()
        page.wait_for_nodes(steps=f"n{group}")
        browser.back()
        page.wait_for_nodes()
        wait_until(lambda: view_of(browser) == left)
        assert page.find(f"[data-node='{group}'].chosen")


@contextlib.contextmanager
def forwarded(port):
    """As ssh -L does. Yields another port, which leads to that one."""
    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far, contextlib.suppress(OSError):
                other = {far: self.request, self.request: far}
                while data := (end := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                    other[end].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as tunnel:
        tunnel.daemon_threads = True
        threading.Thread(target=tunnel.serve_forever, args=[0.02]).start()
        try:
            yield tunnel.server_address[1]
        finally:
            tunnel.shutdown()


def test_explorer_works_through_a_forwarded_port_with_another_number(browser):
    with explore(generate("steps", 3000)) as server, forwarded(server.port) as port:
        server.address = f"http://localhost:{port}/{server.token}/"
        page = Page(browser, server)
        page.search("task 1,777")
        page.wait_for("#trail span", "Whole run", "Around task 1777")
        browser.refresh()
        page.wait_for("#trail span", "Whole run", "Around task 1777")
        page.find("#trail a")[0].click()
        page.wait_for("#trail span", "Whole run")
        assert browser.current_url.startswith(server.address)


def test_stale_address_shows_the_first_picture_and_says_what_to_do(browser):
    with explore(TRACES / "otter-2024-graph-labels", "--view", "constructs") as server:
        address = server.address
        server.address += "#level=Detail&steps=n999"
        page = Page(browser, server)
        wait_until(lambda: "Choose a level of detail" in page.texts("#note")[0])
        assert page.texts("#levels [aria-pressed=true]") == ["Constructs"]
        browser.get(address.replace(server.token, "0" * 32))
        assert "from an earlier start" in page.texts("body")[0]
