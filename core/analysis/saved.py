"""An analysis as one file and back. docs/saved-analyses.md defines the format; a file may hold anything."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from core import naming
from core.act.decision import Decision
from core.act.terms import Terms
from core.analysis import SHEET_WORK, Analysis, Source, migration, stored_table, table_of
from core.analysis.choices import Choices
from core.analysis.outline import is_outline
from core.analysis.untrusted_json import members, parse_json
from core.data.reading import Table
from core.errors import InputError

EXTENSION = "splitwood"
VERSION = 3
MOST_BYTES = {"splitwood.json": 50 * 2**20, "data": 500 * 2**20, "table.arrow": 2000 * 2**20}
"""The archive's members, each with its limit once unpacked."""

_DAMAGED = "This saved analysis is damaged, or was not saved by Splitwood"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, OverflowError, RuntimeError)


def is_saved(source: Source) -> bool:
    """Whether a file is named as a saved analysis, or begins as one: mail systems rename attachments."""
    return source.name.lower().endswith(f".{EXTENSION}") or source.raw.startswith(b"splitwood.json", 30)


def describe(analysis: Analysis) -> dict[str, Any]:
    """All that the user chose, edited and pinned, as JSON. What is merely in view is left out."""
    return {
        "version": VERSION,
        "name": analysis.source.name,
        "choices": analysis.choices.changed(),
        "settings": analysis.settings,
        "edits": analysis.edits,
        "pins": analysis.pins,
        "outlines": analysis.outlines,
        "plans": analysis.plans,
        "sheets": analysis.sheets,
        "sheet_work": analysis.sheet_work,
        "names": analysis.names,
    }


def restore(described: dict[str, Any], source: Source) -> Analysis:
    """The analysis of `source` that `describe` gave, now or in an earlier format."""
    _check_description(described)
    if described["version"] < 3:
        return migration.to_format_3(described, source)
    choices = Choices.parse(described["choices"])
    sheets = {name: Choices.parse(given).changed() for name, given in (described.get("sheets") or {}).items()}
    return Analysis(
        source,
        choices,
        described["settings"],
        described["edits"],
        described["pins"],
        sheets=sheets,
        sheet_work=described.get("sheet_work") or {},
        plans=described.get("plans") or {},
        outlines=described.get("outlines") or {},
        names=described.get("names") or {},
    )


def save(analysis: Analysis, table: Table | None = None) -> bytes:
    """The same analysis always gives the same bytes. Pass its `table` if that is at hand, to spare reading it."""
    table = table or table_of(analysis)
    described = describe(analysis) | {"table": stored_table.describe(table)}
    contents = json.dumps(described, indent=1, ensure_ascii=False, allow_nan=False).encode()
    parts = contents, analysis.source.raw, stored_table.as_arrow(table)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for member, raw in zip(MOST_BYTES, parts, strict=True):
            _check_size(member, len(raw))
            archive.writestr(zipfile.ZipInfo(member), raw, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def load(raw: bytes) -> Analysis:
    described = parse_description(_member(raw, "splitwood.json"))
    _check_description(described)
    analysis = restore(described, Source(described["name"], _member(raw, "data")))
    if described["version"] >= 3:
        arrow = _member(raw, "table.arrow")
        try:
            table = stored_table.parse(described["name"], described.get("table"), arrow)
        except ValueError as error:
            raise InputError(f'{_DAMAGED}: its "table" cannot be read.') from error
        stored = stored_table.StoredTable.of(table, analysis.choices.reading)
        analysis.source = replace(analysis.source, stored=stored)
    return analysis


def _check_description(described: dict[str, Any]) -> None:
    version = described.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{_DAMAGED}: it has no format version.")
    if version > VERSION:
        raise InputError(
            f"This analysis was saved by a newer Splitwood, in format {version}. This one reads format "
            f"{VERSION}: update Splitwood to open it."
        )
    for part, is_valid in _VALID.items():
        if not is_valid(described.get(part)):
            raise InputError(f'{_DAMAGED}: its "{part}" cannot be read.')


def _check_size(member: str, size: int) -> None:
    if size > MOST_BYTES[member]:
        what = "edits and pinned charts" if member == "splitwood.json" else "data"
        raise InputError(f"A saved analysis can hold at most {MOST_BYTES[member] >> 20} MB of {what}.")


def _member(raw: bytes, member: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            entry = archive.getinfo(member)
            _check_size(member, entry.file_size)
            # The stated size may be false. Only these methods, asked for a set amount, unpack no more than it.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{_DAMAGED}: it is packed in an unknown way.")
            return archive.open(entry).read(entry.file_size + 1)
    except InputError:
        raise
    except _ZIP_FAULTS as error:
        raise InputError(f"{_DAMAGED}: it cannot be unpacked. It may have been cut short.") from error


def parse_description(written: bytes | str) -> dict[str, Any]:
    try:
        value = parse_json(written)
    except ValueError as error:
        raise InputError(f"{_DAMAGED}: its description cannot be read.") from error
    if not isinstance(value, dict):
        raise InputError(f"{_DAMAGED}: its description cannot be read.")
    return value


def _all_objects(value: Any, within: type = dict) -> bool:
    return isinstance(value, within) and all(isinstance(member, dict) for member in members(value))


def _is_pin(pin: dict[str, Any]) -> bool:
    if not all(isinstance(pin.get(part), str) for part in ("title", "caption", "figure")):
        return False
    figure = parse_description(pin["figure"])
    return _all_objects(figure.get("data"), list) and isinstance(figure.get("layout"), dict)


def _is_plan(plan: dict[str, Any]) -> bool:
    parsers: dict[str, Callable[[Any], object]] = {"terms": Terms.parse, "decision": Decision.parse}
    try:
        return all(part in parsers and parsers[part](value) for part, value in plan.items())
    except InputError:
        return False


def _are_plans(value: Any) -> bool:
    return _all_objects(value) and all(
        _all_objects(by_class) and all(map(_is_plan, by_class.values())) for by_class in value.values()
    )


def _is_sheet_work(work: dict[str, Any]) -> bool:
    return all(part in SHEET_WORK and _VALID[part](value) for part, value in work.items())


_VALID: dict[str, Callable[[Any], bool]] = {
    "name": lambda value: isinstance(value, str),
    "choices": lambda value: isinstance(value, dict),
    "settings": _all_objects,
    "edits": _all_objects,
    "sheets": lambda value: value is None or _all_objects(value),
    "sheet_work": lambda value: (
        value is None or (_all_objects(value) and all(map(_is_sheet_work, value.values())))
    ),
    "outlines": lambda value: value is None or (_all_objects(value) and all(map(is_outline, value.values()))),
    "plans": lambda value: value is None or _are_plans(value),
    "names": lambda value: value is None or naming.is_given(value),
    "pins": lambda value: _all_objects(value) and all(map(_is_pin, value.values())),
}
