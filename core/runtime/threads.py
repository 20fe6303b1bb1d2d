"""One bounded thread pool for all fits in the process, and the way that work reports progress."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import islice
from typing import TypeVar

from core.runtime.blas import one_blas_thread
from core.runtime.forking import renew_after_fork

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[float], None]
"""Told the share of the work that is done, always on the caller's thread. It may raise, to stop the work."""

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_POOL_SIZE = min(_CORES, 16)
_POOL_NAME = "splitwood-pool"
_pool = ThreadPoolExecutor(_POOL_SIZE, _POOL_NAME)
_ALONE = ContextVar("alone", default=False)


def _renew_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(_POOL_SIZE, _POOL_NAME)


renew_after_fork(_renew_pool)


def quiet(share: float) -> None:
    """The `Progress` that tells nobody."""


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """The `Progress` of one step, which covers `start` to `stop` of the whole."""
    return lambda share: progress(start + share * (stop - start))


def steps_of(progress: Progress, n_steps: int) -> Iterator[Progress]:
    """The `Progress` of each of some equal steps."""
    return (part_of(progress, step / n_steps, (step + 1) / n_steps) for step in range(n_steps))


def thread_count() -> int:
    """How many threads work may use from here: one inside the pool, which would otherwise wait on itself."""
    return 1 if _ALONE.get() or threading.current_thread().name.startswith(_POOL_NAME) else _POOL_SIZE


@contextmanager
def single_thread() -> Iterator[None]:
    """Keep all work in this block on the calling thread."""
    token = _ALONE.set(True)
    try:
        yield
    finally:
        _ALONE.reset(token)


def _take_turn(work: Callable[[Item], Result], waiting: Iterator[tuple[Item, Future[Result]]]) -> None:
    """Do one item, then go to the back of the pool's queue, so that a long fit holds up nobody else's work."""
    for item, future in islice(waiting, 1):
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work(item))
            except BaseException as error:
                future.set_exception(error)
            else:
                _pool.submit(_take_turn, work, waiting)


@one_blas_thread()
def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], progress: Progress = quiet
) -> list[Result]:
    """`work` on each item, in order. If `progress` raises, the items not yet begun are dropped."""
    items = list(items)
    pooled = len(items) > 1 and thread_count() > 1
    futures: list[Future[Result]] = [Future() for _ in items] if pooled else []
    waiting = zip(items, futures, strict=False)
    context = copy_context()  # It tells `core.runtime.memory` which fit an item belongs to.
    for _ in futures[:_POOL_SIZE]:
        _pool.submit(_take_turn, lambda item: context.copy().run(work, item), waiting)
    results = []
    try:
        for place, item in enumerate(items):
            results.append(futures[place].result() if pooled else work(item))
            progress(len(results) / len(items))
    finally:
        for future in futures:
            future.cancel()
    return results
