"""An analysis as a query string, so that a reload loses nothing and a link to a sample shows the same view.

`sample` names a sample, or `name` and `hash` give a file's name and hash. `kept` is the token under which the
server's memory and the browser's storage hold the analysis. The other parameters are JSON: a choice (`target`),
a method's setting (`tree.max_depth`) or a view control (`view.tab`).
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode

from core import methods, wording
from core.analysis import Analysis, Source
from core.analysis.choices import Choices
from core.analysis.untrusted_json import parse_json
from core.data.samples import SAMPLES
from ui.shell import kept

Link = Mapping[str, str]
"""A query string's parameters. They may hold anything."""

_IDENTITY = ("sample", "name", "hash", "kept")
_LONGEST_VALUE = 600


def parse(query: object) -> Link:
    """Empty unless `query` names an analysis."""
    link = dict(parse_qsl(query.removeprefix("?"))) if isinstance(query, str) else {}
    return link if link.get("sample") in SAMPLES or "kept" in link else {}


def query(analysis: Analysis, token: str) -> str:
    """The query string for `analysis`. What it cannot carry is kept under `token`, for another while."""
    values = analysis.choices.changed()
    for group, members in (*analysis.settings.items(), ("view", analysis.view)):
        values |= {f"{group}.{name}": value for name, value in members.items()}
    written = {name: json.dumps(value, separators=(",", ":")) for name, value in values.items()}
    carried = {name: value for name, value in written.items() if len(value) <= _LONGEST_VALUE}
    is_whole = bool(analysis.source.sample) and not analysis.has_handwork and len(carried) == len(written)
    return urlencode(_identity(analysis, None if is_whole else token) | carried)


def reference(analysis: Analysis, token: str) -> str:
    """A short query string, which leaves all but the file's identity to `token`."""
    return urlencode(_identity(analysis, None if analysis.is_untouched_sample else token))


def follow(link: Link) -> Analysis | None:
    """A copy of the analysis that `link` stands for, or None if that takes more than the server has."""
    analysis = kept.get(link["kept"]) if "kept" in link else Analysis(Source.from_sample(link["sample"]))
    return analysis and applied(link, analysis)


def applied(link: Link, analysis: Analysis) -> Analysis:
    """`analysis`, changed to the link's choices, settings and view."""
    for name, written in link.items():
        if name not in _IDENTITY:
            with suppress(ValueError):  # A mangled parameter falls back to its default.
                _apply(analysis, name, parse_json(written))
    return analysis


def title(link: Link) -> str:
    if link.get("sample") in SAMPLES:
        return f"{SAMPLES[link['sample']].title} (sample)"
    return wording.shorten(link.get("name", "your file"), 100)


def is_about(link: Link, analysis: Analysis) -> bool:
    """Whether both come from the same bytes, under any name."""
    if analysis.source.sample:
        return link.get("sample") == analysis.source.sample
    return link.get("hash") == analysis.origin.fingerprint


def _identity(analysis: Analysis, token: str | None) -> dict[str, str]:
    sample, origin = analysis.source.sample, analysis.origin
    identity = {"sample": sample} if sample else {"name": origin.name, "hash": origin.fingerprint}
    if token:
        identity["kept"] = token
        kept.put(token, analysis)
    return identity


def _apply(analysis: Analysis, name: str, value: Any) -> None:
    group, _, member = name.partition(".")
    if group == "view":
        analysis.view[member] = value
    elif group in methods.NAMES:
        analysis.settings.setdefault(group, {})[member] = value
    else:
        analysis.choices = Choices.parse(analysis.choices.changed() | {name: value})
