"""Looks at the page of a report, or of the explorer, in Chromium."""
import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from tool import IS_SANITIZED


def start_chromium():
    """The body of a fixture."""
    if IS_SANITIZED:
        pytest.skip("it tests the script of the page; other tests have it written and served")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "window-size=1400,1000", *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


def messages_of(browser, kind="browser"):
    """Those since the last call. Only Chromium tells them."""
    return browser.get_log(kind) if browser.name != "firefox" else []


def show_level(find, name):
    [button] = [each for each in find("#levels button") if each.text == name]
    button.click()


def data_of(browser):
    return json.loads(browser.find_element(By.ID, "data").get_property("textContent"))


def details(find):
    return dict(zip(*([each.text for each in find(f"#details {tag}")] for tag in ("dt", "dd"))))


def is_in_sight(browser, element):
    return browser.execute_script("""
        const box = arguments[0].getBoundingClientRect();
        const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return arguments[0].contains(top)""", element)
