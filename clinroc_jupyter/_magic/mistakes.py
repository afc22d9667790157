"""Why a formula could not be read, and what to type instead."""

import re
from itertools import count, islice

from clinroc_jupyter._cell.reading import NAME, Stuck, quoted
from clinroc_jupyter._cell.scope import Scope
from clinroc_jupyter._cell.vocabulary import GATHERED, NUMBER, RULES, VARIABLE, spell_column
from clinroc_jupyter._columns.names import nearest
from clinroc_jupyter._models.model import BUILT_IN
from clinroc_jupyter._syntax.quoting import QUOTES, quote, spell
from clinroc_jupyter._syntax.spans import Span, is_placed, shorten
from clinroc_jupyter._syntax.terms import COMPUTED, FUNCTIONS, call_of
from clinroc_jupyter._text.words import Phrase
from clinroc_jupyter.errors import RocError

_PUNCTUATION = re.compile(r"[(),+~]|\sas\s")
_STOPS = re.compile(r"[,+)~]|\sas(?:\s|$)")
_CALL = re.compile(rf"({VARIABLE})\s*\((.*)\)")
_SIGN = re.compile(r"[/*]|\s[-+]\s")
_CATEGORICAL = ("factor", "c")
_FROM_R = ("scale", "i", *_CATEGORICAL)
_EXPECTS_NAME = ("outcome", "curve", "predictor", "fitted predictor")


def explain(line: Span, stuck: Stuck, scope: Scope) -> RocError:
    """The error for a formula that could be read no further than ``stuck``."""
    here = line.part(stuck.position, stuck.position + 1)
    if stuck.state.endswith("part"):
        return here.point(RocError("unreadable_combination"))
    if stuck.state in _EXPECTS_NAME:
        return _unknown_name(line, stuck.position, stuck.state, scope)
    if stuck.state == "title" or line.plain[stuck.position :] == "as":
        return line.part(stuck.position).point(RocError("missing_display_name"))
    in_model = "predictor" in stuck.state or stuck.state == "after fitted"
    last = stuck.tokens[-1]
    if in_model and here.plain == ",":
        return here.point(RocError("comma_in_model"))
    if in_model and (not here.text or line.plain.startswith("as ", stuck.position)):
        return here.point(RocError("open_bracket_in_formula"))
    if here.plain == "+" and stuck.state == "after curve" and _is_sum(line, stuck, scope):
        return _sum(line, stuck)
    if stuck.state == "tilde" and here.plain in (",", "+"):
        return here.point(RocError("markers_before_tilde"))
    if here.plain == "~":
        return here.point(RocError("second_tilde"))
    if here.plain == "#":
        return line.part(stuck.position).point(RocError("comment_in_formula"))
    if last.kind in (NAME, "variable") and not quoted(line, last.start, _STOPS):
        state = {"tilde": "outcome", "after curve": "curve"}.get(stuck.state, "predictor")
        if here.plain != ")":
            return _unknown_name(line, last.start, state, scope)
    return line.part(stuck.position).point(RocError("unexpected_in_formula"))


def _is_sum(line: Span, stuck: Stuck, scope: Scope) -> bool:
    """Whether another name follows the +; if not, the + is part of a mistyped one like CD4+."""
    following = line.skip(stuck.position + 1)
    if scope.data is None or line.plain.startswith("@", following):
        return True
    spaced = line.plain[stuck.position - 1].isspace() and following > stuck.position + 1
    return spaced or bool(scope.columns.at(line, following, _STOPS))


def _sum(line: Span, stuck: Stuck) -> RocError:
    last = stuck.tokens[-1]
    if last.kind not in (NAME, "variable"):
        plus = line.part(stuck.position, stuck.position + 1)
        return plus.point(RocError("plus_between_curves"))
    whole = line.part(last.start, _name_end(line, stuck.position, "curve"))
    rest = line.part(stuck.position + 1, whole.start - line.start + len(whole.text))
    others = re.split(r"\s[+＋]\s" if " + " in rest.plain else r"(?<=\w)[+＋](?=\w)", rest.text)
    names = [line.text[last.start : last.end], *(name.strip() for name in others)]
    curves, predictors = (shorten(sign.join(names), 500) for sign in (", ", " + "))
    return whole.point(RocError("ambiguous_plus", curves=curves, predictors=predictors))


def _name_end(line: Span, start: int, state: str) -> int:
    """Where a name that matches nothing was probably meant to end."""
    enders = {"outcome": "~", "curve": ",", "predictor": ",+)"}[state.split()[-1]]
    depth = 0
    for match in _PUNCTUATION.finditer(line.plain, start):
        sign = match[0]
        if depth <= 0 and (sign in enders or (len(sign) > 1 and state == "curve")):
            return match.start()
        depth += (sign == "(") - (sign == ")")
    tilde = line.plain.find("~", start) if state == "outcome" else -1
    return tilde if tilde >= 0 else len(line.text)


