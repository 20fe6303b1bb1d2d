"""What leaves Splitwood: SQL, predictions for a second table, and spreadsheets."""
