"""The report: one outline, as an HTML file, slides and a workbook."""
