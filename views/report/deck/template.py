"""The empty presentation that a deck is written into: Splitwood's own, or the user's."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from lxml.etree import LxmlError
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER as KIND
from pptx.exc import PythonPptxError
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Pt

from core.errors import InputError
from views.charts import palette
from views.report.deck.canvas import HEIGHT, Area, drawingml, paint
from views.report.deck.typeset import Typesetter

TITLES = (KIND.TITLE, KIND.CENTER_TITLE)
BODIES = (KIND.BODY, KIND.OBJECT, KIND.SUBTITLE)
FOOTERS = (KIND.DATE, KIND.FOOTER, KIND.SLIDE_NUMBER)

_ABOUT_SLIDES = (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES)
"""These show and list the slides that a template came with."""
_MOST_BYTES = 200 * 2**20
_LEAST_BODY = (480, 250)
_NO_WIDER_THAN_ARIAL = re.compile("Arial|Helvetica|Calibri|Carlito|Aptos|Liberation Sans|Times New Roman")
_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LxmlError, PythonPptxError),
    *(LookupError, ValueError, TypeError, AttributeError, ZeroDivisionError),
)

_WIDTH, _MARGIN = 960, 48
_COLOURS = {
    **{"dk1": "#22272b", "lt1": palette.PAPER, "dk2": "#12343b", "lt2": "#f2f5f7"},
    **{f"accent{n}": colour for n, colour in enumerate((palette.ACCENT, *palette.SERIES[:5]), 1)},
    **{"hlink": palette.BLUE, "folHlink": palette.PINK},
}
_PLACES = {
    KIND.TITLE: Area(_MARGIN, 44, 864, 62),
    KIND.BODY: Area(_MARGIN, 116, 864, 382),
    KIND.FOOTER: Area(_MARGIN, 508, 640, 18),
    KIND.DATE: Area(700, 508, 140, 18),
    KIND.SLIDE_NUMBER: Area(852, 508, 60, 18),
    KIND.CENTER_TITLE: Area(84, 130, 792, 160),
    KIND.SUBTITLE: Area(84, 318, 792, 130),
}


@dataclass(frozen=True)
class Template:
    presentation: Any
    cover: Any
    """The layout of the first slide."""
    titled: Any
    """The layout with a title and the least else."""
    body: Area
    """Where that layout has room."""
    unit: float
    setter: Typesetter
    is_own: bool

    def area_of(self, shape: Any) -> Area:
        return _area_of(shape, self.unit)


def opened(raw: bytes | None = None) -> Template:
    """`raw` is a .pptx or .potx file. Its slides are dropped."""
    try:
        return _template(
            Presentation(_edited(raw, _as_presentation) if raw is not None else io.BytesIO(_own())),
            raw is None,
        )
    except InputError:
        raise
    except _FAULTS as error:
        raise InputError(
            "The template cannot be read. It must be a PowerPoint file, .pptx or .potx, with no password."
        ) from error


def placeholders(owner: Any, kinds: tuple[KIND, ...]) -> list[Any]:
    return [each for each in owner.placeholders if each.placeholder_format.type in kinds]


def _template(presentation: Any, is_own: bool) -> Template:
    for slide in presentation.element.xpath("p:sldIdLst/p:sldId"):
        presentation.part.drop_rel(slide.rId)
        slide.getparent().remove(slide)
    for naming_slides in presentation.element.xpath(
        "p:custShowLst | p:extLst/p:ext[*[local-name()='sectionLst']]"
    ):
        naming_slides.getparent().remove(naming_slides)
    package = presentation.part.package
    for link in [each for each in package.iter_rels() if each.reltype in _ABOUT_SLIDES]:
        package.drop_rel(link.rId)

    unit = presentation.slide_height / HEIGHT
    layouts = [
        layout
        for master in presentation.slide_masters
        for layout in master.slide_layouts
        if any(title.width and title.height for title in placeholders(layout, TITLES))
    ]
    roomy = [(layout, body) for layout in layouts if (body := _body(layout, presentation.slide_width, unit))]
    if not roomy:
        raise InputError(
            "The template has no layout with a title at the top and room for a chart below it. "
            'Add a "Title Only" layout under View, Slide Master.'
        )
    titled, body = min(
        roomy, key=lambda each: len(each[0].placeholders) - len(placeholders(each[0], FOOTERS))
    )
    cover = next((each for each in layouts if placeholders(each, (KIND.CENTER_TITLE, KIND.SUBTITLE))), titled)
    theme = titled.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob.decode(errors="replace")
    fonts = re.findall(r'<a:latin typeface="([^"]*)"', theme)[:2]
    stretch = 1.02 if all(map(_NO_WIDER_THAN_ARIAL.fullmatch, fonts)) else 1.18
    return Template(presentation, cover, titled, body, unit, Typesetter(stretch), is_own)


def _body(layout: Any, slide_width: int, unit: float) -> Area | None:
    """The master's text area, less what the layout's title and footers take. None if that is too small."""
    title = _area_of(placeholders(layout, TITLES)[0], unit)
    texts = [_area_of(each, unit) for each in placeholders(layout.slide_master, BODIES) if each.width]
    whole = texts[0] if texts else Area(_MARGIN, 0, slide_width / unit - 2 * _MARGIN, HEIGHT - _MARGIN)
    footers = [
        each.top / unit for each in placeholders(layout, FOOTERS) if (each.top or 0) > unit * HEIGHT / 2
    ]
    top, bottom = max(whole.top, title.bottom + 4), min([whole.bottom, *footers])
    body = Area(whole.left, top, whole.width, bottom - top)
    return body if body.width >= _LEAST_BODY[0] and body.height >= _LEAST_BODY[1] else None


def _area_of(shape: Any, unit: float) -> Area:
    return Area(shape.left / unit, shape.top / unit, shape.width / unit, shape.height / unit)


def _edited(raw: bytes, edit: Callable[[str, bytes], bytes]) -> io.BytesIO:
    """A package with `edit` applied to each of its members."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as source, zipfile.ZipFile(file, "w") as copy:
        if sum(entry.file_size for entry in source.infolist()) > _MOST_BYTES:
            raise InputError(f"The template is over {_MOST_BYTES >> 20} MB. Save a copy without its slides.")
        for entry in source.infolist():
            copy.writestr(entry.filename, edit(entry.filename, source.open(entry).read(entry.file_size)))
    return file


