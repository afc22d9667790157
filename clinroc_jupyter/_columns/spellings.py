"""Whether two labels, each from a table of its own, are one thing spelt in two ways."""

import re
from collections.abc import Iterable
from typing import Any

from clinroc_jupyter._columns.labels import label_key

_SYNONYMS = [
    set(words.split())
    for words in (
        "male m man men boy 男 男性",
        "female f woman women girl 女 女性",
        "yes y present positive pos + 是 有 阳性 阳 陽性",
        "no n absent none negative neg - 否 无 無 阴性 阴 陰性",
        "dead died death deceased 死亡",
        "alive living survived 存活 生存",
        "malignant 恶性",
        "benign 良性",
        "normal 正常",
        "abnormal 异常",
        "left l 左 左侧",
        "right r 右 右侧",
        "low 低",
        "high 高",
    )
]
_YES, _NO = _SYNONYMS[2:4]
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5}
_FILLER = re.compile(
    r"^(?:stage|grade|class|type) |(?<=.)[性组型期级]$"
    r"|[ _]|(?<=[a-z])-(?=[a-z])|\.$"
)


def _core(label: object) -> object:
    key = label_key(label)
    if not isinstance(key, str):
        return key
    core = _FILLER.sub("", key)
    return _ROMAN.get(core) or label_key(core)


def _alike(one: object, other: object) -> bool:
    keys, cores = {label_key(one), label_key(other)}, (_core(one), _core(other))
    if cores[0] == cores[1] or any(keys <= words for words in _SYNONYMS):
        return True
    if not all(isinstance(core, str) and core.isalpha() for core in cores):
        return False
    short, long = sorted(map(str, cores), key=len)
    # An abbreviation; but A is not AB, nor III IIIa.
    return long.isascii() and len(long) >= len(short) + 3 and long.startswith(short)


def counterparts(own: Iterable[Any], others: Iterable[Any]) -> dict[Any, Any]:
    """Each of the ``own`` labels that is just one of the others."""
    others = list(others)
    matches = {label: [other for other in others if _alike(label, other)] for label in own}
    return {label: found[0] for label, found in matches.items() if len(found) == 1}


def truth_of(label: object) -> bool | None:
    """What a yes or a no, or a 1 or a 0, says."""
    key = label_key(label)
    return True if key == 1 or key in _YES else False if key == 0 or key in _NO else None
