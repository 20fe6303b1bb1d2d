"""The two decorators for the tree's kernels.

These kernels allocate nothing: their callers hand them every array. That lets numba leave out
reference counting, whose atomic updates would make threads that share a table wait on each other.
"""

from core.jit import kernel_with

entry = kernel_with(_nrt=False, no_cfunc_wrapper=True)
"""For a kernel that Python calls."""

inner = kernel_with(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
"""For a kernel that only kernels call. It compiles faster for having no wrapper, so Python must not call it."""
