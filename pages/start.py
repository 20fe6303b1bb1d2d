"""Start: a drop zone and a gallery of samples."""

import streamlit as st

from core.analysis import Source
from core.data.samples import SAMPLES
from ui.shell import loading, state, tour
from ui.widgets import text

st.title("See what drives an outcome in your spreadsheet", anchor=False)
st.write(
    "Give Splitwood a table, and it shows which columns matter and for whom, in pictures and plain words. "
    "Your data stays on the machine that runs it."
)
upload_result = st.container()
if message := st.session_state.pop("message", None):
    with upload_result:
        text.error(message)
loading.drop_zone()

with st.container(horizontal=True, vertical_alignment="center"):
    with st.popover("Paste cells instead", icon=":material/content_paste:"), st.form("paste", border=False):
        cells = st.text_area("Copy cells from a spreadsheet, with their header row", height=200, width=480)
        if st.form_submit_button("Use these cells", type="primary"):
            loading.offer(Source("Pasted cells", cells.encode()))
    tour.invitation()
    text.caption(f"Loaded now: {state.analysis().source.title}")

for heading, published in (
    ("Or try a published table", True),
    ("Or a made-up one that shows one idea", False),
):
    st.subheader(heading, anchor=False)
    names = [name for name, sample in SAMPLES.items() if bool(sample.credit) == published]
    for first in range(0, len(names), 4):
        for column, name in zip(st.columns(4), names[first : first + 4], strict=True):
            sample = SAMPLES[name]
            with column.container(gap="xxsmall"):
                label = f"**{sample.title}**  \n{sample.question}"
                if st.button(label, key=f"sample-{name}", width="stretch", wrap=True):
                    loading.offer(Source.from_sample(name))
                if sample.credit:
                    text.caption(sample.credit)

with upload_result:
    loading.take_in()
