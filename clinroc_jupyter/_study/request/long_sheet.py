"""A sheet with one row a rating, read as the table of its cases."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.arrangement import find_column
from clinroc_jupyter._columns.cells import is_missing
from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.labels import Labels, identifiers, label_key, labels
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.source import RowFinding, row_numbers
from clinroc_jupyter._columns.values import Numbers, numbers
from clinroc_jupyter._data.prepared import Exclusion, Prepared
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._study.request.composites import Readers
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

MOST_READERS, MOST_MODALITIES = 500, 20

# Any other label of a reader may be a person's name or initials.
_CODE = re.compile(
    r"(?:(?:reader|rater|observer|radiologist|pathologist|doctor|junior|senior|resident|expert"
    r"|(?:[低中高]年资|[初中高]级|住院|主治|主任)?(?:医师|医生|阅片者|观察者|读者))[ _#.-]?)?"
    r"(?:(?:[a-z][ _-]?)?[0-9]{1,3}|[a-z甲乙丙丁戊己庚辛壬癸])"
)
_USUAL_READING = re.compile(
    r"\b(?:unaided|unassisted|without|no|before|pre|alone|baseline)\b|^[无未不]|独立|单独|常规|前$"
)


@dataclass(frozen=True)
class Layout:
    """The columns that say whose rating of what a row is, as typed. ``patient`` is ``id``."""

    reader: Any
    modality: Any
    case: Any
    patient: Any

    @staticmethod
    def of(panels: Sequence[Readers], patient: Any) -> "Layout | None":
        typed = {(one.reader, one.modality, one.case) for one in panels if one.is_long}
        if not typed:
            return None
        if len(typed) > 1 or not all(one.is_long for one in panels):
            raise RocError("layouts_differ")
        return Layout(*typed.pop(), patient if np.isscalar(patient) else None)


@dataclass(frozen=True, eq=False)
class Modality:
    """``rows`` is cases by readers: where each rating is in the sheet, or -1."""

    label: str | None
    readers: tuple[str, ...]
    rows: Ints


@dataclass(frozen=True, eq=False)
class LongSheet:
    """``ratings`` is the sheet as it was prepared, and ``case`` the case of each of its rows."""

    ratings: Prepared
    case: Ints
    modalities: tuple[Modality, ...]
    cases: Prepared
    varying: frozenset[Hashable]  # the columns that differ between the rows of a case

    @staticmethod
    def of(prepared: Prepared, layout: Layout, grades: Sequence[Any] | None) -> "LongSheet":
        """``grades`` puts the modalities in order."""
        frame = prepared.frame
        reader = _named(frame, layout.reader, "reader", MOST_READERS)
        modality = Labels(np.zeros(len(frame), np.int64), (None,))
        if layout.modality is not None:
            modality = _named(frame, layout.modality, "modality", MOST_MODALITIES)
        slot = modality.codes * len(reader.labels) + reader.codes
        given, doubts = _given_cases(prepared, layout, slot)
        analysed, case = np.unique(given[prepared.kept], return_inverse=True)
        names, by_name = _printable(reader.labels)
        modalities = []
        for code in _in_order(modality, grades):
            own = np.flatnonzero(modality.codes == code)
            rows = np.full((len(analysed), len(names)), -1)
            rows[case[own], reader.codes[own]] = own
            who = [one for one in by_name if (rows[:, one] >= 0).any()]
            label = None if layout.modality is None else str(modality.labels[code])
            modalities.append(Modality(label, tuple(names[one] for one in who), rows[:, who]))
        table, varying = _folded(frame, case)
        kept = np.isin(np.arange(given.max() + 1), analysed)
        printed = prepared.naming.labels.get(modality.name, {})
        titles = {str(v): printed[label_key(v)] for v in modality.labels if label_key(v) in printed}
        cases = replace(
            prepared,
            frame=table,
            naming=replace(prepared.naming, names={**titles, **prepared.naming.names}),
            index=pd.RangeIndex(len(kept)),
            kept=kept,
            exclusions=_excluded_cases(prepared, given, kept),
            marks={
                name: {mark: np.unique(case[rows]) for mark, rows in marked.items()}
                for name, marked in prepared.marks.items()
            },
            doubts=_moved(prepared.doubts, case),
            undecided=_moved([*prepared.undecided, *doubts], given),
        )
        return LongSheet(prepared, case, tuple(modalities), cases, varying)

    def of_cases(self, rows: Any, name: str) -> Any:
        """A Series or a table with a row for each rating, as that of the cases."""
        table, varying = _folded(pd.DataFrame(rows), self.case)
        for key in varying:
            raise self.differs(pd.DataFrame(rows)[key], key if isinstance(key, str) else name)
        return table.iloc[:, 0].rename(rows.name) if isinstance(rows, pd.Series) else table

    def check_constant(self, key: Hashable) -> None:
        if key in self.varying:
            raise self.differs(self.ratings.frame[key], str(key))

    def differs(self, column: pd.Series, name: str) -> RocError:
        codes = _codes(column)
        first = _first_known(codes, self.case)[self.case]
        odd = np.flatnonzero((codes >= 0) & (codes != codes[first]))
        if self.of_readers(codes) is not None:
            return RocError("describes_the_reader", name=name)
        rows = row_numbers(column, [int(first[odd[0]]), int(odd[0])])
        count = len(np.unique(self.case[odd]))
        return RocError("differs_within_case", name=name, count=count, rows=rows)

    def of_readers(self, codes: Ints) -> list[Ints] | None:
        """Each modality's readers' codes; None unless all of a reader's rows agree."""
        each = [np.where(one.rows < 0, -1, codes[one.rows]) for one in self.modalities]
        agree = all(((own < 0) | (own == own.max(axis=0))).all() for own in each)
        return [own.max(axis=0) for own in each] if agree else None


