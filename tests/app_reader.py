"""Everything that a page shows, read from AppTest, and a way round all of its tabs and switches."""

import html
import json
import re
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

import pandas as pd

import app
from tests.app_driver import checked, go, unescaped
from ui.widgets import controls, downloads

PAGES = [name for members in app.PAGES.values() for name, _, _ in members]
UNREADABLE = re.compile(r"(?<![\w#])(nan|NaN|NaT|<NA>|inf|None|np\.\w+|\d[\d.]*e[-+]\d+|\d(,?\d){21,})(?!\w)")
_ENGLISH = re.compile(r"None(: one column| yet| of | among)")
_WORDED = (
    "label",
    "body",
    "help",
    "text",
    "options",
    "placeholder",
    "delta",
    "srcdoc",
    "code_text",
    "content",
)
_NOT_WORDS = ("bdata", "template", "args", "meta", "customdata")


def elements(at):
    return [node for node in at.main if getattr(node, "proto", None) is not None]


def shown(at):
    """Each element's contents, figures and tables included. Ids are left out."""
    found = []
    for node in elements(at):
        if node.type == "bidi_component":
            if node.proto.component_name not in ("address", "storage", "preload"):
                found.append(json.loads(node.proto.json or node.proto.bytes))
        elif node.type == "dataframe":
            found.append([list(node.value.columns), *node.value.astype(object).fillna("").values.tolist()])
        else:
            for field, value in node.proto.ListFields():
                if field.name in _WORDED:
                    found.append(value if isinstance(value, str) else [_option(each) for each in value])
    return found


def cards_charts_and_tables(at):
    """The part of `shown` that is not prose. The tree's node panel counts as a card."""
    drawn = [part for part in shown(at) if not isinstance(part, str)]
    panels = (each.proto.body for each in at.get("html"))
    return drawn + [body for body in panels if '"score-cards"' in body or "class='node-summary'" in body]


def _option(option):
    return option if isinstance(option, str) else option.content


def texts(value):
    """The strings within `shown`'s result, without their markup."""
    if isinstance(value, str):
        bare = re.sub(r"<(style|script)\b.*?</\1>|(?<!\\)</?[a-zA-Z][^<>]*>", " ", value, flags=re.DOTALL)
        yield html.unescape(unescaped(bare))
    elif isinstance(value, dict):
        yield from texts([member for name, member in value.items() if name not in _NOT_WORDS])
    elif isinstance(value, list):
        for member in value:
            yield from texts(member)


@cache
def _odd_cells(source):
    return {found[0] for found in UNREADABLE.finditer(source.raw.decode("latin-1"))}


def unreadable(at):
    """Where the page shows a programmer's word for a number, with some context. The file's own cells may."""
    analysis = at.session_state["analysis"]
    cells, words = _odd_cells(analysis.source), texts(shown(at))
    if analysis.view.get("mars.exact"):  # It asks for every decimal.
        words = (re.sub(r"(?<=\d\.\d)\d+", "", text) for text in words)
    return {
        " ".join(text[max(found.start() - 50, 0) : found.end() + 20].split())
        for text in words
        for found in UNREADABLE.finditer(text)
        if not _ENGLISH.match(text, found.start()) and found[0] not in cells
    }


@contextmanager
def offers():
    """Collects what pages offer as they are drawn: each view control's values, and each download."""
    views, files = {}, {}

    def noting(name, note):
        drawn = getattr(controls if name != "button" else downloads, name)

        def draw(*args, **more):
            note(*args, **more)
            return drawn(*args, **more)

        return draw

    def among(label, options, key, *_, **__):
        views[key] = list(options)

    def tabs(panels, key):
        held = (each if isinstance(each, dict) else [tab] for tab, each in panels.items())
        views[f"{key}.tab"] = [label for each in held for label in each]

    noted = {
        "tabs": tabs,
        "switch": among,
        "pick": among,
        "toggle": lambda label, key, *_, **__: views.update({key: [False, True]}),
        "slide": lambda label, low, high, key, *_, **__: views.update({key: [low, high]}),
    }
    button = noting("button", lambda label, name, make, **_: files.update({name: make}))
    with (
        patch.multiple(controls, **{name: noting(name, note) for name, note in noted.items()}),
        patch.object(downloads, "button", button),
    ):
        yield views, files


def tour(at, page, every_control=False):
    """Draws a page with each tab open, and makes its downloads. Yields a name for each view once it is drawn.

    With `every_control`, the last value of every other view control is drawn as well.
    """
    seen, view = {"present"}, at.session_state["analysis"].view
    with offers() as (views, files):

        def explore(name):
            for make in [files.pop(file) for file in list(files)]:
                assert isinstance(make(), bytes | str | pd.DataFrame)
            yield " / ".join(name)
            new = {key: values for key, values in views.items() if key not in seen}
            seen.update(new)
            for key, values in new.items():
                before = dict(view)
                for value in values[1:] if key.endswith("tab") else values[1:][-1:] * every_control:
                    view[key] = value
                    checked(at.run())
                    yield from explore((*name, f"{key}={value}"))
                view.clear()
                view.update(before)

        go(at, page)
        yield from explore((page,))
