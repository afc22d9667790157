"""Cut-offs and zones, and what the scores do at them."""
