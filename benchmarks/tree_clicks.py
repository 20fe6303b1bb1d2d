"""How long the tree pages take to redraw in Chromium, beside a Streamlit page that holds only a button.

Each time runs from the click or key to the first frame after the page's last change, and is of a state that
the server has not drawn before. `--full` adds a table of 1,000,000 rows.
"""

import statistics
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from benchmarks import harness
from benchmarks.browser_driver import RUN_APP, Visitor, chromium, serve

_EMPTY_PAGE = """import gc, time
import streamlit as st
gc.freeze()
st.button("Again")
st.text(time.time())
"""

_WATCH = """() => {
  window.timing = {};
  if (window.watching) return;
  window.watching = true;
  for (const type of ["pointerup", "keydown"]) {
    window.addEventListener(type, (event) => (timing.start = event.timeStamp), true);
  }
  const painted = () => requestAnimationFrame(() => setTimeout(() => (timing.end = performance.now())));
  const changes = { subtree: true, childList: true, characterData: true };
  new MutationObserver(painted).observe(document.querySelector("[data-testid=stMain]"), changes);
}"""


def redraws(visitor: Visitor, actions: Iterable[Callable[[], object]]) -> list[float]:
    """The seconds that each action takes to show."""
    times = []
    for act in actions:
        visitor.page.evaluate(_WATCH)
        act()
        visitor.page.wait_for_timeout(400)
        visitor.settle(250)
        times.append(visitor.page.evaluate("(timing.end - timing.start) / 1000"))
    return times


def measurements(visitor: Visitor) -> Iterator[tuple[str, list[float]]]:
    page = visitor.go("Decision tree").settle(1500).page

    def node(number: int) -> Callable[[], object]:
        return page.locator(f"#n{number}").click

    def step() -> None:
        page.get_by_role("slider").first.press("ArrowLeft")

    split = page.get_by_role("button", name="Split once").first.click
    yield "node click", redraws(visitor, map(node, (1, 2, 3, 4, 5, 6)))
    yield "step along the path", redraws(visitor, [step] * 5)
    visitor.click("Start bare")
    edits = []
    for number in range(5):
        node(number)()
        edits += redraws(visitor.settle(), [split])
    yield "edit", edits
    visitor.click("Split", "tab")
    yield "node click, Split tab", redraws(visitor, map(node, (0, 1, 2, 3)))
    visitor.go("Pruning")
    yield "step on the Pruning page", redraws(visitor, [step] * 5)


def main() -> None:
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        (folder / "empty.py").write_text(_EMPTY_PAGE)
        with serve([*RUN_APP[:-1], str(folder / "empty.py")]) as server:
            visitor = Visitor(browser, server.url).open()
            empty = statistics.median(redraws(visitor, [visitor.page.get_by_text("Again").click] * 7))
            visitor.page.close()

        files = [harness.TABLES / "adult.csv.gz"] if harness.TABLES.exists() else []
        for n_rows in [50_000] * (not files) + [1_000_000] * ("--full" in sys.argv):
            files.append(folder / f"generated {n_rows}.csv")
            harness.generated(n_rows, "classification").frame.round(4).to_csv(files[-1], index=False)

        harness.print_row("table", "action", "median seconds", "worst", "median / empty page")
        harness.print_row(*["---"] * 5)
        harness.print_row("none", "empty page", empty, "", 1.0)
        with serve() as server:
            for file in files:
                visitor = Visitor(browser, server.url).upload(file)
                for action, times in measurements(visitor):
                    median = statistics.median(times)
                    harness.print_row(file.name, action, median, max(times), median / empty)
                visitor.page.close()


if __name__ == "__main__":
    main()