@dataclass(frozen=True, eq=False)
class Ratings:
    """One modality's share of a column of a long sheet."""

    sheet: LongSheet
    modality: Modality
    key: Hashable

    def cells(self) -> tuple[tuple[str, pd.Series], ...]:
        column = self.sheet.ratings.frame[self.key]
        return tuple((str(self.key), column.iloc[rows[rows >= 0]]) for rows in self.modality.rows.T)

    def read(self, ranking: Sequence[Any] | None, *, own_scale: bool) -> list[Numbers]:
        """A column for each reader. The sheet's own is read, so that messages point at its rows."""
        column, rows = self.sheet.ratings.frame[self.key], self.modality.rows
        among = np.sort(rows[rows >= 0]) if own_scale else np.arange(len(column))
        whole, case = numbers(column.iloc[among], str(self.key), ranking), self.sheet.case[among]
        findings = tuple(
            replace(one, rows=case[one.rows]) if isinstance(one, RowFinding) else one
            for one in whole.findings
        )
        whole = replace(whole, findings=findings, doubts=_moved(whole.doubts, case))
        each = []
        for own in rows.T:
            place = np.where(own < 0, -1, np.searchsorted(among, own))
            gaps = {mark: np.flatnonzero(np.isin(place, at)) for mark, at in whole.gaps.items()}
            gaps[""] = np.union1d(gaps.get("", place[:0]), np.flatnonzero(own < 0))
            each.append(replace(whole, values=np.append(whole.values, np.nan)[place], gaps=gaps))
        return each


def _key(frame: pd.DataFrame, typed: Any) -> Any:
    return typed if typed in frame.columns else find_column(typed, frame)


def _check_filled(column: pd.Series, codes: Ints, option: str) -> None:
    if len(empty := np.flatnonzero(codes < 0)):
        about = {
            "name": str(column.name),
            "count": len(empty),
            "role": Phrase(f"readers.{option}_role"),
        }
        raise RocError(
            "rating_of_nobody", option=option, **about, rows=row_numbers(column, empty[:3].tolist())
        )


def _named(frame: pd.DataFrame, typed: Any, option: str, most: int) -> Labels:
    column = frame[_key(frame, typed)]
    read = labels(column, str(column.name))
    _check_filled(column, read.codes, option)
    if len(read.labels) > most:
        about = {"name": read.name, "count": len(read.labels), "most": most}
        raise RocError("too_many_in_layout", option=option, **about)
    return read


