"""Cut-offs, for every curve or by name, and which of them were picked after seeing the data."""

import re
from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np

from clinroc_jupyter._cell.context import Choices, Context, offered_words, spelled
from clinroc_jupyter._cell.values import amounts, lists, names
from clinroc_jupyter._cell.vocabulary import NUMBER, TRUTHS
from clinroc_jupyter._syntax.quoting import plain, quote, spell
from clinroc_jupyter._syntax.spans import Span, shorten
from clinroc_jupyter.errors import RocError

_COMPARISON = re.compile(r"(?:\s|(?<=[\w)]))([<>]=?|[≥≤])([^,;]*)")
_MEASURES = ("sensitivity", "specificity")
_RULES = ("youden", "topleft", "f1", "sensitivity >= 0.90", "specificity >= 0.90")
_LONGEST_NAME = 200


def read(span: Span, context: Context) -> Any:
    if not lists.has_pairs(span):
        _refuse_comparison(span, context)
        return amounts.number_or_text(span)
    cutoffs = {}
    for name, value in lists.pairs(span, context.curves, "CRP = 5, PCT = sensitivity >= 0.9"):
        measure = name.value.lower()
        if measure in _MEASURES and name.value not in context.curves.all:
            raise span.point(RocError("rule_with_equals", rule=f"{measure} >= {value.text}"))
        slot = _slot(name.value, context) or name.value
        if slot in cutoffs:
            raise span.part(name.start, name.end).point(RocError("listed_twice_in_cell"))
        cutoffs[slot] = amounts.number_or_text(value)
    return cutoffs


def _refuse_comparison(span: Span, context: Context) -> None:
    """``CRP >= 5`` would state a direction, which only ``lower`` does."""
    sign = _COMPARISON.search(span.plain)
    left = span.part(0, sign.start()).text if sign else ""
    if not sign or not context.curves.matching(left) or left.lower() in _MEASURES:
        return
    name = context.curves.matching(left)[0]
    meant = f"{spell(name, ',;=')} = {shorten(span.part(*sign.span(2)).text)}"
    if sign[1][0] in "<≤":
        raise span.point(RocError("cutoff_below", meant=meant, name=names.write_curves([name])))
    raise span.point(RocError("cutoff_above", meant=meant))


def _slot(typed: str, context: Context) -> str | None:
    """A curve, or ``curve / class``, ``/ horizon`` or ``/ group`` however it was spaced."""
    if typed in context.curve_names:
        return typed
    for slash in reversed(list(re.finditer("/", plain(typed[:_LONGEST_NAME])))):
        curves = context.curves.matching(typed[: slash.start()].strip())
        if len(curves) == 1:
            return f"{curves[0]} / {typed[slash.end() :].strip()}"
    return None


def write(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(
            f"{spell(str(name), ',;=')} = {write(rule)}" for name, rule in value.items()
        )
    if isinstance(value, Number | np.bool_):
        return amounts.write_number(value)
    text = str(value)
    bare_equals = "=" in plain(text).replace(">=", "").replace("<=", "")
    return quote(text) if bare_equals or NUMBER.fullmatch(plain(text)) else spell(text)


def offer(typed: Span, context: Context) -> Choices:
    if lists.awaits_value(typed):
        return offered_words(*_RULES)
    curves = spelled(context.curves.all, "curve")
    choices = offered_words(*_RULES) | {f"{name} = ": "curve" for name in curves}
    if "/" in typed.plain and "by" in context.given and not context.screening:
        groups = names.offer_groups(typed, context)
        choices |= {f"{name} / {group} = ": "value" for name in curves for group in groups}
    return choices


def exploratory(span: Span, context: Context) -> bool | list[str]:
    """``true`` for every given cut-off, or the curves, as ``cutoff`` names them."""
    if amounts.is_truth(span):
        return amounts.truth(span)
    if span.plain.lower() == "all" and span.text not in context.curves.all:
        return True
    slots = []
    for token in lists.listed(span, context.curves):
        if (slot := _slot(token.value, context)) is None:
            raise amounts.expected(span.part(token.start, token.end), "exploratory")
        slots.append(slot)
    return slots


def write_exploratory(value: Any) -> str:
    return "true" if isinstance(value, bool | np.bool_) else names.write_list(value, TRUTHS)


def offer_exploratory(typed: Span, context: Context) -> Choices:
    return offered_words("true", "false") | spelled(context.curves.all, "curve")
