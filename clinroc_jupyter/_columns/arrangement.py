"""Tables that are not one row a patient. These are looked for only once a request has failed."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from clinroc_jupyter._columns.names import check_not_repeated, find, fold, nearest
from clinroc_jupyter._columns.source import source_of
from clinroc_jupyter._columns.written import written
from clinroc_jupyter._syntax.quoting import spell
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

_WELL = re.compile(
    r"对照|健康|正常|良性|阴性|存活|生存组|(?<![a-z])(?:controls?|ctrl|healthy|normal|benign"
    r"|negative|well|hc|survivors?)(?![a-z])"
)
_ILL = re.compile(
    r"病例|患[者病]|疾病|恶性|阳性|死亡|癌|(?:实验|试验|观察|研究)组|(?<![a-z])(?:cases?|patients?"
    r"|diseased?|malignant|positive|ill|sick|cancer|tumou?r)(?![a-z])"
)
_VARIABLES = re.compile(r"gene|probe|symbol|protein|metabolite|id_ref|基因|探针|代谢物")
_FILLER = re.compile(r"组|数据|group|data|[\W\d_]")
_SEARCHED_ROWS = 100_000
_SEARCHED_COLUMNS = 30
_MOST_GROUPS = 6


def find_column(typed: object, frame: pd.DataFrame) -> Any:
    """The column that was typed. If there is none, the error names the layout that explains it."""
    try:
        return find(typed, frame.columns, "column")
    except RocError as error:
        if error.code != "ambiguous_name":
            explain_absence(typed, frame)
        raise


def explain_absence(typed: object, frame: pd.DataFrame) -> None:
    """Raise an error if the table's layout is why it has no column of this name."""
    check_not_repeated(typed, frame.columns)
    close = nearest(typed, frame.columns) is not None
    wanted = fold(typed)
    for name, column in frame.iloc[:_SEARCHED_ROWS, :_SEARCHED_COLUMNS].items():
        if column.dtype.kind != "O":
            continue
        counts = column.dropna().astype(str).value_counts()
        times = sum(count for cell, count in counts.items() if fold(cell) == wanted)
        if times == 1 and name == frame.columns[0] and 2 * len(counts) > len(column):
            raise RocError("variables_in_rows", typed=typed, name=name)
        if times > 1 and not close and _repeats_patients(frame, name):
            raise RocError("long_format", typed=typed, name=name)
    if close:
        return
    _check_sheets(frame)
    _check_groups(frame)
    _check_transposed(typed, frame)


def explain_outcome(typed: object, frame: pd.DataFrame | None) -> None:
    """Raise an error if the table's layout is why this outcome could not be used."""
    if frame is None or not pd.api.types.is_scalar(typed):
        return
    named = [name for name in frame.columns if fold(name) == fold(typed)]
    if len(named) != 1:
        return
    column = frame[named[0]].dropna()
    if column.astype(str).nunique() == 1:
        _check_sheets(frame)
        return
    if _is_measurement(column):
        _check_sheets(frame)
        _check_groups(frame)
        if 1 < frame.shape[1] <= _MOST_GROUPS and not _has_outcome(frame) and _overlap(frame):
            raise RocError("groups_in_columns", names=list(frame.columns))
    _check_transposed(typed, frame)


def _group_names(names: Iterable[object]) -> list[object]:
    """Those that name cases or controls, if there are both."""
    every = list(names)
    well = [name for name in every if _WELL.search(fold(name))]
    ill = [name for name in every if name not in well and _ILL.search(fold(name))]
    return [name for name in every if name in well or name in ill] if well and ill else []


def group_sheets(sheets: Iterable[str]) -> list[object]:
    """The sheets of cases and of controls, but not such as 正常值范围, whose name says more."""
    rest = {name: _FILLER.sub("", _ILL.sub("", _WELL.sub("", fold(name)))) for name in sheets}
    return _group_names(name for name, left in rest.items() if len(left) < 2)


def _check_sheets(frame: pd.DataFrame) -> None:
    if groups := group_sheets(source_of(frame).sheets):
        both = ", ".join(spell(str(name)) for name in groups)
        raise RocError("groups_in_sheets", names=some(groups), both=both)


def _check_groups(frame: pd.DataFrame) -> None:
    if _has_outcome(frame.drop(columns=(groups := _group_names(frame.columns)))):
        return
    # Many such columns are samples, one column each, rather than groups.
    if 0 < len(groups) <= _MOST_GROUPS and all(_is_numeric(frame[name]) for name in groups):
        raise RocError("groups_in_columns", names=groups)


def _check_transposed(typed: object, frame: pd.DataFrame) -> None:
    """Names down the first column, numbered samples across the top, and no outcome anywhere."""
    if frame.shape[1] <= _MOST_GROUPS or frame.dtypes.iloc[0].kind != "O":
        return
    name, *samples = frame.columns
    stems = {re.sub(r"\d+", "", str(sample)) for sample in samples}
    likely = _VARIABLES.search(fold(name)) or 3 * len(stems) <= len(samples)
    if likely and frame[name].astype(str).is_unique and not _has_outcome(frame):
        raise RocError("variables_in_rows", typed=typed, name=name)


def _overlap(frame: pd.DataFrame) -> bool:
    """Whether the columns could all be one measurement."""
    numeric = all(dtype.kind in "iuf" for dtype in frame.dtypes)
    return numeric and frame.min().max() <= frame.max().min()


def _is_numeric(column: pd.Series) -> bool:
    cells = column.dropna().iloc[:100].tolist()
    return 2 * sum(written(cell) is not None for cell in cells) > len(cells)


def _is_measurement(column: pd.Series) -> bool:
    distinct = column.dropna().astype(str).nunique()
    return _is_numeric(column) and (distinct > _MOST_GROUPS or 2 < distinct == column.count())


def _has_outcome(frame: pd.DataFrame) -> bool:
    """Whether some column has a few values, each of them several times."""
    head = frame.iloc[:200].astype(str).where(frame.iloc[:200].notna())
    distinct = head.nunique()
    return bool((distinct.between(2, _MOST_GROUPS) & (2 * distinct <= head.count())).any())


def _repeats_patients(frame: pd.DataFrame, tests: object) -> bool:
    """Whether some column, an identifier, has each value once for each of several tests."""
    head = frame.iloc[:_SEARCHED_ROWS, :_SEARCHED_COLUMNS].astype(str)
    return any(
        head[name].duplicated().mean() > 0.3 and head.duplicated([name, tests]).mean() < 0.1
        for name in head.columns
        if name != tests
    )