def _given_cases(prepared: Prepared, layout: Layout, slot: Ints) -> tuple[Ints, Sequence[Doubt]]:
    """The case of every row given, numbered as they appear; -1 where ``where`` left out a blank."""
    key, kept = _key(prepared.given, layout.case), prepared.kept
    read = identifiers(prepared.given[key], str(key))
    column = prepared.frame[key]
    _check_filled(column, np.where(column.isna(), -1, read.codes[kept]), "case")

    def repeats(cases: Ints) -> Bools:
        return pd.Index(cases[kept] * (slot.max() + 1) + slot).duplicated(keep="first")

    cases = read.codes
    if repeats(cases).any() and layout.patient is not None:
        # Lesions may be numbered from 1 in each patient.
        owner = prepared.given.get(_key(prepared.frame, layout.patient), prepared.given[key])
        pairs = (identifiers(owner, "").codes + 1) * len(read.labels) + cases
        cases = pd.factorize(np.where(cases < 0, np.nan, pairs))[0]
    if len(again := np.flatnonzero(repeats(cases))):
        same = (cases[kept] == cases[kept][again[0]]) & (slot == slot[again[0]])
        raise RocError(
            "rated_twice",
            name=str(key),
            count=len(again),
            rows=row_numbers(column, np.flatnonzero(same)[:2].tolist()),
            cure=Phrase(f"readers.cure.{'modality' if layout.modality is None else 'case'}"),
        )
    return cases, read.doubts


def _printable(readers: Sequence[Any]) -> tuple[list[str], list[int]]:
    """What to call each reader, and their order, in which R2 precedes R10."""
    texts = list(map(str, readers))
    padded = [re.sub("[0-9]+", lambda digits: digits[0].zfill(9), fold(text)) for text in texts]
    order = sorted(range(len(texts)), key=padded.__getitem__)
    if not all(_CODE.fullmatch(fold(text)) for text in texts):
        texts = [f"R{order.index(code) + 1}" for code in range(len(texts))]
    return texts, order


def _in_order(modality: Labels, grades: Sequence[Any] | None) -> list[int]:
    """As ``order`` lists them; otherwise the usual way of reading first. Rows have no say."""
    listed = [label_key(grade) for grade in grades or ()]

    def place(code: int) -> tuple[int, bool]:
        key = label_key(modality.labels[code])
        usual = _USUAL_READING.search(str(key).replace("_", " ")) is not None
        return listed.index(key) if key in listed else len(listed), not usual

    return sorted(np.unique(modality.codes).tolist(), key=place)


def _codes(column: pd.Series) -> Ints:
    """Equal for cells that are the same label, and -1 for a gap."""
    if column.dtype.kind in "biufmM":
        return pd.factorize(column)[0]
    codes, distinct = pd.factorize(column.map(str, na_action="ignore"))
    keys: dict[object, int] = {}
    merged = [-1 if is_missing(c) else keys.setdefault(label_key(c), len(keys)) for c in distinct]
    return np.array([*merged, -1])[codes]


def _first_known(codes: Ints, case: Ints) -> Ints:
    """Each case's first row with a value: what describes a case may be typed only once."""
    order = np.argsort(codes < 0, kind="stable")
    return order[np.unique(case[order], return_index=True)[1]]


def _folded(frame: pd.DataFrame, case: Ints) -> tuple[pd.DataFrame, frozenset[Hashable]]:
    table, varying = frame.iloc[np.unique(case, return_index=True)[1]].copy(), set()
    for key, column in frame.items():
        codes = _codes(column)
        first = _first_known(codes, case)
        table[key] = column.array.take(first)
        if ((codes >= 0) & (codes != codes[first][case])).any():
            varying.add(key)
    return table, frozenset(varying)


def _moved(doubts: Sequence[Doubt], case: Ints) -> tuple[Doubt, ...]:
    """A case recurs among a doubt's rows, so that its count stays that of the sheet's rows."""
    return tuple(replace(doubt, rows=case[doubt.rows]) for doubt in doubts)


def _excluded_cases(prepared: Prepared, given: Ints, kept: Bools) -> tuple[Exclusion, ...]:
    """A case counts under the condition that took the last of its ratings."""
    steps = prepared.exclusions
    last = np.full(len(kept) + 1, -1)
    for reason, rows in enumerate([s.failed_rows for s in steps] + [s.unknown_rows for s in steps]):
        last[given[rows]] = reason
    counts = np.bincount(last[:-1][~kept], minlength=2 * len(steps)).tolist()
    return tuple(
        Exclusion(step.condition, failed, unknown, step.listed_by)
        for step, failed, unknown in zip(steps, counts, counts[len(steps) :], strict=False)
    )


def modality_grades(order: Any, layout: Layout) -> tuple[Any, Sequence[Any] | None]:
    """``order`` without the column of modalities, and what it lists for that."""
    if not isinstance(order, Mapping) or layout.modality is None:
        return order, None
    own = [name for name in order if fold(name) == fold(layout.modality)]
    rest = {name: grades for name, grades in order.items() if name not in own}
    return rest, order[own[0]] if own else None
