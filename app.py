"""Splitwood's entry point: `streamlit run app.py`."""

import streamlit as st

from core.runtime.blas import one_blas_thread_for_good
from ui.shell import frame, scripts, warmup

PAGES = {
    "": [
        ("start", "Start", "home"),
        ("data", "Data", "table_view"),
        ("findings", "Findings", "lightbulb"),
    ],
    "One tree": [
        ("tree", "Decision tree", "account_tree"),
        ("pruning", "Pruning", "content_cut"),
    ],
    "Many trees": [
        ("bagging", "Bagging", "shuffle"),
        ("forest", "Random forest", "forest"),
        ("adaboost", "AdaBoost", "fitness_center"),
        ("boosting", "Gradient boosting", "stairs"),
    ],
    "Beyond trees": [
        ("prim", "PRIM", "crop_free"),
        ("mars", "MARS", "show_chart"),
        ("experts", "Mixture of experts", "groups"),
    ],
    "Decide": [
        ("compare", "Compare", "leaderboard"),
        ("predict", "Predict", "online_prediction"),
        ("act", "Act", "ads_click"),
        ("report", "Report", "description"),
    ],
}


def main() -> None:
    one_blas_thread_for_good()
    st.set_page_config(layout="wide", page_icon=frame.ICON, initial_sidebar_state=220)
    pages = {
        group: [
            st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=name == "start")
            for name, title, icon in members
        ]
        for group, members in PAGES.items()
    }
    frame.run(st.navigation(pages, expanded=True))


# Without `st.App`, a deep link into a fresh server would run a file in pages/ on its own.
app = st.App(main, lifespan=warmup.lifespan, routes=scripts.routes())
