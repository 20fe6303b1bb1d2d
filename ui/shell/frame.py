"""What surrounds every page: styles, the sidebar, refusals, and what the browser is given to keep."""

from typing import Any
from urllib.parse import urlencode

import streamlit as st

from core import naming, wording
from core.errors import InputError
from ui.findings import present
from ui.shell import browser, jobs, loading, opening, recent, scripts, state, tour, warmup
from ui.widgets import controls, text

ICON = str(text.ASSETS / "icon.svg")


def run(page: Any) -> None:
    session = st.session_state
    if session.get("page") != page.title:
        recent.refresh()
    session["page"] = page.title
    st.set_page_config(page_title=f"{page.title} · Splitwood")
    st.logo(str(text.ASSETS / "logo.svg"), icon_image=ICON, size="large")
    st.html(f"<style>{text.asset('app.css')}</style>")
    unseen = st.container(key="address", gap=None)
    with unseen:
        scripts.preload()
    if not opening.begin():
        return
    state.arrive(page.url_path)
    with controls.page_run(), jobs.page_run(), naming.using(naming.Names()):
        tour.guide(page.url_path)
        with unseen:
            browser.send(sent := _snapshot())
        with st.sidebar:
            presenting = state.has_analysis() and present.switch()
            _way_back()
            browser.warn_if_storage_failed()
            warmup.status()
        if remark := session.pop("remark", None):
            st.toast(text.plain(remark), icon=":material/history:", duration="long")
        try:
            if presenting:
                present.show()
            elif state.has_analysis() or not page.url_path:
                page.run()
            else:
                opening.show_without_analysis()
        except InputError as error:
            text.error(str(error))
        if (changed := _snapshot()) != sent:
            with unseen:
                browser.send(changed, is_correction=True)


def _snapshot() -> browser.Snapshot:
    return recent.snapshot() if state.has_analysis() else browser.Snapshot(urlencode(loading.awaited()))


def _way_back() -> None:
    if (earlier := state.replaced()) and not tour.is_on():
        label = text.plain(f"Back to {wording.shorten(earlier.source.title)}")
        st.button(
            label, "way-back", on_click=state.replace_with, args=(earlier,), icon=":material/undo:", wrap=True
        )
