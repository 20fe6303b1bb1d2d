"""Compiled kernels on disk. Whatever is wrong with the disk or a file costs a compile, and nothing more.

numba's own cache sees only a kernel's file, so it serves stale code when a callee or a constant in another
file changes, and it raises on a damaged file or a full disk. Here a kernel is filed under a hash of its module
and of every `core` module that it imports from, directly or not. So kernels take their callees and constants
by `from core.x.y import name`.

numba has no public way to replace its cache. The private calls here are why its version is bounded.
"""

import hashlib
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

_CONFIG: Any = numba.config
_CORE_NAME = __name__.rsplit(".", 2)[0]
"""The package's name: `core` in a checkout, `splitwood.core` when installed."""
_CORE_FOLDER = Path(__file__).parents[1]
_IMPORT = re.compile(rf"^from {re.escape(_CORE_NAME)}\.([\w.]+) import".encode(), re.MULTILINE)
_CHECKSUM_SIZE = hashlib.sha256().digest_size


@cache
def _fingerprint(file: Path) -> str:
    """Of the sources alone, so a moved or reinstalled copy compiles nothing."""
    sources: dict[Path, bytes] = {}
    waiting = [file]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources[path] = path.read_bytes()
            for name in _IMPORT.findall(sources[path]):
                found = _CORE_FOLDER.joinpath(*name.decode().split("."))
                waiting.append(found / "__init__.py" if found.is_dir() else found.with_suffix(".py"))
    return hashlib.sha256(b"".join(sources.values())).hexdigest()[:16]


class _KernelCache(NullCache):
    """One file for each signature: a checksum, then the code. There is no index for processes to race on."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # Read now, since the files may be edited before the kernel is first called.
        self._fingerprint = _fingerprint(Path(function.__code__.co_filename))

    def _path(self, signature: Any, codegen: Any) -> Path:
        # Compiled code records the name of its module, so the checkout and the wheel cannot share it.
        name = (self._function.__module__, self._function.__qualname__, [str(each) for each in signature])
        compiler = (numba.__version__, sys.version, codegen.magic_tuple(), _CONFIG.BOUNDSCHECK)
        key = hashlib.sha256(repr((name, compiler)).encode()).hexdigest()[:16]
        root = Path(_CONFIG.CACHE_DIR or user_cache_path("splitwood") / "kernels")
        return root / self._fingerprint / f"{self._function.__name__}-{key}.kernel"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            content = self._path(sig, target_context.codegen()).read_bytes()
        except (OSError, RuntimeError):  # The latter where there is no home folder.
            return None
        checksum, code = content[:_CHECKSUM_SIZE], content[_CHECKSUM_SIZE:]
        if checksum != hashlib.sha256(code).digest():
            return None
        target_context.refresh()
        return CompileResult._rebuild(target_context, *pickle.loads(code))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # It holds addresses that only this process can use.
            return
        code = dumps(cres._reduce())
        with suppress(OSError, RuntimeError):
            path = self._path(sig, cres.codegen)
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(uuid.uuid4().hex)
            try:
                partial.write_bytes(hashlib.sha256(code).digest() + code)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)


def keep_on_disk(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Make `dispatcher`, which is `numba.njit` of `function`, load and save its compiled code."""
    dispatcher._cache = _KernelCache(function)
