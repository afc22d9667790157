"""What follows from the curves: coordinates, comparisons and adjustment."""
