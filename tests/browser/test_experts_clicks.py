import re


def test_an_expert_is_clicked_for_its_formula_and_the_rounds_play(visitor):
    visitor.open("experts?sample=lines").page.locator("#n4").click()
    assert "Expert 2 adds up these terms" in visitor.settle().words

    film = visitor.click("Lessons", "tab").page.locator(".st-key-chart-experts-film")
    blend = film.locator(".xy .scatterlayer .trace .js-line").last
    settled = blend.get_attribute("d")
    film.get_by_text("▶ Play").click()
    film.get_by_text(re.compile(r"^Round [0-2]$")).wait_for(timeout=20_000)
    assert blend.get_attribute("d") != settled
