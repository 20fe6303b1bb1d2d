"""A card set in type: its lines and small charts, measured in the app's own font."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from views import font
from views.charts import palette
from views.diagram.shapes import FONT_SIZE, Box, Card, Histogram, Label, Mark, Text

_TITLE_SIZE = 17
_LINE_HEIGHT = 15
_LEAST_WIDTH = 70
_PADDING = 6
"""At the sides. Above and below there is half as much."""
_HISTOGRAM_HEIGHT = 24
_TRACK = palette.GREY, 0.25

Shapes = list[Text | Mark]


@dataclass(frozen=True)
class _Row:
    least_width: float
    height: float
    shapes: Callable[[float, float, float], Shapes]
    """Given its left, top and width."""


@dataclass(frozen=True)
class Face:
    card: Card
    heading: Sequence[_Row]
    body: Sequence[_Row]
    question: Sequence[_Row]

    @cached_property
    def width(self) -> float:
        return max(_LEAST_WIDTH, _width([*self.heading, *self.body]) + 2 * _PADDING)

    @cached_property
    def heading_height(self) -> float:
        return _height(self.heading) + _PADDING if self.heading else 0

    @cached_property
    def body_height(self) -> float:
        return _height(self.body) + _PADDING + 1

    @cached_property
    def question_size(self) -> tuple[float, float]:
        return (_width(self.question) + 18, _height(self.question) + 4) if self.question else (0, 0)

    def box(self, x: float, y: float, width: float, heading_height: float, drop: float) -> Box:
        """Centred on `x`. Its question stands `drop` below it."""
        left, inner = x - width / 2 + _PADDING, width - 2 * _PADDING
        shapes = _stacked(self.heading, left, y + (heading_height - _height(self.heading)) / 2, inner)
        shapes += _stacked(self.body, left, y + heading_height + _PADDING / 2, inner)
        height, label = heading_height + self.body_height, None
        if self.question:
            (across, down), top = self.question_size, y + height + drop
            texts = _texts(_stacked(self.question, x - across / 2, top + 2, across))
            label = Label(x - across / 2, top, across, down, texts)
        marks = [shape for shape in shapes if isinstance(shape, Mark)]
        return Box(self.card, x - width / 2, y, width, height, heading_height, _texts(shapes), marks, label)


@lru_cache(maxsize=4096)
def face(card: Card, has_own_subject: bool, question: str) -> Face:
    """`question` is the subject that the card's children share."""
    heading = _lines(card.subject * has_own_subject, 25, muted=True)
    heading += _lines(card.condition, 44 if card.parent is None else 17, bold=True)
    body = [_title(line, card.beside) for line in _wrapped(card.title, 24)]
    if card.histogram:
        body += _histogram(card.histogram, card.fill[0])
    elif card.class_bars:
        body += [_class_bar(*each) for each in card.class_bars]
    elif card.bar:
        body.append(_Row(0, 8, partial(_bar, card.bar)))
    body += [row for line in card.lines for row in _lines(line, 30, muted=True)]
    if not body:
        return Face(card, heading, _lines(card.folded, 12), ())
    return Face(card, heading, body, _lines(card.folded, 26, muted=True) or _lines(question, 26, bold=True))


def _texts(shapes: Shapes) -> list[Text]:
    return [shape for shape in shapes if isinstance(shape, Text)]


def _width(rows: Sequence[_Row]) -> float:
    return max((row.least_width for row in rows), default=0)


def _height(rows: Sequence[_Row]) -> float:
    return sum(row.height for row in rows)


def _stacked(rows: Sequence[_Row], left: float, top: float, width: float) -> Shapes:
    return [
        shape
        for place, row in enumerate(rows)
        for shape in row.shapes(left, top + _height(rows[:place]), width)
    ]


