"""A tree as cards, folded so that it fits its frame with legible text."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np

from core import naming, wording
from core.arrays import Floats
from core.condition_words import short_phrase
from core.data.dataset import Dataset
from core.data.outcome import Outcome
from core.data.schema import Schema
from core.questions.kind import Estimate
from core.tree.inspect.histograms import Histograms
from core.tree.inspect.segments import Segments
from core.tree.tree import Tree
from views import diagram, phrases
from views.charts import palette
from views.diagram import Card, Drawing
from views.diagram.layout import Layout
from views.diagram.shapes import Histogram
from views.tree.folding import Folding, Shown

Style = Literal["full", "wide", "narrow", "flat"]
"""How a box gives its size: in words on two lines or on one; or in figures alone, below or beside its title."""

_STYLES: tuple[Style, ...] = ("full", "wide", "narrow", "flat")
_LEAST_LEVEL_HEIGHT = 84
_LEAST_LEAF_WIDTH = 46
"""On average: leaves at different levels stand above one another."""
_MOST_OPEN = 32
_MOST_OPEN_AT_FOCUS = 6
_FURTHER_TRIES = 3
_LONGEST_LIST = 26
_MOST_CLASS_BARS = 4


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
    shares: Floats | None = None
    """Each node's share of all, under survey weights."""
    has_class_bars: bool = False
    histograms: Histograms | None = None

    @classmethod
    def of(cls, segments: Segments) -> "TreeDiagram":
        """With the plain figure in each box, whatever the leaves predict."""
        return cls(
            segments.plain_tree,
            segments.schema,
            segments.outcome,
            (),
            segments.medians,
            segments.estimates,
            segments.shares if segments.is_weighted else None,
        )

    def with_distributions(self, data: Dataset) -> "TreeDiagram":
        """With class bars or a histogram in each box. Not for a recast question."""
        if self.outcome.is_class:
            return replace(self, has_class_bars=True)
        return replace(self, histograms=Histograms.of(self.tree, data))

    @property
    def legend(self) -> str:
        """How to read the cards."""
        size = f"and its {naming.rows()} with their share of all" + " by weight" * (self.shares is not None)
        if len(self.outcome.classes) > 2:
            name = naming.column(self.outcome.name)
            return f"Each box gives the most common {name} and its share, the mix as a bar, {size}."
        is_plain = self.estimates or self.medians
        what = phrases.measure(self.outcome, self.medians) if is_plain else phrases.modelled(self.outcome)
        if self.estimates and self.outcome.recast and (detail := self.outcome.recast.detail_title):
            what += f", then {detail}"
        return f"Each box gives the {what}, {size}. Orange is above the overall figure, blue below."

    def figure(self, node: int) -> str:
        """A node's outcome in a word or two: "43%", "Adelie 98%"."""
        value = self.tree.value[node]
        if len(self.outcome.classes) > 2:
            label = self.outcome.labels[self.outcome.decide(value)]
            return f"{wording.shorten(label, 16)} {wording.percent(value.max())}"
        if self.estimates and self.outcome.recast:
            return self.outcome.recast.box_title(value[0])
        return phrases.show_prediction(self.outcome)(value[self.outcome.positive])

    def fill(self, node: int) -> tuple[str, float]:
        """A node's colour and opacity: its class's, or how far it is from the root's figure."""
        value = self.tree.value[node]
        if len(self.outcome.classes) > 2:
            return palette.class_colours(self.outcome)[
                self.outcome.decide(value)
            ], 0.05 + 0.3 * value.max() ** 2
        if not node:
            return palette.GREY, 0.2
        low, middle, high = self._range
        step = np.nan_to_num(value[self.outcome.positive] - middle)
        reach = high - middle if step > 0 else middle - low
        if self.outcome.is_class:
            # The strongest colour has to be earned: 53% against 50% is no great difference.
            reach = max(reach, 0.6 * min(middle, 1 - middle))
        colour, opacity = palette.shade(0.5 + (0.5 * step / reach if reach else 0))
        return colour, 0.75 * opacity

    def cards(self, opened: set[int], focus: int = 0, style: Style = "full") -> list[Card]:
        """The cards in view when the nodes in `opened` show their children."""
        return [self._cached_card(each, style) for each in self._folding.shown(opened, focus)]

    def unfolded(self, most_splits: int = 255) -> list[Card]:
        """The cards of the whole tree, or of its strongest splits if it has more, for a file."""
        return self.cards(set(self._folding.opening_order(0, len(self.tree), most_splits)))

    def fitted(self, width: float, height: float, focus: int = 0) -> Drawing:
        """As much as fits, spread over that room. A terser style is used only if it shows more."""
        above = _LEAST_LEVEL_HEIGHT * self._folding.level(focus)  # The viewer pans down to the focus.
        room = width / diagram.LEAST_SCALE, (height + above) / diagram.LEAST_SCALE
        best: list[Card] = []
        for style in _STYLES:
            cards = self._fullest(*room, focus, style)
            is_whole = not any(card.folded for card in cards)
            if is_whole or self._worth(cards) > self._worth(best):
                best = cards
            if is_whole:
                break
        return diagram.draw(best, (width, height))

    def is_too_deep(self, node: int, height: float) -> bool:
        """Whether `fitted` is sure to leave `node` out unless it is the focus."""
        return self._folding.level(node) > height / diagram.LEAST_SCALE // _LEAST_LEVEL_HEIGHT

    def story(self, node: int) -> str:
        """A node in one line."""
        n_rows, whose = self.tree.n_rows[node], f"All {naming.rows()}"
        if node:
            condition = self.tree.condition(node, self.schema)
            whose = f"{naming.column(condition.column.source)} {condition.predicate(most=12)}"
        return f"{whose}: {self.figure(node)}, {naming.count(n_rows)}"

    def _worth(self, cards: list[Card]) -> tuple[bool, int]:
        return any(card.id in self.featured for card in cards), len(cards)

    def _fullest(self, width: float, height: float, focus: int, style: Style) -> list[Card]:
        opened = set(self.tree.path(focus))
        order = self._folding.opening_order(focus, int(height // _LEAST_LEVEL_HEIGHT), _MOST_OPEN)
        order = [node for node in order if node not in opened]

        def layout(more: list[int]) -> Layout:
            return Layout.of(self.cards(opened.union(more), focus, style))

        # The way to the focus is drawn even if it is too large: the viewer pans.
        if focus:
            least = layout([])
            width, height = max(width, least.width), max(height, least.height)

        def overflows(more: list[int]) -> bool:
            tried = layout(more)
            return tried.width > width or tried.height > height

        most = min(len(order), _MOST_OPEN_AT_FOCUS if focus else int(width / _LEAST_LEAF_WIDTH))
        count = most
        if overflows(order[:most]):
            count = bisect_left(range(1, most), True, key=lambda count: overflows(order[:count]))
        # One split that does not fit leaves room for others, elsewhere in the tree.
        fitting, n_failed = order[:count], 0
        for node in [] if focus else order[count + (count < most) :]:
            if n_failed < _FURTHER_TRIES and self.tree.parents[node] in opened.union(fitting):
                if overflows([*fitting, node]):
                    n_failed += 1
                else:
                    fitting.append(node)
        return self.cards(opened.union(fitting), focus, style)

    @cached_property
    def _folding(self) -> Folding:
        return Folding(self.tree, self.featured)

    @cached_property
    def _cached_card(self) -> Callable[[Shown, Style], Card]:
        """Folding tries many layouts of the same cards."""
        return cache(self._card)

    @cached_property
    def _range(self) -> tuple[float, float, float]:
        values = self.tree.value[:, self.outcome.positive]
        values = np.where(np.isnan(values), values[0], values)
        low, high = np.quantile(values, [0.02, 0.98]) if len(values) > 100 else (values.min(), values.max())
        return min(low, values[0]), values[0], max(high, values[0])

    @cached_property
    def _curves(self) -> list[list[float]]:
        """All on one scale."""
        curves = [np.array(each.curve) for each in self.estimates or ()]
        top = np.nanmax(np.concatenate([[1e-9], *curves]))
        return [(curve / top).tolist() for curve in curves]

    def _bar(self, node: int) -> tuple[tuple[float, str], ...]:
        """From zero to the node's figure, on one scale for all."""
        value, outcome = self.tree.value[node].tolist(), self.outcome
        if len(outcome.classes) > 2:
            return tuple(zip(value, palette.class_colours(outcome), strict=True))
        if outcome.is_class:
            return ((value[outcome.positive], self.fill(node)[0]),)
        low, high = min(self._range[0], 0), max(self._range[2], 0)
        start, stop = np.clip(
            (np.sort(np.nan_to_num([0, value[0]])) - low) / (high - low or 1), 0, 1
        ).tolist()
        return (start, ""), (stop - start, self.fill(node)[0])

    def _histogram(self, node: int) -> Histogram | None:
        if self.estimates and self._curves[node]:
            return Histogram(tuple(self._curves[node]))
        if not (found := self.histograms):
            return None
        weights, show = found.weights[node], phrases.show(self.outcome)
        pointer = (self.tree.value[node, 0] - found.low) / (found.high - found.low or 1)
        ends = None if node else (show(found.low), show(found.high))
        return Histogram(tuple((weights / (weights.max() or 1)).tolist()), min(max(pointer, 0), 1), ends)

    def _class_bars(self, node: int) -> tuple[tuple[str, str, float, str], ...]:
        """Every class in its order, or of many the node's commonest."""
        value, labels = self.tree.value[node].tolist(), self.outcome.labels
        places, colours = list(range(len(value))), palette.class_colours(self.outcome)
        if len(places) > _MOST_CLASS_BARS:
            places = sorted(filter(value.__getitem__, places), key=lambda k: -value[k])[
                : _MOST_CLASS_BARS - 1
            ]
        return tuple(
            (wording.shorten(labels[k], 12), wording.percent(value[k]), value[k], colours[k]) for k in places
        )

    def _phrase(self, shown: Shown) -> str:
        """A box's heading: all that is known of its column. A long list is told by the plainer one beside it."""
        tree, node = self.tree, shown.node
        column, siblings = tree.column[tree.parents[node]], tree.children(tree.parents[node])
        condition = next(
            each for each in tree.rule(node, self.schema).conditions if each.column.index == column
        )
        phrase = short_phrase(condition, most=2)
        if len(phrase) <= _LONGEST_LIST or not condition.column.is_category:
            return phrase
        is_list = phrase != condition.phrase(most=1) or len(phrase) > 1.5 * _LONGEST_LIST
        if (
            is_list
            and len(siblings) == 2
            and not any(map(self._folding.is_joined, [*siblings, *shown.within]))
        ):
            other = tree.condition(sum(siblings) - node, self.schema).phrase(most=2)
            is_short, is_second = len(other) <= _LONGEST_LIST, node == siblings[1]
            if not other.startswith("not ") and (is_short or (is_second and phrase.startswith("not "))):
                return (
                    "anything else"
                    if is_second
                    else f"all but {other.replace(', or missing', ' or missing')}"
                )
        return phrase if len(phrase) <= 1.5 * _LONGEST_LIST else condition.phrase(most=1)

    def _top_heading(self) -> str:
        """What the figures are of."""
        outcome = self.outcome
        if self.estimates:
            return (outcome.recast and outcome.recast.detail_title) or outcome.question.measure
        return naming.column(outcome.name) if outcome.width > 2 else phrases.subject(outcome)

    def _card(self, shown: Shown, style: Style) -> Card:
        tree, node = self.tree, shown.node
        if shown.n_hidden:
            more = f"+ {wording.count(shown.n_hidden, 'more branch', 'more branches')}"
            return Card(node, shown.parent, "", words=more, folded=more)
        n_rows = int(tree.n_rows[node])
        share = n_rows / max(int(tree.n_rows[0]), 1) if self.shares is None else float(self.shares[node])
        size, subject, heading = [f"all {naming.count(n_rows)}"], "", wording.shorten(self._top_heading(), 60)
        if node:
            column, part = self.schema[tree.column[tree.parents[node]]], wording.percent(share)
            part = "<1%" if 0 < share < 0.01 else f"{share:.0%}" if share < 0.99 else part
            count = naming.count(n_rows) if style in ("full", "wide") else f"{n_rows:,}"
            size = [count, f"{part} of all"] if style == "full" else [f"{count} · {part}"]
            subject = wording.shorten(naming.column(column.name), 50) + "?" * bool(column.option)
            heading = self._phrase(shown)
        name = naming.current().groups and phrases.group_name(tree.rule(node, self.schema))
        detail = self.estimates[node].detail if self.estimates else ""
        return Card(
            node,
            shown.parent,
            self.figure(node),
            tuple(filter(None, [f"“{name}”" if name else "", detail, *([] if style == "flat" else size)])),
            self.story(node),
            subject,
            heading,
            share,
            self.fill(node),
            self._bar(node),
            "" if shown.is_open or tree.is_leaf[node] else f"+ {self._folding.n_leaves(node):,} groups",
            self._histogram(node),
            self._class_bars(node) if self.has_class_bars else (),
            size[0] if style == "flat" else "",
            shown.within,
        )
