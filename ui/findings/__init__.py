"""The Findings page and Present."""
