from unittest.mock import patch

from ui.widgets.events import reported


def test_an_event_of_a_component_that_has_left_the_page_is_passed_over():
    with patch("streamlit.session_state", {"viewer-findings": {"room": [700, 450]}}):
        assert reported("viewer-findings", "room") == [700, 450]
        assert reported("viewer-tree", "room") is None
