"""A hint to the compiler about a kernel's loop."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _keep_rolled(typing: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), generate


keep_rolled: Any = intrinsic(_keep_rolled)
"""`keep_rolled()` in a loop's body runs no instruction, but keeps LLVM from unrolling or vectorising the loop.

Either would add a second loop for the remainder. On a few items, mispredicting its end costs more than is saved.
"""
