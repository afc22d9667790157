"""The columns of the baseline table, and the edges of zones."""

from collections.abc import Mapping
from typing import Any

from clinroc_jupyter._cell.context import Choices, Context, offered_columns, offered_words, spelled
from clinroc_jupyter._cell.reading import Names, Token
from clinroc_jupyter._cell.values import amounts, cutoffs, factors, lists, names
from clinroc_jupyter._study.zone_edges import QUANTILES
from clinroc_jupyter._syntax.quoting import spell
from clinroc_jupyter._syntax.spans import Span
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_SUMMARIES = {"均数": "mean", "均值": "mean", "中位数": "median", "例数": "count"}


def describe(span: Span, context: Context) -> Any:
    """``age, sex``, ``*``, or with a summary for some: ``age = mean, sex``."""
    names.need_table(span, context, "describe")
    if span.plain == "*":
        return "*"
    if not lists.has_pairs(span):
        return names.columns(span, context)
    form = Phrase("cell.form.describe")
    summaries: dict[str, str | None] = {}
    for token, value in lists.pairs(span, context.scope.columns, form, optional=True):
        word = amounts.word(value)
        summaries[names.known_column(span, token, context)] = _SUMMARIES.get(word, word) or None
    return summaries


def write_describe(value: Any) -> str:
    if not isinstance(value, Mapping):
        return "*" if isinstance(value, str) and value == "*" else names.write_columns(value)
    entries = ((spell(str(column), ",;="), summary) for column, summary in value.items())
    return "; ".join(f"{name} = {summary}" if summary else name for name, summary in entries)


def offer_describe(typed: Span, context: Context) -> Choices:
    if lists.awaits_value(typed):
        return offered_words("mean", "median", "count")
    return offered_columns(context.scope) | offered_words("*")


def relate(span: Span, context: Context) -> list[str]:
    """Columns, or cuts such as ``stage <= II``, which ``roc()`` reads."""
    names.need_table(span, context, "relate")
    if not set(span.plain).isdisjoint("<>≤≥"):
        return list(factors.read(span, context))
    return names.columns(span, context)


def zones(span: Span, context: Context) -> Any:
    """``0.3, 0.7``, ``tertiles``, ``100, 160 points``, or ``CRP = 5, 10; PCT = 0.5``."""

    def edges(tokens: list[Token]) -> list[float | str]:
        return [amounts.number_or_text(span.part(token.start, token.end)) for token in tokens]

    if not lists.has_pairs(span):
        return edges(lists.listed(span, Names(())))
    form, by_curve = "CRP = 5, 10; PCT = 0.5", {}
    for curve, tokens in lists.entries(span, context.curves, lambda _: Names(()), form):
        if not tokens:
            place = span.part(curve.start, curve.end)
            raise place.point(RocError("entry_without_value", name=curve.value))
        by_curve[curve.value] = edges(tokens)
    return by_curve


def write_zones(value: Any) -> str:
    if not isinstance(value, Mapping):
        return ", ".join(map(cutoffs.write, amounts.items(value)))
    return "; ".join(f"{spell(str(name), ',;=')} = {write_zones(v)}" for name, v in value.items())


def offer_zones(typed: Span, context: Context) -> Choices:
    quantiles = offered_words(*QUANTILES)
    if lists.open_key(typed):
        return quantiles if lists.awaits_value(typed) else {}
    return quantiles | {f"{name} = ": "curve" for name in spelled(context.curves.all, "curve")}
