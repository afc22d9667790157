"""When a correct number would mislead."""
