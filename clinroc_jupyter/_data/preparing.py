"""From ``Data`` to the table that is analysed: recoded and unknown values, definitions, rows."""

import re
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.labels import labels
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._columns.rounding import equalised
from clinroc_jupyter._data import kinds
from clinroc_jupyter._data.codes import (
    about,
    as_categories,
    by_column,
    printed_labels,
    without_recoded,
)
from clinroc_jupyter._data.data import EVERY_COLUMN, Data
from clinroc_jupyter._data.derived import derive
from clinroc_jupyter._data.evaluation import Evaluation, needed, rows_of
from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._data.prepared import Definition, Exclusion, Prepared
from clinroc_jupyter._data.reader import read
from clinroc_jupyter._data.recoding import recode, recode_present
from clinroc_jupyter._data.sheet import Sheet
from clinroc_jupyter._data.sources import Sources
from clinroc_jupyter._data.tree import Junction, Node, lists_patients, printed
from clinroc_jupyter._data.unknown import blank
from clinroc_jupyter._data.withholding import Withholding
from clinroc_jupyter._files.stacking import read_sources
from clinroc_jupyter._stats.results import Bools, Ints
from clinroc_jupyter._syntax.quoting import quote
from clinroc_jupyter._syntax.terms import call_of
from clinroc_jupyter._text.words import Finding, Phrase, quoted, some
from clinroc_jupyter.errors import RocError

MOST_DEFINITIONS = 200
_ROUNDING = 1e-12

Selection = tuple[Bools, list[Exclusion], list[Finding], list[Doubt]]


def prepare(data: Data, order: object = None, private: Iterable[object] = ()) -> Prepared:
    """``order`` is that of ``roc()``, for conditions on grades. ``private`` columns identify."""
    frame = _table(data)
    defined = _defined_names(data, frame)
    columns = [*frame.columns, *defined]
    sources = Sources.of(frame)
    recode(frame, data, sources)
    given = frame.copy(deep=False)
    with about("confirmed"):
        confirmed = frozenset(str(find(typed, columns, "column")) for typed in data.confirmed or ())
    withholding = Withholding(frame, confirmed, private)
    blanked = blank(frame, data.unknown, confirmed)
    findings = blanked.findings
    categories = by_column(data.categories, columns, "categories")
    categories = without_recoded(categories, by_column(data.recode, columns, "recode"))
    naming = _naming(data, frame, columns)
    sheet = Sheet(frame, naming, order, categories, withholding, blanked.marks)
    for name, expression in defined.items():
        formula, notes = read(expression, sheet, "define", name)
        sheet.define(name, formula)
        findings += notes

    condition = None
    chosen: Selection = np.ones(len(frame), bool), [], [], []
    if isinstance(data.where, str):
        condition, notes = read(data.where, sheet, "where")
        findings += notes
        chosen = by_condition(condition, sheet, naming)
    elif data.where is not None:
        chosen = by_array(data.where, frame.index)
    kept, exclusions, notes, undecided = chosen
    findings += notes

    table = rows_of(frame, kept)
    evaluation = Evaluation(frame, kept, sheet.formulas)
    definitions: list[Definition] = []
    findings += _add(table, sheet.formulas, evaluation, naming, definitions)
    if condition is not None:
        # Again, so that a note on one of its columns counts only the rows that are kept.
        evaluation.result(condition)
    marks = {
        name: {mark: _among(kept, rows) for mark, rows in marked.items()}
        for name, marked in blanked.marks.items()
    }
    doubts = [replace(doubt, rows=_among(kept, doubt.rows)) for doubt in blanked.doubts]
    references = {}
    for key, listed in categories.items():
        name = str(key)
        with about("categories"):
            kept_labels = labels(table[key], name)
            whole = labels(frame[key], name) if key in frame else kept_labels
            table[key], unlisted = as_categories(kept_labels, whole, listed)
        findings += kept_labels.findings
        doubts += unlisted
        marks[name] = {mark: rows for mark, rows in kept_labels.gaps.items() if mark} | marks.get(
            name, {}
        )
        if listed:
            references[name] = tuple(table[key].cat.categories)
    return Prepared(
        data,
        table,
        frame.index,
        kept,
        tuple(exclusions),
        tuple(definitions),
        marks,
        references,
        naming,
        _once(withholding.about_others([*findings, *evaluation.findings])),
        sheet.formulas,
        given=given,
        confirmed=confirmed,
        conditioned=frozenset(column.name for column in (condition.columns() if condition else ())),
        doubts=(*doubts, *evaluation.doubts),
        undecided=tuple(undecided),
        withholding=withholding,
        sources=sources,
    )


