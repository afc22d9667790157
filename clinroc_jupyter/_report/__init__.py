"""Charts, tables and sentences as data, and how numbers and names are printed."""
