"""Short ways to read a text, and to compare what was read."""

import csv
import io

import pandas as pd

import core


def read(text, **overrides):
    return core.read_table(text.encode(), "table.csv", **overrides)


def values(series):
    """A column as a list, with None for missing and dates as ISO text."""
    if series.dtype.kind == "M":
        return [None if pd.isna(stamp) else str(stamp).removesuffix(" 00:00:00") for stamp in series]
    return [None if pd.isna(value) else value for value in series.tolist()]


def contents(table):
    return {name: values(series) for name, series in table.frame.items()}


def written(rows, separator=",", quoting=csv.QUOTE_MINIMAL, line_end="\n"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows(rows)
    return stream.getvalue().replace("\r\n", line_end)


def read_column(cells, name="x", separator=",", **overrides):
    """The table of these cells, beside a column that keeps rows with an empty cell from being empty."""
    rows = [["place", name], *([place + 10, cell] for place, cell in enumerate(cells))]
    return read(written(rows, separator), **overrides)


def column(cells, name="x", **options):
    return values(read_column(cells, name, **options).frame[name])


def noted(table, *words):
    """Whether one note has all of the words."""
    return any(all(word in note for word in words) for note in table.notes)
