"""How the models were validated: folds and optimism."""
