"""SPSS, Stata and SAS files, with their value labels, variable labels and user-missing values."""

import io
from collections.abc import Collection
from typing import Any

import loky
import pandas as pd
import pyarrow as pa
import pyreadstat

from core import wording
from core.data.reading import limits
from core.data.reading.formats.typed_file import TypedFile
from core.data.reading.log import ColumnNote, Log, quoted
from core.errors import InputError

_READERS: dict[str, Any] = {
    "SPSS": pyreadstat.read_sav,
    "SPSS portable": pyreadstat.read_por,
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
}


def read(raw: bytes, form: str, as_codes: Collection[str], log: Log) -> TypedFile:
    """`as_codes` names the columns that are wanted as numbers, whatever their value labels."""
    try:
        user_missing = {"user_missing": True} if form == "SPSS" else {}
        _, declared = _parsed(raw, form, metadataonly=True, **user_missing)
        limits.check_shape(declared.number_rows or 0, declared.number_columns)
        frame, about = _parsed(raw, form)
        limits.check_shape(*frame.shape)
        remarks, columns = list[tuple[str, ColumnNote]](), []
        for name, values in frame.items():
            labels = {} if name in as_codes else about.variable_value_labels.get(name, {})
            column, remark = _column(values, labels, about.variable_measure.get(name))
            columns.append(column)
            remarks += [
                (name, each) for each in (remark, _missing(declared.missing_ranges.get(name))) if each
            ]
    except InputError:
        raise
    except (*_PARSER_ERRORS, *_CONVERSION_ERRORS) as error:
        raise InputError(f"The {form} file is damaged or cut short, or has a password.") from error
    if frame.empty:
        raise InputError(f"The {form} file has no rows.")
    log.note_columns(remarks)
    variable_labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return TypedFile([name if isinstance(name, str) else "" for name in frame], columns, variable_labels)


_PARSER_ERRORS = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, loky.BrokenProcessPool)
_CONVERSION_ERRORS = (pa.ArrowException, ValueError, OverflowError, LookupError, TypeError, OSError)


def _parsed(raw: bytes, form: str, **options: bool) -> Any:
    """ReadStat can crash on a damaged file, and would take every visitor's work with it: so it gets its own process."""
    worker = loky.get_reusable_executor(max_workers=1)
    return worker.submit(_READERS[form], io.BytesIO(raw), **options).result()


def _column(
    values: pd.Series, labels: dict[Any, str], measure: str | None
) -> tuple[pa.Array, ColumnNote | None]:
    codes = sorted(set(values.dropna().unique().tolist()) - {""}) if labels else []
    labelled = [code for code in codes if labels.get(code, "").strip()]
    # A quantity may have a few labels too: for the ends of a scale, or for 99, "Refused".
    if labelled and (len(labelled) > len(codes) / 2 or values.dtype.kind not in "iuf"):
        level_of = {code: labels.get(code, "").strip() or wording.label(code) for code in codes}
        levels = pd.Categorical(
            values.map(level_of), list(dict.fromkeys(level_of.values())), ordered=measure == "ordinal"
        )
        column = pa.array(levels).cast(pa.dictionary(pa.int32(), pa.string(), ordered=levels.ordered))
        return column, ColumnNote("codes were replaced by the file's labels for them.")
    column = pa.array(values, from_pandas=True)
    if values.dtype.kind not in "iuf" or (values.abs() >= 1e15).any():
        column = column.cast(pa.string()).fill_null("")
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if not labelled:
        return column, None
    meanings = wording.listing([f"{wording.label(c)} is {quoted([labels[c]])}" for c in labelled], most=4)
    text = f"read as numbers, though the file says that {meanings}."
    overrides = {"missing": {values.name: list(map(wording.label, labelled))}}
    return column, ColumnNote(text, "Read those as missing", overrides)


def _missing(ranges: list[dict[str, Any]] | None) -> ColumnNote | None:
    if not ranges:
        return None
    spans = [" to ".join(dict.fromkeys(wording.label(each[end]) for end in ("lo", "hi"))) for each in ranges]
    return ColumnNote(f"the file declares {wording.listing(spans)} missing.")
