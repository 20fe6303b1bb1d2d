"""The decorators for the tree's kernels.

These kernels allocate nothing: their callers hand them every array. That lets numba leave out
reference counting, whose atomic updates would make threads that share a table wait on each other.
Indices in hot loops are unsigned, which spares the test for a negative one.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite.binding import parse_assembly
from numba import njit, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from core.runtime.jit import Function, kernel_with

signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)
"""Casts inside kernels. Arithmetic that mixes the two gives a signed number."""

_BARE = {"_nrt": False, "no_cfunc_wrapper": True}


def _widened(argument: Any) -> Any:
    plain = types.unliteral(argument)
    return types.int64 if isinstance(plain, types.Integer) else plain


class _LinkedOnly(JITCodeLibrary):
    """Code that is optimised as part of its callers. numba would also do that at every level of calls."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # All that is made into machine code is the slot in which numba keeps the function's environment.
        code: Any = vars(self)["_final_module"]
        slots = [str(each) for each in code.global_variables if "NumbaEnv" in each.name]
        self._final_module = parse_assembly("\n".join(slots))
        super()._finalize_final_module()
        self._final_module = code


class _CalleeCompiler(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *rest: Any) -> None:
        super().__init__(
            typing_context, target_context, _LinkedOnly(target_context.codegen(), "callee"), *rest
        )


def _for_kernels(**options: Any) -> Callable[[Function], Function]:
    options |= {
        **_BARE,
        "no_cpython_wrapper": True,
        "error_model": "numpy",
        "pipeline_class": _CalleeCompiler,
    }

    def decorate(function: Function) -> Function:
        compiled: Any = njit(**options)(function)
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
