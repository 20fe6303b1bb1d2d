"""Times `splitwood.analyse` on each of the browser benchmark's tables: `python -m benchmarks.analyse [TABLE ...]`.

Each figure is the seconds that a step adds to those before it, from a CSV file.
"""

import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import splitwood
from benchmarks.browser_tables import MAKERS, mixed
from benchmarks.harness import print_head, print_row

FORMATS = ("html", "pptx", "xlsx")


def steps(file: Path) -> list[float]:
    times = [time.perf_counter()]
    found = splitwood.analyse(file, compare="variant" if file.stem == "arms" else None)
    times.append(time.perf_counter())
    assert found.tree and found.headline
    times.append(time.perf_counter())
    for extension in FORMATS:
        found.save(file.with_suffix(f".{extension}"))
        times.append(time.perf_counter())
    return [round(later - earlier, 2) for earlier, later in pairwise(times)]


def main(names: list[str]) -> None:
    print_head("table", "read and prepared", "tree and headline", *FORMATS)
    with tempfile.TemporaryDirectory() as folder:
        for task in ("classification", "regression"):  # Loads the kernels.
            mixed(6_000, task).to_csv(file := Path(folder, "warm.csv"), index=False)
            steps(file)
        for name in names or MAKERS:
            MAKERS[name]().to_csv(file := Path(folder, f"{name}.csv"), index=False)
            print_row(name, *steps(file))


if __name__ == "__main__":
    main(sys.argv[1:])
