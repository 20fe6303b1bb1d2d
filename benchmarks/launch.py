"""The time from starting the server to the first tree in a browser, with no kernels cached and then with.

python -m benchmarks.launch
"""

import tempfile
import time

from benchmarks.browser_driver import Visitor, chromium, serve
from benchmarks.harness import print_row


def main() -> None:
    print_row("launch", "seconds to the first tree", "seconds until every method is ready")
    with chromium() as browser, tempfile.TemporaryDirectory() as kernels:
        for launch in ("first ever", "second", "third"):
            start = time.perf_counter()
            with serve(SPLITWOOD_WARM_UP="1", NUMBA_CACHE_DIR=kernels) as server:
                page = Visitor(browser, server.url).page
                page.goto(f"{server.url}/tree?sample=churn")
                page.locator("#n1").wait_for()
                first_tree = time.perf_counter() - start
                page.get_by_text("Preparing method").wait_for(state="detached")
                print_row(launch, first_tree, time.perf_counter() - start)
                page.close()


if __name__ == "__main__":
    main()
