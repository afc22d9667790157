"""The rows that are analysed, and the curves that can be drawn from them."""

import math
import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._data.prepared import Definition, Prepared
from clinroc_jupyter._data.times import span, span_phrase
from clinroc_jupyter._models.folds import Scheme
from clinroc_jupyter._models.results.predictions import Fold
from clinroc_jupyter._models.validation.resamples import Validated
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._stats.roc.areas import auc
from clinroc_jupyter._stats.survival.followup import Followup
from clinroc_jupyter._study.curves.averages import ClassMean, GroupMean, Micro
from clinroc_jupyter._study.curves.curve import Curve, HorizonCurve
from clinroc_jupyter._study.curves.readers import ReaderCurve
from clinroc_jupyter._study.curves.roc_curve import RocCurve
from clinroc_jupyter._study.flow import Flow
from clinroc_jupyter._study.request.covariates import Adjustment
from clinroc_jupyter._study.request.factors import Factor
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.settings import Settings
from clinroc_jupyter._study.request.variables import Omitted, Variable
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._study.zone_edges import Zones
from clinroc_jupyter._text.words import Finding, Phrase

Result = TypeVar("Result")
DRAWN = ("train", "test")  # the first groups of a split
_CROSS_VALIDATED = ("out-of-fold", "out-of-bag")
_BAND = re.compile(r"(\D*?) ?([<≤>≥]?)=? ?([0-9]+(?:\.[0-9]+)?).*")


