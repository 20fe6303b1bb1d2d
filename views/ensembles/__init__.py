"""Bagging, forests, AdaBoost and gradient boosting in pictures."""
