"""Typing all columns. What one column cannot tell by itself is settled from the others."""

from collections import Counter
from dataclasses import replace

from core.data.reading.log import Log
from core.data.reading.options import Options
from core.data.reading.types import missing_values
from core.data.reading.types.column_format import ColumnFormat, RawColumn, TypedColumn
from core.data.reading.types.values import read_column
from core.runtime.threads import Progress, parallel_map


def asked_format(name: str, options: Options, earlier: ColumnFormat | None) -> ColumnFormat:
    """What the user's choices, and then an earlier file's column of that name, say about a column."""
    earlier = earlier or ColumnFormat()
    gaps = {None: earlier.gaps, True: missing_values.MAYBE_LEVELS, False: frozenset[str]()}[
        options.na_is_missing
    ]
    return ColumnFormat(
        options.types.get(name, earlier.kind),
        options.decimal or earlier.decimal,
        options.date_order or earlier.date_order,
        gaps,
        earlier.merge_case if options.merge_case is None else options.merge_case,
        (*earlier.declared, *(str(value).strip() for value in options.missing.get(name, []))),
    )


def read_columns(
    requests: list[RawColumn], options: Options, log: Log, progress: Progress
) -> list[TypedColumn]:
    columns = parallel_map(read_column, requests, progress)
    pairs = list(zip(requests, columns, strict=True))
    decimal, date_order = (
        None if getattr(options, point) else _file_convention(pairs, point)
        for point in ("decimal", "date_order")
    )
    gaps = frozenset[str]().union(*(c.style.gaps for c in columns if c.style.kind != "category"))

    def settle(pair: tuple[RawColumn, TypedColumn]) -> TypedColumn:
        request, column = pair
        style, used = request.style, column.style
        if "decimal" in column.assumed and decimal not in (None, used.decimal) and not request.is_stored:
            style = replace(style, decimal=decimal)
        if "date_order" in column.assumed and date_order not in (None, used.date_order):
            style = replace(style, date_order=date_order)
        if used.kind == "category" and options.na_is_missing is None and request.known_levels is None:
            style = replace(style, gaps=gaps)
            if "gaps" not in column.assumed:
                return replace(column, style=replace(used, gaps=gaps))
        european = request.is_european or ("date_order" in column.assumed and decimal == ",")
        settled = replace(request, style=style, is_european=european)
        return column if (style, european) == (request.style, request.is_european) else read_column(settled)

    columns = parallel_map(settle, pairs)
    log.note_columns((r.name, remark) for r, c in zip(requests, columns, strict=True) for remark in c.remarks)
    for point in ("decimal", "date_order"):
        used = [c.style for c in columns if point in c.assumed] or [c.style for c in columns]
        log.chosen[point] = _commonest([getattr(style, point) for style in used])
    return columns


def _file_convention(pairs: list[tuple[RawColumn, TypedColumn]], point: str) -> str | None:
    """What the columns that can tell say on one point of style, unless it is just what was expected."""
    told = [
        (getattr(request.style, point), getattr(column.style, point))
        for request, column in pairs
        if point not in column.assumed and not request.is_stored
    ]
    return _commonest([found for expected, found in told if found != expected])


def _commonest(values: list[str | None]) -> str | None:
    counts = Counter(filter(None, values))
    return max(counts, key=counts.__getitem__, default=None)
