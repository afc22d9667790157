"""Yes/no results whose two words say by themselves which one is positive."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from clinroc_jupyter._columns.cells import cells_of, is_missing, is_no_number
from clinroc_jupyter._columns.labels import label_key, labels
from clinroc_jupyter._data.naming import Naming

_PAIRS = (
    *(("negative", "positive"), ("neg", "pos"), ("no", "yes"), ("n", "y"), ("absent", "present")),
    *(("-", "+"), ("(-)", "(+)"), ("阴性(-)", "阳性(+)")),
    *(("阴性", "阳性"), ("陰性", "陽性"), ("阴", "阳"), ("否", "是"), ("无", "有")),
)
# What the codes of an outcome, or of a test that gives a diagnosis, may be printed as.
_DIAGNOSES = (
    *(("control", "case"), ("benign", "malignant"), ("normal", "abnormal"), ("well", "ill")),
    *(("alive", "dead"), ("alive", "died"), ("survived", "died"), ("healthy", "disease")),
    *(("对照", "病例"), ("对照组", "病例组"), ("良性", "恶性"), ("正常", "异常"), ("存活", "死亡")),
)
Pairs = Sequence[tuple[object, object]]


def is_plain_pair(words: Iterable[object]) -> bool:
    keys = set(map(label_key, words))
    return any(keys == set(pair) for pair in _PAIRS)


def plain_pair(column: pd.Series, name: str, sides: Pairs) -> tuple[Any, Any] | None:
    """The negative result and the positive one, if the column has just those two words.

    ``sides`` pairs the labels of the controls with those of the cases.
    """
    if column.dtype.kind != "O" or getattr(column.dtype, "ordered", False):
        return None
    cells = cells_of(column, name).distinct
    spelt = {label_key(cell): cell for cell in cells if not is_missing(cell)}
    if len(spelt) > 2:  # reading the pair then asks what a stray dash means
        spelt = {key: cell for key, cell in spelt.items() if not is_no_number(cell)}
    if len(spelt) != 2 or not all(isinstance(key, str) for key in spelt):
        return None
    return _in_order(spelt, [*_PAIRS, *sides])


def labelled_pair(
    column: pd.Series, name: str, sides: Pairs, naming: Naming
) -> tuple[Any, Any] | None:
    """The same for two codes that ``labels`` prints as such words, unless they already ascend."""
    if name not in naming.labels:
        return None
    codes = labels(column, name).labels
    pair = printed_pair(codes, name, naming, sides)
    ascending = pair == codes and not any(isinstance(code, str) for code in codes)
    return None if ascending else pair


def printed_pair(
    codes: Sequence[Any], name: str, naming: Naming, sides: Pairs = ()
) -> tuple[Any, Any] | None:
    """Two codes with the negative one first, if the words that they are printed as say which."""
    printed = naming.labels.get(name, {})
    words = {label_key(printed[key]): c for c in codes if (key := label_key(c)) in printed}
    return _in_order(words, [*_PAIRS, *_DIAGNOSES, *sides]) if len(codes) == 2 else None


def _in_order(spelt: Mapping[object, Any], pairs: Pairs) -> tuple[Any, Any] | None:
    keys = ((label_key(no), label_key(yes)) for no, yes in pairs)
    return next(((spelt[no], spelt[yes]) for no, yes in keys if {no, yes} == set(spelt)), None)
