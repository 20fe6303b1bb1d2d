"""Each figure in a page's opening sentence is also in one of its cards, charts or tables."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.app_driver import finding, open_app
from tests.app_reader import cards_charts_and_tables, texts, tour
from tests.sweeps import sweep

PAGES = ["tree", "pruning", "bagging", "forest", "adaboost", "boosting", "prim", "mars", "experts", "compare"]
FIGURE = re.compile(r"(?<![\w.,])\d[\d,]*(?:\.\d+)?%?")
SCORED_ROWS = re.compile(r"[\d,]+ unseen rows")
"""The caption below the cards gives these."""


def random_table(seed):
    """A step, a slope and a category, behind two classes, three classes or a skewed number."""
    rng, n_rows = np.random.default_rng(seed), 150
    frame = pd.DataFrame(rng.uniform(0, 50, (n_rows, 2)).round(1), columns=["age", "size"])
    frame["town"] = rng.choice(["Ayr", "Ely", "Rye"], n_rows)
    signal = 3 * (frame["age"] > 30) + frame["size"] / 25 + (frame["town"] == "Ely") + rng.normal(size=n_rows)
    kinds = (
        np.where(signal > 3.5, "yes", "no"),
        np.exp(signal / 2).round(2),
        pd.qcut(signal, 3, labels=[*"pqr"]),
    )
    return frame.assign(outcome=kinds[seed % 3])


def figures_in(words):
    return {figure.rstrip(",") for figure in FIGURE.findall(words)}


@pytest.mark.parametrize("seed", sweep(range(9), 2))
def test_each_figure_of_a_headline_is_shown_on_its_page(seed):
    at, unshown = open_app(frame=random_table(seed)), {}
    for page in PAGES:
        missing = None
        for _ in tour(at, page):
            if missing is None:
                missing = figures_in(SCORED_ROWS.sub("", finding(at)))
                assert missing or "clearly better than guessing" in finding(at), finding(at)
            missing -= figures_in(" ".join(texts(cards_charts_and_tables(at))))
            if not missing:
                break
        if missing:
            unshown[finding(at)] = missing
    assert not unshown
