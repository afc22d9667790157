"""The ROC and precision-recall curves, and their areas."""
