import pytest


def headings(visitor):
    return visitor.page.locator(".js-plotly-plot").first.locator(".annotation-text")


def open_page(visitor, page):
    visitor.open(f"{page}?sample=moons")
    headings(visitor).first.wait_for()
    return visitor.settle()


@pytest.mark.parametrize("page", ["bagging", "forest", "adaboost"])
def test_the_finding_and_the_whole_picture_are_in_view(visitor, page):
    assert "unseen rows" in open_page(visitor, page).finding
    box = visitor.page.locator(".js-plotly-plot").first.bounding_box()
    assert box["y"] + box["height"] <= 900
    assert headings(visitor).count() == 2


@pytest.mark.parametrize("page", ["bagging", "adaboost"])
def test_play_steps_through_the_trees_in_the_browser(visitor, page):
    open_page(visitor, page)
    assert headings(visitor).first.text_content().startswith("Tree 100")
    dots_of_one_size = visitor.page.locator(".stamps > path").first
    last_dots = dots_of_one_size.get_attribute("d")
    visitor.page.get_by_role("button", name="Play").click()
    headings(visitor).get_by_text("Tree 3", exact=True).wait_for()
    assert dots_of_one_size.get_attribute("d") != last_dots


def test_a_member_tree_opens_and_a_node_gives_its_rule(visitor):
    open_page(visitor, "forest").click("Single trees", "tab")
    visitor.page.locator(".node").nth(1).click()
    visitor.page.get_by_text("Selected: X").wait_for()
    visitor.page.locator("[class*=st-key-panel-]").get_by_role("slider").press("ArrowRight")
    visitor.page.get_by_text("Tree 2 has").wait_for()
    assert "Click a box for its rule" in visitor.settle().words
