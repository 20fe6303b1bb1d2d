"""Threads, memory, compilation and SIMD: all that touches the insides of numba or LLVM."""
