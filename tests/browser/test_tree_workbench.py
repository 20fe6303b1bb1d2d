import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from core.data import generated


def summary(visitor):
    return visitor.page.locator(".node-summary")


def nodes(visitor):
    return visitor.page.locator(".canvas .node")


def size(visitor):
    return visitor.page.locator(".score-card").filter(has_text="Size").locator(".value")


def point_at(visitor, target, across=0.5, down=0.5):
    """Plotly takes a click only for the point that it is hovering over."""
    box = target.bounding_box()
    visitor.page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=2)
    visitor.page.locator(".hoverlayer > g").first.wait_for()
    visitor.page.mouse.down()
    visitor.page.mouse.up()


def test_a_node_and_its_region_light_up_together_without_scrolling(visitor):
    page = visitor.open("tree?sample=churn").page
    page.locator("#n2").click()
    expect(summary(visitor)).to_contain_text("Day minutes is over 264.65")
    expect(page.locator(".st-key-node-panel .shapelayer path")).to_have_count(1)
    for part in (".finding", ".frame", ".st-key-node-panel .js-plotly-plot"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

    point_at(visitor.settle(), page.locator(".st-key-node-panel .nsewdrag"), 0.1, 0.9)
    expect(summary(visitor)).to_contain_text("Service calls is 3 or less")
    expect(page.locator(".node.selected")).not_to_have_id("n2")

    page.locator("tbody tr").filter(has_text="Voicemail plan is yes").first.click()
    expect(summary(visitor)).to_contain_text("Voicemail plan is yes")
    expect(page.locator(".node.selected")).to_be_in_viewport()


def test_the_arrow_keys_walk_the_tree_and_enter_picks_a_box(visitor):
    page = visitor.open("tree?sample=churn").page
    page.get_by_role("button", name="Start bare").focus()
    page.keyboard.press("Tab")
    expect(page.locator("#n0")).to_be_focused()
    for key, node in (
        ("ArrowDown", 1),
        ("ArrowRight", 2),
        ("ArrowLeft", 1),
        ("ArrowUp", 0),
        ("ArrowDown", 1),
    ):
        page.keyboard.press(key)
        expect(page.locator(f"#n{node}")).to_be_focused()
    page.keyboard.press("Enter")
    expect(summary(visitor)).to_contain_text("Day minutes is 264.65 or less")
    expect(visitor.settle().page.locator("#n1")).to_be_focused()


def test_the_group_in_the_opening_sentence_is_marked_and_not_folded_away(visitor):
    marked = visitor.open("tree?sample=churn").page.locator(".node.marked")
    expect(marked).to_be_in_viewport()
    marked.click()
    rule = visitor.finding.partition(" where ")[2].partition(". The true figure")[0]
    expect(summary(visitor)).to_contain_text(rule)


def test_editing_and_undoing(visitor):
    page = visitor.open("tree?sample=churn").click("Start bare").page
    expect(nodes(visitor)).to_have_count(1)
    visitor.click("Split once").click("Split", "radio")
    page.get_by_label("Left up to and including").fill("200.5")
    page.keyboard.press("Enter")
    expect(page.locator("#n2")).to_contain_text("over 200.5")

    visitor.click("Candidates", "radio")
    point_at(visitor, page.locator(".st-key-node-panel .nsewdrag"), 0.3)
    expect(page.locator("#n2")).not_to_contain_text("over 200.5")
    visitor.go("Pruning").go("Decision tree").click("Undo")
    expect(page.locator("#n2")).to_contain_text("over 200.5")

    visitor.click("Reset").click("Keep my edits")
    expect(size(visitor)).to_have_text("2")
    visitor.click("Undo").click("Undo").click("Redo")
    expect(page.locator("#n2")).to_contain_text("over 264.65")


def test_a_tree_of_thousands_of_leaves_unfolds_by_keyboard_and_stays_legible(visitor, tmp_path):
    generated.moons(30_000).to_csv(tmp_path / "moons.csv", index=False)
    page = visitor.upload(tmp_path / "moons.csv").page
    page.goto(page.url.replace("findings", "tree") + "&tree.prune=null")
    expect(size(visitor)).to_contain_text(",", timeout=60_000)
    for _ in range(3):
        folded = nodes(visitor.settle()).filter(has_text="groups").last
        name = folded.get_attribute("id")
        folded.press("Enter")
        expect(page.locator(f"#{name}")).not_to_contain_text("groups")
        expect(page.locator(f"#{name}")).to_be_in_viewport()
    assert nodes(visitor).count() < 100
    assert page.locator(".canvas").evaluate("canvas => 13 * new DOMMatrix(canvas.style.transform).a") > 11.99


def test_names_are_shown_as_typed_and_nothing_is_cut_off_on_a_small_screen(visitor, tmp_path):
    levels = np.resize(["<b>O'Neil</b>", "![x](http://example.invalid/x)"], 200)
    frame = pd.DataFrame(
        {"R&D <5 C:\\N": levels, "n": np.arange(200) % 7, "y": np.resize(["<15", "*a*"], 200)}
    )
    frame.to_csv(tmp_path / "names.csv", index=False)
    visitor.page.set_viewport_size({"width": 1024, "height": 768})
    page = visitor.upload(tmp_path / "names.csv").go("Decision tree").page
    for place in (".canvas", ".st-key-node-panel .js-plotly-plot", "tbody"):
        expect(page.locator(place)).to_contain_text("R&D <5 C:\\N")
        expect(page.locator(place)).to_contain_text("<b>O'Neil</b>")
    for place in ("[data-testid=stMain]", ".scroller", ".node-summary"):
        assert page.locator(place).evaluate("box => box.scrollWidth <= box.clientWidth")


def test_growth_plays_from_the_root(visitor):
    page = visitor.open("tree?sample=penguins").click("Lessons", "tab").page
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".gtitle").last).to_contain_text("Split 1: “Bill length")


