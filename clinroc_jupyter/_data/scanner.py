"""Walking along an expression's text, in which a column's name may hold any sign."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._syntax.quoting import unescape
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter.errors import RocError

# One character for one, so that offsets stay those of what was typed.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN |= str.maketrans("−–×÷“”‘’「」≦≧⩽⩾﹤﹥。\u3000\xa0", '--*/""\'\'""≤≥≤≥<>.  ')

AND = re.compile(r"(?<![a-z_])and(?![a-z0-9_])|并且|而且|且|&&?", re.I)
OR = re.compile(r"(?<![a-z_])or(?![a-z0-9_])|或者|或|\|\|?", re.I)
COMPARISON = re.compile(r"[<>!=]=|<>|=[<>]|[<>=≤≥≠]")
NUMBER = re.compile(r"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?( ?%)?", re.I)
COMMA = re.compile(r"\s*,")
WORD = re.compile(r"(?:(?!且|或|并且|而且)[^\s()+*/^<>=!≤≥≠&|,;`\"'²³-])+")
# What may follow one side of a comparison.
_SIDE_ENDS = re.compile(rf"\s*(?:$|\)|{AND.pattern}|{OR.pattern}|{COMPARISON.pattern})", re.I)
_INSIDE_WORD = re.compile(r"(?<=\w)(?!且|或|并且|而且|[²³])\w|(?<=[0-9])\.[0-9]")
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|'[^']*'")
_SPACE = re.compile(r"\s*")
_SPARE = 8


def name_key(name: object) -> str:
    """As ``fold``, but ``x²`` is not ``x2``, and a space before a bracket is of no account."""
    return fold(str(name).replace("²", "^2").replace("³", "^3")).replace(" (", "(")


def all_of(conditions: Sequence[str]) -> str:
    """One condition that holds where each of these does."""
    if len(conditions) == 1:
        return conditions[0]
    either = (OR.search(condition.translate(_PLAIN)) for condition in conditions)
    return " and ".join(
        f"({c})" if loose else c for c, loose in zip(conditions, either, strict=True)
    )


class Scanner:
    """``at`` is always on the first character of what comes next."""

    def __init__(self, whole: Span) -> None:
        self.whole = whole
        self.text = whole.line.translate(_PLAIN)
        self.at = 0
        self.in_arguments = False  # elsewhere, a comma may be part of a label
        self.advance(0)

    @property
    def done(self) -> bool:
        return self.at == len(self.text)

    def ahead(self, end: int) -> Span:
        return replace(self.whole, start=self.at, end=end)

    def advance(self, end: int) -> Span:
        place, space = self.ahead(end), _SPACE.match(self.text, end)
        assert space is not None
        self.at = space.end()
        return place

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.at)

    def take(self, pattern: re.Pattern[str]) -> tuple[str, Span] | None:
        match = self.sees(pattern)
        return (match[0], self.advance(match.end())) if match else None

    def quoted(self) -> tuple[str, Span] | None:
        """The text between quotes, in which ``\\u0060`` stands for a character by its code."""
        if not self.text.startswith(("`", '"', "'"), self.at):
            return None
        taken = self.take(_QUOTED)
        if taken is None:
            raise self.ahead(self.at + 1).point(RocError("expression_unclosed_quote"))
        return unescape(taken[1].text[1:-1]), taken[1]

    def side_ends(self, at: int) -> bool:
        return bool(
            _SIDE_ENDS.match(self.text, at) or (self.in_arguments and COMMA.match(self.text, at))
        )

    def sides(self) -> Iterator[Span]:
        """Each stretch from here that could be one side of a comparison, the shortest first."""
        for end in range(self.at + 1, len(self.text) + 1):
            if not self.text[end - 1].isspace() and self.side_ends(end):
                yield self.ahead(end)

    def longest(self, start: int, most: int, known: Callable[[str], bool]) -> int:
        """Where the longest known name from ``start`` ends, or 0. It has ``most`` characters."""
        ends: Iterable[int] = range(min(len(self.text), start + most + _SPARE), start, -1)
        for end in ends:
            whole_words = not self.text[end - 1].isspace() and not _INSIDE_WORD.match(
                self.text, end
            )
            if whole_words and known(name_key(self.whole.line[start:end])):
                return end
        return 0

    def unexpected(self) -> RocError:
        if self.done:
            return self.ahead(self.at).point(RocError("expression_incomplete"))
        word = self.sees(WORD)
        place = self.ahead(word.end() if word else self.at + 1)
        return place.point(RocError("expression_unexpected", text=place.text))
