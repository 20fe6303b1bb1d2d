"""Keeps numpy's matrix products on the calling thread.

BLAS's own threads spin while they wait for each other. Over thousands of small products on a busy machine,
such as a server with a second fit running, that made a fit over 30 times slower.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy  # noqa: F401  # The controller finds only the libraries that are already loaded.
from threadpoolctl import ThreadpoolController

_CONTROLLER = ThreadpoolController()
_LOCK = threading.Lock()
_LIMIT = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so it is lifted only when the last thread leaves."""
    global _users
    with _LOCK:
        if not _users:
            _LIMIT.enter_context(_CONTROLLER.limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _LIMIT.close()
