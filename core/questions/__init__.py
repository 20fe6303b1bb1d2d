"""What is asked about the outcome: its classes, its size, or something recast as a weighted regression."""
