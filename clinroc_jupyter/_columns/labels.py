"""Outcomes, groups and patient identifiers: columns whose values are names, not amounts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.cells import (
    SPACES,
    Cells,
    cells_of,
    is_missing,
    is_no_number,
    plain_cell,
)
from clinroc_jupyter._columns.doubts import Doubt, codes_for_missing, genotypes
from clinroc_jupyter._columns.identifiers import identifier
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.source import RowFinding, facts_of, recounted, row_numbers, shown
from clinroc_jupyter._columns.written import narrow
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._syntax.answers import confirmed, recode
from clinroc_jupyter._text.words import Finding, Phrase, some
from clinroc_jupyter.errors import RocError

_NUMERAL = re.compile(r"[+-]?[0-9]{1,18}(\.[0-9]{0,18})?")
_TRUTHS = {"true": True, "false": False}
_DASHES = str.maketrans("−–—", "---")
_MOST_DESCRIBED = 8
_MOST_COUNTED = 1024


@dataclass(frozen=True)
class Labels:
    """Row i has the label ``labels[codes[i]]``, or none where its code is -1.

    ``aliases`` leads from the key of an SPSS or Stata code to that of its label, and back.
    """

    codes: Ints
    labels: tuple[Any, ...]
    gaps: Mapping[str, Ints] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    name: str = ""
    aliases: Mapping[object, object] = field(default_factory=dict)
    doubts: Sequence[Doubt] = ()

    def findings_in(self, kept: Bools) -> tuple[Finding, ...]:
        """The findings that concern the kept rows."""
        return recounted(self.findings, kept)

    def counts(self) -> Ints:
        """The number of rows with each label."""
        return np.bincount(self.codes + 1, minlength=len(self.labels) + 1)[1:]

    def may_identify(self) -> bool:
        """Whether no message may quote these labels."""
        cells = np.array([*self.labels, None], dtype=object)[self.codes]
        kind = identifier(pd.Series(cells), self.name)
        return kind is not None and kind.kind != "row"

    def find(self, given: object) -> int:
        """The code of a label, given as a Python value or as text in any case or width."""
        if isinstance(given, str) and given in self.labels:
            return self.labels.index(given)
        keys, wanted = list(map(label_key, self.labels)), label_key(given)
        for key in wanted, self.aliases.get(wanted):
            if key in keys:
                return keys.index(key)
        typed = "…" if self.may_identify() else shown(given)
        raise RocError("no_such_label", name=self.name, typed=typed, labels=self.describe())

    def describe(self) -> Phrase:
        """``恶性 (41) and 良性 (72)``, for an error message."""
        if not self.labels:
            return Phrase("labels.none")
        if self.may_identify():
            return Phrase("privacy.labels", count=len(self.labels))
        counted = (
            Phrase("labels.counted", label=shown(label), count=count)
            for label, count in zip(self.labels, self.counts().tolist(), strict=True)
        )
        return Phrase("labels.each", labels=some(counted, _MOST_DESCRIBED))


def plain_label(cell: object) -> Any:
    """A cell as a str, int, float or bool; a whole number is an int."""
    cell = plain_cell(cell)
    if isinstance(cell, float | Decimal):
        return int(cell) if float(cell).is_integer() else float(cell)
    return cell if isinstance(cell, int) else str(cell)


def meaning(cell: object) -> Any:
    """The label that a cell stands for: text that spells a number or a Boolean is that."""
    label = plain_label(cell)
    if not isinstance(label, str):
        return label
    label = label.strip(SPACES)
    text = narrow(label)
    if _NUMERAL.fullmatch(text):
        return plain_label(Decimal(text))
    return _TRUTHS.get(text.lower(), label)


def label_key(cell: object) -> object:
    """Equal for two cells that are the same label."""
    label = meaning(cell)
    return fold(label).translate(_DASHES) if isinstance(label, str) else label


def aliases_of(column: pd.Series) -> dict[object, object]:
    pairs = [(label_key(code), label_key(label)) for code, label in facts_of(column).codes]
    return {label: code for code, label in pairs} | dict(pairs)


def labels(column: pd.Series, name: str) -> Labels:
    """An outcome or a group. Spellings that differ in case or width become the commonest one."""
    if small := _small_integers(column, name):
        return small
    cells = cells_of(column, name)
    missing = cells.where(is_missing)
    spellings: dict[object, list[int]] = {}
    for code in sorted(set(range(len(cells.distinct))) - set(missing)):
        spellings.setdefault(label_key(cells.distinct[code]), []).append(code)
    counts = cells.counts()
    ranked = [(_commonest_first(cells, same, counts), same) for same in spellings.values()]
    if not isinstance(column.dtype, pd.CategoricalDtype):
        ranked.sort(key=lambda entry: _sort_key(meaning(entry[0][0])))
    renumbered = np.full(len(cells.distinct) + 1, -1, dtype=np.int64)
    findings: list[Finding] = []
    doubts: list[Doubt] = []
    for code, (texts, same) in enumerate(ranked):
        renumbered[same] = code
        if len(different := list(dict.fromkeys(map(str, texts)))) > 1:
            values = {"name": name, "spellings": different, "label": meaning(texts[0])}
            findings.append(RowFinding("labels_merged", values, rows=cells.rows(same)))
            doubts += genotypes(different, cells.rows(same), name)
    meanings = tuple(meaning(texts[0]) for texts, _ in ranked)
    gaps = cells.gaps(missing)
    codes = renumbered[cells.codes]
    read = Labels(codes, meanings, gaps, tuple(findings), name, aliases_of(column), doubts)
    return replace(read, findings=(), doubts=()) if findings and read.may_identify() else read


def coded_labels(groups: Labels) -> list[Doubt]:
    """Among classes or groups that are numbered, a 99 is more likely "not known" than one more."""
    if any(isinstance(label, str) for label in groups.labels):
        return []
    return codes_for_missing(np.array([*groups.labels, np.nan], float)[groups.codes], groups.name)


def _sort_key(label: object) -> tuple[bool, object]:
    return isinstance(label, str), label


def _commonest_first(cells: Cells, codes: list[int], counts: Ints) -> list[Any]:
    totals: dict[Any, int] = {}
    for code in codes:
        label = plain_label(cells.distinct[code])
        totals[label] = totals.get(label, 0) + counts[code]
    # Ties go by the text, so that the order of the rows has no say.
    return sorted(totals, key=lambda label: (-totals[label], str(label)))


def _small_integers(column: pd.Series, name: str) -> Labels | None:
    """The usual outcome, 0/1 or Boolean, without hashing or sorting."""
    if not isinstance(column.dtype, np.dtype) or column.dtype.kind not in "bi" or not len(column):
        return None
    values = column.to_numpy()
    low, high = int(values.min()), int(values.max())
    if high - low > _MOST_COUNTED:
        return None
    codes = np.subtract(values, low, dtype=np.int64)
    present = np.arange(high - low + 1)
    if high - low > 1:
        occurs = np.bincount(codes) > 0
        codes, present = (np.cumsum(occurs, dtype=np.int64) - 1)[codes], present[occurs]
    kind = bool if column.dtype.kind == "b" else int
    integers = tuple(kind(low + step) for step in present.tolist())
    return Labels(codes, integers, name=name, aliases=aliases_of(column))


def identifiers(column: pd.Series, name: str) -> Labels:
    """Patient identifiers, as they first appear. Only spaces around them are ignored.

    ``001`` and ``1``, or ``a1`` and ``A1``, may be one patient or two, which is asked.
    """
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        codes, uniques = pd.factorize(column.to_numpy())
        return Labels(codes.astype(np.int64, copy=False), tuple(uniques.tolist()), name=name)
    cells = cells_of(column, name)
    spellings = [cell if isinstance(cell, str) else plain_label(cell) for cell in cells.distinct]
    # No mark for missing ends in a digit, and most identifiers do: that saves folding them.
    texts = list(map(str, spellings))
    missing = [c for c, text in enumerate(texts) if not text[-1:].isdigit() and is_no_number(text)]
    # The number 7 and the text "7" are one patient: a spreadsheet shows no difference.
    seen = dict.fromkeys((texts[code] for code in missing), -1)
    marks = len(seen)
    renumbered = np.array([*(seen.setdefault(text, len(seen) - marks) for text in texts), -1])
    distinct, first = np.unique(renumbered, return_index=True)
    kept = tuple(spellings[code] for code in first[distinct >= 0].tolist())
    codes = renumbered[cells.codes].astype(np.int64)
    doubts = _similar(list(seen)[marks:], codes, column, name)
    return Labels(codes, kept, cells.gaps(missing), name=name, doubts=doubts)


def spelling_key(identifier: str) -> str:
    """Equal for identifiers that differ only in case, width or leading zeros."""
    return narrow(identifier).lower().lstrip("0")


def _similar(texts: list[str], codes: Ints, column: pd.Series, name: str) -> list[Doubt]:
    """The question is saved with the notebook, so it points at rows and quotes no identifier."""
    keys = list(map(spelling_key, texts))
    if len(set(keys)) == len(keys):
        return []
    first: dict[str, int] = {}
    pairs = [(first[key], c) for c, key in enumerate(keys) if first.setdefault(key, c) != c]
    example = row_numbers(column, [int(np.argmax(codes == code)) for code in pairs[0]])
    rows = np.flatnonzero(np.isin(codes, pairs))
    merged = recode(name, {"spellings": "merged"}, "one_patient")
    answers = merged, confirmed(name, "different_people")
    return [Doubt("similar_identifiers", name, rows, answers, {"example": example})]
