"""What only models and risks have: validation, calibration and new patients."""
