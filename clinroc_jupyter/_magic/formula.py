"""The grammar of a formula: ``outcome ~ marker, logistic(a + b) as Name``."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from clinroc_jupyter._cell.reading import NAME, Move, Stuck, Token, finish, mark, quoted, read
from clinroc_jupyter._cell.scope import Scope
from clinroc_jupyter._cell.vocabulary import GATHERED, RULES, VARIABLE
from clinroc_jupyter._magic.mistakes import explain
from clinroc_jupyter._models.model import BUILT_IN
from clinroc_jupyter._syntax.quoting import QUOTES, RESERVED
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._syntax.terms import OPENING, Use, call_of

_STOPS = re.compile(r"[,+)~]|\sas(?:\s|$)")
_COMMA = re.compile(",")
_VARIABLE = re.compile(rf"(@?)({VARIABLE})")
_CALL = re.compile(rf"(@?)({VARIABLE})\s*\(")
_FITTED = re.compile(rf"(?i:fitted)\s*\(\s*@?({VARIABLE})\s*([()])")
_CLOSE = re.compile(r"\)")
_PART = re.compile(r"(?:\([^()`]*\)|[^,+()`])+")
_CONSTANT = 40  # characters, for the "+ 1" in log(x + 1)
_NAMED_ALONE = ("column", "function", "variable", "star")
_AS = re.compile(r"(?<=[\s)`\"'])as\s")
_TITLE = re.compile(r"(?:\([^()`]*\)|[^,`])+")


@dataclass(frozen=True)
class FormulaTerm:
    """A name in a formula, or a call with its ``predictors``.

    ``kind`` is column, function, variable or star; for a model, built-in, estimator or fitted;
    gathered, for one score of several columns; or combination, whose parts are of the kinds
    column and curve.
    """

    kind: str
    name: str
    place: Span
    predictors: tuple["FormulaTerm", ...] = ()
    title: str | None = None


def parse(line: Span, scope: Scope) -> tuple[FormulaTerm, list[FormulaTerm]]:
    """The outcome and the curves of a formula."""
    tokens = read(line, _Grammar(line, scope).moves, "outcome")
    if isinstance(tokens, Stuck):
        raise explain(line, tokens, scope)
    outcome, *curves = _terms(line, tokens)
    return outcome, curves


def curves_if_complete(line: Span, scope: Scope) -> list[FormulaTerm]:
    """The curves of a formula that may still be being typed."""
    tokens = read(line, _Grammar(line, scope).moves, "outcome")
    return [] if isinstance(tokens, Stuck) else _terms(line, tokens)[1:]


def _terms(line: Span, tokens: list[Token]) -> list[FormulaTerm]:
    terms: list[FormulaTerm] = []
    opened: list[tuple[Token, int]] = []
    for token in tokens:
        if token.kind == "title":
            terms[-1] = replace(terms[-1], title=token.value)
        elif token.kind == "close":
            model, first = opened.pop()
            place = line.part(model.start, token.end)
            terms[first:] = [FormulaTerm(model.kind, model.value, place, tuple(terms[first:]))]
        elif line.plain[token.end - 1] == "(" and token.kind != NAME:
            opened.append((token, len(terms)))
        else:
            kind = "column" if token.kind == NAME else token.kind
            terms.append(FormulaTerm(kind, token.value, line.part(token.start, token.end)))
    return terms


def display_name(term: FormulaTerm) -> str:
    if (term.kind, term.name) == ("gathered", "risks"):
        return term.title or "Risk"
    return term.title or (term.name if term.kind in _NAMED_ALONE else _as_typed(term))


def _as_typed(model: FormulaTerm) -> str:
    """A model's display name when it is given none: what was typed, without quotes."""
    whole = model.place
    pieces, start = [], 0
    for term in model.predictors:
        in_quotes = (
            term.kind in ("column", "curve")
            and term.place.text != term.name
            and quoted(term.place, 0)
        )
        if in_quotes or (term.kind == "function" and set(term.place.plain) & set(QUOTES)):
            offset = term.place.start - whole.start
            pieces += [whole.text[start:offset], term.name]
            start = offset + len(term.place.text)
    return "".join(pieces) + whole.text[start:]


