"""What our browser components report."""

from typing import Any

import streamlit as st


def reported(key: str, name: str) -> Any:
    """The value that the component `key` sent as `name`, or None.

    A late event, such as a resize while the page changes, is dispatched after the component's state is gone.
    """
    return st.session_state.get(key, {}).get(name)
