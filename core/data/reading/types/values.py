"""One column of texts as numbers, dates or levels."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats, Mask
from core.data.reading.grid import as_mask, as_texts
from core.data.reading.log import Remark, quoted, rows_named
from core.data.reading.options import DATE_ORDERS
from core.data.reading.types import fast_path, missing_values
from core.data.reading.types.column_format import Request, Style, Typed
from core.data.reading.types.dates import Dates, from_numbers
from core.data.reading.types.distinct_texts import Cells
from core.data.reading.types.levels import read_levels
from core.data.reading.types.numbers import Numbers
from core.data.reading.types.times import read_times
from core.data.schema import Kind

_CALENDAR_PART = re.compile(r"(?i)day|dd|month|mm|mo|week|hour|hh|hr|minute|min|second|year|yy")
_NAMED_AS_DATE = re.compile(r"(?i:(?<![a-z])(?<!to[ _-])(date|datum|fecha|dob)(?![a-z]))|[a-z](?<!To)Date\b")
_NAMED_LIKE_DATE = re.compile(
    r"(?i)(date|day|time|dt|month|period|[_ ](at|on))$|^(joined|created|updated|opened|closed|hired|born|due)$"
)
_MOST_TEXTS_CHECKED = 10_000
_LARGEST = 1e305
"""Some programs write the largest float for "no data". Near it, even a difference overflows."""


def read_column(request: Request) -> Typed:
    asked = request.style
    if asked.kind != "category" and (found := fast_path.read(request.texts)):
        kind: Kind = "date" if found.values.dtype.kind == "M" else "number"
        style = Style(
            kind, found.decimal, gaps=found.marks & missing_values.MAYBE_LEVELS, declared=asked.declared
        )
        typed = Typed(found.values, style, _gap_remarks(found.marks))
        if kind == "number" and asked.kind != "date":
            return _finish_numbers(request, typed)
        if kind == "date" and asked.kind != "number" and not asked.declared:
            return typed
    cells = Cells.of(as_texts(request.texts))
    if asked.kind == "category" or not (asked.kind or cells.may_hold_values):
        return _as_levels(request, cells)
    return _as_values(request, cells)


def _as_values(request: Request, cells: Cells) -> Typed:
    """Numbers or dates if enough of the cells are, or if that was asked for; else levels."""
    asked = request.style.kind
    numbers = Numbers(cells.groups, cells.counts)
    readings = [_as_numbers(request, numbers)] if numbers.spelled or asked == "number" else []
    if asked == "date" and readings:
        readings = [_numbers_as_dates(readings[0])]
    if not readings or np.isnan(readings[0].values).any():
        if asked != "number":
            readings.append(_as_dates(request, cells))
        if asked != "date":
            remark = Remark("times were read as a number of hours, so 13:30 is 13.5.")
            hours = read_times(cells.groups, len(cells.texts))
            readings.append(Typed(hours, Style("number"), [remark]))
    best = max(readings, key=lambda reading: cells.counts[~np.isnan(reading.values)].sum())
    declared = cells.among_any_case(request.style.declared)
    unread = np.isnan(best.values) & ~declared
    gaps = _gaps_among(cells, unread)
    strays = unread & ~gaps
    if not asked:
        if unread.all() and not cells.among(missing_values.ALWAYS | {"NA"}).all():
            return _as_levels(request, cells)
        if best is readings[0] and numbers.are_codes and not _CALENDAR_PART.fullmatch(request.name):
            return _as_levels(
                request, cells, "digits with leading zeros, or very many digits, were kept as codes."
            )
        if not _strays_are_few(cells, best.values, strays):
            mostly = best.style.kind == "number" and cells.counts[~unread].sum() > cells.counts[strays].sum()
            why = f"read as categories, because it has {quoted(cells.listed(strays)[:3])} among its numbers."
            return _as_levels(request, cells, why if mostly else "")
    found = frozenset(cells.listed(gaps))
    kind: Kind = asked or ("number" if unread.all() else best.style.kind or "number")
    remarks = [*best.remarks, *_gap_remarks(found), *_declared_remarks(request, declared.sum())]
    if strays.any():
        where = rows_named(request.rows[strays[cells.codes]])
        remarks.append(Remark(f"no {kind} in {where}, so read as missing: {quoted(cells.listed(strays))}."))
    # A column of nothing but NA says nothing on how the file's numbers mark their gaps.
    used = frozenset() if unread.all() else found & missing_values.MAYBE_LEVELS
    style = replace(best.style, kind=kind, gaps=used, declared=request.style.declared)
    typed = Typed(np.where(declared, np.nan, best.values)[cells.codes], style, remarks, best.assumed)
    return _finish_dates(request, typed) if kind == "date" else _finish_numbers(request, typed)


def _gaps_among(cells: Cells, unread: Mask) -> Mask:
    places = np.flatnonzero(unread)
    places = places[np.argsort(-cells.counts[places], kind="stable")[:_MOST_TEXTS_CHECKED]]
    gaps = np.zeros(len(unread), bool)
    gaps[places] = [missing_values.is_gap(text) for text in cells.texts.take(places).to_pylist()]
    return gaps


def _strays_are_few(cells: Cells, values: Floats, strays: Mask) -> bool:
    """Whether the texts that are no values are slips and gaps, rather than levels in their own right."""
    read = ~np.isnan(values)
    n_read, n_strays = cells.counts[read].sum(), cells.counts[strays].sum()
    if n_strays <= 1:
        return bool(n_read >= 2 * n_strays)
    share, texts = n_strays / (n_read + n_strays), cells.texts.filter(strays)
    has_digit = as_mask(pc.match_substring_regex(texts, r"\d"))
    if read.sum() <= 10 and n_read > 2 * read.sum():  # A scale such as 1, 2, 3, 4+ loses nothing as levels.
        return bool(share <= 0.02 and not (cells.counts[strays][has_digit] > 2).any())
    is_code = as_mask(pc.match_substring_regex(texts, r"^([A-Z]+-?\d+|\d+[A-Z]+\d*|\d+[a-d])$"))
    is_measured = bool((np.floor(values[read]) < values[read]).any())
    if is_code.sum() > max(2, len(texts) / 2):  # C536379 among invoice numbers.
        return False
    if len(texts) <= 2 and read.sum() > 10:  # "not measured", however often.
        return bool(share <= 0.8)
    return bool(share <= (0.2 if is_measured else 0.1))


def _as_numbers(request: Request, numbers: Numbers) -> Typed:
    if numbers.mark or not numbers.two_ways or (request.is_stored and numbers.two_ways == "."):
        mark = numbers.mark or "."
        return Typed(numbers.read(mark), Style("number", numbers.mark), numbers.remarks(mark))
    written, other = numbers.two_ways, "," if numbers.two_ways == "." else "."
    likeliest = (other if numbers.has_hundreds else written) if request.european else "."
    mark = request.style.decimal or likeliest
    remarks = numbers.remarks(mark)
    if written == "," or mark == "," or request.european:
        readings = {written: "a little over 1", other: "over a thousand"}
        rejected = "," if mark == "." else "."
        text = f"nothing in the column tells what 1{written}234 means. It was read as {readings[mark]}."
        remarks.append(Remark(text, f"Read it as {readings[rejected]}", {"decimal": rejected}))
    return Typed(numbers.read(mark), Style("number", mark), remarks, frozenset(["decimal"]))


def _as_dates(request: Request, cells: Cells) -> Typed:
    dates = Dates(cells.groups, cells.counts)
    if not dates.spellings or (dates.are_seasons and request.style.kind != "date"):
        return Typed(np.full(len(cells.texts), np.nan), Style("date"))
    if not dates.open.any():
        return Typed(dates.readings["dmy"], Style("date"), dates.remarks())
    asked = request.style.date_order if request.style.date_order in dates.orders else None
    if dates.order and asked != "ymd":
        remarks = [Remark(f"dates were read {DATE_ORDERS[dates.order]}."), *dates.remarks()]
        return Typed(dates.readings[dates.order], Style("date", date_order=dates.order), remarks)
    order = asked or dates.likeliest(request.european)
    other = next((each for each in dates.orders if each != order), order)
    text = f"nothing in the column tells the order of day and month. Dates were read {DATE_ORDERS[order]}."
    remarks = [Remark(text, f"Read them {DATE_ORDERS[other]}", {"date_order": other}), *dates.remarks()]
    return Typed(dates.readings[order], Style("date", date_order=order), remarks, frozenset(["date_order"]))


def _numbers_as_dates(typed: Typed) -> Typed:
    seconds, taken_for = from_numbers(typed.values)
    remarks = [*typed.remarks, Remark(f"the numbers were read as dates, taking them for {taken_for}.")]
    return Typed(seconds, replace(typed.style, kind="date"), remarks)


def _finish_dates(request: Request, typed: Typed) -> Typed:
    known, remarks = ~np.isnan(typed.values), typed.remarks
    if request.style.declared:
        declared = Cells.of(pa.array(request.style.declared))
        seconds = Dates(declared.groups, declared.counts).readings
        hit = np.isin(typed.values, seconds.get(typed.style.date_order or "", seconds["dmy"]))
        known, remarks = known & ~hit, remarks + _declared_remarks(request, hit.sum())
    whole, fraction = np.divmod(np.where(known, typed.values, 0), 1)
    stamps = (whole.astype(np.int64) * 10**6 + np.round(fraction * 1e6).astype(np.int64)).view(
        "datetime64[us]"
    )
    return replace(typed, values=np.where(known, stamps, np.datetime64("NaT", "us")), remarks=remarks)


def _finish_numbers(request: Request, typed: Typed) -> Typed:
    values, remarks = typed.values, list(typed.remarks)
    if request.style.declared:
        declared = Cells.of(pa.array(request.style.declared)).numbers(typed.style.decimal or ".")
        hit = np.isin(values, declared)
        values = np.where(hit, np.nan, values)
        remarks += _declared_remarks(request, hit.sum())
    if (infinite := np.abs(values) > _LARGEST).any():
        values = np.where(infinite, np.nan, values)
        remarks.append(Remark(f"infinite in {rows_named(request.rows[infinite])}, so read as missing."))
    if (suspect := missing_values.suspect_number(values)) is not None:
        text = (
            f"{suspect:.10g} recurs far from the other values, and may mean missing. It was kept as a number."
        )
        remarks.append(Remark(text, "Read it as missing", {"missing": {request.name: [f"{suspect:.10g}"]}}))
    typed = replace(typed, values=values, remarks=remarks)
    if request.style.kind is None and _NAMED_AS_DATE.search(request.name) and _could_be_dates(values):
        dated = _numbers_as_dates(typed)
        if np.isnan(dated.values).sum() == np.isnan(values).sum():
            offer = replace(
                dated.remarks[-1], offer="Keep the numbers", overrides={"types": {request.name: "number"}}
            )
            return _finish_dates(request, replace(dated, remarks=[*remarks, offer]))
    elif request.style.kind is None and _NAMED_LIKE_DATE.search(request.name) and _could_be_dates(values):
        text = "the numbers could be dates, as a spreadsheet stores them. They were kept as numbers."
        remarks.append(Remark(text, "Read them as dates", {"types": {request.name: "date"}}))
    return replace(typed, values=values.astype(np.int64)) if _are_whole(values) else typed


def _are_whole(values: Floats) -> bool:
    """A fraction usually shows among the first values, which spares a pass over the column."""
    is_whole = values.dtype.kind == "f" and all(
        (np.floor(part) == part).all() for part in (values[:64], values)
    )
    return is_whole and bool(np.abs(values).max() < 2**53)


def _could_be_dates(values: Floats) -> bool:
    """Whether all are like 20240131, or like a spreadsheet's count of days between 1968 and 2050."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return bool((low >= 19e6 and high < 21e6) or (low >= 25_000 and high < 55_000))