class _Grammar:
    def __init__(self, line: Span, scope: Scope) -> None:
        self.line = line
        self.scope = scope

    def moves(self, state: str, position: int) -> Iterator[Move]:
        line = self.line
        if state == "outcome":
            yield from self._operand(position, "tilde")
        elif state == "tilde":
            yield from mark(line, position, "~", "curve")
        elif state == "curve":
            yield from self._operand(position, "after curve")
            yield from self._function(position, "marker", "after curve")
            yield from self._model(position)
        elif state in ("predictor", "fitted predictor"):
            yield from self._operand(position, f"after {state}")
            if state == "predictor":
                yield from self._function(position, "predictor", "after predictor")
        elif state == "after fitted predictor":
            yield from mark(line, position, "+", "fitted predictor")
            yield from mark(line, position, ")", "after fitted")
        elif state in ("after predictor", "after fitted"):
            if state == "after predictor":
                yield from mark(line, position, "+", "predictor")
            if line.plain.startswith(")", position):
                yield Token("close", "", position, position + 1), "after curve"
        elif state == "part":
            yield from self._part(position)
        elif state == "after part":
            yield from mark(line, position, "+", "part")
            if line.plain.startswith(")", position):
                yield Token("close", "", position, position + 1), "after curve"
        elif state == "title":
            yield from self._title(position)
        else:
            if state == "after curve" and (word := _AS.match(line.plain, position)):
                yield Token("mark", "as", position, word.end()), "title"
            yield from mark(line, position, ",", "curve")
            yield from finish(line, position)

    def _operand(self, position: int, then: str) -> Iterator[Move]:
        line = self.line
        word = _VARIABLE.match(line.plain, position)
        if word and (word[1] or self.scope.data is None):
            yield Token("variable", word[2], position, word.end()), then
        elif RESERVED.match(line.plain, position):
            if line.plain[position] == "*" and then != "tilde":
                yield Token("star", "*", position, position + 1), then
        elif self.scope.data is not None:
            for token in self.scope.columns.at(line, position, _STOPS):
                yield token, then
        elif (name := quoted(line, position, _STOPS)) and re.fullmatch(VARIABLE, name.value):
            yield name._replace(kind="variable"), then

    def _function(self, position: int, use: Use, then: str) -> Iterator[Move]:
        """``log(CRP)`` or ``spline(age, 4)``, unless a real column reads the same."""
        for token in self._calls(position, use):
            if not self._is_column(position, token.end):
                yield token, then

    def _calls(self, position: int, use: Use) -> Iterator[Token]:
        line, columns = self.line, self.scope.columns
        if token := quoted(line, position, _STOPS):
            if self.scope.data is not None and call_of(token.value, use):
                yield token._replace(kind="function")
        elif OPENING.match(line.plain, position):
            for close in _CLOSE.finditer(
                line.plain, position, position + 2 * columns.longest + _CONSTANT
            ):
                call = call_of(line.text[position : close.end()], use, columns.named)
                # Without quotes, only a column's name says where the call ends.
                if call and call.known:
                    yield Token("function", str(call), position, close.end())

    def _is_column(self, start: int, end: int) -> bool:
        """Whether a column's name begins here and reaches at least to ``end``."""
        return any(real.end >= end for real in self.scope.columns.at(self.line, start, _STOPS))

    def _part(self, position: int) -> Iterator[Move]:
        """A column; or else the name of a curve, which may be given further on in the cell."""
        line = self.line
        if columns := self.scope.columns.at(line, position, _STOPS):
            yield from ((token, "after part") for token in columns)
        elif token := quoted(line, position, _STOPS):
            yield token._replace(kind="curve"), "after part"
        elif bare := _PART.match(line.plain, position):
            text = line.text[position : bare.end()].rstrip()
            yield Token("curve", text, position, position + len(text)), "after part"

    def _model(self, position: int) -> Iterator[Move]:
        if fitted := _FITTED.match(self.line.plain, position):
            then = "fitted predictor" if fitted[2] == "(" else "after curve"
            yield Token("fitted", fitted[1], position, fitted.end()), then
        elif call := _CALL.match(self.line.plain, position):
            name, end = call[2].lower(), call.end()
            known = name in (*BUILT_IN, *RULES, *GATHERED)
            if call[1] or not known or self._is_column(position, end):
                if call[1] or (self.scope.data is None and call[2] in self.scope.namespace):
                    yield Token("estimator", call[2], position, end), "predictor"
            elif name in RULES:
                yield Token("combination", RULES[name], position, end), "part"
            else:
                kind = "gathered" if name in GATHERED else "built-in"
                yield Token(kind, name, position, end), "predictor"

    def _title(self, position: int) -> Iterator[Move]:
        if token := quoted(self.line, position, _COMMA):
            yield token._replace(kind="title"), "after title"
        elif bare := _TITLE.match(self.line.plain, position):
            text = self.line.text[position : bare.end()].rstrip()
            yield Token("title", text, position, bare.end()), "after title"
