"""Times the app as its users meet it: `python -m benchmarks.browser [TABLE ...] [--pages TITLE ...] [--each]`.

For each table, a fresh server gets the upload, and then every page, every tab and the controls on them.
"""

import argparse
import statistics
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Browser, Locator, Position
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.browser_driver import RUN_APP, Visitor, chromium, serve
from benchmarks.browser_tables import MAKERS
from benchmarks.harness import print_row
from core import methods

HERE = Path(__file__).parent
SETTINGS = {f"{name}-{param.name}" for name in methods.NAMES for param in methods.get(name).params}
SETTINGS |= {"view-compare-rows", "view-predict-method", "view-report-model"}  # These start fits too.


@dataclass(frozen=True)
class Timing:
    kind: str
    where: str
    seconds: float
    megabytes: float


class Timer(Visitor):
    def __init__(self, browser: Browser, url: str, prints: bool = False) -> None:
        super().__init__(browser, url)
        self.prints = prints
        self.timings: list[Timing] = []
        self.page.set_default_timeout(60_000)
        self.page.add_init_script(path=HERE / "stopwatch.js")

    def largest_view(self) -> float:
        """The most megabytes in one run of the page. A first look and the full fit after it are two."""
        views = [0]
        for size, short in self.page.evaluate("received()"):
            views[-1] += size
            if ForwardMsg.FromString(bytes(short)).HasField("script_finished"):
                views.append(0)
        return max(views) / 1e6

    def time(self, kind: str, where: str, act: Callable[[], object], until: str = "settled") -> float:
        self.page.evaluate("kind => startStopwatch(300, kind)", kind)
        act()
        found = self.page.evaluate("window.timing")
        if found is None:
            raise RuntimeError(f"The page did not answer: {kind}, {where}")
        self.timings.append(Timing(kind, where, found[until] / 1000, self.largest_view()))
        if self.prints:
            print_row(*asdict(self.timings[-1]).values())
        return self.timings[-1].seconds

    def time_upload(self, file: Path) -> float:
        zone = self.page.locator("input[type=file]").first
        return self.time("upload", "", lambda: zone.set_input_files(file), "picture")

    def move(self, slider: Locator) -> None:
        """Click the track a good way from the thumb."""
        box, thumb = (
            slider.bounding_box(),
            slider.locator("div:has(> div > input[type=range])").first.bounding_box(),
        )
        assert box and thumb
        share = 0.2 if thumb["x"] > box["x"] + box["width"] / 2 else 0.8
        self.page.mouse.click(box["x"] + share * box["width"], thumb["y"] + thumb["height"] / 2)

    def try_controls(self, where: str, tried: set[str]) -> None:
        """Work each control in view that has not been worked yet. Those that refit are left alone."""
        for kind in ("stSlider", "stSelectbox", "stButtonGroup"):
            holders = self.page.get_by_test_id("stMain").locator(
                f".stElementContainer[class*=st-key-]:has([data-testid={kind}])"
            )
            for classes in holders.evaluate_all("all => all.map(each => each.className)"):
                key = classes.split("st-key-")[1].split()[0]
                control = self.page.locator(f".st-key-{key}").first
                changes_view = key.startswith("view-") or (
                    kind == "stSlider" and where.split(",")[0] != "Data"
                )
                if changes_view and key not in tried | SETTINGS and control.is_visible():
                    tried.add(key)
                    self._work(kind, control, f"{where}: {key.removeprefix('view-')}")

    def _work(self, kind: str, control: Locator, where: str) -> None:
        if control.locator("input:disabled, button:disabled").count():
            return
        control.evaluate("control => control.scrollIntoView({block: 'center'})")
        self.settle(100)  # A scroll that is still under way would close a drop-down.
        if kind == "stSlider":
            self.time("slider", where, lambda: self.move(control))
            return
        other = control.locator("button[aria-checked=false]")
        if kind == "stSelectbox":
            control.locator("input").click()
            self.page.get_by_role("option").first.wait_for(timeout=5_000)
            other = self.page.locator("[role=option][aria-selected=false]")
        if other.count():
            self.time("drop-down or switch", where, other.first.click)
        else:
            self.page.keyboard.press("Escape")

    def try_edits(self) -> None:
        """Prune the root's first branch, split it again, and take both back."""
        self.page.locator("#n1").press("Enter")
        for name in ("Prune", "Split once", "Undo", "Undo"):
            button = self.settle().page.get_by_role("button", name=name).first
            if button.is_enabled():
                self.time("edit", name, button.click)

    def try_page(self, title: str) -> None:
        self.time("page", title, self.link(title).click, "picture")
        for place in (1, 2):
            nodes = self.page.locator(".canvas .node[aria-pressed=false]")
            if nodes.count() > place:
                node = nodes.nth(-place)
                self.time("node click", title, partial(node.press, "Enter"))
        rail = self.page.locator(".film input:visible")
        if rail.count():  # A click in the middle could land on the thumb.
            share = "rail => rail.clientWidth * (rail.value / rail.max > 0.5 ? 0.2 : 0.8)"
            spot = Position(x=rail.first.evaluate(share), y=5)
            self.time("stage slider", title, partial(rail.first.click, position=spot))
        if title == "Decision tree":
            self.try_edits()
        tried: set[str] = set()
        self.try_controls(title, tried)
        for label, button in self.other_panels():
            self.time("tab", f"{title}, {label}", button.click)
            self.try_controls(f"{title}, {label}", tried)


