import pytest

import splitwood
from core.data.samples import sample_bytes
from splitwood import cli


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
    [(["--target", "wings"], 'no column "wings"'), (["--output", "birds.csv"], "must end in")],
)
def test_a_refusal_is_one_line_and_writes_nothing(file, flags, message, monkeypatch):
    monkeypatch.chdir(file.parent)
    with pytest.raises(SystemExit, match=message):
        cli.report([file.name, "--output", "birds.html", *flags])
    assert list(file.parent.iterdir()) == [file]
    assert file.read_bytes() == sample_bytes("penguins")
