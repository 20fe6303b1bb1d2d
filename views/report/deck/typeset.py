"""Text on a slide, measured beforehand: PowerPoint shrinks text to its box only while someone types in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from views import font
from views.charts import palette

LINE_HEIGHT = 1.2
_SMALL, _LEAST_SIZE = 0.85, 10
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Run(NamedTuple):
    words: str
    is_bold: bool = False
    colour: str = palette.INK
    is_small: bool = False

    def size(self, usual: float) -> float:
        return max(round(usual * _SMALL), min(usual, _LEAST_SIZE)) if self.is_small else usual


Paragraph = Sequence[Run]
Text = Sequence[Paragraph]


def printable(words: str) -> str:
    """With a space for each character that XML cannot hold, or that would break the line."""
    return _UNPRINTABLE.sub(" ", words)


def plain(words: str, is_bold: bool = False, colour: str = palette.INK) -> Text:
    """A paragraph for each line of `words`."""
    return [[Run(line, is_bold, colour)] for line in words.split("\n") if line.strip()]


@dataclass(frozen=True)
class Typesetter:
    stretch: float = 1.0
    """How much wider than Arial the deck's font may be."""

    def width(self, text: Text, size: float) -> float:
        """Of the longest paragraph, unbroken."""
        return max((sum(self._width(run.words, run, size) for run in each) for each in text), default=0)

    def height(self, text: Text, size: float, width: float, gap: float = 0) -> float:
        """`gap` stands between paragraphs."""
        heights = [
            len(self.lines(each, size, width)) * LINE_HEIGHT * max(run.size(size) for run in each)
            for each in text
            if each
        ]
        return sum(heights) + gap * max(len(heights) - 1, 0)

    def lines(self, paragraph: Paragraph, size: float, width: float) -> list[str]:
        """Broken at spaces, and within a word that is longer than a line."""
        lines, used = [""], 0.0
        for run in paragraph:
            for word in re.findall(r"[^ ]+ *| +", printable(run.words)):
                is_long = self._width(word.rstrip(), run, size) > width
                for place, piece in enumerate(word if is_long else [word]):
                    overflows = used + self._width(piece.rstrip(), run, size) > width
                    if used and (overflows or (is_long and not place)):
                        lines, used = [*lines, ""], 0.0
                    lines[-1] += piece
                    used += self._width(piece, run, size)
        return [line.rstrip() for line in lines]

    def fitted(
        self, text: Text, sizes: Sequence[float], width: float, height: float, gap: float = 0
    ) -> tuple[Text, float]:
        """At the first of `sizes` that fits, or else at the last, cut short with an ellipsis."""
        for size in sizes:
            if self.height(text, size, width, gap) <= height + 0.01:
                return text, size
        fits, overflows = 0, sum(len(run.words) for each in text for run in each)
        while overflows - fits > 1:
            middle = (fits + overflows) // 2
            if self.height(_opening(text, middle), size, width, gap) <= height + 0.01:
                fits = middle
            else:
                overflows = middle
        return _opening(text, fits), size

    def _width(self, words: str, run: Run, size: float) -> float:
        weight = font.BOLD if run.is_bold else font.REGULAR
        return self.stretch * font.width(printable(words), run.size(size), weight)


def _opening(text: Text, n_characters: int) -> Text:
    kept: list[list[Run]] = []
    for paragraph in text:
        kept.append([])
        for run in paragraph:
            if len(run.words) >= n_characters:
                kept[-1].append(run._replace(words=run.words[:n_characters].rstrip() + "…"))
                return kept
            kept[-1].append(run)
            n_characters -= len(run.words)
    return kept
