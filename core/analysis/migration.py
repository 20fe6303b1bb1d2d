"""Opening saved analyses of formats 1 and 2, which hold the file but not the table that was read from it.

Today's reader may give another table for that file. So the reading choices are set to give the columns and rows
that the analysis was made on, and the analysis is restated in today's units and spellings.
"""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from core import wording
from core.analysis import Analysis, Source
from core.analysis.choices import Choices
from core.analysis.stored_table import StoredTable
from core.analysis.untrusted_json import members
from core.data.outcome import infer_task
from core.data.preparing import Prepared
from core.data.reading import Doubt, Options, Table, read_table
from core.data.reading.formats import xlsx
from core.data.reading.formats.containers import ZIP, unpack
from core.data.reading.log import Log, quoted, rows_named
from core.data.reading.types.numbers import ANNOTATIONS
from core.data.roles import ROLES
from core.data.schema import kind_of
from core.data.screening.unusable import why_unusable
from core.errors import InputError
from core.questions.asking import PLAIN

Reading = dict[str, Any]
_TASKS = ("classification", "regression")
_HINT = re.compile(r"(?:^|(?<=\. ))(?:Click|Drag) [a-z ]+\. ?")
"""A sentence on how to work a chart on its own page, which captions used to hold."""
_NEW_RULES = ("the sum of the rows above", "following the total", "part of the header", "taken for a summary")
"""Words from the notes of rules that came after format 2. Each such note offers the earlier reading."""


def to_format_3(described: dict[str, Any], source: Source) -> Analysis:
    given = dict(described["choices"])
    first_rules = described["version"] == 1
    if isinstance(reading := given.get("reading"), dict):
        first_rules |= reading.get("edition") == 1  # A file of format 1 that was saved again in format 2.
        given["reading"] = {choice: value for choice, value in reading.items() if choice != "edition"}
    if "holdout_share" in given:  # Defaults are not written, and a random hold-out was the default.
        given.setdefault("holdout", "random")
    given["detect_meanings"] = False  # Its edits are for the columns as they were read.
    given["question"] = dict(PLAIN)
    edits = deepcopy(described["edits"])
    pins = {
        name: pin | {"caption": _HINT.sub("", pin["caption"]).strip()}
        for name, pin in described["pins"].items()
    }
    analysis = Analysis(source, Choices.parse(given), described["settings"], edits, pins)
    Options.parse(analysis.choices.reading)
    table = _find_columns(analysis)
    _respell(analysis, table)
    table = _keep_types(analysis, table)
    table = _rescale_percentages(analysis, table, first_rules)
    _keep_question(analysis, table)
    if any(analysis.edits.values()):
        # A role could take a column that they name, and would change their figures.
        _choose(analysis, roles=dict.fromkeys(ROLES))
        # All sheets shared the edits, and nothing says on which they were made.
        others = (sheet for sheet in table.sheets if sheet != table.chosen["sheet"])
        analysis.sheet_work = {sheet: {"edits": deepcopy(described["edits"])} for sheet in others}
    analysis.source = replace(source, stored=StoredTable.of(table, analysis.choices.reading))
    return analysis


def _read(analysis: Analysis) -> Table:
    return read_table(analysis.source.raw, analysis.source.name, **analysis.choices.reading)


def _choose(analysis: Analysis, **changes: Any) -> None:
    analysis.choices = replace(analysis.choices, **changes)


def _conditions(edits: Any) -> Iterator[dict[str, Any]]:
    """The splits of trees and the limits of boxes, wherever they stand in some edits."""
    if isinstance(edits, dict) and isinstance(edits.get("column"), str):
        yield edits
    else:
        for member in members(edits):
            yield from _conditions(member)


def _level_lists(condition: dict[str, Any]) -> list[list[Any]]:
    lists = (condition.get("levels"), *members(condition.get("groups")))
    return [levels for levels in lists if isinstance(levels, list) and levels]


def _open_questions(analysis: Analysis) -> dict[str, Any]:
    """The edits that were made for the saved outcome, by task."""
    name, above = analysis.choices.target, analysis.choices.above
    outcome = name if above is None else f"{name} above {wording.exact(above)}"
    return {task: edits for task in _TASKS if (edits := analysis.edits.get(f"{task}: {outcome}"))}


def _unquoted(text: Any) -> Any:
    is_quoted = isinstance(text, str) and len(text) > 1 and text[0] == text[-1] == "'"
    return text[1:-1].replace("''", "'").replace("\\'", "'").strip() if is_quoted else text


def _name_now(old: Any, names: Collection[str]) -> Any:
    """A column's name today. It may have lost its single quotes, or a survey's two header rows be joined anew."""
    if old is None or old in names:
        return old
    if _unquoted(old) in names:
        return _unquoted(old)
    alike = [
        name
        for name in names
        if old in (f"{name} Response", f"{name} Open-Ended Response", name.replace(" - ", " "))
        or name.endswith(f" - {old}")
    ]
    return alike[0] if len(alike) == 1 else old


