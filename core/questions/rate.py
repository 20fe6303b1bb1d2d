"""How often: events per unit of exposure. The working outcome is each row's rate, weighted by its exposure."""

# ruff: noqa: SIM905  (lists of words read best as text)

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, ndtr, stdtrit

from core import naming, wording
from core.arrays import Ints
from core.data.dataset import Dataset
from core.data.schema import finite_numbers, kind_of
from core.data.screening.flag import words_in
from core.errors import InputError
from core.questions import columns
from core.questions.kind import Choice, Estimate, Offer, Posed, Recast
from core.validation.variance import subset_variances

_SURE = {*"exposure exposures expo holders policyholders pyears pyrs personyears atrisk".split()}
_SURE_PAIRS = {
    *"person-years patient-years policy-years vehicle-years person-days patient-days at-risk".split()
}
_POSSIBLE = {
    *"population pop impressions visitors sessions trials policies insured miles hours service".split()
}
_EVENTS = {
    *"claim claims numclaims nclaims clm accidents incidents deaths cases events crashes injuries failures defects "
    "infections falls crimes complaints clicks conversions".split()
}
_LEAST_GROWTH = 1.5
"""How many times more events the larger half of an exposure must have."""


@dataclass(frozen=True)
class RateEstimate(Estimate):
    step: float = math.nan
    """What one more event would add to the rate, times the dispersion."""
    n_pieces: int = 0
    """The independent rows or units that the dispersion was measured on."""


