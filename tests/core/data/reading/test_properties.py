"""Random tables, written in random untidy styles, read back as they were. And no input is a crash."""

import contextlib
import csv
import datetime
import gzip
import random

import pandas as pd
import pytest

import core
from core.data.schema import kind_of
from core.data.screening import suggest_target
from tests.reading_helpers import contents, written
from tests.workbook_files import WRITERS

WORDS = [
    "Ash",
    "Birch Hill",
    "O'Neil",
    "Genève",
    "R&D <5",
    "up, down",
    'size 6"',
    "two\nlines",
    "a;b",
    "=1+1",
    "x|y",
]
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]


def random_column(rng, n_rows, decimal, gap):
    """The values, and their cells. One value in each column settles what would otherwise be unclear."""
    kind = rng.choice(["whole", "real", "money", "percent", "date", "level", "code"])
    thousands = rng.choice(["", " ", "," if decimal == "." else "."])

    def digits(number):
        return f"{number:,.2f}".translate({ord(","): thousands, ord("."): decimal})

    if kind == "date":
        days = [datetime.date(2000, 1, 1) + datetime.timedelta(rng.randrange(9000)) for _ in range(n_rows)]
        days[-1], form = days[-1].replace(day=25), rng.choice(DATE_FORMATS)
        values, cells = [day.isoformat() for day in days], [day.strftime(form) for day in days]
    elif kind == "level":
        values = cells = rng.choices(rng.sample(WORDS, 4), k=n_rows)
    elif kind == "code":
        values = cells = [f"{rng.randrange(9999):05}" for _ in range(n_rows)]
    elif kind == "whole":
        values = [rng.randrange(-50, 1500) for _ in range(n_rows)]
        cells = list(map(str, values))
    else:
        values = [rng.randrange(-(10**6), 10**8) / 100 for _ in range(n_rows)]
        write = {
            "real": digits,
            "percent": lambda number: f"{digits(number)}%",
            "money": lambda number: f"${digits(number)}" if number >= 0 else f"$({digits(-number)})",
        }[kind]
        cells = list(map(write, values))
    gaps = {row for row in range(n_rows - 1) if rng.random() < 0.1}
    return (
        [None if row in gaps else value for row, value in enumerate(values)],
        [gap if row in gaps else cell for row, cell in enumerate(cells)],
    )


def random_file(seed):
    rng = random.Random(seed)
    n_rows, decimal, gap = rng.randrange(6, 60), rng.choice(".,"), rng.choice(["", "", "?", "#N/A", "NULL"])
    amounts = [rng.randrange(1, 900) for _ in range(n_rows)]
    labels = [f"item {row}" for row in range(n_rows)]
    columns = {"name": (labels, labels), "amount": (amounts, list(map(str, amounts)))}
    for place in range(rng.randrange(7)):
        columns[f"{rng.choice(['value', 'größe', 'a, b', 'net (kg)'])} {place}"] = random_column(
            rng, n_rows, decimal, gap
        )
    expected = {name: values for name, (values, _) in columns.items()}
    rows = [list(row) for row in zip(*(cells for _, cells in columns.values()), strict=True)]

    def sometimes():
        return rng.random() < 0.25

    def line(*cells):
        return [*cells, *[""] * (len(columns) - len(cells)) * is_padded]

    is_padded = sometimes()
    if sometimes():
        rows = [[f" {cell} " for cell in row] for row in rows]
    if sometimes():
        rows = [row[: max(place for place, cell in enumerate(row) if cell) + 1] for row in rows]
    if sometimes():
        rows.insert(rng.randrange(1, n_rows), line())
    if rng.random() < 0.85:
        rows.insert(0, list(columns))
    else:
        expected = {f"Column {place}": values for place, values in enumerate(expected.values(), 1)}
    if sometimes():
        rows = [line("Annual report, by item"), *[line()] * rng.randrange(2), *rows]
    if sometimes():
        rows.append(line("Total", str(sum(amounts))))
    if sometimes():
        rows += [*[line()] * rng.randrange(2), line("Source: our own survey")]
    if sometimes():
        rows = [[*row, ""] for row in rows]
    if sometimes():
        rows = [["", *row] for row in rows]
    quoting = csv.QUOTE_ALL if sometimes() else csv.QUOTE_MINIMAL
    text = written(rows, rng.choice(",;\t|"), quoting=quoting, line_end=rng.choice(["\n", "\r\n", "\r"]))
    raw = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(raw) if sometimes() else raw, rows, expected


@pytest.mark.parametrize("batch", range(6))
def test_a_random_untidy_file_reads_back(batch):
    for seed in range(50 * batch, 50 * batch + 50):
        raw, _, expected = random_file(seed)
        assert contents(core.read_table(raw, "t.csv")) == expected, seed


def as_workbook(rows, form):
    return WRITERS[form]([[cell.replace("=1+1", "'1+1") for cell in row] for row in rows])


@pytest.mark.parametrize("form", WRITERS)
def test_a_random_untidy_sheet_reads_back(form):
    for seed in range(25):
        _, rows, expected = random_file(seed)
        expected = {name: ["'1+1" if v == "=1+1" else v for v in values] for name, values in expected.items()}
        assert contents(core.read_table(as_workbook(rows, form), "t")) == expected, seed


PIECES = [
    *',,,;;\t\t|\n\n\n\r""" 0011259..-+%$():/eEaZ#\\\0é',
    "'",
    "::",
    "   ",
    "NA",
    "Total",
    "2024-01-31",
    "1e999",
    "sep=",
    "Jan",
]


def damaged(rng, raw):
    raw = bytearray(raw)
    for _ in range(rng.randrange(1, 8)):
        at = rng.randrange(len(raw) + 1)
        raw[at : at + rng.choice([0, 1, 1, 20])] = rng.choice(
            [rng.choice(PIECES).encode(), rng.randbytes(1), b""]
        )
    return bytes(raw[: rng.randrange(len(raw) + 1)] if rng.random() < 0.2 else raw)


def fuzzed(seed):
    rng = random.Random(seed)
    raw, rows, expected = random_file(seed % 40)
    if seed % 2:
        raw = "".join(rng.choices(rng.sample(PIECES, rng.randrange(2, 20)), k=rng.randrange(1, 200))).encode()
    elif seed % 20 == 0:
        raw = damaged(
            rng,
            as_workbook(rows, rng.choice(list(WRITERS)))
            if seed % 40
            else pd.DataFrame(expected).to_parquet(),
        )
    elif seed % 20 == 2:
        raw = damaged(rng, pd.DataFrame(expected).to_string(na_rep="").encode())
    else:
        raw = damaged(rng, raw)
    overrides = [
        *[{}] * 6,
        {"header_row": rng.randrange(4)},
        {"separator": rng.choice([",", " ", "  ", "", "-"])},
        {"types": dict.fromkeys([*expected, "Column 1"], rng.choice(["number", "date", "category"]))},
        {"missing": {name: [rng.choice(PIECES)] for name in expected}, "skip_rows": [2, 3]},
    ]
    return raw, rng.choice(overrides)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("batch", range(4))
def test_any_bytes_give_a_table_or_a_refusal(batch):
    for seed in range(200 * batch, 200 * batch + 200):
        raw, overrides = fuzzed(seed)
        with contextlib.suppress(core.InputError):
            frame = core.read_table(raw, "t", **overrides).frame
            assert len(frame), seed
            assert frame.columns.is_unique, seed
            assert all(kind_of(v) != "category" or v.dtype == "category" for _, v in frame.items()), seed
            core.screen(frame, suggest_target(frame))
