"""Widgets that show a value from the analysis and write changes back to it.

Because the analysis holds the value, it survives a change of page, a reload and a saved file, and a value
that no longer suits the data falls back to its default. Labels and options may hold user text.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from core import methods, params, wording
from core.params import Param
from ui.shell import state
from ui.widgets.events import reported
from ui.widgets.text import asset, plain
from views.names import told_apart

Option = TypeVar("Option")
Panel = Callable[[], object]
Panels = Mapping[str, Panel]

_TAB_ROW_HEIGHT = 40


@contextmanager
def page_run() -> Iterator[None]:
    """Wraps one run of a page, to note what the browser holds once it has run to its end."""
    session = st.session_state
    session.update(drawn_before=session.pop("drawn_whole", {}), drawn={})
    yield
    session["drawn_whole"] = session["drawn"]


def resend() -> None:
    """For a run that the browser starts by itself, maybe before it has built the last run's widgets."""
    st.session_state.pop("drawn_whole", None)


def bound(key: str, value: Any, store: Callable[[Any], None], looks: object = None) -> dict[str, Any]:
    """The arguments that make any widget show `value` and hand changes to `store`.

    Being given a value makes the browser redraw a widget. It is spared that while the value stays, if `looks`
    does too: whatever else decides how the value is shown, such as its label or a slider's ends.
    """
    session = st.session_state
    session["drawn"][key] = drawn = (session["page"], value, looks)
    if looks is None or session["drawn_before"].get(key) != drawn or session.get(key) != value:
        session[key] = value

    def on_change() -> None:
        # Streamlit also calls this for a widget that has just left the page, though nobody changed it.
        nonlocal value
        if (new := st.session_state.get(key, value)) != value:
            value = new
            store(new)

    return {"key": key, "on_change": on_change}


def steady(key: str, subject: object, value: Option) -> Option:
    """The `value` first given for `subject`: for a choice of layout that must not flip while it is edited."""
    if st.session_state.get(key, (None,))[0] != (about := (state.token(), subject)):
        st.session_state[key] = about, value
    return st.session_state[key][1]


def view(key: str, default: Any = None) -> Any:
    """A view control's stored value. It may have come from a link, so check it before use."""
    return state.analysis().view.get(key, default)


def set_view(key: str, value: Any) -> None:
    state.analysis().view[key] = value


def _viewed(key: str, value: Any, looks: object) -> dict[str, Any]:
    return bound(f"view.{key}", value, lambda new: set_view(key, new), looks)


def _among(key: str, options: Sequence[Option], default: Option | None) -> Option:
    fallback = options[0] if default is None else default
    stored = view(key, fallback)
    return options[options.index(stored)] if stored in options else fallback


def pick(
    label: str,
    options: Sequence[Option],
    key: str,
    default: Option | None = None,
    show: Callable[[Any], str] = str,
    **more: Any,
) -> Option:
    """A drop-down view control. Options are strings, numbers or None."""
    value = _among(key, options, default)
    labels = told_apart([show(option) for option in options])
    viewed = _viewed(key, value, labels[show(value)])
    st.selectbox(plain(label), options, format_func=lambda option: labels[show(option)], **viewed, **more)
    return value


def switch(
    label: str,
    options: Sequence[Option],
    key: str,
    default: Option | None = None,
    show: Callable[[Any], str] = str,
    **more: Any,
) -> Option:
    """A few options side by side."""
    value = _among(key, options, default)
    shown: dict[str, Any] = {"format_func": lambda option: plain(show(option)), "required": True}
    st.segmented_control(plain(label), options, **shown, **_viewed(key, value, show(value)), **more)
    return value


def slide(label: str, low: Any, high: Any, key: str, default: Any, **more: Any) -> Any:
    """A slider over whole numbers or floats, by the type of `default`. With one value it draws nothing."""
    value = view(key, default)
    if type(value) not in (int, float) or not low <= value <= high:
        value = default
    value = type(default)(value)
    if low < high:
        st.slider(plain(label), low, high, **_viewed(key, value, (low, high)), **more)
    return value


def toggle(label: str, key: str, default: bool = False, **more: Any) -> bool:
    value = _among(key, (False, True), default)
    st.toggle(plain(label), **_viewed(key, value, label), **more)
    return value


