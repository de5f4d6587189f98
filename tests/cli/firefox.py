"""Drives Firefox with Selenium. Debian has no geckodriver, whose one job is to pass each command on
in Firefox's own protocol, Marionette. So this does that."""
import json
import pathlib
import socket
import subprocess
import tempfile

import pytest
from selenium import webdriver
from selenium.webdriver.remote.command import Command

from tool import IS_SANITIZED, wait_until

COMMANDS = {
    Command.NEW_SESSION: "NewSession", Command.GET: "Navigate", Command.REFRESH: "Refresh",
    Command.GO_BACK: "Back", Command.GO_FORWARD: "Forward", Command.FIND_ELEMENT: "FindElement",
    Command.FIND_ELEMENTS: "FindElements", Command.W3C_EXECUTE_SCRIPT: "ExecuteScript",
    Command.CLICK_ELEMENT: "ElementClick", Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys",
    Command.GET_ELEMENT_TEXT: "GetElementText", Command.GET_ELEMENT_RECT: "GetElementRect",
    Command.GET_ELEMENT_ATTRIBUTE: "GetElementAttribute", Command.W3C_ACTIONS: "PerformActions",
    Command.GET_ELEMENT_PROPERTY: "GetElementProperty", Command.SCREENSHOT: "TakeScreenshot",
    Command.GET_ELEMENT_VALUE_OF_CSS_PROPERTY: "GetElementCSSValue"}
# Port 0 is any that is free. Without names, Firefox reaches none of its maker's servers.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
               "dom.ipc.processPrelaunch.enabled": False}


class Marionette:
    def __init__(self, stream):
        self.stream = stream
        self.receive()

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def execute(self, command, terms):
        terms = {} if command == Command.NEW_SESSION else terms
        message = json.dumps([0, 1, f"WebDriver:{COMMANDS[command]}", terms]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result if isinstance(result, dict) and "value" in result else {"value": result}


def start_firefox():
    """The body of a fixture."""
    if IS_SANITIZED:
        pytest.skip("it tests the script of the page; other tests have it written and served")
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        port = pathlib.Path(folder, "MarionetteActivePort")
        with subprocess.Popen(
                ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder],
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                env={"HOME": folder, "TMPDIR": folder, "PATH": "/usr/bin:/bin",
                     "MOZ_HEADLESS_WIDTH": "1400", "MOZ_HEADLESS_HEIGHT": "1100"}) as firefox:
            try:
                address = "127.0.0.1", int(wait_until(lambda: port.exists() and port.read_text()))
                with socket.create_connection(address, 120) as link, link.makefile("rwb") as stream:
                    yield webdriver.Remote(Marionette(stream), options=webdriver.FirefoxOptions())
            finally:
                firefox.terminate()
