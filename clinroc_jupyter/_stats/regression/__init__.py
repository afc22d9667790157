"""Logistic regression, and how good predicted probabilities are."""
