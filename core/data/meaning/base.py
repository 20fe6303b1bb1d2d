"""What every meaning of a column offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import pandas as pd

from core.data.recoding import Recoding
from core.data.schema import Column


@dataclass(frozen=True)
class Meaning(ABC):
    name: str
    """Of the table's column."""

    undo: ClassVar[str]
    """The label of the button that takes the column as it was read."""
    redo: ClassVar[str]
    as_read: ClassVar[str]
    """The note on a column for which it was undone."""

    @property
    @abstractmethod
    def note(self) -> str:
        """It leaves out the column's name, so that columns with the same meaning can share a line."""

    @property
    def recoding(self) -> Recoding:
        return Recoding()

    def columns(self, values: pd.Series) -> list[pd.Series]:
        """What takes the place of the table's column."""
        return [self.recoding.apply(values)]

    def describe(self, column: Column) -> Column:
        """One of those columns, with what a model must know to word it and to read it from another table."""
        return replace(column, recoding=self.recoding)
