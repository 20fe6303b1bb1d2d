"""Reading and typing a file, against `pandas.read_csv`, which only splits cells and parses plain numbers.

python -m benchmarks.reading [--full]
"""

import io
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import core
from benchmarks.harness import geometric_mean, print_head, print_row, timed

MEGABYTE = 10**6
Columns = dict[str, object]


def numbers(rng: np.random.Generator, n_rows: int, n_columns: int = 20) -> Columns:
    return {f"x{place}": rng.normal(size=n_rows).round(6) for place in range(n_columns)}


def small_integers(rng: np.random.Generator, n_rows: int) -> Columns:
    return {f"x{place}": rng.integers(0, 100, n_rows) for place in range(20)}


def levels(rng: np.random.Generator, n_rows: int) -> Columns:
    words = pa.array(["North", "South", "Month-to-month", "Yes", "No", "Electronic check"])
    return {f"x{place}": words.take(rng.integers(0, len(words), n_rows)) for place in range(12)}


def mixed(rng: np.random.Generator, n_rows: int) -> Columns:
    """A customer table: a code, a time, levels, counts and measurements with gaps."""
    return {
        "customer": pa.array(np.strings.add("C-", rng.permutation(n_rows).astype(str))),
        "joined": (1_600_000_000 + rng.integers(0, 10**8, n_rows)).astype("datetime64[s]"),
        **{f"level {name}": values for name, values in list(levels(rng, n_rows).items())[:4]},
        **{f"count {place}": rng.poisson(20, n_rows) for place in range(4)},
        **{name: pa.array(x, mask=rng.random(n_rows) < 0.05) for name, x in numbers(rng, n_rows, 6).items()},
    }


def written(make: Callable[..., Columns], megabytes: int, quoted: bool = False) -> bytes:
    """A CSV file of about that size."""

    def of(n_rows: int) -> bytes:
        stream = io.BytesIO()
        options = csv.WriteOptions(quoting_style="needed" if quoted else "none", quoting_header="none")
        csv.write_csv(pa.table(make(np.random.default_rng(0), n_rows)), stream, options)
        return stream.getvalue()

    return of(200 * megabytes * MEGABYTE // len(of(200)))


def with_pandas(raw: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(raw))


def main() -> None:
    cases: list[tuple[str, Callable[..., Columns], int, bool]] = [
        ("measurements", numbers, 100, False),
        ("small whole numbers", small_integers, 100, False),
        ("levels", levels, 100, False),
        ("2,000 columns", partial(numbers, n_columns=2000), 100, False),
        ("mixed, texts in quotes", mixed, 100, True),
        *(
            ("mixed", mixed, size, False)
            for size in ((25, 100, 200, 400) if "--full" in sys.argv else (25, 100))
        ),
    ]
    print_head(
        "file", "MB", "rows", "Splitwood, s", "pandas, s", "times pandas", "screening, s", "same numbers"
    )
    ratios = []
    for name, make, megabytes, quoted in cases:
        raw = written(make, megabytes, quoted)
        ours, table = timed(partial(core.read_table, raw, "table.csv"), budget=1.5)
        theirs, plain = timed(partial(with_pandas, raw), budget=1.5)
        screening, _ = timed(partial(core.screen, table.frame, table.frame.columns[-1]), budget=0.1)
        numeric = plain.select_dtypes("number")
        agree = table.frame.shape == plain.shape and np.allclose(
            table.frame[numeric.columns], numeric, equal_nan=True
        )
        ratios.append(ours / theirs)
        print_row(
            name,
            len(raw) // MEGABYTE,
            len(plain),
            ours,
            theirs,
            ratios[-1],
            screening,
            "yes" if agree else "NO",
        )
    print(
        f"\nTimes pandas: geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}. The aim is at most 3."
    )


if __name__ == "__main__":
    main()
