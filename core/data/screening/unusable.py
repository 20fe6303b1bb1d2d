"""Columns that can explain nothing: identifiers, row numbers, free text, and those that never vary."""

import re

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats
from core.data.schema import kind_of
from core.data.screening.flag import Flag, FlagKind, words_in

_ID_WORDS = {"id", "uuid", "guid", "key", "pk", "identifier", "rowid", "rownames", "ssn", "isbn", "phone"}
_ID_WORDS |= {"mrn", "npi", "ein", "vin", "iban", "ean", "upc", "gtin", "sku", "imei", "cpf", "dni", "bsn"}
_ID_WORDS |= {"kennung", "identifiant", "identificador", "matricule", "matricula", "matrícula"}
_JOINED_ID = re.compile(r"\w+(?<!a)id|\w{3,}(nummer|nr)")
"""userid and Kundennummer."""
_WORD_IN_ID = re.compile(
    r"\w*(oid|acid|lipid|fluid|liquid|solid|valid|humid|covid|rapid|brid)|(b|gr|k|l|m)id|\w*bid"
)
_JOINED_SERIAL = re.compile(
    r"(acc(oun)?t|cust(omer)?|emp(loyee)?|order|invoice|policy|member|serial)(no|num|number)"
)
_SERIAL_WORDS = {"no", "nr", "num", "number", "#", "code", "ref", "index", "idx", "row", "record", "serial"}
_SERIAL_WORDS |= {
    "obs",
    "case",
    "account",
    "invoice",
    "ticket",
    "nummer",
    "numero",
    "numéro",
    "número",
    "codigo",
    "código",
}
_MEASURE_WORDS = {"year", "yr", "age", "day", "week", "month", "time", "hour", "minute", "period", "quarter"}
_MEASURE_WORDS |= {"dose", "temperature", "size", "price", "rank", "depth", "distance", "score", "count", "t"}
_SPLIT_NAMES = (["is", "test"], ["is", "train"], ["is", "training"], ["is", "holdout"], ["is", "validation"])
_SPLIT_LEVELS = {"train", "training", "test", "testing", "valid", "validation", "val", "holdout", "dev"}

Reason = tuple[FlagKind, str]
_SPLIT: Reason = "split", "marks training and test rows. It can choose the held-out rows instead."


def why_unusable(values: pd.Series, is_alone: bool = False) -> Flag | None:
    """`is_alone`: it is the only predictor, so numbers that count up are surely meant as one."""
    kind, n_filled = kind_of(values), int(values.count())
    if not n_filled:
        reason: Reason | None = "empty", "has no values."
    elif kind == "category":
        reason = _among_levels(values.astype("category"), n_filled)
    elif n_filled == len(values) and values.iloc[0] == values.iloc[-1] and values.min() == values.max():
        reason = _constant(values)
    else:
        reason = _among_numbers(values, n_filled) if kind == "number" and not is_alone else None
    if reason is None and words_in(values.name) in _SPLIT_NAMES:
        reason = _SPLIT
    return reason and Flag(values.name, reason[0], f'"{values.name}" {reason[1]}')


def is_id_word(word: str) -> bool:
    return word in _ID_WORDS or bool(_JOINED_ID.fullmatch(word) and not _WORD_IN_ID.fullmatch(word))


def is_measure(name: object) -> bool:
    return bool(_MEASURE_WORDS & {word.removesuffix("s") for word in words_in(name)})


def _constant(values: pd.Series) -> Reason:
    value = wording.shorten(wording.label(values.iloc[:1].tolist()[0]))
    return "constant", f"is {value} in every row, so it cannot explain anything."


def _among_levels(values: pd.Series, n_filled: int) -> Reason | None:
    codes = values.cat.codes.to_numpy()
    counts = np.bincount(codes[codes >= 0])
    n_levels = np.count_nonzero(counts)
    if n_levels == 1:  # With gaps, it still tells the rows that have it from those that do not.
        return _constant(values) if n_filled == len(values) else None
    some = [str(level) for level in values.cat.categories[np.flatnonzero(counts)[:: 1 + n_levels // 200]]]
    if {level.lower() for level in some} <= _SPLIT_LEVELS:
        return _SPLIT
    variety, n_words = n_levels / n_filled, np.mean([len(level.split()) for level in some])
    share = f"{n_levels:,} different values in {wording.count(n_filled, 'row')}"
    if n_words >= 6 and n_levels >= 8 and (variety > 0.5 or (variety > 0.1 and n_levels > 100)):
        return "free text", f"is free text, with {share}."
    is_named = any(map(is_id_word, words_in(values.name)[-1:]))
    if n_levels == n_filled >= (3 if is_named else 8):
        return "identifier", "is different in every row, so it names rows rather than describes them."
    if (variety > 0.9 and n_levels >= 15) or (variety > (0.2 if is_named else 0.45) and n_levels >= 50):
        return "identifier", f"has {share}: too few rows share a value to learn from it."
    return None


def _among_numbers(values: pd.Series, n_filled: int) -> Reason | None:
    start, words = values.iloc[:2000].to_numpy(np.float64, na_value=np.nan), words_in(values.name)
    start = start[~np.isnan(start)]
    is_id = any(map(is_id_word, words[:1] + words[-1:]))
    if n_filled < 3 or not _are_whole(start) or (not is_id and len(np.unique(start)) < 0.45 * len(start)):
        return None
    numbers = values.dropna().to_numpy(np.float64)
    is_unnamed = words[:1] in ([], ["column"], ["unnamed"])
    is_serial = is_id or (bool(_SERIAL_WORDS & set(words[-1:])) and "of" not in words)
    is_serial |= any(_JOINED_SERIAL.fullmatch(word) for word in words[-1:])
    is_years = numbers.min() >= 1800 and numbers.max() <= 2100 and not is_serial
    if not _are_whole(numbers) or (not is_id and (is_measure(values.name) or is_years)):
        return None
    least = 3 if is_serial or is_unnamed else 15 if numbers[0] in (0, 1) else 30
    # In a long table, counting may skip deleted rows, or start again where two tables were joined.
    counts_up = n_filled >= least and (np.diff(numbers) == 1).mean() >= (0.9 if n_filled >= 100 else 1)
    is_shuffled = np.ptp(numbers) < 1.5 * n_filled and n_filled >= (30 if is_unnamed else 100)
    if not (counts_up or is_serial or is_shuffled):
        return None
    variety = len(pd.unique(numbers)) / n_filled
    if counts_up and variety > 0.45:
        return "identifier", "is a row number: it counts the rows rather than describes them."
    if variety >= 0.98 and (is_id or n_filled >= 30):
        return "identifier", "gives each row its own number, so it names rows rather than describes them."
    if is_id and variety >= max(50 / n_filled, 0.2):
        return "identifier", f"is named like an identifier, and has {round(variety * n_filled):,} values."
    return None


def _are_whole(numbers: Floats) -> bool:
    return bool(np.isfinite(numbers).all() and (np.floor(numbers) == numbers).all())
