import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.data.preparing import Prepared, Step
from core.data.preparing.steps import date_parts
from core.explain import what_if

FRAME = pd.DataFrame(
    {"age": [30, 40], "plan": ["a", "b"], "day": pd.to_datetime(["2024-01-01", "2025-06-07"]), "y": [0, 1]}
)
PREPARED = Prepared.of(FRAME, date_parts("day"))
DATA = Dataset.from_frame(PREPARED.frame, "y")


def shown(changes):
    row = what_if.changed_row(DATA.schema, DATA.X[0], changes, PREPARED.recipe)
    return [column.show(value) for column, value in zip(DATA.schema, row, strict=True)]


def test_a_formula_follows_a_change_to_one_of_its_columns():
    steps = [Step("IF(plan = 'a', age, 0) + DAY(day)", "mix"), Step("mix * 2", "twice")]
    prepared = Prepared.of(FRAME, steps)
    data = Dataset.from_frame(prepared.frame, "y")
    assert what_if.changed_row(data.schema, data.X[0], {"age": 50}, prepared.recipe)[3:].tolist() == [51, 102]


def test_changes_replace_values_and_derived_columns_follow_their_date():
    assert shown({}) == ["30", "a", "2024-01-01", "2024", "Jan", "Mon"]
    changes = {"age": None, "plan": "b", "day": "2025-06-07"}
    assert shown(changes) == ["(missing)", "b", "2025-06-07", "2025", "Jun", "Sat"]
    assert shown({"day": "2025-06-07", "day (month)": "Jan"})[3:] == ["2025", "Jan", "Sat"]


@pytest.mark.parametrize(
    "changes", [{"age": "old"}, {"age": 10**400}, {"plan": [1]}, {"day": "soon"}, {"day": 3}, {"gone": 1}]
)
def test_a_change_that_does_not_suit_is_passed_over(changes):
    assert shown(changes) == shown({})


def test_values_outside_the_training_range_are_named():
    row = what_if.changed_row(DATA.schema, DATA.X[0], {"age": 41, "plan": "new"}, PREPARED.recipe)
    span = what_if.training_range(DATA)
    assert [column.name for column in what_if.beyond(DATA.schema, row, span)] == ["age"]
    assert what_if.beyond(DATA.schema, np.full(len(row), np.nan), span) == []
