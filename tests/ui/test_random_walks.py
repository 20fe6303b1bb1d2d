"""Whatever came before, a page shows what a new session with the same choices and empty caches would."""

import copy
import random
import re

import numpy as np
import pandas as pd
import pytest

from core import methods
from tests.app_driver import as_source, checked, empty_caches, go, open_analysis, open_app, upload
from tests.app_reader import PAGES, offers, shown
from tests.sweeps import sweep

STEPS = 45
METHOD_OF = {"pruning": "tree", "experts": "hme"}


def table(seed):
    """The files share their name, size and columns, so that only their cells tell them apart."""
    rng = np.random.default_rng(seed)
    age, spend, noise = rng.uniform(20, 70, (3, 200)).round(1)
    plan = rng.choice(["basic", "plus", "pro"], 200)
    value = (age * (1 + seed) + 30 * (plan == "pro") + 2 * np.maximum(spend - 45, 0) + noise / 2).round(1)
    left = np.where(rng.random(200) < np.where(age > 45, 0.8, 0.15), "yes", "no")
    frame = pd.DataFrame({"age": age, "spend": spend, "plan": plan, "value": value, "left": left})
    frame.loc[rng.random(200) < 0.1, "spend"] = np.nan
    return as_source(frame, "customers.csv")


class Walker:
    def __init__(self, seed):
        self.rng, self.page = random.Random(seed), "findings"
        self.at = upload(open_app(), table(0))
        self.views = {}

    @property
    def analysis(self):
        return self.at.session_state["analysis"]

    def step(self):
        moves = {self.file: 1, self.header: 3, self.predictors: 1, self.setting: 4}
        moves |= {self.button: 4, self.view: 6, self.another_page: 4}
        (move,) = self.rng.choices(list(moves), list(moves.values()))
        move()
        checked(self.at.run())
        self.at.session_state["predictors.open"] = self.analysis.view["present"] = False
        self.at.session_state["prepare.form"] = None  # Like an open popover, it is not part of the analysis.
        for button in self.at.button:
            if button.label == "Go ahead":
                checked(button.click().run())
        # The second drawing is without any passing message about the move.
        with offers() as (self.views, _):
            go(self.at, self.page)
        return move.__name__

    def file(self):
        upload(self.at, table(self.rng.randrange(3)))

    def header(self):
        boxes = [box for box in self.at.selectbox if box.key in ("target", "positive")]
        box = self.rng.choice(boxes)
        box.select(self.rng.choice(box.options))

    def predictors(self):
        self.at.session_state["predictors.open"] = True
        box = self.at.run().multiselect("predictors")
        self.at.session_state["predictors.open"] = True
        box.set_value(self.rng.sample(box.options, self.rng.randint(1, 4)))

    def setting(self):
        name = METHOD_OF.get(self.page, self.page)
        method = methods.get(name if name in methods.NAMES else self.rng.choice(["tree", "boosting"]))
        param = self.rng.choice(method.params)
        values = [*param.choices, *param.stops[:6]] or [param.low or not param.default]
        self.analysis.settings.setdefault(method.name, {})[param.name] = self.rng.choice(values)

    def button(self):
        """Edits the tree and the boxes, undoes, pins, or takes up what a page offers."""
        if buttons := [button for button in self.at.main.button if not button.disabled]:
            self.rng.choice(buttons).click()

    def view(self):
        nodes = {"tree.node": range(5)} if self.page == "tree" else {}
        if views := self.views | nodes:
            tabs = [key for key in views if key.endswith("tab")]
            key = self.rng.choice([*views, *tabs, *tabs])
            self.analysis.view[key] = self.rng.choice(views[key])

    def another_page(self):
        self.page = self.rng.choice([*PAGES[1:], "tree", "tree", "prim"])


def lasting(contents):
    """Undo's steps belong to the session, not to the analysis."""
    return [part for part in contents if part not in ("Undo", "Redo")]


def without_timings(contents, page):
    """Compare's chart shows fit times, so after a refit it is no longer the chart that was pinned."""
    if page != "compare":
        return repr(contents)
    return re.sub(r"(under )?[\d.]+ m?s\b|(?<=Pin)ned|(Put|Take) this chart .*", "", repr(contents))


@pytest.mark.parametrize("seed", sweep(range(30), 1))
def test_what_is_shown_belongs_to_the_current_choices(seed):
    walker, seen = Walker(seed), []
    for _ in range(STEPS):
        move, analysis = walker.step(), walker.analysis
        choices = copy.deepcopy(analysis, {id(analysis.source): analysis.source})
        seen.append((move, walker.page, choices, lasting(shown(walker.at))))
    assert len({repr(contents) for *_, contents in seen}) > STEPS / 4
    for step, (move, page, choices, contents) in enumerate(seen):
        empty_caches()
        fresh = lasting(shown(open_analysis(choices, page)))
        for walked, expected in zip(contents, fresh, strict=False):
            assert without_timings(walked, page) == without_timings(expected, page), (step, move, page)
        assert len(contents) == len(fresh), (step, move, page)