def _find_columns(analysis: Analysis) -> Table:
    """The table that has the outcome and the edited columns, though it may take another header or separator."""
    choices, usual = analysis.choices, None
    needed = {condition["column"] for condition in _conditions(_open_questions(analysis))}
    needed |= {choices.target} - {None}
    candidates: list[Reading] = [{}, {"header_row": 1}, *({"separator": each} for each in ("  ", " ", ":"))]
    if index := [name for name in needed if name.startswith("__index_level_")]:
        candidates = [{"types": dict.fromkeys(index, "number") | choices.reading.get("types", {})}]
    for more in candidates:
        with suppress(InputError):
            table, reading = _without_new_rules(analysis.source, choices.reading | more)
            names = Prepared.of(table.frame.head(1), choices.preparation).frame.columns
            if all(_name_now(name, names) in names for name in needed):
                break
            usual = usual or (table, reading)
    else:
        table, reading = usual or (_read(analysis), choices.reading)
    _choose(analysis, reading=reading)
    return table


def _without_new_rules(source: Source, reading: Reading) -> tuple[Table, Reading]:
    """The sheet and the rows that were read then. Notes on the result offer today's reading instead."""
    notes: list[Doubt] = []
    while True:
        table = read_table(source.raw, source.name, **reading)
        new = [doubt for doubt in table.doubts if any(words in doubt.note for words in _NEW_RULES)]
        new = [doubt for doubt in new if doubt.added_to(reading) != reading]
        if not new:
            texts = [doubt.note for doubt in notes]
            return replace(table, notes=table.notes + texts, doubts=table.doubts + notes), reading
        for doubt in new[:1] if "sheet" in new[0].overrides else new:
            reading = doubt.added_to(reading)
            if rows := doubt.overrides.get("keep_rows"):
                text = f"Kept {rows_named(rows)}, as when this analysis was saved. A new upload would not."
                notes.append(Doubt(text, "Skip them" if rows[1:] else "Skip it", {"skip_rows": rows}))


def _respell(analysis: Analysis, table: Table) -> None:
    """Restates the names of columns, and levels whose single quotes format 1 took for a part of them."""
    frame, choices = table.frame, analysis.choices

    def name(old: Any) -> Any:
        return _name_now(old, frame.columns)

    def level(column: Any, old: Any) -> Any:
        has_changed = column in frame and _unquoted(old) != old and not frame[column].isin([old]).any()
        return _unquoted(old) if has_changed else old

    for condition in _conditions(analysis.edits):
        condition["column"] = name(condition["column"])
        for levels in _level_lists(condition):
            levels[:] = [level(condition["column"], old) for old in levels]
    questions = ((question.partition(": "), edits) for question, edits in analysis.edits.items())
    analysis.edits = {task + colon + name(outcome): edits for (task, colon, outcome), edits in questions}
    _choose(
        analysis,
        target=name(choices.target),
        positive=level(name(choices.target), choices.positive),
        use={name(column): use for column, use in choices.use.items()},
        holdout_column=name(choices.holdout_column),
        holdout_value=level(name(choices.holdout_column), choices.holdout_value),
    )


def _keep_types(analysis: Analysis, table: Table) -> Table:
    """An edited column keeps the type that its edits are for, and the cells that were missing then."""
    reading, frame, types, cut = analysis.choices.reading, table.frame, {}, set()
    for condition in _conditions(_open_questions(analysis)):
        if (name := condition["column"]) in frame:
            kind = kind_of(frame[name])
            if _level_lists(condition) and kind != "category":
                types[name] = "category"
            elif kind == "date" and type(condition.get("cut")) in (int, float):
                types[name] = "number"
            elif kind == "number":
                cut.add(name)
    if types:
        reading = reading | {"types": reading.get("types", {}) | types}
    for doubt in table.doubts:
        unread = {name: cells for name, cells in doubt.overrides.get("missing", {}).items() if name in cut}
        if unread and doubt.note.endswith(tuple(ANNOTATIONS)):
            reading = replace(doubt, overrides={"missing": unread}).added_to(reading)
    if reading == analysis.choices.reading:
        return table
    _choose(analysis, reading=reading)
    return _read(analysis)


