"""From the predictors as typed to the columns that a model is fitted to."""
