"""Roles that the user names: what they do to the rows, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import splitwood
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.errors import InputError


def tallies(seed=0, scale=1):
    rng = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product(
        [list("abc"), list("vwxyz"), ["no", "yes"]], names=["plan", "region", "left"]
    ).to_frame(index=False)
    rate = np.where(frame["plan"] == "a", 0.6, 0.05)
    return frame.assign(k=rng.poisson(scale * 40 * np.where(frame["left"] == "yes", rate, 1 - rate)))


def survey(seed=0, n=400):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(size=n), "kind": rng.choice(list("abc"), n)})
    return frame.assign(w=rng.lognormal(size=n), y=frame["x"] + rng.normal(size=n))


def figures(found):
    groups = [(each.n_rows, each.value, each.low, each.high) for each in found.groups]
    return [*np.ravel(groups), found.score.value, found.score.low]


def test_a_count_gives_what_the_repeated_rows_give():
    frame = tallies()
    repeated = frame.loc[frame.index.repeat(frame["k"])].drop(columns="k").sample(frac=1, random_state=0)
    counted, plain = splitwood.analyse(frame, "left", count="k"), splitwood.analyse(repeated, "left")
    assert counted.roles == {"count": "k"}
    assert counted.headline == plain.headline.replace("the rows", "rows").replace("rows", "cases")
    assert figures(counted) == figures(plain)


@pytest.mark.parametrize("method", ["tree", "forest", "boosting"])
def test_fit_with_a_count_is_the_fit_of_the_repeated_rows(method):
    frame = tallies()
    repeated = frame.loc[frame.index.repeat(frame["k"])].drop(columns="k")
    counted, plain = splitwood.fit(method, frame, "left", count="k"), splitwood.fit(method, repeated, "left")
    assert np.array_equal(counted.predict_proba(frame), plain.predict_proba(frame))


def test_fifty_million_cases_stay_a_small_table_whose_folds_divide_every_row():
    frame = tallies(scale=83_000)
    study = prepare(frame, Choices(target="left", roles={"count": "k"}))
    assert len(study.data) < 5_000
    assert np.array_equal(np.bincount(study.rows, study.data.weights), frame["k"])
    for pair in study.plan.pairs:
        tested = np.bincount(study.rows[pair.test], study.data.weights[pair.test], len(frame))
        assert tested / frame["k"].to_numpy() == pytest.approx(0.2, abs=0.01)


def test_scaling_weights_changes_nothing_and_a_zero_drops_its_row():
    frame = survey()
    expected = figures(splitwood.analyse(frame, "y", weight="w"))
    padded = pd.concat([survey(1, 50).assign(w=0, y=1e6), frame.assign(w=frame["w"] * 1234.5)])
    assert figures(splitwood.analyse(padded, "y", weight="w")) == pytest.approx(expected)
    assert figures(splitwood.analyse(frame.drop(columns="w"), "y")) != pytest.approx(expected)


def test_copies_in_a_weighted_table_still_stay_together():
    study = prepare(
        pd.concat([survey(), survey()], ignore_index=True), Choices(target="y", roles={"weight": "w"})
    )
    assert len(np.unique(study.data.groups)) == 400


def test_a_unit_stays_whole_and_is_no_predictor():
    frame = survey().assign(who=np.arange(400) // 4)
    study = prepare(frame, Choices(target="y", roles={"unit": "who"}))
    who = frame["who"].to_numpy()[study.rows]
    assert study.left_out == {"who": "unit"}
    assert all(not set(who[pair.train]) & set(who[pair.test]) for pair in study.plan.pairs)


@pytest.mark.parametrize(
    ("role", "cells", "words"),
    [
        ("weight", [1, 2, -1, 1], "negative in 100 rows, first in row 3"),
        ("weight", [1, np.nan, 1, 1], "missing in 100 rows, first in row 2"),
        ("weight", ["a", "b", "c", "d"], "holds text"),
        ("weight", [0, 0, 0, 0], "is 0 in every row"),
        ("count", [1, 2, 3, 1.5], "not a whole number in 100 rows"),
        ("unit", [7, 7, 7, 7], "all rows would be one unit"),
        ("time", [1, 2, 3, np.nan], "missing in 100 rows"),
        ("time", ["a", "b", "c", "d"], "holds text"),
    ],
)
def test_a_column_that_cannot_have_a_role_is_refused_with_the_reason(role, cells, words):
    frame = survey().assign(bad=cells * 100)
    with pytest.raises(InputError, match=f'"bad" cannot be the {role}: .*{words}'):
        splitwood.analyse(frame, "y", **{role: "bad"})
    with pytest.raises(InputError, match=words):
        splitwood.fit("tree", frame, "y", **{role: "bad"})


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({"weight": "nowhere"}, 'no column "nowhere"'),
        ({"count": "y"}, "is the outcome"),
        ({"weight": np.ones(400)}, "name of one of the table's columns"),
        ({"weight": "w", "time": "w"}, "both the weight and the time"),
        ({"weight": "w", "count": "x"}, "not both"),
    ],
)
def test_roles_that_make_no_sense_are_refused(roles, words):
    with pytest.raises(InputError, match=words):
        splitwood.analyse(survey(), "y", **roles)


@pytest.mark.parametrize("roles", [{"size": "w"}, {"count": ["a", "b"]}, {"unit": [1]}, ["unit"]])
def test_a_link_or_a_file_cannot_bring_in_malformed_roles(roles):
    with pytest.raises(InputError):
        Choices.parse({"roles": roles})
