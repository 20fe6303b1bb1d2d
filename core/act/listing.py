"""A plan as a table: each row with its rank, prediction, expected value and reasons."""

from typing import Any

import numpy as np
import pandas as pd

from core import naming, wording
from core.act import reasons, stakes
from core.act.candidates import numbers_in, priced_by
from core.act.decision import Decision
from core.act.plan import ActionPlan
from core.act.reasons import Factor
from core.arrays import Floats, Ints
from core.data.outcome import Outcome
from core.data.schema import Column
from core.explain.tree_sum import TreeSum
from core.questions.difference.question import Difference
from core.questions.survival import Survival
from core.runtime.threads import Progress

RANK, ACT, CASES, VALUE, DECISION = "Rank", "Act", "Cases to act on", "Expected value", "Cheapest decision"


def prediction_title(outcome: Outcome) -> str:
    question = outcome.recast
    if isinstance(question, Survival):
        return f"Chance of {question.event} {question.by}"
    if isinstance(question, Difference):
        return f"Uplift in {question.raw.subject if question.raw else question.name}"
    if not outcome.is_class:
        return f"Predicted {naming.column(outcome.name)}"
    noun = naming.current().outcomes.get(outcome.subject)
    return f"Chance of {wording.singular(noun) if noun else outcome.subject}"


class Listing:
    """Make it on the page's thread. After that it asks no cache, so a download may call it from any."""

    def __init__(self, plan: ActionPlan) -> None:
        self._plan, self._explainer = plan, _explainer(plan)
        self._title = prediction_title(plan.study.outcome)

    @property
    def figures(self) -> list[str]:
        """The names of the table's columns for the prediction and the expected value."""
        names = self._title, VALUE
        return [_unused(name, self._plan.candidates.cells) for name in names]

    def table(
        self, everyone: bool = False, most: int | None = None, all_columns: bool = True
    ) -> pd.DataFrame:
        """The rows to act on, or all candidates, the best first, with their table's index.

        The ids come first, then what the plan adds, then the table's other columns.
        """
        plan, study, cells = self._plan, self._plan.study, self._plan.candidates.cells
        rows = plan.order[(plan.sizes if everyone else plan.acted)[plan.order] > 0][:most]
        added: dict[str, Any] = {RANK: np.arange(1, len(rows) + 1)}
        if everyone:
            added[ACT] = np.where(plan.acted[rows] > 0, "yes", "no")
        if study.roles.count:
            added[CASES] = plan.acted[rows].astype(np.int64)
        added[self._title] = plan.predictions[rows]
        added[VALUE] = (plan.values * np.where(plan.acted > 0, plan.acted, plan.sizes))[rows]
        if plan.terms.costs is not None and study.outcome.is_class:
            cheapest = Decision(costs=plan.terms.costs).applied(study.outcome)
            added[DECISION] = cheapest.decode(plan.candidates.estimates[rows])
        if self._explainer:
            trees, spread = self._explainer
            worded = reasons.reasons(_factors(plan, trees, rows), spread)
            added |= {f"Reason {place}": each for place, each in enumerate(worded, 1)}
        shown = cells.take(rows)
        flagged = [flag.column for flag in study.flags if flag.kind == "identifier"]
        named = dict.fromkeys([*flagged, *study.roles.unit[:1], study.roles.time])
        ids = [name for name in named if name in shown]
        rest = shown if all_columns else priced_by(study, plan.terms.value)
        others = [name for name in rest if name in shown and name not in ids]
        if not ids:
            added = {"Row": plan.candidates.numbers[rows], **added}
        own = pd.DataFrame({_unused(name, cells): values for name, values in added.items()}, shown.index)
        return pd.concat([shown[ids], own, shown[others]], axis=1)


def _factors(plan: ActionPlan, trees: TreeSum, rows: Ints) -> list[Factor]:
    """The predictors, and the columns that multiply the gain: a high worth is a reason too."""
    study, frame = plan.study, plan.candidates.frame.take(rows)
    X = study.schema.encode(frame)
    pushes = reasons.pushes(trees, X) * (-1 if plan.wants_fewer else 1)
    factors = {
        column.name: Factor(column, *(each[:, column.index] for each in (X, pushes, study.data.X)))
        for column in study.schema
    }
    # A factor's logarithm adds to a log rate, and nearly so to log-odds. For a number it is a relative change.
    scale = np.abs(plan.predictions[rows]) if stakes.link_for(study.outcome) == "identity" else 1.0
    for name in priced_by(study, plan.terms.value):
        values, usual = numbers_in(frame[name]), numbers_in(study.frame[name])
        logs = np.log(np.where(values > 0, values, np.nan) / np.median(usual[usual > 0]))
        earlier = factors[name].pushes if name in factors else 0
        column = Column.learn(name, 0, pd.Series(usual))[0]
        factors[name] = Factor(column, values, earlier + scale * np.nan_to_num(logs), usual)
    return list(factors.values())


def _unused(name: str, cells: pd.DataFrame) -> str:
    return _unused(f"{name} (new)", cells) if name in cells else name


def _explainer(plan: ActionPlan) -> tuple[TreeSum, float] | None:
    """The trees that give reasons, and the spread of their scores. None where all rows are rated alike."""
    if not plan.predictor.ranks:
        return None
    study, known = plan.study, plan.predictor.out_of_fold

    def work(progress: Progress) -> tuple[TreeSum, float]:
        calibration = known.calibration
        scores: Floats = calibration.scores(stakes.predicted(study.outcome, known.estimates))
        return reasons.surrogate(study.data, scores, progress), float(scores.std())

    return plan.predictor.kept(("reasons",), work, "Finding each row's reasons")
