"""Splitwood's algorithms. docs/library.md describes this interface."""

from core.data.reading import read_table
from core.data.screening import screen
from core.errors import InputError
from core.fitting import fit

__all__ = ["InputError", "fit", "read_table", "screen"]
