"""Tree SHAP (Lundberg and others 2020), for a model whose prediction is the sum of its trees."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._models.design.coding import PredictorTable
from clinroc_jupyter._models.extras import imported
from clinroc_jupyter._models.fitting.machines import rounded
from clinroc_jupyter._models.results.final_model import FinalModel
from clinroc_jupyter._stats.results import Floats, Ints

# The scale on which the trees of each kind add up.
_SCALES = {
    "RandomForestClassifier": "probability",
    "ExtraTreesClassifier": "probability",
    "DecisionTreeClassifier": "probability",
    "HistGradientBoostingClassifier": "log-odds",
    "GradientBoostingClassifier": "log-odds",
    "XGBClassifier": "log-odds",
}


@dataclass(frozen=True, eq=False)
class Trees:
    """The fitted ``estimator`` of a ``final`` model."""

    final: FinalModel
    estimator: Any

    @staticmethod
    def of(final: FinalModel) -> "Trees | None":
        estimator = final.model.estimator if final.fit is None else final.fit.fitted.estimator
        trees = Trees(final, getattr(estimator, "best_estimator_", estimator))
        if type(trees.estimator).__name__ not in _SCALES or final.recalibrate:
            return None
        # Boosting's sums for several classes are no log odds.
        return None if trees.scale == "log-odds" and final.scores.ndim > 1 else trees

    @property
    def scale(self) -> str:
        return _SCALES[type(self.estimator).__name__]

    @property
    def owner(self) -> Ints:
        """For each of the trees' columns, the position of its predictor."""
        built_in = self.final.built_in
        return self.final.positions if built_in is None else built_in.final.owner[1:]

    @property
    def base(self) -> Floats:
        """For each output. Of XGBoost, shap knows it only once it has given some values."""
        return self._outputs(np.atleast_1d(self._explainer.expected_value).astype(np.float64))

    def values(self, table: PredictorTable) -> Floats:
        """Rows by the trees' columns by outputs."""
        x = self._columns(table)
        values = self._explainer.shap_values(x, check_additivity=False)
        return self._outputs(values.reshape(*x.shape, -1).astype(np.float64))

    @cached_property
    def _explainer(self) -> Any:
        return imported("shap").TreeExplainer(self.estimator)

    def _outputs(self, by_class: Floats) -> Floats:
        if self.final.scores.ndim == 1:
            return by_class[..., -1:]
        built_in = self.final.built_in
        return by_class if built_in is None else by_class[..., built_in.classes]

    def _columns(self, table: PredictorTable) -> Any:
        from clinroc_jupyter._models.fitting.estimators import as_given

        if (built_in := self.final.built_in) is not None:
            return rounded(built_in.columns(table.values)[:, 1:])
        return pd.DataFrame(as_given(table, self.estimator)).iloc[:, self.final.positions]
