def test_the_knot_follows_the_slider(visitor):
    page = visitor.open("mars?sample=sine").page
    picture = page.locator(".st-key-chart-mars-effects").bounding_box()
    assert picture["y"] + picture["height"] < 900
    chart = (
        visitor.click("Lessons", "tab").click("Move a knot", "radio").page.locator(".st-key-chart-mars-knot")
    )
    explained = chart.locator(".annotation-text").first
    before = explained.text_content()
    chart.get_by_role("slider", name="Knot at").press("Home")
    visitor.settle()
    assert explained.text_content().startswith("With this bend") and explained.text_content() != before


def test_the_terms_play_from_the_average(visitor):
    chart = (
        visitor.open("mars?sample=concrete").click("Lessons", "tab").page.locator(".st-key-chart-mars-steps")
    )
    heading = chart.locator(".annotation-text")
    assert "The formula that is kept" in heading.text_content()
    chart.get_by_text("Play").click()
    heading.filter(has_text="Added:").wait_for()


def test_the_comparison_fills_in_and_ends_with_a_recommendation(visitor):
    page = visitor.page
    page.goto(f"{visitor.url}/compare?sample=churn")
    page.locator(".finding").filter(has_text="leads so far").wait_for()
    page.get_by_text("to come").first.wait_for()
    page.locator(".finding").filter(has_text="simpl").wait_for()
    assert "to come" not in visitor.settle().words
    picture = page.locator(".st-key-chart-compare").bounding_box()
    assert picture["y"] + picture["height"] < 900
