"""The kernels of every method, compiled with numba's checks on array indices."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import product

import numba
import numpy as np
import pytest

from core import methods
from core.data.dataset import Dataset
from core.explain.contributions import contributions
from core.explain.dependence import partial_dependence
from core.explain.importance import leading_columns
from core.runtime.compiling import entry, inner
from tests.untidy_tables import untidy_table

SMALL = {"n_estimators": 10}
FITS = [
    ("tree", {}),
    ("tree", {"criterion": "entropy"}),
    ("forest", SMALL),
    ("adaboost", SMALL),
    ("boosting", SMALL),
    ("boosting", SMALL | {"subsample": 0.5}),
    ("boosting", SMALL | {"loss": "huber"}),
    ("mars", {}),
    ("prim", {}),
]


@inner
def _item(array, at):
    return array[at]


@entry
def _past_the_end(array):
    return _item(array, len(array))


def sweep():
    with pytest.raises(IndexError):
        _past_the_end(np.zeros(3))
    for n_rows in (17, 161, 3000):
        for width in (1, 2, 5):
            data = Dataset.from_frame(untidy_table(n_rows, width, n_rows), "y")
            weighted = replace(data, weights=np.random.default_rng(0).lognormal(0, 3, n_rows))
            for rows, (name, settings) in product((data, weighted), FITS):
                if ("loss" if width > 1 else "criterion") not in settings:
                    model = methods.get(name).fit(rows, settings)
                    assert np.isfinite(model.estimate(data.X)).all()
                    leading_columns(model, data)
                    partial_dependence(model, data, [0, 3])
                    contributions(model, rows, data.X[0])
            few_values = untidy_table(n_rows, width, n_rows)[['size 6"', "kind", "flag", "y"]]
            methods.get("forest").fit(Dataset.from_frame(few_values, "y"), SMALL)  # It merges twins.


@pytest.mark.slow
def test_no_kernel_indexes_outside_its_arrays():
    if numba.config.BOUNDSCHECK:
        sweep()
    else:
        # numba reads the setting as it compiles, so this test runs again in a process where no kernel has.
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-m", "slow", __file__]
        subprocess.run(command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, check=True)
