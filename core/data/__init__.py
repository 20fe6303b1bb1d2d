"""Reading, typing, screening and encoding tables."""
