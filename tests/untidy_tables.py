"""Random tables with a pattern to find, behind gaps, dates and awkward names."""

import numpy as np
import pandas as pd


def untidy_table(n_rows, n_classes, seed):
    """Every kind of column, with ties, gaps and awkward names. `n_classes` 1 gives a numeric outcome."""
    rng = np.random.default_rng(seed)

    def gapped(values, share=0.15):
        return pd.Series(values).mask(rng.random(n_rows) < share)

    fine, few, town = rng.normal(size=n_rows), rng.integers(-3, 4, n_rows), rng.integers(0, 70, n_rows)
    kind, day = rng.integers(0, 5, n_rows), rng.integers(0, 900, n_rows)
    second = rng.integers(0, 10**7, n_rows)
    frame = pd.DataFrame(
        {
            "R&D <5": gapped(fine / 1000),
            'size 6"': few,
            "C:\\new": np.where(rng.random(n_rows) < 0.8, 0, rng.exponential(1e6, n_rows)),
            "kind": gapped(np.array(["O'Neil", "<15", "=1+1", "NULL", "e"], object)[kind]),
            "town": gapped([f"town {each}" for each in town], 0.05),
            "flag": rng.random(n_rows) < 0.3,
            "day": gapped(pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")),
            "time": pd.Timestamp("2021-01-01") + pd.to_timedelta(second, "s"),
        }
    )
    y = (
        fine
        + 0.3 * few
        + (kind % 2)
        + 2 * (town % 3 == 0)
        + day / 600
        + second / 1e7
        + rng.normal(size=n_rows)
    )
    if n_classes > 1:
        y = np.array([f"class '{k}'" for k in range(n_classes)])[
            np.argsort(np.argsort(y)) * n_classes // n_rows
        ]
    return frame.assign(y=y)


def odd_table(seed, n=1_500):
    """Predictors, and apart from them a numeric outcome that bends in most of them."""
    rng = np.random.default_rng(seed)
    size, days, seconds = rng.normal(size=n), rng.integers(0, 80_000, n), rng.integers(0, 400_000, n)
    who = rng.choice(["O'Neil", "a;--", "c", "d", "e"], n)
    frame = pd.DataFrame(
        {
            'size 6"': size,
            "R&D <5": rng.integers(-2_000_000_000, 2_000_000_000, n).astype(np.int32),
            "select": who,
            "flag": rng.random(n) < 0.3,
            "day": pd.Timestamp("1896-01-01") + pd.to_timedelta(days, "D"),
            "time": pd.Timestamp("1969-12-29") + pd.to_timedelta(seconds, "s"),
        }
    )
    y = np.abs(size + 0.5) * (1 + (who == "O'Neil")) + np.abs(days - 30_000) / 20_000 + frame["flag"]
    y += np.abs(seconds - 250_000) / 100_000 + frame["R&D <5"] / 2e9 + rng.normal(size=n) / 10
    for name in ('size 6"', "select", "day", "time"):
        frame[name] = frame[name].mask(rng.random(n) < 0.1)
    return frame, y + 2 * frame["day"].isna()


def untidy_box(n=600):
    """One of three classes fills a box in a number, a category and a date."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "![x](y)": np.where(rng.random(n) < 0.1, np.nan, rng.random(n).round(3)),
            "R&D <5": rng.choice(["O'Neil", "*b*", "=1+1", None], n),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=n), "D"),
        }
    )
    hot = (frame["![x](y)"] > 0.4) & (frame["R&D <5"] != "*b*") & (frame["day"] > "2021-01-01")
    return frame.assign(target=np.where(hot, "<15", rng.choice(["a", "b"], n)))
