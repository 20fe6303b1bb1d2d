"""A plan earns nearly the most that can be earned, and forecasts it, for every question and role."""

import io

import numpy as np
import pandas as pd
import pytest

import splitwood
from benchmarks import act as designs
from core.act import reasons
from core.act.listing import prediction_title
from core.data.dataset import Dataset
from core.errors import InputError
from core.explain.tree_shap import tree_shap
from core.export.spreadsheet import to_csv
from tests import question_tables, role_tables, shared_data


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.fixture(scope="module")
def frame():
    table = designs.classes(rng(), 1_500, gain="worth").frame
    table = table.assign(id=[f"=c{k}" for k in range(len(table))], y=table["y"].astype(float))
    table.loc[1_300:, "y"] = np.nan
    return table.set_axis(table.index[::-1] * 2)


@pytest.fixture(scope="module")
def found(frame):
    return splitwood.analyse(frame, "y")


@pytest.mark.parametrize(
    "design",
    [
        name if name.startswith(("Two", "Uplift")) else pytest.param(name, marks=pytest.mark.slow)
        for name in designs.DESIGNS
        if not name.startswith(("Small", "Weak", "Noise"))
    ],
)
def test_it_earns_nine_tenths_of_the_best_and_forecasts_within_15_percent(design):
    run = designs.measure(designs.DESIGNS[design](rng(1)))
    assert run.earned >= 0.9 * run.best
    assert run.forecast == pytest.approx(run.earned, rel=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_on_noise_it_is_all_or_nobody(seed):
    table = designs.classes(rng(seed), 400, shift=-1, slope=0).frame
    found, rate = splitwood.analyse(table, "y"), table["y"].mean()
    paying, losing = found.plan(cost=10, gain=10.5 / rate), found.plan(cost=10, gain=9.5 / rate)
    assert len(paying.rows) == 400 and paying.profit == pytest.approx(400 * 0.5)
    assert losing.rows.empty and losing.profit == 0 and "Reason 1" not in paying.rows


def test_the_list_is_what_the_terms_make_of_each_rows_chance(found, frame):
    plan = found.plan(10, ("worth", 2), success=0.4)
    ranking, rows = plan.ranking, plan.rows
    own = frame.loc[ranking.index]
    assert sorted(ranking.index) == sorted(frame.index) and (ranking["id"] == own["id"]).all()
    values = ranking["Chance of y = 1"] * own["worth"] * 2 * 0.4 - 10
    assert ranking["Expected value"].tolist() == pytest.approx(values.tolist())
    assert values.is_monotonic_decreasing and rows.index.equals(values.index[values > 0])
    assert rows.columns[0] == "id" and rows["y"].isna().any() and ranking["Chance of y = 1"].nunique() > 1_000
    assert (
        plan.profit == pytest.approx(rows["Expected value"].sum(), rel=0.02)
        and plan.low < plan.profit < plan.high
    )
    curve = plan.curve.set_index("n_rows")
    assert curve["profit"][len(rows)] == plan.profit > curve["at_random"][len(rows)]
    assert pd.read_csv(io.BytesIO(to_csv(rows)))["id"].str.startswith("'=").all()


def test_a_budget_ends_the_list(found):
    whole, cut = found.plan(0.1, 0.5), found.plan(0.1, 0.5, budget=0.3)
    assert cut.rows.index.equals(whole.rows.index[:3]) and cut.cutoff > whole.cutoff == pytest.approx(0.2)
    assert found.plan(10, 50, budget=9).rows.empty and len(found.plan(0, 50, budget=0).rows) == 1_500


def test_rows_without_an_outcome_rank_as_they_do_in_a_second_table(found, frame, tmp_path):
    new = frame[frame["y"].isna()].drop(columns="y")
    inside, outside = found.plan(10, "worth", among="open"), found.plan(10, "worth", data=new)
    assert len(inside.rows) > 20 and inside.rows.index.equals(outside.rows.index)
    assert outside.profit == pytest.approx(inside.profit)
    new.to_csv(tmp_path / "new.csv", index=False)
    assert (
        found.plan(10, "worth", data=tmp_path / "new.csv").rows["id"].tolist() == inside.rows["id"].tolist()
    )
    with pytest.raises(InputError, match='needs "a"'):
        found.plan(10, 50, data=new.drop(columns="a"))


def test_groups_earn_what_a_pivot_table_says(found, frame):
    known, groups = frame.dropna(), found.plan(10, "worth").groups
    assert len(groups) > 2 and groups["n_rows"].sum() == len(frame)
    earned = (known["y"] * known["worth"] - 10).groupby(
        found.tree.tree.apply(found.tree.schema.encode(known))
    )
    assert groups["each"].tolist() == pytest.approx(sorted(earned.mean(), reverse=True))
    assert (groups["n_acted"] == groups["n_rows"] * (groups["each"] > 0)).all()


def test_reasons_name_the_planted_columns(found):
    rows = found.plan(10, 50).rows.head(100)
    assert rows["Reason 1"].str.match(r"(a|b) is high \(|c is (high|low) \(|plan is x").all()
    named = rows[rows["Reason 1"].str.startswith("a is")]
    assert (named["Reason 1"].astype(str) == named["a"].map("a is high ({:g})".format)).all() and len(
        named
    ) > 30


def test_a_high_worth_is_a_reason(found):
    rows = found.plan(10, "worth").rows
    is_named = rows.filter(like="Reason").apply(lambda each: each.str.startswith("worth is high")).any(axis=1)
    assert is_named[rows["worth"] > 120].all() and not is_named[rows["worth"] < 40].any()


def test_pushes_add_up_and_agree_with_tree_shap(frame):
    data = Dataset.from_frame(frame.drop(columns="id").dropna(), "y")
    trees = reasons.surrogate(data, data.X[:, 0] * (1 + (data.X[:, 6] == 0)) + (data.X[:, 1] > 0.5))
    X = data.X[:60]
    exact, pushes = np.array([tree_shap(trees, row)[1][:, 0] for row in X]), reasons.pushes(trees, X)
    assert pushes.sum(axis=1) == pytest.approx(exact.sum(axis=1), abs=1e-4)
    assert (np.abs(pushes).argmax(axis=1) == np.abs(exact).argmax(axis=1)).mean() > 0.9


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"cost": -1}, "cost cannot be negative"),
        ({"cost": "ten"}, "must be a number"),
        ({"gain": np.nan}, "must be a number"),
        ({"budget": np.inf}, "too large"),
        ({"success": 30}, "from 0 to 1"),
        ({"gain": "plan"}, 'not a number in 1,500 rows, such as "'),
        ({"gain": "nothing"}, "no column"),
        ({"gain": "y"}, "it is the outcome"),
        ({"model": "oracle"}, "model must be"),
        ({"among": "latest"}, "no unit and time"),
        ({"costs": {"1": {"7": 2}}}, 'no class "7"'),
    ],
)
def test_bad_terms_are_refused(found, terms, message):
    with pytest.raises(InputError, match=message):
        found.plan(**{"cost": 10, "gain": 50} | terms)


