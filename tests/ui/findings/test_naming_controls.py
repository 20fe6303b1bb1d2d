from core.analysis import saved
from core.model import Method
from tests.app_driver import checked, finding, go, open_app
from tests.report_reader import headline_chips, report_of, sections, words


def opened(at, popover):
    at.session_state[popover] = True
    return checked(at.run())


def typed(at, popover, box, name):
    field = next(each for each in opened(at, popover).text_input if each.key.startswith(f"names.{box}"))
    at.session_state[popover] = True
    return checked(field.set_value(name).run())


def test_names_reach_every_page_are_saved_and_refit_nothing(monkeypatch):
    at = open_app("findings", "churn")
    assert " customers " in finding(at)
    monkeypatch.delattr(Method, "fit")
    column = headline_chips(at)[0].partition(":")[0]
    at.session_state["analysis"].view["names.column"] = column
    typed(at, "names.open", "rows", "*lines*")
    typed(at, "names.open", "columns", "Talk time")
    typed(at, "names.group.open", "groups", "Heavy users")
    assert finding(at).startswith("In the group “Heavy users” (")
    assert headline_chips(at)[0].startswith("Talk time: ")
    assert "*lines*" in sections(at)["Which way each points"]
    monkeypatch.undo()
    assert "Talk time" in finding(go(at, "tree"))
    assert "Heavy users" in words(report_of(at))
    names = saved.load(saved.save(at.session_state["analysis"])).names
    assert (names["rows"], names["columns"]) == ("*lines*", {column: "Talk time"})
