"""Reading a line whose words may hold its own punctuation, by matching the names that exist.

A grammar is a function from a state and a position to the moves possible there. Each pair is
visited once and keeps at most two ways of reaching it, so the time is linear in the line's length
however many readings there are.
"""

import heapq
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._syntax.quoting import QUOTES, quote, unescape
from clinroc_jupyter._syntax.spans import Span, shorten
from clinroc_jupyter.errors import RocError

END = "end"
NAME = "name"
KEY = "key"  # a name with others listed under it

_NOWHERE = re.compile("(?!)")


class Token(NamedTuple):
    kind: str
    value: str
    start: int
    end: int


Move = tuple[Token, str]
Grammar = Callable[[str, int], Iterable[Move]]


class _Path(NamedTuple):
    last: Token
    before: "_Path | None"


@dataclass(frozen=True)
class Stuck:
    """The furthest that any reading got, and the tokens that led there."""

    state: str
    position: int
    tokens: list[Token]


class Names:
    """The columns, labels or curves that a piece of text may be."""

    def __init__(self, names: Iterable[object]) -> None:
        self.all = dict.fromkeys(map(str, names))
        self._folded: dict[str, list[str]] = {}
        for name in self.all:
            self._folded.setdefault(fold(name), []).append(name)
        self._sorted = sorted(self._folded)
        # Normalising a long run of combining marks takes quadratic time.
        self.longest = 4 * max(map(len, self._sorted), default=0) + 100

    def matching(self, text: str) -> list[str]:
        """The name that is exactly this, or else those equal to it but for case and width."""
        if text in self.all:
            return [text]
        return self._folded.get(fold(text), []) if len(text) <= self.longest else []

    def at(self, span: Span, start: int, stops: re.Pattern[str]) -> list[Token]:
        """Every name that begins here and ends before one of ``stops`` or the end of the span."""
        if token := quoted(span, start, stops):
            names = self.matching(token.value)
            if names or span.text[start] == "`":
                return [token._replace(value=name) for name in names]
        tokens = []
        end = start
        while end < len(span.text):
            stop = stops.search(span.plain, end + 1)
            end = stop.start() if stop else len(span.text)
            text = span.text[start:end].rstrip()
            if "`" in text or not (text in self.all or self._begins(text)):
                break
            tokens += [Token(NAME, name, start, start + len(text)) for name in self.matching(text)]
        return list(dict.fromkeys(tokens))

    def whole(self, span: Span) -> list[str]:
        """The names that the whole span may be, quoted or not."""
        return [token.value for token in self.at(span, 0, _NOWHERE)]

    def named(self, text: str) -> str | None:
        """The one name that this text is, quoted or not."""
        names = self.whole(Span.of(0, text)) if text else []
        return names[0] if len(names) == 1 else None

    def _begins(self, text: str) -> bool:
        if len(text) > self.longest:
            return False
        key = fold(text)
        index = bisect_left(self._sorted, key)
        return index < len(self._sorted) and self._sorted[index].startswith(key)


def quoted(span: Span, start: int, stops: re.Pattern[str] | None = None) -> Token | None:
    """The quoted text that begins here, if one of ``stops`` or the end of the span follows it."""
    mark = span.plain[start : start + 1]
    close = span.plain.find(mark, start + 1) if mark and mark in QUOTES else -1
    if close < 0:
        return None
    after = span.skip(close + 1)
    # A stop may begin with the space before it, as " as " does.
    stopped = stops and (stops.match(span.plain, after) or stops.match(span.plain, after - 1))
    if after < len(span.text) and not stopped:
        return None
    return Token(NAME, unescape(span.text[start + 1 : close]), start, close + 1)


def mark(span: Span, position: int, marks: str, state: str) -> Iterator[Move]:
    """The move over one of these punctuation marks, if it is here."""
    character = span.plain[position : position + 1]
    if character and character in marks:
        yield Token("mark", character, position, position + 1), state


def finish(span: Span, position: int) -> Iterator[Move]:
    """The last move, if the span ends here."""
    if position == len(span.text):
        yield Token("mark", "", position, position + 1), END


def read(span: Span, grammar: Grammar, first: str) -> list[Token] | Stuck:
    """The one reading of the span, without its punctuation. Two readings are an error."""
    paths: dict[tuple[int, str], list[_Path | None]] = {(0, first): [None]}
    waiting = [(0, first)]
    while waiting:
        position, state = node = heapq.heappop(waiting)
        arrivals = paths.pop(node)
        if state == END:
            one, *other = map(_tokens, arrivals)
            if other:
                raise _two_readings(span, one, other[0])
            return one
        for token, following in grammar(state, position):
            target = (token.end if following == END else span.skip(token.end), following)
            if target not in paths:
                heapq.heappush(waiting, target)
            ways = paths.setdefault(target, [])
            ways += [_Path(token, path) for path in arrivals[: 2 - len(ways)]]
    return Stuck(state, position, _tokens(arrivals[0]))


def _tokens(path: _Path | None) -> list[Token]:
    tokens = []
    while path is not None:
        token, path = path
        if token.kind != "mark":
            tokens.append(token)
    return tokens[::-1]


def _two_readings(span: Span, one: list[Token], other: list[Token]) -> RocError:
    differing = set(one) ^ set(other)
    start, end = min(t.start for t in differing), max(t.end for t in differing)
    first, second = (_with_quotes(span, tokens, start, end) for tokens in (one, other))
    return span.part(start, end).point(RocError("two_readings", first=first, second=second))


def _with_quotes(span: Span, tokens: list[Token], start: int, end: int) -> str:
    pieces = []
    for token in tokens:
        if token.kind in (NAME, KEY) and start <= token.start < end:
            pieces += [span.text[start : token.start], quote(token.value)]
            start = token.end
    return shorten("".join(pieces) + span.text[start:end], 200)
