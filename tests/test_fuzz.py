"""Seeded mutations of good formulas, files and saved analyses give a result or an `InputError`, and nothing else."""

import contextlib
import copy
import datetime
import io
import json
import random
import re
import zipfile

import pandas as pd
import pyreadstat
import pytest

import core
import splitwood
from core.act.terms import Terms
from core.analysis import Analysis, Source, saved
from core.analysis.choices import Choices
from core.data.preparing import Prepared, Step
from core.data.samples import sample_bytes
from core.export.expressions import column_sql
from core.export.sql import Writer
from tests import random_formulas
from tests.saved_files import ODD, places
from tests.sweeps import sweep

seeds = pytest.mark.parametrize("seed", sweep(range(20), 1))

_TOKEN = re.compile(r"'[^']*'|\"[^\"]*\"|[\w.]+|\S")
_ODD_TOKENS = [
    "NULL",
    "1e308",
    "-1e999",
    "9" * 30,
    "''",
    "*",
    "SELECT",
    ";",
    "--",
    "[",
    "{",
    "::",
    "\0",
    "AS",
    "0",
    "-1",
]
_ODD_TOKENS += [
    "INTERVAL",
    "DISTINCT",
    "OVER",
    "ORDER BY",
    "'%'",
    "'9999-99-99'",
    "'0001-01-01'",
    "x.y",
    "?",
    "1e-400",
]


@seeds
def test_formulas(seed):
    rng, frame, n_made = random.Random(seed), random_formulas.table(12), 0
    good = [_TOKEN.findall(each) for each in random_formulas.formulas(seed, 50, depth=2)]
    for _ in range(800):
        tokens = list(rng.choice(good))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(tokens) + 1)
            new = rng.choice([_ODD_TOKENS, rng.choice(good)])
            tokens[at : at + rng.choice([0, 1, 1, 1, 3])] = rng.choices(new, k=rng.choice([0, 1, 1, 1]))
        formula = " ".join(tokens)
        with contextlib.suppress(core.InputError):
            prepared = Prepared.of(frame, [Step(formula, "made")])
            assert len(prepared.frame["made"]) == len(frame)
            assert column_sql(random_formulas.typed(formula, frame), Writer())
            n_made += 1
    assert n_made > 20


def _statistical_files(folder):
    frame = pd.DataFrame(
        {
            "Q1": [3.0, 1, 2, 9],
            "TOWN": ["Ayr", "", "Ely", "Zoë"],
            "BORN": [datetime.date(1990, 1, day) for day in (1, 2, 3, 4)],
        }
    )
    labels = {"variable_value_labels": {"Q1": {1: "Low", 2: "Middle", 3: "High"}}}
    for write, about in (
        (
            pyreadstat.write_sav,
            labels | {"missing_ranges": {"Q1": [9.0]}, "column_labels": {"Q1": "How much?"}},
        ),
        (pyreadstat.write_sav, labels | {"row_compress": True}),
        (pyreadstat.write_dta, labels),
        (pyreadstat.write_xport, {}),
    ):
        write(frame, str(folder / "file"), **about)
        yield (folder / "file").read_bytes()


_RECORDS = [
    {"n": k, "x": k / 7, "ok": k > 1, "at": {"town": "Ayr"}, "tags": ["a", "b"][:k]} for k in range(4)
]


def _damaged(raw, rng):
    raw = bytearray(raw)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(raw))
        new = rng.choice([rng.randbytes(1), b"\0", b"\xff", raw[rng.randrange(len(raw)) :][:4]])
        raw[at : at + (len(new) if rng.random() < 0.9 else 0)] = new
    return bytes(raw)


def _with_odd_values(value, rng):
    value = copy.deepcopy(value)
    for holder, key in rng.choices(list(places(value)), k=rng.choice([1, 1, 2])):
        holder[key] = copy.deepcopy(rng.choice(ODD))
    return value


@seeds
def test_statistical_and_json_files(seed, tmp_path):
    rng, n_read = random.Random(seed), 0
    files = [
        _damaged(raw, rng) for raw in [*_statistical_files(tmp_path), json.dumps(_RECORDS).encode()] * 30
    ]
    for raw in files + [json.dumps(_with_odd_values(_RECORDS, rng)).encode() for _ in range(30)]:
        with contextlib.suppress(core.InputError):
            assert len(core.read_table(raw, "t").frame)
            n_read += 1
    assert n_read > 40


def _saved_members():
    choices = Choices(
        steps=[{"formula": '"Body mass (g)" / 1000', "name": "kg"}, {"formula": "kg > 3"}],
        meanings={"Island": ["Dream", "Biscoe", "Torgersen"]},
        target="Sex",
        use={"Flipper length (mm)": False},
        roles={"unit": None, "weight": "Bill depth (mm)"},
        question={"kind": "difference", "column": "Species", "control": "Adelie", "treated": "Gentoo"},
        holdout="random",
    )
    analysis = Analysis(Source("p.csv", sample_bytes("penguins")), choices, {"tree": {"max_depth": 2}})
    plan = {"terms": Terms(value="Bill length (mm)", budget=500).to_json(), "decision": {"cutoff": 0.2}}
    analysis.plans = {"regression: difference in Sex where kg > 3": {"": plan}}
    parts = {"tree": {"heading": "Groups", "note": "Look", "shown": True}}
    analysis.outlines = {
        "classification: Sex": {"title": "Birds", "order": ["tree", "summary"], "parts": parts}
    }
    analysis.names = {"rows": "birds", "outcomes": {"Sex = male": "males"}, "units": {"kg": "kg"}}
    archive = zipfile.ZipFile(io.BytesIO(saved.save(analysis)))
    return {name: archive.read(name) for name in archive.namelist()}


@seeds
def test_saved_analyses(seed, tmp_path):
    rng, whole, path = random.Random(seed), _saved_members(), tmp_path / "a.splitwood"
    described = json.loads(whole["splitwood.json"])

    def report(members):
        with zipfile.ZipFile(path, "w") as archive:
            for name, raw in members.items():
                archive.writestr(name, raw)
        return splitwood.analyse(path).html()

    assert "Gentoo" in report(whole)
    for _ in range(8):
        part = rng.choice([name for name, value in described.items() if isinstance(value, dict) and value])
        odd = json.dumps(described | {part: _with_odd_values(described[part], rng)})
        for change in ({"splitwood.json": odd}, {"table.arrow": _damaged(whole["table.arrow"], rng)}):
            with contextlib.suppress(core.InputError):
                assert "</html>" in report(whole | change)
