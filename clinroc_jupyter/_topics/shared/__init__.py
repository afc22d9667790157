"""What the tables, charts and sentences of several subjects are made with."""
