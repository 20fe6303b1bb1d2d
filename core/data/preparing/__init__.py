"""Preparing a table: steps that add, replace or rename a column, or keep some rows. See docs/preparing.md.

A `Step` holds a SQL expression as text. `parsing` types it as a `Node`, which `evaluation` runs on a table and
`core.export.expressions` writes for a database. A `Recipe` is the typed steps, for replay on other rows.
"""

from core.data.preparing.recipe import Prepared, Recipe
from core.data.preparing.steps import Step

__all__ = ["Prepared", "Recipe", "Step"]
