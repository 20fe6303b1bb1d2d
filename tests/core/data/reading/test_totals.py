"""A row that sums those above it is a total, whatever its name and whatever follows. Chance sums are not."""

import numpy as np
import pytest

from core.data.reading.layout.sums import find_totals
from tests.reading_helpers import contents, noted, read, written

HEAD = ["shop", "region", "staff", "sales", "margin"]


def shops(n, seed=0):
    rng = np.random.default_rng(seed)
    return [
        [
            f"S{seed}-{at}",
            "NS"[at % 2],
            int(rng.integers(5, 30)),
            int(rng.integers(1e4, 3e5)) / 100,
            at % 7 + 0.5,
        ]
        for at in range(n)
    ]


def total(name, rows, region=""):
    return [name, region, sum(row[2] for row in rows), round(sum(row[3] for row in rows), 2), 3.4]


FOLLOWING = {
    "nothing": [],
    "a signature": [["Prepared by", "Accounts", "", "", ""]],
    "a mean": [["Mittelwert", "", 17.5, 1500.25, 3.4]],
    "a target and a date": [["Target", "all", 500, 45000, 4], ["Printed", "2024-01-05", "", "", ""]],
}


@pytest.mark.parametrize("name", ["Total", "Yhteensä", ""])
@pytest.mark.parametrize("following", FOLLOWING)
@pytest.mark.parametrize("n_rows", [6, 2100])
def test_a_total_and_what_follows_it_are_skipped(name, following, n_rows):
    rows = shops(n_rows)
    table = read(written([HEAD, *rows, total(name, rows, "both"), *FOLLOWING[following]]))
    assert contents(table)["sales"] == [row[3] for row in rows]


def test_ordinary_rows_after_a_total_are_kept():
    rows, late = shops(30), shops(2, seed=1)
    table = read(written([HEAD, *rows, total("So far", rows), *late]))
    assert contents(table)["sales"] == [row[3] for row in rows + late]


def test_subtotals_of_two_levels_are_skipped_under_any_name_and_can_be_had_back():
    lines, rows = [], []
    for half, sizes in enumerate([(4, 7, 3), (5, 1, 6)]):
        start = len(rows)
        for index, size in enumerate(sizes):
            group = shops(size, seed=10 * half + index)
            lines += [*group, [f"Zone {half}{index}", "", *total("", group)[2:4], group[0][4]]]
            rows += group
        lines.append(total(f"Half {half}", rows[start:]))
    text = written([HEAD, *lines, total("Company", rows)])
    table = read(text)
    assert contents(table)["sales"] == [row[3] for row in rows]
    assert noted(table, "sum of the rows above")
    assert len(read(text, **table.doubts[0].overrides).frame) == len(lines) + 1


DRAWS = {
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
    "rare counts": lambda rng, shape: rng.poisson(0.3, shape),
    "amounts": lambda rng, shape: rng.lognormal(3, 2, shape).round(2),
    "whole amounts": lambda rng, shape: rng.integers(1, 500, shape),
    "changes": lambda rng, shape: rng.normal(size=shape).round(3),
    "running sums": lambda rng, shape: rng.integers(0, 50, shape).cumsum(axis=0),
    "multiples": lambda rng, shape: np.outer(np.arange(shape[0]), rng.integers(1, 30, shape[1])),
    "doublings": lambda rng, shape: np.outer(2.0 ** np.arange(shape[0]).clip(max=40), np.ones(shape[1])),
}


@pytest.mark.parametrize("kind", DRAWS)
def test_rows_that_add_up_by_chance_are_no_totals(kind):
    rng = np.random.default_rng(0)
    for _ in range(100):
        numbers = DRAWS[kind](rng, (rng.choice([5, 12, 60, 400]), rng.integers(1, 13))).astype(float)
        assert not len(find_totals(numbers)[0]), numbers[:12]
