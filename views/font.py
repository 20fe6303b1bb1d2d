"""The font that diagrams are set in. It ships with the app, so text has the same width on every machine.

Liberation Sans has Arial's widths, so a diagram also holds in programs that ignore an embedded font.
"""

import base64
import io
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from fontTools.ttLib import TTFont

NAME = "Liberation Sans"
FAMILIES = f"{NAME}, Arial, Helvetica, sans-serif"
REGULAR, BOLD = 400, 700

_FOLDER = Path(__file__).parents[1] / "assets" / "fonts"
FILES = {REGULAR: _FOLDER / "LiberationSans-Regular.ttf", BOLD: _FOLDER / "LiberationSans-Bold.ttf"}


@lru_cache(maxsize=4096)
def width(words: str, size: float, weight: int = REGULAR) -> float:
    advances = _advances(weight)
    return size * sum(advances[each] if each in advances else _fallback_advance(each) for each in words)


def embedded(words: str) -> str:
    """CSS that carries the glyphs of `words`, for a file that must stand alone."""
    from fontTools import subset  # Slow to import, and only downloads need it.

    faces = []
    for weight, file in FILES.items():
        subsetter = subset.Subsetter(subset.Options(hinting=False, legacy_kern=True))
        # The font editor's time stamps draw a warning, and the layout tables take most of a report's time to parse.
        subsetter.options.drop_tables += ["FFTM", "GPOS", "GSUB", "GDEF"]
        subsetter.populate(text=words)
        with TTFont(file, recalcTimestamp=False) as font, io.BytesIO() as packed:
            subsetter.subset(font)
            font.flavor = "woff"
            font.save(packed)
            source = f"data:font/woff;base64,{base64.b64encode(packed.getvalue()).decode()}"
        faces.append(f"@font-face{{font-family:{NAME};font-weight:{weight};src:url({source})}}")
    return "".join(faces)


@cache
def _advances(weight: int) -> dict[str, float]:
    """Each character's width, in ems."""
    with TTFont(FILES[weight], lazy=True) as font:
        metrics, em = font["hmtx"], font["head"].unitsPerEm
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def _fallback_advance(character: str) -> float:
    """A generous guess for a character that the viewer's own fonts have to supply."""
    category = unicodedata.category(character)
    if category in ("Mn", "Cf"):  # Combining marks and joiners.
        return 0
    if category == "So":  # Emoji.
        return 1.3
    return 1.05 if unicodedata.east_asian_width(character) in ("W", "F", "A") else 0.8
