"""Each figure in a report, worked out again with pandas from the report's own words."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import core
from core import methods
from core.analysis.choices import Choices
from core.analysis.study import prepare
from tests import shared_data
from tests.app_driver import open_app
from tests.report_reader import report_of, rows, words

NUMBER = r"-?\d[\d,]*(?:\.\d+)?%?"
OUTCOMES = {
    "telco_churn.csv": ("Churn", "Yes"),
    "bank_marketing.csv.gz": ("y", "yes"),
    "california_housing.csv": ("medianHouseValue", None),
}


class Case:
    def __init__(self, name):
        file = shared_data.path(name)
        self.report = report_of(open_app("findings", file=file))
        self.study = prepare(core.read_table(file.read_bytes(), name).frame, Choices())
        self.target, self.positive = OUTCOMES[name]
        self.frame = pd.read_csv(file, na_values=" ")
        self.y = self.frame[self.target] == self.positive if self.positive else self.frame[self.target]
        self.held = self.frame.index.isin(self.study.test_rows)

    def section(self, heading):
        return next(each for each in self.report.iter("section") if each.findtext("h2") == heading)

    def where(self, column, phrase):
        """The rows that "<column> is <phrase>" speaks of."""
        values, phrase = self.frame[column], phrase.removesuffix(", nor missing")
        if phrase == "missing":
            return values.isna()
        if phrase.endswith(", or missing"):
            return values.isna() | self.where(column, phrase.removesuffix(", or missing"))
        if values.dtype.kind in "if" and re.fullmatch(NUMBER, phrase):
            return values == value(phrase)
        if values.dtype.kind in "if":
            low = re.search(f"over ({NUMBER})", phrase)
            high = re.search(f"(?<=at most ){NUMBER}|{NUMBER}(?= or less)", phrase)
            assert low or high
            return (values > (value(low[1]) if low else -np.inf)) & (
                values <= (value(high[0]) if high else np.inf)
            )
        levels = re.split(", | or ", phrase.removeprefix("not "))
        assert set(levels) <= set(values)
        return values.isin(levels) ^ phrase.startswith("not ")

    def meeting(self, rule):
        _, *parts = re.split(f"(?:^|;? and )({'|'.join(self.frame)}) is ", rule)
        return np.all([self.where(*pair) for pair in zip(parts[::2], parts[1::2], strict=True)], axis=0)

    def interval(self, mask):
        y = self.y[mask]
        if self.positive:
            return stats.binomtest(int(y.sum()), len(y)).proportion_ci(method="wilson")
        return stats.t.interval(0.95, len(y) - 1, y.mean(), y.sem())


def value(printed):
    return float(printed.replace(",", "").removesuffix("%")) / (100 if printed.endswith("%") else 1)


def assert_printed(text, *expected):
    """`text` has just these numbers, each right to its last digit."""
    printed = re.findall(NUMBER, text)
    assert len(printed) == len(expected), text
    for shown, true in zip(printed, expected, strict=True):
        digits = len(shown.removesuffix("%").partition(".")[2]) + 2 * shown.endswith("%")
        assert abs(value(shown) - true) <= 0.5001 * 10**-digits, (text, true)


@pytest.fixture(scope="module", params=OUTCOMES)
def case(request):
    return Case(request.param)


def test_the_summary(case):
    y, held = case.y, case.held
    summary = case.report.find(".//section[@class='summary']")
    lead = summary.find("p/b")
    inside = held & case.meeting(lead.text.partition(" where ")[2].removesuffix(":"))
    assert_printed(lead.tail, y[inside].mean(), inside.sum(), y[held].mean())
    size, _, _, checking = map(words, summary.iter("li"))
    assert_printed(size, *([y.sum()] if case.positive else []), len(y), y.mean())
    assert_printed(checking, held.sum(), (~held).sum())


def test_the_drivers(case):
    cards = case.report.findall(".//div[@class='card']")
    assert len(cards) == 4
    for card in cards:
        column, counted = card.find("h3/span").tail, 0
        for phrase, _, rate, size in rows(card.find("table")):
            inside = case.held & case.where(column, phrase)
            assert_printed(f"{rate} {size}", case.y[inside].mean(), inside.sum())
            counted += inside.sum()
        assert counted == case.held.sum()
        claims = re.findall(rf"({NUMBER}) where it is (.+?)(?:, but | to |\.$|\. )", card.findtext("p"))
        assert len(claims) == 2
        for rate, phrase in claims:
            assert_printed(rate, case.y[case.held & case.where(column, phrase)].mean())


def test_the_highest_and_lowest_groups(case):
    section, overall, rates = case.section("Where it is highest and lowest"), case.y[case.held].mean(), []
    for rule, size, _, figure, check in rows(section.find("table")):
        inside = case.meeting(rule)
        rates.append(case.y[inside & case.held].mean())
        low, high = case.interval(inside & case.held)
        assert_printed(size, inside.sum(), inside.mean())
        assert_printed(figure, rates[-1], rates[-1] / overall)
        assert_printed(check, low, high, (inside & case.held).sum())
        assert ("Yes" in check) == (not low <= overall <= high)
    assert_printed(section.findtext("p"), max(rates), min(rates), overall)


def test_the_trees_groups(case):
    groups = rows(case.section("The tree's final groups").find("table"))
    masks = [case.meeting(rule) for rule, *_ in groups]
    assert (np.sum(masks, axis=0) == 1).all()
    for inside, (_, *figures) in zip(masks, groups, strict=True):
        train, test = inside & ~case.held, inside & case.held
        expected = train.sum(), case.y[train].mean(), test.sum(), case.y[test].mean(), *case.interval(test)
        assert_printed(" ".join(figures), *expected)


def test_the_scores(case):
    train, held = case.study.data, case.frame[case.held]
    truth, seen = held[case.target], case.frame[~case.held][case.target]

    def scores(predicted, chance):
        if case.positive:
            return (truth == predicted).mean(), roc_auc_score(truth == case.positive, chance)
        explained = 1 - ((truth - predicted) ** 2).sum() / ((truth - seen.mean()) ** 2).sum()
        return explained, (truth - predicted).abs().mean()

    expected = {"Guessing": scores(seen.mode()[0] if case.positive else seen.mean(), np.zeros(len(held)))}
    tree, many = methods.get("tree").fit(train).revised(train, None), methods.get("boosting").fit(train)
    for name, model in {"One tree": tree, "Many trees": many}.items():
        expected[name] = scores(
            model.predict(held), model.predict_proba(held)[:, 1] if case.positive else None
        )
    section = case.section("How predictable it is")
    for place, table in enumerate(section.iter("table")):
        for name, _, score, _ in rows(table):
            assert_printed(score, expected[name][place])
    best, guess = expected["Many trees"], expected["Guessing"]
    assert_printed(
        section.findtext("p"), *((best[1], best[0], guess[0]) if case.positive else (best[1], guess[1]))
    )
