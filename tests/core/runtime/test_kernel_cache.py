"""Compiled code is reused while its sources stand, and a bad cache costs only a compile."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from core.runtime import compiling


def _double(x):
    return 2 * x


def launch(x=21):
    """Run a kernel as a new process would, and say whether it came from the cache."""
    double = compiling.kernel(_double)
    assert double(x) == 2 * x
    return bool(double.stats.cache_hits)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_each_signature_is_compiled_once(folder):
    assert [launch(21), launch(0.25), launch(21), launch(0.25)] == [False, False, True, True]


def test_bounds_checked_code_is_kept_apart(folder, monkeypatch):
    launch()
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    assert not launch()


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda b: b[: len(b) // 2], lambda b: b[:999] + bytes([b[999] ^ 1]) + b[1000:]],
    ids=["empty", "cut off", "one bit"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(folder, damage):
    launch()
    (file,) = folder.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [launch(), launch()] == [False, True]


def test_kernels_run_where_no_folder_can_be_made(folder):
    folder.write_text("a file in the folder's place")
    assert [launch(), launch()] == [False, False]


def test_a_full_disk_leaves_no_partial_file(folder):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        was_cached = launch()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not was_cached
    assert list(folder.glob("*/*")) == []


@pytest.mark.parametrize("package", ["core", "splitwood.core"])
def test_editing_a_module_two_imports_away_compiles_again_and_moving_does_not(tmp_path, package):
    core = tmp_path.joinpath("first", *package.split("."))
    shutil.copytree(Path(compiling.__file__).parent, core / "runtime", ignore=shutil.ignore_patterns("__py*"))
    (core / "constant.py").write_text("VALUE = 1")
    (core / "between.py").write_text("from core.constant import VALUE")
    (core / "top.py").write_text(
        "from core.between import VALUE\nfrom core.runtime.compiling import kernel\n"
        "@kernel\ndef value():\n    return VALUE"
    )
    for file in core.rglob("*.py"):
        file.write_text(file.read_text().replace("from core.", f"from {package}."))
    for parent in (core, core.parent):
        (parent / "__init__.py").touch()

    def run(where):
        script = f"from {package}.top import value; print(value(), bool(value.stats.cache_hits))"
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-Bc", script], cwd=where, env=env, text=True).strip()

    assert run(tmp_path / "first") == "1 False"
    assert run(shutil.copytree(tmp_path / "first", tmp_path / "moved")) == "1 True"
    (core / "constant.py").write_text("VALUE = 2")
    assert run(tmp_path / "first") == "2 False"
