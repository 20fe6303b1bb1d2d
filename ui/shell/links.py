"""An analysis in the address bar, so that a reload loses nothing and a link to a sample shows the same view.

`sample` names a sample, and `kept` is the token of an analysis in server memory. The other parameters are
JSON: a choice (`target`), a method's setting (`tree.max_depth`) or a view control (`view.tab`).
"""

import json
import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from cachetools import TTLCache

from core import methods
from core.analysis import Analysis, Source
from core.analysis.choices import Choices
from core.analysis.untrusted_json import parse_json
from core.data.samples import SAMPLES
from core.errors import InputError
from ui.shell.cache import KEPT_SECONDS

KEPT_BYTES = 1_000_000_000
KEPT_ANALYSES = 100
_LONGEST_VALUE = 600

_kept: TTLCache[str, Analysis] = TTLCache(
    KEPT_BYTES,
    KEPT_SECONDS,
    getsizeof=lambda analysis: min(max(len(analysis.source.raw), KEPT_BYTES // KEPT_ANALYSES), KEPT_BYTES),
)
_lock = threading.Lock()


def new_token() -> str:
    return secrets.token_urlsafe(18)


def query(analysis: Analysis, token: str) -> str:
    """The query string for `analysis`. What it cannot carry is kept under `token`, for another while."""
    values = analysis.choices.changed()
    for group, members in (*analysis.settings.items(), ("view", analysis.view)):
        values |= {f"{group}.{name}": value for name, value in members.items()}
    written = {name: json.dumps(value, separators=(",", ":")) for name, value in values.items()}
    carried = {name: value for name, value in written.items() if len(value) <= _LONGEST_VALUE}
    source = {"sample": analysis.source.sample} if analysis.source.sample else {}
    if not source or analysis.has_handwork or len(carried) < len(written):
        source["kept"] = token
        with _lock:
            _kept[token] = analysis
    return urlencode(source | carried)


def follow(parameters: Mapping[str, str]) -> Analysis | None:
    """The analysis that a link stands for, or None if it names none. It is a copy: tabs share no state."""
    with _lock:
        kept = _kept.get(parameters.get("kept", ""))
    if kept is not None:
        analysis = kept.copy()
    elif parameters.get("sample") in SAMPLES:
        analysis = Analysis(Source.from_sample(parameters["sample"]))
    elif "kept" in parameters:
        raise InputError("The file behind this link is no longer in memory. Please upload it again.")
    else:
        return None
    for name, written in parameters.items():
        with suppress(ValueError):  # A mangled parameter falls back to its default.
            _apply(analysis, name, parse_json(written))
    return analysis


def _apply(analysis: Analysis, name: str, value: Any) -> None:
    group, _, member = name.partition(".")
    if group == "view":
        analysis.view[member] = value
    elif group in methods.NAMES:
        analysis.settings.setdefault(group, {})[member] = value
    else:
        Choices.parse({name: value})
        analysis.choices = replace(analysis.choices, **{name: value})
