"""The ``zones`` argument: the edges that divide each score."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinroc_jupyter._columns.labels import label_key
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._models.fitting.families import RiskScale
from clinroc_jupyter._models.results.nomogram import Nomogram
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._study.request.choice import Cutoff, checked_cutoff
from clinroc_jupyter._study.request.settings import as_list
from clinroc_jupyter._study.score import Score
from clinroc_jupyter.errors import RocError

QUANTILES = {"median": 2, "tertiles": 3, "quartiles": 4}  # and the zones that each makes

_SPELLINGS = {
    "median": re.compile("median|中位数"),
    "tertiles": re.compile("ter[tc]iles?|三分位数?"),
    "quartiles": re.compile("quartiles?|四分位数?"),
}
_POINTS = re.compile(r"(-?\d*\.?\d+) ?(?:points?|分)")
_NUMBER = re.compile(r"-?\d*\.?\d+")


@dataclass(frozen=True)
class Division:
    """One of the ``QUANTILES``; or edges as given, which may be a nomogram's total ``points``."""

    given: tuple[Cutoff, ...] = ()
    quantiles: str | None = None
    points: tuple[float, ...] = ()

    @staticmethod
    def of(given: Any) -> "Division":
        listed = re.split("[,，、]", given) if isinstance(given, str) else as_list(given)
        try:
            edges = tuple(map(checked_cutoff, listed))
        except RocError:
            edges = ()
        if not edges:
            raise RocError("zones_not_ascending", option="zones")
        texts = [fold(edge) if isinstance(edge, str) else f"{edge:.12f}" for edge in edges]
        for name, spelling in _SPELLINGS.items():
            if spelling.fullmatch(" ".join(texts)):
                return Division(quantiles=name)
        bare = [stated[1] if (stated := _POINTS.fullmatch(text)) else text for text in texts]
        if bare != texts and all(map(_NUMBER.fullmatch, bare)):
            return Division(edges, points=tuple(map(float, bare)))
        return Division(edges)

    def prefers(self, score: Score) -> bool:
        """Where no score is named, points are for nomograms, and quantiles and shares for risks."""
        if self.points:
            return score.model is not None
        shares = (str(e).endswith("%") if isinstance(e, str) else 0 < e < 1 for e in self.given)
        return all(shares) and score.predicted_risk


@dataclass(frozen=True, eq=False)
class Zones:
    """The division of the scores in ``named``, or else of all.

    ``weight`` is how many patients a row stands for in a quantile: none, outside training.
    """

    named: Mapping[str, Division]
    weight: Floats
    otherwise: Division = Division()

    @staticmethod
    def of(
        given: Any, scores: Mapping[str, Score], training: Bools, design: Design
    ) -> "Zones | None":
        if given is None:
            return None
        weight = training.astype(float) * (1.0 if design.weight is None else design.weight)
        if not design.frequency:
            weight /= weight[training].mean()
        if isinstance(given, Mapping):
            named = {_score_named(typed, scores): Division.of(e) for typed, e in given.items()}
        elif isinstance(scores, dict):
            division = Division.of(given)
            names = [name for name, score in scores.items() if not (score.yes_no or score.hidden)]
            names = [name for name in names if division.prefers(scores[name])] or names
            named = dict.fromkeys(names, division)
        else:  # a screen, whose markers are read only when they are picked
            zones = Zones({}, weight, Division.of(given))
            zones.edges(scores[next(iter(scores))])
            return zones
        if not named or any(scores[name].yes_no for name in named):
            raise RocError("zones_need_marker", option="zones")
        zones = Zones(named, weight)
        for name in named:
            zones.edges(scores[name])
        return zones

    def division(self, name: str) -> Division:
        return self.named.get(name, self.otherwise)

    def edges(self, score: Score, horizon: float | None = None) -> tuple[float, ...]:
        """Ascending, as the score's values by that horizon hold them. Empty without zones."""
        division = self.division(score.name)
        if division.quantiles:
            return self._quantiles(score, horizon, QUANTILES[division.quantiles])
        if division.points and score.model is not None:
            return _at_points(score, horizon, np.array(division.points))
        grades = set(map(label_key, score.texts.values()))
        labelled = not division.points or label_key(division.given[-1]) in grades
        return _as_given(score, division.given if labelled else division.points)

    def _quantiles(self, score: Score, horizon: float | None, zones: int) -> tuple[float, ...]:
        """As R's and NumPy's. Where ties would leave a zone empty, the next value is the edge."""
        if score.values.ndim > 1:
            raise RocError("quantiles_of_classes", option="zones", name=score.name)
        rows = score.present & (self.weight > 0)
        values, place = np.unique(score.turned(score.at(horizon)[rows]), return_inverse=True)
        upto, edges, reached = np.bincount(place, self.weight[rows]).cumsum(), [], 0
        for rank in (upto[-1] - 1) * np.arange(1, zones) / zones if len(values) > 1 else ():
            ends = np.array([np.floor(rank + 1e-9), np.ceil(rank - 1e-9)]) + 1e-6
            low, high = np.minimum(np.searchsorted(upto, ends), len(values) - 1)
            if (reached := max(high, reached + 1)) == len(values):
                break
            edge = values[reached]
            if low < high == reached and not score.texts:
                edge = _between(score, horizon, values[[low, high]], rank % 1)
            edges.append(float(edge))
        return tuple(sorted(score.turned(np.array(edges)).tolist()))