def transformed(prepared: Prepared, typed: str) -> Prepared | None:
    """With a column for a marker typed as ``log(x)``; None if it is no such call, or a column."""
    frame = prepared.frame
    sheet = Sheet(frame, prepared.naming, None, (), prepared.withholding)
    call = call_of(typed, "marker", lambda text: text if sheet.has(text) else None)
    if call is None:
        return None
    # A real name may be a number, or hold a bracket or a quote.
    awkward = call.known and re.search(r"^[\d.]+$|[()（）`\"']", call.column)
    expression = str(replace(call, argument=quote(call.column))) if awkward else typed
    formula, findings = read(expression, sheet, "scores")
    prepared.withholding.define(typed, formula)
    table, definitions = frame.copy(deep=False), list(prepared.definitions)
    evaluation = Evaluation(frame, np.ones(len(frame), bool), {})
    findings += _add(table, {typed: formula}, evaluation, prepared.naming, definitions)
    return replace(
        prepared,
        frame=table,
        definitions=tuple(definitions),
        findings=_once([*prepared.findings, *findings, *evaluation.findings]),
        formulas={**prepared.formulas, typed: formula},
        doubts=(*prepared.doubts, *evaluation.doubts),
    )


def new_rows(prepared: Prepared, data: Any, names: Iterable[str]) -> pd.DataFrame:
    """Every new row, recoded as the study's were, and with these derived columns added.

    A derived column may be given as it is, in place of the columns that it comes from.
    """
    frame = prepare(data).frame if isinstance(data, Data) else _table(Data(data))
    unknown = prepared.data.unknown
    if isinstance(unknown, Mapping):
        present = {EVERY_COLUMN, *map(fold, frame.columns)}
        unknown = {typed: values for typed, values in unknown.items() if fold(typed) in present}
    recode_present(frame, prepared.data.recode)
    blank(frame, unknown, prepared.confirmed)
    spelt = {fold(key): key for key in frame.columns}
    formulas: dict[str, Node] = {}
    for name, formula in prepared.formulas.items():
        for key in (column.key for column in formula.columns()):
            if key not in frame and key not in formulas and fold(key) in spelt:
                frame[key] = frame[spelt[fold(key)]]
        if all(column.key in frame or column.key in formulas for column in formula.columns()):
            formulas[name] = formula
    names = list(names)
    for definition in prepared.definitions:
        name = definition.name
        if name in names and name not in formulas and fold(name) not in spelt:
            lacking = [column for column in definition.columns if fold(column) not in spelt]
            raise RocError("cannot_derive", name=name, columns=some(quoted(lacking)))
    wanted = {name: formulas[name] for name in needed(names, formulas)}
    _add(frame, wanted, Evaluation(frame, np.ones(len(frame), bool), wanted), Naming(), [])
    return frame


def _table(data: Data) -> pd.DataFrame:
    """A frame of our own, whose columns may be replaced."""
    return read_sources(data.source, data.sheet, data.encoding)


def _defined_names(data: Data, frame: pd.DataFrame) -> dict[str, str]:
    if not data.define:
        return {}
    if len(data.define) > MOST_DEFINITIONS:
        raise RocError("too_many_definitions", option="define", limit=MOST_DEFINITIONS)
    taken, defined = set(map(str, frame.columns)), {}
    for typed, expression in data.define.items():
        if (name := typed.strip()) in taken:
            raise RocError("name_taken", option="define", name=name)
        taken.add(name)
        defined[name] = expression
    return defined


def _naming(data: Data, frame: pd.DataFrame, columns: list[Hashable]) -> Naming:
    every = [*columns, *(typed for typed in data.names or {} if call_of(str(typed), "marker"))]
    given = by_column(data.names, dict.fromkeys(every), "names")
    printed = {}
    for key, codes in by_column(data.labels, columns, "labels").items():
        # A derived column is not there yet; its codes are taken on trust.
        cells = frame[key] if key in frame else pd.Series(list(codes), dtype=object)
        with about("labels"):
            printed[str(key)] = printed_labels(labels(cells, str(key)), codes)
    naming = Naming({str(key): name.strip() for key, name in given.items()}, printed)
    if twice := [name for name, count in Counter(naming.names.values()).items() if count > 1]:
        raise RocError("name_printed_twice", option="names", name=twice[0])
    return naming.among(map(str, columns))


