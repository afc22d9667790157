"""One fit of a built-in model: encode, select and estimate, from the training rows alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.fitting.families import RiskModel
from clinroc_jupyter._models.fitting.imputing import completed, expected
from clinroc_jupyter._models.fitting.learner import Learner, Rows
from clinroc_jupyter._models.fitting.likelihood import Likelihood
from clinroc_jupyter._models.fitting.machines import Training, fit_machine, rounded
from clinroc_jupyter._models.fitting.pooled import pooled
from clinroc_jupyter._models.fitting.searching import search
from clinroc_jupyter._models.fitting.selecting import backward, forward, univariable
from clinroc_jupyter._models.fitting.tuning import Shrunk, shrunk, tuned
from clinroc_jupyter._models.model import REGRESSIONS, STEPWISE
from clinroc_jupyter._stats.results import Floats, Ints


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """``candidates`` has every predictor's columns, and ``final`` those that the model uses.

    ``kept`` has the positions of the predictors that selection and the lasso left. A regression
    has ``coefficients`` in the final columns; any other model is a scikit-learn ``machine``,
    whose code for each class is in ``classes``, and whose tuned settings are ``chosen``.
    """

    learner: Learner
    rows: Rows
    encoder: Encoder
    candidates: Likelihood
    final: Likelihood
    kept: Ints
    lasso: Shrunk | None = None
    coefficients: Floats | None = None
    machine: Any = None
    classes: Ints | None = None
    chosen: Mapping[str, Any] = field(default_factory=dict)

    def columns(self, x: Floats) -> Floats:
        """The final columns, for any rows. Their outcomes play no part in filling their gaps."""
        columns = self.final.standardised(self.encoder.columns(x))
        if not self.learner.pools or not np.isnan(x).any():
            return columns
        gaps = np.isnan(x)[:, self.final.owner] & (self.final.owner >= 0)
        scale = None if self.final.diverges else self.risk_model.typical
        return expected(columns, gaps, self.final.moments, self.final.coefficients[0], scale)

    def observed(self, predictors: Ints) -> Likelihood | None:
        """Of those predictors, in the training rows that have them all."""
        if not np.isnan(self.rows.x[:, predictors]).any():
            return self.candidates.of(predictors).full_rank()
        return self.learner.observed(self.rows, self.encoder, predictors)

    @cached_property
    def risk_model(self) -> RiskModel:
        assert self.coefficients is not None
        return self.final.risk_model(self.coefficients)

    def risks(self, x: Floats) -> Floats:
        return self.risk_model.scores(self.columns(x))


def fit_built_in(learner: Learner, rows: Rows) -> BuiltIn:
    encoder = learner.encoder(rows)
    candidates = _candidates(learner, rows, encoder)
    stepwise = learner.selection is not None and learner.selection.method in STEPWISE
    # Without gaps its own candidates give the regression's choice. Calibration needs only the like.
    if stepwise and np.isnan(rows.x).any() and not (learner.pools or learner.calibrating):
        kept, lasso = selected_by_regression(learner, rows)
    else:
        kept, lasso = _selected(learner, rows, encoder, candidates)
    selected = BuiltIn(learner, rows, encoder, candidates, candidates.of(kept), kept, lasso)
    if learner.estimator == "lasso" and len(kept):
        lasso = _lasso(learner, rows, encoder, selected.final)
        kept, owner = lasso.predictors, lasso.likelihood.owner
        coefficients = lasso.coefficients[:, np.isin(owner, [-1, *kept])]
        final = selected.final.of(kept)
        return replace(selected, final=final, kept=kept, lasso=lasso, coefficients=coefficients)
    if learner.estimator in REGRESSIONS or not len(selected.final.predictors):
        final = selected.final.full_rank()
        return replace(selected, final=final, coefficients=final.coefficients)
    return _with_machine(learner, rows, selected)


def selected_by_regression(learner: Learner, rows: Rows) -> tuple[Ints, Shrunk | None]:
    """What a logistic regression would keep, so that every model has the same predictors."""
    regression = replace(learner, estimator="logistic")
    encoder = regression.encoder(rows)
    return _selected(regression, rows, encoder, _candidates(regression, rows, encoder))


def _candidates(learner: Learner, rows: Rows, encoder: Encoder) -> Likelihood:
    if not learner.imputations(rows):
        return learner.likelihood(rows, encoder)
    columns = completed(learner, rows, encoder)
    stacked = learner.family(rows[np.tile(np.arange(len(rows.y)), len(columns))])
    size = len(rows.y) if rows.time is None else int(np.sum(rows.y == 1))
    return pooled(learner.likelihood(rows, encoder, columns[0]), columns, stacked, size)


def _with_machine(learner: Learner, rows: Rows, selected: BuiltIn) -> BuiltIn:
    """Trees and solvers draw by position, so rows, columns and classes go in canonical order."""
    canonical, final = selected.encoder.canonical, selected.final
    assert canonical is not None
    sign = np.ones(len(final.owner))
    for position in map(int, final.predictors):
        # Which of two numbers is the higher may be a mere choice of codes.
        if not learner.codings[position].categorical:
            first, second, *_ = canonical.levels(position)
            sign[final.owner == position] = np.sign(second - first)
    places = np.append(-1, np.argsort(canonical.columns)[final.owner[1:]])
    final = replace(final, x=final.x * sign, scale=final.scale * sign)
    final = final.taken(np.argsort(places, kind="stable"))
    classes = np.arange(learner.classes)
    if learner.classes > 2:
        classes[rows.y] = canonical.classes
    order = canonical.rows
    weight = None if learner.weights(rows) is None else rounded(final.weight[order])
    training = Training(rounded(final.x[order, 1:]), classes[rows.y[order]], weight, learner.seed)
    chosen = learner.settings
    if learner.tune:
        place = np.argsort(order)
        folds = [(place[train], place[test]) for train, test in learner.inner_folds(rows)]
        # A row is out of bag while its patient's other rows are in it.
        chosen = search(learner.estimator, training, folds, bagged=rows.patient is None)
    passing = learner.refit or learner.calibrating
    fitted = fit_machine(learner.estimator, training, chosen, final=not passing)
    return replace(selected, final=final, machine=fitted, classes=classes, chosen=chosen)


def _selected(
    learner: Learner, rows: Rows, encoder: Encoder, candidates: Likelihood
) -> tuple[Ints, Shrunk | None]:
    if not len(candidates.predictors):  # a fold or resample may lack every patient with a rare sign
        return candidates.predictors, None
    if (selection := learner.selection) is None:
        return np.arange(len(learner.codings)), None
    if selection.method in STEPWISE:
        steps = backward if selection.method == "backward" else forward
        return steps(candidates, selection.threshold), None
    if selection.method == "univariable":
        assert selection.threshold is not None
        gaps = np.flatnonzero(np.isnan(rows.x).any(axis=0)).tolist()
        observed = {j: learner.observed(rows, encoder, np.array([j])) for j in gaps}
        return univariable(candidates, selection.threshold, observed), None
    # The lasso is tuned on held-out rows, so it never sees imputations that know the outcome.
    encoder = learner.encoder(rows, lasso=True)
    lasso = _lasso(learner, rows, encoder, learner.likelihood(rows, encoder))
    return lasso.predictors, lasso


def _lasso(learner: Learner, rows: Rows, encoder: Encoder, likelihood: Likelihood) -> Shrunk:
    if not isinstance(learner.penalty, str):
        return shrunk(encoder, likelihood, learner.penalty, None)
    tuning = tuned(likelihood, learner.inner_folds(rows))
    return shrunk(encoder, likelihood, tuning.chosen(learner.penalty), tuning)
