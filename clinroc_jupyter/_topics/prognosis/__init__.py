"""Follow-up: the AUC over time, the C-index, Cox models and risk groups."""
