"""The ``adjust`` argument: its columns, as the numbers of a regression."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.values import Numbers, predictor
from clinroc_jupyter._stats.resampled import Resampled
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._stats.roc.adjusted import adjusted_curve
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._study.request.variables import Variable
from clinroc_jupyter._text.words import Phrase, quoted, some
from clinroc_jupyter.errors import RocError

_MOST_LEVELS = 50


@dataclass(frozen=True, eq=False)
class Covariate:
    """``values`` is NaN where missing. With ``levels``, a value is the place of one of them."""

    name: str
    values: Floats
    levels: tuple[Any, ...] = ()

    @staticmethod
    def of(name: str, read: Numbers | Labels, kept: Bools) -> "Covariate":
        """Grades are categories, since nothing says that their steps are equal."""
        if isinstance(read, Labels):
            return Covariate(name, np.where(read.codes < 0, np.nan, read.codes)[kept], read.labels)
        grades = tuple(read.texts[rank] for rank in sorted(read.texts)) if read.graded else ()
        return Covariate(name, read.values[kept], grades)

    def columns(self, rows: Bools) -> Floats:
        values = self.values[rows, None]
        return (values == np.unique(values)[1:]).astype(float) if self.levels else values


@dataclass(frozen=True, eq=False)
class Adjustment:
    """``resampled`` keeps the bootstraps, which serve a score in either direction."""

    covariates: tuple[Covariate, ...]
    resampled: dict[Hashable, Resampled] = field(default_factory=dict, init=False)

    @property
    def present(self) -> Bools:
        return ~np.isnan(np.sum([covariate.values for covariate in self.covariates], axis=0))

    def columns(self, rows: Bools) -> Floats:
        return np.hstack([covariate.columns(rows) for covariate in self.covariates])


@dataclass(frozen=True, eq=False)
class Adjusting:
    """The covariates as read, for all the rows given. There are none without ``adjust``."""

    columns: list[tuple[str, Numbers | Labels]]
    _analysed: set[str]

    @staticmethod
    def of(
        request: Request, inputs: Inputs, terms: Sequence[Term], outcome: Outcome
    ) -> "Adjusting":
        if request.adjust is None:
            return Adjusting([], set())
        _check_study(request, terms, outcome)
        order = request.order if isinstance(request.order, Mapping) else {}
        grades = {fold(name): levels for name, levels in order.items()}
        table = {str(name): column for name, column in _table(request.adjust, inputs).items()}
        columns = [(n, predictor(column, n, grades.get(fold(n)))) for n, column in table.items()]
        analysed = {fold(name) for term in terms for name in (term.name, *dict(term.columns))}
        return Adjusting(columns, analysed)

    def order(self, order: Any) -> Any:
        """That argument, less the columns that are only covariates."""
        if not isinstance(order, Mapping):
            return order
        others = {fold(name) for name, _ in self.columns} - self._analysed
        return {name: levels for name, levels in order.items() if fold(name) not in others}

    def described(self, variables: Sequence[Variable], kept: Bools) -> tuple[Variable, ...]:
        """A baseline table's variables, led by the covariates that it lacks."""
        known = {name for variable in variables for name in (variable.name, variable.column)}
        added = (Variable(name, name, read, kept) for name, read in self.columns)
        return (*(variable for variable in added if variable.name not in known), *variables)

    def adjustment(self, kept: Bools, outcome: Outcome) -> Adjustment | None:
        """``outcome`` is that of the rows ``kept``."""
        if not self.columns:
            return None
        adjustment = Adjustment(tuple(Covariate.of(*column, kept) for column in self.columns))
        rows, case = adjustment.present, outcome.codes == 1
        for covariate in adjustment.covariates:
            _check_levels(covariate, rows, case)
        if adjusted_curve(np.zeros(rows.sum()), case[rows], adjustment.columns(rows)) is None:
            names = some(quoted(name for name, _ in self.columns))
            raise RocError("controls_cannot_adjust", option="adjust", names=names)
        return adjustment


def _check_study(request: Request, terms: Sequence[Term], outcome: Outcome) -> None:
    obstacles = {
        "screen": not terms,
        "time": request.has("time"),
        "classes": outcome.multiclass,
        "combination": all(term.combination or term.hidden for term in terms),
    }
    for obstacle, holds in obstacles.items():
        if holds:
            reason = Phrase(f"adjusted.not_with.{obstacle}")
            raise RocError("cannot_adjust", option="adjust", reason=reason)


def _table(given: Any, inputs: Inputs) -> pd.DataFrame:
    if isinstance(given, pd.Series | pd.DataFrame) or (
        isinstance(given, np.ndarray) and not inputs.names_columns(given)
    ):
        table = inputs.table(given, "adjust")
        return table.rename(
            columns=lambda heading: heading if isinstance(heading, str) else f"adjust[{heading}]"
        )
    names = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
    if isinstance(given, bool | Mapping) or not names or not all(map(np.isscalar, names)):
        raise RocError("adjust_needs_columns", option="adjust")
    for name in names:
        inputs.derive(name)
    return inputs.table(names, "adjust")


def _check_levels(covariate: Covariate, rows: Bools, case: Bools) -> None:
    if not covariate.levels:
        return
    of_cases, of_controls = (set(covariate.values[rows & side].tolist()) for side in (case, ~case))
    if (count := len(of_cases | of_controls)) > _MOST_LEVELS:
        about = {"name": covariate.name, "count": count, "most": _MOST_LEVELS}
        raise RocError("too_many_to_adjust", option="adjust", **about)
    if of_controls and (lacking := sorted(of_cases - of_controls)):
        levels = some(quoted(covariate.levels[int(place)] for place in lacking))
        raise RocError(
            "level_without_controls", option="adjust", name=covariate.name, levels=levels
        )
