import re


def test_the_stages_play_without_asking_the_server(visitor):
    sent = []
    visitor.page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    visitor.open("boosting?sample=sine")
    film = visitor.page.locator(".st-key-chart-boosting")
    film.get_by_text("▶ Play").wait_for()
    box = film.locator(".js-plotly-plot").bounding_box()
    assert box["y"] + box["height"] <= 900
    assert not re.search(r"The fit after (\d+) of \1 stages", film.text_content())
    sent.clear()
    film.get_by_role("button", name="Play").click()
    film.get_by_text(re.compile(r"The fit after (\d+) of \1 stages")).wait_for()
    # Once it rests, it says at which frame, for the sake of a pin.
    assert len(sent) <= 1 and all(b'"frame"' in message for message in sent)


def test_the_threshold_slider_redraws_the_confusion_matrix(visitor):
    visitor.open("boosting?sample=churn").click("Quality", "tab")
    matrix = visitor.page.locator(".st-key-chart-quality-right-and-wrong .js-plotly-plot")
    before = matrix.text_content()
    visitor.page.get_by_role("slider", name="Threshold for flagging a row").press("Home")
    visitor.page.get_by_text("a chance of over 0%").wait_for()
    visitor.settle()
    assert "0missed" in matrix.text_content()
    assert matrix.text_content() != before
