"""The reader of ``where`` and ``define``. Nothing is ever handed to Python to evaluate.

From the loosest to the tightest: ``or``, ``and``, comparisons, ``+ -``, ``* /``, a sign, ``^``.
"""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from clinroc_jupyter._data import kinds
from clinroc_jupyter._data.dates import moment, typed_date
from clinroc_jupyter._data.scanner import AND, COMMA, COMPARISON, NUMBER, OR, WORD, Scanner
from clinroc_jupyter._data.sheet import Sheet
from clinroc_jupyter._data.tree import (
    ColumnValue,
    Constant,
    FunctionCall,
    Junction,
    Node,
    Word,
    bare,
)
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._syntax.terms import COMPUTED, OF_SEVERAL
from clinroc_jupyter._text.words import Finding
from clinroc_jupyter.errors import RocError

LONGEST = 2000
DEEPEST = 20

_FUNCTIONS = [*COMPUTED, *OF_SEVERAL]
_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "=<": "<=", "≥": ">=", "=>": ">="}
_OPEN, _CLOSE = re.compile(r"\("), re.compile(r"\)")
_SUM, _PRODUCT = re.compile(r"[-+]"), re.compile(r"\*(?!\*)|/")
_POWER, _RAISED = re.compile(r"\^"), re.compile(r"[²³]")
_OPERATOR = re.compile(r"[-+*/]")
_CALL = re.compile(r"([a-z][a-z0-9_.]*)\s*(?=\()", re.I | re.A)
_NUMBERED = re.compile(rf"{WORD.pattern}-[0-9]+")
_IN_WORDS = re.compile(r"^not$|[大小等]于", re.I)
_LONGEST_LABEL = 200


def read(expression: str, sheet: Sheet, option: str, name: str = "") -> tuple[Node, list[Finding]]:
    withheld = partial(tuple, sheet.withholding.stretches(expression[: 2 * LONGEST]))
    whole = Span(expression, 0, len(expression), option=option, name=name, withheld=withheld)
    if len(expression) > LONGEST:
        error = RocError("expression_too_long", length=len(expression), limit=LONGEST)
        raise replace(whole, start=LONGEST).point(error)
    reader = _Reader(Scanner(whole), sheet)
    node = reader.either()
    if not reader.scanner.done:
        raise reader.scanner.unexpected()
    if not node.columns():
        raise node.place.point(RocError("expression_without_column"))
    return node, reader.findings


