"""Who was analysed: the flow diagram and Table 1."""
