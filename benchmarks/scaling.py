"""How the time and the memory of each method's default fit grow with the rows, on a table of 20 columns.

Memory is the most that a fit has allocated at once, besides the table. Tracing it slows a fit, so the time is
from other runs.

    python -m benchmarks.scaling [--regression] [METHOD ...]
"""

import sys
from functools import partial
from itertools import pairwise

from benchmarks.browser_tables import mixed
from benchmarks.harness import print_head, print_row, timed, traced
from core import methods
from core.data.dataset import Dataset
from core.model import Method

SIZES = (10_000, 100_000, 1_000_000)


def measure(method: Method, data: Dataset) -> tuple[float, float]:
    """Seconds and megabytes."""
    fit = partial(method.fit, data)
    peak = traced(fit)[1]
    return timed(fit, 0.5)[0], peak / 1e6


def main(arguments: list[str]) -> None:
    task = "regression" if "--regression" in arguments else "classification"
    tables = [Dataset.from_frame(mixed(n_rows, task), "y") for n_rows in SIZES]
    print_head("method", "figure", *(f"{n_rows:,} rows" for n_rows in SIZES), "first step ×", "second step ×")
    worst = {"seconds": 0.0, "MB": 0.0}
    for method in map(methods.get, [name for name in arguments if name != "--regression"] or methods.NAMES):
        method.fit(tables[0])  # Loads its kernels.
        found = [measure(method, data) for data in tables]
        for unit, figures in zip(worst, zip(*found, strict=True), strict=True):
            steps = [round(larger / smaller, 1) for smaller, larger in pairwise(figures)]
            print_row(method.title, unit, *figures, *steps)
            worst[unit] = max(worst[unit], *steps)
    print(
        f"\nTen times the rows takes at most {worst['seconds']} times the time and {worst['MB']} times the memory."
    )


if __name__ == "__main__":
    main(sys.argv[1:])
