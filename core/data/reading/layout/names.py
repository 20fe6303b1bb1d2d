"""Which columns of the grid are the table's, and a name of its own for each."""

import unicodedata
from collections.abc import Collection

import numpy as np

from core import wording
from core.data.reading.grid import PADDING, Grid, Row, is_filled
from core.data.reading.layout.header import Header
from core.data.reading.log import Log, quoted, rows_named


def table_columns(body: Grid, header: Header, width: int, log: Log) -> list[int]:
    """The places of the columns that have a name or a value. Notes rows with other than `width` cells."""
    places = [p for p, name in enumerate(header.names) if name or is_filled(body.columns[p]).any()]
    in_file = int(body.widths.max())
    if n_empty := len(set(range(in_file)) - set(places)):
        log.note(f"Skipped {wording.count(n_empty, 'column')} with no name and no values.")
    if beyond := [place for place in places if place >= width]:
        long = np.flatnonzero(np.any([is_filled(body.columns[place]) for place in beyond], axis=0))
        numbers = body.numbers[long]
        text = f"There are more cells than columns in {rows_named(numbers)}, so cells may have shifted."
        if len(long) <= max(1, len(body) / 20):
            places = places[: -len(beyond)]
            extra = [cell for row in body.rows(long[:5]) for cell in row[width:] if cell]
            text += f" The extra cells were left out: {quoted(extra)}."
        log.note(text, "Skip those rows" if len(long) < 500 else "", skip_rows=numbers[:500].tolist())
    short = body.numbers[body.widths <= min(places[-1], width - 1)]
    if len(short):
        log.note(
            f"There are fewer cells than columns in {rows_named(short)}. The last ones count as missing."
        )
    return places


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).strip(PADDING).split())


def unique_names(written: Row, log: Log, expected: Collection[str] = ()) -> list[str]:
    """Names on one line each, none empty and no two alike; spelled as in `expected` where only case differs."""
    tidied = [tidy(name) for name in written]
    absent = {name.casefold(): name for name in expected if name not in tidied}
    tidied = [name if name in expected else absent.get(name.casefold(), name) for name in tidied]
    if any("\n" in name or "\r" in name for name in written):
        log.note("Line breaks in column names became spaces.")
    taken, names, unnamed, repeated = set(tidied), dict[str, None](), list[str](), list[str]()
    for number, name in enumerate(tidied, 1):
        if not name or name in names:
            stem, copy = name or f"Column {number}", 1
            new = stem
            while new in taken:
                copy += 1
                new = f"{stem} ({copy})"
            taken.add(new)
            (repeated if name else unnamed).append(new)
            name = new
        names[name] = None
    if unnamed and any(tidied):
        log.note(f"Columns without a name are called {quoted(unnamed)}.")
    if repeated:
        log.note(f"Columns that repeat an earlier name are called {quoted(repeated)}.")
    return list(names)
