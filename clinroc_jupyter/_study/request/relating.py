"""The ``relate`` argument: the grades, categories and measurements that markers are set against."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels, labels, meaning
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.sequences import sequence
from clinroc_jupyter._columns.values import Numbers, numbers, predictor
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.settings import as_list
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._study.request.variables import Variable
from clinroc_jupyter.errors import RocError

MOST_LEVELS = 20
_MOST_COLUMNS = 20
_CUT = re.compile(r"(?P<name>.+?) *(?P<sign>[<>]=?|[≤≥]) *(?P<edge>[^<>=≤≥]+)")
_MOST_UNNAMED_GRADES, _ROWS_IN_A_GRADE = 7, 2


def related(
    request: Request, inputs: Inputs, terms: Sequence[Term], outcome: Outcome
) -> tuple[Variable, ...]:
    """With all the rows given. A gap in one of these columns costs no row."""
    if request.relate is None:
        return ()
    typed = as_list(request.relate)
    unnamed = isinstance(request.relate, bool | Mapping | pd.Series)
    if inputs.data is None or unnamed or not all(map(np.isscalar, typed)):
        raise RocError("relate_needs_columns", option="relate")
    if len(typed) > _MOST_COLUMNS:
        raise RocError("too_many_related", option="relate", count=len(typed), most=_MOST_COLUMNS)
    kinds = {term.kind for term in terms if not term.hidden}
    if "readers" in kinds:
        raise RocError("relate_with_readers", option="relate")
    if outcome.multiclass:
        raise RocError("relate_with_classes", option="relate")
    has_marker = not terms or any(term.kind == "marker" for term in terms)
    order = request.order if isinstance(request.order, Mapping) else {}
    grades = {fold(name): levels for name, levels in order.items()}
    variables = []
    asked = dict.fromkeys(_column_and_cut(one, inputs) for one in typed)
    for label, cut in asked:
        name = str(label)
        if name == outcome.name:
            raise RocError("relate_to_outcome", option="relate", name=name)
        inputs.refuse_identifier(label, label, labelling=inputs.data[label].dtype.kind not in "iuf")
        read = _read(inputs.data[label], name, grades.get(fold(name)))
        if cut is not None:
            read = _halves(read, name, *cut)
        # Beside its own levels, or another cut of it, a column is called by the cut.
        alone = cut is None or sum(other == label for other, _ in asked) == 1
        title = name if alone or cut is None else " ".join([name, *cut])
        variable = Variable(title, name, read, np.ones(len(outcome.codes), bool), extra=True)
        _check(variable, has_marker=has_marker, timed=request.has("time"))
        variables.append(variable)
        if not terms and (is_factor(variable) or read.gaps):  # or a screen would lose those rows
            inputs.taken.add(label)
    return tuple(variables)


def _column_and_cut(typed: Any, inputs: Inputs) -> tuple[Any, tuple[str, str] | None]:
    """``stage < III`` has a sign and an edge, unless that is a column's name."""
    try:
        return inputs.label(typed), None
    except RocError:
        if not (match := _CUT.fullmatch(unicodedata.normalize("NFKC", str(typed)))):
            raise
    sign = {"<=": "≤", ">=": "≥"}.get(match["sign"], match["sign"])
    return inputs.label(match["name"].strip('"')), (sign, match["edge"].strip('"'))


def _halves(read: Numbers | Labels, name: str, sign: str, edge: str) -> Labels:
    """Those below a cut and those above it. Stage II takes in IIA and IIB."""
    about = {"option": "relate", "name": name, "edge": edge}
    if not isinstance(read, Numbers):
        raise RocError("relate_cut_needs_order", **about)
    if read.graded:
        part = re.compile(re.escape(fold(edge).rstrip("期级")) + r"(?:[a-d]\d?)?[期级]?")
        at = [rank for rank, text in read.texts.items() if part.fullmatch(fold(text))]
    else:
        at = [float(number)] if isinstance(number := meaning(edge), int | float) else []
    if not at:
        raise RocError("relate_cut_unknown", **about)
    inclusive, known = sign in "≤>", ~np.isnan(read.values)
    upper = read.values > max(at) if inclusive else read.values >= min(at)
    if read.graded:
        sides = (np.unique(read.values[known & (upper == side)]) for side in (False, True))
        ends = ([*ranks[:1], *ranks[1:][-1:]] for ranks in sides)
        titles = tuple("–".join(read.texts[rank] for rank in two) for two in ends)
    else:
        titles = tuple(f"{one} {edge}" for one in ("≤>" if inclusive else "<≥"))
    return Labels(np.where(known, upper, -1), titles, name=name, doubts=read.doubts)


def is_factor(variable: Variable) -> bool:
    """Whether it is a category or a grade, even one coded 1 to 4, and not a measurement."""
    read = variable.read
    if not isinstance(read, Numbers) or read.graded:
        return True
    values = read.values[~np.isnan(read.values)]
    return len(np.unique(values)) <= min(_MOST_UNNAMED_GRADES, len(values) // _ROWS_IN_A_GRADE)


def order_without(order: Any, variables: Sequence[Variable], terms: Sequence[Term]) -> Any:
    """That argument, less the columns that are only related."""
    if not isinstance(order, Mapping):
        return order
    analysed = {fold(name) for term in terms for name in (term.name, *dict(term.columns))}
    others = {fold(variable.column) for variable in variables} - analysed
    return {name: levels for name, levels in order.items() if fold(name) not in others}


def _read(column: pd.Series, name: str, grades: Any) -> Numbers | Labels:
    if grades is None and column.dtype.kind == "O" and not hasattr(column, "cat"):
        found = labels(column, name).labels
        if any(isinstance(label, str) for label in found) and len(found) <= MOST_LEVELS:
            places = sequence(found)
            if places is not None:
                return numbers(column, name, [found[place] for place in places])
    return predictor(column, name, grades)


def _check(variable: Variable, *, has_marker: bool, timed: bool) -> None:
    read, about = variable.read, {"option": "relate", "name": variable.name}
    assert read is not None
    known = read.codes[read.codes >= 0] if isinstance(read, Labels) else read.values
    count = len(np.unique(known[~np.isnan(known)]))
    if count < 2:
        raise RocError("nothing_to_relate", option="relate", name=variable.name)
    if is_factor(variable) and count > MOST_LEVELS:
        raise RocError("too_many_levels_to_relate", **about, count=count, most=MOST_LEVELS)
    if not has_marker and (timed or not is_factor(variable)):
        raise RocError("relate_needs_marker", option="relate", name=variable.name)
