"""What a test does at one cut-off."""

from dataclasses import dataclass, fields

from clinroc_jupyter._stats.results import Estimate


@dataclass(frozen=True)
class OperatingPoint:
    """A patient is positive when ``score operator cutoff``.

    ``text`` is the cut-off as it should be printed: with enough digits to give this 2x2 table, or
    as the grade or detection limit that it stands for. ``midpoint`` lies halfway to the next
    observed score. ``rule`` is ``fixed`` for a given cut-off; otherwise ``ties`` holds every
    cut-off that the rule finds optimal. ``prevalence`` is the one stated for PPV and NPV, if any.
    """

    cutoff: float
    text: str
    midpoint: float
    operator: str
    rule: str
    ties: tuple[float, ...]
    prevalence: float | None
    tp: float
    fp: float
    fn: float
    tn: float
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    accuracy: Estimate
    false_positive_rate: Estimate
    false_negative_rate: Estimate
    lr_positive: Estimate
    lr_negative: Estimate
    odds_ratio: Estimate
    f1: Estimate
    youden: Estimate

    def __repr__(self) -> str:
        cells = ", ".join(f"{c} {getattr(self, c):.10g}" for c in ("tp", "fp", "fn", "tn"))
        lines = [f"Positive when {self.operator} {self.text} ({self.rule}): {cells}"]
        lines += [f"  {name:<20} {getattr(self, name)!r}" for name in MEASURES]
        if self.prevalence is not None:
            lines.append(f"  ppv and npv are for a prevalence of {self.prevalence:g}")
        return "\n".join(lines)


MEASURES = tuple(field.name for field in fields(OperatingPoint) if field.type is Estimate)
