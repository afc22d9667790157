"""From a request to a sample: who is analysed, and with which scores."""
