"""The public files beside the checkout, against what their manifests say."""

import numpy as np
import pandas as pd
import pytest

import core
from core.analysis.choices import Choices
from core.analysis.interpretation import interpreted
from core.data.schema import kind_of
from tests import shared_data

PUBLISHED = shared_data.manifest("as-published")


def read(name, folder, **overrides):
    return core.read_table(shared_data.path(name, folder).read_bytes(), name, **overrides)


@pytest.mark.parametrize("name", PUBLISHED)
def test_an_untidy_file_reads_as_its_manifest_says(name):
    entry, frame = PUBLISHED[name], read(name, "as-published").frame
    assert frame.shape == (entry["rows"], entry["columns"])
    if entry["has_header"]:
        assert list(frame) == [" ".join(each.split()) or "Column 1" for each in entry["column_names"]]
    for check in entry["checks"]:
        values = frame.iloc[:, entry["column_names"].index(check["column"])]
        assert (kind_of(values), values.isna().sum()) == (check["kind"], check["missing"])
        if "sum" in check:
            assert values.sum() == pytest.approx(check["sum"], rel=1e-9)
        if "levels" in check:
            assert values.nunique() == check["levels"]
        if "min" in check:
            assert (values.min(), values.max()) == (pd.Timestamp(check["min"]), pd.Timestamp(check["max"]))


def test_minus_200_is_missing_in_the_air_quality_file():
    name = "air_quality_uci.csv"
    frame = interpreted(read(name, "as-published").frame, Choices())[1].frame
    for check in PUBLISHED[name]["checks"][1:]:
        values, expected = frame[check["column"]], check["if_minus_200_is_missing"]
        assert (values.isna().sum(), values.sum()) == (expected["missing"], pytest.approx(expected["sum"]))


@pytest.mark.parametrize("name", shared_data.manifest())
def test_a_tidy_table_reads_as_pandas_reads_it(name):
    frame = read(name, "tables").frame
    plain = pd.read_csv(
        shared_data.path(name), keep_default_na=False, na_values=["", " "], dtype={"windy": "str"}
    )
    assert list(frame) == list(plain)
    assert frame.index.equals(plain.index)
    for column, expected in plain.items():
        if kind_of(expected) == "number":
            np.testing.assert_allclose(frame[column].to_numpy(float), expected, rtol=1e-12)
        else:
            assert frame[column].astype("str").equals(expected.str.strip())
