"""The tabs on the whole list of boxes, and on how a tree does at the same job."""

import streamlit as st

from core.explain.plane import Plane
from core.methods.prim import inspection
from core.methods.prim.objective import least_rows
from core.tree.inspect.segments import Segments
from ui.prim.focus import Focus
from ui.report import exports
from ui.shell import fits, flow
from ui.widgets import charts, controls, downloads, table, text
from views import phrases
from views.charts import surface
from views.prim import pictures, words
from views.tree import segments


def all_boxes(focus: Focus) -> None:
    fit, found = focus.fit, focus.segments
    model, frame, outcome = fit.model, fit.study.frame, fit.study.outcome
    text.write(
        "Read the list from the top: a row belongs to the first box that holds it, and gets that box's figure."
    )
    table.show(words.table(found, outcome), "boxes")
    with controls.row():
        help = "Every row of your table that lies in a box, with the box's number"
        downloads.button(
            "Rows in the boxes", "box rows.csv", lambda: inspection.rows_by_box(model, frame), help=help
        )
        downloads.button("Boxes as CSV", "boxes.csv", lambda: words.figures(found, outcome))
        exports.sql(fit)
        if focus.box:
            st.button(
                f"Remove box {focus.place + 1}", icon=":material/delete:", on_click=focus.store, args=((),)
            )
    flow.scores(fit)


def beside_a_tree(focus: Focus, plane: Plane) -> None:
    study, model = focus.fit.study, focus.fit.model
    if not model.boxes:
        return text.write("There is no box to compare yet.")
    with controls.row():
        depth = controls.slide("Levels of the tree", 1, 6, "prim.depth", 3, width=220)
    least = least_rows(len(study.data), model.settings["min_support"])
    tree = fits.fit("tree", study, {"max_depth": depth, "min_samples_leaf": least, "prune": None})
    grown, data = tree.model.tree, study.data
    groups = tree.shared(("segments",), lambda _: Segments.of(grown, data, study.plan.held_out))
    box, leaf = focus.segments[0], groups.leaves()[0 if focus.direction == "high" else -1]
    charts.show(
        pictures.beside_figure(plane, study.data.sample(surface.MOST_DOTS), box, leaf),
        "prim-beside",
        f"PRIM's first box and a tree's best leaf: {phrases.subject(study.outcome)}",
        f"A tree splits to predict every row, so it takes big bites. PRIM seeks one group, a slice at a time. "
        f"Either can win. Both must keep at least {least:,} rows. Bold dots are inside.",
    )
    for place, segment in zip(st.columns(2), (box, leaf), strict=True):
        with place:
            st.markdown(f"**{text.plain(segment.rule.brief)}**")
            text.write(segments.check_words(segment, data.outcome))
    return None
