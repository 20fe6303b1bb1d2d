"""What `analyse` makes of tables whose columns mean more than their types."""

import numpy as np
import pandas as pd
import pytest

import core
import splitwood
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.conditions import Condition
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Column, Scale, Schema
from core.findings.evidence import Evidence
from core.findings.tested_tree import TestedGrower as Grower
from core.validation import association
from tests.databases import answers

LIKERT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def table(rng, chances, **columns):
    n = len(chances)
    left = np.where(rng.random(n) < chances, "yes", "no")
    return pd.DataFrame({**columns, "noise": rng.normal(size=n), "left": left})


def selected(group, frame):
    """The rows of the table as it was given that the group's SQL selects."""
    in_sqlite, in_duckdb = answers(f"CASE WHEN {group.sql} THEN 1 ELSE 0 END", frame)
    assert in_sqlite == in_duckdb
    assert sum(in_sqlite) == group.n_rows
    return frame[np.array(in_sqlite, bool)]


def as_file(frame):
    return core.read_table(frame.to_csv(index=False).encode(), "t.csv")


@pytest.mark.parametrize("seed", range(5))
def test_a_gentle_trend_is_found_and_no_group_skips_a_level(seed):
    rng = np.random.default_rng(seed)
    answer = rng.integers(0, 5, 400)
    frame = table(rng, 0.7 - 0.14 * answer, manager=np.take(LIKERT, answer))
    found = splitwood.analyse(frame, "left")
    assert found.drivers[0].column == "manager"
    for group in found.groups:
        ranks = sorted(map(LIKERT.index, selected(group, frame).manager.unique()))
        assert ranks == list(range(ranks[0], ranks[-1] + 1))
    assert found.tree.schema["manager"].levels == tuple(LIKERT)


def test_the_trend_test_gains_power_and_keeps_its_level():
    def share_found(slope, detect):
        p_values = []
        for seed in range(150):
            rng = np.random.default_rng(seed)
            month = rng.integers(0, 12, 200)
            frame = table(rng, 0.3 + slope * month, band=[f"{m}0-{m}9" for m in month + 1]).drop(
                columns="noise"
            )
            data = prepare(frame, Choices(target="left", detect_meanings=detect)).data
            tester = association.Tester(association.Binned(data), association.Response(data.codes))
            p_values.append(tester.test(0).p_value)
        return np.mean(np.array(p_values) < 0.05)

    assert share_found(0, True) <= 0.08
    assert share_found(0.027, True) > share_found(0.027, False) + 0.15


@pytest.mark.parametrize(
    ("levels", "at_risk", "words"),
    [
        (MONTHS, ["Jun", "Jul", "Aug"], ("Jun to Aug", "Sep to May")),
        (MONTHS, ["Nov", "Dec", "Jan", "Feb"], ("Nov to Feb", "Mar to Oct")),
        (LIKERT, LIKERT[3:], ("Agree or higher", "Neutral or lower")),
        (["Low", "Medium", "High"], ["Low"], ("Low", "Medium or higher")),
        (["18-29", "30-44", "45-60", "> 60"], ["45-60", "> 60"], ("45-60 or higher", "30-44 or lower")),
        (
            [*LIKERT, "Don't know"],
            [*LIKERT[:2], "Don't know"],
            ("Disagree or lower, or Don't know", "Neutral or higher"),
        ),
    ],
)
def test_labels_keep_their_order_and_split_as_ranges(rng, levels, at_risk, words):
    x = rng.choice(levels, 1_200)
    frame = table(rng, np.where(np.isin(x, at_risk), 0.7, 0.1), x=x)
    found = splitwood.analyse(as_file(frame), "left")
    assert [group.text for group in found.groups] == [f"x is {each}" for each in words]
    assert set(selected(found.groups[0], frame).x) == set(at_risk)
    assert [group.label for group in found._found.direction_of(found._found.drivers[0]).groups] == levels


def test_an_ordered_categorical_keeps_its_own_order_in_analyse_but_not_in_fit(rng):
    levels = ["Pawn", "Knight", "Rook", "Queen", "King"]
    piece = pd.Categorical(rng.choice(levels, 600), levels, ordered=True)
    frame = table(rng, np.where(piece.codes >= 2, 0.8, 0.1), piece=piece)
    for data in (frame, core.read_table(frame.to_parquet(), "t.parquet")):
        assert splitwood.analyse(data, "left").groups[0].text == "piece is Rook to King"
    assert core.fit("tree", frame, "left").schema["piece"].scale is None


@pytest.mark.parametrize("seed", range(20))
def test_the_best_ranges_are_those_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    scale = Scale(5, ("cycle", "rising")[seed % 2])
    column = Column("x", 0, "category", tuple("abcdez"), True, scale=scale)
    x = rng.choice([*range(6), np.nan], 200)
    slots, w = np.fmin(x, 6).astype(int), rng.uniform(0.5, 2, 200)
    y = rng.normal(size=7)[slots] + rng.normal(size=200)
    y -= np.average(y, weights=w)

    def explained(left):
        return sum(w[side].sum() * np.average(y[side], weights=w[side]) ** 2 for side in (left, ~left))

    subsets = [np.array([bits >> k & 1 for k in range(7)], bool) for bits in range(1, 127)]
    most_changes = 2 if scale.kind == "cycle" else 1
    best = max(explained(each[slots]) for each in subsets if np.diff(each[:5]).sum() <= most_changes)
    data = Dataset(Schema((column,)), Outcome("y", "regression"), x[:, None], y, weights=w)
    tree = Grower(Evidence(data)).grow([0], 2, 1)
    assert tree.gains[0] == pytest.approx(best)
    assert explained(tree.split(0).condition(0, column).passes(x)) == pytest.approx(best)


