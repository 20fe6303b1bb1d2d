"""Holding BLAS to one thread while our work runs, and giving the process its own setting back afterwards.

BLAS's threads spin while they wait. With the cores busy, that makes small products 20 to 200 times slower.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  Loads numpy's and scipy's BLAS, so that the controller finds both.
from threadpoolctl import ThreadpoolController

from core.runtime.forking import renew_after_fork

_BLAS = ThreadpoolController().select(user_api="blas")
_limit = ExitStack()
_lock = threading.Lock()
_n_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so the first thread to enter sets it and the last to leave restores it."""
    global _n_users
    _enter()
    try:
        yield
    finally:
        with _lock:
            _n_users -= 1
            if _n_users == 0:
                _limit.close()


@cache
def one_blas_thread_for_good() -> None:
    """For a process that is all ours, such as the app's: it counts as a user that never leaves."""
    _enter()


def _enter() -> None:
    global _n_users
    with _lock:
        if _n_users == 0:
            _limit.enter_context(_BLAS.limit(limits=1))
        _n_users += 1


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


renew_after_fork(_renew_lock)
