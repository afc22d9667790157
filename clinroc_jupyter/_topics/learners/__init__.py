"""Machine learning: the search for settings, and the models side by side."""