def test_the_ends_of_a_range_cannot_be_misread():
    column = Column("x", 0, "category", ("1 to 2", "3 to 4", "5 to 6", "7+"), scale=Scale(4, "listed"))
    assert Condition(column, high=2).text == 'x is "1 to 2" to "5 to 6"'
    assert Condition(column, low=1).text == "x is 5 to 6 or 7+"


@pytest.mark.parametrize(
    ("name", "values", "at_risk"),
    [("zip_code", range(10_001, 10_025), range(10_001, 10_025, 2)), ("region_code", range(1, 9), [2, 5, 8])],
)
def test_codes_are_split_as_sets(rng, name, values, at_risk):
    x = rng.choice(values, 2_000)
    frame = table(rng, np.where(np.isin(x, at_risk), 0.6, 0.1), **{name: x})
    high, _ = splitwood.analyse(frame, "left").groups
    assert set(selected(high, frame)[name]) == set(at_risk)


def test_several_answers_in_a_cell(rng):
    options = np.array(["Email", "Live chat", "chat", "Post"])
    ticked = rng.random((800, 4)) < 0.45
    cells = [", ".join(options[row]) or None for row in ticked]
    frame = table(rng, np.where(ticked[:, 1], 0.8, 0.1), channels=cells)
    found = splitwood.analyse(as_file(frame), "left")
    high, low = found.groups
    assert (high.text, low.text) == (
        "channels includes Live chat",
        "channels does not include Live chat",
    )
    assert selected(high, frame).index.tolist() == np.flatnonzero(ticked[:, 1]).tolist()
    assert len(selected(low, frame)) == (~ticked[:, 1]).sum()
    assert splitwood.analyse(frame[["noise", "channels"]]).target == "noise"
    assert [driver.column for driver in found.drivers] == ["channels includes Live chat"]
    assert "where channels includes Live chat, and" in found.drivers[0].text


def test_one_answer_in_many_spellings_is_one_class(rng):
    frame = table(rng, np.repeat([0.2, 0.8], 200), x=np.repeat([0, 1], 200))
    spelled = np.where(
        frame.left == "yes", rng.choice(["Yes", "Y", "1"], 400), rng.choice(["No", "N", "0"], 400)
    )
    study = prepare(as_file(frame.assign(left=spelled)).frame, Choices(target="left"))
    assert (study.outcome.classes, study.outcome.subject) == (("No", "Yes"), "left = Yes")
    assert study.data.y.sum() == (frame.left == "yes").sum()
    assert '"1" and "Y" as "Yes"' in study.meanings.applied["left"].note
    assert study.outcome.encode(pd.Series(["Y", "0"])).tolist() == [1, 0]


@pytest.mark.parametrize(
    "pair",
    ["Y/N", "Won/Lost", "Ja/Nein", "oui/non", "Sí/No", "Closed Won/Closed Lost", "Renewed/Not renewed"],
)
def test_the_yes_side_is_explained_though_it_is_the_larger(rng, pair):
    yes, no = pair.split("/")
    frame = pd.DataFrame({"x": rng.random(200), "deal": np.where(rng.random(200) < 0.7, yes, no)})
    assert splitwood.analyse(frame, "deal").tree.outcome.subject == f"deal = {yes}"
    assert core.fit("tree", frame, "deal").outcome.subject == f"deal = {no}"


def test_a_rating_is_a_number_or_else_four_or_more(rng):
    wait = rng.uniform(0, 30, 500)
    frame = pd.DataFrame(
        {"wait": wait, "stars": (5.2 - wait / 8 + rng.normal(0, 0.7, 500)).round().clip(1, 5)}
    )
    found = splitwood.analyse(frame, "stars")
    assert "It falls as wait rises" in found.drivers[0].text
    assert (found.tree.outcome.task, core.fit("tree", frame, "stars").outcome.task) == (
        "regression",
        "classification",
    )
    study = prepare(frame, Choices(target="stars", above=3))
    assert (study.outcome.name, study.data.y.sum()) == ("stars 4 or more", (frame.stars >= 4).sum())


def test_99_means_no_answer_unless_that_is_undone(rng):
    answer = rng.integers(1, 6, 1_000)
    frame = table(rng, np.where(answer > 3, 0.7, 0.1), q=np.where(rng.random(1_000) < 0.05, 99, answer))
    found = splitwood.analyse(frame, "left")
    for group in found.groups:
        assert (99 in set(selected(group, frame).q)) == ("missing" in group.text)
    assert np.nanmax(prepare(frame, Choices(target="left")).data.X[:, 0]) == 5
    assert prepare(frame, Choices(target="left", meanings={"q": False})).data.X[:, 0].max() == 99
    assert prepare(frame, Choices(target="q")).data.y.max() == 5
