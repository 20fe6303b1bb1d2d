"""Texts as levels. Spellings that differ only in Unicode form or letter case become one level."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core import wording
from core.arrays import Ints, Mask
from core.data.reading.log import ColumnNote, quoted
from core.data.reading.types.distinct_texts import DistinctTexts, is_ascii

_ANSWERS = ({"y", "n"}, {"m", "f"}, {"t", "f"}, {"j", "n"})
_FEW_LABELS = 20
_MOST_SORTED = 50_000
"""A column with more levels holds identifiers, whose order nobody needs."""
_SHORT_WORDS = {"no", "ja", "si", "sí", "ok", "on", "up"}


@dataclass(frozen=True)
class Levels:
    values: pd.Categorical
    remarks: list[ColumnNote]
    merges_case: bool


def read_levels(
    cells: DistinctTexts, gaps: Mask, merge_case: bool | None, known: pa.Array | None = None
) -> Levels:
    """Each level is spelled as in `known`, if it is there, or else as it most often is in the column."""
    written = cells.texts.filter(~gaps)
    texts = written if is_ascii(written) else pc.utf8_normalize(written, "NFC")
    remarks = [] if texts.equals(written) else [ColumnNote("accents were joined to their letters.")]
    keys = _distinct(_keys(texts, fold_case=True), written)
    if merge_case is None:
        merge_case = len(keys.dictionary) == len(texts) or not _case_has_meaning(
            texts, cells.counts[~gaps], keys
        )
        if not merge_case:
            text = "levels that differ only in letter case look like codes, and were kept apart."
            remarks.append(ColumnNote(text, "Merge them", {"merge_case": True}))
    if not merge_case:
        keys = _distinct(_keys(texts, fold_case=False), written)
    level_of, labels = keys.indices.to_numpy(), texts
    if len(keys.dictionary) < len(texts):
        commonest_first = np.argsort(-cells.counts[~gaps], kind="stable")
        labels = texts.take(commonest_first[np.unique(level_of[commonest_first], return_index=True)[1]])
    if known is not None:
        as_known = known.take(pc.index_in(keys.dictionary, _keys(known, merge_case)))
        labels = pc.if_else(pc.is_in(labels, known), labels, pc.coalesce(as_known, labels))
    if len(labels) < len(texts) or known is not None:
        remarks += _merges(texts, labels.take(level_of))
    if len(labels) <= _MOST_SORTED:
        order = pc.sort_indices(labels).to_numpy()
        level_of, labels = np.argsort(order)[level_of], labels.take(order)
    codes = np.full(len(gaps), -1, np.min_scalar_type(-len(labels) - 2))
    codes[~gaps] = level_of
    dtype = pd.CategoricalDtype(pd.Index(pd.array(labels, dtype="str")))
    values = pd.Categorical.from_codes(codes.take(cells.codes), dtype=dtype, validate=False)
    return Levels(values, remarks, merge_case)


def _distinct(keys: pa.Array, written: pa.Array) -> pa.DictionaryArray:
    """The keys, dictionary-encoded. Distinct texts that are all in one case have distinct keys already."""
    if keys.equals(written) or pc.ascii_upper(keys).equals(written):
        return pa.DictionaryArray.from_arrays(np.arange(len(keys), dtype=np.int32), keys)
    return keys.dictionary_encode()


def _keys(texts: pa.Array, fold_case: bool) -> pa.Array:
    """What is left of each text once all is gone that does not make another level."""
    if not is_ascii(texts):
        texts = pc.utf8_normalize(texts, "NFKC")
    if not fold_case:
        return texts
    texts = pc.ascii_lower(texts) if is_ascii(texts) else pc.utf8_lower(texts)
    # Among a few labels, "Yes." is "Yes". Among many names or codes, a full stop may tell two apart.
    has_stops = len(texts) <= _FEW_LABELS and pc.any(pc.ends_with(texts, ".")).as_py()
    return pc.replace_substring_regex(texts, r"(\pL)\.$", r"\1") if has_stops else texts


def _merges(texts: pa.Array, labels: pa.Array) -> list[ColumnNote]:
    changed = pc.indices_nonzero(pc.not_equal(texts, labels))
    if not len(changed):
        return []
    pairs = zip(texts.take(changed[:4]).to_pylist(), labels.take(changed[:4]).to_pylist(), strict=True)
    examples = [f"{quoted([text])} as {quoted([label])}" for text, label in pairs]
    if len(changed) > len(examples):
        examples.append(wording.count(len(changed) - len(examples), "other"))
    return [ColumnNote(f"spellings of one level were merged, reading {wording.listing(examples)}.")]


def _case_has_meaning(texts: pa.Array, counts: Ints, keys: pa.DictionaryArray) -> bool:
    """Whether all levels that differ only in case look like codes: a and A; Aa and AA; x7Kq and X7kq."""
    if len(keys.dictionary) <= 3 and any(set(keys.dictionary.to_pylist()) >= pair for pair in _ANSWERS):
        return False
    level_of = keys.indices.to_numpy()
    shared = np.flatnonzero(np.bincount(level_of)[level_of] > 1)
    shared = shared[np.argsort(level_of[shared], kind="stable")][:1000]
    spellings: dict[int, dict[str, int]] = {}
    for place, text in zip(shared, _keys(texts.take(shared), fold_case=False).to_pylist(), strict=True):
        spellings.setdefault(level_of[place], {})[text] = counts[place]
    clashes = [each for each in spellings.values() if len({text.rstrip(".") for text in each}) > 1]
    return bool(clashes) and sum(map(_are_codes, clashes)) > len(clashes) / 2


def _are_codes(spellings: dict[str, int]) -> bool:
    key = next(iter(spellings)).lower()
    letters = sum(map(str.isalpha, key))
    if letters == 1 and len(key) <= 3:
        return True
    if len(key) == 2:
        is_slip = max(spellings.values()) >= 0.9 * sum(spellings.values())
        return (
            key not in _SHORT_WORDS and not is_slip and not all(t.isupper() or t.islower() for t in spellings)
        )
    is_token = bool(re.fullmatch(r"[a-z0-9]*\d[a-z0-9]*", key))
    return is_token and any(text not in (text.upper(), key, text.capitalize()) for text in spellings)
