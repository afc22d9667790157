"""What a model relies on: SHAP values, their table and their plots."""
