"""The box that the page is looking at: picking it, its figures, and storing changes to it."""

from dataclasses import dataclass

import streamlit as st

from core import naming
from core.methods.prim import edits, inspection
from core.methods.prim.limits import Box
from core.methods.prim.peeling import Peeling
from core.tree.inspect.segments import Segment
from ui.shell import cache, flow, undo
from ui.shell.fits import Fit
from ui.widgets import controls, text
from views import phrases
from views.prim import words


@dataclass(frozen=True)
class Focus:
    fit: Fit
    place: int
    """In the list of boxes; one past the end for a box that is yet to be made."""

    @property
    def box(self) -> Box:
        boxes = self.fit.model.boxes
        return boxes[self.place] if self.place < len(boxes) else ()

    @property
    def direction(self) -> str:
        return self.fit.model.settings["direction"]

    @property
    def segments(self) -> list[Segment]:
        model, study = self.fit.model, self.fit.study
        return self.fit.shared(
            ("boxes",), lambda _: inspection.segments(model, study.data, study.plan.held_out)
        )

    @property
    def segment(self) -> Segment | None:
        return self.segments[self.place] if self.box else None

    @property
    def search_key(self) -> tuple[object, ...]:
        """Names the search for this box, which a change to the box itself leaves alone."""
        return self.fit.fitted_key, edits.as_json(self.fit.model.boxes[: self.place])

    @property
    def peeling(self) -> Peeling:
        model, train = self.fit.model, self.fit.study.data
        return cache.shared(
            (*self.search_key, "peeling"),
            lambda progress: inspection.shown_peeling(model, train, self.place, progress),
            "Peeling",
        )

    @property
    def is_own(self) -> bool:
        """Whether the user has changed this box or an earlier one."""
        model = self.fit.model
        return bool(model.boxes[: self.place + 1] != model.found[: self.place + 1])

    @property
    def verdict(self) -> inspection.Verdict | None:
        """None for the user's own box, whose making no fold can repeat."""
        if self.is_own or (box := self.segment) is None:
            return None
        cross, place, direction = self.fit.cross_fitted, self.place, self.direction
        key = (self.fit.fitted_key, "verdict", place)
        return cache.result(key, lambda _: inspection.verdict(cross, place, direction, box.share))

    def store(self, box: Box) -> None:
        """Put `box` in this place, or remove the one there if `box` has no limit. Safe in a callback."""
        undo.set_edits("prim", edits.as_json(edits.with_box(self.fit.model.boxes, self.place, box)))


def pick(fit: Fit) -> Focus:
    """Call it within a row."""
    n_boxes = len(fit.model.boxes)
    places = list(range(min(n_boxes + 1, edits.MOST_BOXES)))
    if not n_boxes:
        return Focus(fit, 0)
    place = controls.switch(
        "Box",
        places,
        "prim.box",
        show=lambda place: str(place + 1) if place < n_boxes else "New",
        help="Boxes form an ordered list: a row belongs to the first one that holds it.",
    )
    return Focus(fit, place)


def finding(focus: Focus) -> None:
    fit, box = focus.fit, focus.segment
    study = fit.study
    if box:
        overall = study.outcome.question.figure(study.data)
        lead, rest = words.finding(box, study.outcome, overall, focus.direction, focus.verdict)
        return text.finding(lead, rest + flow.first_look_note(fit))
    invitation = "Click a point on the curve, or drag over the rows, to make one."
    if fit.model.boxes or fit.edited:
        rows_left = naming.count(focus.segments[-1].n_rows)
        return text.finding(f"A new box, among the {rows_left} that are in no other.", invitation)
    return text.finding(
        f"PRIM finds no box with a clearly {focus.direction}er {phrases.measure(study.outcome)}.",
        f"{phrases.SEE_FINDINGS} {invitation}{flow.first_look_note(fit)}",
    )


def figures(focus: Focus) -> None:
    fit = focus.fit
    with st.container(gap="xsmall"):
        if box := focus.segment:
            flow.figures(words.cards(box, fit.study.outcome, focus.direction, focus.verdict))
        with st.container(horizontal=True, vertical_alignment="center"):
            if (steps := undo.steps_of("prim")).past or steps.future:
                undo.buttons("prim")
            if fit.edited:
                st.button(
                    "Back to the automatic boxes",
                    on_click=undo.set_edits,
                    args=("prim", None),
                )
                text.caption(
                    "These boxes are yours, and other pages use them. You chose them with the rows in view, so "
                    "their figures may flatter. The settings now change only the curve."
                )
            elif fit.may_flatter:
                text.caption("You have tuned the search with its check in view, so the check may flatter.")
