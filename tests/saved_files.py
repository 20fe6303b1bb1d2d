"""The saved analyses that fix the formats, and a way to reach every value in one."""

from pathlib import Path

VERSION_1 = (Path(__file__).parent / "data" / "version-1.splitwood").read_bytes()
VERSION_2 = (Path(__file__).parent / "data" / "version-2.splitwood").read_bytes()

ODD = [
    None,
    True,
    0,
    -1,
    1,
    2.0,
    0.5,
    1e300,
    10**400,
    "",
    "age",
    [],
    [[]],
    [1, "x"],
    {},
    {"age": {}},
    {"age": [1]},
]
"""Values to put in place of any other."""


def held_out_rows(study):
    held = study.plan.held_out
    return [] if held is None else sorted(study.rows[held].tolist())


def places(value):
    """Every object or list within `value`, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])
