"""The built-in models that scikit-learn fits."""

from typing import Any

import numpy as np

from clinroc_jupyter._stats.results import Floats, Ints

SETTINGS: dict[str, dict[str, Any]] = {
    "forest": {"n_estimators": 500, "max_features": "sqrt", "min_samples_leaf": 5},
    "svm": {"kernel": "rbf", "C": 1, "gamma": "scale"},
    "boosting": {"max_iter": 100, "learning_rate": 0.05, "max_depth": 3, "min_samples_leaf": 10},
}


def machine(name: str, seed: int) -> Any:
    """The unfitted model of that name."""
    if name == "svm":
        from sklearn.svm import SVC

        return SVC(**SETTINGS[name])
    from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

    if name == "forest":
        return RandomForestClassifier(**SETTINGS[name], random_state=seed)
    # Early stopping would draw its own validation rows, without regard to patients.
    return HistGradientBoostingClassifier(**SETTINGS[name], early_stopping=False, random_state=seed)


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