def _unknown_name(line: Span, start: int, state: str, scope: Scope) -> RocError:
    if token := quoted(line, start, _STOPS):
        place, text = line.part(start, token.end), token.value
        return place.point(_no_variable(place) if scope.data is None else scope.no_column(text))
    place = line.part(start, _name_end(line, start, state))
    if not place.text:
        return place.point(_missing(state))
    if place.plain[0] in QUOTES and line.plain.find(place.plain[0], start + 1) < 0:
        return place.point(RocError("open_quote_in_formula", mark=place.text[0]))
    columns = scope.columns.matching(place.text)
    if columns:
        return place.point(RocError("column_needs_backticks", meant=quote(columns[0])))
    if place.plain == ".":
        return place.point(RocError("dot_in_formula"))
    if error := _not_a_model(place, state, scope):
        return error if is_placed(error) else place.point(error)
    if scope.data is None or place.plain.startswith("@"):
        return place.point(_no_variable(place))
    if "#" in place.plain and scope.columns.matching(place.text[: place.plain.index("#")].strip()):
        return place.part(place.plain.index("#")).point(RocError("comment_in_formula"))
    if _is_arithmetic(place, scope):
        return place.point(_to_define(place.text, scope))
    words = re.split(r"[\s;；]+", place.text, maxsplit=20)
    if len(words) > 1 and all(map(scope.columns.matching, words)):
        meant = (", " if state == "curve" else " + ").join(map(spell_column, words))
        if state != "outcome":
            return place.point(RocError("columns_not_separated", meant=meant))
    return place.point(scope.no_column(place.text))


def _missing(state: str) -> RocError:
    if state == "outcome":
        return RocError("formula_lacks_outcome")
    if state == "curve":
        return RocError("formula_lacks_marker")
    return RocError("formula_lacks_predictor")


def _no_variable(place: Span) -> RocError:
    if place.plain.startswith("@") or re.match(rf"{VARIABLE}[.\[(]", place.plain):
        return RocError("python_in_formula")
    return RocError("not_a_variable", typed=shorten(place.text))


def _not_a_model(place: Span, state: str, scope: Scope) -> RocError | None:
    """What is wrong with ``name(...)``, if it looks meant as a model or a function."""
    call = _CALL.fullmatch(place.plain)
    if call is None:
        return None
    name, inside = call[1], shorten(place.text[slice(*call.span(2))], 500)
    if name.lower() in (*BUILT_IN, *RULES, *GATHERED, "fitted") and state != "curve":
        return RocError("misplaced_model")
    if name.lower() == "fitted":
        return RocError("fitted_without_variable")
    if hasattr(scope.namespace.get(name), "fit"):
        return RocError("estimator_without_at", meant=f"@{name}({inside})")
    if name.lower() in (*FUNCTIONS, *_FROM_R) and scope.data is not None:
        return _not_a_function(place, call, state, scope)
    first = call[2].split("+")[0].strip()
    names_predictor = first in scope.namespace if scope.data is None else first in scope.columns.all
    if state == "curve" and (names_predictor or first == "*"):
        values = {"typed": name, "what": Phrase("what.built_in_model")}
        if guess := nearest(name, [*BUILT_IN, *RULES, *GATHERED]):
            return RocError("misspelt_name", **values, guess=guess)
        return RocError("unknown_name", **values, names=BUILT_IN)
    return None


def _not_a_function(place: Span, call: re.Match[str], state: str, scope: Scope) -> RocError:
    name, inside = call[1].lower(), place.part(*call.span(2))
    if (term := call_of(place.text, None, scope.columns.named)) and term.knots:
        inside = inside.part(0, inside.plain.rindex(","))
    columns = scope.columns.whole(inside)
    if not columns and not _is_arithmetic(inside, scope):
        return inside.point(scope.no_column(inside.text))
    if name in _CATEGORICAL and columns:
        return RocError("category_in_formula", column=spell(columns[0], ",;="))
    if name == "spline" and columns:
        return RocError("misplaced_spline", column=spell_column(columns[0]))
    if name in COMPUTED:
        return _to_define(place.text, scope)
    if columns:
        return RocError("function_in_formula", name=call[1])
    return _to_define(inside.text, scope)


def _is_arithmetic(place: Span, scope: Scope) -> bool:
    """Whether this is columns and numbers with signs between them, as ``NEUT / LYMPH`` is."""
    signs = list(islice(_SIGN.finditer(place.plain), 20))
    starts, ends = [0, *(sign.end() for sign in signs)], [*(sign.start() for sign in signs), None]
    parts = [place.part(start, end) for start, end in zip(starts, ends, strict=True)]
    columns = [part for part in parts if not NUMBER.fullmatch(part.plain)]
    return bool(signs and columns) and all(map(scope.columns.whole, columns))


def _to_define(expression: str, scope: Scope) -> RocError:
    names = (f"marker{number}" for number in count(1))
    name = next(name for name in names if not scope.columns.matching(name))
    return RocError("arithmetic_in_formula", name=name, typed=shorten(expression, 500))
