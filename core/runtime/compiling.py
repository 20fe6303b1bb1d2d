"""The decorators for every numba kernel.

`kernel` is the general one. Kernels under `entry`, `inner`, `inlined` and `merged` allocate nothing: their
callers hand them every array. That lets numba leave out reference counting, whose atomic updates would make
threads that share a table wait on each other.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from core.runtime.kernel_cache import keep_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])

signed = cast(Callable[[Any], int], np.int64)
"""A cast inside kernels. numba compiles a callee again for each integer type and each literal that it is given,
so a constant argument, or the first value of a variable that becomes one, is written `signed(0)`."""
unsigned = cast(Callable[[Any], int], np.uint64)
"""For indices in hot loops: it spares the test for a negative one. Mixed with `signed`, it gives `signed`."""
boolean = cast(Callable[[Any], bool], np.bool_)
"""As `signed`, for a constant `True` or `False`."""

_NO_ALLOCATION: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """`kernel`, with further options for `numba.njit`.

    Never pass `parallel` (it can abort the process when two sessions call it at once), nor
    `fastmath=True` where a value may be missing (it makes `isnan` false).
    """

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        keep_on_disk(dispatcher, function)
        return cast(Function, dispatcher)

    return decorate


def _callee_with(**options: Any) -> Callable[[Function], Function]:
    """Callees are cached as part of their callers."""
    options |= {**_NO_ALLOCATION, "no_cpython_wrapper": True}

    def decorate(function: Function) -> Function:
        return cast(Function, numba.njit(error_model="numpy", **options)(function))

    return decorate


kernel = kernel_with()
"""For a kernel that may allocate. Both Python and kernels can call it."""

entry = kernel_with(**_NO_ALLOCATION)
"""For a kernel that Python calls."""

inner = _callee_with()
"""For a kernel that only kernels call. It compiles faster without a wrapper, so Python must not call it."""

inlined = _callee_with(forceinline=True)
"""As `inner`, for a kernel that is small or has one caller: passing arrays would cost more than its work."""

merged = _callee_with(inline="always")
"""As `inlined`, for a large kernel with one caller. It is compiled only there, and not first on its own."""
