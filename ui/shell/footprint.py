"""About how much memory a result holds, for caches that are bounded in bytes."""

from dataclasses import is_dataclass
from typing import Any

import numpy as np
import pandas as pd

_LOOKED_AT = 40


def footprint(value: Any, seen: set[int] | None = None) -> int:
    """The bytes in `value`'s arrays, frames and strings. A long list is judged by a sample of its items."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray) or type(value).__module__.startswith("pyarrow"):
        return int(getattr(value, "nbytes", 0))
    if isinstance(value, pd.DataFrame):
        return 8 * value.size
    if isinstance(value, bytes | str):
        return len(value)
    if is_dataclass(value):
        return footprint(vars(value), seen)
    if isinstance(value, dict):
        return sum(footprint(part, seen) for part in list(value.values()))
    if isinstance(value, list | tuple):
        step = len(value) // _LOOKED_AT + 1
        return step * sum(footprint(part, seen) for part in value[::step])
    return 32
