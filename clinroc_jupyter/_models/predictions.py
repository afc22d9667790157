"""A model's scores, and what else is reported about it. Costly parts are computed on first use."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clinroc_jupyter._models import checks
from clinroc_jupyter._models.coding import Coding
from clinroc_jupyter._models.encoder import Encoder
from clinroc_jupyter._models.folds import Scheme, fewest_patients
from clinroc_jupyter._models.lasso_path import LassoPath, path_of
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._models.new_rows import NewRows, read_new_rows
from clinroc_jupyter._models.nomogram import Nomogram
from clinroc_jupyter._models.predictors import as_numbers
from clinroc_jupyter._models.regression import Regression
from clinroc_jupyter._models.resamples import Resamples
from clinroc_jupyter._models.units import named_units
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._text.findings import Finding
from clinroc_jupyter.errors import RocError

# These import scikit-learn, which an analysis of markers never needs.
if TYPE_CHECKING:
    from clinroc_jupyter._models.built_in import BuiltIn
    from clinroc_jupyter._models.refits import FinalModel

_VALIDATIONS = {"bootstrap": "out-of-bag", "optimism": "apparent", "none": "apparent"}


@dataclass(frozen=True, eq=False)
class Fold:
    """The scores that one fold's model gave to its test rows. Repeats and folds count from 1."""

    repeat: int
    number: int
    rows: Ints
    scores: Floats


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Predictions:
    """``scores`` is (n,) for a disease, and (n, K) for K classes. See ``Cox`` for its own.

    A training row's score is as ``validation`` says. Any other row has that of the *final* model,
    which is fitted to all the training rows. ``codings`` follows the predictors.
    """

    name: str
    model: Model
    scores: Floats
    probabilities: bool
    codings: tuple[Coding, ...]
    settings: str
    scheme: Scheme | None = None
    folds: tuple[Fold, ...] = ()
    resamples: Resamples | None = None
    recalibrate: str | None = None
    _known: tuple[Finding, ...]
    _features: pd.DataFrame
    _y: Ints
    _classes: tuple[str, ...]
    _scorer: Callable[[pd.DataFrame, pd.DataFrame], Floats]
    _final: "FinalModel | None" = None
    _kept: Sequence[Ints] = field(default_factory=list)

    @property
    def validation(self) -> str:
        """``out-of-fold``, ``out-of-bag``, ``apparent`` (the final model's own) or ``trained``."""
        if self.scheme is None:
            return "trained"
        return _VALIDATIONS.get(self.scheme.kind, "out-of-fold")

    @property
    def optimism(self) -> float | None:
        """Harrell's, for the AUC."""
        return None if self.resamples is None else float(self.resamples.gains.mean())

    @property
    def predictors(self) -> tuple[str, ...]:
        """The candidates, in the order typed."""
        return tuple(coding.name for coding in self.codings)

    @cached_property
    def selected(self) -> tuple[str, ...]:
        """The predictors that the final model uses."""
        return tuple(self.codings[position].name for position in self._used)

    @property
    def _used(self) -> Ints:
        if self.model.selects and self._built_in is not None:
            return self._built_in.kept
        return np.arange(len(self.codings))

    @cached_property
    def kept(self) -> dict[str, float]:
        """For each candidate, the share of the folds or resamples whose selection kept it."""
        if not self.model.selects or not self._kept:
            return {}
        times = np.bincount(np.concatenate(self._kept), minlength=len(self.codings))
        return dict(zip(self.predictors, (times / len(self._kept)).tolist(), strict=True))

    @property
    def refits(self) -> int:
        """The number of folds or resamples that ``kept`` is of."""
        return len(self._kept)

    @property
    def final(self) -> Floats:
        """The final model's scores for all the rows."""
        return self.scores if self._final is None else self._final.result.scores

    @cached_property
    def apparent(self) -> Floats | None:
        """The final model's scores on the training rows themselves. None for a trained model."""
        final = self._final
        return None if final is None else final.result.scores[np.sort(final.training)]

    @cached_property
    def _values(self) -> Floats:
        return as_numbers(self._features)

    @property
    def _built_in(self) -> "BuiltIn | None":
        return self._final.fit.built_in if self._final and self.model.built_in else None

    @cached_property
    def _encoder(self) -> Encoder:
        """As the final model has it, without the cost of fitting that."""
        assert self._final is not None
        return Encoder(self.codings, self._values[self._final.training])

    @cached_property
    def regression(self) -> Regression | None:
        """The final model, if it is the built-in logistic, firth or lasso."""
        if not self.model.regression or self._final is None or self._built_in is None:
            return None
        training, per = self._final.training, named_units(self.model, self.codings)
        rows = self._values, training, self._y[training]
        return Regression(self.model.estimator, self._built_in, *rows, self._classes, per)

    @cached_property
    def lasso(self) -> LassoPath | None:
        """Of the final model, if it is a lasso or its predictors were selected by one."""
        if not self.model.uses_lasso or self._built_in is None or self._built_in.lasso is None:
            return None
        return path_of(self._built_in.encoder, self._built_in.lasso)

    @property
    def references(self) -> dict[str, str]:
        """Each category's first level among the training rows."""
        levels = self._encoder.levels.items()
        return {self.codings[j].name: self.codings[j].text(own[0]) for j, own in levels if len(own)}

    @property
    def knots(self) -> dict[str, Floats]:
        """Each spline's, in the sheet's own units."""
        return {self.codings[j].name: self._encoder.own_knots(j) for j in self._encoder.knots}

    @cached_property
    def imputed(self) -> tuple[checks.Imputed, ...]:
        """What a built-in model's single imputation filled in, for each predictor."""
        return tuple(checks.imputed(self._encoder, self._values)) if self.model.built_in else ()

    @property
    def imputed_rows(self) -> int:
        return int(np.isnan(self._values).any(axis=1).sum()) if self.model.built_in else 0

    @property
    def index(self) -> pd.Index:
        """What the data call the analysed rows."""
        return self._features.index

    def equation(self) -> str | None:
        """The equation that gives the final model's probabilities, if one does."""
        if self.recalibrate or self.regression is None:
            return None
        return self.regression.written()

    @property
    def nomogram(self) -> Nomogram | None:
        """If one gives the final model's probabilities."""
        return None if self.recalibrate or self.regression is None else self.regression.nomogram

    def at_horizon(self, scores: Floats, horizon: float | None) -> Floats:
        """Of a Cox model's scores, the risks by then. Any other model's are as they are."""
        if horizon is None or self._final is None:
            return scores
        return scores[:, 1 + self._final.learner.horizons.index(horizon)]

    def predict(
        self, data: Any, imputing: bool, horizon: float | None = None
    ) -> "pd.Series | pd.DataFrame":
        """The final model's scores for new rows: NaN if a value is missing, unless ``imputing``."""
        rows = self._read(data)
        scorable = rows.scorable(imputing)
        found = np.full((len(scorable), *self.scores.shape[1:]), np.nan)
        if scorable.any():
            found[scorable] = self._scorer(rows.features[scorable], rows.original[scorable])
        found = self.at_horizon(found, horizon)
        if found.ndim == 1:
            return pd.Series(found, rows.index, name=self.name)
        return pd.DataFrame(found, rows.index, list(self._classes))

    def points(self, data: Any, imputing: bool) -> pd.DataFrame:
        """The nomogram's points for new rows, and their total."""
        if (nomogram := self.nomogram) is None:
            raise RocError("no_nomogram", name=self.name)
        rows = self._read(data)
        x, positions = as_numbers(rows.features), [axis.position for axis in nomogram.axes]
        unknown = np.isnan(x[:, positions]) & ~rows.scorable(imputing)[:, None]
        found = np.where(unknown, np.nan, nomogram.points(x))
        names = [*(axis.coding.name for axis in nomogram.axes), "total"]
        return pd.DataFrame(np.column_stack([found, found.sum(axis=1)]), rows.index, names)

    def _read(self, data: Any) -> NewRows:
        keys = list(self._features.columns)
        return read_new_rows(data, self.codings, keys, self._used, self.model.fitted)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The notes on this model, the gravest first."""
        found = [*checks.leaks(self.name, self.codings, self._values, self._y)]
        if self._final is not None:
            found += [*self._on_the_regression(), *self._on_the_fit(self._final)]
        # Separation is the reason why a solver does not converge, and the better advice.
        separated = any(finding.code in ("separation", "monotone_likelihood") for finding in found)
        return (*found, *(f for f in self._known if not (separated and f.code == "convergence")))

    def _on_the_regression(self) -> Iterator[Finding]:
        if (regression := self.regression) is None:
            return
        name = self.name
        for code, predictors in [
            ("monotone_likelihood" if self.model.is_cox else "separation", regression.separating),
            ("redundant_predictors", regression.redundant),
        ]:
            if predictors:
                yield Finding(code, {"name": name, "predictors": checks.shortened(predictors)})
        if self.recalibrate:
            yield Finding("coefficients_before_recalibration", {"name": name})
        if self.model.selection and self.selected and regression.method != "lasso":
            yield Finding("estimates_after_selection", {"name": name})
        yield from checks.changing_ratios(name, regression)
        yield from checks.unreadable_ratios(name, regression)

    def _on_the_fit(self, final: "FinalModel") -> Iterator[Finding]:
        from clinroc_jupyter._models.stability import split_sensitivity

        assert self.scheme is not None
        name, patient = self.name, final.rows.patient
        if not self.selected:
            yield Finding("nothing_selected", {"name": name})
        if self.model.built_in:
            yield from checks.codes_as_quantities(name, self._encoder)
        patient = None if patient is None else patient[final.training]
        y = self._y[final.training]
        events = int(y.sum()) if self.model.is_cox else fewest_patients(y, patient)
        yield from checks.few_events(name, self._encoder, events)
        if self.model.built_in:
            yield from checks.filled_in(name, self._encoder, self._values)
        yield from split_sensitivity(final, self.scheme, self.scores)
        if self.resamples is not None:
            own = final.result.scores[final.training]
            bagged = self.scores[final.training] if self.scheme.splits else None
            yield from checks.understated(name, self.resamples, own, bagged)