def points_scale(score: Score, horizon: float | None) -> tuple[Nomogram, RiskScale] | None:
    """The nomogram, and its scale of risk by that horizon, if a total of points gives the score."""
    nomogram = score.predictions and score.predictions.final.nomogram
    if not nomogram or not (scales := nomogram.equation.scales):
        return None
    return nomogram, next((scale for scale in scales if scale.horizon == horizon), scales[-1])


def _between(score: Score, horizon: float | None, ends: Floats, share: float) -> float:
    """Risks are interpolated as linear predictors, so that every horizon has the same groups."""
    drawn = None if horizon is None else points_scale(score, horizon)
    if drawn is None or not 0 < ends[0] < ends[1] < 1:
        return float(np.interp(share, [0, 1], ends))
    edge = drawn[1].risk(np.interp([share], [0, 1], drawn[1].linear(ends)))[0]
    return float(np.clip(edge, np.nextafter(*ends), ends[1]))


def _at_points(score: Score, horizon: float | None, points: Floats) -> tuple[float, ...]:
    if (drawn := points_scale(score, horizon)) is None:
        raise RocError("zones_need_nomogram", option="zones", name=score.name)
    nomogram, scale = drawn
    if np.any(np.diff(points) <= 0):
        raise RocError("zones_not_ascending", option="zones")
    if points[0] <= 0 or points[-1] > nomogram.highest:
        highest = int(nomogram.highest)
        raise RocError("zones_beyond_points", option="zones", name=score.name, highest=highest)
    # A patient with exactly 100 points reaches that edge, however the sum is rounded.
    return tuple(scale.risk(nomogram.linear(points - 1e-7)).tolist())


def _as_given(score: Score, given: tuple[Cutoff, ...]) -> tuple[float, ...]:
    try:
        edges = score.turned(np.array([score.threshold(edge) for edge in given]))
    except RocError as error:
        about = {"name": score.name, "given": error.values["given"]}
        raise RocError("zone_edge_unknown", option="zones", **about) from None
    if not np.isfinite(edges).all() or np.any(np.diff(edges) <= 0):
        raise RocError("zones_not_ascending", option="zones")
    for edge in edges.tolist():
        score.check_measurable(edge, "zones")
    return tuple(edges.tolist())


def _score_named(typed: object, scores: Mapping[str, Score]) -> str:
    if isinstance(typed, str) and typed in scores:
        return typed
    return find(typed, scores, "score")
