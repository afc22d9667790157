"""Summaries of groups, and tests between groups or paired results."""
