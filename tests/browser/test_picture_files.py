from xml.etree import ElementTree

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.browser_driver import downloaded


def test_a_chart_and_the_tree_are_saved_as_they_stand_under_safe_names(visitor, tmp_path):
    rng, name = np.random.default_rng(0), "../R&D <b>"
    frame = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a<b", "c"])
    frame.assign(**{name: np.where(frame["a<b"] > 0, "yes", "no")}).to_csv(tmp_path / "t.csv", index=False)
    page = visitor.upload(tmp_path / "t.csv").go("Decision tree").page
    for buttons in (page.locator(".tools .save"), page.locator(".st-key-node-panel .save button")):
        png, svg = (downloaded(button, tmp_path) for button in buttons.all())
        assert "-r-d-b" in png.stem and png.with_suffix(".svg") == svg and svg.parent == tmp_path
        root = ElementTree.parse(svg).getroot()
        assert "a<b" in root.itertext() and any(name in words for words in root.itertext())
        red, _, blue = np.asarray(Image.open(png).convert("RGB"), int).T
        assert abs(len(red) - 2.5 * int(root.get("width"))) <= 1
        assert (red > blue + 60).mean() > 0.001 and (blue > red + 60).mean() > 0.001
    stamps = root.findall(".//{*}g[@class='stamps']/{*}path")
    assert sum(len(path.get("d").split()) for path in stamps) == 200
