"""Every page scores by the same folds, counts every row, and draws before it waits."""

import numpy as np
import pandas as pd
import pytest

from core.analysis.choices import Choices
from core.analysis.fit import Fit
from core.analysis.study import prepare
from core.explain.importance import cross_importance
from core.methods.linear import LINEAR
from core.validation.crossfit import CrossFit
from tests.app_driver import card, figure, finding, go, open_app, open_tab, set_settings, values_of
from ui.widgets import charts


def frame_of(n_rows=240, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3)).round(3), columns=list("abc"))
    return frame.assign(y=np.where(frame["a"] + rng.normal(0, 0.7, n_rows) > 0.5, "yes", "no"))


@pytest.mark.parametrize(
    ("page", "tab", "chart"), [("forest", "Adding trees", "adding"), ("adaboost", "By round", "errors")]
)
@pytest.mark.parametrize("holdout", ["none", "random"])
def test_a_curve_ends_at_the_score_in_the_card_and_the_sentence(page, tab, chart, holdout):
    at = open_app(frame=frame_of())
    at.session_state["analysis"].choices = Choices(target="y", holdout=holdout)
    open_tab(go(at, page), page, tab)
    name = "Unseen rows" if holdout == "none" else "Held-out rows"
    (line,) = (trace for trace in figure(at, chart)["data"] if trace["name"] == name)
    right = card(at, "Predicted right")
    assert f"{1 - values_of(line['y'])[-1]:.1%}" == right
    assert f"gets {right} of {240 if holdout == 'none' else 60} {name.lower()} right" in finding(at)


def test_the_picture_is_drawn_before_the_cross_fit_and_the_sentence_after(monkeypatch):
    at, events, show, cross = open_app(frame=frame_of(seed=1)), [], charts.show, CrossFit.of
    monkeypatch.setattr(charts, "show", lambda *args, **more: events.append("chart") or show(*args, **more))
    monkeypatch.setattr(CrossFit, "of", lambda *args: events.append("cross-fit") or cross(*args))
    assert finding(go(at, "mars")).startswith("The predicted chance of y: yes")
    assert events[:2] == ["chart", "cross-fit"]


def test_importance_pooled_over_folds_is_the_known_loss_of_a_linear_term():
    """Shuffling x in y = b x + noise adds 2 b² var(x) to the squared error."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2_000, 3)), columns=list("abc"))
    frame["y"] = 2 * frame["a"] + frame["b"] + rng.normal(size=2_000)
    found = cross_importance(Fit(LINEAR, prepare(frame, Choices(target="y"))).cross)
    assert [driver.rise for driver in found.drivers] == pytest.approx([8 / 6, 2 / 6, 0], abs=0.08)
    assert ([driver.column.name for driver in found.reliable], found.n_rows) == (["a", "b"], 2_000)


def test_a_model_that_ranks_a_rare_class_well_is_not_called_useless():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((2_000, 2)).round(3), columns=["a", "b"])
    at = open_app("bagging", frame=frame.assign(y=rng.random(2_000) < np.where(frame["a"] > 0.6, 0.15, 0.02)))
    assert f"It ranks {card(at, 'Ranked right')} of pairs" in finding(at)
    set_settings(at, "bagging", min_samples_leaf=1)
    assert f"({card(at, 'Ranked right')} ranked right), but" in finding(at)
    assert f"It ranks {card(go(at, 'boosting'), 'Ranked right')} of pairs" in finding(at)
