"""How columns and their codes are printed. Nothing here changes a result."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from clinroc_jupyter._columns.labels import label_key
from clinroc_jupyter._syntax.terms import call_of

_BRACKET = re.compile(r"(.*?\S)\s*[(（\[【]((?:[^()（）\[\]【】]|\([^()]*\))+)[)）\]】]\s*", re.S)
# The bracket is part of these names, as in Lp(a) and HBV DNA log (IU/mL).
_WHOLE = re.compile(r"(?:^|\W)(?:log\d*|l[gnp]|apo)$|脂蛋白$", re.I)
_UNIT = re.compile(
    r".*[/／](?:[mdμµu]?l|m[2²³]|cm[2²³]?|mm[3³]|kg|g|mol|min|s|h|hpf?|分|分钟)|[%％‰℃]|°c"
    r"|[kmμµnp]?g|[cmμµn]?m[2²3³]?|[mf]l|mmhg|cmh2o|kpa|hu|bpm|m?s|min|h|d"
    r"|(?:hour|day|week|month|year)s?|岁|年|个?月|周|天|小时|分钟|秒|分",
    re.I,
)


def split_unit(name: str) -> tuple[str, str]:
    """``CRP (mg/L)`` as ``CRP`` and ``mg/L``. The unit is empty if no bracket ends the name."""
    parts = _BRACKET.fullmatch(name)
    if not parts or _WHOLE.search(parts[1]) or call_of(name):
        return name, ""
    return parts[1], parts[2].strip()


@dataclass(frozen=True)
class Naming:
    """``names`` has each name as given; ``labels`` is keyed by column, then by ``label_key``.

    A bracket in a column's own name may be anything, as in ``CRP (day 3)``, so it is a unit only
    if it reads as one. ``whole`` lists the columns that only their brackets tell apart.
    """

    names: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, Mapping[object, str]] = field(default_factory=dict)
    whole: frozenset[str] = frozenset()

    def among(self, columns: Iterable[str]) -> "Naming":
        """For a table in which ``NEUT (%)`` may stand beside ``NEUT (10^9/L)``."""
        short = {column: self.parts(column)[0] for column in columns}
        counts = Counter(short.values())
        return replace(self, whole=frozenset(key for key in short if counts[short[key]] > 1))

    def name(self, column: str) -> str:
        """For a sentence: without the unit."""
        return self.full(column) if column in self.whole else self.parts(column)[0]

    def unit(self, column: str) -> str:
        return self.parts(column)[1]

    def full(self, column: str) -> str:
        """For an axis or a table: with the unit."""
        if column in self.names:
            return self.names[column]
        call = call_of(column, "marker", self._printed_otherwise)
        if call and call.known:
            return str(replace(call, argument=self.name(call.column)))
        return column

    def _printed_otherwise(self, text: str) -> str | None:
        """A column with another name, or with a unit, which a function of it does not have."""
        return text if text in self.names or _UNIT.fullmatch(split_unit(text)[1]) else None

    def label(self, column: str, code: object) -> str:
        return self.labels.get(column, {}).get(label_key(code), str(code))

    def parts(self, column: str) -> tuple[str, str]:
        full = self.full(column)
        name, unit = split_unit(full)
        return (name, unit) if column in self.names or _UNIT.fullmatch(unit) else (full, "")
