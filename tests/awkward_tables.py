"""Small tables of the kinds that break tools. In each, the outcome is the last column."""

import string

import numpy as np
import pandas as pd


def _tables():
    rng = np.random.default_rng(0)
    n = 160
    x, z, noise = rng.normal(size=(3, n)).round(3)
    colour, shape = rng.choice(["red", "green", "blue"], n), rng.choice(["round", "square"], n)
    day = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, n), unit="D")
    signal = (2 * x + (colour == "red") + noise / 2).round(2)
    answer = np.where(signal > 0.3, "yes", "no")
    mixed = {"x": x, "z": z, "colour": colour}

    def gappy(values):
        return pd.Series(values).where(rng.random(n) < 0.1)

    def both(name, columns, number=signal):
        yield f"{name}, classes", {**columns, "outcome": np.where(number > np.median(number), "yes", "no")}
        yield f"{name}, number", {**columns, "outcome": number}

    yield "two rows, classes", {"x": [1.5, 2.5], "outcome": ["no", "yes"]}
    yield "two rows, number", {"x": [1.5, 2.5], "outcome": [10.5, 20.25]}
    yield "five rows", {"x": [1.5, 2, 2, 7, 9], "kind": list("aabba"), "outcome": [1.5, 2, 4, 8, 16]}
    yield "only the outcome", {"outcome": signal}
    yield from both("one column", {"x": x})
    yield from both("one category", {"colour": colour}, (colour == "red") + noise / 4)
    yield from both("all categories", {"colour": colour, "shape": shape}, (colour == "red") + noise / 4)
    survey = {
        "size": np.array(["Low", "Medium", "High", "Not sure"])[np.digitize(x, [-0.5, 0.5, 1.5])],
        "month": day.strftime("%b"),
        "zip_code": 10_001 + np.arange(n) % 6,
        "ease": np.where(z > 1.3, 99, np.arange(n) % 5 + 1),
        "member": np.resize(["Yes", "Y", "No", "N", "Y", "No", "1"], n),
        "tags": [
            f"{each}, {other}" if at % 3 else f"{other}, {each}"
            for at, (each, other) in enumerate(zip(colour, shape, strict=True))
        ],
    }
    yield from both("columns with meanings", survey, signal + 2 * (colour == "red"))
    yield from both("mostly missing", {name: gappy(values) for name, values in mixed.items()})
    yield from both("dates only", {"day": day, "time": day + pd.to_timedelta(z, unit="h")}, day.year + noise)
    yield from both("an empty column", {"x": x, "empty": np.nan, "same": 7, "colour": colour})
    yield from both("nothing varies", {"empty": np.full(n, np.nan), "same": 7})
    yield from both("noise", mixed, rng.normal(size=n))
    yield from both("huge and tiny columns", {"huge": x * 1e300, "tiny": z * 1e-300}, signal + z)
    yield "the widest range", {"x": np.tanh(x) * 1.79e308, "z": np.round(z) * 5e-324, "outcome": signal}
    yield "an exact fit", {"x": np.arange(n) % 20, "z": z, "outcome": 3.0 * (np.arange(n) % 20)}
    yield "a huge outcome", {**mixed, "outcome": signal * 1e300}
    yield "a large outcome", {**mixed, "outcome": signal * 1e28}
    yield "a small outcome", {**mixed, "outcome": signal * 1e-28}
    yield "a tiny outcome", {**mixed, "outcome": signal * 1e-300}
    yield "a class of one row", {**mixed, "outcome": ["maybe", *answer[1:]]}
    yield "one case", {**mixed, "outcome": ["yes"] + ["no"] * (n - 1)}
    yield "one other number", {**mixed, "outcome": [5.5] + [0.0] * (n - 1)}
    spread = rng.uniform(0, 26, 520).round(3)
    letters = np.array(list(string.ascii_uppercase))[spread.astype(int) % 26]
    yield "26 classes", {"x": spread + rng.normal(size=520), "z": rng.normal(size=520), "outcome": letters}
    towns, w = np.arange(10_000) % 5_000, rng.normal(size=10_000).round(2)
    named = {"town": [f"town {town}" for town in towns], "w": w}
    yield from both("5,000 levels", named, (w + 2 * (towns % 2) + rng.normal(size=10_000)).round(2))


TABLES = {name: pd.DataFrame(columns) for name, columns in _tables()}

BARELY_FITTABLE = [
    pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}),
    pd.DataFrame({"x": [1, 2, None, 4], "y": [0, 0, 1, 1]}),
    pd.DataFrame({"x": 1, "gone": np.nan, "none": pd.Categorical([None] * 40), "y": np.arange(40.0)}),
    pd.DataFrame({"x": np.arange(41.0), "y": list("a" * 20 + "b" * 20 + "c")}),
    pd.DataFrame({"town": pd.Categorical(np.arange(300) // 3), "y": list("abc") * 100}),
]


def task_of(name):
    return "regression" if TABLES[name]["outcome"].dtype.kind == "f" else "classification"
