"""The `splitwood` command, installed away from the checkout."""

import shutil
import subprocess
import sys

import psutil
import pytest

from benchmarks.browser_driver import ROOT, Visitor, serve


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


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_installed_command_opens_a_file_on_loopback_only(browser, repository, tmp_path, route):
    pip = (sys.executable, "-m", "pip", "-q")
    package = f"git+{repository.as_uri()}"
    if route == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", tmp_path, repository)
        (package,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    run(*pip, "install", "--no-deps", "--target", site, package)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "splitwood"}

    shutil.copy(ROOT / "assets/samples/penguins.csv", tmp_path / "birds.csv")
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
    script = "import launcher; launcher.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "absent.csv"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 1 and "no file absent.csv" in done.stderr
