"""What a file says of itself reaches the page."""

from core.analysis import Source
from tests.app_driver import go, open_app, table_at, upload, words


def test_a_question_s_wording_stands_beside_its_name():
    rows = "".join(f"{20 + n % 17},{'ab'[n % 2]},{'xyz'[n % 3]}\n" for n in range(60))
    raw = f"age,Q1,Q2\nAge,Which one?,Why is that?\n{rows}".encode()
    at = go(upload(open_app(), Source("survey.csv", raw)), "data")
    assert table_at(at, "columns")["Column"].tolist() == ["age", "Q1: Which one?", "Q2: Why is that?"]
    assert "Why is that" in words(at)
