"""One column of texts as numbers, dates or levels."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats, Mask
from core.data.reading.grid import as_mask, as_texts
from core.data.reading.log import ColumnNote, quoted, rows_named
from core.data.reading.options import DATE_ORDERS
from core.data.reading.types import fast_path, missing_values
from core.data.reading.types.column_format import ColumnFormat, RawColumn, TypedColumn
from core.data.reading.types.dates import Dates, from_numbers
from core.data.reading.types.distinct_texts import DistinctTexts
from core.data.reading.types.levels import read_levels
from core.data.reading.types.numbers import ANNOTATIONS, Numbers
from core.data.reading.types.times import read_times
from core.data.schema import Kind

_CALENDAR_PART = re.compile(
    r"(?i)(nth )?(day|dd|month|mm|mo|week|hour|hh|hr|minute|min|second|year|yy)( index)?"
)
_NAMED_AS_DATE = re.compile(r"(?i:(?<![a-z])(?<!to[ _-])(date|datum|fecha|dob)(?![a-z]))|[a-z](?<!To)Date\b")
_NAMED_LIKE_DATE = re.compile(
    r"(?i)(date|day|time|dt|month|period|[_ ](at|on))$|^(joined|created|updated|opened|closed|hired|born|due)$"
)
_MOST_TEXTS_CHECKED = 10_000
_LARGEST = 1e305
"""Some programs write the largest float for "no data". Near it, even a difference overflows."""


def read_column(request: RawColumn) -> TypedColumn:
    asked = request.style
    if pa.types.is_dictionary(request.texts.type):
        if asked.kind in (None, "category"):
            return _as_stored_levels(request)
        request = replace(request, texts=as_texts(request.texts))
    if asked.kind != "category" and (found := fast_path.read(request.texts)):
        kind: Kind = "date" if found.values.dtype.kind == "M" else "number"
        style = ColumnFormat(
            kind, found.decimal, gaps=found.marks & missing_values.MAYBE_LEVELS, declared=asked.declared
        )
        typed = TypedColumn(found.values, style, _missing_remarks(found.marks))
        if kind == "number" and asked.kind != "date":
            return _finish_numbers(request, typed)
        if kind == "date" and asked.kind != "number" and not asked.declared:
            return typed
    cells = DistinctTexts.of(as_texts(request.texts))
    if asked.kind == "category" or not (asked.kind or cells.may_hold_values):
        return _as_levels(request, cells)
    return _as_values(request, cells)


def _as_values(request: RawColumn, cells: DistinctTexts) -> TypedColumn:
    """Numbers or dates if enough of the cells are, or if that was asked for; else levels."""
    asked = request.style.kind
    numbers = Numbers(cells.groups, cells.counts, is_asked=asked == "number")
    readings = [_as_numbers(request, numbers)] if numbers.spelled or asked == "number" else []
    if asked == "date" and readings:
        readings = [_numbers_as_dates(readings[0])]
    if not readings or np.isnan(readings[0].values).any():
        if asked != "number":
            readings.append(_as_dates(request, cells))
        if asked != "date":
            hours, how = read_times(cells.groups, len(cells.texts))
            readings.append(TypedColumn(hours, ColumnFormat("number"), [ColumnNote(how)]))
    best = max(readings, key=lambda reading: cells.counts[~np.isnan(reading.values)].sum())
    declared = cells.among_any_case(request.style.declared)
    unread = np.isnan(best.values) & ~declared
    gaps = _missing_markers(cells, unread)
    unparsed = unread & ~gaps
    if not asked:
        if unread.all() and not cells.among(missing_values.ALWAYS | {"NA"}).all():
            return _as_levels(request, cells)
        if best is readings[0] and numbers.are_codes and not _CALENDAR_PART.fullmatch(request.name):
            return _as_levels(
                request, cells, "digits with leading zeros, or very many digits, were kept as codes."
            )
        if not _few_are_unparsed(cells, best.values, unparsed):
            mostly = (
                best.style.kind == "number" and cells.counts[~unread].sum() > cells.counts[unparsed].sum()
            )
            why = (
                f"read as categories, because it has {quoted(cells.listed(unparsed)[:3])} among its numbers."
            )
            return _as_levels(request, cells, why if mostly else "")
    found = frozenset(cells.listed(gaps))
    kind: Kind = asked or ("number" if unread.all() else best.style.kind or "number")
    remarks = [*best.remarks, *_missing_remarks(found), *_declared_remarks(request, declared.sum())]
    if best is readings[0] and numbers.spelled:
        remarks += _annotation_remarks(request, cells, numbers, ~declared)
    if unparsed.any():
        where = rows_named(request.rows[unparsed[cells.codes]])
        remarks.append(
            ColumnNote(f"no {kind} in {where}, so read as missing: {quoted(cells.listed(unparsed))}.")
        )
    # A column of nothing but NA says nothing on how the file's numbers mark their gaps.
    used = frozenset() if unread.all() else found & missing_values.MAYBE_LEVELS
    style = replace(best.style, kind=kind, gaps=used, declared=request.style.declared)
    typed = TypedColumn(np.where(declared, np.nan, best.values)[cells.codes], style, remarks, best.assumed)
    return _finish_dates(request, typed) if kind == "date" else _finish_numbers(request, typed)


def _annotation_remarks(
    request: RawColumn, cells: DistinctTexts, numbers: Numbers, in_use: Mask
) -> list[ColumnNote]:
    remarks = []
    for text, test in ANNOTATIONS.items():
        if (which := numbers.where(test) & in_use).any():
            is_exception = which.sum() <= 200 and cells.counts[which].sum() <= 0.8 * cells.counts.sum()
            overrides = {"missing": {request.name: cells.listed(which)}}
            remarks.append(
                ColumnNote(text, "Read those as missing", overrides) if is_exception else ColumnNote(text)
            )
    return remarks


def _missing_markers(cells: DistinctTexts, unread: Mask) -> Mask:
    places = np.flatnonzero(unread)
    places = places[np.argsort(-cells.counts[places], kind="stable")[:_MOST_TEXTS_CHECKED]]
    gaps = np.zeros(len(unread), bool)
    gaps[places] = [missing_values.is_missing_marker(text) for text in cells.texts.take(places).to_pylist()]
    return gaps


def _few_are_unparsed(cells: DistinctTexts, values: Floats, unparsed: Mask) -> bool:
    """Whether the texts that are no values are slips and gaps, rather than levels in their own right."""
    read = ~np.isnan(values)
    n_read, n_unparsed = cells.counts[read].sum(), cells.counts[unparsed].sum()
    if n_unparsed <= 1:
        return bool(n_read >= 2 * n_unparsed)
    share, texts = n_unparsed / (n_read + n_unparsed), cells.texts.filter(unparsed)
    has_digit = as_mask(pc.match_substring_regex(texts, r"\d"))
    if read.sum() <= 10 and n_read > 2 * read.sum():  # A scale such as 1, 2, 3, 4+ loses nothing as levels.
        return bool(share <= 0.02 and not (cells.counts[unparsed][has_digit] > 2).any())
    is_code = as_mask(pc.match_substring_regex(texts, r"^([A-Z]+-?\d+|\d+[A-Z]+\d*|\d+[a-d])$"))
    is_measured = bool((np.floor(values[read]) < values[read]).any())
    if is_code.sum() > max(2, len(texts) / 2):  # C536379 among invoice numbers.
        return False
    if len(texts) <= 2 and read.sum() > 10:  # "not measured", however often.
        return bool(share <= 0.8)
    return bool(share <= (0.2 if is_measured else 0.1))


def _as_numbers(request: RawColumn, numbers: Numbers) -> TypedColumn:
    if numbers.mark or not numbers.ambiguous_mark or (request.is_stored and numbers.ambiguous_mark == "."):
        mark = numbers.mark or "."
        style = ColumnFormat("number", numbers.mark, unit=numbers.sign)
        return TypedColumn(numbers.read(mark), style, numbers.remarks(mark))
    written, other = numbers.ambiguous_mark, "," if numbers.ambiguous_mark == "." else "."
    likeliest = (other if numbers.has_hundreds else written) if request.is_european else "."
    mark = request.style.decimal or likeliest
    remarks = numbers.remarks(mark)
    if written == "," or mark == "," or request.is_european:
        readings = {written: "a little over 1", other: "over a thousand"}
        rejected = "," if mark == "." else "."
        text = f"nothing in the column tells what 1{written}234 means. It was read as {readings[mark]}."
        remarks.append(ColumnNote(text, f"Read it as {readings[rejected]}", {"decimal": rejected}))
    style = ColumnFormat("number", mark, unit=numbers.sign)
    return TypedColumn(numbers.read(mark), style, remarks, frozenset(["decimal"]))


def _as_dates(request: RawColumn, cells: DistinctTexts) -> TypedColumn:
    dates = Dates(cells.groups, cells.counts)
    if not dates.spellings or (dates.are_seasons and request.style.kind != "date"):
        return TypedColumn(np.full(len(cells.texts), np.nan), ColumnFormat("date"))
    if not dates.is_ambiguous.any():
        return TypedColumn(dates.readings["dmy"], ColumnFormat("date"), dates.remarks())
    asked = request.style.date_order if request.style.date_order in dates.orders else None
    if dates.order and asked != "ymd":
        remarks = [ColumnNote(f"dates were read {DATE_ORDERS[dates.order]}."), *dates.remarks()]
        return TypedColumn(dates.readings[dates.order], ColumnFormat("date", date_order=dates.order), remarks)
    order = asked or dates.likeliest(request.is_european)
    other = next((each for each in dates.orders if each != order), order)
    text = f"nothing in the column tells the order of day and month. Dates were read {DATE_ORDERS[order]}."
    remarks = [ColumnNote(text, f"Read them {DATE_ORDERS[other]}", {"date_order": other}), *dates.remarks()]
    return TypedColumn(
        dates.readings[order], ColumnFormat("date", date_order=order), remarks, frozenset(["date_order"])
    )


def _numbers_as_dates(typed: TypedColumn) -> TypedColumn:
    seconds, taken_for = from_numbers(typed.values)
    remarks = [*typed.remarks, ColumnNote(f"the numbers were read as dates, taking them for {taken_for}.")]
    return TypedColumn(seconds, replace(typed.style, kind="date"), remarks)


def _finish_dates(request: RawColumn, typed: TypedColumn) -> TypedColumn:
    known, remarks = ~np.isnan(typed.values), typed.remarks
    if request.style.declared:
        declared = DistinctTexts.of(pa.array(request.style.declared))
        seconds = Dates(declared.groups, declared.counts).readings
        hit = np.isin(typed.values, seconds.get(typed.style.date_order or "", seconds["dmy"]))
        known, remarks = known & ~hit, remarks + _declared_remarks(request, hit.sum())
    whole, fraction = np.divmod(np.where(known, typed.values, 0), 1)
    stamps = (whole.astype(np.int64) * 10**6 + np.round(fraction * 1e6).astype(np.int64)).view(
        "datetime64[us]"
    )
    return replace(typed, values=np.where(known, stamps, np.datetime64("NaT", "us")), remarks=remarks)


def _finish_numbers(request: RawColumn, typed: TypedColumn) -> TypedColumn:
    values, remarks = typed.values, list(typed.remarks)
    if request.style.declared:
        declared = DistinctTexts.of(pa.array(request.style.declared)).numbers(typed.style.decimal or ".")
        hit = np.isin(values, declared)
        values = np.where(hit, np.nan, values)
        remarks += _declared_remarks(request, hit.sum())
    if (infinite := np.abs(values) > _LARGEST).any():
        values = np.where(infinite, np.nan, values)
        remarks.append(ColumnNote(f"infinite in {rows_named(request.rows[infinite])}, so read as missing."))
    typed = replace(typed, values=values, remarks=remarks)
    if request.style.kind is None and _NAMED_AS_DATE.search(request.name) and _could_be_dates(values):
        dated = _numbers_as_dates(typed)
        if np.isnan(dated.values).sum() == np.isnan(values).sum() and "Unix" not in dated.remarks[-1].text:
            offer = replace(
                dated.remarks[-1], offer="Keep the numbers", overrides={"types": {request.name: "number"}}
            )
            return _finish_dates(request, replace(dated, remarks=[*remarks, offer]))
    elif request.style.kind is None and _NAMED_LIKE_DATE.search(request.name) and _could_be_dates(values):
        text = "the numbers could be dates, as a spreadsheet stores them. They were kept as numbers."
        remarks.append(ColumnNote(text, "Read them as dates", {"types": {request.name: "date"}}))
    return replace(typed, values=values.astype(np.int64)) if _are_whole(values) else typed


def _are_whole(values: Floats) -> bool:
    """A fraction usually shows among the first values, which spares a pass over the column."""
    is_whole = values.dtype.kind == "f" and all(
        (np.floor(part) == part).all() for part in (values[:64], values)
    )
    return is_whole and bool(np.abs(values).max() < 2**53)


def _could_be_dates(values: Floats) -> bool:
    """Whether all are like 20240131 or 2024013123, or like a spreadsheet's count of days between 1968 and 2050."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    is_written_out = any(low >= 19e6 * 100**parts and high < 21e6 * 100**parts for parts in range(4))
    return bool(is_written_out or (low >= 25_000 and high < 55_000))


