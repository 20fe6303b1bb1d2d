"""Pieces of SQL that SQLite, DuckDB and most warehouses read alike. All user text is quoted here."""

import numpy as np


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, float):
        # DuckDB reads 0.1 as a decimal, and a long decimal need not convert to the nearest double.
        return repr(value) if len(repr(value)) <= 12 else real(value)
    if isinstance(value, int):
        return str(value)
    return "'" + str(value).replace("'", "''") + "'"


def real(value: float) -> str:
    """A number for arithmetic. The exponent makes it a double, where `3` or `0.5` would be exact types."""
    digits = repr(float(value))
    return digits if "e" in digits else digits + "e0"
