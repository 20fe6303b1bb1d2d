"""The package and its command, installed away from the checkout."""

import ast
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from benchmarks.browser_driver import ROOT, Visitor, serve

PENGUINS = ROOT / "assets/samples/penguins.csv"
INSTALL = (sys.executable, "-m", "pip", "-q", "install", "--no-deps", "--no-compile", "--target")


def run(*command, **options):
    subprocess.run([str(part) for part in command], check=True, **options)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that no build leaves files in the checkout."""
    folder = tmp_path_factory.mktemp("source") / "splitwood"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__"))
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "All", cwd=folder
    )
    return folder


@pytest.fixture(scope="module")
def site(repository, tmp_path_factory):
    """Where a wheel is installed. It is built from the source distribution, which so must be whole."""
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "build", "--outdir", folder, repository)
    run(*INSTALL, folder / "site", *folder.glob("*.whl"))
    return folder / "site"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_only_splitwood_is_installed(site):
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "splitwood"}


def test_no_import_of_a_top_level_folder_is_left(site):
    imported = set()
    for file in (site / "splitwood").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    assert "splitwood" in imported
    assert not imported & {"core", "views", "ui", "pages", "app"}


def test_a_git_url_installs_the_same_files(site, repository, tmp_path):
    run(*INSTALL, tmp_path, f"git+{repository.as_uri()}")
    assert contents(tmp_path / "splitwood") == contents(site / "splitwood")


def test_it_works_beside_a_users_own_core_and_loads_neither_streamlit_nor_sklearn(site, tmp_path):
    (tmp_path / "core.py").write_text("MINE = True")
    script = f"""
import sys
import numba, scipy.linalg, threadpoolctl
def settings():
    threads = {{each["filepath"]: each["num_threads"] for each in threadpoolctl.threadpool_info()}}
    return threads, {{name: value for name, value in vars(numba.config).items() if name.isupper()}}
threadpoolctl.threadpool_limits(2)
before = settings()
import core, splitwood
table = splitwood.read_table(open({str(PENGUINS)!r}, "rb").read(), "penguins.csv")
model = splitwood.fit("tree", table.frame, "Species")
assert (model.predict(table.frame) == table.frame["Species"]).mean() > 0.9
assert settings() == before
assert core.MINE and not {{"streamlit", "sklearn", "views", "ui"}} & set(sys.modules)
from splitwood.sklearn import Classifier
assert list(Classifier(prune=None).fit([[0], [1]] * 20, ["a", "b"] * 20).predict([[1], [0]])) == ["b", "a"]
"""
    run(sys.executable, "-c", script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})


def test_core_imports_from_the_installed_folder_which_does_not_shadow_scikit_learn(site, tmp_path):
    script = f"""
import sys
sys.path.insert(0, {str(site / "splitwood")!r})
import core, sklearn.tree
table = core.read_table(open({str(PENGUINS)!r}, "rb").read(), "penguins.csv")
assert len(core.fit("tree", table.frame, "Species").rules()) > 2
try:
    core.fit("tree", table.frame, "absent")
except core.InputError:
    sys.exit(0)
sys.exit("No refusal")
"""
    run(sys.executable, "-c", script, cwd=tmp_path)


def test_the_command_opens_a_file_on_loopback_only(browser, site, tmp_path):
    shutil.copy(PENGUINS, tmp_path / "birds.csv")
    command = [str(site / "bin" / "splitwood"), "birds.csv"]
    with serve(command, tmp_path, PYTHONPATH=str(site)) as server:
        listening = [each for each in psutil.Process(server.pid).net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        visitor = Visitor(browser, server.url).open()
        visitor.page.locator("#n1").wait_for()
        assert "birds.csv" in visitor.words
        assert visitor.outside_requests == []
        visitor.page.close()


def test_the_command_names_a_file_that_is_not_there():
    script = "from splitwood.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "absent.csv"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 1 and "no file absent.csv" in done.stderr
