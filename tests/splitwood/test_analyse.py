"""`analyse` finds what is there, and nothing else."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import splitwood
from benchmarks.answer_tables import rdataset
from core.analysis import Analysis, Source, saved
from core.analysis.choices import Choices
from tests import shared_data
from tests.app_driver import finding, open_app
from tests.report_reader import headline_chips


def named(found):
    return [name for driver in found.drivers for name in (driver.column, *driver.shared_with)]


def text_of(found, column):
    return next(driver.text for driver in found.drivers if driver.column == column)


def with_noise(rng, n_rows, **columns):
    noise = {f"noise {j}": rng.normal(size=n_rows) for j in range(6)}
    return pd.DataFrame({**noise, "town": rng.choice(list("ABCDEFGH"), n_rows), **columns})


@pytest.mark.parametrize(
    ("table", "target", "driver", "figures"),
    [
        ("modeldata/attrition", "Attrition", "OverTime", ["31%", "10%"]),
        ("AER/ResumeNames", "call", "ethnicity", ["9.7%", "6.4%"]),
        ("Ecdat/MedExp", "med", "physlim", ["332", "138"]),
        ("datasets/mtcars", "mpg", "wt", []),
        ("datasets/swiss", "Fertility", "Education", []),
        ("MASS/Pima.tr", "type", "glu", []),
        ("carData/Mroz", "lfp", "k5", []),
        ("AER/CPS1985", "wage", "education", []),
    ],
)
def test_textbook_drivers_are_named_in_any_order_of_the_rows(table, target, driver, figures):
    frame = rdataset(table)
    found, shuffled = (
        splitwood.analyse(each, target) for each in (frame, frame.sample(frac=1, random_state=1))
    )
    assert found.has_pattern
    assert all(figure in text_of(found, driver) for figure in ["", *figures])
    assert len(found.groups) > 1
    assert (found.headline, found.drivers, found.groups) == (
        shuffled.headline,
        shuffled.drivers,
        shuffled.groups,
    )


def test_every_group_has_the_figure_of_a_pivot_table():
    file = shared_data.path("telco_churn.csv")
    found, frame = splitwood.analyse(file), pd.read_csv(file, na_values=" ")
    assert found.headline.startswith(
        "1,036 customers churn at 69%, against 27% overall. They are 15% of customers and 38% of all churn"
    )
    assert sum(group.n_rows for group in found.groups) == len(frame)
    for group in found.groups:
        query = f"SELECT count(*), avg((Churn = 'Yes')::int) FROM frame WHERE {group.sql}"
        assert duckdb.sql(query).fetchall()[0] == pytest.approx((group.n_rows, group.value))
        assert group.low < group.value < group.high
    assert 0.25 < found.score.low < found.score.value < found.score.high < 0.35
    at = open_app("findings", file=file)
    assert finding(at).startswith(found.headline.partition(": those where")[0])
    assert all(chip.replace(": ", " is ", 1) in found.headline for chip in headline_chips(at))


def test_a_reversal_is_pointed_out():
    counts = rdataset("datasets/UCBAdmissions")
    found = splitwood.analyse(counts.loc[counts.index.repeat(counts.pop("Freq"))], "Admit")
    assert named(found) == ["Dept", "Gender"]
    assert all(
        part in text_of(found, "Gender") for part in ("45%", "30%", "Dept accounts for this", "reversed")
    )


@pytest.mark.parametrize(
    ("table", "target", "driver"),
    [
        ("HSAUR/respiratory", "status", "treatment"),
        ("carData/Salaries", "salary", "sex"),
    ],
)
def test_a_weaker_driver_does_not_share_its_level_with_those_already_named(table, target, driver):
    assert driver in named(splitwood.analyse(rdataset(table), target))


def test_a_trace_of_a_reversal_is_a_gap_that_is_gone():
    rng = np.random.default_rng(0)
    grade = rng.integers(0, 4, 5_000)
    is_long = rng.random(5_000) < 0.15 + 0.2 * grade
    rate = 10 * grade - 0.1 * is_long + rng.normal(0, 0.3, 5_000)
    found = splitwood.analyse(pd.DataFrame({"grade": grade, "long": is_long, "rate": rate}), "rate")
    assert text_of(found, "long").endswith("the gap is gone.")


def test_a_column_that_gives_the_outcome_away_is_a_caution():
    table = rdataset("Stat2Data/Whickham2")
    found = splitwood.analyse(table, "Outcome")
    assert found.cautions[0].startswith("Alive nearly gives the outcome away")
    assert found.cautions[0] in str(found)
    assert "away" not in str(splitwood.analyse(table.drop(columns="Alive"), "Outcome"))


def test_a_leading_column_that_may_be_known_too_late_is_a_caution():
    rng = np.random.default_rng(0)
    x = rng.random(1_000)
    table = pd.DataFrame({"elapsed": x, "sold": rng.random(1_000) < x})
    for name, is_cautioned in (("elapsed", True), ("height", False)):
        found = splitwood.analyse(table.rename(columns={"elapsed": name}), "sold")
        assert any("known only afterwards" in each for each in found.cautions) == is_cautioned


def rare(rng):
    at_risk = rng.random(5_000) < 0.2
    return with_noise(rng, 5_000, x=at_risk, y=rng.random(5_000) < np.where(at_risk, 0.08, 0.0175))


def skewed(rng):
    segment = rng.choice(list("abcd"), 600)
    return with_noise(rng, 600, x=segment, y=rng.lognormal(0, 1.5, 600) * np.where(segment == "a", 5, 1))


def trend(rng):
    answer = rng.integers(1, 6, 400)
    return with_noise(rng, 400, x=answer, y=rng.random(400) < 0.84 - 0.14 * answer)


@pytest.mark.parametrize("draw", [rare, skewed, trend])
def test_a_planted_effect_is_the_headline_and_noise_is_not_named(draw):
    results = [splitwood.analyse(draw(np.random.default_rng(seed)), "y") for seed in range(20)]
    assert all(named(found)[0] == "x" and "x is" in found.headline for found in results)
    assert sum(len(found.drivers) > 1 for found in results) <= 2


@pytest.mark.parametrize("draw", [rare, skewed, trend])
def test_a_shuffled_outcome_has_no_pattern(draw):
    claims = 0
    for seed in range(20):
        frame = draw(rng := np.random.default_rng(seed))
        found = splitwood.analyse(frame.assign(y=rng.permutation(frame["y"])), "y")
        claims += found.has_pattern
        assert found.has_pattern or (len(found.groups), "would have shown" in found.headline) == (1, True)
    assert claims <= 2


def test_two_groups_of_fifty_are_told_apart():
    frame = pd.DataFrame({"x": ["a"] * 50 + ["b"] * 50, "y": [1] + [0] * 49 + [1] * 15 + [0] * 35})
    assert [(group.n_rows, group.value) for group in splitwood.analyse(frame, "y").groups] == [
        (50, 0.3),
        (50, 0.02),
    ]


def test_the_gap_that_would_have_shown_does_show():
    frame = with_noise(np.random.default_rng(0), 400, x=np.arange(400) % 2, y=np.arange(400) % 4 < 2)
    points = float(splitwood.analyse(frame, "y").headline.partition("One of ")[2].split()[0])
    draws = (np.random.default_rng(seed).random(400) for seed in range(30))
    planted = [frame.assign(y=draw < 0.5 + (frame["x"] - 0.5) * points / 100) for draw in draws]
    assert 19 <= sum("x" in named(splitwood.analyse(each, "y")) for each in planted) <= 29


def test_a_handful_of_huge_values_cannot_shape_the_tree():
    frame = skewed(np.random.default_rng(0))
    huge = frame.nlargest(3, "y").index
    wild = frame.assign(y=frame["y"].mask(frame.index.isin(huge), 1e9))
    rules = [{group.text for group in splitwood.analyse(each, "y").groups} for each in (frame, wild)]
    assert rules[0] == rules[1]


def test_one_huge_value_in_the_low_group_does_not_turn_the_headline_round():
    frame = skewed(np.random.default_rng(0))
    frame.loc[frame.index[frame["x"] == "b"][0], "y"] = 1e7
    assert "median y" in (headline := splitwood.analyse(frame, "y").headline)
    assert "where x is a." in headline


def test_twins_are_named_together():
    rng = np.random.default_rng(0)
    celsius = rng.normal(15, 8, 300).round(1)
    frame = with_noise(
        rng, 300, celsius=celsius, fahrenheit=(celsius * 1.8 + 32).round(), y=celsius + rng.normal(0, 8, 300)
    )
    driver, *others = splitwood.analyse(frame, "y").drivers
    assert (driver.column, driver.shared_with) == ("celsius", ["fahrenheit"])
    assert "fahrenheit" not in [other.column for other in others]


@pytest.mark.parametrize("as_levels", [False, True])
def test_two_columns_that_matter_only_together_are_named_and_split_on(as_levels):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 500))
    frame = with_noise(
        rng, 500, a=a > 0 if as_levels else a, b=b, y=(a > 0) ^ (b > 0) ^ (rng.random(500) < 0.15)
    )
    found = splitwood.analyse(frame, "y")
    assert sorted(named(found)) == ["a", "b"]
    assert len(found.groups) == 4
    assert "matter together" in found.drivers[0].text


@pytest.mark.parametrize("seed", range(3))
def test_three_columns_that_matter_only_together_are_found_by_prediction(seed):
    rng = np.random.default_rng(seed)
    flags = rng.random((3, 800)) < 0.5
    found = splitwood.analyse(pd.DataFrame(flags.T, columns=list("abc")).assign(y=flags.sum(axis=0) % 2), "y")
    assert sorted(named(found)) == ["a", "b", "c"]
    assert len(found.groups) > 1 and found.score.value > 0.9


def test_a_driver_is_pictured_and_worded_only_by_groups_that_show_what_it_does():
    found = splitwood.analyse(shared_data.table("penguins.csv")[0], "species")
    assert "year" in named(found) and "2008" not in found._repr_html_()
    assert "sex is male" in text_of(found, "sex") and "sex is female" in text_of(found, "sex")


def test_a_column_that_shows_only_beside_another_is_named():
    rng = np.random.default_rng(0)
    big, small = rng.normal(size=(2, 200))
    found = splitwood.analyse(
        with_noise(rng, 200, big=big, small=small, y=30 * big + small + rng.normal(size=200)), "y"
    )
    assert named(found) == ["big", "small"]
    assert "Among rows alike in big" in found.drivers[1].text


def test_the_top_groups_range_holds_its_true_rate():
    held = []
    for seed in range(60):
        frame = with_noise(rng := np.random.default_rng(seed), 20_500)
        chance = 1 / (1 + np.exp(1 - 0.5 * frame["noise 0"] - 0.3 * frame["noise 1"]))
        found = splitwood.analyse(frame.assign(y=rng.random(len(frame)) < chance)[:500], "y")
        top, others = found.groups[0], duckdb.from_df(frame.assign(chance=chance)[500:])
        held.append(top.low <= others.filter(top.sql).mean("chance").fetchall()[0][0] <= top.high)
    assert np.mean(held) >= 0.9


def test_a_saved_analysis_keeps_its_outcome_and_edits(tmp_path):
    source = Source.from_sample("penguins")
    names = splitwood.read_table(source.raw, source.name).frame.columns
    sex, mass = (next(name for name in names if word in name.lower()) for word in ("sex", "mass"))
    split = {"node": 0, "column": mass, "cut": 4000, "missing": 0}
    edits = {f"classification: {sex}": {"tree": {"splits": [split]}}}
    (file := tmp_path / "kept.splitwood").write_bytes(
        saved.save(Analysis(source, Choices(target=sex), edits=edits))
    )
    found = splitwood.analyse(file)
    assert (found.target, len(found.groups)) == (sex, 2)
    assert "Body mass (g) is 4,000 or less" in found.headline


def test_a_notebook_gets_the_tree_and_the_findings():
    shown = splitwood.analyse(rdataset("datasets/mtcars"), "mpg")._repr_html_()
    assert all(part in shown for part in ("&lt;svg", "wt matters most"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("no such file.csv", "cannot be read"),
        (pd.DataFrame(), "empty"),
        (pd.DataFrame({"a": [1, 2]}), 'no column "y"'),
    ],
)
def test_bad_input_is_refused_in_words(data, message):
    with pytest.raises(splitwood.InputError, match=message):
        splitwood.analyse(data, "y")


def test_a_noisy_cut_is_round_and_a_clean_one_exact():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100, 3_000)
    noisy = splitwood.analyse(pd.DataFrame({"x": x, "y": x / 100 + rng.normal(size=3_000)}), "y").tree.tree
    assert noisy.split(0).cut % 1 == 0
    clean = splitwood.analyse(pd.DataFrame({"x": x, "y": x > 41.2345}), "y")
    assert [group.value for group in clean.groups] == [1, 0]
