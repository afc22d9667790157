"""A model's scores for the analysed rows, and how they were validated."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.folds import Scheme
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._models.results import notes
from clinroc_jupyter._models.results.final_model import FinalModel
from clinroc_jupyter._models.validation.resamples import Resamples, Validated
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._text.words import Finding

# The out-of-bag AUC of noise averages 0.5, so that what leads cannot average more than this beyond.
MOST_DISAGREEMENT = 0.03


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
        if self.scheme.kind in ("optimism", "none"):
            return "apparent"
        return "out-of-bag" if self.scheme.kind == "bootstrap" else "out-of-fold"

    @property
    def apparent(self) -> bool:
        return self.kind == "apparent"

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
    def validated(self) -> Validated | None:
        """The AUC, or Harrell's C, if the model was refitted to bootstrap samples."""
        if (resamples := self.validation.resamples) is None:
            return None
        return resamples.validated(resamples.metric, self.final.training_scores)

    @property
    def leads_with(self) -> str | None:
        """What stands for an apparent AUC: the ``corrected`` or the ``out-of-bag`` one, if any.

        Harrell's correction leaves optimism in a model that fits much noise. It then parts from the
        out-of-bag value, which ``cv: auto`` takes instead.
        """
        scheme = self.validation.scheme
        if scheme is None or scheme.kind != "optimism":
            return None
        if not scheme.auto or self.validated is None:
            return "corrected"
        gap = abs(self.validated.corrected - self.validated.out_of_bag)
        return "out-of-bag" if gap > MOST_DISAGREEMENT else "corrected"

    def held_out(self) -> "Predictions":
        """With out-of-bag scores in place of the apparent ones that ``leads_with`` corrects."""
        scheme, resamples = self.validation.scheme, self.validation.resamples
        assert scheme is not None
        assert resamples is not None
        scores = self.scores.copy()
        scores[self.final.cohort.training] = resamples.held_out(self.final.training_scores)
        validation = replace(self.validation, scheme=replace(scheme, kind="bootstrap"))
        return replace(self, scores=scores, validation=validation)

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
