"""Slow work runs on a thread of its own while the page shows its progress.

Each progress update lets Streamlit end the page's run if a control has changed. A job stops soon after
the last run that wants it has ended, so a new setting cancels a fit, while a change of tab, whose run asks
for the same job again, does not restart it.
"""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from core.runtime.threads import Progress
from ui.widgets import text

Value = TypeVar("Value")
Work = Callable[[Progress], Value]
"""Runs off the page's thread, so it calls nothing in Streamlit or `ui`."""

_GRACE_SECONDS = 0.5
_QUIET_SECONDS = 0.4


class _Abandoned(Exception):
    pass


@dataclass
class _Run:
    status: Any
    wanted_until: float = float("inf")
    finally_await: list[Callable[[], object]] = field(default_factory=list)


_current = threading.local()
_jobs: dict[str, "Job"] = {}
_lock = threading.Lock()


class Job:
    def __init__(self, key: str, work: Work[Any]) -> None:
        self.future: Future[Any] = Future()
        self.share = 0.0
        self.began = time.monotonic()
        self._key = key
        self._runs: list[_Run] = [_current.run]
        threading.Thread(target=self._work, args=(work,), name="splitwood-job", daemon=True).start()

    @classmethod
    def start(cls, key: str, work: Work[Any]) -> "Job":
        """Begin the work, or join it if it is already under way."""
        with _lock:
            if key in _jobs:
                _jobs[key]._runs.append(_current.run)
            else:
                _jobs[key] = cls(key, work)
            return _jobs[key]

    def finishes_within(self, seconds: float) -> bool:
        return bool(wait([self.future], seconds).done)

    def result(self, label: str) -> Any:
        if not self.finishes_within(_QUIET_SECONDS):
            status = _current.run.status
            while not self.future.done():
                status.progress(min(max(self.share, 0.02), 1.0), text.plain(f"{label}…"))
                self.finishes_within(0.1)
            status.empty()
        return self.future.result()

    def _work(self, work: Work[Any]) -> None:
        try:
            self.future.set_result(work(self._report))
        except BaseException as error:
            # The error and this job refer to each other, and would keep a stopped fit's arrays alive.
            traceback.clear_frames(error.__traceback__)
            self.future.set_exception(error)
        finally:
            with _lock:
                self._withdraw()

    def _withdraw(self) -> None:
        """Let no further run join. A newer job may have taken over the key."""
        if _jobs.get(self._key) is self:
            del _jobs[self._key]

    def _report(self, share: float) -> None:
        self.share = share
        with _lock:
            if all(run.wanted_until < time.monotonic() for run in self._runs):
                self._withdraw()
                raise _Abandoned


def is_under_way(key: str) -> bool:
    return key in _jobs


def rerun_after(wait_for: Callable[[], object]) -> None:
    """Let the page finish drawing, then call `wait_for` and draw the page again."""
    _current.run.finally_await.append(wait_for)


@contextmanager
def page_run() -> Iterator[None]:
    """Wraps one run of a page."""
    run = _current.run = _Run(st.container(key="status").empty())
    try:
        yield
        for wait_for in run.finally_await:
            wait_for()
        if run.finally_await:
            st.rerun()
    finally:
        run.wanted_until = time.monotonic() + _GRACE_SECONDS
        run.finally_await.clear()  # A job refers to its runs: this cycle would keep its model alive.
