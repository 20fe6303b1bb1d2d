"""Slow work beside the page: joining it, stopping it, and sharing the threads between sessions."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from core import methods
from core.data.dataset import Dataset
from core.runtime import threads
from tests.app_driver import finding, open_app, words
from tests.awkward_tables import TABLES
from ui.shell import flow, jobs

PATIENCE = 60


def start(key, work):
    """A job as one run of a page would start it, and that run."""
    run = jobs._current.run = jobs._Run(None)
    return jobs.Job.start(key, work), run


def until(event):
    def work(progress):
        while not event.wait(0.002):
            progress(0.5)
        return "finished"

    return work


def test_a_job_goes_on_while_any_session_wants_it():
    finish = threading.Event()
    (job, first), (joined, _) = start("shared", until(finish)), start("shared", None)
    first.wanted_until = 0
    assert joined is job
    assert not job.finishes_within(0.1)
    finish.set()
    assert job.future.result(PATIENCE) == "finished"


def test_a_job_that_nobody_wants_stops_lets_go_of_its_memory_and_can_start_again():
    finish, arrays = threading.Event(), []

    def work(progress):
        array = np.zeros(10)
        arrays.append(weakref.ref(array))
        return until(finish)(progress)

    gc.disable()
    try:
        job, run = start("dropped", work)
        run.wanted_until = 0
        assert job.future.exception(PATIENCE)
        assert arrays[0]() is None
    finally:
        gc.enable()
    finish.set()
    assert start("dropped", work)[0].future.result(PATIENCE) == "finished"


def test_short_work_does_not_wait_for_all_of_a_long_fit():
    begun, done, order = threading.Event(), threading.Event(), []

    def slow(item):
        begun.set()
        done.wait(0.02)
        order.append(item)

    with ThreadPoolExecutor(1) as other_session:
        other_session.submit(threads.parallel_map, slow, range(2_000))
        begun.wait(PATIENCE)
        assert threads.parallel_map(abs, [-1, -2, -3]) == [1, 2, 3]
        n_before = len(order)
        done.set()
    assert n_before < 1_000
    assert sorted(order) == list(range(2_000))


class Stopped(Exception):
    pass


def test_fits_side_by_side_give_what_they_give_alone_while_others_are_stopped():
    data = Dataset.from_frame(pd.concat([TABLES["a class of one row"]] * 25), "outcome")

    def estimates(name, stop_after=None):
        reports = []

        def progress(share):
            reports.append(share)
            if len(reports) == stop_after:
                raise Stopped

        settings = {"n_estimators": 12} if name in ("bagging", "forest", "adaboost", "boosting") else {}
        settings |= {"ridge": 1.0, "max_iter": 3, "n_init": 1, "depth": 1} if name == "hme" else {}
        return methods.get(name).fit(data, settings, progress=progress).estimate(data.X)

    alone = {name: estimates(name) for name in methods.NAMES}
    with ThreadPoolExecutor(10) as sessions:
        tries = [(name, stop) for name in methods.NAMES for stop in (None, 2)]
        futures = [sessions.submit(estimates, *each) for each in tries]
    for (name, stop), future in zip(tries, futures, strict=True):
        if stop:
            assert isinstance(future.exception(), Stopped)
        else:
            np.testing.assert_array_equal(future.result(), alone[name])


def test_a_first_look_is_replaced_by_the_full_fit(monkeypatch):
    x = np.random.default_rng(0).normal(size=20_000).round(3)
    forest, looked, fitted_to = methods.get("forest"), threading.Event(), []

    def train(data, *rest):
        if len(data) > 10_000:
            looked.wait(PATIENCE)
        return forest.train(data, *rest)

    def scores(fit, extra, draw=flow.scores):
        fitted_to.append((fit.first_look, len(fit.study.data) > 10_000))
        looked.set()
        draw(fit, extra)

    slowed, get = replace(forest, train=train), methods.get
    monkeypatch.setattr(methods, "get", lambda name: slowed if name == "forest" else get(name))
    at = open_app(frame=pd.DataFrame({"x": x, "z": x[::-1], "y": x > 0.5}))
    looked.clear()
    monkeypatch.setattr(flow, "scores", scores)
    at.session_state["analysis"].settings["forest"] = {"n_estimators": 7}
    at.switch_page("pages/forest.py").run()
    assert fitted_to == [(True, False), (False, True)]
    assert "first look" not in finding(at) + words(at)
