"""Threads that share jobs of a few microseconds, which a thread pool takes longer than that to hand over.

One thread leads. It announces a job of a fixed number of tasks, and each thread claims its own. The leader
then takes any task that nobody has claimed, so the work gets done even if no other thread ever turns up.
"""

import os
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from core.arrays import Array
from core.runtime.compiling import inlined, inner

# Each counter has a cache line to itself.
_LINE = 16
_JOBS, _DONE, _CLAIMS = 0, _LINE, 2 * _LINE
_DISMISSED = -1
_SPINS = 2000
_BRIEF_SPINS = 1000


def new_counters(n_tasks: int) -> Array:
    """The counters through which the threads coordinate."""
    return np.zeros(_CLAIMS + n_tasks * _LINE, np.int64)


def _counter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


def _read(typing: Any, counters: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, args), "acquire", 8)

    return types.int64(counters, types.intp), generate


def _updater(operation: str) -> Any:
    def update(typing: Any, counters: Any, at: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.atomic_rmw(
                operation, _counter(context, builder, signature, args), args[2], "acq_rel"
            )

        return types.int64(counters, types.intp, types.int64), generate

    return intrinsic(update)


def _yield_core(typing: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if os.name == "posix":
            function_type = ir.FunctionType(ir.IntType(32), [])
            builder.call(cgutils.get_or_insert_function(builder.module, function_type, "sched_yield"), [])

    return types.void(), generate


read: Any = intrinsic(_read)
yield_core: Any = intrinsic(_yield_core)
# Each of these gives the counter as it was before.
increase, raise_to, replace = _updater("add"), _updater("max"), _updater("xchg")


@inner
def _wait_while(counters: Array, at: int, value: int) -> int:
    now, spins = read(counters, at), 0
    while now == value:
        now, spins = read(counters, at), spins + 1
        if spins > _SPINS:
            yield_core()
    return now


@inlined
def announce(counters: Array) -> int:
    """Start the next job, and give its number. All that the leader wrote before is then seen by all."""
    return increase(counters, _JOBS, 1) + 1


@inlined
def await_job(counters: Array, last: int) -> int:
    """The number of the latest job, once that is not `last`. It is negative once the workers are dismissed."""
    return _wait_while(counters, _JOBS, last)


@inlined
def claim(counters: Array, job: int, task: int) -> bool:
    at = _CLAIMS + task * _LINE
    return read(counters, at) < job and raise_to(counters, at, job) < job


@inlined
def finish_task(counters: Array) -> None:
    increase(counters, _DONE, 1)


@inlined
def is_soon_done(counters: Array, job: int, n_tasks: int) -> bool:
    """Wait a moment for the job to end. Looking at another thread's claim would take it out of its cache."""
    spins = 0
    while spins < _BRIEF_SPINS and read(counters, _DONE) < job * n_tasks:
        spins += 1
    return spins < _BRIEF_SPINS


@inlined
def await_tasks(counters: Array, job: int, n_tasks: int) -> None:
    done = read(counters, _DONE)
    while done < job * n_tasks:
        done = _wait_while(counters, _DONE, done)


@inlined
def dismiss(counters: Array) -> None:
    replace(counters, _JOBS, _DISMISSED)
