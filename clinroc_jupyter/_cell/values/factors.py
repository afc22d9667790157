"""The factors of ``subgroups``: columns and conditions, with commas between them."""

import re
from typing import Any

from clinroc_jupyter._cell.context import Context
from clinroc_jupyter._cell.reading import Names, quoted
from clinroc_jupyter._cell.values import amounts, names
from clinroc_jupyter._syntax.quoting import QUOTES, plain, spell
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter.errors import RocError

_COMMA = re.compile("[,;]")
_QUOTED = "|".join(rf"{mark}(?:\\.|[^{mark}\\])*{mark}" for mark in QUOTES)


def read(span: Span, context: Context) -> Any:
    """``sex, BMI >= 30``, whose conditions ``roc()`` reads; or a variable."""
    columns = context.scope.columns
    if names.variable_in(span) and not columns.matching(span.text):
        return names.covariates(span, context)
    if context.scope.data is None and span.text.isidentifier():
        return names.covariates(span, context)
    names.need_table(span, context, "subgroups")
    return [_factor(piece, columns) for piece in _pieces(span, columns)]


def _pieces(span: Span, columns: Names) -> list[Span]:
    """A comma in quotes, in brackets or in a column's name parts nothing."""
    awkward = (plain(name) for name in columns.all if set(plain(name)) & set(",;()" + QUOTES))
    skipped = [re.escape(name) for name in sorted(awkward, key=len, reverse=True) if len(name) > 1]
    depth, ends = 0, []
    for mark in re.finditer("|".join([_QUOTED, *skipped, "([,;()])"]), span.plain, re.I):
        depth += (mark[1] == "(") - (mark[1] == ")")
        if mark[1] in (",", ";") and depth <= 0:
            ends.append(mark.start())
    bounds = zip([-1, *ends], [*ends, len(span.text)], strict=True)
    return [span.part(before + 1, end) for before, end in bounds]


def _factor(piece: Span, columns: Names) -> str:
    if not piece.text:
        raise piece.point(RocError("incomplete_value", example="sex, BMI >= 30"))
    token = quoted(piece, 0, _COMMA)
    whole = token and token.end == len(piece.text) and piece.text not in columns.all
    return token.value if token and whole else piece.text


def write(value: Any) -> str:
    return ", ".join(spell(str(factor), ",;") for factor in amounts.items(value))
