"""Option values that list names: labels, curves, grades, or a value for each curve."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

from clinroc_jupyter._cell.reading import (
    KEY,
    NAME,
    Move,
    Names,
    Stuck,
    Token,
    finish,
    mark,
    quoted,
    read,
)
from clinroc_jupyter._cell.values.amounts import LONGEST_VALUE
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_COMMA = re.compile("[,;]")
_EQUALS = re.compile("(?<![<>])=")
_CODE_END = re.compile("[:=,;]")
_QUOTED = re.compile(r"""(?:^|(?<=[,;]))\s*(?:`[^`]*`|"[^"]*"|'[^']*')""")
_KEY_END = re.compile("(?<![<>])=|;")
_NO_NAMES = Names(())


def _name(
    span: Span, start: int, names: Names, stops: re.Pattern[str], *, lenient: bool
) -> list[Token]:
    """The known names here. Failing that, if lenient, whatever is quoted or precedes a stop."""
    tokens = names.at(span, start, stops)
    if tokens and lenient:
        # Or else the rest of a known name, after its comma, would pass for an unknown one.
        return [token for token in tokens if token.end == tokens[-1].end]
    if not lenient or span.plain[start : start + 1] in ("", ",", ";"):
        return tokens
    token = quoted(span, start, stops)
    if token is None:
        stop = stops.search(span.plain, start + 1)
        text = span.text[start : stop.start() if stop else None].rstrip()
        token = Token(NAME, text, start, start + len(text))
        if "`" in text:
            return []
    return [token] if len(token.value) <= LONGEST_VALUE else []


class _Moves(Protocol):
    def __call__(self, state: str, position: int, *, lenient: bool) -> Iterator[Move]: ...


def _read(span: Span, moves: _Moves, example: str | Phrase) -> list[Token]:
    """A reading with known names alone, or else one whose other names ``roc()`` will judge."""
    tokens = read(span, partial(moves, lenient=False), "first")
    if isinstance(tokens, Stuck):
        tokens = read(span, partial(moves, lenient=True), "first")
    if isinstance(tokens, Stuck):
        rest = span.part(tokens.position)
        if rest.text:
            raise rest.point(RocError("unreadable_value", example=example))
        raise rest.point(RocError("incomplete_value", example=example))
    return tokens


def listed(span: Span, names: Names) -> list[Token]:
    """``a, b, c``."""

    def moves(state: str, position: int, *, lenient: bool) -> Iterator[Move]:
        if state == "first":
            yield from (
                (token, "after") for token in _name(span, position, names, _COMMA, lenient=lenient)
            )
        else:
            yield from mark(span, position, ",;", "first")
            yield from finish(span, position)

    return _read(span, moves, "A, B")


def has_pairs(span: Span) -> bool:
    """Whether the value is ``name = value``; the = of ``sensitivity >= 0.9`` does not count."""
    return _EQUALS.search(_QUOTED.sub("", span.plain)) is not None


def pairs(
    span: Span,
    names: Names,
    example: str | Phrase,
    separators: str = ",;",
    *,
    optional: bool = False,
) -> list[tuple[Token, Span]]:
    """``a = 1, b = 2``: each name with its value, which is empty if ``optional`` and left out."""
    stops = re.compile(f"[{separators}]")
    name_ends = re.compile(f"[={separators}]") if optional else _EQUALS

    def moves(state: str, position: int, *, lenient: bool) -> Iterator[Move]:
        if state == "first":
            for token in _name(span, position, names, name_ends, lenient=lenient):
                yield token._replace(kind=KEY), "="
        elif state == "value":
            for token in _name(span, position, _NO_NAMES, stops, lenient=True):
                if quoted(span, position, stops) or not _EQUALS.search(token.value):
                    yield token._replace(kind="value"), "after"
        elif state == "=":
            yield from mark(span, position, "=", "value")
        if state == "after" or (state == "=" and optional):
            yield from mark(span, position, separators, "first")
            yield from finish(span, position)

    return [
        (name, span.part(value[0].start, value[0].end) if value else span.part(name.end, name.end))
        for name, value in _grouped(span, _read(span, moves, example))
    ]


def entries(
    span: Span,
    keys: Names,
    items_of: Callable[[str], Names],
    example: str | Phrase,
    separators: str = ",",
) -> list[tuple[Token, list[Token]]]:
    """``a = x, y; b; c = z``: each key with its items. A state carries the key that it is under."""
    stops = re.compile(f"[{separators};]")

    def moves(state: str, position: int, *, lenient: bool) -> Iterator[Move]:
        step, _, key = state.partition(" ")
        if step == "first":
            for token in _name(span, position, keys, _KEY_END, lenient=lenient):
                yield token._replace(kind=KEY), f"= {token.value}"
        elif step == "item":
            for token in _name(span, position, items_of(key), stops, lenient=lenient):
                yield token, f"after {key}"
        else:
            yield from mark(span, position, "=" if step == "=" else separators, f"item {key}")
            yield from mark(span, position, ";", "first")
            yield from finish(span, position)

    return _grouped(span, _read(span, moves, example))


def codes(
    span: Span, columns: Names, codes_of: Callable[[str], Names], form: str
) -> dict[str, dict[str, str]]:
    """``a = 1: x, 2: y; b = 0: z``, or with the = and the colons the other way round."""

    def moves(state: str, position: int, *, lenient: bool) -> Iterator[Move]:
        step, _, column = state.partition(" ")
        if step == "first":
            for token in _name(span, position, columns, _CODE_END, lenient=lenient):
                yield token._replace(kind=KEY), f"before-code {token.value}"
        elif step.startswith("before-"):
            yield from mark(span, position, "=:", state.removeprefix("before-"))
        elif step == "code":
            for token in _name(span, position, codes_of(column), _CODE_END, lenient=lenient):
                yield token, f"before-text {column}"
        elif step == "text":
            for token in _name(span, position, _NO_NAMES, _COMMA, lenient=True):
                yield token, f"after {column}"
        else:
            yield from mark(span, position, ",", f"code {column}")
            yield from mark(span, position, ";", "first")
            yield from finish(span, position)

    by_column = {}
    for column, items in _grouped(span, _read(span, moves, Phrase(f"cell.form.{form}"))):
        _refuse_repeats(span, items[::2])
        texts = [item.value for item in items]
        by_column[column.value] = dict(zip(texts[::2], texts[1::2], strict=True))
    return by_column


def _grouped(span: Span, tokens: list[Token]) -> list[tuple[Token, list[Token]]]:
    """Each key, with the tokens between it and the next."""
    groups: list[tuple[Token, list[Token]]] = []
    for token in tokens:
        if token.kind == KEY:
            groups.append((token, []))
        else:
            groups[-1][1].append(token)
    _refuse_repeats(span, [key for key, _ in groups])
    return groups


def open_key(typed: Span) -> Span | None:
    """The key whose items are being typed at the end of ``a = x; b = y``, if its = is there."""
    entry = typed.part(typed.plain.rfind(";") + 1)
    equals = entry.plain.find("=", 1)
    return None if equals < 0 else entry.part(0, equals)


def awaits_value(typed: Span) -> bool:
    """Whether what is being typed at the end of ``a = 1, b = 2`` is a value."""
    return typed.plain.rfind("=") > max(typed.plain.rfind(","), typed.plain.rfind(";"))


def _refuse_repeats(span: Span, tokens: list[Token]) -> None:
    seen = set()
    for token in tokens:
        if token.value in seen:
            raise span.part(token.start, token.end).point(RocError("listed_twice_in_cell"))
        seen.add(token.value)
