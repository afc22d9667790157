"""Accuracy in subgroups and cohorts, and adjusted for covariates."""