class _Reader:
    def __init__(self, scanner: Scanner, sheet: Sheet) -> None:
        self.scanner, self.sheet = scanner, sheet
        self.findings: list[Finding] = []
        self._depth = 0
        self._longest_name = max(map(len, sheet.spellings), default=0)
        self._last_compared: ColumnValue | None = None

    def either(self) -> Node:
        return self._junction("or", OR, lambda: self._junction("and", AND, self._comparison))

    def _junction(self, word: str, pattern: re.Pattern[str], part: Callable[[], Node]) -> Node:
        parts = [part()]
        while self.scanner.take(pattern):
            parts.append(part())
        if len(parts) == 1:
            return parts[0]
        place = parts[0].place.to(parts[-1].place)
        return Junction(word, place=place, kind="truth", parts=tuple(map(kinds.condition, parts)))

    def _comparison(self) -> Node:
        left = self._side(None)
        if not (sign := self._sign()):
            return self._alone(left)
        middle = self._side(left)
        first = kinds.comparison(left, sign, middle, self.sheet)
        # Only a range may be chained, as in 18 <= age < 80.
        second = self.scanner.sees(COMPARISON)
        if not second:
            return first
        onward = _SIGNS.get(second[0], second[0])[0] == sign[0] and sign[0] in "<>"
        if not onward or any(node.kind == "truth" for node in middle.walk()):
            raise self.scanner.unexpected()
        last = kinds.comparison(middle, self._sign(), self._side(middle), self.sheet)
        place = first.place.to(last.place)
        both = Junction("and", place=place, kind="truth", parts=(first, last))
        return FunctionCall("()", place=place, kind="truth", parts=(both,))

    def _sign(self) -> str:
        taken = self.scanner.take(COMPARISON)
        return _SIGNS.get(taken[0], taken[0]) if taken else ""

    def _alone(self, node: Node) -> Node:
        """What is compared with nothing is no label, though ``centre = A or B`` means one."""
        if not isinstance(node, Word):
            return node
        column = self._last_compared
        if column and kinds.is_label(node.text, column, self.sheet):
            error = RocError("label_without_column", text=node.text, column=column.place.text)
            raise node.place.point(error)
        return self.sheet.column(node.text, node.place)

    def _side(self, other: Node | None) -> Node:
        scanner, start = self.scanner, self.scanner.at
        column = other and bare(other)
        if isinstance(column, ColumnValue):
            self._last_compared = column
            if label := self._label(column):
                return label
        if not self._column_end(start) and (word := self._word(after_sign=other is not None)):
            return word
        scanner.at = start
        return self._sum()

    def _word(self, *, after_sign: bool) -> Word | None:
        """A whole side that is not plainly a column, a number or a date."""
        scanner = self.scanner
        if quoted := scanner.quoted():
            text, place = quoted
            if self.sheet.has(text) and (place.text[0] in "`｀" or not after_sign):
                return None
        elif scanner.sees(NUMBER) or typed_date(scanner.text, scanner.at):
            return None
        elif not scanner.side_ends(scanner.at) and (taken := scanner.take(WORD)):
            text, place = taken
            if _IN_WORDS.search(text):
                return None
        else:
            return None
        return Word(text, place=place, kind="label") if scanner.side_ends(place.end) else None

    def _label(self, column: ColumnValue) -> Word | None:
        """A label of this column, typed without quotes: it may hold any sign, as ``++`` does."""
        scanner = self.scanner
        sides = [side for side in scanner.sides() if len(side.text) <= _LONGEST_LABEL]
        fitting = [side for side in sides if kinds.is_label(side.text, column, self.sheet)]
        if fitting and self.sheet.has(fitting[-1].text):
            raise fitting[-1].point(
                RocError("label_or_column", text=fitting[-1].text, column=column.name)
            )
        if not fitting and sides:
            kinds.check_single_label(sides[0], column, self.sheet)
        if not fitting and sides and column.kind in ("label", "grade"):
            opens = scanner.text[scanner.at] in "`\"'("
            if not opens and not scanner.side_ends(self._column_end(scanner.at) or scanner.at):
                fitting = sides[:1]
        if not fitting:
            return None
        place = scanner.advance(fitting[-1].end)
        return Word(place.text, place=place, kind="label")

    def _chain(
        self, pattern: re.Pattern[str], part: Callable[[], Node]
    ) -> tuple[list[Node], list[str]]:
        parts, signs = [part()], []
        while sign := self.scanner.take(pattern):
            signs.append(sign[0])
            parts.append(part())
        return parts, signs

    def _sum(self) -> Node:
        parts, signs = self._chain(_SUM, self._product)
        return kinds.total(parts, signs, self.sheet) if signs else parts[0]

    def _product(self) -> Node:
        parts, signs = self._chain(_PRODUCT, self._signed)
        return kinds.product(parts, signs) if signs else parts[0]

    def _signed(self, *, power: bool = True) -> Node:
        sign = None if self._column_end(self.scanner.at) else self.scanner.take(_SUM)
        if not sign:
            return self._power() if power else self._value()
        with self._nested(sign[1]):
            part = self._signed(power=power)
        place = sign[1].to(part.place)
        if isinstance(part, Constant) and part.kind == "number":
            value, text = (
                (-part.value, f"-{part.text}") if sign[0] == "-" else (part.value, part.text)
            )
            return replace(part, value=value, text=text, place=place)
        kinds.number(part)
        return FunctionCall("-", place=place, parts=(part,)) if sign[0] == "-" else part

    def _power(self) -> Node:
        base = self._value()
        if raised := self.scanner.take(_RAISED):
            exponent = 2 + "²³".index(raised[0])
            return kinds.product([base, Constant(exponent, str(exponent), place=raised[1])], ["^"])
        if self.scanner.take(_POWER):
            return kinds.product([base, self._signed(power=False)], ["^"])
        return base

    def _value(self) -> Node:
        scanner = self.scanner
        end, call = self._column_end(scanner.at), scanner.sees(_CALL)
        if call and call[1].lower() in _FUNCTIONS and end <= call.end():
            return self._bracket(call[1].lower(), scanner.advance(call.end()))
        dated = typed_date(scanner.text, scanner.at)
        if dated and dated.end() > end:
            return kinds.date(moment(dated), scanner.advance(dated.end()))
        number = scanner.sees(NUMBER)
        if number and number.end() >= end:
            return self._number(number, also_column=number.end() == end)
        if end:
            return self._column(end)
        if scanner.sees(_OPEN):
            return self._bracket("()", scanner.ahead(scanner.at))
        if quoted := scanner.quoted():
            return self._quoted(*quoted)
        word = scanner.sees(WORD)
        if not word or scanner.sees(AND) or scanner.sees(OR):
            raise scanner.unexpected()
        if _IN_WORDS.search(word[0]):
            raise scanner.unexpected()
        # The whole of a misspelt CA19-8, for the message.
        place = scanner.advance((scanner.sees(_NUMBERED) or word).end())
        if call and not any(key.startswith(f"{call[1].lower()}(") for key in self.sheet.spellings):
            raise place.point(RocError("unknown_function", typed=call[1], functions=_FUNCTIONS))
        return self.sheet.column(place.text, place)

    def _quoted(self, text: str, place: Span) -> Node:
        dated = None if self.sheet.has(text) else typed_date(text)
        if dated and dated.end() == len(text):
            return kinds.date(moment(dated), place)
        return self.sheet.column(text, place)

    def _number(self, match: re.Match[str], *, also_column: bool) -> Node:
        place = self.scanner.advance(match.end())
        if also_column:
            other = f"{match[1]}{'0' if '.' in match[1] else '.0'}{match[2] or ''}{match[3] or ''}"
            raise place.point(RocError("number_or_column", text=place.text, number=other))
        value = float(match[1] + (match[2] or ""))
        if math.isinf(value):
            raise place.point(RocError("expression_unexpected", text=place.text))
        return Constant(value, match[0], bool(match[3]), place=place)

    def _bracket(self, function: str, start: Span) -> Node:
        opening = self.scanner.advance(self.scanner.at + 1)
        outer, self.scanner.in_arguments = self.scanner.in_arguments, function in OF_SEVERAL
        with self._nested(opening):
            parts = [inner := self.either()]
            while function in OF_SEVERAL and self.scanner.take(COMMA):
                parts.append(self.either())
        self.scanner.in_arguments = outer
        closing = self.scanner.take(_CLOSE)
        if not closing and self.scanner.done:
            raise opening.point(RocError("expression_unclosed_bracket"))
        if not closing:
            raise self.scanner.unexpected()
        place = start.to(closing[1])
        if function in OF_SEVERAL:
            return kinds.of_several(function, parts, place, self.sheet)
        if function == "()":
            return FunctionCall("()", place=place, parts=(inner,), kind=inner.kind, days=inner.days)
        days = inner.days if function == "abs" else None
        return FunctionCall(function, place=place, parts=(kinds.number(inner),), days=days)

    @contextmanager
    def _nested(self, place: Span) -> Iterator[None]:
        self._depth += 1
        if self._depth > DEEPEST:
            raise place.point(RocError("expression_too_deep", limit=DEEPEST))
        yield
        self._depth -= 1

    def _column_end(self, start: int) -> int:
        return self.scanner.longest(start, self._longest_name, self.sheet.spellings.__contains__)

    def _column(self, end: int) -> ColumnValue:
        """The longest name wins, unless the text can be cut into real names in another way."""
        scanner, start = self.scanner, self.scanner.at
        typed = scanner.whole.line
        for sign in _OPERATOR.finditer(scanner.text, start + 1, end - 1):
            if not self.sheet.has(typed[start : sign.start()]):
                continue
            other_end = self._column_end(sign.end())
            if other_end > end:
                names = [typed[start:end], typed[sign.end() : other_end].strip()]
                raise scanner.ahead(other_end).point(RocError("overlapping_names", names=names))
            if other_end == end:
                apart = f"`{typed[start : sign.start()].strip()}` {sign[0]} "
                about = {
                    "name": typed[start:end],
                    "apart": f"{apart}`{typed[sign.end() : end].strip()}`",
                }
                self.findings.append(Finding("name_not_arithmetic", about))
        place = scanner.advance(end)
        return self.sheet.column(place.text, place)
