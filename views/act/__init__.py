"""An action plan in words and pictures."""
