"""The rows that ``where`` keeps, and why each of the others goes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._data import kinds
from clinroc_jupyter._data.evaluation import Evaluation
from clinroc_jupyter._data.naming import Naming
from clinroc_jupyter._data.prepared import Exclusion
from clinroc_jupyter._data.printing import lists_patients, printed
from clinroc_jupyter._data.sheet import Sheet
from clinroc_jupyter._data.tree import Junction, Node
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._text.findings import Finding
from clinroc_jupyter._text.words import Phrase, some
from clinroc_jupyter.errors import RocError

Selection = tuple[Bools, list[Exclusion], list[Finding], list[Doubt]]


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
            failed.append(0)
            continue
        evaluation = Evaluation(sheet.frame, passing.copy(), sheet.formulas)
        truth = evaluation.truth(clause)
        findings += evaluation.gaps(text)
        doubts += [replace(d, rows=rows[d.rows]) for d in evaluation.doubts if d.gaps]
        unknown = rows[np.isnan(truth)]
        first_unknown[unknown] = np.minimum(first_unknown[unknown], place)
        passing[rows[truth == 0]] = False
        failed.append(int(np.count_nonzero(truth == 0)))
    counts = np.bincount(first_unknown[passing], minlength=len(clauses)).tolist()
    exclusions = [
        Exclusion(text, fails, unknown, _listed_by(clause, sheet, naming))
        for clause, text, fails, unknown in zip(clauses, texts, failed, counts, strict=False)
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
    kept, unknown = truth.to_numpy(bool, na_value=False), int(truth.isna().sum())
    exclusions = [Exclusion(Phrase("formula.array"), int((~kept).sum()) - unknown, unknown)]
    return _checked(kept, exclusions), exclusions, [], []


def _checked(kept: Bools, exclusions: list[Exclusion]) -> Bools:
    if not kept.any():
        reasons = [Phrase("formula.reason", **vars(e)) for e in exclusions if e.failed + e.unknown]
        raise RocError("no_rows_chosen", option="where", rows=len(kept), reasons=some(reasons))
    return kept
