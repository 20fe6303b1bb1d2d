"""Our threads beside the rest of the user's process: forks, BLAS and numba's settings."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import core
from core.runtime import memory
from core.runtime.threads import quiet
from tests.untidy_tables import untidy_table

PATIENCE = 120
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="Forking is safe on Linux only.")


def forest_estimates():
    frame = untidy_table(300, 1, 0)
    return core.fit("forest", frame, "y", n_estimators=10).predict(frame)


def in_forked_child(work):
    receiver, sender = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(work()))
    child.start()
    try:
        assert receiver.poll(PATIENCE), "The child hangs."
        return receiver.recv()
    finally:
        child.kill()
        child.join()


@needs_fork
def test_a_forked_child_fits_as_its_parent_did():
    expected = forest_estimates()
    assert np.array_equal(in_forked_child(forest_estimates), expected)


@needs_fork
def test_a_forked_child_does_not_wait_for_memory_that_its_parent_holds():
    holding, done = threading.Event(), threading.Event()

    def take_all(then):
        return memory.within_budget(lambda: (memory.reserve("all", memory.MOST_BYTES), then())[1], quiet)

    with ThreadPoolExecutor() as others:
        others.submit(take_all, lambda: (holding.set(), done.wait()))
        try:
            assert holding.wait(PATIENCE)
            assert in_forked_child(lambda: take_all(lambda: "ran")) == "ran"
        finally:
            done.set()


SETTINGS_SCRIPT = """
import threading
import numba, pandas, scipy.linalg, threadpoolctl

def blas():
    return {each["num_threads"] for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"}

def settings():
    return blas(), {name: repr(value) for name, value in vars(numba.config).items() if name.isupper()}

threadpoolctl.threadpool_limits(3, "blas")
before = settings()
import core
assert settings() == before, "importing"
core.fit("tree", pandas.DataFrame({"x": range(50), "y": range(50)}), "y")
assert settings() == before, "fitting"

from core.runtime.memory import within_budget
first_began, second_began = threading.Event(), threading.Event()
first = threading.Thread(target=within_budget, args=(lambda: (first_began.set(), second_began.wait()), id))
first.start()
first_began.wait()

def second():
    second_began.set()
    first.join()
    assert blas() <= {1}, "after the first of two overlapping fits"
    raise KeyError

try:
    within_budget(second, id)
except KeyError:
    assert settings() == before, "after the second, which failed"
"""


def test_blas_has_one_thread_only_while_fits_run_and_numba_keeps_its_settings():
    # In a process of its own: the import must be the first, and the app's tests limit this one for good.
    subprocess.run([sys.executable, "-c", SETTINGS_SCRIPT], cwd=Path(core.__file__).parents[1], check=True)
