"""The Streamlit layer: state, controls, cached fitting and the flow that pages share."""
