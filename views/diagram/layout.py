"""Where cards go. Graphviz places boxes of given widths, and sees no text: it would measure that in any font."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import graphviz
import pygraphviz

from views.charts import palette
from views.diagram.faces import Face, face
from views.diagram.shapes import Box, Card, Edge, Joint, Mark, Scene, edge_width

_MARGIN = 3
_GAPS = 8, 56
"""The least and the most between neighbours. The pairs below are the same."""
_DROPS = 4, 14
"""From a box to its question."""
_FALLS = 9, 34
"""From a question to the boxes below."""
_WIDEST_EVEN_BOX = 132
_LEAST_QUESTION_HEIGHT = 16
_FOLD_OVERLAP = 2
_POINTS_PER_INCH = 72
_GRAPHVIZ = threading.Lock()
"""The library keeps global state."""


@dataclass(frozen=True)
class Layout:
    faces: Sequence[Face]
    across: float = 0
    """From 0 to 1: how far it is spread. Boxes first grow to one width, and then move apart."""
    down: float = 0

    @classmethod
    def of(cls, cards: Sequence[Card]) -> "Layout":
        subjects = defaultdict[int | None, set[str]](set)
        for card in cards:
            subjects[card.parent] |= {card.subject} - {""}
        asked = {id: each.pop() for id, each in subjects.items() if id is not None and len(each) == 1}
        return cls([face(card, card.parent not in asked, asked.get(card.id, "")) for card in cards])

    @property
    def width(self) -> float:
        return self._centres[1]

    @property
    def height(self) -> float:
        return self._tops[1]

    def filling(self, width: float, height: float) -> "Layout":
        """Spread as far as that room allows."""
        low, high = 0.0, 1.0
        for _ in range(7):
            middle = (low + high) / 2
            low, high = (middle, high) if replace(self, across=middle).width <= width else (low, middle)
        give = replace(self, down=1).height - self.height
        return replace(self, across=low, down=min(max((height - self.height) / (give or 1), 0), 1))

    def scene(self) -> Scene:
        x, width, (y, height) = self._centred(), self.width, self._tops
        boxes = {}
        for each in self.faces:
            id, heading = each.card.id, self._heading_heights[each.card.parent]
            drop = -_FOLD_OVERLAP if each.card.folded else _between(_DROPS, self.down)
            boxes[id] = each.box(x[id], y[id], self._box_width(each), heading, drop)
        families = [
            (boxes[id], [boxes[child.card.id] for child in children])
            for id, children in self._children.items()
            if id is not None
        ]
        edges = [edge for parent, children in families for edge in _edges(parent, children)]
        joints = [joint for _, children in families for joint in _joints(children)]
        return Scene(int(width), int(height), list(boxes.values()), edges, joints)

    @cached_property
    def _children(self) -> dict[int | None, list[Face]]:
        children: dict[int | None, list[Face]] = {}
        for each in self.faces:
            children.setdefault(each.card.parent, []).append(each)
        return children

    @cached_property
    def _heading_heights(self) -> dict[int | None, float]:
        """Siblings share one, so that their figures stand in a line."""
        return {id: max(each.heading_height for each in faces) for id, faces in self._children.items()}

    def _box_width(self, each: Face) -> float:
        return max(each.width, _between((70, self._even_width), min(1.6 * self.across, 1)))

    @cached_property
    def _even_width(self) -> float:
        return min(max(each.width for each in self.faces) + 14, _WIDEST_EVEN_BOX)

    @cached_property
    def _centres(self) -> tuple[dict[int, float], float]:
        """Each box's centre, and the width of the whole."""
        boxes = tuple(
            (each.card.id, each.card.parent, round(self._box_width(each), 1), each.question_size[0])
            for each in self.faces
        )
        return _placed(boxes, round(_between(_GAPS, self.across**3)))

    def _centred(self) -> dict[int, float]:
        """Graphviz leaves a parent anywhere between its children. Move it to their middle, as far as there is room."""
        x, tops = dict(self._centres[0]), self._tops[0]
        halves = {each.card.id: max(self._box_width(each), each.question_size[0]) / 2 for each in self.faces}
        for id in sorted(x.keys() & self._children.keys(), key=lambda id: -tops[id]):
            level, reach = [other for other in x if tops[other] == tops[id]], halves[id] + _GAPS[0]
            low = max(
                (x[other] + halves[other] + reach for other in level if x[other] < x[id]), default=halves[id]
            )
            high = min(
                (x[other] - halves[other] - reach for other in level if x[other] > x[id]),
                default=self.width - halves[id],
            )
            middle = (x[self._children[id][0].card.id] + x[self._children[id][-1].card.id]) / 2
            x[id] = min(max(middle, min(low, x[id])), max(high, x[id]))
        return x

    @cached_property
    def _tops(self) -> tuple[dict[int, float], float]:
        """The top of each box, which is the same along a level, and the height of the whole."""
        tops, top, level = dict[int, float](), float(_MARGIN), self._children[None]
        while True:
            tops |= {each.card.id: top for each in level}
            top += max(map(self._depth, level))
            level = [child for each in level for child in self._children.get(each.card.id, ())]
            if not level:
                return tops, top + _MARGIN
            top += _between(_FALLS, self.down)

    def _depth(self, each: Face) -> float:
        """From the top of a box to the foot of its question."""
        height, question = self._heading_heights[each.card.parent] + each.body_height, each.question_size[1]
        if each.card.id in self._children:
            return height + _between(_DROPS, self.down) + max(question, _LEAST_QUESTION_HEIGHT)
        return height + max(question - _FOLD_OVERLAP, 0)