def _as_levels(request: Request, cells: Cells, why: str = "") -> Typed:
    style = request.style
    marked, declared = cells.among(missing_values.ALWAYS | style.gaps), cells.among_any_case(style.declared)
    levels = read_levels(cells, marked | declared, style.merge_case, request.known_levels)
    remarks = [Remark(why, "Read it as numbers", {"types": {request.name: "number"}})] if why else []
    remarks += _gap_remarks(frozenset(cells.listed(marked)) - missing_values.MAYBE_LEVELS)
    remarks += [*_declared_remarks(request, declared.sum()), *levels.remarks]
    doubtful = cells.listed(cells.among(missing_values.MAYBE_LEVELS) & ~declared)
    for mark in doubtful:
        if mark in style.gaps:
            text = f'"{mark}" was read as missing, not as a level.'
            remarks.append(Remark(text, "Keep it as a level", {"na_is_missing": False}))
        else:
            remarks.append(
                Remark(f'"{mark}" was kept as a level.', "Read it as missing", {"na_is_missing": True})
            )
    found = Style("category", gaps=style.gaps, merge_case=levels.merges_case, declared=style.declared)
    return Typed(levels.values, found, remarks, frozenset(["gaps"] if doubtful else []))


def _gap_remarks(found: frozenset[str]) -> list[Remark]:
    return [Remark(f'"{mark}" was read as missing.') for mark in sorted(found) if mark]


def _declared_remarks(request: Request, n_cells: int) -> list[Remark]:
    return (
        [Remark(f"{quoted(request.style.declared)} was read as missing, as you declared.")] if n_cells else []
    )