def _add(
    table: pd.DataFrame,
    formulas: Mapping[str, Node],
    evaluation: Evaluation,
    naming: Naming,
    definitions: list[Definition],
) -> list[Finding]:
    """Add the derived columns to our own table, and their definitions to the list."""
    findings = []
    with warnings.catch_warnings(action="ignore", category=pd.errors.PerformanceWarning):
        for name, formula in formulas.items():
            cells, definition, notes = derive(name, formula, evaluation, naming, definitions)
            computed = isinstance(cells, np.ndarray) and cells.dtype.kind == "f"
            table[name] = equalised(cells, _ROUNDING) if computed else cells
            definitions.append(definition)
            findings += notes
    return findings


def _among(kept: Bools, rows: Ints) -> Ints:
    """The places of these rows among those kept."""
    return (np.cumsum(kept) - 1)[rows[kept[rows]]]


def _once(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple({repr(finding): finding for finding in findings}.values())


def by_condition(condition: Node, sheet: Sheet, naming: Naming) -> Selection:
    each_own = isinstance(condition, Junction) and condition.word == "and"
    clauses = condition.parts if each_own else (kinds.condition(condition),)
    texts = [printed(clause, naming) for clause in clauses]
    passing = np.ones(len(sheet.frame), bool)
    first_unknown = np.full(len(passing), len(clauses))
    failed, findings, doubts = [], [], []
    for place, (clause, text) in enumerate(zip(clauses, texts, strict=True)):
        rows = np.flatnonzero(passing)
        if not len(rows):
            failed.append(rows)
            continue
        evaluation = Evaluation(sheet.frame, passing.copy(), sheet.formulas)
        truth = evaluation.truth(clause)
        findings += evaluation.gaps(text)
        doubts += [replace(d, rows=rows[d.rows]) for d in evaluation.doubts if d.gaps]
        unknown = rows[np.isnan(truth)]
        first_unknown[unknown] = np.minimum(first_unknown[unknown], place)
        passing[rows[truth == 0]] = False
        failed.append(rows[truth == 0])
    unknowns = [np.flatnonzero(passing & (first_unknown == place)) for place in range(len(clauses))]
    exclusions = [
        Exclusion(text, len(fails), len(gaps), _listed_by(clause, sheet, naming), fails, gaps)
        for clause, text, fails, gaps in zip(clauses, texts, failed, unknowns, strict=True)
    ]
    decided = first_unknown == len(clauses)
    undecided = [replace(d, rows=d.rows[(passing & ~decided)[d.rows]]) for d in doubts]
    return _checked(passing & decided, exclusions), exclusions, findings, undecided


def _listed_by(clause: Node, sheet: Sheet, naming: Naming) -> str | None:
    return naming.name(clause.columns()[0].name) if lists_patients(clause, sheet.formulas) else None


def by_array(given: Any, index: pd.Index) -> Selection:
    if len(given) != len(index):
        raise RocError("where_length", option="where", length=len(given), rows=len(index))
    if isinstance(given, pd.Series) and not given.index.equals(index):
        if not (index.is_unique and given.index.is_unique and index.isin(given.index).all()):
            raise RocError("where_index", option="where")
        given = given.reindex(index)
    truth = pd.Series(given).astype("boolean")
    kept, gaps = truth.to_numpy(bool, na_value=False), np.flatnonzero(truth.isna())
    fails = np.setdiff1d(np.flatnonzero(~kept), gaps)
    exclusions = [Exclusion(Phrase("formula.array"), len(fails), len(gaps), None, fails, gaps)]
    return _checked(kept, exclusions), exclusions, [], []


def _checked(kept: Bools, exclusions: list[Exclusion]) -> Bools:
    if not kept.any():
        reasons = [Phrase("formula.reason", **vars(e)) for e in exclusions if e.failed + e.unknown]
        raise RocError("no_rows_chosen", option="where", rows=len(kept), reasons=some(reasons))
    return kept
