"""Tables with whole weights, beside the same rows repeated."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core import methods
from core.data.dataset import Dataset
from core.methods.linear import LINEAR


def fit(name, data, **settings):
    return (LINEAR if name == "linear" else methods.get(name)).fit(data, settings)


def coarse(width, n_rows=300):
    """So few values a column that bins and knots are the same however often a row is repeated."""
    rng = np.random.default_rng(width)
    a, b, c = rng.integers(0, 12, (3, n_rows))
    y = np.abs(a - 4) + b * (c % 3 == 0) / 2 + rng.exponential(2, n_rows)
    y = y if width == 1 else np.array(list("pqr"))[np.argsort(np.argsort(y)) * width // n_rows]
    frame = pd.DataFrame(
        {"a": a, "b": np.where(b == 3, np.nan, b), "c": np.array(list("uvw"))[c % 3], "y": y}
    )
    return replace(Dataset.from_frame(frame, "y"), groups=None)


def counted_and_repeated(data):
    counts = np.random.default_rng(1).integers(1, 6, len(data))
    return replace(data, weights=1.0 * counts, counted=True), data.take(
        np.repeat(np.arange(len(data)), counts)
    )
