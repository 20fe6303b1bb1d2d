"""The public tables beside the checkout. Where they are absent, their tests are skipped; under CI they fail."""

import json
import os
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
if os.environ.get("CI") == "true" and not DATA.is_dir():
    raise FileNotFoundError(f"CI needs the public tables in {DATA}.")


def path(name, folder="tables"):
    if not DATA.is_dir():
        pytest.skip("../shared/data is absent")
    return DATA / folder / name


def manifest(folder="tables"):
    """Each file's entry by name; empty where the folder is absent, so that it can drive `parametrize`."""
    file = DATA / folder / "manifest.json"
    return {entry["file"]: entry for entry in json.loads(file.read_text("utf-8"))} if file.exists() else {}


def files():
    """Every data file, tidy or as published, by its path within `DATA`."""
    return [f"{folder}/{name}" for folder in ("tables", "as-published") for name in manifest(folder)]


@cache
def _read(name):
    frame = pd.read_csv(path(name), keep_default_na=False, na_values=["", " "])
    return frame.assign(dteday=pd.to_datetime(frame["dteday"])) if "dteday" in frame else frame


def table(name):
    """The frame without the columns that its manifest drops, its target and its task."""
    frame, entry = _read(name), manifest()[name]
    return frame.drop(columns=[drop["column"] for drop in entry["drop"]]), entry["target"], entry["task"]


def published_split(name):
    """The training and test frames that the file's publishers chose, and the target."""
    frame, target, _ = table(name)
    is_test = _read(name)["is_test"].astype(bool)
    return frame[~is_test], frame[is_test], target
