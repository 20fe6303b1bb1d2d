"""Names that mark identifiers, and levels that a spreadsheet has retyped."""

import numpy as np
import pandas as pd
import pytest

from core.data.schema import level_codes
from core.data.screening.unusable import why_unusable

UNIQUE = np.random.default_rng(0).choice(10**6, 200, replace=False)


@pytest.mark.parametrize("name", ["userid", "CUSTOMERID", "MRN", "Kundennummer", "Artikelnr", "custno"])
def test_unique_numbers_under_such_a_name_are_an_identifier(name):
    assert why_unusable(pd.Series(UNIQUE, name=name)).kind == "identifier"


@pytest.mark.parametrize("name", ["amount paid", "unpaid", "highest bid", "uric acid", "fluid", "income"])
def test_a_word_that_only_ends_in_id_names_no_identifier(name):
    assert why_unusable(pd.Series(UNIQUE, name=name)) is None


@pytest.mark.parametrize(
    ("values", "levels", "codes"),
    [
        ([1, 20, 3], ("001", "020", "x"), [0, 1, 3]),
        (["1", "0"], ("FALSE", "TRUE"), [1, 0]),
        (["TRUE", "FALSE"], (False, True), [1, 0]),
        (["1.5"], ("1.50", "2.50"), [0]),
        (["1"], ("01", "001"), [2]),  # It could be either.
        (["1", "01"], ("01", "02"), [2, 0]),  # This file tells the two apart.
    ],
)
def test_a_retyped_level_is_matched_where_only_one_fits(values, levels, codes):
    assert level_codes(pd.Series(values), levels).tolist() == codes
