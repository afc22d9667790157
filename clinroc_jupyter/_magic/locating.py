"""The place in a cell of a mistake that a lower layer reports."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from clinroc_jupyter._syntax.quoting import plain
from clinroc_jupyter._syntax.spans import Span, is_placed
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

Options = Mapping[str, Sequence[Span]]


@contextmanager
def pointing(options: Options, names: Mapping[str, Span]) -> Iterator[None]:
    """Point at the option that a mistake in the block is about, or else at what it quotes.

    ``options`` has each option's lines by its key, and ``names`` each column and curve.
    """
    try:
        yield
    except RocError as error:
        if not is_placed(error) and (place := _place(error, options, names)):
            place.point(error)
        raise


def _place(error: RocError, options: Options, names: Mapping[str, Span]) -> Span | None:
    values = dict(error.values)
    lines = options.get(str(values.pop("option", "")), ())
    if "expression" in values and lines:
        return _in_expression(lines, str(values["expression"]), values["start"], values["end"])
    texts = list(_texts(values))
    if lines:
        # The outcome's or a curve's name is more often the setting of a mistake than the mistake.
        texts.sort(key=lambda text: text in names)
        parts = (_within(span, text) for text in texts for span in lines)
        return next(filter(None, parts), lines[0])
    spans = [span for option_spans in options.values() for span in option_spans]
    parts = (_within(span, text) for text in texts if text not in names for span in spans)
    named = (names[text] for text in _texts(values, lists=True) if text in names)
    return next(filter(None, parts), None) or next(named, None)


def _in_expression(lines: Sequence[Span], expression: str, start: Any, end: Any) -> Span:
    """An expression is a whole value, or follows the = of a definition."""
    pattern = re.compile(rf"(?:^|=\s*)({re.escape(plain(expression))})\s*(?:;|$)")
    for span in lines:
        if match := pattern.search(span.plain):
            return span.part(match.start(1) + start, match.start(1) + end)
    return lines[0]


def _texts(values: Mapping[str, object], *, lists: bool = False) -> Iterator[str]:
    """The texts that a message quotes. A list of them is more often the choice than the fault."""
    for value in values.values():
        for item in value if lists and isinstance(value, list | tuple) else [value]:
            if isinstance(item, Phrase):
                yield from _texts(item.values, lists=lists)
            elif isinstance(item, str) and item:
                yield item


def _within(span: Span, text: str) -> Span | None:
    match = re.search(rf"(?<![\w.]){re.escape(text)}(?![\w.])", span.text)
    return span.part(*match.span()) if match else None