def _wrapped(words: str, most_characters: int) -> list[str]:
    if 0 < len(words.strip()) <= most_characters:
        return [words.strip()]
    lines = textwrap.wrap(words, most_characters, max_lines=3, placeholder=" …")
    # Lines of even length read better, and make a narrower box.
    for length in range(len(words) // max(len(lines), 1), most_characters):
        if len(even := textwrap.wrap(words, length or 1, break_long_words=False)) == len(lines):
            return even if max(map(len, even), default=0) <= most_characters else lines
    return lines


def _lines(words: str, most_characters: int, bold: bool = False, muted: bool = False) -> list[_Row]:
    def row(line: str) -> _Row:
        def shapes(left: float, top: float, width: float) -> Shapes:
            return [Text(line, left + width / 2, top, _LINE_HEIGHT, FONT_SIZE, bold, muted)]

        return _Row(font.width(line, FONT_SIZE, font.BOLD if bold else font.REGULAR), _LINE_HEIGHT, shapes)

    return [row(line) for line in _wrapped(words, most_characters)]


def _title(words: str, beside: str) -> _Row:
    size = FONT_SIZE + 2 if " " in words else _TITLE_SIZE
    own, other = font.width(words, size, font.BOLD), font.width(beside, FONT_SIZE)
    whole = own + (other + 7 if beside else 0)

    def shapes(left: float, top: float, width: float) -> Shapes:
        left += (width - whole) / 2
        made: Shapes = [Text(words, left + own / 2, top, 19, size, bold=True)]
        if beside:
            made.append(Text(beside, left + whole - other / 2, top + 3, _LINE_HEIGHT, muted=True))
        return made

    return _Row(whole, 19, shapes)


def _at_the_ends(first: str, last: str, muted: bool) -> _Row:
    one, other = font.width(first, FONT_SIZE), font.width(last, FONT_SIZE)

    def shapes(left: float, top: float, width: float) -> Shapes:
        places = (first, left + one / 2), (last, left + width - other / 2)
        return [Text(words, x, top, _LINE_HEIGHT, muted=muted) for words, x in places]

    return _Row(one + other + 10, _LINE_HEIGHT, shapes)


def _bar(parts: Sequence[tuple[float, str]], left: float, top: float, width: float) -> Shapes:
    shapes: Shapes = [Mark(left, top + 1, width, 5, *_TRACK)]
    start = 0.0
    for share, colour in parts:
        stop = min(start + share * width, width)
        if colour and stop - start >= 0.05:
            shapes.append(Mark(left + start, top + 1, stop - start, 5, colour))
        start = stop
    return shapes


def _class_bar(label: str, figure: str, share: float, colour: str) -> _Row:
    words = _at_the_ends(label, figure, muted=False)

    def shapes(left: float, top: float, width: float) -> Shapes:
        return words.shapes(left, top, width) + _bar([(share, colour)], left, top + _LINE_HEIGHT - 1, width)

    return _Row(words.least_width, _LINE_HEIGHT + 7, shapes)


def _histogram(histogram: Histogram, colour: str) -> list[_Row]:
    def shapes(left: float, top: float, width: float) -> Shapes:
        step, foot = width / len(histogram.heights), top + _HISTOGRAM_HEIGHT + 1
        overlap = 0.5 if histogram.pointer is None else -0.6  # A curve is one area, and bins stand apart.
        made: Shapes = [Mark(left, foot, width, 1, palette.GREY, 0.7)]
        for place, share in enumerate(histogram.heights):
            if math.isnan(share):
                break
            if share > 0:
                height = max(share * _HISTOGRAM_HEIGHT, 0.7)
                made.append(Mark(left + place * step, foot - height, step + overlap, height, colour))
        if histogram.pointer is not None:
            at = left + histogram.pointer * width - 0.75
            made.append(Mark(at, top + 1, 1.5, _HISTOGRAM_HEIGHT + 3, palette.INK))
        return made

    rows = [_Row(_LEAST_WIDTH - 2 * _PADDING, _HISTOGRAM_HEIGHT + 5, shapes)]
    return [*rows, _at_the_ends(*histogram.ends, muted=True)] if histogram.ends else rows
