import numpy as np
import pandas as pd
import pytest

from core import methods
from core.data import generated
from core.data.dataset import Dataset
from core.explain.directions import direction
from views.findings.sections import direction_sentence

ROWS = 4_000


def found(frame, name):
    """The direction of a column, with the second half of the rows held out."""
    data = Dataset.from_frame(frame, frame.columns[-1])
    train, test = (data.take(half) for half in np.array_split(np.arange(len(data)), 2))
    return direction(methods.get("boosting").fit(train), train, test, data.schema[name])


def noisy(effect):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, ROWS).round(2)
    return pd.DataFrame({"x": x, "y": effect(x) + rng.normal(0, 0.3, ROWS)})


@pytest.mark.parametrize(
    ("effect", "shape", "words"),
    [
        (lambda x: x, "rises", "The higher x is, the higher the average y"),
        (lambda x: -np.maximum(x, 0), "falls", "The higher x is, the lower the average y"),
        (lambda x: x**2, "varies", "The average y differs by x"),
        (lambda x: 0 * x, "flat", "shows no clear difference"),
    ],
)
def test_the_sentence_follows_the_shape(effect, shape, words):
    result = found(noisy(effect), "x")
    assert result.shape == shape
    assert words in direction_sentence(result)
    assert not result.is_reversed


def test_groups_part_the_held_out_rows_and_carry_their_means():
    frame = noisy(lambda x: x)
    frame.loc[::9, "x"] = np.nan
    held, groups = frame[ROWS // 2 :], found(frame, "x").groups
    assert sum(group.n_rows for group in groups) == len(held)
    assert groups[-1].condition.phrase() == "missing"
    for group in groups:
        low, high = group.condition.low, group.condition.high
        rows = held[held.x.isna() if group.condition.missing else (held.x > low) & (held.x <= high)]
        assert (group.n_rows, group.rate) == (len(rows), pytest.approx(rows.y.mean()))


def test_a_column_that_matters_only_with_another_is_said_to():
    assert "in combination with other columns" in direction_sentence(found(generated.xor(ROWS), "X1"))


def test_a_direction_that_other_columns_reverse_is_pointed_out():
    rng = np.random.default_rng(0)
    illness = rng.normal(size=ROWS)
    dose = illness + rng.normal(0, 0.5, ROWS)
    result = found(pd.DataFrame({"illness": illness, "dose": dose, "days": 3 * illness - dose}), "dose")
    assert result.shape == "rises"
    assert "the model finds the opposite" in direction_sentence(result)


def test_many_levels_fall_into_a_few_groups_highest_first():
    codes = np.random.default_rng(0).integers(0, 100, ROWS)
    groups = found(pd.DataFrame({"town": [f"t{code}" for code in codes], "y": codes / 7}), "town").groups
    assert len(groups) == 5
    assert sum(group.n_rows for group in groups) == ROWS // 2
    assert [group.rate for group in groups] == sorted((group.rate for group in groups), reverse=True)


def test_of_many_classes_a_column_is_described_by_the_one_it_tells_of():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=ROWS)
    y = np.where(x > 0.6, "c", rng.choice(["a", "b"], ROWS, p=[0.2, 0.8]))
    result = found(pd.DataFrame({"x": x, "y": y}), "x")
    assert (result.outcome.subject, result.shape) == ("y = c", "rises")