@dataclass(frozen=True)
class Rate(Recast):
    exposure: str
    scale: int
    """Rates are of so many units of exposure."""
    event_size: float
    """1 for counts. For amounts, such as the cost of claims, the mean of those above zero."""
    overall: float

    kind = "rate"
    menu_label = "How often"
    counts_events = True

    @classmethod
    def offer(cls, frame: pd.DataFrame, target: str) -> Offer | None:
        """For a count beside a column that is named like an exposure. It is the default if both names are sure."""
        names = [name for name in columns.of_kind(frame, "number", target) if _sureness(name)]
        if not names or kind_of(frame[target]) != "number" or _sureness(target):
            return None
        events = frame[target].dropna()
        if (events < 0).any() or (events % 1 > 0).any() or not events.any():
            return None
        is_event = bool(_EVENTS.intersection(words_in(target)))
        for name in sorted(names, key=_sureness, reverse=True):
            if not columns.is_amount(frame[name]):
                continue
            is_sure, sizes = _sureness(name) == 2, frame[name][events.index].astype(float)
            is_large = sizes >= sizes.median() if sizes.median() > sizes.min() else sizes > sizes.min()
            grows = bool(
                events[is_large].astype(float).mean() > _LEAST_GROWTH * events[~is_large].astype(float).mean()
            )
            if is_sure + is_event + grows >= 2:
                sentence = (
                    f"{name} looks like an exposure, so groups are compared by {target} per {name}."
                    if is_sure and is_event
                    else f"{target} may simply grow with {name}. Compare groups by {target} per {name}?"
                )
                return Offer({"kind": cls.kind, "exposure": name}, sentence, is_sure and is_event)
        return None

    @classmethod
    def first_choice(cls, frame: pd.DataFrame, target: str) -> Choice:
        names = [name for name in columns.of_kind(frame, "number", target) if columns.is_amount(frame[name])]
        if not names:
            raise InputError(
                "How often needs an exposure: a column of numbers above zero, such as years insured."
            )
        return {"kind": cls.kind, "exposure": max(names, key=_sureness)}

    @classmethod
    def pose(cls, frame: pd.DataFrame, values: pd.Series, choice: Choice) -> Posed:
        target = str(values.name)
        if kind_of(values) != "number" and values.dtype.kind != "b":
            raise InputError(
                f'How often needs a count of events as the outcome, and "{target}" holds no numbers.'
            )
        events, exposures = finite_numbers(values), columns.amounts(frame, choice, "exposure", target)
        name, sieve = choice["exposure"], columns.Sieve(len(frame))
        sieve.drop(np.isnan(events), f'no "{target}"')
        sieve.drop(np.isnan(exposures), f'no "{name}"')
        sieve.drop_impossible(events < 0, f'a negative "{target}"')
        sieve.drop_impossible(exposures < 0, f'a negative "{name}"')
        sieve.drop((exposures == 0) & (events > 0), f'events but a "{name}" of zero')
        sieve.drop(exposures == 0, f'a "{name}" of zero')
        kept = events[sieve.kept]
        if not kept.any():
            raise InputError(f'"{target}" is 0 in every row: with no events, there is no rate to explain.')
        overall = kept.sum() / exposures[sieve.kept].sum()
        scale = 1 if overall >= 1 else 10 ** min(max(math.ceil(-math.log10(overall)), 2), 12)
        question = cls(
            target, name, scale, float(kept[kept > 0].mean()) if (kept % 1).any() else 1.0, scale * overall
        )
        extra = {"exposure": sieve.applied(exposures)}
        return Posed(question, values, extra, {name: "exposure"}, "regression", sieve.cautions)

    def working(self, data: Dataset) -> Dataset:
        exposures = data.extra["exposure"]
        rates = self.scale * data.y / exposures
        if np.ptp(rates) <= 1e-12 * rates.max():
            raise InputError(f"Every row has the same {self.unit}, so there is nothing to explain.")
        return data.recast(self, self.unit, rates, exposures)

    def estimate(self, data: Dataset, rows: Ints) -> RateEstimate:
        """Total events over total exposure. The variance is the sandwich, and at least Poisson's."""
        w, rate = data.w[rows], data.mean(data.y, rows)
        (sandwich,), (n_pieces,) = subset_variances(data, rows, np.zeros_like(rows), data.y[rows] - rate, 1)
        poisson = (
            self.scale * self.event_size * w**2 @ (1 / (data.cases[rows] * data.extra["exposure"][rows]))
        )
        observed = sandwich * n_pieces / (n_pieces - 1) / rate if rate and n_pieces > 1 else 0
        step = float(max(observed, poisson) / w.sum() ** 2)
        error = math.sqrt(step * (rate or step))
        return RateEstimate(rate, error, wording.shorten(self.per, 22), step=step, n_pieces=int(n_pieces))

    def interval(self, estimate: Estimate, below: float, above: float) -> tuple[float, float]:
        """Garwood's exact Poisson interval for the effective number of events, with Student's reach."""
        if not isinstance(estimate, RateEstimate):
            return math.nan, math.nan
        n_events = estimate.value / estimate.step
        tails = ndtr(-np.minimum(stdtrit(max(estimate.n_pieces - 1, 3), ndtr([below, above])), 7))
        low = gammaincinv(n_events, tails[0]) if n_events else 0
        return float(estimate.step * low), float(estimate.step * gammaincinv(n_events + 1, 1 - tails[1]))

    @property
    def typical(self) -> float:
        return self.overall

    @property
    def per(self) -> str:
        return f"per {f'{self.scale:,}' if self.scale > 1 else 'unit of'} {self.exposure}"

    @property
    def unit(self) -> str:
        """ "Claims per 100 Holders"."""
        return f"{self.name} {self.per}"

    @property
    def named_unit(self) -> str:
        """`unit`, under the names in force."""
        return (
            f"{naming.column(self.name)} {self.per.removesuffix(self.exposure)}{naming.column(self.exposure)}"
        )

    @property
    def title(self) -> str:
        return f"What drives {self.named_unit}?"

    @property
    def measure(self) -> str:
        return f"rate of {self.named_unit}"

    def statement(self, figure: float) -> str:
        return f"There are {self.show(figure)} {self.named_unit}"

    def box_title(self, figure: float) -> str:
        return f"{self.show(figure)} {wording.shorten(naming.column(self.name), 12)}"


def _sureness(name: str) -> int:
    """2 for a name that means an exposure, 1 for one that may, and else 0."""
    words = words_in(name)
    if (words and words[-1] in _SURE) or words[:1] == ["exposure"] or "-".join(words[-2:]) in _SURE_PAIRS:
        return 0 if "log" in words else 2
    return int(bool(words) and words[-1] in _POSSIBLE and len(words) <= 2)
