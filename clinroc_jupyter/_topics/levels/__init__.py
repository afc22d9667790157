"""Each marker's level in each class: the dot plot."""
