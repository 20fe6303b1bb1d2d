import sqlite3

import pandas as pd
import pytest

from core import methods
from core.analysis.choices import Choices
from core.analysis.fit import Fit
from core.analysis.study import prepare
from tests import question_tables
from views.report.rules import rules_table


@pytest.mark.parametrize("method", ["tree", "prim"])
def test_each_rule_has_the_rate_of_its_own_rows(method):
    frame = question_tables.table("difference")
    fit = Fit(methods.get(method), prepare(frame, Choices(target="y", question={"kind": "plain"})))
    rules = rules_table(fit.model, fit.study.data)
    frame.to_sql("t", database := sqlite3.connect(":memory:"))
    assert len(rules)
    for _, n_rows, _, sql, rate, low, high in rules.itertuples(index=False):
        y = pd.read_sql(f"SELECT y FROM t WHERE {sql}", database).y
        assert (n_rows, rate) == (len(y), pytest.approx(y.mean())) and low < rate < high
