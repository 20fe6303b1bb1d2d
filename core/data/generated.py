"""Small tables with a known pattern, each made to show one idea. The outcome is the last column.

They draw from numpy's legacy generator, whose stream is fixed for good, so published figures stay true.
"""

import numpy as np
import pandas as pd
from numpy.random import RandomState

from core.arrays import Floats, Mask


def sine(n_rows: int = 200, seed: int = 42) -> pd.DataFrame:
    rng = RandomState(seed)
    x = rng.uniform(0, 10, n_rows)
    return pd.DataFrame({"x": x, "y": np.sin(x) + rng.normal(0, 0.3, n_rows)})


def four_lines(seed: int = 42) -> pd.DataFrame:
    rng = RandomState(seed)
    x = rng.uniform(-4, 4, 600)
    y = np.select([x < -2, x < 0, x < 2], [-2 * x - 4, 0.5 * x + 1, -x + 2.5], 1.5 * x - 1.5)
    return pd.DataFrame({"x": x, "y": y + rng.normal(0, 0.4, 600)})


def bump() -> pd.DataFrame:
    rng = RandomState(42)
    first, second = rng.uniform(0, 1, (2, 1000))
    inside = (first >= 0.30) & (first <= 0.55) & (second >= 0.60) & (second <= 0.85)
    return pd.DataFrame({"X1": first, "X2": second, "Y": rng.normal(0, 0.3, 1000) + 3 * inside})


def spheres(n_rows: int = 2000, seed: int = 42) -> pd.DataFrame:
    x = RandomState(seed).normal(size=(n_rows, 10))
    return _classes(x, (x**2).sum(axis=1) > 9.34, "outside", "inside")


def xor(n_rows: int = 400, seed: int = 42) -> pd.DataFrame:
    x = RandomState(seed).uniform(-1, 1, (n_rows, 2))
    return _classes(x, (x[:, 0] > 0) != (x[:, 1] > 0), "signs differ", "signs agree")


def diagonal(n_rows: int = 500, seed: int = 42) -> pd.DataFrame:
    x = RandomState(seed).uniform(0, 1, (n_rows, 2))
    return _classes(x, x[:, 1] > x[:, 0], "above", "below")


def moons(n_rows: int = 400, seed: int = 42) -> pd.DataFrame:
    rng = RandomState(seed)
    angle, lower = rng.uniform(0, np.pi, n_rows), rng.rand(n_rows) < 0.5
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    x = np.where(lower[:, None], np.array([1, 0.5]) - arc, arc) + rng.normal(0, 0.22, (n_rows, 2))
    return _classes(x, lower, "lower", "upper")


def health_risk(seed: int = 42) -> pd.DataFrame:
    rng = RandomState(seed)
    exercises, smokes = rng.rand(180) < 0.55, rng.rand(180) < 0.35
    age, pressure = rng.normal(50, 12, 180).round(), rng.normal(130, 15, 180).round()
    risk = 1.2 * ~exercises + 1.5 * smokes + 0.04 * (age - 50) + 0.03 * (pressure - 130)
    return pd.DataFrame(
        {
            "Exercise": np.where(exercises, "yes", "no"),
            "Smoking": np.where(smokes, "yes", "no"),
            "Age": age,
            "Blood pressure": pressure,
            "At risk": np.where(risk + rng.normal(0, 0.5, 180) > 1.2, "yes", "no"),
        }
    )


def coupon_test(n_rows: int = 12_000, seed: int = 42) -> pd.DataFrame:
    """A coupon, sent at random, wins back lapsed customers and puts off recent members."""
    rng = RandomState(seed)
    days, is_member = rng.exponential(80, n_rows).round(), rng.rand(n_rows) < 0.35
    orders, is_sent = 1 + rng.poisson(2 + 3 * is_member), rng.rand(n_rows) < 0.5
    effect = np.select([days > 90, is_member], [0.16, -0.12], 0.02)
    chance = 0.08 + 0.02 * orders + 0.14 * np.exp(-days / 60) + effect * is_sent
    return pd.DataFrame(
        {
            "Group": np.where(is_sent, "Coupon", "Control"),
            "Days since last order": days,
            "Member": np.where(is_member, "yes", "no"),
            "Past orders": orders,
            "Device": rng.choice(["Phone", "Laptop", "Tablet"], n_rows, p=[0.55, 0.35, 0.1]),
            "Age": rng.randint(18, 76, n_rows),
            "Bought": np.where(rng.rand(n_rows) < chance, "yes", "no"),
        }
    )


def claims(n_rows: int = 6000, seed: int = 42) -> pd.DataFrame:
    """Young drivers and city cars claim more often. Policies sold online only run for less time."""
    rng = RandomState(seed)
    age, area = rng.randint(18, 80, n_rows), rng.choice(["city", "town", "country"], n_rows)
    power, sold = rng.choice([60, 90, 120, 180], n_rows), rng.choice(["online", "broker"], n_rows)
    years = (rng.uniform(0.2, 2, n_rows) * np.where(sold == "online", 1, 3)).round(2)
    rate = 0.07 * np.where(age <= 25, np.where(power >= 120, 5, 2.2), 1) * np.where(area == "city", 1.8, 1)
    columns = {"Driver's age": age, "Area": area, "Horsepower": power, "Sold": sold, "Policy years": years}
    return pd.DataFrame(columns | {"Claims": rng.poisson(rate * years * rng.gamma(3, 1 / 3, n_rows))})


def subscribers(n_rows: int = 3000, seed: int = 42) -> pd.DataFrame:
    """Monthly plans and poor starts cancel sooner. The app is only newer, so its users were watched for less time."""
    rng = RandomState(seed)
    plan, joined = rng.choice(["monthly", "yearly"], n_rows), rng.choice(["app", "website"], n_rows)
    visits, age = rng.poisson(rng.gamma(3, 2, n_rows)), rng.randint(18, 75, n_rows)
    risk = np.where(plan == "monthly", 2.5, 1) * np.where(visits <= 3, 2.2, 1)
    stay = 60 * (rng.exponential(size=n_rows) / risk) ** 0.9
    watched = rng.randint(2, np.where(joined == "app", 25, 61))
    columns = {"Plan": plan, "Joined through": joined, "First week's visits": visits, "Age": age}
    months, cancelled = np.ceil(np.minimum(stay, watched)).astype(int), np.where(stay <= watched, "yes", "no")
    return pd.DataFrame(columns | {"Months": months, "Cancelled": cancelled})


def _classes(x: Floats, first: Mask, first_name: str, second_name: str) -> pd.DataFrame:
    frame = pd.DataFrame(x, columns=[f"X{j + 1}" for j in range(x.shape[1])])
    return frame.assign(Class=np.where(first, first_name, second_name))
