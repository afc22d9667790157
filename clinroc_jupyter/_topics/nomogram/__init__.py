"""A model for others to use: its nomogram, its points and its calculator."""
