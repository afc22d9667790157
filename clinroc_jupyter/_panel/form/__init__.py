"""The form that builds an analysis by clicks."""
