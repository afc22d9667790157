"""``outcome ~ *``: every other numeric column, ranked without building a curve for each."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.doubts import CODES
from clinroc_jupyter._columns.names import check_none_repeated
from clinroc_jupyter._columns.precision import matrix
from clinroc_jupyter._columns.values import Numbers, numbers, screened
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._stats.roc.auc_intervals import closed_form
from clinroc_jupyter._stats.roc.screening import benjamini_hochberg, screen
from clinroc_jupyter._study.request.settings import Settings
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError


@dataclass(frozen=True, eq=False)
class Candidates:
    """``special`` has what is known of the columns that are not plain, complete numbers."""

    names: list[str]
    values: Floats
    special: Mapping[str, Numbers]
    skipped: list[str]

    @staticmethod
    def read(table: pd.DataFrame, order: Mapping[str, Any]) -> "Candidates":
        kinds = [dtype.kind for dtype in table.dtypes]
        every = list(map(str, table.columns))
        plain = [i for i, kind in enumerate(kinds) if kind in "biuf" and every[i] not in order]
        values = matrix(table.iloc[:, plain])
        names, special, skipped = [every[i] for i in plain], {}, []
        lowest, highest = np.fmin.reduce(values).tolist(), np.fmax.reduce(values).tolist()
        # A row that is left out is counted under its first gap, so only those need their marks.
        gaps = np.isnan(values)
        first_gaps = set(gaps[gaps.any(axis=1)].argmax(axis=1).tolist()) if gaps.any() else set()
        for place, (name, low, high) in enumerate(zip(names, lowest, highest, strict=True)):
            unusual = place in first_gaps or low == -np.inf or high == np.inf
            if unusual or low in CODES or high in CODES:
                special[name] = numbers(table.iloc[:, plain[place]], name)
        more = []
        for i in sorted(set(range(len(every))) - set(plain)):
            name = every[i]
            reading = screened(table.iloc[:, i], name, order.get(name))
            if reading is not None:
                special[name] = reading
                names.append(name)
                more.append(reading.values)
            else:
                skipped.append(name)
        if not names:
            raise RocError("nothing_to_screen")
        check_none_repeated(names)
        values = np.column_stack([values, *more]) if more else values
        return Candidates(names, values, special, skipped)

    def findings(self) -> Iterator[Finding]:
        if self.skipped:
            yield Finding("columns_skipped", {"names": self.skipped})


class Screening(Mapping[str, Score]):
    """The markers by name, in order of their AUCs' distance from 0.5."""

    def __init__(
        self, candidates: Candidates, kept: Bools, case: Bools, lower: set[str], settings: Settings
    ) -> None:
        self._candidates, self._case, self.lower, self._settings = candidates, case, lower, settings
        self._values = candidates.values if kept.all() else candidates.values[kept]
        self._places = {name: place for place, name in enumerate(candidates.names)}
        self._scores: dict[str, Score] = {}

    def __getitem__(self, name: str) -> Score:
        if name not in self._scores:
            values = self._values[:, self._places[name]].copy()
            known = self._candidates.special.get(name, Numbers(values))
            self._scores[name] = Score(
                name,
                values,
                name in self.lower,
                known.texts,
                known.graded,
                column=name,
                percent_unit=known.percent_unit,
            )
        return self._scores[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ranking["name"].tolist())

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def turned(self, lower: set[str]) -> "Screening":
        other = copy(self)
        other.lower, other._scores = lower, {}
        vars(other).pop("ranking", None)
        return other

    def lacking(self) -> dict[str, int]:
        """How many of the analysed rows each marker lacks."""
        return dict(
            zip(self._candidates.names, np.isnan(self._values).sum(axis=0).tolist(), strict=True)
        )

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """``direction`` says whether the cases have the higher or the lower values."""
        settings = self._settings
        screening = screen(self._values, self._case, 1 - settings.level)
        turned = np.array([name in self.lower for name in self._candidates.names])
        auc = np.where(turned, 1 - screening.auc, screening.auc)
        sizes = screening.cases.astype(float), screening.controls.astype(float)
        intervals = closed_form(
            auc,
            np.sqrt(screening.variance),
            *sizes,
            settings.level,
            "delong",
            auto=settings.ci == "auto",
        )
        table = pd.DataFrame(
            {
                "name": self._candidates.names,
                "n": screening.cases + screening.controls,
                "cases": screening.cases,
                "controls": screening.controls,
                "auc": auc,
                "auc_low": intervals.low,
                "auc_high": intervals.high,
                "auc_method": intervals.method,
                "p_value": screening.p_value,
                "q_value": benjamini_hochberg(screening.p_value),
                "direction": np.select(
                    [screening.auc > 0.5, screening.auc < 0.5], ["higher", "lower"], ""
                ),
            }
        )
        order = np.argsort(-np.abs(auc - 0.5).round(12), kind="stable")
        return table.iloc[order].reset_index(drop=True)
