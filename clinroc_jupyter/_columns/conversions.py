"""Whether two sets of measurements look like one quantity in two units, and which factor fits."""

import math
import re

import numpy as np

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._stats.results import Floats

FEWEST = 8
_FEWEST_DISTINCT = 5
_TIME = r"time|surviv|follow|duration|day|month|year|age|\b(?:os|[dpr]fs)\b|时间|生存|随访|年龄"
# Each factor between customary units, with the names of what is measured in them.
_FACTORS = {
    2.2046: r"weight|\bwt\b|体重",
    2.54: r"height|waist|length|身高|腰围",
    2.8: r"bun|urea|尿素",
    4.008: r"calcium|\bca\b(?![- ]?\d)|钙",
    7.0: _TIME,
    7.5006: r"pressure|p[av]?c?o2|[sd]bp|压",
    12.0: _TIME,
    17.1: r"bil|胆红素",
    18.016: r"glu|f[bp]g|sugar|糖",
    30.4375: _TIME,
    38.67: r"chol|[hl]dl|\btc\b|胆固醇|脂蛋白",
    59.48: r"uric|urate|\bs?ua\b|尿酸",
    88.4: r"crea|\bs?cr\b|肌酐",
    88.57: r"trig|\btg\b|甘油三酯",
    365.25: _TIME,
}
_DECIMAL = (10.0, 100.0, 1000.0, 1e6, 1e9)


def _logarithms(values: Floats) -> Floats:
    return np.log(np.abs(values[np.isfinite(values) & (values != 0)]))


def measured(values: Floats) -> bool:
    """Enough of them, and no mere grades."""
    logs = _logarithms(values)
    return len(logs) >= FEWEST and len(np.unique(logs)) >= _FEWEST_DISTINCT


def ratio(own: Floats, usual: Floats) -> float:
    return math.exp(np.median(_logarithms(usual)) - np.median(_logarithms(own)))


def in_another_unit(own: Floats, usual: Floats, *, comparable: bool) -> bool:
    """A unit moves every quantile by one factor. Cohorts differ by less, and less evenly.

    Unless the patients are ``comparable``, as cases and controls are not, no value may overlap.
    """
    low, high = sorted(map(_logarithms, (own, usual)), key=np.median)
    below, above = np.quantile(low, [0.25, 0.5, 0.75]), np.quantile(high, [0.25, 0.5, 0.75])
    shifts = above - below
    if not comparable:
        even = np.ptp(shifts) <= 0.5 * max(np.ptp(below), np.ptp(above))
        return bool(even and low.max() < high.min() and shifts[1] > math.log(8))
    if shifts[1] > math.log(1.9) and np.quantile(low, 0.9) < np.quantile(high, 0.1):
        return True
    error = math.hypot(*(1.25 * logs.std() / math.sqrt(len(logs)) for logs in (low, high)))
    return bool(shifts[1] > max(math.log(5), 4 * error) and shifts.min() > math.log(4))


def conversions(own: Floats, usual: Floats, name: str) -> list[str]:
    """The likeliest ways from the one unit to the usual one, as ``recode`` takes them."""
    middles = [float(np.nanmedian(values)) for values in (own, usual)]
    if 34 < min(middles) < 42 and 93 < max(middles) < 108 and np.nanstd(own) < 3:
        return ["* 1.8 + 32" if middles[0] < middles[1] else "* 0.5555555556 - 17.7777777778"]
    seen = ratio(own, usual)

    def near(factors: list[float], within: float) -> list[float]:
        off = {f: abs(math.log(f) - abs(math.log(seen))) for f in factors}
        return sorted((f for f in factors if off[f] < math.log(within)), key=off.__getitem__)

    words = fold(name).replace("_", " ")
    named = [factor for factor, names in _FACTORS.items() if re.search(names, words)]
    factors = near(named, 1.6) or near(list(_DECIMAL), 2.5) + near(list(_FACTORS), 1.15)
    return [f"{'*' if seen > 1 else '/'} {factor:.10g}" for factor in factors[:2]]
