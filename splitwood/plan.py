"""What `Result.plan` returns: the Act page's plan, by the same code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from core import naming
from core.act.decision import Decision, decided
from core.act.groups import by_group
from core.act.listing import Listing
from core.act.plan import ActionPlan
from core.model import Model
from core.tree.inspect.segments import Segments
from views.act import words


@dataclass(frozen=True, eq=False)
class Plan:
    _plan: ActionPlan = field(repr=False)
    _segments: Callable[[], Segments] = field(repr=False)
    _names: naming.Names = field(repr=False)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Those to act on, best first, with the table's index."""
        with naming.using(self._names):
            return Listing(self._plan).table()

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """As `rows`, for every row."""
        with naming.using(self._names):
            return Listing(self._plan).table(everyone=True)

    @property
    def profit(self) -> float:
        """What acting on `rows` is expected to earn, after its cost."""
        return self._plan.best.profit

    @property
    def low(self) -> float:
        return self._plan.best.low

    @property
    def high(self) -> float:
        return self._plan.best.high

    @property
    def cutoff(self) -> float | None:
        """For classes, the chance above which it pays to act."""
        return self._plan.cutoff

    @property
    def curve(self) -> pd.DataFrame:
        """The profit and its range by the number of rows acted on, beside that of as many at random."""
        plan, points = self._plan, pd.DataFrame(self._plan.curve)
        return points.assign(at_random=plan.everyone.profit * points["n_rows"] / plan.n_candidates)

    @property
    def groups(self) -> pd.DataFrame:
        """The tree's groups, the most profitable first, with the profit from one row and its range."""
        with naming.using(self._names):
            rows = [
                (g.segment.rule.text, g.segment.rule.sql, g.n_rows, g.n_acted, g.each, g.low, g.high)
                for g in by_group(self._plan, self._segments())
            ]
        return pd.DataFrame(rows, columns=["text", "sql", "n_rows", "n_acted", "each", "low", "high"])

    @property
    def model(self) -> Model:
        """The model that ranks, fitted to all rows. It decides between classes by `costs`, or else by `cutoff`."""
        costs, cutoff = self._plan.terms.costs, self.cutoff
        decision = None if cutoff is None else Decision(cutoff) if costs is None else Decision(costs=costs)
        return decided(self._plan.predictor.model, decision)

    @property
    def cautions(self) -> list[str]:
        return self._plan.cautions

    @property
    def text(self) -> str:
        with naming.using(self._names):
            return " ".join([*words.recommendation(self._plan), words.assumptions(self._plan)])

    def __repr__(self) -> str:
        return "\n".join([self.text, *(f"- {caution}" for caution in self.cautions)])
