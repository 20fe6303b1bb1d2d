from pathlib import Path

import numpy as np
import pandas as pd

import core
from core.data.dataset import Dataset
from core.explain.plane import Plane

PENGUINS = Path(__file__).parents[3] / "assets" / "samples" / "penguins.csv"


def share_on_their_own_colour(model, plane, data):
    """By class: how many of its dots lie on a cell that is predicted to be of that class."""
    across, up = (axis.distances(data.X[:, axis.column.index]).argmin(axis=0) for axis in plane.axes)
    right = plane.surface(model.estimate).argmax(axis=-1)[up, across] == data.codes
    return np.bincount(data.codes, right) / np.bincount(data.codes)


def test_following_the_rows_shows_the_class_that_a_flat_slice_misses():
    frame = pd.read_csv(PENGUINS)
    model, data = core.fit("forest", frame, "Species"), Dataset.from_frame(frame, "Species")
    flat = Plane.through(
        data, [data.schema.names.index(f"{part} length (mm)") for part in ("Bill", "Flipper")]
    )
    assert share_on_their_own_colour(model, flat, data).min() < 0.5
    assert share_on_their_own_colour(model, flat.following(data), data).min() > 0.8


def test_other_columns_take_real_values_from_the_rows_at_each_level():
    frame = pd.DataFrame({"town": ["Ayr", "Rye"] * 20, "shop": ["a", "b"] * 20, "size": [1, 1e30] * 20})
    frame["rare"] = [7.0, *[np.nan] * 39]
    data = Dataset.from_frame(frame.assign(y=np.arange(40) / 3), "y")
    plane = Plane.through(data, [0]).following(data)
    assert plane.grid().tolist() == [[0, 0, 1, 7], [1, 1, 1e30, 7]]
    assert "rows nearby" in plane.caption(data.schema.columns)
