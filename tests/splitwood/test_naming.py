"""Names are guessed, can be given, reach every sentence, and change no result."""

import re

import numpy as np
import pandas as pd
import pytest

import splitwood
from core import naming, wording
from core.analysis import Analysis, Source, saved
from core.analysis.choices import Choices
from core.analysis.guessed_names import guessed
from core.analysis.study import prepare
from core.validation.gains import quantile_rates
from tests.words_reader import holds


def table(outcome="y", labels=("no", "yes"), n_rows=400):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"fee": rng.integers(1, 40, n_rows) * 100, "plan": rng.choice(["a", "b"], n_rows)})
    frame[outcome] = np.array(labels)[(rng.random(n_rows) < np.where(frame["fee"] > 3000, 0.8, 0.1)) * 1]
    return frame.assign(noise=rng.normal(size=n_rows).round(2))


@pytest.mark.parametrize(
    ("file", "more", "rows"),
    [
        ("export.csv", {"customerID": lambda f: [f"c{k}" for k in f.index]}, "customers"),
        ("export.csv", {"policy_no": lambda f: [f"p{k}" for k in f.index]}, "policies"),
        ("customer_orders.csv", {}, "orders"),
        ("customer_churn.csv", {}, "rows"),
        ("patients.csv", {"patient_id": lambda f: f.index // 4}, "patient records"),
    ],
)
def test_the_rows_are_named_after_their_identifier_or_their_file(file, more, rows):
    study = prepare(table().assign(**more), Choices(target="y"))
    assert guessed(Source(file, b""), study, {}).rows == rows


@pytest.mark.parametrize(
    ("outcome", "labels", "names", "lead"),
    [
        ("Churn", ("No", "Yes"), {"rows": "customers"}, "{n} customers churn at {rate}"),
        ("death", (0, 1), {}, "In one group of {n} rows, {rate} died"),
        ("y", (0, 1), {}, "In one group of {n} rows, {rate} are marked “y”"),
        ("y", (0, 1), {"outcome": "left"}, "In one group of {n} rows, {rate} left"),
        ("y", (0, 1), {"outcome": "complaints"}, "In one group of {n} rows, the complaint rate is {rate}"),
        ("Churn", (0, 1), {"outcome": "loss"}, "In one group of {n} rows, the loss rate is {rate}"),
        ("status", ("good", "bad"), {}, "In one group of {n} rows, {rate} are bad"),
        ("cyl", (4, 8), {}, "In one group of {n} rows, {rate} have cyl = 8"),
    ],
)
def test_the_headline_is_a_sentence_whatever_the_outcome_is_called(outcome, labels, names, lead):
    frame = table(outcome, labels)
    headline = splitwood.analyse(frame, outcome, names=names).headline
    rule = re.search(r"those where (.*)\. The true figure", headline)[1]
    is_case = (frame[outcome] == labels[1])[[holds(rule, row) for row in frame.to_dict("records")]]
    assert headline.startswith(lead.format(n=len(is_case), rate=f"{is_case.mean():.0%}"))


def test_names_reach_the_report_but_not_the_sql_nor_the_next_analysis():
    plain = splitwood.analyse(table(), "y")
    names = {"rows": "members", "columns": {"fee": "Yearly fee"}, "units": {"fee": "€"}}
    named = splitwood.analyse(table(), "y", names=names | {"groups": {plain.groups[0].sql: "<Big> payers"}})
    assert [(each.sql, each.value) for each in named.groups] == [
        (each.sql, each.value) for each in plain.groups
    ]
    assert named.groups[0].text == plain.groups[0].text.replace("fee is over ", "Yearly fee is over €")
    assert named.headline.startswith("In the group “<Big> payers” (")
    assert "Yearly fee is over €3," in named.drivers[0].text
    assert "<strong>&lt;Big&gt; payers</strong>" in named.html()
    assert "members" not in plain.headline + plain.drivers[0].text


def test_a_currency_or_unit_is_taken_from_the_cells_or_the_header_and_saved(tmp_path):
    frame = (
        table().assign(fee=lambda f: [f"${fee:,}" for fee in f["fee"]]).rename(columns={"noise": "mass_kg"})
    )
    analysis = Analysis(Source("a.csv", frame.to_csv(index=False).encode()), names={"rows": "members"})
    (file := tmp_path / "a.splitwood").write_bytes(saved.save(analysis))
    found, mean = splitwood.analyse(file, "fee"), table().groupby("y")["fee"].mean()["yes"]
    assert f"members, the average fee is ${mean:,.0f}," in found.headline
    assert found._names.units == {"fee": "$", "mass_kg": "kg"}


@pytest.mark.parametrize(
    "names", [{"row": "a"}, {"rows": 3}, {"columns": {"nope": "a"}}, {"outcome": {}}, "ab"]
)
def test_names_that_cannot_be_used_are_refused(names):
    with pytest.raises(splitwood.InputError):
        splitwood.analyse(table(), "y", names=names)


def test_survey_questions_that_begin_alike_are_called_by_what_differs():
    stem = "Thinking about your most recent visit, how would you describe"
    frame = table("Would you return?").rename(
        columns={"fee": f"Q7. {stem} the bill?", "noise": f"Q8. {stem} the music?"}
    )
    found = splitwood.analyse(frame, "Would you return?")
    assert "said yes to “Would you return?”, against" in found.headline
    assert "where Q7 bill is over" in found.headline
    assert found.drivers[0].column == f"Q7. {stem} the bill?"
    assert "What drives “Would you return?”<" in found.html()


def test_two_sides_coded_0_and_1_read_as_no_and_yes():
    frame = table("responded").assign(treated=lambda f: f.index % 2)
    found = splitwood.analyse(frame, "responded", compare="treated", names={"columns": {"treated": "Coupon"}})
    no, yes = (frame["responded"] == "yes").groupby(frame["treated"]).mean()
    assert found.headline.startswith(
        f"The response rate is {yes:.1%} for Coupon: yes, against {no:.1%} for Coupon: no"
    )


def test_amounts_and_counts():
    with naming.using(naming.Names("policies", units={"cost": "$", "mass": "kg"})):
        shown = [naming.amount(-1234.4, "cost"), naming.amount(4.5, "cost"), naming.amount(3.521, "mass")]
        assert [*shown, naming.count(1), naming.count(1036)] == [
            *("-$1,234", "$4.50", "3.52 kg", "1 policy", "1,036 policies")
        ]
    nouns = ["people", "cases", "matches", "passes", "responses", "diabetes", "staff"]
    assert " ".join(map(wording.singular, nouns)) == "person case match pass response diabetes staff"


def test_fifths_share_tied_rows_evenly_and_count_weights_as_repeats():
    is_case, scores, counts = np.array([1.0, 0, 1, 0]), np.array([0.9, 0.9, 0.5, 0.1]), np.array([3, 1, 1, 5])
    assert quantile_rates(is_case, scores, counts * 1.0).tolist() == [0.75, 0.75, 0.5, 0, 0]
    assert quantile_rates(is_case.repeat(counts), scores.repeat(counts), np.ones(10))[2] == 0.5
