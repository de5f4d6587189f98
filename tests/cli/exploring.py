"""Starts otter-graph explore, and asks it as its page does."""
import contextlib
import http.client
import json
import re
import signal
import subprocess
import tempfile
import urllib.parse

from tool import COMMAND


class Server:
    def __init__(self, address):
        self.address = address
        port, self.token = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/([0-9a-f]{32})/",
                                        address).groups()
        self.port = int(port)

    def request(self, path, method="GET", **options):
        """The response, and its text."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 60)) as link:
            link.request(method, path, **options)
            response = link.getresponse()
            return response, response.read().decode()

    def get(self, path, **terms):
        query = urllib.parse.urlencode({"level": "One page", **terms})
        response, text = self.request(f"/{self.token}/{path}?{query}")
        return response.status, text

    def ask(self, path, **terms):
        status, text = self.get(path, **terms)
        assert status == 200, text
        return json.loads(text)

    def data(self):
        return json.loads(re.search(r'"application/json">(.*?)</script>', self.get("")[1], re.S)[1])

    def reach(self, goal):
        """The sheet that a goal leads to from "One page", and the node there."""
        sheet = self.ask("sheet", steps=goal.get("steps", ""))
        return sheet, sheet["nodes"][goal["node"] if "node" in goal else sheet["focus"]]


@contextlib.contextmanager
def explore(*arguments, ending=signal.SIGTERM):
    """It must end in good order, which under the sanitizers means without a leak."""
    with tempfile.TemporaryFile("w+") as messages, subprocess.Popen(
            [COMMAND, "explore", *map(str, arguments)], stdout=subprocess.PIPE, stderr=messages,
            text=True, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)) as process:
        try:
            server = Server(process.stdout.readline().strip())
            server.process = process
            yield server
        finally:
            process.send_signal(ending)
            status = process.wait(60)
            messages.seek(0)
            print(messages.read())
        assert status == 0
