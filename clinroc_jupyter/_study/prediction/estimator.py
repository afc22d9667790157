"""A final model in scikit-learn's manner. Importing this imports scikit-learn."""

import copy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from clinroc_jupyter._models.results.tuned import tuned_settings
from clinroc_jupyter._stats.results import Floats
from clinroc_jupyter._study.prediction import new_patients
from clinroc_jupyter._study.sample import Sample


class FinalEstimator(ClassifierMixin, BaseEstimator):
    """It takes the sheet's own columns, and selects, encodes and calibrates as the study did.

    ``estimator_`` is a copy of the fitted estimator within, whose attributes it also has. A
    built-in regression has none. ``best_params_`` has what tuning chose. Risks are by the last
    horizon, if there are any.
    """

    def __init__(self, sample: Sample, name: Any) -> None:
        model = new_patients.model_named(sample, name)
        final = model.final
        self.sample, self.name, self._probabilities = sample, model.name, model.probabilities
        within = final.model.estimator if final.fit is None else final.fit.fitted.estimator
        self.estimator_ = copy.deepcopy(within)
        classes = zip(final.cohort.classes, final.cohort.labels, strict=True)
        labels = [merged[0] if len(merged) == 1 else joined for merged, joined in classes]
        self.classes_ = np.array(labels, object if len({*map(type, labels)}) > 1 else None)
        columns = dict.fromkeys(coding.predictor.column for coding in model.codings)
        self.feature_names_in_, self.n_features_in_ = np.array([*columns], object), len(columns)
        if not hasattr(within, "best_params_"):
            self.best_params_ = {one.setting: one.chosen for one in tuned_settings(final)}

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "predict", "decision_function")) or name == "estimator_":
            raise AttributeError(name)
        return getattr(self.estimator_, name)

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return f"FinalEstimator({self.name!r})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:  # noqa: FBT001, FBT002
        """The settings of the estimator within."""
        return self.estimator_.get_params(deep) if hasattr(self.estimator_, "get_params") else {}

    def __sklearn_clone__(self) -> "FinalEstimator":
        return self

    def fit(self, X: Any, y: Any = None) -> "FinalEstimator":
        """Nothing: it is frozen, as scikit-learn's FrozenEstimator is."""
        return self

    def _scores(self, x: Any) -> Floats:
        horizon = max(self.sample.horizons, default=None)
        return new_patients.predict(self.sample, x, self.name, horizon).to_numpy()

    def _by_class(self, x: Any) -> Floats:
        scores = self._scores(x)
        other = 1 - scores if self._probabilities else -scores
        return scores if scores.ndim > 1 else np.column_stack([other, scores])

    @available_if(lambda self: self._probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """A column for each of ``classes_``. Of two, the second is the disease."""
        return self._by_class(X)

    @available_if(lambda self: not self._probabilities)
    def decision_function(self, X: Any) -> Floats:
        """The scores of a model that gives no probabilities."""
        return self._scores(X)

    def predict(self, X: Any) -> Any:
        """The likeliest class, whatever the study's cut-off; None for a row without a score."""
        scores = self._by_class(X)
        likeliest, lacking = self.classes_[scores.argmax(axis=1)], np.isnan(scores).any(axis=1)
        return np.where(lacking, np.array(None), likeliest) if lacking.any() else likeliest
