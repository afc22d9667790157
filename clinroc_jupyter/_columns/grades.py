"""Ordinal grades: their ranks come from the user, never from the alphabet."""

from collections.abc import Sequence
from typing import Any

from clinroc_jupyter._columns.cells import SPACES, Cells, is_missing, is_no_number
from clinroc_jupyter._columns.labels import aliases_of, label_key, plain_label
from clinroc_jupyter._syntax.answers import unknown
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

MOST_GRADES = 12
_MOST_STRAYS = 3


def ranks(cells: Cells, name: str, order: Sequence[Any]) -> tuple[list[int], list[str]]:
    """The rank of each distinct cell (-1 for a mark for missing), and the text of each rank."""
    if isinstance(order, str | set | frozenset) or not hasattr(order, "__len__") or not len(order):
        raise RocError("order_not_a_list", name=name)
    texts = [str(plain_label(grade)).strip(SPACES) for grade in order]
    exact = {text: rank for rank, text in enumerate(texts)}
    if len(exact) < len(texts):
        twice = next(text for rank, text in enumerate(texts) if exact[text] != rank)
        raise RocError("grade_listed_twice", name=name, grade=twice)
    # Grades that differ only in case (the genotypes AA, Aa and aa) must be matched exactly.
    loose: dict[object, int] = {}
    for rank, text in enumerate(texts):
        loose[label_key(text)] = -1 if label_key(text) in loose else rank
    aliases = aliases_of(cells.column)
    loose = {aliases[key]: rank for key, rank in loose.items() if key in aliases} | loose
    positions = [exact.get(str(cell), loose.get(label_key(cell), -1)) for cell in cells.distinct]
    # Beside + and ++, a dash is a grade that was left out of the order, not a gap.
    is_gap = is_no_number if all(map(_is_numeral, texts)) else is_missing
    strays = [c for c, rank in enumerate(positions) if rank < 0 and not is_gap(cells.distinct[c])]
    if strays:
        odd = [plain_label(cells.distinct[code]) for code in strays]
        answers = [unknown(name, odd)] if len(odd) <= _MOST_STRAYS else []
        where = cells.quote(strays)
        raise RocError("not_in_order", name=name, order=some(texts), cells=where, answers=answers)
    return positions, texts


def _is_numeral(text: str) -> bool:
    return not isinstance(label_key(text), str)