def test_a_click_on_the_pruning_path_shrinks_the_tree_and_one_more_takes_it_over(visitor):
    page = visitor.open("pruning?sample=churn").page
    point_at(visitor, page.locator(".st-key-chart-pruning-path .scatterlayer .point").nth(-4))
    expect(size(visitor)).to_have_text("2")
    expect(page.locator(".node.marked")).to_have_id("n0")
    visitor.click("Use this tree")
    expect(page.get_by_role("heading", name="Decision tree")).to_be_visible()
    expect(nodes(visitor)).to_have_count(3)


def test_the_tree_fits_a_small_window_and_a_slider_that_loads_late_leaves_it_alone(visitor):
    page, waiting = visitor.page, []
    page.set_viewport_size({"width": 1366, "height": 768})
    page.route(re.compile(r"/static/js/Slider"), lambda route: waiting.append(route))
    page.goto(f"{visitor.url}/tree?sample=concrete")
    page.get_by_role("tab", name="Lessons").wait_for()
    expect(page.locator(".frame")).to_be_in_viewport(ratio=1)
    page.wait_for_timeout(1500)
    assert waiting
    for route in waiting:
        route.continue_()
    before = size(visitor.settle()).inner_text()
    visitor.click("Distribution")
    expect(page.get_by_role("button", name="Distribution")).to_have_attribute("aria-pressed", "true")
    assert size(visitor).inner_text() == before != "1"


def test_the_dot_between_two_bands_selects_the_node_that_makes_that_cut(visitor, tmp_path):
    months = np.arange(600) % 30 + 1
    frame = pd.DataFrame({"months": months, "y": np.digitize(months, [5.5, 15.5]) ** 2 + months % 7 / 50})
    frame.sample(frac=1, random_state=0).to_csv(tmp_path / "steps.csv", index=False)
    page = visitor.upload(tmp_path / "steps.csv").page
    page.goto(page.url.replace("findings", "tree") + "&tree.max_leaf_nodes=3")
    page.locator(".joint").click()
    expect(page.locator(".node.held")).to_have_count(2)
    expect(summary(visitor)).to_contain_text("15 or less")
    visitor.click("Prune")
    expect(size(visitor)).to_have_text("2")
