"""The main job, in a real browser."""

import pytest

from tests import shared_data


@pytest.mark.parametrize(("name", "root"), [("telco_churn.csv", "Contract"), ("titanic.csv", "boat")])
def test_an_upload_shows_its_tree_in_legible_text(visitor, name, root):
    visitor.upload(shared_data.path(name))
    assert f"{root} is" in visitor.page.locator("#n1").get_attribute("aria-label")
    visitor.go("Decision tree")
    sizes = visitor.page.locator(".canvas text").evaluate_all(
        "texts => texts.map(text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"
    )
    assert len(sizes) > 6 and min(sizes) >= 11.95
    assert visitor.page.locator(".js-plotly-plot").count() > 0


def test_a_leak_is_left_out_with_one_click(visitor):
    visitor.upload(shared_data.path("titanic.csv")).click("Leave it out").go("Decision tree")
    assert "sex is" in visitor.page.locator("#n1").get_attribute("aria-label")


def test_a_reload_keeps_the_upload_and_the_choices(visitor, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text(
        "size,price,sold\n" + "".join(f"{i % 50},{i % 50 * 3 + i % 7},{i % 3 % 2}\n" for i in range(300))
    )
    before = visitor.upload(file).go("Decision tree").choose("Outcome to explain", "price").finding
    visitor.page.reload()
    assert visitor.settle().finding == before
    assert "price" in before and "mine.csv" in visitor.words


def test_the_back_button_leaves_a_page(visitor):
    visitor.open().go("Data").go("Decision tree").page.go_back()
    assert visitor.settle().page.get_by_role("heading", level=1).inner_text() == "Data"


def test_a_deep_link_has_the_whole_sidebar_and_no_deploy_button(visitor):
    visitor.open("pruning?sample=penguins")
    assert "Penguins" in visitor.words
    assert visitor.page.get_by_test_id("stSidebarNavLink").count() == 16
    assert visitor.page.get_by_text("Deploy").count() == 0
