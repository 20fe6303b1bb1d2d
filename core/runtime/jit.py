"""The decorator for every numba kernel.

numba's own cache check sees only a kernel's file, so it serves stale code when a callee or a
constant in another file changes. Here the cache folder is named by a hash of the kernel's module
and of every `core` module that it imports from, directly or not. So kernels take their
callees and constants by `from core.x.y import name`.
"""

import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import UserWideCacheLocator
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_CONFIG: Any = numba.config
_ROOT = Path(__file__).parents[2]
_CACHE = Path(_CONFIG.CACHE_DIR or user_cache_path("splitwood") / "kernels")
_IMPORT = re.compile(rb"^from (core\.[\w.]+) import", re.MULTILINE)
_DECORATING = threading.Lock()


@cache
def _fingerprint(module: str) -> str:
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) not in sources:
            path = _ROOT.joinpath(*name.split("."))
            sources[name] = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
            waiting += [found.decode() for found in _IMPORT.findall(sources[name])]
    return hashlib.sha256(b"".join(sources.values())).hexdigest()[:16]


class _ByFingerprint(UserWideCacheLocator):
    """Leaves the source's location out of the folder's name, so a moved or reinstalled copy compiles nothing."""

    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        self._folder = str(_CACHE / _fingerprint(function.__module__))

    def get_cache_path(self) -> str:
        return self._folder


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """`kernel`, with further options for `numba.njit`.

    Never pass `parallel` (it can abort the process when two sessions call it at once), nor
    `fastmath=True` where a value may be missing (it makes `isnan` false).
    """

    def decorate(function: Function) -> Function:
        with _DECORATING:
            outer = _CONFIG.CACHE_LOCATOR_CLASSES
            _CONFIG.CACHE_LOCATOR_CLASSES = f"{__name__}.{_ByFingerprint.__name__}"
            try:
                compile_lazily = numba.njit(nogil=True, cache=True, error_model="numpy", **options)
                return cast(Function, compile_lazily(function))
            finally:
                _CONFIG.CACHE_LOCATOR_CLASSES = outer

    return decorate


kernel = kernel_with()
