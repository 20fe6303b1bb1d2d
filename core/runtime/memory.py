"""One budget of memory for all the fits in the process.

A fit reserves each large part as soon as it knows the size. If that does not fit beside the running fits, it
gives up all that it holds, waits its turn, and starts again. A waiting fit holds nothing, so two can never
wait for each other. What could not fit even alone is refused by the method, which can say what to change.
"""

import threading
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from core.runtime.blas import one_blas_thread
from core.runtime.forking import renew_after_fork
from core.runtime.threads import Progress, Result

MOST_BYTES = 3_000_000_000
"""For all the running fits together. One that reserves as much runs alone."""
_SMALL_SHARE = 0.02
"""A fit that takes no more of the budget never waits, so small tables and first looks stay quick."""
_REPORT_SECONDS = 0.1


@dataclass(eq=False)
class _Claim:
    parts: dict[str, float] = field(default_factory=dict)
    held: float = 0

    @property
    def wanted(self) -> float:
        total = min(sum(self.parts.values()), MOST_BYTES)
        return total if total > _SMALL_SHARE * MOST_BYTES else 0


class _OverBudget(Exception):
    pass


_changed = threading.Condition()
_running: set[_Claim] = set()
_waiting: list[_Claim] = []
_current: ContextVar[_Claim | None] = ContextVar("claim", default=None)


def _forget_other_fits() -> None:
    """Their threads are not in the forked process, and would never release what they hold."""
    global _changed
    _changed = threading.Condition()
    _running.intersection_update({_current.get()})
    _waiting.clear()


renew_after_fork(_forget_other_fits)


@one_blas_thread()
def within_budget(fit: Callable[[], Result], progress: Progress) -> Result:
    """Run `fit`, which may be started more than once. While it waits, `progress` is called and may stop it."""
    claim = _Claim()
    token = _current.set(claim)
    try:
        while True:
            try:
                _await_budget(claim, progress)
                return fit()
            except _OverBudget as error:
                traceback.clear_frames(error.__traceback__)  # They hold the abandoned attempt's arrays.
            finally:
                _release(claim)
    finally:
        _current.reset(token)


def reserve(part: str, n_bytes: float) -> None:
    """Say how much one part of the current fit takes. Of several figures for a part, the largest counts."""
    claim = _current.get()
    with _changed:
        # There is no claim outside a fit, and a pooled task may outlive the attempt that began it.
        if claim is not None and claim in _running:
            claim.parts[part] = max(n_bytes, claim.parts.get(part, 0))
            if not _try_to_hold(claim):
                raise _OverBudget


def _try_to_hold(claim: _Claim) -> bool:
    """Unless it already holds some, a claim lets those that have waited longer go first."""
    if claim.wanted > claim.held:
        is_its_turn = claim.held or not _waiting or _waiting[0] is claim
        if not is_its_turn or claim.wanted + sum(each.held for each in _running - {claim}) > MOST_BYTES:
            return False
        claim.held = claim.wanted
    return True


def _await_budget(claim: _Claim, progress: Progress) -> None:
    with _changed:
        claim.held = 0
        _waiting.append(claim)
    while True:
        with _changed:
            if _changed.wait_for(lambda: _try_to_hold(claim), _REPORT_SECONDS):
                _waiting.remove(claim)
                _running.add(claim)
                _changed.notify_all()
                return
        progress(0)


def _release(claim: _Claim) -> None:
    with _changed:
        _running.discard(claim)
        if claim in _waiting:
            _waiting.remove(claim)
        _changed.notify_all()
