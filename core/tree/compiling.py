"""The decorators for the tree's kernels.

These kernels allocate nothing: their callers hand them every array. That lets numba leave out
reference counting, whose atomic updates would make threads that share a table wait on each other.
Indices in hot loops are unsigned, which spares the test for a negative one.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types

from core.jit import Function, kernel_with

signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)
"""Casts inside kernels. Arithmetic that mixes the two gives a signed number."""

_BARE = {"_nrt": False, "no_cfunc_wrapper": True}


def _widened(argument: Any) -> Any:
    plain = types.unliteral(argument)
    return types.int64 if isinstance(plain, types.Integer) else plain


def _for_kernels(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        compiled: Any = kernel_with(**_BARE, no_cpython_wrapper=True, **options)(function)
        # Otherwise numba compiles a callee again for each constant and each size of integer that it is given.
        resolve = compiled.get_call_template
        compiled.get_call_template = lambda args, names: resolve([_widened(each) for each in args], names)
        return compiled

    return decorate


entry = kernel_with(**_BARE)
"""For a kernel that Python calls."""

inner = _for_kernels()
"""For a kernel that only kernels call. It compiles faster without a wrapper, so Python must not call it."""

inlined = _for_kernels(forceinline=True)
"""As `inner`, for a kernel that is small or has one caller: passing arrays would cost more than its work."""
