"""Encoding new rows."""

import numpy as np
import pandas as pd
import pytest

from core.data.schema import Schema
from core.errors import InputError


def test_a_table_of_numbers_alone_is_encoded_as_it_is_beside_text():
    frame = pd.DataFrame({"a": [1, 2, 3], 7: [0.5, np.inf, np.nan], "c": np.float32([4, 5, 6])})
    schema = Schema.learn(frame)[0]
    new = frame[["c", "a", 7]].assign(other=9)
    for given in (new, new.assign(note="text")):
        X = schema.encode(given)
        assert X.flags.f_contiguous
        np.testing.assert_array_equal(X, [[1, 0.5, 4], [2, np.nan, 5], [3, np.nan, 6]])
    with pytest.raises(InputError, match='needs "a"'):
        schema.encode(new.drop(columns="a"))
