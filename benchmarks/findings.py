"""The time from an upload to the first tree and to the complete findings, in Chromium and by `analyse`.

python -m benchmarks.findings [ROWS ...]
"""

import sys
import tempfile
import time
from pathlib import Path

import splitwood
from benchmarks.browser_driver import Visitor, chromium, serve
from benchmarks.browser_tables import mixed
from benchmarks.harness import print_head, print_row

_HAS_TREE = """() => (function within(root) {
  return root.querySelector("#n1")
    || [...root.querySelectorAll("*")].some((each) => each.shadowRoot && within(each.shadowRoot));
})(document)"""


def main() -> None:
    print_head("rows", "first tree, s", "complete findings, s", "`analyse` and its report, s")
    with chromium() as browser, serve() as server, tempfile.TemporaryDirectory() as folder:
        # The first table only loads the kernels.
        for place, n_rows in enumerate(
            [6_000, *(map(int, sys.argv[1:]) if sys.argv[1:] else (5_000, 50_000, 1_000_000))]
        ):
            mixed(n_rows).to_csv(file := Path(folder, f"{n_rows}.csv"), index=False)
            page = Visitor(browser, server.url).open().page
            start = time.perf_counter()
            page.locator(".st-key-drop input[type=file]").set_input_files(file)
            page.wait_for_function(_HAS_TREE, polling=20)
            first_tree = time.perf_counter() - start
            # The page's last element. Playwright's own waiting would look ever more rarely.
            page.wait_for_function("document.body.textContent.includes('Download the report')", polling=20)
            complete = time.perf_counter() - start
            page.close()
            start = time.perf_counter()
            splitwood.analyse(file).html()
            if place:
                print_row(n_rows, first_tree, complete, time.perf_counter() - start)


if __name__ == "__main__":
    main()