def test_a_gap_in_the_worth_is_reported_and_a_worth_known_only_afterwards_is_refused(frame):
    table = frame.assign(worth=frame["worth"].mask(frame["d"] > 2), gift=frame["worth"] * frame["y"])
    found = splitwood.analyse(table, "y")
    plan, gaps = found.plan(10, "worth", model="linear"), table["worth"].isna()
    assert f"worth is missing in {gaps.sum()} rows" in plan.cautions[0]
    filled = plan.ranking[gaps.loc[plan.ranking.index]]
    expected = filled["Chance of y = 1"] * table["worth"].median() - 10
    assert filled["Expected value"].tolist() == pytest.approx(expected.tolist())
    with pytest.raises(InputError, match="not known before acting"):
        found.plan(10, "gift", model="linear")


@pytest.mark.parametrize("scale", [1, 1_000])
def test_a_count_stands_for_its_cases(scale):
    table = pd.DataFrame({"kind": [*"aabb"], "y": [1, 0, 1, 0], "n": np.array([60, 40, 10, 190]) * scale})
    found = splitwood.analyse(table, "y", count="n")
    plan = found.plan(10, 50)
    assert sorted(plan.rows.index) == [0, 1] and plan.profit == pytest.approx(2_000 * scale, rel=0.05)
    assert found.plan(10, 50, budget=300).rows["Cases to act on"].sum() == 30