def tabs(panels: Mapping[str, Panel | Panels], key: str) -> None:
    """A tab is one panel, or several to switch between. A lone tab shows only its switch.

    The choice is stored as the panel's own label, so a link need not know which tab holds it. Only the open panel
    runs. Streamlit's own tabs take the browser as long as the rest of a click.
    """
    held = {tab: each if isinstance(each, Mapping) else {tab: each} for tab, each in panels.items()}
    tab_of, stored = {label: tab for tab, each in held.items() for label in each}, f"{key}.tab"
    label = _among(stored, list(tab_of), None)
    tab = tab_of[label]
    rows = {
        "tabs": {tab: list(each) for tab, each in held.items()} if len(held) > 1 else {},
        "views": list(held[tab]) if isinstance(panels[tab], Mapping) else [],
    }
    markup = '<div role="tablist"></div><div role="radiogroup" class="views" aria-label="View"></div>'
    bar = st.components.v2.component("tabs", html=markup, js=asset("tabs.js"), isolate_styles=False)
    bar(
        key=f"tabs-{key}",
        data={**rows, "tab": tab, "view": label},
        height=_TAB_ROW_HEIGHT * sum(map(bool, rows.values())),
        on_pick_change=lambda: set_view(stored, reported(f"tabs-{key}", "pick") or label),
    )
    with st.container(key=f"panel-{key}-{list(tab_of).index(label)}"):
        held[tab][label]()


def settings_of(method: str, task: str) -> dict[str, Any]:
    """The user's settings for a method, where they differ from the defaults."""
    return params.usable(methods.get(method).params, state.analysis().settings.get(method, {}), task)


def set_setting(method: str, name: str, value: Any) -> None:
    state.analysis().settings.setdefault(method, {})[name] = value


def settings(method: str, task: str, shown: Sequence[str] | None = None) -> None:
    """A method's main parameters (or those in `shown`), and the rest folded away. Call it within a `row()`."""
    declared = [param for param in methods.get(method).params if param.task in (None, task)]
    values = settings_of(method, task)
    unfolded = [param for param in declared if (param.main if shown is None else param.name in shown)]
    for param in unfolded:
        _setting(method, param, task, values.get(param.name, param.default), 190)
    session, key = st.session_state, f"more.{method}"
    # A new label makes a new popover, which would be shut. So the count waits until this one closes.
    if not session.get(key):
        session[f"{key}.label"] = f"Settings ({len(values)} changed)" if values else "More settings"
    label = session.get(f"{key}.label", "More settings")
    folded = st.popover(label, icon=":material/tune:", key=key, on_change="rerun")
    if folded.open:
        with folded, st.container(horizontal=True, width=510):
            for param in declared:
                if param not in unfolded:
                    _setting(method, param, task, values.get(param.name, param.default), 235)
            forget: dict[str, Any] = {
                "on_click": state.analysis().settings.pop,
                "args": (method, None),
                "disabled": not values,
            }
            st.button("Back to the defaults", key=f"defaults.{method}", **forget)


def row() -> Any:
    """A line of controls that wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def _setting(method: str, param: Param, task: str, value: Any, width: int) -> None:
    choices, store = param.choices_for(task), partial(set_setting, method, param.name)

    def showing(shown: Any, store: Callable[[Any], None], looks: object = task) -> dict[str, Any]:
        return {"help": param.help, "width": width, **bound(f"{method}.{param.name}", shown, store, looks)}

    if isinstance(param.default, bool) and not choices:
        st.toggle(param.label, **showing(value, store))
    elif param.stops or choices:
        numbers = sorted({*param.stops, *([] if value in choices else [value])})
        options = [*choices, *(number for number in numbers if number not in choices)]
        # Widgets take None to mean "nothing picked", so they are given the labels.
        names = [choices.get(option) or wording.exact(option) for option in options]
        named = showing(names[options.index(value)], lambda name: store(options[names.index(name)]), names)
        widget: Any = st.selectbox if choices else st.select_slider
        widget(param.label, names, **named)
    else:
        kind = int if param.whole else float
        low, high = (
            None if end is None or abs(end) > 2**52 else kind(end) for end in (param.low, param.high)
        )
        number = "%d" if param.whole else "%g"
        st.number_input(param.label, low, high, format=number, **showing(kind(value), store))
