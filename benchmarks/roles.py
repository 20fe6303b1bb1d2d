"""How often roles are detected rightly: `python -m benchmarks.roles [tuning|aside|all]`."""

import sys
import time
from collections import Counter

import numpy as np
import pandas as pd

from benchmarks import role_tables
from benchmarks.answer_tables import rdataset
from core.analysis.choices import Choices
from core.analysis.study import prepare
from core.data.reading import read_table
from core.data.roles import ROLES, columns_of
from core.data.roles.detection import detect


def accuracy(half: str) -> None:
    """Each table is written as CSV and read back, as an upload would be."""
    labelled: Counter[str] = Counter()
    found: Counter[str] = Counter()
    n_tables = n_wrong = n_asked = 0
    for name, target, truth in role_tables.tables(half):
        frame = read_table(rdataset(name).to_csv(index=False).encode(), "table.csv").frame
        study = prepare(frame, Choices(target=target))
        applied, is_wrong = study.roles.in_force(), False
        for role in ROLES:
            right, given = truth.get(role, []), columns_of(applied.get(role))
            if right == ["?"]:
                continue
            is_right = len(given) == 1 and given[0] in right
            labelled[role] += bool(right)
            found[role] += is_right
            if (right or given) and not is_right:
                is_wrong |= bool(given)
                print(
                    f"{'wrong ' if given else 'missed'} {name}: {role} is {right}, and was taken for {given}"
                )
        n_tables, n_wrong, n_asked = n_tables + 1, n_wrong + is_wrong, n_asked + bool(study.doubt)
    print(", ".join(f"{role}: {found[role]} of {labelled[role]}" for role in ROLES))
    print(f"Found {found.total()} of {labelled.total()} roles ({found.total() / labelled.total():.0%}).")
    print(
        f"Wrongly applied in {n_wrong} of {n_tables} tables ({n_wrong / n_tables:.1%}); asked in {n_asked}."
    )


def speed(n_rows: int = 1_000_000) -> None:
    rng = np.random.default_rng(0)
    plain = pd.DataFrame({f"x{j}": rng.normal(size=n_rows).round(j % 4) for j in range(20)})
    plain["joined"] = np.datetime64("2020-01-01") + rng.integers(0, 1000, n_rows).astype("timedelta64[D]")
    plain["y"] = rng.normal(size=n_rows)
    panel = plain.assign(customer_id=np.arange(n_rows) // 10, month=np.arange(n_rows) % 10)
    for name, frame in (("no roles", plain), ("a panel", panel)):
        start = time.process_time()
        roles = detect(frame, "y", np.arange(n_rows), {}, ())[0]
        print(f"{n_rows:,} rows, {name}: {time.process_time() - start:.2f} s of CPU, {roles.in_force()}")


if __name__ == "__main__":
    accuracy(sys.argv[1] if sys.argv[1:] else "all")
    speed()
