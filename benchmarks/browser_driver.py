"""A Splitwood server on a free loopback port, and a Chromium that uses it as a person would.

The browser tests and the browser benchmarks share it.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from playwright.sync_api import Browser, Locator, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
RUN_APP = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))

# A busy server may take longer than any quiet period to say that a run has begun.
_NOTE_UNANSWERED = """{
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (message) {
    window.isUnanswered = true;
    for (const type of ["message", "close"]) {
      this.addEventListener(type, () => (window.isUnanswered = false), { once: true });
    }
    send.call(this, message);
  };
}"""

# Resolves once Streamlit has been idle for `quiet` milliseconds, with nothing stale, loading or due to be redrawn.
SETTLED = """quiet => new Promise(done => {
  let since = performance.now();
  const look = () => {
    const idle = document.querySelector('[data-testid=stApp][data-test-script-state=notRunning]')
      && document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
      && !document.querySelector('[data-stale=true], [data-testid=stSkeleton], .plot:empty, [class*=st-key-ask-]')
      && !document.querySelector('[class*=st-key-viewer-] [aria-busy=true]');
    if (!idle || window.isUnanswered) since = performance.now();
    performance.now() - since >= quiet ? done() : setTimeout(look, 15);
  };
  look();
})"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    log: Path


@contextmanager
def serve(command: Sequence[str] = RUN_APP, folder: Path = ROOT, **environment: str) -> Iterator[Server]:
    """Unless SPLITWOOD_WARM_UP is given, kernels compile only when a page needs them.

    Given STREAMLIT_SERVER_PORT, it takes the place of an earlier server.
    """
    environment = {"SPLITWOOD_WARM_UP": "0", **environment}
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = int(environment.get("STREAMLIT_SERVER_PORT", probe.getsockname()[1]))
    flags = ["--server.port", str(port), "--server.headless", "true"]
    with tempfile.NamedTemporaryFile("w", suffix=".log") as log:
        process = subprocess.Popen(
            [*command, *flags], cwd=folder, env=os.environ | environment, stdout=log, stderr=log
        )
        try:
            deadline = time.monotonic() + 120
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.05)
            yield Server(f"http://127.0.0.1:{port}", process.pid, Path(log.name))
        finally:
            process.kill()
            process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


def downloaded(button: Locator, folder: Path) -> Path:
    """Press a button, and return the file that it saves."""
    with button.page.expect_download() as started:
        button.click()
    started.value.save_as(file := folder / started.value.suggested_filename)
    return file


class Visitor:
    """One person's browser. Each step returns once the page has settled."""

    def __init__(
        self,
        browser: Browser,
        url: str,
        size: tuple[int, int] = (1440, 900),
        theme: Literal["light", "dark"] = "light",
    ) -> None:
        self.url = url
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]}, color_scheme=theme)
        self.page.set_default_timeout(120_000)
        self.page.add_init_script(_NOTE_UNANSWERED)
        self.requests: list[str] = []
        self.errors: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def settle(self, quiet: int = 500) -> Self:
        self.page.evaluate(SETTLED, quiet)
        return self

    def open(self, path: str = "") -> Self:
        """Load an address, such as "tree?sample=penguins"."""
        self.page.goto(f"{self.url}/{path}")
        return self.settle()

    def link(self, title: str) -> Locator:
        return self.page.get_by_test_id("stSidebarNavLink").filter(
            has=self.page.get_by_text(title, exact=True)
        )

    def go(self, title: str) -> Self:
        """Follow a link in the sidebar."""
        self.link(title).click()
        return self.settle()

    def upload(self, file: Path) -> Self:
        """Drop a file on the Start page, and wait for its result or its refusal."""
        self.go("Start") if self.page.url.startswith(self.url) else self.open()
        self.page.locator(".st-key-drop input[type=file]").set_input_files(file)
        self.page.locator(".finding, [data-testid=stAlert]").first.wait_for()
        return self.settle()

    def click(self, name: str, role: Literal["button", "tab", "radio", "link"] = "button") -> Self:
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def download(self, label: str, folder: Path) -> Path:
        button = self.page.get_by_role("button", name=label).and_(self.page.locator("[data-testid]"))
        return downloaded(button, folder)

    def other_panels(self) -> Iterator[tuple[str, Locator]]:
        """The label and button of each panel that is not open, folded ones too. Click each before taking the next."""
        bars = self.page.locator("[class*=st-key-tabs-]")

        def closed(bar: Locator, role: Literal["tab", "radio"]) -> Iterator[tuple[str, Locator]]:
            for label in bar.locator(f"[role={role}][tabindex='-1']").all_inner_texts():
                yield label, bar.get_by_role(role, name=label, exact=True)

        for bar in bars.all():
            yield from closed(bar, "radio")
            for tab in closed(bar, "tab"):
                yield tab
                yield from closed(bar, "radio")

    def choose(self, label: str, option: str) -> Self:
        """Pick from a drop-down."""
        box = self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_text(label, exact=True))
        box.locator("input").first.click()
        box.locator("input").first.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    @property
    def finding(self) -> str:
        return self.page.locator(".finding").first.inner_text()

    @property
    def words(self) -> str:
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    @property
    def outside_requests(self) -> list[str]:
        return [url for url in self.requests if not url.startswith((self.url, "blob:", "data:"))]

    def screenshot(self, file: Path | str, whole: bool = False) -> None:
        """The window, or the whole page: Streamlit scrolls inside it, so the window is made taller."""
        size = self.page.viewport_size
        assert size is not None
        if whole:
            height = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
            self.page.set_viewport_size({"width": size["width"], "height": height})
            self.settle()
        self.page.screenshot(path=file)
        self.page.set_viewport_size(size)
