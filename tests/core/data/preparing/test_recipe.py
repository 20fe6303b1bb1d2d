"""Steps on their own table, in a study, on a second file, in SQL and in a saved analysis."""

import numpy as np
import pandas as pd
import pytest

import core
import splitwood
from core.analysis import Analysis, Source, saved, table_of
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.data.preparing import Prepared, Step, steps
from core.errors import InputError
from core.export.predictions import OUTSIDE_FILTER, score_file
from core.export.query import scoring_query
from tests.databases import RUN, run


def flights(n_rows=600, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "origin": pd.Categorical(rng.choice(["EWR", "JFK", "LGA"], n_rows)),
            "carrier": pd.Categorical(rng.choice(["AA", "B6", "DL", "UA"], n_rows)),
            "miles": rng.integers(100, 900, n_rows),
            "hours": rng.integers(1, 5, n_rows),
            "booked": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 30, n_rows), "D"),
            "flown": pd.Timestamp("2024-02-01") + pd.to_timedelta(rng.integers(0, 30, n_rows), "D"),
        }
    )
    causes = [frame.carrier.isin(["AA", "UA"]), frame.miles / frame.hours > 200, frame.miles >= 600]
    return frame.assign(delay=(12 * sum(causes) + rng.normal(0, 2, n_rows)).round())


STEPS = [
    steps.rename("miles", "Miles"),
    Step("origin = 'JFK' OR origin = 'EWR'"),
    steps.ratio("Miles", "hours"),
    steps.bands("Miles per hours", [200, 100]),
    steps.days_between("booked", "flown"),
    steps.relabel("carrier", {"Big": ["AA", "UA"]}),
    Step("delay > 15", "late"),
    Step("delay < 39"),
]


def study_of(given, frame=None, **choices):
    return prepare(
        flights() if frame is None else frame, Choices(steps=[s.to_json() for s in given], **choices)
    )


def test_steps_make_the_table_that_pandas_would():
    frame = flights()
    before, made = frame.copy(), Prepared.of(frame, STEPS)
    kept = frame[(frame.origin != "LGA") & (frame.delay < 39)]
    assert frame.equals(before) and made.places.tolist() == kept.index.tolist()
    assert list(made.frame)[:4] == ["origin", "carrier", "Miles", "hours"]
    bands = ["under 100", "100 to under 200", "200 or more"]
    expected = {
        "Miles per hours band": pd.cut(
            kept.miles / kept.hours, [0, 100, 200, 999], right=False, labels=bands
        ),
        "days from booked to flown": (kept.flown - kept.booked).dt.days,
        "carrier": kept.carrier.astype(str).replace(["AA", "UA"], "Big"),
        "late": np.where(kept.delay > 15, "yes", "no"),
    }
    assert {name: made.frame[name].tolist() for name in expected} == {
        n: v.tolist() for n, v in expected.items()
    }
    assert made.frame["Miles per hours band"].dtype == pd.CategoricalDtype(bands, ordered=True)
    assert made.recipe.filter_words == "origin is JFK or origin is EWR; and delay is under 39"


def test_merged_levels_keep_their_place_on_a_scale():
    sizes = pd.DataFrame({"size": pd.Categorical(["XL", "S", None, "L", "M"], ["S", "M", "L", "XL"], True)})
    merged = Prepared.of(sizes, [steps.relabel("size", {"Large": ["L", "XL"]})]).frame["size"]
    assert merged.dtype == pd.CategoricalDtype(["S", "M", "Large"], ordered=True)
    assert merged.cat.codes.tolist() == [2, 0, -1, 2, 1]


@pytest.mark.parametrize(
    "name", ["order", "end", "Case", "date", "current_date", 'a "b"', "1st", "é", "{0}", "if"]
)
def test_any_name_can_be_used_in_a_step(name):
    assert Prepared.of(pd.DataFrame({name: [1, 3]}), [steps.above(name, 2)]).frame.iloc[:, 1].tolist() == [
        "no",
        "yes",
    ]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Step("origin = 'jfk'"), "No row is left where origin is jfk. origin has 'JFK'."),
        (Step("origin = 'JFK' AND hours > 9"), "where hours is over 9. hours runs from 1 to 4."),
        (Step("miles"), "miles is a number, where a condition is needed"),
        (
            Step("miles / (hours - 1)", "x"),
            r"hours - 1 is 0 in \d+ rows, first in row \d+. .*NULLIF\(hours - 1, 0\)",
        ),
        (steps.rename("miles", "hours"), "Another column has that name"),
        (Step("miles", " "), "needs a name"),
    ],
)
def test_a_step_that_cannot_be_taken_says_why(step, message):
    with pytest.raises(InputError, match=message):
        study_of([step])