def test_weights_shape_the_chances():
    table = question_tables.table("rate").assign(y=lambda t: (t["y"] > 0) * 1, w=lambda t: 4.0 - 3 * t["y"])
    ranking = splitwood.analyse(table, "y", weight="w", exposure=False).plan(1, 5, model="linear").ranking
    weighted = np.average(ranking["Chance of y = 1"], weights=ranking["w"])
    assert weighted == pytest.approx(np.average(table["y"], weights=table["w"]), abs=0.002)


def test_a_panel_can_be_ranked_by_each_units_latest_row():
    table = role_tables.shops(0, effect=1)
    ranking = (
        splitwood.analyse(table, "y", unit="branch", time="date").plan(among="latest", model="linear").ranking
    )
    assert len(ranking) == 30 and set(ranking["date"]) == {table["date"].max()}


@pytest.mark.parametrize(("question", "cost"), [("rate", 0.65), ("survival", 0.45), ("difference", 0.25)])
def test_each_question_prices_its_own_figure(question, cost):
    table = question_tables.table(question)
    horizon = {"horizon": 3} if question == "survival" else {}
    found = splitwood.analyse(table, "y", **question_tables.ARGUMENTS[question], **horizon)
    plan, is_b = found.plan(cost, 1, model="tree"), table["kind"] == "b"
    truth = {
        "rate": (0.1 + 0.2 * is_b) * table.get("span", 0),
        "survival": 1 - np.exp(-3 * (0.1 + 0.2 * is_b)),
        "difference": 0.05 + 0.45 * is_b,
    }[question] - cost
    assert truth[plan.rows.index].sum() > 0.9 * truth.clip(0).sum()
    assert plan.low < truth[plan.rows.index].sum() < plan.high
    assert prediction_title(found.tree.outcome) in plan.rows


def test_an_arm_that_lowers_an_unwanted_outcome_is_worth_giving():
    table = question_tables.table("difference").assign(churn=lambda t: 1 - t.pop("y"))
    found = splitwood.analyse(table, "churn", compare="arm")
    assert set(found.plan(0.25, 1, model="tree").rows["kind"]) == {"b"}
    reversed_aim = found.plan(0.25, 1, model="tree", fewer=False)
    assert reversed_aim.rows.empty and "takes more churn to be better" in reversed_aim.cautions[-1]


def test_two_periods_have_no_plan():
    table = question_tables.table("difference", 300)
    table["day"] = pd.to_datetime(table.pop("arm").map({"control": "2024-05-01", "treated": "2024-06-01"}))
    with pytest.raises(InputError, match="no action"):
        splitwood.analyse(table, "y", compare=("day", "2024-05-15")).plan(1, 5)


def test_a_report_has_the_users_plan_and_no_example():
    found = splitwood.analyse(designs.classes(rng(), 300).frame, "y")
    found.plan(model="linear")
    assert "Whom to act on" not in found.html()
    assert f"Act on the top {len(found.plan(10, 50, model='linear').rows)} of 300" in found.html()


def test_on_telco_the_list_beats_those_predicted_to_churn():
    table = shared_data.table("telco_churn.csv")[0]
    plan = splitwood.analyse(table, "Churn").plan(50, ("MonthlyCharges", 12), success=0.3, model="mars")
    earned, ranking = (table["Churn"] == "Yes") * table["MonthlyCharges"] * 3.6 - 50, plan.ranking
    assert plan.profit == pytest.approx(earned[plan.rows.index].sum(), rel=0.03)
    assert plan.profit > 1.25 * earned[ranking.index[ranking["Chance of churn"] > 0.5]].sum()


def test_a_list_whose_rows_all_came_true_still_has_a_range():
    x = np.random.default_rng(0).random(1_000)
    plan = splitwood.analyse(pd.DataFrame({"x": x, "y": x > 0.5}), "y").plan(cost=10, gain=50, budget=1_000)
    assert plan.profit == pytest.approx(4_000, rel=0.01)
    assert plan.low < 3_980
