"""Server memory over many uploads: `python -m benchmarks.uploads [--uploads 200] [--rows 20000]`.

Each upload is a new table, taken to its findings. Half come through one tab that stays open, and half through
tabs that are closed after a few. The caches are bounded, so memory should rise until they are full and no further.
"""

import argparse
import io
import re
from urllib.request import urlopen

import numpy as np
import pandas as pd
import psutil

from benchmarks.browser_driver import Visitor, chromium, serve
from benchmarks.harness import print_row

UPLOADS_A_SHORT_VISIT = 5


def table(seed: int, n_rows: int) -> bytes:
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 6)).round(4)).add_prefix("x")
    frame["outcome"] = frame["x0"] + rng.normal(size=n_rows) > 0
    frame.to_csv(file := io.BytesIO(), index=False)
    return file.getvalue()


def upload(visitor: Visitor, name: str, raw: bytes) -> None:
    page = visitor.page
    visitor.link("Start").click()
    page.locator(".st-key-drop input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": raw}
    )
    page.get_by_role("button", name="Download the report").wait_for()


def held_by_streamlit(url: str) -> int:
    """The bytes of uploaded files that Streamlit itself still holds."""
    with urlopen(f"{url}/_stcore/metrics?families=cache_memory_bytes") as response:
        return sum(map(int, re.findall(r"UploadedFileManager.* (\d+)", response.read().decode())))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--uploads", type=int, default=200)
    parser.add_argument("--rows", type=int, default=20_000)
    asked, sizes = parser.parse_args(), []
    print_row("uploads", "server MB", "threads", "MB of files held by Streamlit")
    with serve() as server, chromium() as browser:
        process = psutil.Process(server.pid)
        lasting, passing = (Visitor(browser, server.url).open() for _ in range(2))
        for count in range(1, asked.uploads + 1):
            upload(lasting if count % 2 else passing, f"table {count}.csv", table(count, asked.rows))
            if count % (2 * UPLOADS_A_SHORT_VISIT) == 0:
                passing.page.close()
                passing = Visitor(browser, server.url).open()
                sizes.append(process.memory_info().rss / 1e6)
                held = held_by_streamlit(server.url) / 1e6
                print_row(str(count), f"{sizes[-1]:,.0f}", str(process.num_threads()), f"{held:.1f}")
    quarters = [f"{part.mean():,.0f}" for part in np.array_split(np.array(sizes), 4)]
    print(f"Mean MB in each quarter of the run: {', '.join(quarters)}")


if __name__ == "__main__":
    main()
