"""Cells that can be read in two ways. They are asked about if their rows are analysed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from clinroc_jupyter._columns.cells import Cells, is_missing, is_no_number
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.written import Written
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._syntax.answers import Answer, confirmed, recode, unknown

_NINES = [10.0**digits - 1 for digits in range(1, 10)]
_NEAR_NINES = [88, 98, 888, 997, 998, 8888, 9998, 99.9, 99.99, 999.9, 999.99, 9999.9]
CODES = frozenset([*_NINES, *_NEAR_NINES, *(-code for code in (1, *_NINES, *_NEAR_NINES))])
_FAR = 3  # times the largest other value
_HEAP = 3  # rows with one value, where that alone is the evidence
_MANY_VALUES = 20
_NONE = ("none", "无", "無")
_GENOTYPE = re.compile(r"([a-hj-z])\1")  # not II, which is a stage


@dataclass(frozen=True, eq=False)
class Doubt:
    """It is worded as ``error.<code>``, with the column's ``name`` and the ``count`` of its rows.

    ``gaps`` says that those rows have no value until it is answered.
    """

    code: str
    name: str
    rows: Ints
    answers: Sequence[Answer]
    values: Mapping[str, object] = field(default_factory=dict)
    gaps: bool = False


def codes_for_missing(values: Floats, name: str) -> list[Doubt]:
    """Each code such as 999 or -9 that does not fit among the other values."""
    known = values[~np.isnan(values)]
    if not len(known):
        return []
    suspects = CODES.intersection([known.min(), known.max()])
    suspects |= {code for code in (0, 999, 9999) if np.count_nonzero(known == code) >= _HEAP}
    if not suspects:
        return []
    distinct, counts = np.unique(known, return_counts=True)
    coded = np.isin(distinct, list(CODES))
    doubts = []
    for place in np.flatnonzero(coded | (distinct == 0)):
        code = distinct[place]
        # A 99 is judged without the 999 beyond it, but a 999 beside a 99 that may be real.
        others = ~coded | ((abs(distinct) < abs(code)) & (distinct > 0))
        others[place] = False
        if others.any() and _stands_out(code, counts[place], distinct[others], counts[others]):
            text, (low, high) = f"{code:.10g}", distinct[others][[0, -1]]
            answers = unknown(name, [text]), confirmed(name, "measured")
            about = {"value": text, "low": f"{low:g}", "high": f"{high:g}"}
            doubts.append(Doubt("code_or_value", name, _rows(values, code), answers, about))
    return doubts


def _rows(values: Floats, value: float) -> Ints:
    return np.flatnonzero(values == value)


def _stands_out(code: float, count: int, others: Floats, counts: Ints) -> bool:
    """``others`` are the other distinct values, ascending."""
    low, high = others[0], others[-1]
    if code == 0:  # for "not measured", in what is never near 0, such as cholesterol
        if count < _HEAP or len(others) < _MANY_VALUES:
            return False
        first, middle, third = np.percentile(np.repeat(others, counts), [25, 50, 75])
        return bool(low > middle / 4 and first > 2.5 * (third - first))
    if code == -1:  # unless it is one of a few grades, as in -1, 0, 1
        return bool(low >= 0 and len(others) >= _MANY_VALUES and (low >= 1 or count >= _HEAP))
    if abs(code) == 9:
        far = low >= 0 if code < 0 else high <= 4 and not np.any(others % 1)
        return bool(far and count > 1 and counts.sum() >= _MANY_VALUES)
    if abs(code) > _FAR * max(-low, high) or (code < 0 <= low):
        return True
    if code > 1.1 * high:
        return bool(code > 0 and count >= _HEAP and code in _NINES)
    near = counts[(others > code / 2) & (others < 2 * code)]
    return bool(code in (999, 9999) and count > _HEAP * near.max(initial=1) + 1)


def none_or_missing(cells: Cells, read: Sequence[Written | None], name: str) -> list[Doubt]:
    """Among numbers, "None" may be 0. So may a dash, among counts or grades that have no 0."""
    marks = cells.where(lambda cell: is_no_number(cell) and not is_missing(cell))
    values = [number.point for number in read if number]
    if not marks or not values:
        return []
    if not (0 < min(values) <= 1 and all(value % 1 == 0 for value in values)):
        marks = [code for code in marks if fold(cells.distinct[code]) in _NONE]
    texts = list({fold(cells.distinct[code]): cells.distinct[code] for code in marks}.values())
    answers = recode(name, dict.fromkeys(texts, 0), "zero"), unknown(name, texts)
    doubt = Doubt("none_or_missing", name, cells.rows(marks), answers, {"marks": texts}, gaps=True)
    return [doubt] if marks else []


def genotypes(spellings: Sequence[str], rows: Ints, name: str) -> list[Doubt]:
    """AA, Aa and aa differ only in case, as the spellings of one label do."""
    if len(spellings) < 2 or not _GENOTYPE.fullmatch(fold(spellings[0])):
        return []
    copies = {text: sum(map(str.isupper, text)) for text in sorted(spellings)}
    answers = recode(name, copies, "genotypes"), confirmed(name, "one_label")
    return [Doubt("genotypes_or_spellings", name, rows, answers, {"labels": list(copies)})]
