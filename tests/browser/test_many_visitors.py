"""One server, used by several people at once, and by one who changes their mind."""

import numpy as np
import pandas as pd
import psutil
import pytest

from benchmarks.browser_driver import Visitor

NAMES = ["alder", "birch", "cedar", "hazel", "larch", "maple", "olive", "rowan", "spruce", "willow"]
PAGES = ["Random forest", "Gradient boosting", "MARS", "PRIM", "Decision tree"]


@pytest.fixture
def visitors(browser, server):
    logged, everyone = len(server.log.read_text()), [Visitor(browser, server.url) for _ in NAMES]
    yield everyone
    for visitor in everyone:
        visitor.page.close()
    assert "Traceback" not in server.log.read_text()[logged:]


def test_ten_visitors_at_once_each_see_only_their_own_table(visitors, tmp_path):
    def all_at_once(act):
        """Nobody waits for the server before the next one acts."""
        for place, visitor in enumerate(visitors):
            act(place, visitor)

    def upload(place, visitor):
        x, other = np.random.default_rng(place).uniform(0, 100, (2, 1500)).round(1)
        name = NAMES[place]
        frame = pd.DataFrame({f"{name} height": x, "other": other, f"{name} falls": x > 30 + 4 * place})
        file = {"name": "trees.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
        visitor.page.locator("input[type=file]").set_input_files(file)

    def check(title):
        for place, visitor in enumerate(visitors):
            visitor.page.get_by_role("heading", name=title(place), exact=True).wait_for()
            words = visitor.settle(100).words
            assert [name for name in NAMES if f"{name} " in words] == [NAMES[place]]
            assert f"{NAMES[place]} height" in words

    all_at_once(lambda _, visitor: visitor.page.goto(visitor.url, wait_until="commit"))
    all_at_once(lambda _, visitor: visitor.page.locator("input[type=file]").wait_for(state="attached"))
    all_at_once(upload)
    check(lambda _: "Findings")
    all_at_once(lambda place, visitor: visitor.link(PAGES[place % 5]).click())
    check(lambda place: PAGES[place % 5])


@pytest.mark.parametrize("change", ["slider", "page"])
def test_a_changed_control_stops_a_long_fit(visitor, server, change):
    """The fit would take minutes, so the server falls idle only if it was stopped."""
    settings = "adaboost.n_estimators=5000&adaboost.max_depth=12&adaboost.learning_rate=0.001"
    visitor.page.goto(f"{visitor.url}/adaboost?sample=spheres&{settings}")
    visitor.page.get_by_text("Fitting: AdaBoost").wait_for()
    if change == "slider":
        visitor.page.get_by_role("slider", name="Rounds").press("Home")
    else:
        visitor.link("Data").click()
    assert "5,000" not in visitor.settle().finding
    process = psutil.Process(server.pid)
    assert any(process.cpu_percent(1) < 3 for _ in range(10))
