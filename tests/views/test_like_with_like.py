"""One figure is drawn and worded in one way, wherever it stands."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.answer_tables import rdataset
from core import condition_words, methods, naming
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.conditions import Condition
from core.data.schema import Column
from core.methods.hme.equations import equations
from splitwood import analyse
from views.experts import words
from views.findings import sections
from views.tree import segments as segment_views


def test_bars_of_amounts_are_in_proportion_to_them():
    cats = rdataset("MASS/cats")
    panels = sections.directions(analyse(cats, "Hwt")._found).blocks[0]
    by_sex = next(each for each in panels.members if each.heading == "Sex")
    lengths = sorted(
        abs(bar.scale.place(bar.value) - bar.scale.place(bar.scale.base)) for _, bar, *_ in by_sex.rows
    )
    means = cats.groupby("Sex")["Hwt"].mean()
    assert lengths[0] / lengths[1] == pytest.approx(means["F"] / means["M"])


def test_a_chip_words_a_range_as_a_box_does():
    column, _ = Column.learn("x", 0, pd.Series([0.1, 0.3, 0.9]))
    assert condition_words.chip(Condition(column, 0.28, 0.483)) == ("x", "0.28 to 0.483")


def test_under_survey_weights_a_groups_share_is_weighted():
    table = rdataset("carData/CES11")
    found = analyse(table, "abortion")._found
    data, weights = found.study.data, table["weight"].to_numpy()[found.study.rows]
    leaves = found.segments.leaves()
    assert len(leaves) > 1
    for leaf in leaves:
        assert leaf.share == pytest.approx(weights[leaf.rule.mask(data.X)].sum() / weights.sum())
        assert leaf.case_share == pytest.approx(leaf.share * leaf.lift)
    with naming.using(naming.Names("voters")):
        assert "Voters" in segment_views.table(leaves, data.outcome)


def test_a_mixtures_equation_for_a_difference_in_shares_is_in_points():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(4000), "arm": rng.integers(0, 2, 4000)})
    frame["y"] = np.where(rng.random(4000) < 0.2 + 0.6 * frame["x"] * frame["arm"], "yes", "no")
    data = analyse(frame, "y", compare="arm")._found.study.data
    model = methods.get("hme").fit(data, {})
    expert = max(equations(model, data)[len(model.mixture.gates) :], key=lambda each: each.share)
    assert expert.intercept + expert.parts[0].slope * 0.5 == pytest.approx(30, abs=6)
    assert words.left_side(data.outcome).endswith("in points")


def test_a_mixtures_equations_give_the_chance_of_every_class():
    iris = rdataset("datasets/iris")
    data = prepare(iris, Choices(target="Species")).data
    model = methods.get("hme").fit(data, {"ridge": 1, "max_iter": 5})
    by_class = {label: equations(model, data, place) for place, label in enumerate(data.outcome.labels)}
    terms = words.equations_file(equations(model, data), by_class).set_index(["Equation", "Column"])["Add"]
    row = {"Start from": 1, **dict(zip(data.schema.names, data.X[0], strict=True))}
    scores = [
        sum(terms[f"Expert 1: score for {label}", name] * x for name, x in row.items()) for label in by_class
    ]
    assert np.exp(scores) / np.exp(scores).sum() == pytest.approx(model.opinions(data.X[:1])[0, 0])


def test_a_share_by_weight_says_so():
    table = rdataset("carData/CES11")
    assert "By weight they are" in analyse(table, "abortion").headline
    assert "They are" in analyse(table, "abortion", weight=False).headline


def test_a_list_of_levels_is_not_repeated_for_the_rest():
    run = analyse(rdataset("MASS/Rabbit"), "BPchange").drivers[1]
    assert run.text.endswith("than elsewhere.")


@pytest.mark.parametrize(("lowest", "words"), [(10, "1,500"), (1450, "1500")])
def test_a_time_is_written_as_a_year_only_among_years(lowest, words):
    column, _ = Column.learn("time", 0, pd.Series([lowest, 1600, 2000]))
    with naming.using(naming.Names(lowest={"time": lowest})):
        assert condition_words.value(column, 1500) == words
