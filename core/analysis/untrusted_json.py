"""JSON from a link or a saved file, where anything may be wrong."""

import json
from collections.abc import Iterable
from typing import Any

_DEEPEST = 100


def parse_json(written: bytes | str) -> Any:
    """A value that is safe to copy, hash, save and send: not too deep, with finite numbers and valid text.

    Anything else raises `ValueError`.
    """
    try:
        value = json.loads(written)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    level = [value]
    for _ in range(_DEEPEST):
        level = [member for each in level for member in members(each)]
    if level:
        raise ValueError("nested too deeply")
    return value


def members(value: Any) -> Iterable[Any]:
    """What an object or a list holds. Other values hold nothing."""
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
