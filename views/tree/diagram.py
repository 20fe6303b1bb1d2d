"""A tree as cards, folded so that it fits its frame with legible text."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from core import wording
from core.data.outcome import Outcome
from core.data.schema import Schema
from core.questions.kind import Estimate
from core.tree.inspect.segments import Segments
from core.tree.tree import Tree
from views import diagram, phrases
from views.charts import palette
from views.diagram import Card, Drawing

_LEVEL_HEIGHTS = {False: 102, True: 86}
"""Of upright and of flat cards, with their conditions and edges."""
_MOST_OPEN = 32
_MOST_OPEN_AT_FOCUS = 6
_CARD_WIDTHS = {False: 74, True: 104}
_FURTHER_TRIES = 3
_MOST_ZOOM = 1.25
_MOST_SIBLINGS = 7
_LONGEST_LIST = 26


@dataclass(frozen=True, eq=False)
class TreeDiagram:
    tree: Tree
    schema: Schema
    outcome: Outcome
    featured: tuple[int, ...] = ()
    """Nodes that the page speaks of. The way to them is the last to be folded, unless it is a long one."""
    medians: bool = False
    """Whether the tree's values are medians."""
    estimates: Sequence[Estimate] | None = None
    """Each node's, if the tree's values are a recast question's plain figures."""

    @classmethod
    def of(cls, segments: Segments) -> "TreeDiagram":
        """With the plain figure in each box, whatever the leaves predict."""
        return cls(
            segments.plain_tree, segments.schema, segments.outcome, (), segments.medians, segments.estimates
        )

    @property
    def legend(self) -> str:
        """How to read the cards."""
        if len(self.outcome.classes) > 2:
            return f"Each box gives the most common {self.outcome.name} and its share; the bar shows the mix."
        is_plain = self.estimates or self.medians
        what = phrases.measure(self.outcome, self.medians) if is_plain else phrases.modelled(self.outcome)
        if self.estimates and self.outcome.recast and (detail := self.outcome.recast.detail_title):
            what += f", and then {detail}"
        return f"Each box gives the {what}: orange is above the overall figure, blue below."

    def figure(self, node: int) -> str:
        """A node's outcome in a word or two: "43%", "Adelie 98%"."""
        value = self.tree.value[node]
        if len(self.outcome.classes) > 2:
            label = self.outcome.labels[self.outcome.decide(value)]
            return f"{wording.shorten(label, 16)} {wording.percent(value.max())}"
        if self.estimates and self.outcome.recast:
            return self.outcome.recast.box_title(value[0])
        return self.outcome.show(value[self.outcome.positive])

    def fill(self, node: int) -> tuple[str, float]:
        """A node's colour and opacity: its class's, or how far it is from the root's figure."""
        value = self.tree.value[node]
        if len(self.outcome.classes) > 2:
            return palette.class_colours(self.outcome)[
                self.outcome.decide(value)
            ], 0.05 + 0.3 * value.max() ** 2
        low, middle, high = self._range
        step = np.nan_to_num(value[self.outcome.positive] - middle)
        reach = high - middle if step > 0 else middle - low
        if self.outcome.is_class:
            # The strongest colour has to be earned: 53% against 50% is no great difference.
            reach = max(reach, 0.6 * min(middle, 1 - middle))
        colour, opacity = palette.shade(0.5 + (0.5 * step / reach if reach else 0))
        return colour, 0.75 * opacity

    def cards(self, opened: set[int], focus: int = 0) -> list[Card]:
        """The cards in view when the nodes in `opened` show their children."""
        cards, waiting, on_path = [], [(0, 0)], set(self.tree.path(focus))
        while waiting:
            node, hidden_siblings = waiting.pop()
            cards.append(self._cached_card(node, node in opened, hidden_siblings))
            if node in opened and not hidden_siblings:
                waiting += self._window(self.tree.children(node), on_path)[::-1]
        return cards

    def unfolded(self, most_splits: int = 255) -> list[Card]:
        """The cards of the whole tree, or of its strongest splits if it has more, for a file."""
        return self.cards(set(self._opening_order(0, len(self.tree), most_splits)))

    def fitted(self, width: float, height: float, focus: int = 0) -> Drawing:
        """As much as fits: the path to `focus`, what is below it, then the rest; strong branches first."""
        width, height = width / diagram.LEAST_SCALE, height / diagram.LEAST_SCALE
        height += self._level_height(False) * (len(self.tree.path(focus)) - 1)

        best, flat = self._fullest(width, height, focus, flat=False), False
        # Flat cards are wider, so they can show more only where there are levels to spare the height for.
        is_cut_short = (
            any(card.folded for card in best.cards) and best.height + self._level_height(False) > height
        )
        if is_cut_short and not focus:
            other = self._fullest(width, height, focus, flat=True)
            best, flat = (other, True) if len(other.cards) > len(best.cards) else (best, False)
        # Spare width goes between the cards.
        zoom = min(height / best.height, _MOST_ZOOM / diagram.LEAST_SCALE)
        spare = (width / max(zoom, 1) - best.width) / (best.width / _CARD_WIDTHS[flat])
        return diagram.draw(best.cards, diagram.LEAST_GAP + min(spare, 50), flat) if spare > 4 else best

    def _level_height(self, flat: bool) -> int:
        return _LEVEL_HEIGHTS[flat] + (15 if self.estimates else 0)

    def is_too_deep(self, node: int, height: float) -> bool:
        """Whether `fitted` is sure to leave `node` out unless it is the focus."""
        return self._level_height(True) * len(self.tree.path(node)) > height / diagram.LEAST_SCALE

    def _fullest(self, width: float, height: float, focus: int, flat: bool) -> Drawing:
        opened = set(self.tree.path(focus))
        order = self._opening_order(focus, int(height // _LEVEL_HEIGHTS[flat]) - 1, _MOST_OPEN)
        order = [node for node in order if node not in opened]

        @cache
        def drawn(*more: int) -> Drawing:
            return diagram.draw(self.cards(opened.union(more), focus), flat=flat)

        def overflows(more: list[int]) -> bool:
            # The way to the focus is drawn even if it is too wide: the viewer pans.
            return (
                drawn(*more).width > max(width, drawn().width if focus else 0) or drawn(*more).height > height
            )

        # A level holds no more cards than fit side by side, and a tree seldom many more leaves.
        most = min(len(order), int(1.6 * width / (_CARD_WIDTHS[flat] + diagram.LEAST_GAP)))
        count = most = min(most, _MOST_OPEN_AT_FOCUS) if focus else most
        if overflows(order[:most]):
            count = bisect_left(range(1, most), True, key=lambda count: overflows(order[:count]))
        # One split that does not fit leaves room for others, elsewhere in the tree.
        fitting = order[:count]
        for node in order[count + (count < most) :][: 0 if focus else _FURTHER_TRIES]:
            if self.tree.parents[node] in opened.union(fitting) and not overflows([*fitting, node]):
                fitting.append(node)
        return drawn(*fitting)

    def _opening_order(self, focus: int, deepest: int, most: int) -> list[int]:
        tree, order = self.tree, list[int]()
        on_path = set(tree.path(focus))
        ways = [tree.path(node)[:-1] for node in self.featured if not focus]
        first = on_path.union(*(way for way in ways if len(way) <= deepest))
        waiting = [(0, 0.0, 0, 0, focus == 0)]
        while waiting and len(order) < most + len(on_path):
            _, _, node, depth, below_focus = heapq.heappop(waiting)
            if not tree.is_leaf[node] and depth < deepest:
                order.append(node)
                for child, hidden_siblings in self._window(tree.children(node), on_path):
                    near = below_focus or child == focus
                    rank = 0 if child in first else 1 if near else 2
                    if not hidden_siblings:
                        heapq.heappush(waiting, (rank, -self._below[1][child], child, depth + 1, near))
        return order

    @staticmethod
    def _window(children: range, on_path: set[int]) -> list[tuple[int, int]]:
        """The children in view, each with 0; and for those out of view, the next one with their number."""
        if len(children) <= _MOST_SIBLINGS + 1:
            return [(child, 0) for child in children]
        start = next((node - children.start for node in on_path if node in children), 0)
        start -= start % _MOST_SIBLINGS
        shown = children[start : start + _MOST_SIBLINGS]
        following = shown.stop if shown.stop in children else children.start
        return [(child, 0) for child in shown] + [(following, len(children) - len(shown))]

    @cached_property
    def _cached_card(self) -> Callable[[int, bool, int], Card]:
        """Folding tries many layouts of the same cards."""
        return cache(self._card)

    @cached_property
    def _range(self) -> tuple[float, float, float]:
        values = self.tree.value[:, self.outcome.positive]
        values = np.where(np.isnan(values), values[0], values)
        low, high = np.quantile(values, [0.02, 0.98]) if len(values) > 100 else (values.min(), values.max())
        return min(low, values[0]), values[0], max(high, values[0])

    @cached_property
    def _below(self) -> tuple[list[int], list[float]]:
        """The leaves in each node's branch, and what its splits gain."""
        counts, gains = self.tree.is_leaf.astype(int).tolist(), self.tree.gains.tolist()
        for node, parent in zip(
            range(len(counts) - 1, 0, -1), self.tree.parents[:0:-1].tolist(), strict=True
        ):
            counts[parent] += counts[node]
            gains[parent] += gains[node]
        return counts, gains

    @cached_property
    def _curves(self) -> list[list[float]]:
        """All on one scale."""
        curves = [np.array(each.curve) for each in self.estimates or ()]
        top = np.nanmax(np.concatenate([[1e-9], *curves]))
        return [(curve / top).tolist() for curve in curves]

    def _bar(self, node: int) -> list[tuple[float, str]]:
        value, outcome = self.tree.value[node], self.outcome
        if len(outcome.classes) > 2:
            return list(zip(value, palette.class_colours(outcome), strict=True))
        if outcome.is_class:
            return [(value[outcome.positive], palette.HIGH)]
        low, _, high = self._range
        if self.estimates and low < 0:
            return []  # The largest fall would get the shortest bar.
        low = min(low, 0)
        return [(float(np.clip(np.nan_to_num(value[0] - low) / (high - low or 1), 0, 1)), self.fill(node)[0])]

    def _phrase(self, node: int) -> str:
        """The words on the edge into `node`. A long list of levels is told by the short one beside it."""
        condition, siblings = (
            self.tree.condition(node, self.schema),
            self.tree.children(self.tree.parents[node]),
        )
        phrase = condition.phrase(most=2)
        if len(phrase) <= _LONGEST_LIST or not condition.column.is_category:
            return phrase
        if len(siblings) == 2:
            other = self.tree.condition(sum(siblings) - node, self.schema)
            if len(other.phrase()) <= _LONGEST_LIST and not other.phrase().startswith("not "):
                return "anything else"
        return phrase if len(phrase) <= 1.5 * _LONGEST_LIST else condition.phrase(most=1)

    def _card(self, node: int, is_open: bool, hidden_siblings: int) -> Card:
        tree = self.tree
        parent = int(tree.parents[node]) if node else None
        if hidden_siblings:
            more = f"+ {wording.count(hidden_siblings, 'more branch', 'more branches')}"
            return Card(node, parent, "", words=more, folded=more)
        rows = wording.count(tree.n_rows[node], "row")
        subject, phrase = (
            "All rows",
            wording.shorten(self.outcome.name if self.outcome.width > 2 else self.outcome.subject, 44),
        )
        if self.estimates:
            detail = self.outcome.recast and self.outcome.recast.detail_title
            phrase = wording.shorten(detail or self.outcome.question.measure, 44)
        story = subject
        if node:
            condition = tree.condition(node, self.schema)
            joint = "?" if condition.column.option else " is"
            subject, phrase = f"{wording.shorten(condition.column.name, 46)}{joint}", self._phrase(node)
            story = f"{condition.column.source} {condition.predicate(most=12)}"
        return Card(
            node,
            parent,
            self.figure(node),
            [*filter(None, [self.estimates[node].detail if self.estimates else ""]), rows],
            f"{story}: {self.figure(node)}, {rows}",
            subject,
            phrase,
            tree.n_rows[node] / max(tree.n_rows[0], 1),
            self.fill(node),
            self._bar(node),
            "" if is_open or tree.is_leaf[node] else f"+ {self._below[0][node]:,} leaves",
            self._curves[node] if self.estimates else (),
        )
