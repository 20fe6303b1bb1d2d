"""On rows with unseen levels and gaps, the printed words, the SQL and `predict` agree."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import core
from core.data.dataset import Dataset
from core.export import predictions
from core.methods.hme.equations import equations
from tests import words_reader as reader
from tests.databases import same_predictions
from views.experts.words import equation_note, equation_table, equations_file
from views.tree import words as tree_words

TOWNS = ["Ayr", "Bath", "Cork", "Derby", "Ely", "Leeds, West", "3 or more", "missing", "not given"]
every_table = pytest.mark.parametrize(("seed", "is_class"), [(0, False), (1, True), (2, False), (3, True)])


def tables(seed, is_class):
    """Training rows with gaps in two columns, and new rows with gaps in all and values never seen."""
    rng, n = np.random.default_rng(seed), 1_000
    frame = pd.DataFrame(
        {
            "longitude": (rng.normal(size=n) - 122).round(2),
            "visits": rng.integers(0, 12, n).astype(float),
            "member": rng.integers(0, 2, n).astype(float),
            "town": rng.choice(TOWNS, n, p=rng.dirichlet(np.full(len(TOWNS), 3))),
            "plan": rng.choice(["basic", "plus", "max"], n),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 400, n), "D"),
            "time": pd.Timestamp("2021-05-01") + pd.to_timedelta(rng.integers(0, 10**6, n), "s"),
        }
    )
    y = abs(frame.longitude + 122) * 2 + frame.visits / 6 + frame.member + (frame.plan == "plus")
    y += 2 * frame.town.isin(rng.choice(TOWNS, 6, replace=False)) + rng.normal(0, 0.3, n)
    y += (frame.day > "2020-07-01") * 1.0 + (frame.time > "2021-05-06 12:00")
    train, new = frame[:800].copy(), frame[800:].reset_index(drop=True)
    for name in rng.choice(frame.columns, 2, replace=False):
        train[name] = train[name].mask(rng.random(len(train)) < 0.15)
    for name, unseen in (("town", "York"), ("plan", "gold"), ("member", 2.0)):
        new[name] = new[name].mask(rng.random(len(new)) < 0.2, unseen)
    y = np.where(y > y.quantile(0.7), "yes", "no") if is_class else y * 50_000
    return train.assign(y=y[:800]), new.mask(rng.random(new.shape) < 0.1)


@every_table
@pytest.mark.parametrize(("method", "settings"), [("tree", {"max_leaf_nodes": 30}), ("prim", {})])
def test_rules(method, settings, seed, is_class):
    train, new = tables(seed, is_class)
    model = core.fit(method, train, "y", **settings)
    rules, X = model.rules(), model.schema.encode(new)
    texts = [(rule.exact_text, rule.text) for rule in rules]
    inside = np.column_stack([rule.mask(X) for rule in rules])
    scored = predictions.score(model, model, new, np.ones(model.outcome.width)).added
    assert inside.any()
    assert same_predictions(model, new)
    for place, (row, predicted) in enumerate(zip(new.to_dict("records"), model.predict(new), strict=True)):
        exact, short = (
            [k for k, text in enumerate(texts) if reader.holds(text[form], row)] for form in (0, 1)
        )
        assert (exact if method == "tree" else exact[:1]) == np.flatnonzero(inside[place]).tolist()
        assert set(short) <= set(exact), "the short words claim a row that is not theirs"
        if exact:
            assert rules[exact[0]].prediction == predicted
            assert reader.holds(scored["Rule"][place], row)


@every_table
def test_short_words_are_exact_on_the_training_rows(seed, is_class):
    train = tables(seed, is_class)[0]
    model, rows = core.fit("tree", train, "y", max_leaf_nodes=15), train[:200]
    for rule in model.rules():
        read = [reader.holds(rule.text, row) for row in rows.to_dict("records")]
        assert read == rule.mask(model.schema.encode(rows)).tolist()


@pytest.mark.parametrize("seed", range(2))
def test_linear_leaves(seed):
    train, new = tables(seed, False)
    model = core.fit("tree", train, "y", leaf="linear", max_leaf_nodes=4)
    sentences = [tree_words.prediction(model, leaf) for leaf in model.tree.apply(model.schema.encode(new))]
    worked = list(map(reader.line, sentences, new.to_dict("records")))
    assert worked == pytest.approx(model.predict(new), abs=0.002 * train.y.std())
    assert same_predictions(model, new)


@every_table
def test_mars_formula(seed, is_class):
    train, new = tables(seed, is_class)
    model = core.fit("mars", train, "y", degree=2)
    text = model.formula()
    assert "[town is" in text
    worked = np.array([reader.formula(text, row) for row in new.to_dict("records")])
    assert (expit(worked) if is_class else worked) == pytest.approx(model.interest(model.schema.encode(new)))
    assert same_predictions(model, new)


@every_table
def test_mixture_equations(seed, is_class):
    train, new = tables(seed, is_class)
    model = core.fit("hme", train, "y")
    data = Dataset(model.schema, model.outcome, model.schema.encode(train), model.outcome.encode(train.y))
    found, rows = equations(model, data), new.to_dict("records")
    sums = np.array([[reader.equation(table, row) for row in rows] for table in map(equation_table, found)])
    n_gates, X = len(sums) // 2, model.schema.encode(new)
    if not is_class:
        low, high = map(
            reader.number, re.search("between (.+) and (.+), the", equation_note(found[-1])).groups()
        )
        overall = equations_file(found).set_index("Equation").loc["Overall line"].fillna(0).astype(str)
        line = np.array([reader.equation(overall, row) for row in rows])
        sums[n_gates:] = np.clip(sums[n_gates:], np.minimum(low, line), np.maximum(high, line))

    def blend(node):
        if node >= n_gates:
            return expit(sums[node]) if is_class else sums[node]
        second = expit(sums[node])
        return (1 - second) * blend(2 * node + 1) + second * blend(2 * node + 2)

    assert model.size[0] > 1
    assert expit(sums[:n_gates].T) == pytest.approx(model.gate_probabilities(X), abs=0.001)
    assert blend(0) == pytest.approx(model.interest(X), abs=0.005 * (1 if is_class else train.y.std()))
