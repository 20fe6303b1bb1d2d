import numpy as np
import pandas as pd
import pytest

import core
from core.export.sql import STANDARD
from core.methods.mars.terms import Hinge
from tests.databases import answers
from tests.untidy_tables import odd_table


@pytest.mark.parametrize("degree", [1, 3])
@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (None, None),
        (["it's", "no"], "it's"),
        (["it's", "no"], "no"),
        ([3, 1, 2], None),
        (["<15", "b", "c'"], None),
    ],
)
def test_sql_gives_the_predictions_in_both_engines(degree, labels, positive):
    frame, y = odd_table(0)
    y = np.array(pd.qcut(y, len(labels), labels).tolist()) if labels else y
    model = core.fit("mars", frame.assign(y=y), "y", degree=degree, positive=positive)
    assert {factor.column.name for term in model.terms for factor in term} >= set(frame) - {"select"}
    new = odd_table(1, 400)[0]
    new.loc[:19, "select"] = "unseen"
    new["R&D <5"] = new["R&D <5"].astype("Int32").mask(new.index % 7 == 0)
    for found in answers(model.to_sql(), new):
        assert found == (
            model.predict(new).tolist() if labels else pytest.approx(model.predict(new), abs=1e-9)
        )


@pytest.mark.parametrize("as_stored", [lambda days: days, lambda days: days.dt.strftime("%Y-%m-%d")])
def test_sql_counts_days_across_leap_years_and_centuries(as_stored):
    spans = [pd.date_range(f"{year}-12-25", periods=80) for year in (1899, 1969, 1999, 2023, 2099)]
    frame = pd.DataFrame({"day": np.concatenate(spans)})
    schema = core.fit("mars", frame.assign(y=np.arange(400.0)), "y").schema
    for side in (-1, 0, 1):
        hinge = Hinge(schema[0], 11_016.0, side)
        for found in answers(hinge.write_sql(STANDARD), frame.assign(day=as_stored(frame["day"]))):
            assert found == hinge.evaluate(schema.encode(frame)[:, 0]).tolist()


def test_a_constant_formula_is_sql_too():
    frame = pd.DataFrame({"x": [1, 1, 1, 1], "y": [0.5, 1.5, 2.5, -8.5]})
    assert answers(core.fit("mars", frame, "y").to_sql(), frame) == [[-1.0] * 4] * 2
