"""One file for each design of study, which lists what its paper holds, in order."""
