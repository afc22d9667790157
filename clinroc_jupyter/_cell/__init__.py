"""The cell language: its words, its options, and the cell that repeats an analysis."""
