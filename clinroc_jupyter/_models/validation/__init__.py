"""Refitting in folds and resamples, to score rows that a fit has not seen."""
