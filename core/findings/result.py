"""All the findings on a study. Each is worked out when first asked for, so that a page can show them in turn."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.special import ndtri

from core.analysis.fit import Fit
from core.analysis.study import Study
from core.explain.importance import cross_importance
from core.findings.cautions import Caution, cautions
from core.findings.directions import Direction, direction
from core.findings.drivers import Driver, ranked_drivers
from core.findings.evidence import LEVEL_ALONE
from core.findings.tested_tree import TestedGrower
from core.findings.timeline import Timeline, timeline
from core.methods.cart import TreeModel
from core.methods.cart.opening import untested_tree
from core.methods.cart.stability import Stability, split_stability
from core.runtime.threads import Progress
from core.tree.inspect.segments import Segments
from core.validation.metrics import Evaluation
from core.validation.skew import is_skewed
from core.validation.variance import effective_rows, variance_of_total

Value = TypeVar("Value")

ONE_TREE, MANY_TREES = "One tree", "Many trees"
MOST_DIRECTIONS = 4
_MOST_BOOSTED_CELLS = 4_000_000
_POWER = 0.8
_NEAR = 0.5
_SHUFFLED_CELLS = 30_000
"""Few will do, since only a large rise counts."""
_LEAST_RISE = 0.05
"""Of guessing's error: what shuffling a column must surely cost, if no test has named it."""


class NearMiss(NamedTuple):
    direction: Direction
    p_value: float
    """Corrected for the number of columns."""


