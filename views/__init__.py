"""Results as Plotly figures, DOT and HTML."""
