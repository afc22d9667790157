"""What a model is: its predictors, their selection, their ratios and effects."""
