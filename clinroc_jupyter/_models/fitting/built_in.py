"""One fit of a built-in model: encode, select and estimate, from the training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chdtrc

from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.fitting.families import RiskModel
from clinroc_jupyter._models.fitting.learner import Learner, Rows
from clinroc_jupyter._models.fitting.likelihood import Likelihood, likelihood_of
from clinroc_jupyter._models.fitting.machines import machine, rounded
from clinroc_jupyter._models.fitting.tuning import Shrunk, shrunk, tuned
from clinroc_jupyter._models.model import REGRESSIONS
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.significance import Significance

# Wald's statistic needs no refit, and where it errs it is too small rather than too large: even
# for one case in 10,000 it is under three times the likelihood ratio's. So a predictor whose Wald
# statistic, divided by this, is not the best cannot be the next to go.
_WALD_OVER_LIKELIHOOD_RATIO = 4
_SAME_AIC = 1e-4


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """``candidates`` has every predictor's columns, and ``final`` those that the model uses.

    ``kept`` has the positions of the predictors that selection and the lasso left. A regression
    has ``coefficients`` in the final columns; any other model is a scikit-learn ``machine``,
    whose code for each class is in ``classes``.
    """

    encoder: Encoder
    candidates: Likelihood
    final: Likelihood
    kept: Ints
    lasso: Shrunk | None = None
    coefficients: Floats | None = None
    machine: Any = None
    classes: Ints | None = None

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
    encoder = learner.encoder(rows)
    candidates = _likelihood(learner, rows, encoder)
    kept, lasso = _selected(learner, rows, candidates)
    selected = BuiltIn(encoder, candidates, candidates.of(kept), kept, lasso)
    if learner.estimator == "lasso" and len(kept):
        lasso = _lasso(learner, rows, encoder, selected.final)
        kept, owner = lasso.predictors, lasso.likelihood.owner
        coefficients = lasso.coefficients[:, np.isin(owner, [-1, *kept])]
        return BuiltIn(encoder, candidates, selected.final.of(kept), kept, lasso, coefficients)
    if learner.estimator in REGRESSIONS or not len(selected.final.predictors):
        final = selected.final.full_rank()
        return replace(selected, final=final, coefficients=final.coefficients)
    return _with_machine(learner, rows, selected)


def _likelihood(learner: Learner, rows: Rows, encoder: Encoder) -> Likelihood:
    columns, weight = encoder.columns(rows.x), learner.weights(rows)
    return likelihood_of(
        learner.family(rows), columns, encoder.owner, weight, learner.clusters(rows)
    )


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
    fitted = machine(learner.estimator, learner.seed)
    fitted.fit(rounded(final.x[order, 1:]), classes[rows.y[order]], sample_weight=weight)
    return replace(selected, final=final, machine=fitted, classes=classes)


def _selected(learner: Learner, rows: Rows, candidates: Likelihood) -> tuple[Ints, Shrunk | None]:
    if not len(candidates.predictors):  # a fold or resample may lack every patient with a rare sign
        return candidates.predictors, None
    if learner.selection is None:
        return np.arange(len(learner.codings)), None
    if learner.selection.method == "backward":
        return backward(candidates), None
    if learner.selection.method == "univariable":
        return univariable(candidates, learner.selection.threshold), None
    encoder = learner.encoder(rows, lasso=True)
    lasso = _lasso(learner, rows, encoder, _likelihood(learner, rows, encoder))
    return lasso.predictors, lasso


def _lasso(learner: Learner, rows: Rows, encoder: Encoder, likelihood: Likelihood) -> Shrunk:
    if not isinstance(learner.penalty, str):
        return shrunk(encoder, likelihood, learner.penalty, None)
    tuning = tuned(likelihood, learner.inner_folds(rows))
    penalty = tuning.lowest if learner.penalty == "min" else tuning.one_se
    return shrunk(encoder, likelihood, penalty, tuning)


def backward(candidates: Likelihood) -> Ints:
    """Drop one predictor at a time while Akaike's (1974) criterion falls, as R's ``step`` does.

    With sandwich errors, Wald's statistic stands in for the likelihood ratio.
    """
    model = candidates.full_rank()
    while len(predictors := model.predictors):
        columns = model.owner == predictors[:, None]
        df = columns.sum(axis=1) * len(model.coefficients)
        walds = _walds(model, columns, df)
        rise = walds - 2 * df
        if model.errors == "plain":
            first = rise.argmin()
            rise = np.full(len(walds), np.inf)
            rise[first] = _rise_in_aic(model.tests(columns[[first]])[0])
            least = walds / _WALD_OVER_LIKELIHOOD_RATIO - 2 * df
            rivals = np.isinf(rise) & (least < min(rise[first], 0) - _SAME_AIC)
            if rivals.any():
                rise[rivals] = [_rise_in_aic(test) for test in model.tests(columns[rivals])]
        if rise.min() >= 0:
            break
        model = model.only(~columns[rise.argmin()])
    return model.predictors


def _walds(model: Likelihood, columns: Bools, df: Ints) -> Floats:
    """Wald's statistic for each row of ``columns``; those of a single coefficient all at once."""
    each = model.coefficients.ravel() ** 2 / np.fmax(np.diag(model.covariance), 1e-100)
    statistics = each[columns.argmax(axis=1)]
    statistics[df > 1] = [model.wald(tested).statistic for tested in columns[df > 1]]
    return statistics


def _rise_in_aic(test: Significance) -> float:
    return test.statistic - 2 * test.df


def univariable(candidates: Likelihood, threshold: float) -> Ints:
    """The predictors whose ``judged_alone`` has a P value below the threshold."""
    predictors = candidates.predictors
    p_values = np.full(len(predictors), np.nan)
    single = np.bincount(candidates.owner[1:])[predictors] == 1
    if candidates.errors == "plain" and single.any():
        # Each is the same small problem, so that one batch fits them all.
        columns = candidates.x.T[np.isin(candidates.owner, predictors[single])]
        x = np.stack([np.ones_like(columns), columns], axis=-1)
        fits = candidates.family.fit(x, candidates.weight)
        if candidates.profiled:
            empty = candidates.family.fit(x, candidates.weight, np.array([True, False]))
            p_values[single] = chdtrc(1, 2 * np.abs(fits.log_likelihood - empty.log_likelihood))
        elif fits.coefficients.shape[1] == 1:
            wald = fits.coefficients[:, 0, 1] ** 2 / np.linalg.pinv(fits.information)[:, 1, 1]
            p_values[single] = np.where(fits.diverges, np.nan, chdtrc(1, np.abs(wald)))
    for place in np.flatnonzero(np.isnan(p_values)):
        p_values[place] = judged_alone(candidates.of(predictors[[place]]).full_rank()).p_value
    return predictors[p_values < threshold]


def judged_alone(model: Likelihood) -> Significance:
    """Of a model's only predictor: Wald's test, which is printed beside its ratio.

    Several coefficients, an infinite one, or Firth's get the likelihood-ratio test instead.
    """
    columns = model.owner >= 0
    if model.diverges or model.profiled:
        return replace(model, errors="plain").tests(columns[None])[0]
    return model.wald(columns) if model.coefficients.size == 2 else model.tests(columns[None])[0]
