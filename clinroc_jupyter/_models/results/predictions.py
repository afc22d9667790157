"""A model's scores for the analysed rows, and how they were validated."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.folds import Scheme
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._models.results import notes
from clinroc_jupyter._models.results.final_model import FinalModel
from clinroc_jupyter._models.validation.resamples import Resamples
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._text.words import Finding


@dataclass(frozen=True, eq=False)
class Fold:
    """The scores that one fold's model gave to its test rows. Repeats and folds count from 1."""

    repeat: int
    number: int
    rows: Ints
    scores: Floats


@dataclass(frozen=True, eq=False, repr=False)
class ModelValidation:
    """What refitting a model showed. One that the user trained has no ``scheme``.

    ``selections`` has, for each refit of a model that selects, the predictors that it kept.
    """

    scheme: Scheme | None = None
    folds: tuple[Fold, ...] = ()
    resamples: Resamples | None = None
    selections: Sequence[Sequence[str]] = ()

    @property
    def kind(self) -> str:
        """Of the training rows' scores. They are ``apparent`` if they are the final model's."""
        if self.scheme is None:
            return "trained"
        if not self.scheme.splits:
            return "apparent"
        return "out-of-bag" if self.scheme.kind == "bootstrap" else "out-of-fold"

    @property
    def apparent(self) -> bool:
        return self.kind == "apparent"

    @property
    def optimism(self) -> float | None:
        """Harrell's, for the AUC or the C-index."""
        return None if self.resamples is None else float(self.resamples.gains.mean())

    def kept(self, predictor: str) -> float:
        """The share of the ``selections`` that have it, or NaN without any."""
        return self._shares.get(predictor, 0.0) if self.selections else np.nan

    @cached_property
    def _shares(self) -> dict[str, float]:
        times = Counter(name for selection in self.selections for name in selection)
        return {name: count / len(self.selections) for name, count in times.items()}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Predictions:
    """``scores`` is (n,) for a disease, and (n, K) for K classes. See ``Cox`` for its own.

    A training row's score is as the ``validation`` says, and any other row's is the ``final``
    model's. ``warnings`` are the notes that arose in fitting.
    """

    name: str
    scores: Floats
    probabilities: bool
    final: FinalModel
    validation: ModelValidation
    warnings: tuple[Finding, ...]

    @property
    def model(self) -> Model:
        return self.final.model

    @property
    def codings(self) -> tuple[Coding, ...]:
        return self.final.table.codings

    @property
    def predictors(self) -> tuple[str, ...]:
        """The candidates, in the order typed."""
        return tuple(coding.name for coding in self.codings)

    def at_horizon(self, scores: Floats, horizon: float | None) -> Floats:
        """Of a Cox model's scores, the risks by then. Any other model's are as they are."""
        if horizon is None or not self.model.is_cox:
            return scores
        return scores[:, 1 + self.final.cohort.horizons.index(horizon)]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The notes on this model, the gravest first."""
        gravest = [*notes.on_the_model(self.name, self.final)]
        if (scheme := self.validation.scheme) is not None:
            resamples = self.validation.resamples
            gravest += notes.on_validation(self.name, self.final, scheme, resamples, self.scores)
        # Separation is the reason why a solver does not converge, and the better advice.
        separated = any(note.code in ("separation", "monotone_likelihood") for note in gravest)
        return (
            *gravest,
            *(w for w in self.warnings if not (separated and w.code == "convergence")),
        )
