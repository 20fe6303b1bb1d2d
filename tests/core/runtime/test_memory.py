import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from core import methods
from core.data.dataset import Dataset
from core.runtime import memory
from core.runtime.threads import parallel_map, quiet

PATIENCE = 60
METHODS = {name: methods.get(name) for name in methods.NAMES}
"""Imported now, or a method would keep the small budget that a test has set."""


class Stopped(Exception):
    pass


class Fit:
    """Reserves `size`, then `later` more once told to go on, and ends once told to."""

    def __init__(self, pool, size, later=0):
        self.runs, self.waits, self.goes_on, self.grown, self.ends = (threading.Event() for _ in range(5))
        self.size, self.later, self.n_starts, self.is_wanted = size, later, 0, True
        self.future = pool.submit(memory.within_budget, self.work, self.progress)

    def work(self):
        self.n_starts += 1
        memory.reserve("first", self.size)
        self.runs.set()
        if self.later:
            assert self.goes_on.wait(PATIENCE)
            parallel_map(lambda _: memory.reserve("second", self.later), range(3))
            self.grown.set()
        assert self.ends.wait(PATIENCE)

    def progress(self, share):
        self.waits.set()
        if not self.is_wanted:
            raise Stopped

    def finish(self):
        self.ends.set()
        self.future.result(PATIENCE)


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(memory, "MOST_BYTES", 1_000)
    with ThreadPoolExecutor(8) as threads:
        yield threads


def running(pool, *sizes):
    fit = Fit(pool, *sizes)
    assert fit.runs.wait(PATIENCE)
    return fit


def waiting(pool, size):
    fit = Fit(pool, size)
    assert fit.waits.wait(PATIENCE)
    assert not fit.runs.is_set()
    return fit


def test_fits_run_together_until_the_budget_is_used_and_the_next_waits(pool):
    first, second, third = running(pool, 500), running(pool, 400), waiting(pool, 200)
    second.finish()
    third.finish()
    first.finish()


def test_a_small_fit_never_waits_and_a_huge_one_runs_alone(pool):
    huge, next_one = running(pool, 5_000), waiting(pool, 30)
    running(pool, 10).finish()
    huge.finish()
    next_one.finish()


def test_a_large_fit_is_not_overtaken_by_later_ones(pool):
    first, large, later = running(pool, 300), waiting(pool, 900), waiting(pool, 300)
    first.finish()
    assert large.runs.wait(PATIENCE)
    assert not later.runs.is_set()
    large.finish()
    later.finish()


def test_a_waiting_fit_can_be_stopped_and_gives_up_its_place(pool):
    first, large, later = running(pool, 300), waiting(pool, 900), waiting(pool, 300)
    large.is_wanted = False
    with pytest.raises(Stopped):
        large.future.result(PATIENCE)
    later.finish()
    first.finish()


def test_two_fits_that_both_outgrow_their_room_do_not_wait_for_each_other(pool):
    one, other = running(pool, 400, 500), running(pool, 400, 500)
    one.goes_on.set()
    assert one.waits.wait(PATIENCE)
    other.goes_on.set()
    assert other.grown.wait(PATIENCE)
    assert not one.grown.is_set()
    other.finish()
    one.finish()
    assert (one.n_starts, other.n_starts) == (2, 1)


def test_a_fit_that_fails_leaves_its_room(pool):
    def fail():
        memory.reserve("all", 1_000)
        raise Stopped

    with pytest.raises(Stopped):
        memory.within_budget(fail, quiet)
    running(pool, 1_000).finish()


@pytest.mark.parametrize("name", methods.NAMES)
def test_every_method_waits_for_room_and_then_gives_the_same_model(pool, name):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 3))).add_prefix("x")
    data = Dataset.from_frame(frame.assign(y=frame.x0.abs() + rng.normal(0, 0.1, 200)), "y")
    method, reported = METHODS[name], threading.Event()
    alone, other = method.fit(data), running(pool, 500)
    future = pool.submit(method.fit, data, progress=lambda share: reported.set())
    assert reported.wait(PATIENCE)
    with pytest.raises(TimeoutError):
        future.result(0.3)
    other.finish()
    assert future.result(PATIENCE).estimate(data.X) == pytest.approx(alone.estimate(data.X))
