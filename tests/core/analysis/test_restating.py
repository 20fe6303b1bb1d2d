from core.analysis import Analysis, Source
from core.analysis.restating import with_step, without_steps
from core.data.preparing import Step


def test_the_outline_and_the_users_words_follow_a_renamed_column_and_come_back():
    outline = {
        "title": "Who leaves",
        "order": ["driver:fee", "tree"],
        "parts": {"driver:fee": {"note": "See here."}},
    }
    names = {"rows": "members", "units": {"fee": "$"}, "verbs": {"left = yes": "quit"}}
    analysis = Analysis(Source("a.csv", b""), outlines={"classification: left": outline}, names=names)
    for old, new in (("left", "gone"), ("fee", "price")):
        analysis = with_step(analysis, Step(f'"{old}"', new, replaces=old), analysis.choices.target or "left")
    assert analysis.outlines == {
        "classification: gone": {
            "title": "Who leaves",
            "order": ["driver:price", "tree"],
            "parts": {"driver:price": {"note": "See here."}},
        }
    }
    assert analysis.names["units"]["price"] == "$" and analysis.names["verbs"]["gone = yes"] == "quit"
    assert without_steps(analysis, [0, 1]).outlines == {"classification: left": outline}
