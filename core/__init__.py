"""Splitwood's algorithms. docs/library.md describes this interface."""

from core.errors import InputError
from core.fitting import fit

__all__ = ["InputError", "fit"]
