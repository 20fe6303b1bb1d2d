"""A link or a saved analysis may hold anything. No page fails on it, and the analysis can still be saved."""

import copy
import json
import random

import pytest

from core import methods
from core.analysis import Source, digest, saved
from core.analysis.choices import Choices
from core.analysis.untrusted_json import parse_json
from core.data.reading import Options
from tests.app_driver import charts, checked, finding, go, open_app, upload
from tests.app_reader import PAGES, offers, tour
from tests.saved_files import ODD, VERSION_1, places
from tests.sweeps import sweep
from views.report.parts import PIN

MANGLED = ["NaN", "-Infinity", '"\\ud800"', '{"\\ud800":true}', "[" * 600 + "]" * 600, "{"]


class AnyView(dict):
    """The view of a link that gives an odd value for every control that a page asks about."""

    def __init__(self, rng):
        self.rng, self["present"] = rng, False

    def get(self, key, default=None):
        return (
            super().get(key, default) if key.endswith("tab") else self.setdefault(key, self.rng.choice(ODD))
        )


@pytest.mark.parametrize("seed", sweep(range(12), 1))
def test_any_value_for_any_view_control_is_passed_over(seed):
    at = upload(open_app(), Source("sent.splitwood", VERSION_1))
    at.session_state["analysis"].view = AnyView(random.Random(seed))
    for page in PAGES:
        assert list(tour(at, page))
    assert len(at.session_state["analysis"].view) > 20


@pytest.mark.parametrize("seed", sweep(range(60), 3))
def test_a_link_with_odd_choices_reading_and_settings_opens_and_saves(seed):
    rng = random.Random(seed)
    values = [*map(json.dumps, [*ODD, "species", "island", "latest", "column", "regression"]), *MANGLED]
    names = [f"{name}.{param.name}" for name in methods.NAMES for param in methods.get(name).params]
    link = {name: rng.choice(values) for name in [*vars(Choices()), *rng.sample(names, 30), "view.", "tree"]}
    link["reading"] = f'{{"{rng.choice(list(vars(Options())))}":{rng.choice(values)}}}'
    at = open_app(rng.choice(PAGES), sample="penguins", **link)
    for page in PAGES if seed >= 3 else ["data", *rng.sample(PAGES, 4)]:
        go(at, page)
        assert page == "start" or at.error or finding(at)
    analysis = at.session_state["analysis"]
    described = parse_json(json.dumps(saved.describe(analysis)))
    assert saved.restore(described, analysis.source).settings == analysis.settings


@pytest.mark.parametrize("seed", sweep(range(60), 3))
def test_a_saved_analysis_with_odd_settings_edits_and_pins_opens(seed):
    rng, analysis = random.Random(seed), saved.load(VERSION_1)
    (pin,) = analysis.pins.values()
    figure = json.loads(pin["figure"])
    for part in (analysis.settings["tree"], *analysis.edits.values(), figure["data"][0], figure["layout"]):
        for holder, key in rng.choices(list(places(part)), k=2) if part else ():
            holder[key] = copy.deepcopy(rng.choice(ODD))
    for edits in analysis.edits.values():
        edits[rng.choice(methods.NAMES)] = rng.choice(ODD)
    pin["figure"] = json.dumps(figure)
    at = upload(open_app(), Source("sent.splitwood", saved.save(analysis)))
    assert at.session_state["analysis"].pins
    for page in ("tree", "pruning", "prim", "compare", "predict", "report"):
        with offers() as (_, files):
            go(at, page)
        assert all(make() is not None for make in files.values())
    at.session_state["analysis"].view["report.part"] = digest(PIN + next(iter(analysis.pins)))[:10]
    assert charts(checked(at.run())) or at.warning
