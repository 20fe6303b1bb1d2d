"""The browser keeps widgets and charts from one run to the next. After any clicks they equal a fresh page's."""

import random

import pytest

from tests.sweeps import sweep

PAGES = ["Decision tree", "Pruning", "Bagging", "Gradient boosting", "PRIM", "MARS"]
_SHOWN = """main => ({
  fields: [...main.querySelectorAll("input:not([hidden] *)")].map((input) => input.ariaValueText ?? input.value),
  picked: [...main.querySelectorAll("[aria-checked=true], [aria-selected=true]")].map((each) => each.textContent),
  words: [...main.querySelectorAll(".plot text")].map((each) => each.textContent).sort(),
  dots: [...main.querySelectorAll(".plot")].map((plot) => plot.querySelectorAll(".stamps > path").length),
})"""


def step(visitor, rng):
    main = visitor.page.get_by_test_id("stMain")
    kinds = {
        "drop-down": main.locator("[data-testid=stSelectbox] input"),
        "slider": main.locator("[data-testid=stSlider] input"),
        "switch": main.locator("button[aria-checked=false]"),
        "tab": main.get_by_role("tab", selected=False),
    }
    kind = rng.choice(["page", "drop-down", *(kind for kind, found in kinds.items() if found.count())])
    if kind == "page":
        return visitor.go(rng.choice(PAGES))
    control = kinds[kind].nth(rng.randrange(kinds[kind].count()))
    control.scroll_into_view_if_needed()
    visitor.settle(100)
    if kind == "slider":
        control.press(rng.choice(["ArrowLeft", "ArrowRight"]))
        return visitor.settle(800)  # Streamlit waits a moment for further keys.
    control.click()
    if kind == "drop-down":
        options = visitor.page.get_by_role("option")
        options.first.wait_for()
        options.nth(rng.randrange(min(options.count(), 5))).click()
    return visitor.settle()


@pytest.mark.parametrize("seed", sweep(range(12), 1))
def test_what_is_shown_after_random_clicks_is_what_a_reload_shows(visitor, seed):
    rng, main = random.Random(seed), visitor.page.get_by_test_id("stMain")
    visitor.open("tree?sample=penguins").page.set_default_timeout(30_000)
    for _ in range(2):
        for _ in range(7):
            step(visitor, rng)
        shown = visitor.settle().finding, main.evaluate(_SHOWN)
        visitor.page.reload()
        assert (visitor.settle().finding, main.evaluate(_SHOWN)) == shown
