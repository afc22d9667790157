"""Which scores do better: tests between AUCs, and the ranking of a screen."""
