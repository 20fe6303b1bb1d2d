import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def chart(visitor, name):
    return visitor.page.locator(f"[class*=st-key-chart-{name}]")


def drag(visitor, left, bottom, right, top):
    """Between places given as shares of the scatter plot."""
    area, mouse = chart(visitor, "prim-rows").locator(".nsewdrag").bounding_box(), visitor.page.mouse
    mouse.move(area["x"] + left * area["width"], area["y"] + (1 - bottom) * area["height"])
    mouse.down()
    mouse.move(area["x"] + right * area["width"], area["y"] + (1 - top) * area["height"], steps=8)
    mouse.up()
    visitor.page.get_by_role("button", name="Back to the automatic boxes").wait_for(timeout=20_000)
    return visitor.settle()


def test_a_box_is_dragged_then_chosen_on_the_curve_then_undone(visitor):
    automatic = visitor.open("prim?sample=bump").finding
    limits = re.findall(r"0\.\d+", drag(visitor, 0.1, 0.2, 0.4, 0.5).finding.split(":")[0])
    assert np.abs(np.array(limits, float) - [0.1, 0.4, 0.2, 0.5]).max() < 0.03

    dragged = visitor.finding
    point = (
        chart(visitor, "prim-curve")
        .locator(".scatterlayer .trace")
        .first.locator(".point")
        .nth(30)
        .bounding_box()
    )
    visitor.page.mouse.move(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2)
    hover = chart(visitor.settle(), "prim-curve").locator(".hoverlayer").text_content()
    visitor.page.mouse.click(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2)
    assert visitor.settle(1_000).finding not in (automatic, dragged)
    mean, rows = re.search(r"All rows: ([\d.]+)Step \d+: (\d+ rows)", hover).groups()
    assert f"{mean} on average in {rows}" in visitor.finding

    assert visitor.click("Back to the automatic boxes").finding == automatic


def test_a_drag_over_dates_and_levels_makes_their_limits(visitor, tmp_path):
    rng = np.random.default_rng(0)
    day, kind = rng.integers(1_000, size=800), rng.choice(["a", "b", "c"], 800)
    frame = pd.DataFrame({"day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"), "kind": kind})
    frame.assign(target=(day > 700) & (kind == "c")).to_csv(tmp_path / "dates.csv", index=False)
    visitor.upload(tmp_path / "dates.csv")
    visitor.page.locator(
        ".st-key-role-no button"
    ).click()  # The rows are no series, so the day is a predictor.
    visitor.settle().go("PRIM")
    assert re.search(
        r"day is from 2020-\S+ to 2021-\S+ and kind is a:", drag(visitor, 0.2, 0.05, 0.6, 0.3).finding
    )


def test_the_peeling_plays_from_all_the_rows(visitor):
    rows = chart(visitor.open("prim?sample=bump"), "prim-rows")
    rows.get_by_text("Play").click()
    rows.get_by_text(re.compile(r"^Peeling: step \d+, ")).wait_for(timeout=20_000)
    rows.get_by_text("Pause").click()
    frame, area = (rows.locator(part).bounding_box() for part in (".js-fill", ".nsewdrag"))
    assert frame["width"] * frame["height"] > 0.15 * area["width"] * area["height"]


def test_arrow_keys_go_on_moving_a_limit(visitor):
    findings = [visitor.open("prim?sample=bump").finding]
    visitor.page.locator("[class*=st-key-prim-range]").get_by_role("slider").first.focus()
    for _ in range(3):
        visitor.page.keyboard.press("ArrowLeft")
        expect(visitor.page.locator(".finding")).not_to_have_text(findings[-1], timeout=60_000)
        findings.append(visitor.settle().finding)
    assert len(set(findings)) == 4
