"""The unit of the browser benchmark: a slider and the smallest chart, with start-up objects frozen."""

import gc

import streamlit as st

if "frozen" not in st.session_state:
    st.session_state["frozen"] = True
    gc.freeze()

height = st.slider("Height", 0, 100, 50)
st.plotly_chart({"data": [{"type": "bar", "y": [height, 50]}]}, key="chart")
