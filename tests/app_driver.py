"""Drives the app in-process with AppTest, from its entry point."""

import base64
import html
import json
import re
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import streamlit as st
from streamlit import config
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from core.analysis import Source
from ui.shell import cache, links

ENTRY = Path(__file__).parents[1] / "apptest_entry.py"

# `st.App` turns off the old habit of running a file in pages/ on its own. AppTest has no switch for that.
PagesManager.is_pages_directory_enabled = False
config.set_option("client.showErrorDetails", "full")


def open_app(page="start", sample=None, frame=None, file=None, **link):
    """The app on a page, with a sample, a DataFrame or a file loaded. `link` holds further URL parameters."""
    at = AppTest.from_file(str(ENTRY), default_timeout=180)
    at.query_params.update({"sample": sample, **link} if sample else link)
    at.run()
    if frame is not None:
        upload(at, as_source(frame))
    if file is not None:
        upload(at, Source(Path(file).name, Path(file).read_bytes()))
    return go(at, page)


def as_source(frame, name="table.csv"):
    return Source(name, frame.to_csv(index=False).encode())


def upload(at, source):
    go(at, "start").file_uploader[0].upload(source.name, source.raw).run()
    return checked(at)


def go(at, page):
    return checked(at.switch_page(f"pages/{page}.py").run())


def open_tab(at, page, label):
    at.session_state["analysis"].view[f"{page}.tab"] = label
    return checked(at.run())


def press(at, label):
    return checked(next(button for button in at.button if button.label == label).click().run())


def set_settings(at, method, **settings):
    at.session_state["analysis"].settings[method] = settings
    return checked(at.run())


def checked(at):
    assert not at.exception, "\n".join([at.exception[0].message, *at.exception[0].stack_trace])
    return at


def unescaped(markdown):
    return re.sub(r"\\(.)", r"\1", markdown).replace("\u2060", "")


def finding(at):
    """The page's opening sentence."""
    bodies = [element.proto.body for element in at.get("html") if 'class="finding"' in element.proto.body]
    return html.unescape(re.sub("<[^>]+>", "", bodies[0])).strip()


def words(at):
    """The page's Markdown, captions and alerts, as a reader sees them."""
    kinds = (at.markdown, at.caption, at.error, at.warning, at.info)
    return "\n".join(unescaped(element.value) for kind in kinds for element in kind)


def card(at, label):
    rows = [
        ElementTree.fromstring(each.proto.body)
        for each in at.get("html")
        if '"score-cards"' in each.proto.body
    ]
    return next(each[1].text for row in rows for each in row if each[0][0].text == label)


def components(at, name):
    return [each.proto for each in at.get("bidi_component") if each.proto.component_name == name]


def figure_in(chart):
    return json.loads(chart.bytes)["figure"]


def charts(at):
    return [figure_in(chart) for chart in components(at, "chart")]


def figure(at, key):
    return next(figure_in(chart) for chart in components(at, "chart") if chart.id.endswith(key))


def table_at(at, key):
    data = next(json.loads(each.json) for each in components(at, "table") if each.id.endswith(key))
    return pd.DataFrame(data["rows"], columns=data["columns"])


def tabs(at):
    return [label for bar in components(at, "tabs") for label in json.loads(bar.json)["tabs"]]


def panels(at):
    """What the page's tabs hold, by the labels that `open_tab` takes."""
    bars = [json.loads(bar.json)["tabs"] for bar in components(at, "tabs")]
    return [label for bar in bars for held in bar.values() for label in held]


def open_analysis(analysis, page="start"):
    """A new session that starts from this very `Analysis`, as one does from a saved file."""
    at = AppTest.from_file(str(ENTRY), default_timeout=180)
    with patch.object(links, "follow", return_value=analysis):
        at.run()
    return at if page == "start" else go(at, page)


def empty_caches():
    st.cache_data.clear()
    cache._light.clear()
    cache._heavy.clear()


def values_of(written):
    """An array of a figure, which may have been packed."""
    if isinstance(written, dict):
        return np.frombuffer(base64.b64decode(written["bdata"]), written["dtype"])
    return np.array(written)
