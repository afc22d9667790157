"""One fit of a built-in model: encode, select and estimate, from the training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.fitting import selection
from clinroc_jupyter._models.fitting.families import RiskModel
from clinroc_jupyter._models.fitting.learner import Learner, Rows
from clinroc_jupyter._models.fitting.likelihood import Likelihood, likelihood_of
from clinroc_jupyter._models.fitting.machines import machine
from clinroc_jupyter._models.fitting.tuning import Shrunk, shrunk, tuned
from clinroc_jupyter._models.folds import inner_folds
from clinroc_jupyter._models.model import REGRESSIONS
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """``candidates`` has every predictor's columns, and ``final`` those that the model uses.

    ``kept`` has the positions of the predictors that selection and the lasso left. A regression
    has ``coefficients`` in the final columns; any other model is a scikit-learn ``machine``.
    """

    encoder: Encoder
    candidates: Likelihood
    final: Likelihood
    kept: Ints
    lasso: Shrunk | None = None
    coefficients: Floats | None = None
    machine: Any = None

    def columns(self, x: Floats) -> Floats:
        """The final columns, for any rows."""
        return self.final.standardised(self.encoder.columns(x))

    @cached_property
    def risk_model(self) -> RiskModel:
        assert self.coefficients is not None
        return self.final.family.risk_model(self.final.x, self.coefficients)

    def risks(self, x: Floats) -> Floats:
        return self.risk_model.scores(self.columns(x))


def fit_built_in(learner: Learner, rows: Rows) -> BuiltIn:
    encoder, weight = Encoder(learner.codings, rows.x), learner.weights(rows)
    candidates = likelihood_of(
        learner.family(rows), encoder.columns(rows.x), encoder.owner, weight, learner.clusters(rows)
    )
    if not len(candidates.predictors):
        raise RocError("predictors_constant")
    kept, lasso = _selected(learner, rows, candidates)
    selected = BuiltIn(encoder, candidates, candidates.of(kept), kept, lasso)
    if learner.estimator == "lasso" and len(kept):
        lasso = _lasso(learner, rows, selected.final)
        kept, owner = lasso.predictors, lasso.likelihood.owner
        coefficients = lasso.coefficients[:, np.isin(owner, [-1, *kept])]
        return BuiltIn(encoder, candidates, selected.final.of(kept), kept, lasso, coefficients)
    if learner.estimator in REGRESSIONS or not len(selected.final.predictors):
        final = selected.final.full_rank()
        return replace(selected, final=final, coefficients=final.coefficients)
    fitted = machine(learner.estimator, learner.seed)
    return replace(
        selected, machine=fitted.fit(selected.final.x[:, 1:], rows.y, sample_weight=weight)
    )


def _selected(learner: Learner, rows: Rows, candidates: Likelihood) -> tuple[Ints, Shrunk | None]:
    if learner.selection is None:
        return np.arange(len(learner.codings)), None
    if learner.selection.method == "backward":
        return selection.backward(candidates), None
    if learner.selection.method == "univariable":
        return selection.univariable(candidates, learner.selection.threshold), None
    lasso = _lasso(learner, rows, candidates)
    return lasso.predictors, lasso


def _lasso(learner: Learner, rows: Rows, likelihood: Likelihood) -> Shrunk:
    if not isinstance(learner.penalty, str):
        return shrunk(likelihood, learner.penalty, None)
    tuning = tuned(likelihood, inner_folds(rows.y, rows.patient, learner.seed))
    return shrunk(likelihood, tuning.lowest if learner.penalty == "min" else tuning.one_se, tuning)