def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + share * (ends[1] - ends[0])


@lru_cache(maxsize=1024)
def _placed(
    boxes: tuple[tuple[int, int | None, float, float], ...], gap: int
) -> tuple[dict[int, float], float]:
    """Each box is its id, its parent's, its width, and that of the pill under it."""
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out", "nodesep": "0.02", "splines": "none"},
        node_attr={"shape": "box", "fixedsize": "true", "label": "", "width": "0.01"},
    )
    families = defaultdict[int | None, list[int]](list)
    for id, parent, box_width, pill_width in boxes:
        graph.node(str(id), width=f"{(max(box_width, pill_width) + gap - 2) / _POINTS_PER_INCH:.3f}")
        families[parent].append(id)
        if pill_width:  # A folded box too gets an unseen child, which keeps other edges off its pill.
            families[id] = []
    del families[None]
    for parent, children in families.items():
        # A heavy edge to the middle child keeps a parent over it. An even family gets an unseen one.
        heads, middle = list(map(str, children)), len(children) // 2
        heads[middle:middle] = [f"middle{parent}"] * (1 - len(children) % 2)
        for place, head in enumerate(heads):
            graph.edge(str(parent), head, weight="9" if place == middle else "1")
    with _GRAPHVIZ:
        placed = pygraphviz.AGraph(string=graph.source).draw(format="plain", prog="dot")
    whole, *lines = (line.split() for line in placed.splitlines())
    shift = _MARGIN - gap / 2 + 1
    nodes = (line for line in lines if line[0] == b"node" and line[1].isdigit())
    centres = {int(line[1]): float(line[2]) * _POINTS_PER_INCH + shift for line in nodes}
    return centres, float(whole[2]) * _POINTS_PER_INCH + 2 * shift


def _edges(parent: Box, children: Sequence[Box]) -> Iterator[Edge]:
    """They leave the parent side by side, and those that go furthest run across highest, so that none cross."""
    widths = [edge_width(child.card) for child in children]
    foot, label = parent.y + parent.height, parent.question
    middle = label.y + label.height / 2 if label else (foot + children[0].y) / 2
    for place, (child, width) in enumerate(zip(children, widths, strict=True)):
        side = [
            k
            for k, each in enumerate(children)
            if (each.centre < parent.centre) == (child.centre < parent.centre)
        ]
        outer = [k for k in side if (k < place if child.centre < parent.centre else k > place)]
        lane = middle - sum(widths[k] for k in side) / 2 + sum(widths[k] for k in outer) + width / 2
        start = parent.centre - sum(widths) / 2 + sum(widths[:place]) + width / 2, foot
        colour, strength = child.card.fill
        opacity = min(0.3 + strength, 0.7)
        yield Edge(
            parent.card.id, child.card.id, start, (child.centre, child.y), width, colour, opacity, lane
        )


def _joints(children: Sequence[Box]) -> Iterator[Joint]:
    if not any(child.card.within for child in children):
        return
    for one, other in pairwise(children):
        shared = [node for node in one.card.within if node in other.card.within]
        left = one.x + one.width
        mark = Mark(left, one.y + 4, other.x - left, one.heading_height - 6, palette.GREY, 0.2)
        yield Joint(shared[-1] if shared else None, mark)
