"""What a laboratory prints beside a number: its unit, and a flag such as ↑ or H."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from clinroc_jupyter._columns.cells import Cells
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.source import counted
from clinroc_jupyter._columns.written import LONGEST_NUMBER, Written, narrow, written
from clinroc_jupyter._text.words import Finding, some
from clinroc_jupyter.errors import RocError

_FLAG = r"[↑↓▲▼⬆⬇]+|\*+|HH?|LL?|(?i:high|low)|偏?[高低]"
_FLAG_LAST = re.compile(rf"(.*?(?:[^A-Za-z/μµ]|(?=[^A-Za-z])))[ (\[]*({_FLAG})[)\]]?")
_FLAG_FIRST = re.compile(r"([↑↓▲▼⬆⬇]+) *(.*)")
_NUMBER_FIRST = re.compile(r"([^0-9]{0,3}[0-9][0-9.,']*(?:[eE][+-]?[0-9]+)?) *(.+)")
# Only what is surely a unit: the 4a of BI-RADS is not 4, and 2+ is not 2.
_RATIO = re.compile(r"(?:[x×*]? ?10[\^*~e]?[0-9]+ ?)?[^\W\d]* ?/ ?(?:100 ?|24 ?)?[^\W\d][\w./^ ]*")
_SIMPLE = re.compile(
    r"%|[pnumk]?g|[fumd]?l|[umc]?m[23]?|nm|[mk]?i?u|[num]?mol|mm ?hg|cm ?h2o|k?pa|°c?|hu|bpm|‰"
    r"|m?s|sec|min|h|hrs?|d|y|yrs?|(?:second|minute|hour|day|week|month|year|point)s?"
    r"|周?岁|个?月|[年周天日秒分次个克米度]|小时|分钟|公斤|千克|毫[克升米]|厘米"
)


@dataclass(frozen=True)
class Reported:
    number: Written
    unit: str
    flag: str

    @property
    def measured(self) -> bool:
        """Whether it could not be the name of a group or a column, as "3 months" could."""
        return bool(self.flag.strip("LH") or "/" in self.unit or self.number.point % 1 > 0)


def reported(cell: object) -> Reported | None:
    """A number with a unit or a flag, if the trimmed cell is one."""
    if not isinstance(cell, str) or len(cell) > LONGEST_NUMBER:
        return None
    text, flag = narrow(cell), ""
    if first := _FLAG_FIRST.fullmatch(text):
        flag, text = first.groups()
    elif last := _FLAG_LAST.fullmatch(text):
        text, flag = last[1].rstrip(" (["), last[2]
    if flag and (number := written(text)):
        return Reported(number, "", flag)
    parts = _NUMBER_FIRST.fullmatch(text)
    if parts and (unit := unit_in(parts[2])) and (number := written(parts[1])):
        return Reported(number, unit, flag)
    return None


def unit_in(text: str) -> str:
    """The text without its brackets, if it is a unit."""
    unit = narrow(text).strip("()[] ")
    return unit if _SIMPLE.fullmatch(_key(unit)) or _RATIO.fullmatch(_key(unit)) else ""


def _key(unit: str) -> str:
    return fold(unit).replace("μ", "u")


def same_unit(one: str, other: str) -> bool:
    return _kind(one) == _kind(other)


def _kind(unit: str) -> str:
    return re.sub(r" |(?<=[a-z]{3})s$", "", _key(unit))


def shared_unit(
    cells: Cells, reports: Mapping[int, Reported], read: list[Written | None], name: str
) -> tuple[str, list[Finding]]:
    """The one unit of the cells ``reports``, and the notes that say what was set aside."""
    units = {code: one.unit for code, one in reports.items() if one.unit}
    flags = {code: one.flag for code, one in reports.items() if one.flag}
    # Beside mL or min, a lone L is litres and H is hours; so is an L after every number.
    lone = {code: flag for code, flag in flags.items() if flag in ("L", "H") and code not in units}
    throughout = list(lone.values()).count("L") == sum(map(bool, read))
    if throughout or any("/" not in unit for unit in units.values()):
        units |= lone
        flags = {code: flag for code, flag in flags.items() if code not in lone}
    if units:
        units |= {code: "%" for code, number in enumerate(read) if number and number.percent}
    kinds: dict[str, int] = {}
    for code, unit in units.items():
        kinds.setdefault(_kind(unit), code)
    if len(kinds) > 1:
        examples = [cells.quote([code], most=1) for code in kinds.values()]
        raise RocError("mixed_units", name=name, cells=some(examples, 4))
    unit, findings = next(iter(units.values()), ""), []
    if unit:
        findings.append(counted("unit_in_cells", cells.rows(list(units)), name=name, unit=unit))
    if flags:
        marks = sorted(set(flags.values()))
        findings.append(counted("flags_in_cells", cells.rows(list(flags)), name=name, flags=marks))
    return unit, findings
