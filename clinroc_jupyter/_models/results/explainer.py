"""How far each predictor moves a final model's prediction from its mean in the training rows.

These are SHAP values (Lundberg and Lee 2017), from the shap library.
"""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from clinroc_jupyter._models.design.coding import PredictorTable
from clinroc_jupyter._models.extras import imported
from clinroc_jupyter._models.fitting.machines import rounded
from clinroc_jupyter._models.results.final_model import FinalModel
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._models.results.shapley import MOST_ENUMERATED, Game, taken
from clinroc_jupyter._models.results.tree_shap import Trees
from clinroc_jupyter._progress import progress
from clinroc_jupyter._stats.canonical import Canonical
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter.errors import RocError

MOST_ROWS, BACKGROUND_ROWS, MOST_PERMUTED = 500, 50, 100

_ROWS_AT_ONCE = 20  # between two chances to stop
_SINGLE_PRECISION = 1e-5  # in which XGBoost adds up a risk
_EDGE = 1e-15


@dataclass(frozen=True, eq=False)
class Explainer:
    """Its values are rows by predictors by outputs: one output, or one for each of several classes.

    A predictor that selection dropped has 0. ``feasible`` and ``scale`` do not import shap.
    """

    predictions: Predictions
    seed: int

    @property
    def final(self) -> FinalModel:
        return self.predictions.final

    @cached_property
    def method(self) -> str:
        """``linear``, ``tree`` and ``enumerated`` are exact, and ``permuted`` is an estimate."""
        if self._slopes is not None:
            return "linear"
        if self._trees_add_up:
            return "tree"
        return "enumerated" if len(self.final.positions) <= MOST_ENUMERATED else "permuted"

    @property
    def feasible(self) -> bool:
        few = len(self.final.positions) <= MOST_PERMUTED
        return few or self._slopes is not None or self._trees is not None

    @cached_property
    def scale(self) -> str:
        if self._slopes is not None:
            return "log-hazard" if self.final.model.is_cox else "log-odds"
        if self._trees is not None:
            return self._trees.scale
        return "probability" if self.predictions.probabilities else "score"

    @cached_property
    def rows(self) -> Ints:
        """The training rows, or a seeded sample of them, in their canonical order."""
        if len(self._training) <= MOST_ROWS:
            return self._training
        random = np.random.default_rng(self.seed)
        return self._training[np.sort(random.choice(len(self._training), MOST_ROWS, replace=False))]

    @cached_property
    def explained(self) -> Floats:
        """The values of ``rows``."""
        return self.values(taken(self.final.table, self.rows))

    @cached_property
    def importance(self) -> Floats:
        """Their mean absolute value: predictors by outputs."""
        return np.average(np.abs(self.explained), axis=0, weights=self._weight(self.rows))

    @cached_property
    def background(self) -> Ints:
        """Training rows that are evenly spaced by their prediction, and so have about its mean."""
        rows, weight = self._training, self._weight(self._training)
        if len(rows) <= BACKGROUND_ROWS and np.ptp(weight) == 0:
            return rows
        scores = self.final.scores[rows].reshape(len(rows), -1)
        commonest = np.argmax(scores.mean(axis=0))
        order = np.argsort(rounded(scores[:, commonest]), kind="stable")
        shares = rounded(np.cumsum(weight[order]) / weight.sum())
        middles = rounded((np.arange(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS)
        return rows[order][np.searchsorted(shares, middles)]

    @cached_property
    def base(self) -> Floats:
        """The mean prediction, for each output."""
        if self._slopes is not None:
            return np.array([self._centre @ self._slopes])
        if self._trees is not None and self._trees_add_up:
            return self._trees.base
        return self._predict(self._game.background).mean(axis=0)

    def values(self, table: PredictorTable) -> Floats:
        from clinroc_jupyter._models.validation.refits import controlled

        name, count = self.predictions.name, len(table.features)
        imported("shap")
        if self.method == "permuted" and len(self.final.positions) > MOST_PERMUTED:
            raise RocError("too_many_to_explain", name=name, most=MOST_PERMUTED)
        values = np.zeros((count, len(table.codings), len(self.base)))
        step = max(count, 1) if self.method == "linear" else _ROWS_AT_ONCE
        with progress(count, f"SHAP: {name}") as bar, controlled(self.seed):
            for start in range(0, count if len(self.final.positions) else 0, step):
                rows = np.arange(start, min(start + step, count))
                values[rows] = self._values(taken(table, rows))
                bar.update(len(rows))
        return values

    def _values(self, table: PredictorTable) -> Floats:
        if (slopes := self._slopes) is not None and (built_in := self.final.built_in):
            linear = imported("shap").LinearExplainer((slopes[1:], 0), self._centre[None, 1:])
            values = linear.shap_values(built_in.columns(table.values)[:, 1:])
            return self._by_predictor(values[:, :, None], built_in.final.owner[1:])
        if self._trees is None or not self._trees_add_up:
            return self._by_predictor(self._game.values(table), self._game.players)
        values = self._by_predictor(self._trees.values(table), self._trees.owner)
        if self.scale != "log-odds":
            return values
        # What single precision lost is shared out, unless the risk is too near 0 or 1 to tell.
        lost = self._predict(table) - self.base - values.sum(axis=1)
        lost[np.abs(lost) > 0.01] = 0
        shares = np.abs(values) / np.fmax(np.abs(values).sum(axis=1, keepdims=True), _EDGE)
        return values + shares * lost[:, None]

    def _by_predictor(self, values: Floats, owner: Ints) -> Floats:
        """The columns of a category or a spline are added together."""
        summed = np.zeros((len(values), len(self.final.table.codings), values.shape[2]))
        np.add.at(summed.swapaxes(0, 1), owner, values.swapaxes(0, 1))
        return summed

    def _predict(self, table: PredictorTable) -> Floats:
        scores = self.final.score(table).reshape(len(table.features), -1)
        return logit(np.clip(scores, _EDGE, 1 - _EDGE)) if self.scale == "log-odds" else scores

    def _weight(self, rows: Ints) -> Floats:
        weight = self.final.cohort.weight
        return np.ones(len(rows)) if weight is None else weight[rows]

    @cached_property
    def _slopes(self) -> Floats | None:
        """With the intercept first, if one linear predictor gives the model's risks."""
        built_in = self.final.built_in
        if built_in is None or built_in.coefficients is None or self.final.recalibrate:
            return None
        return built_in.coefficients[0] if len(built_in.coefficients) == 1 else None

    @cached_property
    def _centre(self) -> Floats:
        assert self.final.built_in is not None
        columns = self.final.built_in.columns(self.final.table.values[self._training])
        return np.average(columns, axis=0, weights=self._weight(self._training))

    @cached_property
    def _trees(self) -> Trees | None:
        return Trees.of(self.final)

    @cached_property
    def _trees_add_up(self) -> bool:
        """shap misreads some trees, and refuses others. They are then explained as any model is."""
        if (trees := self._trees) is None:
            return False
        imported("shap")
        rows, risk = self._game.background, expit if self.scale == "log-odds" else np.asarray
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            total = trees.values(rows).sum(axis=1) + trees.base
            return bool(np.abs(risk(total) - risk(self._predict(rows))).max() < _SINGLE_PRECISION)
        return False

    @cached_property
    def _canonical(self) -> Canonical:
        table, cohort = self.final.table, self.final.cohort
        rows = cohort.training
        categorical = [coding.categorical for coding in table.codings]
        weight = self._weight(np.flatnonzero(rows))
        return Canonical(table.values[rows], categorical, cohort.y[rows], [weight])

    @cached_property
    def _training(self) -> Ints:
        return np.flatnonzero(self.final.cohort.training)[self._canonical.rows]

    @cached_property
    def _game(self) -> Game:
        columns = self._canonical.columns
        players = columns[np.isin(columns, self.final.positions)]
        return Game(self._predict, taken(self.final.table, self.background), players, self.seed)
