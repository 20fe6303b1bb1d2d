"""The spin barrier: each task of each job runs once, after the job before it, whoever turns up."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from core.runtime.compiling import entry, inner
from core.runtime.spin_pool import announce, await_job, await_tasks, claim, dismiss, finish_task, new_counters

N_JOBS, N_TASKS = 5000, 4


@inner
def _attempt(counters, job, task, runs, seen):
    if claim(counters, job, task):
        for other in range(N_TASKS):
            seen[job, task] += runs[job - 1, other]
        runs[job, task] += 1
        finish_task(counters)


@entry
def _take_part(counters, worker, runs, seen):
    if worker:
        job = await_job(counters, 0)
        while job > 0:
            _attempt(counters, job, worker, runs, seen)
            job = await_job(counters, job)
        return
    for _ in range(N_JOBS):
        job = announce(counters)
        for task in range(N_TASKS):
            _attempt(counters, job, task, runs, seen)
        await_tasks(counters, job, N_TASKS)
    dismiss(counters)


@pytest.mark.parametrize(("workers", "n_threads"), [([0], 1), ([0, 1, 2, 3], 1), ([3, 2, 1, 0], 4)])
def test_every_task_runs_once_and_sees_all_of_the_job_before(workers, n_threads):
    counters, (runs, seen) = new_counters(N_TASKS), np.zeros((2, N_JOBS + 1, N_TASKS), np.int64)
    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(lambda worker: _take_part(counters, worker, runs, seen), workers))
    assert (runs[1:] == 1).all()
    assert (seen[2:] == N_TASKS).all()
