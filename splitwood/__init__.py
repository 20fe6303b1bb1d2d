"""Splitwood from Python. docs/library.md describes this interface."""

from pathlib import Path

from core import InputError, fit, read_table, screen
from splitwood.analysis import analyse

__all__ = ["InputError", "analyse", "fit", "read_table", "screen"]

# `splitwood.sklearn` is kept one folder down. Streamlit, and programs that `import core`, put the
# installed folder on sys.path, where a sklearn.py would shadow scikit-learn.
__path__.append(str(Path(__file__).with_name("integrations")))
