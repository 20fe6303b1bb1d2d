"""Every method on the same folds, and which to choose. docs/compare.md has the definitions."""
