"""Finding the table in a grid: its header, body and totals."""