@dataclass(frozen=True, eq=False)
class Findings:
    tree_fit: Fit
    boosting_fit: Fit
    """Only its cross-fitting is used."""
    asks_medians: bool = False

    @property
    def study(self) -> Study:
        return self.tree_fit.study

    @cached_property
    def drivers(self) -> list[Driver]:
        """The columns that matter beyond chance, the strongest first."""
        evidence = self.study.evidence
        tested = self._kept((self.study.key, "drivers"), lambda _: ranked_drivers(evidence))
        named = {column for each in tested for column in (each.column, *each.twins)}
        return tested + [each for each in self._drivers_of_many_trees() if each.column not in named]

    @property
    def has_pattern(self) -> bool:
        return self.has_opening_splits or bool(self.drivers)

    @property
    def has_opening_splits(self) -> bool:
        """A quick, sufficient sign of a pattern: the opening tree splits only on drivers."""
        return self.tree_fit.is_opening and len(self.tree_fit.model.tree) > 1

    @cached_property
    def tree(self) -> TreeModel:
        """The user's tree, or the opening one. In place of a bare opening one, the best splits that there are."""
        if self.has_opening_splits or not self.tree_fit.is_opening:
            return self.tree_fit.model
        evidence, columns = self.study.evidence, [driver.column.index for driver in self.drivers]
        if not (columns or self.study.outcome.question.shows_chance_splits):
            return self.tree_fit.model
        return self._kept(
            (self.study.key, "untested tree", columns), lambda _: untested_tree(evidence, columns)
        )

    @cached_property
    def is_skewed(self) -> bool:
        return self._kept((self.study.key, "skewed"), lambda _: is_skewed(self.study.data))

    @cached_property
    def segments(self) -> Segments:
        """The tree's groups. They give medians if asked, or if far values hide the pattern from the means."""
        means = self._segments(medians=False)
        hidden = len(means.tree) > 1 and means.standout() is None
        return self._segments(medians=True) if self.is_skewed and (self.asks_medians or hidden) else means

    @cached_property
    def directions(self) -> list[Direction]:
        """For the leading drivers. One that says something of its own comes before one that repeats another."""
        leading = sorted(
            self.drivers[: 2 * MOST_DIRECTIONS], key=lambda driver: bool(driver.accounted_for_by)
        )
        shown: list[Direction] = []
        for driver in leading:
            is_told = driver.partner and any(each.driver.partner == driver.column for each in shown)
            found = self.direction_of(driver) if len(shown) < MOST_DIRECTIONS and not is_told else None
            # A column that shows only beside others has flat bars, which need the adjusted gap to say anything.
            if found and (driver.alone or driver.partner or found.adjusted):
                shown.append(found)
        return sorted(shown, key=lambda each: self.drivers.index(each.driver))

    def direction_of(self, driver: Driver) -> Direction | None:
        above = [each.column for each in self.drivers[: self.drivers.index(driver)] if each.alone]
        grower, medians = self._grower, self.segments.medians
        key = (self.study.key, "direction", driver.column.index, medians)
        return self._kept(key, lambda _: direction(grower, driver, above, medians))

    @cached_property
    def near_miss(self) -> NearMiss | None:
        """Without a pattern, the column that comes closest. None if chance would usually come closer."""
        if self.has_pattern:
            return None
        grower = self._grower

        def work(_: Progress) -> NearMiss | None:
            tests = zip(grower.evidence.associations, self.study.schema, strict=True)
            test, column = min(tests, key=lambda each: (each[0].p_value, -each[0].strength))
            found = test.p_value < _NEAR and direction(grower, Driver(column, test.strength, 0.0), [], False)
            return NearMiss(found, test.p_value) if found else None

        return self._kept((self.study.key, "near miss"), work)

    @cached_property
    def timeline(self) -> Timeline | None:
        study = self.study
        return self._kept((study.key, "timeline"), lambda _: timeline(study)) if study.roles.time else None

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """By the models' names. On a very large table, boosting is judged on a sample."""
        boosting, data = self.boosting_fit, self.study.data
        most = max(_MOST_BOOSTED_CELLS // (len(data.schema) * max(data.outcome.width - 1, 1)), 20_000)
        if len(data) > most:
            boosting = replace(
                boosting,
                study=self._kept((self.study.key, "sample", most), lambda _: self.study.sample(most)),
            )
        return {ONE_TREE: self.tree_fit, MANY_TREES: boosting}

    @property
    def evaluations(self) -> dict[str, Evaluation]:
        return {name: fit.evaluation for name, fit in self.fits.items()}

    @property
    def judged_by(self) -> str:
        """The name of the model whose score is given: many trees, unless only the one tree beats guessing.

        It is not the one that scores best: that choice would make its score flatter.
        """
        beats = {name: each.beats_guessing for name, each in self.evaluations.items()}
        return ONE_TREE if beats[ONE_TREE] and not beats[MANY_TREES] else MANY_TREES

    @property
    def detectable_gap(self) -> float:
        """The difference between two halves of the rows that the tests would find four times in five."""
        data = self.study.data
        n_tests = len(data.schema) * (1 if data.outcome.is_class else 2)
        bar = ndtri(_POWER) - ndtri(LEVEL_ALONE / (2 * n_tests))
        if (
            data.outcome.recast
        ):  # A light row's working outcome varies more, which Kish's size does not allow for.
            return float(2 * bar * variance_of_total(data, data.y - data.mean(data.y)) ** 0.5 / data.w.sum())
        return float(
            2
            * bar
            * np.sqrt(data.mean((data.interest - data.mean(data.interest)) ** 2) / effective_rows(data))
        )

    @cached_property
    def cautions(self) -> list[Caution]:
        fit, model, returns = self.tree_fit, self.tree, None
        if self.has_pattern and len(model.tree) > 1 and not fit.edited:

            def work(progress: Progress) -> list[Stability]:
                data = (
                    replace(self.study.data, y=self.study.evidence.y) if fit.is_opening else self.study.data
                )
                return split_stability(model, data, progress, most_splits=1)

            splits = self._kept((fit.key, "first split's stability"), work)
            returns = max(splits[0].same_column, splits[0].rival_share) if splits else None
        return cautions(self.study, returns, fit.may_flatter or self.boosting_fit.may_flatter)

    @cached_property
    def _grower(self) -> TestedGrower:
        return TestedGrower(self.study.evidence)

    def _segments(self, medians: bool) -> Segments:
        tree, plan = self.tree.tree, self.study.plan
        key = (self.tree_fit.key, "findings' segments", len(tree), medians)
        return self._kept(key, lambda _: Segments.of(tree, plan.data, plan.held_out, medians))

    def _drivers_of_many_trees(self) -> list[Driver]:
        """A pattern that needs three or more columns at once shows only in out-of-fold predictions."""
        fit = self.fits[MANY_TREES]
        if not fit.evaluation.surely_beats_guessing:
            return []
        cross = fit.cross
        found = self._kept(
            (fit.key, "drivers"), lambda progress: cross_importance(cross, 0, progress, _SHUFFLED_CELLS)
        )
        return [Driver(each.column, 0.0, each.rise) for each in found.reliable if each.low > _LEAST_RISE]

    def _kept(self, key: tuple[Any, ...], work: Callable[[Progress], Value], label: str = "Working") -> Value:
        return self.tree_fit.cache(key, work, label)
