"""Typed text: its spans, quoting, widths and terms, and the lines that answer."""
