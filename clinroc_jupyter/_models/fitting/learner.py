"""What one fit is given: some rows, and all that a worker must know of the model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.design.encoder import Encoder
from clinroc_jupyter._models.fitting.cox import TIMED_FAMILIES
from clinroc_jupyter._models.fitting.families import Family, FirthLogistic, Logistic
from clinroc_jupyter._models.fitting.likelihood import Likelihood, likelihood_of
from clinroc_jupyter._models.folds import inner_folds
from clinroc_jupyter._models.model import REGRESSIONS, Selection
from clinroc_jupyter._stats.canonical import Canonical
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._text.words import Phrase

FEWEST_IMPUTATIONS = 20
IMPUTATIONS_OF_A_REFIT = 5  # the mean over the refits smooths out the rest


@dataclass(frozen=True, eq=False)
class Rows:
    """Predictors, in the form that the estimator takes, and what belongs to each row.

    In a bootstrap sample, ``copy`` counts the earlier rows that are this very row. A Cox model
    has each row's ``time``, and whether a ``competing`` event ended it. The user's estimator has
    the predictors' ``values`` too, from which a regression selects.
    """

    x: Any
    y: Ints
    weight: Floats | None
    patient: Ints | None
    copy: Ints | None = None
    time: Floats | None = None
    competing: Bools | None = None
    values: Floats | None = None

    def __getitem__(self, chosen: Ints) -> "Rows":
        optional = (self.weight, self.patient, self.copy, self.time, self.competing, self.values)
        taken: list[Any] = [None if part is None else part[chosen] for part in optional]
        return Rows(self.x.take(chosen, axis=0), self.y[chosen], *taken)


@dataclass(frozen=True, eq=False)
class Learner:
    """``estimator`` is a built-in's name, or an unfitted estimator of the user's.

    ``clustered``: patients have several rows. ``routed``: weights reach the estimator by metadata
    routing. ``advice`` says what to try if a fit fails, and ``config`` is scikit-learn's.
    A ``refit`` is one of the validation's. One that is ``calibrating`` is an inner fold's, and has
    the ``settings`` that tuning chose.
    """

    name: str
    estimator: Any
    codings: tuple[Coding, ...]
    classes: int
    balanced: bool
    recalibrate: str | None
    selection: Selection | None
    penalty: str | float
    clustered: bool
    routed: bool
    seed: int
    advice: Phrase
    config: dict[str, Any]
    horizons: tuple[float, ...]
    tune: bool = False
    refit: bool = False
    calibrating: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def built_in(self) -> bool:
        return isinstance(self.estimator, str)

    def is_one_of(self, *names: str) -> bool:
        return self.built_in and self.estimator in names

    @property
    def pools(self) -> bool:
        """Whether it has estimates with errors, to which Rubin's rules apply."""
        return self.is_one_of(*REGRESSIONS) and not self.is_one_of("lasso")

    def imputations(self, rows: Rows) -> int:
        """As many as the percentage of incomplete rows (White, Royston and Wood 2011)."""
        if not self.pools or not (incomplete := int(np.isnan(rows.x).any(axis=1).sum())):
            return 0
        if self.refit:
            return IMPUTATIONS_OF_A_REFIT
        return max(FEWEST_IMPUTATIONS, math.ceil(100 * incomplete / len(rows.y)))

    def family(self, rows: Rows) -> Family:
        if rows.time is not None and rows.competing is not None:
            followup = Followup(rows.time, rows.y == 1, rows.competing)
            return TIMED_FAMILIES[self.estimator](followup, self.horizons)
        kind = FirthLogistic if self.is_one_of("firth") else Logistic
        return kind(rows.y, self.classes, self.seed, self.canonical(rows))

    def canonical(self, rows: Rows) -> Canonical | None:
        """It costs nothing until it is used. The user's estimator gets the rows as they are."""
        if not self.built_in:
            return None
        categorical = [coding.categorical for coding in self.codings]
        measured = rows.weight, rows.time, rows.competing
        return Canonical(rows.x, categorical, rows.y, measured, rows.patient)

    def order(self, rows: Rows) -> Ints:
        canonical = self.canonical(rows)
        return np.arange(len(rows.y)) if canonical is None else canonical.rows

    def encoder(self, rows: Rows, *, lasso: bool = False) -> Encoder:
        """Only an unpenalised regression is the same whichever category is the reference.

        For other models the spelling of labels must not choose it. A ``lasso`` takes the user's
        choice, and is the same either way round with two categories.
        """
        categories = {j: coding for j, coding in enumerate(self.codings) if coding.categorical}
        if lasso or self.is_one_of("lasso"):
            free = [j for j, c in categories.items() if len(c.levels) > 2 and not c.stated]
        else:
            free = [] if self.is_one_of(*REGRESSIONS) else list(categories)
        return Encoder(self.codings, rows.x, self.canonical(rows), frozenset(free))

    def likelihood(self, rows: Rows, encoder: Encoder, columns: Floats | None = None) -> Likelihood:
        """In the encoder's columns, or in the ``columns`` of an imputation."""
        columns = encoder.columns(rows.x) if columns is None else columns
        family, weight = self.family(rows), self.weights(rows)
        return likelihood_of(family, columns, encoder.owner, weight, self.clusters(rows))

    def observed(self, rows: Rows, encoder: Encoder, predictors: Ints) -> Likelihood | None:
        """Of those predictors, in the rows that have them all. None if those are of one class."""
        rows = rows[np.flatnonzero(~np.isnan(rows.x[:, predictors]).any(axis=1))]
        needed = {1} if rows.time is not None else set(range(self.classes))
        if len(rows.y) < 3 or not needed <= set(rows.y.tolist()):
            return None
        return self.likelihood(rows, encoder).of(predictors).full_rank()

    def inner_folds(self, rows: Rows) -> list[tuple[Ints, Ints]]:
        canonical = self.canonical(rows)
        order = None if canonical is None else canonical.rows
        return inner_folds(rows.y, rows.patient, self.seed, order=order)

    def weights(self, rows: Rows) -> Floats | None:
        """The rows' weights; if balanced, scaled to give every class the same total."""
        weight = rows.weight
        if weight is not None and self.built_in:
            weight = weight / weight.mean()  # a penalty must not depend on the weights' unit
        if self.balanced:
            totals = np.bincount(rows.y, weight)
            weight = (1 if weight is None else weight) * totals.mean() / totals[rows.y]
        return weight

    def clusters(self, rows: Rows) -> Ints | None:
        """For sandwich errors, in which a patient who was drawn twice is two patients."""
        if not self.clustered or rows.patient is None:
            return None
        return rows.patient if rows.copy is None else rows.patient * len(rows.y) + rows.copy
