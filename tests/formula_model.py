"""A model that is a known function of its columns, so that its explanations can be worked out by hand."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.model import Model


@dataclass(frozen=True, eq=False)
class FormulaModel(Model):
    formula: Callable

    @classmethod
    def on(cls, data, formula):
        return cls(data.schema, data.outcome, formula)

    def estimate(self, X):
        values = np.array(self.formula(X), float)
        if values.ndim == 2:
            return values
        return np.column_stack([1 - values, values]) if self.outcome.is_class else values[:, None]

    @property
    def size(self):
        return 1, "formula"
