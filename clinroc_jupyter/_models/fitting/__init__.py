"""One fit of one model to some rows."""