@contextmanager
def peak_memory(pid: int) -> Iterator[list[int]]:
    readings, stop = [0], threading.Event()

    def watch() -> None:
        while not stop.wait(0.1):
            readings.append(psutil.Process(pid).memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield readings
    finally:
        stop.set()


@contextmanager
def yardstick(browser: Browser, name: str) -> Iterator[Timer]:
    command = [*RUN_APP[:-1], str(HERE / "yardsticks" / f"{name}.py"), "--runner.postScriptGC", "true"]
    with serve(command) as server:
        timer = Timer(browser, server.url)
        yield timer.open()
        timer.page.close()


def measure(browser: Browser, file: Path, pages: list[str], unit: float, each: bool) -> None:
    with serve(SPLITWOOD_WARM_UP="1") as server, peak_memory(server.pid) as memory:
        timer = Timer(browser, server.url, each)
        timer.open().page.get_by_text("Preparing method").wait_for(state="detached")
        timer.open().time_upload(file)
        links = timer.page.get_by_test_id("stSidebarNavLink").locator("p").all_inner_texts()
        for title in pages or links[1:]:
            timer.try_page(title)
        timer.page.close()
        if "Traceback" in (log := server.log.read_text()):
            raise RuntimeError(log)
    timings = pd.DataFrame(map(asdict, timer.timings))
    for kind, group in timings.groupby("kind", sort=False):
        units, worst = group["seconds"] / unit, group.loc[group["seconds"].idxmax(), "where"]
        spread = units.quantile([0.5, 0.9, 1]).round(1)
        print_row(file.stem, kind, len(group), *spread, worst, round(group["megabytes"].max(), 2))
    print(f"{file.stem}: first tree {timings['seconds'][0]:.2f} s; peak memory {max(memory) / 1e9:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(MAKERS), help=", ".join(MAKERS))
    parser.add_argument("--pages", nargs="*", default=[])
    parser.add_argument("--each", action="store_true", help="print every timing")
    parser.add_argument("--peer", action="store_true", help="also time the minimal scikit-learn page")
    options = parser.parse_args()
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        with yardstick(browser, "empty_page") as empty:
            slider = empty.page.get_by_test_id("stSlider")
            unit = statistics.median(empty.time("unit", "", lambda: empty.move(slider)) for _ in range(11))
        print(f"The unit, an empty page's rerun: {unit:.3f} s")
        print_row(
            "table", "action", "timed", "median units", "9 in 10", "worst", "worst at", "most MB a view"
        )
        for name in options.tables:
            file = Path(folder, f"{name}.csv")
            MAKERS[name]().to_csv(file, index=False)
            measure(browser, file, options.pages, unit, options.each)
            if options.peer:
                with yardstick(browser, "minimal_tree_page") as peer:
                    print(f"{name}: the minimal page's first tree {peer.time_upload(file):.2f} s")


if __name__ == "__main__":
    main()
