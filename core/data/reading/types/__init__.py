"""From a column of texts to numbers, dates or levels."""
