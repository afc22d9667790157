"""The live panel, the form and the planner."""
