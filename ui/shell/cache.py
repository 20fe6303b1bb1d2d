"""Remembered results. A key must name everything that the result depends on: nothing else is hashed."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st
from cachetools import TTLCache

from core.analysis import digest
from core.runtime.threads import Progress
from ui.shell.footprint import footprint
from ui.shell.jobs import Job, Work, is_under_way

Value = TypeVar("Value")

KEPT_SECONDS = 2 * 3600
LIGHT_BYTES, HEAVY_BYTES = 400_000_000, 1_500_000_000
_HEAVY_FROM = 40_000_000


class _Miss(Exception):
    pass


@st.cache_data(max_size="200MB", max_entries=4_000, ttl=KEPT_SECONDS, show_spinner=False)
def _stored(key: str, _value: Callable[[], Any]) -> Any:
    return _value()


def _miss() -> Any:
    raise _Miss


def result(key: tuple[Any, ...], work: Work[Value], label: str = "Working") -> Value:
    """A small result, from `st.cache_data`. Each call gets its own copy."""
    name = digest(*key)
    try:
        return _stored(name, _miss)
    except _Miss:
        # Worked out apart from the cached function, which would replay its progress bar on every hit.
        value = Job.start(name, work).result(label)
        _stored(name, lambda: value)
        return value


# `st.cache_data` copies a value on every hit, and `st.cache_resource` cannot be bounded in bytes.
# Light and heavy values are kept apart, so that one forest does not push out a hundred slow, small models.
# A light one counts as at least a megabyte, which bounds their number too. A heavy one counts as at most
# a third of its budget, so that a huge table, its study and a model still fit together.
_light: TTLCache[str, Any] = TTLCache(LIGHT_BYTES, KEPT_SECONDS, getsizeof=lambda kept: max(kept[1], 10**6))
_heavy: TTLCache[str, Any] = TTLCache(
    HEAVY_BYTES, KEPT_SECONDS, getsizeof=lambda kept: min(kept[1], HEAVY_BYTES // 3)
)
_lock = threading.Lock()


def shared(key: tuple[Any, ...], work: Work[Value], label: str = "Working") -> Value:
    """A large result, such as a table or a model. All callers get the same object: never change it."""
    found = shared_or_job(key, work)
    return found.result(label) if isinstance(found, Job) else found


def shared_or_job(key: tuple[Any, ...], work: Work[Value]) -> Value | Job:
    """As `shared`, without waiting."""
    name = digest("shared", *key)

    def work_and_keep(progress: Progress) -> Value:
        value = work(progress)
        size = footprint(value)
        with _lock:
            (_light if size < _HEAVY_FROM else _heavy)[name] = value, size
        return value

    with _lock:
        for kept in (_light, _heavy):
            with suppress(KeyError):
                return kept[name][0]
        return Job.start(name, work_and_keep)


def is_untouched(key: tuple[Any, ...]) -> bool:
    """Whether a shared result is neither kept nor under way."""
    name = digest("shared", *key)
    with _lock:
        return not (name in _light or name in _heavy or is_under_way(name))
