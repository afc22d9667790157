"""A folder for each subject of a paper: its tables, charts and sentences."""
