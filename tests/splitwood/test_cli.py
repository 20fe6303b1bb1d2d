import subprocess
import sys

import pytest

import splitwood
from core.data.samples import sample_bytes
from splitwood import cli
from tests import question_tables, shared_data
from tests.office_reader import slides_in, titles


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "birds.csv").write_bytes(sample_bytes("penguins"))
    return file


def test_the_report_is_that_of_analyse(file, capsys):
    cli.report([str(file), "--output", str(output := file.with_suffix(".html"))])
    found = splitwood.analyse(file)
    assert output.read_text("utf-8") == found.html()
    assert capsys.readouterr().out.strip() == found.headline


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "wings"], 'no column "wings"'),
        (["--positive", "Emu"], "has no class 'Emu'"),
        (["--target", "Body mass (g)", "--positive", "4000"], "no class of interest"),
        (["--output", "birds.csv"], "must end in"),
        (["--template", "birds.csv"], "goes with slides"),
        (["--template", "birds.csv", "--output", "a.pptx"], "template cannot be read"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(file, flags, message, monkeypatch):
    monkeypatch.chdir(file.parent)
    with pytest.raises(SystemExit, match=message):
        cli.report([file.name, "--output", "birds.html", *flags])
    assert list(file.parent.iterdir()) == [file]
    assert file.read_bytes() == sample_bytes("penguins")


def test_flags_ask_what_analyse_asks(tmp_path, capsys):
    question_tables.table("difference").to_csv(file := tmp_path / "arms.csv", index=False)
    flags = ["--target", "y", "--compare", "arm", "treated", "control", "--where", "noise < 9", "--no-unit"]
    cli.report([str(file), *flags, "--output", str(deck := tmp_path / "arms.pptx")])
    found = splitwood.analyse(file, "y", compare=("arm", "treated", "control"), where="noise < 9", unit=False)
    assert capsys.readouterr().out.strip() == found.headline
    assert found.headline.startswith(titles(slides_in(deck))[1])


def test_the_office_libraries_wait_until_a_file_is_asked_for():
    probe = "import sys, splitwood.cli, ui.report.assembly; print({'pptx', 'xlsxwriter'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_the_class_of_interest_can_be_chosen(file, capsys):
    cli.report([str(file), "--positive", "Gentoo", "--output", str(file.with_suffix(".splitwood"))])
    assert "are Gentoo" in capsys.readouterr().out
    assert "are Gentoo" in splitwood.analyse(file.with_suffix(".splitwood")).headline


def test_a_leak_is_told_beside_the_headline(tmp_path, capsys):
    cli.report([str(shared_data.path("titanic.csv")), "--output", str(tmp_path / "report.html")])
    printed = capsys.readouterr()
    assert printed.err.startswith("Caution: boat and body each nearly give the outcome away")
    assert "Caution" not in printed.out
