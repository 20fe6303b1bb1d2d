"""The Data page in Chromium: the clicks and typing that AppTest cannot do."""

import numpy as np
import openpyxl


def test_pick_a_sheet_click_a_column_and_type_its_mark_for_missing(visitor, tmp_path):
    rng, book = np.random.default_rng(0), openpyxl.Workbook()
    for title, n_rows in (("North", 60), ("South", 80)):
        sheet = book.create_sheet(title)
        sheet.append(["plan", "![x](x.png)", "profit"])
        for row in range(n_rows):
            sheet.append([str(rng.choice(["a", "b"])), 77 if row < 8 else rng.random(), rng.random()])
    book.save(tmp_path / "sales.xlsx")

    visitor.upload(tmp_path / "sales.xlsx").go("Data")
    assert visitor.finding.startswith("Read 60 rows and 3 columns.")
    visitor.choose("Sheet", "South")
    assert visitor.finding.startswith("Read 80 rows")

    visitor.page.get_by_role("cell", name="![x](x.png)").click()
    visitor.page.get_by_text("to 77 · none missing").wait_for(timeout=30_000)
    visitor.settle()
    box = visitor.page.get_by_label("Values that mean missing").first
    box.fill("77")
    box.press("Enter")
    visitor.settle()
    assert "8 rows missing" in visitor.words
    assert '"![x](x.png)": "77" was read as missing' in visitor.words
    assert not any(url.endswith("x.png") for url in visitor.requests)