def _rescale_percentages(analysis: Analysis, table: Table, first_rules: bool) -> Table:
    """Where a cell shown as 12% was read as 0.12, cuts, thresholds and levels are restated on the scale of 12."""
    plain = _without_percent_formats(analysis.source.raw, table, first_rules)
    if plain is None:
        return table
    reading = analysis.choices.reading
    same_place = {choice: table.chosen[choice] for choice in ("sheet", "header_row")}
    before = read_table(plain, table.name, **reading | same_place).frame
    if before.shape != table.frame.shape:
        return table
    before.columns = table.frame.columns
    changed = [name for name in before if not before[name].equals(table.frame[name])]
    if declared := {name: values for name, values in reading.get("missing", {}).items() if name in changed}:
        restated = {
            name: [f"{_hundredfold(value)}%" for value in values] for name, values in declared.items()
        }
        _choose(analysis, reading=reading | {"missing": reading["missing"] | restated})
        table = _read(analysis)
    frame, rescaled = table.frame.copy(), []
    for name in changed:
        if kind_of(before[name]) == kind_of(frame[name]) == "number":
            # From the old values, so that cells of the column that lack the format keep their order.
            scaled = before[name].map(_hundredfold, na_action="ignore").astype(float)
            frame[name] = frame[name] if scaled.equals(frame[name].astype(float)) else scaled
            _rescale_cuts(analysis, before[name])
            rescaled.append(name)
        _relabel(analysis, before[name], frame[name])
    note = f"{quoted(rescaled, most=8)}: when this analysis was saved, 12% was 0.12. Its cuts were rescaled."
    return replace(table, frame=frame, notes=table.notes + [note] * bool(rescaled))


def _without_percent_formats(raw: bytes, table: Table, first_rules: bool) -> bytes | None:
    """The workbook with plain numbers for its percentages, if that is how they were read."""
    if "sheet" not in table.chosen or not (raw := unpack(raw, Log())[0]).startswith(ZIP):
        return None
    archive = zipfile.ZipFile(io.BytesIO(raw))
    if xlsx.STYLES not in archive.namelist():
        return None
    book, styles = (ElementTree.fromstring(archive.read(name)) for name in ("xl/workbook.xml", xlsx.STYLES))
    percent_styles = [style for style, code in xlsx.cell_formats(styles) if "%" in code]
    # Format 2 saw a cell's format only if the cell's address was its first attribute.
    were_seen = not first_rules and b'c r="' in archive.read(
        xlsx.sheet_path(archive, book, table.chosen["sheet"])
    )
    if were_seen or not percent_styles:
        return None
    for style in percent_styles:
        style.set("numFmtId", "0")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, ElementTree.tostring(styles) if name == xlsx.STYLES else archive.read(name))
    return file.getvalue()


def _hundredfold(value: Any) -> Any:
    """In decimal, as the reader scales: 0.07 * 100 is not 7. What is no number stays as it is."""
    with suppress(ArithmeticError):
        return float(Decimal(str(value)).scaleb(2))
    return value


def _rescale_cuts(analysis: Analysis, before: pd.Series) -> None:
    for condition in _conditions(analysis.edits):
        for end in ("cut", "over", "at most"):
            if condition["column"] == before.name and type(condition.get(end)) in (int, float):
                condition[end] = _hundredfold(condition[end])
    threshold = f"classification: {before.name} above "

    def restated(question: str) -> str:
        above = _hundredfold(question.removeprefix(threshold).replace(",", ""))
        return (
            threshold + wording.exact(above)
            if question.startswith(threshold) and type(above) is float
            else question
        )

    analysis.edits = {restated(question): edits for question, edits in analysis.edits.items()}
    choices = analysis.choices
    if choices.target == before.name and choices.above is not None:
        _choose(analysis, above=_hundredfold(choices.above))
    elif choices.target == before.name:  # As whole numbers, a few percentages could pass for classes.
        _choose(analysis, task=choices.task or infer_task(before))


def _relabel(analysis: Analysis, before: pd.Series, after: pd.Series) -> None:
    pairs = pd.DataFrame({"old": before, "new": after}).dropna().drop_duplicates("old")
    labels = dict(zip(*(map(wording.label, pairs[side].tolist()) for side in pairs), strict=True))
    for condition in _conditions(analysis.edits):
        for levels in _level_lists(condition) if condition["column"] == before.name else ():
            levels[:] = [labels.get(str(old), old) for old in levels]
    choices = analysis.choices
    if choices.target == before.name and choices.positive in labels:
        _choose(analysis, positive=labels[choices.positive])
    if choices.holdout_column == before.name and choices.holdout_value in labels:
        _choose(analysis, holdout_value=labels[choices.holdout_value])


def _keep_question(analysis: Analysis, table: Table) -> None:
    """Today's guesses must not set edits aside, by picking another task or leaving out a column that they name."""
    frame, choices, questions = table.frame, analysis.choices, _open_questions(analysis)
    edited = {condition["column"] for condition in _conditions(questions)}
    flagged = [name for name in frame if name in edited and why_unusable(frame[name])]
    _choose(analysis, use=dict.fromkeys(flagged, True) | choices.use)
    if len(questions) == 1 and choices.target in frame and choices.task is None and choices.above is None:
        (task,) = questions
        is_possible = task == "classification" or kind_of(frame[choices.target]) == "number"
        if is_possible and task != infer_task(frame[choices.target]):
            _choose(analysis, task=task)
