"""Firefox and WebKit behind one small interface: load an address, evaluate an expression, click at a point.

Playwright drives only its own builds of them, so these speak WebDriver to Debian's.
"""

import itertools
import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import psutil
from websockets.sync.client import connect

WIDTH, HEIGHT = 1440, 1000


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Still waiting for {what}"
        time.sleep(0.2)
    return found


@contextmanager
def _listening(command, **environment):
    """Run `command`, with a free port for its `{port}`, and yield that port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    arguments = [part.replace("{port}", str(port)) for part in command]
    parent = psutil.Popen(arguments, env=os.environ | environment, stderr=subprocess.DEVNULL)
    try:
        wait_for(listens, command[0])
        yield port
    finally:
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        parent.wait()


def _click_at(x, y):
    move = {"type": "pointerMove", "x": round(x), "y": round(y)}
    press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
    return [{"type": "pointer", "id": "mouse", "actions": [move, *press]}]


class Firefox:
    """Over WebDriver BiDi, which needs no driver."""

    NEEDS = ("firefox-esr",)

    @classmethod
    @contextmanager
    def launch(cls, folder):
        (folder / "user.js").write_text('user_pref("network.dns.disabled", true);')  # So it calls nobody.
        command = ["firefox-esr", "--headless", "--profile", str(folder), "--remote-debugging-port={port}"]
        with (
            _listening(command, HOME=str(folder)) as port,
            connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=120) as link,
        ):
            yield cls(link)

    def __init__(self, link):
        self.link, self.ids = link, itertools.count()
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        self.send(
            "browsingContext.setViewport", context=self.tab, viewport={"width": WIDTH, "height": HEIGHT}
        )

    def send(self, method, **params):
        self.link.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        answer = json.loads(self.link.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "awaitPromise": False}
        outcome = self.send("script.evaluate", target={"context": self.tab}, **script)
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    def click(self, x, y):
        self.send("input.performActions", context=self.tab, actions=_click_at(x, y))


class WebKit:
    """WebKitGTK, over classic WebDriver. It has no headless mode, so it is given a virtual screen."""

    NEEDS = ("WebKitWebDriver", "xvfb-run")

    @classmethod
    @contextmanager
    def launch(cls, folder):
        screen = ["xvfb-run", "--auto-servernum", f"--server-args=-screen 0 {WIDTH}x{HEIGHT}x24"]
        command = [*screen, "WebKitWebDriver", "--port={port}"]
        with _listening(command, HOME=str(folder), WEBKIT_DISABLE_COMPOSITING_MODE="1") as port:
            yield cls(port)

    def __init__(self, port):
        self.port, self.session = port, ""
        self.session = "/" + self.send("", capabilities={})["sessionId"]
        self.send("/window/rect", width=WIDTH, height=HEIGHT)

    def send(self, command, **body):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("POST", f"/session{self.session}{command}", json.dumps(body))
        response = connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def goto(self, url):
        self.send("/url", url=url)

    def evaluate(self, expression):
        return self.send("/execute/sync", script=f"return {expression}", args=[])

    def click(self, x, y):
        self.send("/actions", actions=_click_at(x, y))
