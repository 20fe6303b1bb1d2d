"""Start: a drop zone and a gallery of samples."""

import streamlit as st

from core.analysis import Source
from core.data.samples import SAMPLES
from ui.shell import loading, recent, scripts, state, tour
from ui.widgets import text

st.title("See what drives an outcome in your spreadsheet", anchor=False)
st.write(
    "Give Splitwood a table, and it shows which columns matter and for whom, in pictures and plain words. "
    "Your data stays on the machine that runs it."
)
upload_result = st.container()
with loading.ways_in():
    tour.invitation()
    if state.has_analysis():
        st.caption(text.plain(f"Loaded now: {state.analysis().source.title}"), width="content")
        if state.analysis().has_work:
            help = "Opens it with no choices, edits or pins. The present ones stay under Recent."
            st.button("Start it afresh", help=help, on_click=loading.offer_afresh, type="tertiary")
recent.show(loading.follow)

pictures = (
    f".st-key-sample-{name} button::before {{ background-image: url({scripts.GALLERY}/{name}.svg) }}"
    for name in SAMPLES
)
st.html(f"<style>{''.join(pictures)}</style>")
for heading, published in (
    ("Or try a published table", True),
    ("Or a made-up one that shows one idea", False),
):
    st.subheader(heading, anchor=False)
    names = [name for name, sample in SAMPLES.items() if bool(sample.credit) == published]
    for first in range(0, len(names), 4):
        for column, name in zip(st.columns(4), names[first : first + 4], strict=False):
            sample = SAMPLES[name]
            with column.container(gap="xxsmall"):
                label = f"**{sample.title}**  \n{sample.question}"
                if st.button(label, key=f"sample-{name}", width="stretch", wrap=True):
                    loading.offer(Source.from_sample(name))
                if sample.credit:
                    text.caption(sample.credit)

with upload_result:
    loading.take_in(on_start_page=True)