def _as_presentation(member: str, contents: bytes) -> bytes:
    """A .potx differs from a .pptx only in its content type."""
    if member != "[Content_Types].xml":
        return contents
    if b"macroEnabled.main" in contents:
        raise InputError("The template has macros. Save a copy as .pptx or .potx.")
    return contents.replace(b"presentationml.template.main", b"presentationml.presentation.main")


@cache
def _own() -> bytes:
    """python-pptx's blank presentation, made wide and given Splitwood's look."""
    presentation: Any = Presentation()
    presentation.slide_width, presentation.slide_height = Pt(_WIDTH), Pt(HEIGHT)
    del presentation.element.xpath("p:sldSz")[0].attrib["type"]
    master, layouts = presentation.slide_master, presentation.slide_layouts
    for layout in list(layouts):
        if layout.name not in ("Title Slide", "Title and Content", "Title Only"):
            layouts.remove(layout)
    cover = layouts[0]
    for shape in [*master.placeholders, *placeholders(cover, TITLES + BODIES)]:
        kind = shape.placeholder_format.type
        shape.left, shape.top, shape.width, shape.height = map(Pt, _PLACES[kind])
        margins = dict.fromkeys(("lIns", "tIns", "rIns", "bIns"), "0")
        anchor = {KIND.CENTER_TITLE: "b", KIND.TITLE: "t"}.get(kind)
        shape.element.xpath(".//a:bodyPr")[0].attrib.update(margins | ({"anchor": anchor} if anchor else {}))
        for style in shape.element.xpath(".//a:lvl1pPr"):
            style.set("algn", "r" if kind in (KIND.DATE, KIND.SLIDE_NUMBER) else "l")
        for style in shape.element.xpath(".//a:lvl1pPr/a:defRPr") * (kind in FOOTERS):
            style.set("sz", "1000")
    master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")[0].set("algn", "l")
    master.element.xpath("p:txStyles/p:titleStyle//a:defRPr")[0].attrib.update({"sz": "2400", "b": "1"})
    for level, style in enumerate(master.element.xpath("p:txStyles/p:bodyStyle//a:defRPr")):
        style.set("sz", "1600" if level else "1800")
    _darken(cover)
    file = io.BytesIO()
    presentation.save(file)
    return _edited(file.getvalue(), _with_own_theme).getvalue()


def _darken(layout: Any) -> None:
    paint(layout.background.fill, _COLOURS["dk2"])
    for shape in placeholders(layout, TITLES + BODIES):
        colour = "bg1" if shape.placeholder_format.type in TITLES else "bg2"
        styles = shape.element.xpath(".//a:lstStyle")[0]
        styles[:] = [
            drawingml(
                '<a:lvl1pPr marL="0" indent="0" algn="l"><a:buNone/><a:defRPr><a:solidFill>'
                f'<a:schemeClr val="{colour}"/></a:solidFill></a:defRPr></a:lvl1pPr>'
            )
        ]


def _with_own_theme(member: str, contents: bytes) -> bytes:
    if not member.startswith("ppt/theme/"):
        return contents
    colours = "".join(f'<a:{name}><a:srgbClr val="{hex[1:]}"/></a:{name}>' for name, hex in _COLOURS.items())
    scheme = f'<a:clrScheme name="Splitwood">{colours}</a:clrScheme>'
    theme = re.sub("<a:clrScheme.*</a:clrScheme>", scheme, contents.decode())
    return theme.replace('"Calibri"', '"Arial"').replace("Office Theme", "Splitwood").encode()
