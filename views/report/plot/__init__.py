"""Pinned Plotly figures without a browser: read as panels of plain marks, and drawn as a picture."""
