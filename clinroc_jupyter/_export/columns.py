"""Fitting a table's columns to a page without breaking a number. Lengths are in ems."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from clinroc_jupyter._report.document import Cell, Table
from clinroc_jupyter._syntax.widths import WORD, Measure

INDENT = "\u3000"  # as wide as a level is set in
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LONGEST_NUMBER = 14.0  # a longer text with a digit in it is a phrase
_NAME = 9.0  # names wrap beyond this when room is short
_HEADING = 4.5


def legal(text: str) -> str:
    """``text`` with a space for each character that XML, and so Word and Excel, forbids."""
    return _CONTROL.sub(" ", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return re.sub("[\t\n\u2028\u2029]", " ", legal(text))


def run_on(sentences: Sequence[str]) -> str:
    """Sentences as one paragraph. A full-width stop or colon brings its own space.

    An equation has no stop, and gets one so that it does not run into the next note.
    """
    stop = "。" if any(s.endswith("。") for s in sentences) else "."
    ended = (s + stop if " = " in s and s[-1] not in ".。" else s for s in sentences if s)
    return "".join(s if s[-1] in "。：？；" else s + " " for s in ended).rstrip(" ")


@dataclass(frozen=True)
class ColumnGroup:
    """Columns that are printed together. ``stacked`` puts each detail under its text."""

    columns: tuple[int, ...]
    widths: tuple[float, ...]
    stacked: bool

    def lines(self, cell: Cell) -> list[str]:
        texts = (cell.text, cell.detail) if self.stacked and cell.detail else (str(cell),)
        return [one_line(text) for text in texts]

    def over(self, table: Table) -> list[tuple[str, int]]:
        """The row above the headings: each text, or none, and how many columns it covers."""
        spans = {column: span for span in table.spans for column in span.columns}
        runs = groupby(self.columns, spans.get)
        return [(span.text if span else "", len(list(run))) for span, run in runs]


@dataclass(frozen=True)
class _Need:
    """The widths at which no number wraps, only a long text does, and nothing does."""

    least: float
    easy: float
    full: float


def fit(table: Table, measure: Measure, room: float, gap: float) -> list[ColumnGroup]:
    """The table in one part if it can be, or else in several that each repeat the row names.

    Details stay beside their texts only if nothing then has to wrap. Every column takes ``gap``
    on top of its width.
    """
    everything = tuple(range(len(table.header)))
    stubs = everything[: table.stubs]
    needs = [_needs(table, column, measure, stacked=False) for column in everything]
    if sum(need.full + gap for need in needs) <= room:
        return [ColumnGroup(everything, tuple(need.full for need in needs), stacked=False)]
    needs = [_needs(table, column, measure, stacked=True) for column in everything]
    spare = room - sum(needs[column].least + gap for column in stubs)
    taken = {column: needs[column].least + gap for column in everything[table.stubs :]}
    groups = _pack(taken, spare)
    # The narrowest parts that are no more numerous: a last part of one column looks lost.
    while len(groups) > 1 and spare > 0 and len(even := _pack(taken, spare - 1)) == len(groups):
        groups, spare = even, spare - 1
    steps = [(need.least, need.easy, need.full) for need in needs]
    return [
        ColumnGroup(
            stubs + group, _share([steps[c] for c in stubs + group], room, gap), stacked=True
        )
        for group in groups
    ]


def _pack(taken: dict[int, float], room: float) -> list[tuple[int, ...]]:
    groups: list[tuple[int, ...]] = [()]
    for column, width in taken.items():
        if groups[-1] and sum(taken[other] for other in groups[-1]) + width > room:
            groups.append(())
        groups[-1] += (column,)
    return groups


def _needs(table: Table, column: int, measure: Measure, *, stacked: bool) -> _Need:
    part = ColumnGroup((), (), stacked)
    cells = [row[column] for row in table.rows]
    texts = {INDENT + line if cell.indent else line for cell in cells for line in part.lines(cell)}
    headings = part.lines(table.header[column])

    def narrowest(text: str, comfortable: float) -> float:
        longest = max((measure(word.strip()) for word in WORD.findall(text)), default=0)
        return max(min(measure(text), comfortable), min(longest, _LONGEST_NUMBER))

    def unbroken(text: str) -> float:
        numeric = column >= table.stubs and re.search(r"\d", text)
        if numeric and (measure(text) <= _LONGEST_NUMBER or " " not in text):
            return min(measure(text), 2 * _LONGEST_NUMBER)
        return narrowest(text, _NAME)

    least = max(1.0, *(narrowest(text, _HEADING) for text in headings), *map(unbroken, texts))
    full = max(least, *map(measure, [*headings, *texts]))
    return _Need(least, max(least, min(full, 1.2 * _NAME)), full)


def _share(steps: Sequence[tuple[float, ...]], room: float, gap: float) -> tuple[float, ...]:
    """Give each column its first width, then what is left towards each further one in turn."""
    room -= gap * len(steps)
    first, *further = zip(*steps, strict=True)
    widths = [width * min(1, room / sum(first)) for width in first]
    for wanted in further:
        wishes = [most - width for most, width in zip(wanted, widths, strict=True)]
        granted = min(1, max(room - sum(widths), 0) / sum(wishes)) if sum(wishes) > 0 else 0
        widths = [width + granted * wish for width, wish in zip(widths, wishes, strict=True)]
    return tuple(widths)


def spanned_header(table: Table) -> tuple[Cell, ...]:
    """For a format with one row of headings: each after the text that spans it."""
    spans = {column: span.text for span in table.spans for column in span.columns}
    return tuple(
        replace(cell, text=f"{spans[column]}: {cell.text}") if column in spans else cell
        for column, cell in enumerate(table.header)
    )
