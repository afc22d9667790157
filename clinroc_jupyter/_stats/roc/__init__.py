"""The ROC curve: its areas, its cut-offs, and tests between curves."""
