"""Serves plotly.js, the chart's modules, the diagrams' font and the gallery, which Streamlit would send each time."""

import json
from importlib.resources import files
from pathlib import Path

import plotly
import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from core.analysis import digest
from ui.widgets import text
from views import font

# The addresses change with the contents, so a browser never uses an older release's copy.
_PLOTLY = f"scripts/plotly-{plotly.__version__}"
_SERVED = sorted([*text.ASSETS.glob("chart*.js"), *text.ASSETS.glob("gallery/*.svg")])
_OWN = f"scripts/{digest(*(path.read_text('utf-8') for path in _SERVED))[:12]}"
GALLERY = f"{_OWN}/gallery"

_LOAD = f'Promise.all(["{_PLOTLY}/plotly.min.js", "{_OWN}/chart.js"].map((path) => import(new URL(path, location))))'

SAVER = f"{_OWN}/chart_files.js"
"""The module that saves a picture as a file."""

CHART = f"""
let loading;
export default async (component) => (await (loading ??= {_LOAD}))[1].default(component);
"""
"""A component's code that stands for the chart's.

It has no top-level `await`: WebKit lets a second importer run before that has settled (its bug 242740).
"""


def preload() -> None:
    """Declare the font, and have the browser fetch the scripts now, so that the first chart need not wait."""
    faces = {weight: f"{_OWN}/fonts/{file.name}" for weight, file in font.FILES.items()}
    code = f"""
        for (const [weight, path] of Object.entries({json.dumps(faces)})) {{
          const face = `font-family: "{font.NAME}"; font-weight: ${{weight}}; src: url("${{new URL(path, location)}}")`;
          document.head.appendChild(document.createElement("style")).textContent = `@font-face {{ ${{face}} }}`;
        }}
        setTimeout(() => {_LOAD}, 100);
        export default () => undefined;
    """
    st.components.v2.component("preload", js=code)(key="preload")


def routes() -> list[Mount]:
    base = Path("/", st.get_option("server.baseUrlPath")).as_posix().rstrip("/")
    folders = {_PLOTLY: str(files("plotly") / "package_data"), _OWN: str(text.ASSETS)}
    return [Mount(f"{base}/{path}", StaticFiles(directory=folder)) for path, folder in folders.items()]
