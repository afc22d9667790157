"""Predicted risks: calibration, decision curves and reclassification."""
