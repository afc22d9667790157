"""What the form needs to know of a table's columns, each read at most once."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import pandas as pd

from clinroc_jupyter._columns.grades import MOST_GRADES
from clinroc_jupyter._columns.labels import Labels, labels
from clinroc_jupyter._columns.values import numbers, predictor
from clinroc_jupyter._data.withholding import Withholding
from clinroc_jupyter._study.request.outcome import is_plain_pair
from clinroc_jupyter.errors import RocError

MOST_LABELS = 30
_ROWS_SAMPLED = 4 * MOST_LABELS


class Columns:
    """Under their names as text. With a ``problem``, the table could not be prepared as chosen."""

    def __init__(
        self,
        frame: pd.DataFrame,
        problem: RocError | None = None,
        withholding: Withholding | None = None,
    ) -> None:
        self.withholding = withholding or Withholding(frame)
        self.problem, self.rows = problem, len(frame)
        self._frame = frame
        self._keys = {str(key): key for key in frame.columns}
        self._labels: dict[str, Labels] = {}
        self._faults: dict[tuple[str, object], RocError | None] = {}
        self.names = list(self._keys)

    def __contains__(self, name: object) -> bool:
        return name in self._keys

    @cached_property
    def with_labels(self) -> list[str]:
        """The columns that could be an outcome or a group, judged by their first rows."""
        rows = self._frame.head(_ROWS_SAMPLED).to_numpy(dtype=object).T
        counts = (len(set(map(str, column))) for column in rows)
        return [name for name, n in zip(self.names, counts, strict=True) if n <= MOST_LABELS]

    def labels(self, name: str) -> Labels:
        if name not in self._labels:
            self._labels[name] = labels(self._frame[self._keys[name]], name)
        return self._labels[name]

    def fault(self, name: str) -> RocError | None:
        """Why a column cannot be read as a marker, if it cannot."""
        return None if self.is_yes_no(name) else self._fault(name, numbers)

    def is_yes_no(self, name: str) -> bool:
        """Whether it has just two words, such as negative and positive, that need no order."""
        return self._fault(name, numbers) is not None and is_plain_pair(self.labels(name).labels)

    def predictor_fault(self, name: str) -> RocError | None:
        return self._fault(name, predictor)

    def is_categorical(self, name: str) -> bool:
        """Whether a model takes it as categories without being told."""
        return isinstance(predictor(self._frame[self._keys[name]], name), Labels)

    def grades(self, name: str) -> tuple[Any, ...]:
        """The grades of a column of text, whose order only the user knows."""
        levels = self.labels(name).labels if self.fault(name) else ()
        return levels if 2 <= len(levels) <= MOST_GRADES else ()

    def words(self, name: str) -> list[Any]:
        """The values of a column that are no numbers; none if they are too many to choose from."""
        if self._frame[self._keys[name]].dtype.kind in "biuf":
            return []
        texts = [label for label in self.labels(name).labels if isinstance(label, str)]
        if len(texts) > _ROWS_SAMPLED:
            return []
        unreadable = [text for text in texts if _refusal(numbers, pd.Series([text, "1"]), name)]
        return unreadable if len(unreadable) <= MOST_GRADES else []

    def _fault(self, name: str, read: Callable[..., object]) -> RocError | None:
        if (name, read) not in self._faults:
            self._faults[name, read] = _refusal(read, self._frame[self._keys[name]], name)
        return self._faults[name, read]


def _refusal(read: Callable[..., object], column: pd.Series, name: str) -> RocError | None:
    try:
        read(column, name)
    except RocError as error:
        return error
    return None
