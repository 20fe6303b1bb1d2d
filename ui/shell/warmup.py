"""Compiles the kernels in the background from start-up, the tree first, and shows how far that has got."""

import gc
import logging
import os
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st

from core import methods
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.data.reading import read_table
from core.data.samples import sample_bytes
from core.explain.contributions import contributions
from core.explain.dependence import partial_dependence
from core.explain.importance import leading_columns
from core.findings.evidence import Evidence
from core.methods.cart.opening import opening_tree

_HEAD_START_SECONDS = 2
"""For the first page. Loading kernels holds Python's lock, and that page needs only the tree's."""

_waiting: list[str] = []


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    if os.environ.get("SPLITWOOD_WARM_UP") != "0":
        _waiting.extend(methods.NAMES)
    threading.Thread(target=_warm_up, name="splitwood-warm-up", daemon=True).start()
    yield


def _warm_up() -> None:
    try:
        frames = [read_table(sample_bytes(name), f"{name}.csv").frame for name in ("health", "sine")]
        tables = [prepare(frame, Choices()).data for frame in frames]
        if _waiting:
            for data in tables:
                opening_tree(Evidence(data))
            time.sleep(_HEAD_START_SECONDS)
        while _waiting:
            for data in tables:
                model = methods.get(_waiting[0]).fit(data)
                leading_columns(model, data)
                partial_dependence(model, data, [0])
                contributions(model, data, data.X[0])
            _waiting.pop(0)
            # Compiled code and imported modules live for good: spare the collector from walking them.
            gc.freeze()
    except Exception:
        logging.getLogger(__name__).exception("Warm-up stopped; kernels will compile when first used.")
    finally:
        _waiting.clear()


def status() -> None:
    if _waiting:
        _status()


@st.fragment(run_every=2)
def _status() -> None:
    if left := len(_waiting):
        total = len(methods.NAMES)
        st.progress(1 - left / total, f"Preparing method {total - left + 1} of {total}")
        st.caption("This is slow on the first launch only.")
