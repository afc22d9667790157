"""The built-in models that scikit-learn and XGBoost fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinroc_jupyter._models.extras import imported
from clinroc_jupyter._stats.results import Floats, Ints

SETTINGS: dict[str, dict[str, Any]] = {
    "forest": {"n_estimators": 500, "max_features": "sqrt", "min_samples_leaf": 5},
    "svm": {"kernel": "rbf", "C": 1, "gamma": "scale"},
    "boosting": {"max_iter": 100, "learning_rate": 0.05, "max_depth": 3, "min_samples_leaf": 10},
    "xgboost": {"n_estimators": 100, "learning_rate": 0.1, "max_depth": 3, "subsample": 0.8},
}
# What ``tune`` tries, from the simplest, which wins a tie. The last setting of trees costs no fit.
GRIDS: dict[str, dict[str, tuple[Any, ...]]] = {
    "forest": {"max_features": ("sqrt", 0.5), "max_depth": (2, 4, 6, None)},
    "svm": {"gamma": (0.001, 0.01, 0.1, 1), "C": (0.1, 1, 10)},
    "boosting": {"max_depth": (1, 2, 4), "max_iter": (50, 100, 200)},
    "xgboost": {"max_depth": (1, 2, 4), "n_estimators": (25, 50, 100)},
}
TREES_ON_TRIAL = 150  # of a forest, while its settings are compared


@dataclass(frozen=True, eq=False)
class Training:
    """Standardised columns, and the codes of the classes."""

    x: Floats
    y: Ints
    weight: Floats | None
    seed: int

    def __getitem__(self, rows: Ints) -> "Training":
        weight = None if self.weight is None else self.weight[rows]
        return Training(self.x[rows], self.y[rows], weight, self.seed)


def fit_machine(
    name: str, training: Training, changed: Mapping[str, Any], *, final: bool = False
) -> Any:
    """With some settings ``changed``. A ``final`` forest is scikit-learn's, which tools know."""
    settings, seed = SETTINGS[name] | dict(changed), training.seed
    if name == "forest" and not final:
        from clinroc_jupyter._models.fitting.forest import grown

        return grown(training.x, training.y, training.weight, seed, **settings)
    return _unfitted(name, settings, seed).fit(
        training.x, training.y, sample_weight=training.weight
    )


def _unfitted(name: str, settings: dict[str, Any], seed: int) -> Any:
    if name == "svm":
        from sklearn.svm import SVC

        return SVC(**settings)
    if name == "xgboost":
        # Threads only slow such small fits. Exact splits lie midway between values, as a forest's.
        classifier = imported("xgboost").XGBClassifier
        return classifier(**settings, tree_method="exact", n_jobs=1, random_state=seed)
    from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

    if name == "forest":
        return RandomForestClassifier(**settings, random_state=seed)
    # Early stopping would draw its own validation rows, without regard to patients.
    return HistGradientBoostingClassifier(**settings, early_stopping=False, random_state=seed)


def rounded(values: Floats) -> Floats:
    """Standardised values or weights, less the rounding error that would decide a tree's ties."""
    return np.round(values, 9)


def multinomial_lasso(x: Floats, y: Ints, weight: Floats, penalties: Floats, seed: int) -> Floats:
    """Each class against the first, for each penalty. The penalty treats all the classes alike."""
    from sklearn.linear_model import LogisticRegression

    x, y, weight = x[weight > 0, 1:], y[weight > 0], weight[weight > 0]
    model = LogisticRegression(
        l1_ratio=1, solver="saga", tol=1e-3, max_iter=2000, warm_start=True, random_state=seed
    )
    path = []
    for summed in penalties * weight.sum():
        model.set_params(C=1 / summed).fit(x, y, sample_weight=weight)
        if not model.coef_.any():  # saga then stops at once, before the intercept is right
            model.intercept_ = np.log(np.bincount(y, weight))
        coefficients = np.column_stack([model.intercept_, model.coef_])
        path.append(coefficients[1:] - coefficients[0])
    return np.array(path)
