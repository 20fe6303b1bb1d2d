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
from core.findings.evidence import Evidence
from core.methods.cart.opening import opening_tree
from tests import shared_data
from tests.app_driver import open_app
from tests.report_reader import report_of, rows, words

NUMBER = r"-?\d[\d,]*(?:\.\d+)?%?"
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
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
        if span := values.dtype.kind in "if" and re.fullmatch(f"({NUMBER}) to ({NUMBER})", phrase):
            return values.between(value(span[1]), value(span[2]))
        if values.dtype.kind in "if" and phrase in ("no", "yes"):
            return values == int(phrase == "yes")
        if values.dtype.kind in "if":
            low = re.search(f"over ({NUMBER})", phrase)
            high = re.search(f"(?<=at most ){NUMBER}|{NUMBER}(?= or less)", phrase)
            assert low or high
            return (values > (value(low[1]) if low else -np.inf)) & (
                values <= (value(high[0]) if high else np.inf)
            )
        if column == "month" and " to " in phrase:
            first, last = map(MONTHS.index, phrase.split(" to "))
            return (values.map(MONTHS.index) - first) % 12 <= (last - first) % 12
        levels = re.split(", | or ", phrase.removeprefix("not "))
        assert set(levels) <= set(values)
        return values.isin(levels) ^ phrase.startswith("not ")

    def meeting(self, rule):
        _, *parts = re.split(f"(?:^|;? and )({'|'.join(self.frame)})(?: is|:) ", rule)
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


def assert_range(text, case, inside):
    """It holds the plain interval, give or take rounding, and is not much wider."""
    (low, high), (plain_low, plain_high) = map(value, re.findall(NUMBER, text)), case.interval(inside)
    slack = 0.005 * bool(case.positive) + 0.05 * (plain_high - plain_low)
    assert low - slack <= plain_low < plain_high <= high + slack
    assert high - low <= 1.7 * (plain_high - plain_low) + 2 * slack


def test_the_summary(case):
    y, summary = case.y, case.report.find(".//section[@class='summary']")
    lead = summary.find("p/b")
    shares, rule, span = re.fullmatch(r"(.*): those where (.*)\. The true figure(.*)", lead.tail).groups()
    inside = case.meeting(rule)
    assert_printed(lead.text, inside.sum(), y[inside].mean(), y.mean())
    assert_printed(shares, inside.mean(), *([y[inside].sum() / y.sum()] if case.positive else []))
    assert_range(span, case, inside)
    assert_printed(words(summary.find("ul/li")), *([y.sum()] if case.positive else []), len(y), y.mean())


def test_the_drivers(case):
    cards = case.report.findall(".//div[@class='card']")
    assert len(cards) == 4
    for card in cards:
        column, shown = card.findtext("h3"), {}
        for phrase, _, rate, size in rows(card.find("table")):
            inside = case.where(column, phrase)
            assert_printed(f"{rate} {size}", case.y[inside].mean(), inside.sum())
            shown[phrase] = rate, inside.sum()
        assert sum(size for _, size in shown.values()) == len(case.y)
        claims = re.findall(
            rf"({NUMBER})(?: are marked “y”)? (?:where \w+ is|on) (.+?)(?: contracts)?(?:, and |\.$|\. )",
            words(card.find("p")),
        )
        assert len(claims) == 2
        assert all(shown[phrase][0] == rate for rate, phrase in claims)


def test_the_highest_and_lowest_groups(case):
    section, overall, rates = case.section("Where it is highest and lowest"), case.y.mean(), []
    for rule, size, _, figure, span in rows(section.find("table")):
        inside = case.meeting(rule)
        rates.append(case.y[inside].mean())
        assert_printed(size, inside.sum(), inside.mean())
        assert_printed(figure, rates[-1], rates[-1] / overall)
        assert_range(span, case, inside)
    assert_printed(words(section.find("p")), max(rates), min(rates), overall)


def test_the_trees_groups(case):
    groups = rows(case.section("The tree's final groups").find("table"))
    masks = [case.meeting(rule) for rule, *_ in groups]
    assert (np.sum(masks, axis=0) == 1).all()
    for inside, (_, *figures, span) in zip(masks, groups, strict=True):
        assert_printed(" ".join(figures), inside.sum(), inside.mean(), case.y[inside].mean())
        assert_range(span, case, inside)


def test_the_scores(case):
    data, pairs = case.study.data, case.study.plan.pairs
    truth = case.y.to_numpy(float)[case.study.rows[np.concatenate([test for _, test in pairs])]]

    def out_of_fold(predict):
        return np.concatenate([predict(data.take(train), data.X[test]) for train, test in pairs])

    guesses = out_of_fold(lambda seen, X: np.full(len(X), seen.interest.mean()))

    section = case.section("How predictable it is")

    def scores(predicted):
        if "Ranked right" in words(section):
            return [0.5 if predicted is guesses else roc_auc_score(truth, predicted)]
        if case.positive:
            return [(truth == (predicted > 0.5)).mean()]
        return 1 - ((truth - predicted) ** 2).sum() / ((truth - guesses) ** 2).sum(), abs(
            truth - predicted
        ).mean()

    boosted = out_of_fold(lambda seen, X: methods.quick("boosting").fit(seen).interest(X))
    expected = {
        "Guessing": scores(guesses),
        "One tree": scores(out_of_fold(lambda seen, X: opening_tree(Evidence(seen)).interest(X))),
        "Many trees": scores(boosted),
    }
    tables, lead = list(section.iter("table")), words(section.find("p"))
    if case.positive:
        fifths = [part.mean() for part in np.array_split(truth[np.argsort(-boosted)], 5)]
        shown = [value(rate) for _, _, rate, _ in rows(tables.pop(0))]
        assert shown == pytest.approx(fifths, abs=0.0065)
        said = [value(each) for each in re.findall(NUMBER, lead.replace("half", "50%"))]
        assert said == pytest.approx([fifths[0] / sum(fifths), shown[0], shown[-1]], abs=0.016)
    else:
        assert_printed(lead, expected["Many trees"][1], expected["Guessing"][1])
    for place, table in enumerate(tables):
        for name, _, score, _ in rows(table):
            assert_printed(score, expected[name][place])
