"""Each question under each role."""

import numpy as np
import pandas as pd
import pytest

import splitwood
from core import methods
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.data.roles import design
from core.findings.evidence import Evidence
from core.tree.inspect.segments import Segments
from core.validation.metrics import Z
from tests.question_tables import ARGUMENTS, CHOICES, table

pytestmark = pytest.mark.parametrize("question", list(CHOICES))


def data_of(frame, question, **roles):
    roles = dict.fromkeys(("count", "weight", "unit", "time")) | roles
    return prepare(frame, Choices(target="y", question=CHOICES[question], roles=roles)).data


def overall(data):
    """The figure of all rows, and its range."""
    estimate = data.outcome.recast.estimate(data, data.places())
    return estimate.value, *data.outcome.recast.interval(estimate, Z, Z)


def test_a_large_count_equals_the_repeated_rows(question, monkeypatch):
    frame = table(question, 105_000, effect=0.05).value_counts().rename("n").reset_index()
    counted = data_of(frame, question, count="n")
    monkeypatch.setattr(design, "MOST_REPEATED", 10**6)
    repeated = data_of(frame, question, count="n")
    assert (counted.counted, repeated.counted, counted.n_cases()) == (True, False, 105_000)

    tree = methods.get("tree").fit(counted, {"max_depth": 1, "prune": None}).tree
    ours, theirs = (Segments.of(tree, data) for data in (counted, repeated))
    assert tree.n_rows.tolist() == theirs.tree.n_rows.tolist()
    for node in range(3):
        one, other = ((each.n_rows, each.rate, each.low, each.high) for each in (ours[node], theirs[node]))
        assert one == pytest.approx(other, rel=1e-3)
    ours, theirs = (Evidence(data) for data in (counted, repeated))
    # In the table of rates, this seed's noise has p = 0.02, which passes the 4% level.
    assert ours.columns == theirs.columns == ([0, 1] if question == "rate" else [0])
    assert ours.associations[1].p_value == pytest.approx(theirs.associations[1].p_value, rel=0.1)
    assert ours.associations[0].strength == pytest.approx(theirs.associations[0].strength, rel=0.1)


@pytest.mark.parametrize("method", methods.NAMES)
def test_every_method_takes_a_large_count(question, method):
    frame = table(question, 105_000).value_counts().rename("n").reset_index()
    data = data_of(frame, question, count="n")
    predicted, is_b = methods.get(method).fit(data).interest(data.X), data.X[:, 0] == 1
    assert data.mean(predicted, is_b) == pytest.approx(data.mean(data.y, is_b), rel=0.1)


def test_weights_give_the_figure_of_repeated_rows_whatever_their_scale(question):
    frame = table(question).assign(w=np.arange(1_200) % 3 + 1)
    weighted = overall(data_of(frame, question, weight="w"))
    assert weighted[0] == pytest.approx(overall(data_of(frame, question, count="w"))[0])
    assert overall(data_of(frame.assign(w=1000 * frame["w"]), question, weight="w")) == pytest.approx(
        weighted
    )


def test_a_units_rows_are_one_piece_of_evidence(question):
    frame = table(question, 300, effect=0.5).assign(unit=np.arange(300))
    fourfold = data_of(pd.concat([frame] * 4, ignore_index=True), question, unit=("unit",))
    single = data_of(frame.drop(columns="unit"), question)
    assert overall(fourfold) == pytest.approx(overall(single), rel=0.05)
    ours, theirs = (np.log(Evidence(data).associations[0].p_value) for data in (fourfold, single))
    assert ours == pytest.approx(theirs, rel=0.25, abs=0.5)


@pytest.mark.parametrize("role", ["count", "weight", "unit", "time"])
def test_the_driver_is_found_and_predicts(question, role):
    places = np.arange(1_200)
    values = {"count": places % 2 + 1, "weight": places % 3 + 0.5, "unit": places // 3, "time": places // 10}
    result = splitwood.analyse(
        table(question).assign(role=values[role]), "y", **ARGUMENTS[question], **{role: "role"}
    )
    assert result.roles == {role: "role"}
    assert result.drivers[0].column == "kind"
    assert result.score.value > 0
    assert sum(group.n_rows for group in result.groups) == (1_800 if role == "count" else 1_200)
