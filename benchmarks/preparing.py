"""CPU seconds for each kind of preparing step on 1,000,000 rows: `python -m benchmarks.preparing`."""

import time

import numpy as np
import pandas as pd

from core.data.preparing import Prepared, Step, steps

N_ROWS = 1_000_000
STEPS = {
    "Filter on a level": [Step("town = 'Ayr'")],
    "Filter on three columns": [Step("town <> 'Ayr' AND x0 > 0.1 AND placed >= '2021-01-01'")],
    "Ratio": [steps.ratio("x0", "x1", skip_zeros=True)],
    "Days between": [steps.days_between("placed", "sent")],
    "Ten bands": [steps.bands("x0", [cut / 10 for cut in range(1, 10)])],
    "Year, month and weekday": steps.date_parts("placed"),
    "Merged levels": [steps.relabel("town", {"North": ["Ayr", "Ely"]})],
    "LIKE on distinct texts": [Step("code LIKE '%12_4%'", "new")],
    "Joined texts": [Step("town || '-' || LEFT(code, 3)", "new")],
    "CASE with rounding": [Step("CASE WHEN town = 'Ayr' THEN ROUND(x0 / x1, 2) ELSE LN(1 + x2) END", "new")],
}


def table() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((N_ROWS, 16))).add_prefix("x")
    for name in ("placed", "sent"):
        frame[name] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, N_ROWS), "s")
    frame["town"] = pd.Categorical.from_codes(rng.integers(0, 3, N_ROWS), ["Ayr", "Ely", "Rye"])
    frame["code"] = pd.Categorical.from_codes(rng.permutation(N_ROWS), [f"c{n}" for n in range(N_ROWS)])
    return frame


if __name__ == "__main__":
    given = table()
    for title, each in STEPS.items():
        start = time.process_time()
        Prepared.of(given, each)
        print(f"{title:28}{time.process_time() - start:.2f}")
