"""Analyses in the server's memory, each under a random token, for a reload or a link."""

import secrets
import threading
from weakref import WeakValueDictionary

from cachetools import TTLCache

from core.analysis import Analysis, Source
from ui.shell.cache import KEPT_SECONDS
from ui.shell.footprint import footprint

MOST_BYTES = 1_000_000_000
MOST_ANALYSES = 2_000

_analyses: TTLCache[str, Analysis] = TTLCache(MOST_ANALYSES, KEPT_SECONDS)
_sources: WeakValueDictionary[tuple[str, str | None], Source] = WeakValueDictionary()
_lock = threading.Lock()


def new_token() -> str:
    return secrets.token_urlsafe(18)


def put(token: str, analysis: Analysis) -> None:
    """Keep it for another while. A new token pushes out the least recently used, if memory is short."""
    with _lock:
        is_new = token not in _analyses
        _analyses[token] = analysis
        while is_new and len(_analyses) > 1 and _bytes_held() > MOST_BYTES:
            _analyses.popitem()


def get(token: str) -> Analysis | None:
    """A copy: tabs share no state."""
    with _lock:
        found = _analyses.get(token)
    return found and found.copy()


def forget(token: str) -> None:
    with _lock:
        _analyses.pop(token, None)


def interned(source: Source) -> Source:
    """The same file as the one object that is already in memory, if there is one."""
    key = source.key, source.sample
    with _lock:
        return _sources.setdefault(key, source)


def _bytes_held() -> int:
    """What analyses share counts once."""
    analyses = list(_analyses.values())
    sources = {each.source for each in analyses}
    figures = {pin["figure"] for each in analyses for pin in list(each.pins.values())}
    return sum(len(source.raw) + footprint(source.stored) for source in sources) + sum(map(len, figures))
