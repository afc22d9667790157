"""What is reported of a fitted model: its scores, equation and nomogram."""