def _as_stored_levels(request: RawColumn) -> TypedColumn:
    """Levels that the file itself lists, in its own order."""
    values = pd.Categorical(request.texts.to_pandas())
    declared = values.categories.intersection(list(request.style.declared))
    values = values.set_categories(values.categories.drop(declared))
    style = ColumnFormat("category", merge_case=False, declared=request.style.declared)
    return TypedColumn(values, style, _declared_remarks(request, len(declared)))


def _as_levels(request: RawColumn, cells: DistinctTexts, why: str = "") -> TypedColumn:
    style = request.style
    marked, declared = cells.among(missing_values.ALWAYS | style.gaps), cells.among_any_case(style.declared)
    levels = read_levels(cells, marked | declared, style.merge_case, request.known_levels)
    remarks = [ColumnNote(why, "Read it as numbers", {"types": {request.name: "number"}})] if why else []
    remarks += _missing_remarks(frozenset(cells.listed(marked)) - missing_values.MAYBE_LEVELS)
    remarks += [*_declared_remarks(request, declared.sum()), *levels.remarks]
    doubtful = cells.listed(cells.among(missing_values.MAYBE_LEVELS) & ~declared)
    for mark in doubtful:
        if mark in style.gaps:
            text = f'"{mark}" was read as missing, not as a level.'
            remarks.append(ColumnNote(text, "Keep it as a level", {"na_is_missing": False}))
        else:
            remarks.append(
                ColumnNote(f'"{mark}" was kept as a level.', "Read it as missing", {"na_is_missing": True})
            )
    found = ColumnFormat("category", gaps=style.gaps, merge_case=levels.merges_case, declared=style.declared)
    return TypedColumn(levels.values, found, remarks, frozenset(["gaps"] if doubtful else []))


def _missing_remarks(found: frozenset[str]) -> list[ColumnNote]:
    return [ColumnNote(f'"{mark}" was read as missing.') for mark in sorted(found) if mark]


def _declared_remarks(request: RawColumn, n_cells: int) -> list[ColumnNote]:
    return (
        [ColumnNote(f"{quoted(request.style.declared)} was read as missing, as you declared.")]
        if n_cells
        else []
    )
