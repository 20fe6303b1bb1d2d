"""A model's rules as a table to download."""

import pandas as pd

from core.data.dataset import Dataset
from core.methods.cart import TreeModel
from core.methods.prim import inspection
from core.methods.prim.model import PrimModel
from core.model import HasRules
from core.tree.inspect.segments import Segments
from core.tree.rules import leaf_conditions
from views import phrases


def rules_table(model: HasRules, data: Dataset) -> pd.DataFrame:
    """Each rule with its prediction, and then its plain figure and range, as its page gives them."""
    rows = [(rule.exact_text, rule.n_rows, rule.prediction, rule.sql) for rule in model.rules()]
    if isinstance(model, PrimModel):
        groups = inspection.segments(model, data)[:-1]
    else:
        assert isinstance(model, TreeModel)
        segments = Segments.of(model.tree, data)
        groups = [segments[leaf] for leaf, _ in leaf_conditions(model.tree, model.schema)]
    figures = [(*row, each.rate, each.low, each.high) for row, each in zip(rows, groups, strict=True)]
    measure = phrases.measure(data.outcome)
    names = ["Rule", "Rows", "Prediction", "SQL", phrases.capital(measure), "Likely from", "Likely to"]
    return pd.DataFrame(figures, columns=names)
