"""A sheet's identifiers, and where their values stand in what the user typed."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cached_property

import pandas as pd

from clinroc_jupyter._columns.identifiers import (
    Identifier,
    Identifiers,
    identifier,
    names_a_patient,
)
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._data.scanner import AND, COMPARISON, OR, WORD, Scanner, name_key
from clinroc_jupyter._data.tree import ColumnValue, FunctionCall, Node
from clinroc_jupyter._syntax.spans import Span, Stretch
from clinroc_jupyter._syntax.terms import OPENING, PICKING
from clinroc_jupyter._text.words import Finding

_CONNECTIVE = re.compile(rf"{AND.pattern}|{OR.pattern}|;", re.I)
_EQUALITY = re.compile(r"[!=]?=|<>|≠")
_PUNCTUATION = re.compile(rf"[()]|{OPENING.pattern}", re.I)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'")
_ITEM = re.compile(r"[^,:、\s][^,:、]*")
_SHORT_NUMBER = re.compile(r"[0-9.]{0,4}")
_MOST_GROUPS = 30


class Withholding:
    """A column that is ``confirmed`` is no identifier, unless it has patients' numbers or births.

    Those are confirmed for another reason: that their repeats are different people, or a date real.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        confirmed: Collection[object] = (),
        private: Iterable[object] = (),
    ) -> None:
        # As it is now, before any value is made unknown.
        self._frame = frame.copy(deep=False)
        self._confirmed = set(map(fold, confirmed))
        self._private = set(map(fold, private))
        self._identifiers = Identifiers(self._frame)
        self._defined: dict[Hashable, Identifier | None] = {}

    def define(self, name: str, formula: Node) -> None:
        self._defined[name] = self._behind(formula)

    def identifier(self, key: Hashable) -> Identifier | None:
        """Of a column of the sheet, or of a defined one."""
        if self._private and fold(key) in self._private:
            return Identifier("record")
        kind = self._defined[key] if key in self._defined else self._identifiers.of(key)
        if kind and fold(key) in self._confirmed:
            return kind if kind.kind == "birth" or self._tells_patients_apart(key) else None
        return kind

    def _tells_patients_apart(self, key: Hashable) -> bool:
        """By its name, or by text such as P7003. Large numbers may be measurements after all."""
        if names_a_patient(key) or key not in self._frame:
            return names_a_patient(key)
        cells = self._frame[key]
        kind = None if cells.dtype.kind in "iuf" else identifier(cells, "", by_spread=False)
        return bool(kind and kind.sure and cells.nunique() > _MOST_GROUPS)

    def outside(self, column: pd.Series, name: str) -> Identifier | None:
        """Of a column that is not in the sheet."""
        return None if fold(name) in self._confirmed else identifier(column, name, by_spread=False)

    def about_others(self, findings: Iterable[Finding]) -> list[Finding]:
        """Less those that quote an identifier, as one on an outlying value quotes the range."""
        keys = {str(key): key for key in self._frame.columns}

        def quotes(finding: Finding) -> bool:
            name = str(finding.values.get("name"))
            values = finding.values.keys() - {"name", "count"}
            return bool(values and name in keys and self.identifier(keys[name]))

        return [finding for finding in findings if not quotes(finding)]

    def _behind(self, formula: Node) -> Identifier | None:
        """What is worked out from a record number is one too, unless it is yes or no."""
        if formula.kind == "truth":
            return None
        if isinstance(formula, ColumnValue):
            return self.identifier(formula.key)
        if isinstance(formula, FunctionCall) and formula.function in PICKING:
            found = filter(None, map(self._behind, formula.parts))
            return next((k for k in found if formula.kind != "date" or k.kind == "birth"), None)
        # A length of time is worked out from two dates, which may look like record numbers.
        if len({column.key for column in formula.columns()}) > 1:
            return None
        kinds = map(self._behind, formula.parts)
        return next((kind for kind in kinds if kind and kind.kind in ("record", "contact")), None)

    @cached_property
    def _spellings(self) -> dict[str, Hashable]:
        return {name_key(key): key for key in self._frame.columns}

    @cached_property
    def _values(self) -> set[object]:
        """Those that could be nothing else, so not a patient numbered 18, nor a date."""
        keys = (k for k in self._frame if (kind := self.identifier(k)) and kind.ranges_identify)
        once = (self._frame[key].dropna().astype(str).unique().tolist() for key in keys)
        texts = {text.strip().removesuffix(".0").casefold() for cells in once for text in cells}
        return {text for text in texts if not _SHORT_NUMBER.fullmatch(text)}

    def stretches(self, text: str, *, definitions: bool = False) -> tuple[Stretch, ...]:
        """Where the text has values of identifiers. It need not parse, nor they be spelt right.

        With ``definitions``, it is ``name = expression; name = expression``.
        """
        withheld: list[Stretch] = []
        beside = False
        for columns, signs, values in self._clauses(text, definitions=definitions):
            kinds = [kind for key in columns if (kind := self.identifier(key))]
            equality = any(map(_EQUALITY.fullmatch, signs))
            # In "pid = P1 or P2", the second clause has no column of its own.
            beside = any(kind.ranges_identify or equality for kind in kinds) or (
                beside and not columns and not signs
            )
            if beside:
                withheld += values
            elif not columns:
                withheld += self._known(text, values)
        return tuple(withheld)

    def masked(self, text: str, *, definitions: bool = False) -> str:
        """The text with an ellipsis for each such value."""
        for start, end in reversed(self.stretches(text, definitions=definitions)):
            text = f"{text[:start]}…{text[end:]}"
        return text

    def _known(self, text: str, values: Iterable[Stretch]) -> Iterator[Stretch]:
        """The values, or the items of a list of them, that some identifier has."""

        def is_known(start: int, end: int) -> bool:
            typed = text[start:end].strip(" `\"'“”‘’").casefold()
            return typed in self._values

        for start, end in values:
            items = [item.span() for item in _ITEM.finditer(text.replace("，", ","), start, end)]
            yield from (
                [(start, end)] if is_known(start, end) else (i for i in items if is_known(*i))
            )

    def _clauses(
        self, text: str, *, definitions: bool
    ) -> Iterator[tuple[list[Hashable], list[str], list[Stretch]]]:
        """The columns, the comparisons and the other words between each two connectives."""
        spellings = self._spellings | {name_key(name): name for name in self._defined}
        longest = max(map(len, spellings), default=0)
        scanner = Scanner(Span(text, 0, len(text), option="where"))
        columns: list[Hashable] = []
        signs: list[str] = []
        values: list[Stretch] = []
        naming, in_value = definitions, False
        while not scanner.done:
            start, continued, in_value = scanner.at, in_value, False
            quoted = scanner.sees(_QUOTED)
            end = scanner.longest(start, longest, spellings.__contains__)
            name = name_key(text[start + 1 : quoted.end() - 1] if quoted else text[start:end])
            if name in spellings and not name.isdigit():
                scanner.advance(quoted.end() if quoted else end)
                columns.append(spellings[name])
            elif connective := scanner.take(_CONNECTIVE):
                yield columns, signs, values
                columns, signs, values = [], [], []
                naming = definitions and connective[0] == ";"
            elif sign := scanner.take(COMPARISON):
                signs.append(sign[0])
                if naming:
                    columns, signs, values, naming = [], [], [], False
            elif not scanner.take(_PUNCTUATION):
                word = quoted or scanner.sees(WORD)
                end = scanner.advance(word.end() if word else start + 1).end
                if in_value := continued or word is not None:
                    values.append((values.pop()[0] if continued else start, end))
        yield columns, signs, values
