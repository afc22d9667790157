"""Censored follow-up: life tables, Cox's model and the C-index."""