def test_what_the_outcome_is_made_from_or_into_is_left_out():
    more = [steps.rename("delay", "minutes"), Step("minutes - hours", "gap"), Step("NOT late", "on time")]
    study = study_of([*STEPS, *more], target="late")
    assert set(study.left_out) == {"minutes", "gap", "on time"} and not study.questions
    assert set(study_of(STEPS, target="delay").left_out) == {"late"}
    assert set(study_of(STEPS, target="Miles per hours").left_out) == {
        "Miles",
        "hours",
        "Miles per hours band",
    }
    assert "delay" in study_of(STEPS, target="late", use={"delay": True}).schema.names
    weekdays = study_of([*STEPS, *steps.date_parts("booked")], target="days from booked to flown")
    assert "booked" in weekdays.left_out and "booked (weekday)" in weekdays.schema.names


@pytest.fixture(scope="module")
def fitted():
    study = study_of(STEPS, target="late")
    model = core.fit("tree", study.frame[[*study.schema.names, "late"]], "late")
    assert {"carrier", "Miles"} <= {c.column.name for rule in model.rules() for c in rule.conditions}
    return study, model


def scored(fitted, frame):
    study, model = fitted
    return score_file(model, model, frame, study.data.baseline, study.recipe)


def test_a_second_file_goes_through_the_same_steps(fitted):
    new = flights(200, seed=1)
    result, inside = scored(fitted, new), new.origin != "LGA"
    expected = fitted[1].predict(Prepared.of(new, STEPS[:-1]).frame)
    assert result.added["Predicted late"][inside].tolist() == expected.tolist()
    assert result.added["Predicted late"][~inside].isna().all()
    assert ((result.added[OUTSIDE_FILTER] == "") == inside).all()
    assert result.evaluation.n_rows == (inside & (new.delay < 39)).sum() < inside.sum()
    assert scored(fitted, new.drop(columns="delay")).added.equals(result.added)


def test_a_second_file_is_told_what_it_lacks(fitted):
    new = flights(200, seed=1)
    with pytest.raises(InputError, match='needs "miles", which'):
        scored(fitted, new.drop(columns="miles"))
    with pytest.raises(InputError, match="the file has none"):
        scored(fitted, new[new.origin == "LGA"])
    assert "hours is 0 in 200 rows" in scored(fitted, new.assign(hours=0, origin="JFK")).step_remarks[0]


@pytest.mark.parametrize(
    ("dialect", "database"), [(None, "sqlite"), (None, "duckdb"), *zip(RUN, RUN, strict=True)]
)
def test_the_query_goes_through_the_same_steps(fitted, dialect, database):
    study, model = fitted
    new = flights(200, seed=1).drop(columns="delay")
    new.loc[:9, "hours"] = 0
    query = scoring_query(model, "A title", study.recipe, dialect)
    assert "-- The model is of the rows where origin is JFK or origin is EWR." in query
    found = run(database, query, new, {"booked": "DATE"})
    assert found["Predicted late"].tolist() == scored(fitted, new).added["Predicted late"].dropna().tolist()


def test_a_saved_analysis_keeps_its_steps():
    choices = Choices(steps=[step.to_json() for step in STEPS], target="late")
    opened = saved.load(
        saved.save(Analysis(Source("f.csv", flights().to_csv(index=False).encode()), choices))
    )
    study = prepare(table_of(opened).frame, opened.choices)
    assert study.frame["late"].tolist() == study_of(STEPS, target="late").frame["late"].tolist()


@pytest.mark.parametrize(
    "given", [{}, [3], [{}], [{"formula": 1}], [{"formula": "x", "name": None}], [{"sql": "x"}]]
)
def test_stored_steps_of_the_wrong_shape_are_refused(given):
    with pytest.raises(InputError, match='"steps"'):
        Choices.parse({"steps": given})


def test_analyse_takes_columns_and_a_filter():
    frame = flights(1500)
    columns = {"late": "delay > 15", "pace": "miles / (hours - 1)"}
    found = splitwood.analyse(frame, "late", columns=columns, where="origin = 'JFK' AND hours > 1")
    assert sum(group.n_rows for group in found.groups) == ((frame.origin == "JFK") & (frame.hours > 1)).sum()
    assert "carrier" in (named := {driver.column for driver in found.drivers}) and "delay" not in named
    assert set(
        splitwood.analyse(
            frame, "miles", columns={"late": "delay > 15"}, where="late"
        )._found.study.frame.late
    ) == {"yes"}


def test_the_filter_of_any_node_keeps_that_node_s_rows():
    frame = flights().assign(paid=pd.Categorical(np.resize(["True", "False"], 600)))
    frame["delay"] += 9 * (frame.paid == "True")
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1).dropna(subset="delay")
    model = core.fit("tree", frame, "delay", max_depth=5, prune=None)
    rules = [model.tree.rule(node, model.schema) for node in range(1, len(model.tree))]
    assert {"paid", "booked", "carrier"} <= {c.column.name for rule in rules for c in rule.conditions}
    for rule in rules:
        kept = Prepared.of(frame, [steps.within(rule)])
        assert kept.places.tolist() == np.flatnonzero(rule.mask(model.schema.encode(frame))).tolist()
        assert '"' not in kept.recipe.filter_words


def test_the_report_states_the_filter_and_the_steps():
    page = splitwood.analyse(flights(), "late", columns={"late": "delay > 15"}, where="origin = 'JFK'").html()
    assert "Only rows where origin is JFK." in page and "New column late: delay &gt; 15." in page