@dataclass(frozen=True)
class Key:
    """Names one curve. ``positive`` is the code of a class, and ``group`` that of a group.

    With several classes, a key has a ``positive`` or an ``average``; ``grouped`` then means the
    grouped mean of that class, or of the macro average.
    """

    name: str
    positive: int | None = None
    group: int | None = None
    horizon: float | None = None
    average: str | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    """``train`` is the code of the training group; ``split`` the test share, if we drew the groups.

    ``columns`` names the column behind ``id``, ``weight`` and ``time``. ``spans`` has the horizons
    that were given with a unit, as typed. ``prepared`` is the record of ``data``, if there is one.
    ``fitted`` is the sample whose ``held_out`` form this is. ``divided`` is the label of the cohort
    that was split, if there are others.
    """

    outcome: Outcome
    scores: Mapping[str, Score]
    design: Design
    settings: Settings
    flow: Flow
    findings: tuple[Finding, ...]
    columns: Mapping[str, str]
    groups: Labels | None = None
    train: int | None = None
    split: float | None = None
    divided: Any = None
    time: Floats | None = None
    horizons: tuple[float, ...] = ()
    scheme: Scheme | None = None
    variables: tuple[Variable, ...] = ()
    related: tuple[Variable, ...] = ()
    omitted: Omitted | None = None
    zones: Zones | None = None
    adjustment: Adjustment | None = None
    time_unit: str | None = None
    spans: Mapping[float, str] = field(default_factory=dict)
    prepared: Prepared | None = None
    fitted: "Sample | None" = None
    factors: tuple[Factor, ...] = ()
    long_rows: int | None = None  # of a sheet with one row a rating
    _results: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @property
    def group_codes(self) -> list[int]:
        """The training group first, and bands such as <40, 40-59 and ≥60 in order of value."""
        codes = _by_value(self.groups.labels) if self.groups else []
        return sorted(codes, key=lambda code: code != self.train)

    def is_drawn(self, group: int) -> bool:
        """Whether a group is the training or the test set of a split."""
        return self.split is not None and group < len(DRAWN)

    @property
    def class_codes(self) -> list[int]:
        """Of the classes that each have a curve: none for a binary outcome."""
        return list(range(len(self.outcome.classes))) if self.outcome.multiclass else []

    @property
    def naming(self) -> Naming:
        """How columns and their codes are printed."""
        return Naming() if self.prepared is None else self.prepared.naming

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return () if self.prepared is None else self.prepared.definitions

    def horizon_span(self, horizon: float) -> Phrase | None:
        """``3 years``, if the unit is known."""
        if typed := span(self.spans.get(horizon, "")):
            return span_phrase(*typed)
        return None if self.time_unit is None else span_phrase(horizon, self.time_unit)

    def texts(self) -> Iterator[object]:
        """The names and labels, which show whether their author reads Chinese."""
        yield from (self.outcome.name, *self.outcome.labels.labels, *self.columns.values())
        yield from self.scores

    def rows(self, key: Key) -> Bools:
        present = self.scores[key.name].present
        if key.group is None or self.groups is None:
            return present
        return present & (self.groups.codes == key.group)

    def validation(self, key: Key) -> str:
        """How a score was validated in a key's rows. A marker without cohorts has no word."""
        if self.train not in (None, key.group):
            return "held-out"
        if (predictions := self.scores[key.name].predictions) is not None:
            return predictions.validation.kind
        return "" if self.train is None else "apparent"

    def is_apparent(self, key: Key) -> bool:
        """Whether these are a final model's scores for patients that it was fitted to."""
        return self.scores[key.name].model is not None and self.validation(key) == "apparent"

    def testable(self, *keys: Key) -> bool:
        """Whether none has only scores that were fitted to the very patients who would test it."""

        def flatters(key: Key) -> bool:
            score = self.scores[key.name]
            parts = score.combination.scores if score.combination else ()
            return (
                self.held_out.is_apparent(key)
                or (score.in_sample and self.train in (None, key.group))
                or any((self.fitted or self).is_apparent(replace(key, name=p)) for p in parts)
            )

        return not any(map(flatters, keys))

    @cached_property
    def held_out(self) -> "Sample":
        """The sample that every test uses: with out-of-bag scores in place of apparent ones."""
        if self.fitted or self.scheme is None or self.scheme.kind != "optimism":
            return self
        scores = {name: score.held_out() for name, score in self.scores.items()}
        return replace(self, scores=scores, fitted=self)

    def validated(self, key: Key, within: Bools | None = None) -> Validated:
        """The AUC of a model that was refitted to bootstrap samples, in its training rows."""
        model = self.scores[key.name].predictions
        assert model is not None
        resamples, training = model.validation.resamples, model.final.cohort.training
        assert resamples is not None
        rows, values = training if within is None else training & within, model.scores.copy()
        whole = key.group == self.train and np.array_equal(rows, training)
        if whole and key.average is None and values.ndim == 1 and model.validated:
            return model.validated

        def measure(scores: Floats, times: Floats) -> Floats:
            values[training] = scores
            curve = self.on_rows(key, rows, model.at_horizon(values, key.horizon))
            if not curve.defined:
                return np.full(len(times), math.nan)
            weights = times[:, curve.rows[training]]
            weights = weights if curve.design.weight is None else weights * curve.design.weight
            return curve.of_weights(auc, "corners")(weights)

        asked = ("validated", key, np.packbits(rows).tobytes())
        return self.remembered(
            asked, lambda: resamples.validated(measure, model.final.training_scores)
        )

    def remembered(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        if key not in self._results:
            self._results[key] = compute()
        return self._results[key]

    def with_scores(self, scores: Mapping[str, Score], changed: Collection[str]) -> "Sample":
        """The same rows, keeping the results of the scores that are not ``changed``."""
        other = replace(self, scores=scores)
        for key, result in self._results.items():
            parts = key if isinstance(key, tuple) else (key,)
            names = [part.name if isinstance(part, Key) else part for part in parts]
            of_curves = any(isinstance(part, Key) for part in parts)
            if of_curves and not any(isinstance(n, tuple) or n in changed for n in names):
                other._results[key] = result
        return other

    def roc_curve(self, key: Key) -> RocCurve:
        return self.remembered(key, lambda: self.on_rows(key))

    def curve(self, key: Key) -> Curve:
        curve = self.roc_curve(key)
        assert isinstance(curve, Curve)
        return curve

    def followup(self, rows: Bools) -> Followup:
        assert self.time is not None
        competing = self.outcome.has(self.outcome.competing)
        return Followup(self.time[rows], self.outcome.codes[rows] == 1, competing[rows])

    def on_rows(
        self, key: Key, within: Bools | None = None, values: Floats | None = None
    ) -> RocCurve:
        """The curve of a key, on fewer rows or from other ``values`` for all the study's rows."""
        curve = self._on_rows(key, within, values)
        if values is None and curve.defined and not isinstance(curve, GroupMean):
            mean = self._mean_of_refits(key, within)
            curve.moved = 0.0 if math.isnan(mean) else mean - curve.area
        return curve

    def _mean_of_refits(self, key: Key, within: Bools | None) -> float:
        """Of the AUCs that each has in the rows that it left out; NaN where none is wanted.

        Pooled scores are biased: a patient's outcome pulls the models of all the others, and not
        their own. A stated ``cv`` pools them all the same, as scikit-learn does.
        """
        if self.fitted and self.fitted.is_apparent(key):
            return self.fitted.validated(key, within).out_of_bag
        if not self.by_folds(key):
            return math.nan
        areas = [curve.area for _, curve in self.folds(key, within) if curve.defined]
        return float(np.mean(areas)) if areas else math.nan

    def by_folds(self, key: Key) -> bool:
        """Whether the AUC is the mean of the folds' own, as under ``cv: auto``."""
        auto = self.scheme is not None and self.scheme.auto
        return auto and self.validation(key) == "out-of-fold"

    def folds(self, key: Key, within: Bools | None = None) -> Iterator[tuple[Fold, RocCurve]]:
        """Each fold of a model, with the curve of the rows that it held out."""
        model = self.scores[key.name].predictions
        for part in () if model is None else model.validation.folds:
            yield part, self.of_fit(key, part.rows, part.scores, within)

    def of_fit(self, key: Key, rows: Ints, scores: Floats, within: Bools | None = None) -> RocCurve:
        """The curve of the ``scores`` that one fit of a model gave to those ``rows``."""
        score = self.scores[key.name]
        assert score.predictions is not None
        values, scored = np.full(score.values.shape, np.nan), np.zeros(len(score.values), bool)
        values[rows], scored[rows] = score.predictions.at_horizon(scores, key.horizon), True
        return self.on_rows(key, scored if within is None else scored & within, values)

    def _on_rows(self, key: Key, within: Bools | None, values: Floats | None) -> RocCurve:
        def part(other: Key) -> RocCurve:
            return self.roc_curve(other) if within is None else self.on_rows(other, within, values)

        rows = self.rows(key) if within is None else self.rows(key) & within
        if key.average == "grouped":
            inner = "macro" if self.outcome.multiclass and key.positive is None else None
            keys = {code: replace(key, group=code, average=inner) for code in self.group_codes}
            return GroupMean(
                {code: part(k) for code, k in keys.items()}, self.design, self.settings
            )
        taken = slice(None) if rows.all() else rows
        classes = self.outcome.codes[taken]
        if key.average is not None:
            parts = [part(replace(key, positive=code, average=None)) for code in self.class_codes]
            curves = [curve for curve in parts if isinstance(curve, Curve)]
            if key.average == "micro":
                return Micro(curves, classes)
            return ClassMean(key.average, curves, classes)
        score = self.scores[key.name]
        cross_validated = values is None and self.validation(key) in _CROSS_VALIDATED
        values = score.at(key.horizon) if values is None else values
        turned = score.turned((values if key.positive is None else values[:, key.positive])[taken])
        if key.horizon is not None:
            return HorizonCurve(
                rows,
                turned,
                self.followup(rows),
                key.horizon,
                self.settings,
                cross_validated=cross_validated,
                design=self.design.take(rows),
            )
        case = classes == (1 if key.positive is None else key.positive)
        design = self.design if rows.all() else self.design.take(rows)
        if score.kind == "readers":
            return ReaderCurve(rows, turned, case, design, self.settings)
        return Curve(
            rows,
            np.ascontiguousarray(turned),
            case,
            design,
            self.settings,
            cross_validated=cross_validated,
        )


def _by_value(labels: tuple[Any, ...]) -> list[int]:
    """Only labels in alphabetical order are moved: any other order is the user's own."""
    codes = list(range(len(labels)))
    if not all(isinstance(label, str) for label in labels) or list(labels) != sorted(labels):
        return codes
    bands = [band for label in labels if (band := _BAND.fullmatch(fold(label)))]
    if len(bands) < len(labels):
        return codes
    places = [(b[1], float(b[3]), ("<", "≤", "", "≥", ">").index(b[2])) for b in bands]
    return sorted(codes, key=places.__getitem__)
