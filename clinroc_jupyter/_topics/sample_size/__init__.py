"""A planned study: the protocol's paragraph, its table and its curve."""
