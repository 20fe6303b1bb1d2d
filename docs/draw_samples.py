"""Draws the gallery's pictures from the samples' own rows: `python -m docs.draw_samples`."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.samples import sample_bytes
from views.charts import palette

FOLDER = Path(__file__).parents[1] / "assets" / "gallery"

_WIDTH, _HEIGHT, _MARGIN = 84, 64, 5
_MOST_DOTS = 260

Marks = Iterator[str]


def _scaled(values: pd.Series, start: float, stop: float) -> pd.Series:
    return start + (stop - start) * (values - values.min()) / (values.max() - values.min())


def _dots(frame: pd.DataFrame, across: str, up: str, high: str = "") -> Marks:
    """Coloured by the class in the last column, or by the test `high`."""
    frame = frame.dropna(subset=[across, up, frame.columns[-1]])
    frame = frame.iloc[:: -(-len(frame) // _MOST_DOTS)]
    kinds = pd.factorize(frame.eval(high) if high else frame.iloc[:, -1], sort=True)[0]
    x, y = _scaled(frame[across], _MARGIN, _WIDTH - _MARGIN), _scaled(frame[up], _HEIGHT - _MARGIN, _MARGIN)
    for kind in sorted(set(kinds)):
        path = "".join(f"M{a:.1f} {b:.1f}h0" for a, b in zip(x[kinds == kind], y[kinds == kind], strict=True))
        yield f'<path d="{path}" stroke="{palette.series(kind)}" stroke-width="3" stroke-linecap="round" opacity=".8"/>'


def _bars(figures: pd.Series, is_high: pd.Series | None = None) -> Marks:
    """Orange above their mean, or where `is_high`."""
    step = (_WIDTH - 2 * _MARGIN) / len(figures)
    is_high = figures > figures.mean() if is_high is None else is_high
    for place, (share, high) in enumerate(zip(figures / figures.max(), is_high, strict=True)):
        height = share * (_HEIGHT - 2 * _MARGIN)
        yield (
            f'<rect x="{_MARGIN + place * step + 1:.1f}" y="{_HEIGHT - _MARGIN - height:.1f}" width="{step - 2:.1f}" '
            f'height="{height:.1f}" rx="1.5" fill="{palette.HIGH if high else palette.LOW}"/>'
        )


def _churn(frame: pd.DataFrame) -> Marks:
    return _bars((frame["Churn"] == "yes").groupby(frame["Service calls"].clip(upper=6)).mean())


def _coupons(frame: pd.DataFrame) -> Marks:
    bands = pd.qcut(frame["Days since last order"], 4)
    rates = (frame["Bought"] == "yes").groupby([bands, frame["Group"]]).mean()
    return _bars(rates, rates.reset_index()["Group"] == "Coupon")


def _claims(frame: pd.DataFrame) -> Marks:
    totals = frame.groupby(pd.cut(frame["Driver's age"], 7))[["Claims", "Policy years"]].sum()
    return _bars(totals["Claims"] / totals["Policy years"])


def _subscribers(frame: pd.DataFrame) -> Marks:
    """Each plan's Kaplan-Meier curve."""
    months = np.arange(1, 25)
    for colour, (_, rows) in zip((palette.HIGH, palette.LOW), frame.groupby("Plan"), strict=True):
        watched = rows["Months"].to_numpy()[:, None]
        left = (watched == months) & (rows["Cancelled"] == "yes").to_numpy()[:, None]
        staying = np.cumprod(1 - left.sum(axis=0) / (watched >= months).sum(axis=0))
        x = _MARGIN + (_WIDTH - 2 * _MARGIN) * months / months[-1]
        y = _MARGIN + (_HEIGHT - 2 * _MARGIN) * (1 - staying) / 0.7
        steps = "".join(f"H{a:.1f}V{b:.1f}" for a, b in zip(x, y, strict=True))
        yield f'<path d="M{_MARGIN} {_MARGIN}{steps}" stroke="{colour}" stroke-width="2" fill="none"/>'


def _spheres(frame: pd.DataFrame) -> Marks:
    """Seen along one axis, with each row at its true distance from the centre."""
    stretch = np.linalg.norm(frame.iloc[:, :-1], axis=1) / np.hypot(frame["X1"], frame["X2"])
    return _dots(frame.assign(X1=frame["X1"] * stretch, X2=frame["X2"] * stretch), "X1", "X2")


_PICTURES: dict[str, Callable[[pd.DataFrame], Marks]] = {
    "churn": _churn,
    "penguins": partial(_dots, across="Flipper length (mm)", up="Bill length (mm)"),
    "homes": partial(_dots, across="Square feet", up="Price", high="Price > Price.mean()"),
    "concrete": lambda frame: _dots(
        frame.rename(columns={"Strength (MPa)": "y"}), "Cement", "y", "y > y.mean()"
    ),
    "health": partial(_dots, across="Age", up="Blood pressure"),
    "coupons": _coupons,
    "claims": _claims,
    "subscribers": _subscribers,
    "sine": partial(_dots, across="x", up="y", high="y > y.mean()"),
    "moons": partial(_dots, across="X1", up="X2"),
    "xor": partial(_dots, across="X1", up="X2"),
    "diagonal": partial(_dots, across="X1", up="X2"),
    "bump": partial(_dots, across="X1", up="X2", high="Y > Y.quantile(0.88)"),
    "lines": partial(_dots, across="x", up="y", high="y > y.mean()"),
    "spheres": _spheres,
}


def picture(name: str) -> str:
    marks = "".join(_PICTURES[name](pd.read_csv(io.BytesIO(sample_bytes(name)))))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}">{marks}</svg>\n'


if __name__ == "__main__":
    for name in _PICTURES:
        (FOLDER / f"{name}.svg").write_text(picture(name), "utf-8")
