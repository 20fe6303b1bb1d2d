"""Tables whose rows are not independent cases. `effect` ties the outcome `y` to the column `a`."""

import numpy as np
import pandas as pd


def visits(seed, effect=0.0, n_patients=120, n_visits=4):
    rng = np.random.default_rng(seed)
    patients = pd.DataFrame(
        {
            "patient_id": np.arange(n_patients) + 1000,
            "age": rng.integers(20, 80, n_patients),
            "height": rng.normal(170, 10, n_patients).round(),
            "postcode": [f"AB{code}" for code in rng.integers(0, 100, n_patients)],
            "a": rng.normal(size=n_patients).round(1),
        }
    )
    patients["y"] = np.where(rng.logistic(size=n_patients) < effect * patients["a"], "yes", "no")
    frame = patients.loc[patients.index.repeat(n_visits)].reset_index(drop=True)
    return frame.assign(pressure=rng.normal(120, 10, len(frame)).round())


def walks(seed, effect=0.0, n_days=300):
    steps = np.random.default_rng(seed).normal(size=(n_days, 4))
    frame = pd.DataFrame(steps.cumsum(axis=0), columns=["a", "b", "c", "y"])
    return frame.assign(y=frame["y"] + effect * frame["a"], date=pd.date_range("2020", periods=n_days))


def shops(seed, effect=0.0, n_shops=30, n_days=40):
    """Each shop wanders, all share a wandering economy, and the price of oil has nothing to do with it."""
    rng = np.random.default_rng(seed)
    a, own = rng.normal(size=(2, n_shops, n_days)).cumsum(axis=2).reshape(2, -1)
    oil, economy = np.tile(rng.normal(size=(2, n_days)).cumsum(axis=1), n_shops)
    names, days = (
        np.repeat([f"s{shop}" for shop in range(n_shops)], n_days),
        pd.date_range("2020", periods=n_days),
    )
    return pd.DataFrame(
        {"branch": names, "date": np.tile(days, n_shops), "oil": oil, "a": a, "y": own + economy + effect * a}
    )
