"""Each kind of value that an option takes: how it is read, written and completed."""
