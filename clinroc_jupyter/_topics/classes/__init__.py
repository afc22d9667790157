"""Three classes or more, and the confusion matrix."""
