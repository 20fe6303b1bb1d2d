"""The report as a PowerPoint file. python-pptx is slow to import, so import `slides` only to write one."""
