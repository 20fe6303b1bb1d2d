"""Rows with more cells than columns, because a text holds the separator and was not quoted."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Ints
from core.data.reading.grid import PADDING, Grid, Row, is_filled
from core.data.reading.layout.profile import Profile
from core.data.reading.log import Log, rows_named

_MOST_ROWS = 20_000


def rejoined(grid: Grid, stripped: Grid, places: Ints, width: int, log: Log) -> Grid:
    """`grid`, in which the cells of such a text are one again wherever it is plain which cells those are."""
    if not grid.separator or len(grid.columns) <= width:
        return grid
    is_long = np.any([is_filled(column) for column in stripped.columns[width:]], axis=0)
    long = places[is_long[places]]
    if not 0 < len(long) <= min(_MOST_ROWS, len(places) / 2):
        return grid
    profile = Profile(stripped.take(places[~is_long[places]][:400]))
    mended = {
        place: row
        for place, cells in zip(long, grid.rows(long), strict=True)
        if (row := _one_fit(cells[: grid.widths[place]], width, grid.separator, profile))
    }
    if not mended:
        return grid
    changed = np.isin(np.arange(len(grid)), list(mended))
    log.note(
        f"A text in {rows_named(grid.numbers[changed])} holds the separator, and was put together again."
    )
    columns = [
        pc.replace_with_mask(
            column, changed, pa.array([row[at] if at < width else "" for row in mended.values()])
        )
        for at, column in enumerate(grid.columns)
    ]
    return replace(grid, columns=columns, widths=np.where(changed, width, grid.widths))


def _one_fit(cells: Row, width: int, separator: str, profile: Profile) -> Row | None:
    """The one way of joining neighbours that leaves numbers and dates in their columns, if there is one."""
    extra, fits = len(cells) - width, []
    for at in range(width):
        row = [*cells[:at], separator.join(cells[at : at + extra + 1]), *cells[at + extra + 1 :]]
        if profile.types[at] == "text" and not profile.labels(
            [c.strip(PADDING) for c in row] + [""] * len(profile.types)
        ):
            fits.append((row, cells[at + 1].startswith(" ")))
    in_prose = [row for row, is_spaced in fits if is_spaced]
    return fits[0][0] if len(fits) == 1 else in_prose[0] if len(in_prose) == 1 else None
