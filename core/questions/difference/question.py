"""What makes the difference: the question that compares two arms or periods."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core import wording
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Column, kind_of
from core.data.screening.flag import words_in
from core.errors import InputError
from core.questions.difference import sides as choosing
from core.questions.difference.balance import gives_side_away, unbalanced_columns
from core.questions.difference.gap import SIDE, Gap, Ranged
from core.questions.difference.r_learner import pseudo_outcome
from core.questions.difference.sides import Sides
from core.questions.kind import Choice, Estimate, Offer, Posed, Recast
from core.validation import metrics
from core.validation.metrics import Score

LEAST_A_SIDE = 10
_LEAST_UNITS = 3
_LEAST_A_LEAF = 15
"""The rows of the smaller side that a leaf of the opening tree should expect."""
_LEAST_OVERLAP = 0.2
_MOST_SCREENED = 20_000


@dataclass(frozen=True)
class Difference(Recast):
    sides: Sides
    raw: Outcome | None = None
    """The outcome itself. This and the rest are set by `working`."""
    unbalanced: tuple[str, ...] = ()
    """The columns in which the sides are not alike, the strongest first."""
    overlap: float = 1.0
    least_rows: int = 1
    is_lower: bool = False
    """Whether the second side is surely the lower overall."""
    decimals: int = 1
    """Of every figure, so that two sides and their difference can be checked by eye."""

    kind = choosing.KIND
    menu_label = "A against B"
    figure_title = "Difference"
    shows_chance_splits = False
    noisiness = 10

    @classmethod
    def offer(cls, frame: pd.DataFrame, target: str) -> Offer | None:
        if (column := choosing.likely_column(frame, target)) is None:
            return None
        try:
            sides, side = choosing.sides_of(frame, choosing.choice_for(frame[column]))
        except InputError:
            return None
        if min((side == 0).sum(), (side == 1).sum()) < 2:
            return None
        first, second = sides.names
        if sides.are_periods:
            return Offer(
                sides.choice,
                f"{column} holds two periods. Ask how {target} changed, {second} against {first}?",
            )
        return Offer(
            sides.choice,
            f"{column} looks like the arms of a test. Ask how {target} differs, {second} against {first}?",
        )

    @classmethod
    def first_choice(cls, frame: pd.DataFrame, target: str) -> Choice:
        if not (names := choosing.comparable(frame, target)):
            raise InputError("To compare two sides, the table needs a date, or a column with a few values.")
        column = choosing.likely_column(frame, target) or min(names, key=lambda name: frame[name].nunique())
        return choosing.choice_for(frame[column])

    @classmethod
    def pose(cls, frame: pd.DataFrame, values: pd.Series, choice: Choice) -> Posed:
        name = str(values.name)
        sides, side = choosing.sides_of(frame, choice)
        if sides.column == name:
            raise InputError(f'"{name}" is the outcome, so it cannot also give the two sides.')
        is_sided = ~np.isnan(side)
        cautions = []
        if n_others := (~is_sided).sum():
            cautions.append(f"Left out for being on neither side: {wording.count(n_others, 'row')}.")
        if n_unknown := (is_sided & values.isna()).sum():
            cautions.append(f'Left out for having no "{name}": {wording.count(n_unknown, "row")}.')
        set_aside = dict.fromkeys(_giving_side_away(frame.drop(columns=name), side), "tells the sides apart")
        if sides.are_periods:
            # The 13th of one month has nothing to do with the 13th of the next, however far apart they come out.
            others = frame.drop(columns=[name, sides.column])
            days = [str(column) for column, cells in others.items() if _is_day_of_month(cells)]
            set_aside = dict.fromkeys(days, "day of the month") | set_aside
        # A rating from 1 to 5 is compared by its average.
        task = "regression" if kind_of(values) == "number" and values.nunique() > 2 else None
        return Posed(
            cls(name, sides), values, {SIDE: side}, {sides.column: "compared"}, task, cautions, set_aside
        )

    def working(self, data: Dataset) -> Dataset:
        plain = _as_plain(data, data.outcome.is_class, data.interest, data.weights)
        overall = Gap.of(plain)
        sides = overall.sides
        for name, side in zip(self.sides.names, sides, strict=True):
            if side.n_rows < LEAST_A_SIDE:
                raise InputError(
                    f'"{name}" has {wording.count(side.n_rows, "row")} with an outcome, which is too few to '
                    f"compare. Each side needs at least {LEAST_A_SIDE}."
                )
            if side.n_independent < _LEAST_UNITS:
                raise InputError(
                    f'The rows of "{name}" come from {wording.count(side.n_independent, "unit")}, which is too few '
                    f"to compare. Each side needs at least {_LEAST_UNITS}."
                )
        unbalanced = unbalanced_columns(plain)
        pseudo = pseudo_outcome(plain, unbalanced)
        least = min(math.ceil(_LEAST_A_LEAF * len(data) / min(side.n_rows for side in sides)), len(data) // 3)
        names = tuple(data.schema[column].name for column in unbalanced)
        is_share = data.outcome.is_class
        size = max(abs(side.mean) for side in sides)
        finest = max(abs(overall.value) / 100, np.ptp(plain.y) / 1e6)
        resolution = (
            100 * max(overall.error, finest) if is_share else max(min(overall.error, size / 100), finest)
        )
        known = replace(
            self,
            raw=data.outcome,
            unbalanced=names,
            overlap=pseudo.overlap,
            least_rows=least,
            is_lower=overall.ranged.high < 0,
            decimals=max(-math.floor(math.log10(resolution)), int(is_share)),
        )
        return data.recast(known, f"{self.noun} in {self.name}", pseudo.values, pseudo.precisions)

    @property
    def is_share(self) -> bool:
        return self.raw is not None and self.raw.is_class

    @property
    def is_experiment(self) -> bool:
        """Whether the sides are arms that are alike, so that their difference may be an effect."""
        return not (self.sides.are_periods or self.unbalanced)

    @property
    def noun(self) -> str:
        return "change" if self.sides.are_periods else "difference"

    @property
    def level(self) -> str:
        """What one side's figure is called."""
        return (self.raw or Outcome(self.name, "regression")).question.measure

    @property
    def measure(self) -> str:
        return f"{self.noun} in the {self.level}"

    @property
    def least_leaf_rows(self) -> int:
        return self.least_rows

    @property
    def leaning(self) -> int:
        return -1 if self.is_lower else 1

    @property
    def detail_title(self) -> str:
        return " → ".join(self.sides.names)

    def statement(self, figure: float) -> str:
        return f"The {self.noun} in {self.name} is {self.show(figure)}"

    def show(self, figure: float) -> str:
        return "one side only" if math.isnan(figure) else self.signed(figure) + " points" * self.is_share

    def show_prediction(self, value: float) -> str:
        return self.show(value)

    def signed(self, figure: float) -> str:
        """Without the unit."""
        digits = self._digits(abs(figure))
        return digits if digits == self._digits(0) else f"{'−' if figure < 0 else '+'}{digits}"

    def gap(self, size: float) -> str:
        return self._digits(size) + " points" * self.is_share

    def show_level(self, mean: float) -> str:
        """One side's figure."""
        return "none" if math.isnan(mean) else self._digits(mean).replace("-", "−") + "%" * self.is_share

    def _digits(self, value: float) -> str:
        return f"{(100 if self.is_share else 1) * value:z,.{self.decimals}f}"

    def plain(self, data: Dataset) -> Dataset:
        """Working rows, with the raw outcome and the weights that roles gave."""
        return _as_plain(data, self.is_share, data.extra["raw"], data.extra["weight"])

    def estimate(self, data: Dataset, rows: Ints) -> Gap:
        found = Gap.of(self.plain(data), rows)
        return replace(found, detail=" → ".join(self.show_level(side.mean) for side in found.sides))

    def interval(self, estimate: Estimate, below: float, above: float) -> tuple[float, float]:
        return estimate.interval(below, above) if isinstance(estimate, Gap) else (math.nan, math.nan)

    def adjusted(self, data: Dataset) -> Ranged | None:
        """The difference among rows that are alike. None if the sides are alike anyway, or too unlike to tell."""
        if not self.unbalanced or self.overlap < _LEAST_OVERLAP:
            return None
        return Ranged(data.mean(data.y), *metrics.mean_interval(data.y, data))

    def scores(self, data: Dataset, estimates: Floats, guesses: Floats) -> list[Score]:
        losses, guess_losses = (
            metrics.row_losses(data.outcome, data.y, each) for each in (estimates, guesses)
        )
        words = (
            f"How much error the model removes from assuming the same {self.noun} everywhere (R-loss). No row is "
            "seen on both sides, so most of that error is noise, and even a useful model scores a few percent."
        )
        return [replace(metrics.explained(losses, guess_losses, data), label="Error removed", help=words)]


def _as_plain(data: Dataset, is_share: bool, y: Floats, weights: Floats | None) -> Dataset:
    outcome = Outcome("raw", "classification", (0, 1), 1) if is_share else Outcome("raw", "regression")
    return replace(data, outcome=outcome, y=y, weights=weights)


def _is_day_of_month(values: pd.Series) -> bool:
    is_named = "".join(words_in(str(values.name))) in ("day", "dayofmonth", "dom", "mday")
    return is_named and kind_of(values) == "number" and bool(values.min() >= 1 and 7 < values.max() <= 31)


def _giving_side_away(frame: pd.DataFrame, side: Floats) -> list[str]:
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(side)))[:_MOST_SCREENED]
    treated, found = side[rows] > 0, []
    if min(treated.sum(), (~treated).sum()) >= LEAST_A_SIDE:
        for name, values in frame.take(rows).items():
            column, encoded = Column.learn(str(name), 0, values)
            found += [str(name)] * gives_side_away(encoded, column.is_category, treated)
    return found
