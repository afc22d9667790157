"""Typed text, whatever it says: its spans, its quoting and its characters' widths."""
