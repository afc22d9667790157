"""The ``zones`` argument: the edges that divide each score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinroc_jupyter._columns.names import find
from clinroc_jupyter._study.request.choice import Cutoff, checked_cutoff
from clinroc_jupyter._study.request.settings import as_list
from clinroc_jupyter._study.score import Score
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True)
class Zones:
    """The edges as they were given: for the scores in ``named``, or else for all."""

    named: Mapping[str, tuple[Cutoff, ...]]
    otherwise: tuple[Cutoff, ...] = ()

    @staticmethod
    def of(given: Any, scores: Mapping[str, Score]) -> "Zones | None":
        """Unnamed edges between 0 and 1 are for the predicted risks, if there are any."""
        if given is None:
            return None
        if isinstance(given, Mapping):
            named = {_score_named(typed, scores): _listed(edges) for typed, edges in given.items()}
        elif isinstance(scores, dict):
            edges = _listed(given)
            names = [name for name, score in scores.items() if not (score.yes_no or score.hidden)]
            if all(str(e).endswith("%") if isinstance(e, str) else 0 < e < 1 for e in edges):
                names = [name for name in names if scores[name].predicted_risk] or names
            named = dict.fromkeys(names, edges)
        else:  # a screen, whose markers are read only when they are picked
            zones = Zones({}, _listed(given))
            zones.edges(scores[next(iter(scores))])
            return zones
        if not named or any(scores[name].yes_no for name in named):
            raise RocError("zones_need_marker", option="zones")
        zones = Zones(named)
        for name in named:
            zones.edges(scores[name])
        return zones

    def edges(self, score: Score) -> tuple[float, ...]:
        """Ascending, as the score's values hold them. Empty if the score has no zones."""
        given = self.named.get(score.name, self.otherwise)
        try:
            edges = score.turned(np.array([score.threshold(edge) for edge in given]))
        except RocError as error:
            edge = error.values["given"]
            raise RocError(
                "zone_edge_unknown", option="zones", name=score.name, given=edge
            ) from None
        if not np.isfinite(edges).all() or np.any(np.diff(edges) <= 0):
            raise RocError("zones_not_ascending", option="zones")
        for edge in edges.tolist():
            score.check_measurable(edge, "zones")
        return tuple(edges.tolist())


def _score_named(typed: object, scores: Mapping[str, Score]) -> str:
    if isinstance(typed, str) and typed in scores:
        return typed
    return find(typed, scores, "score")


def _listed(given: Any) -> tuple[Cutoff, ...]:
    try:
        edges = tuple(map(checked_cutoff, as_list(given)))
    except RocError:
        edges = ()
    if not edges:
        raise RocError("zones_not_ascending", option="zones")
    return edges
