"""A planned sample size in words: the protocol's paragraph, cautions, a table and the cell."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from clinroc_jupyter._cell.vocabulary import PLANNING
from clinroc_jupyter._report.document import Cell, Table
from clinroc_jupyter._stats.regression.development import Development
from clinroc_jupyter._stats.roc.power import (
    AucPrecision,
    Detection,
    Difference,
    RatePrecision,
    Test,
)
from clinroc_jupyter._study.plan import StudyPlan
from clinroc_jupyter._text.words import Words

# Beyond these limits the simulations of benchmarks/planning.py part from the formulas.
_FEW_PATIENTS = 20
_FEW_ERRORS = 5
_UNBALANCED = 1.5
_STRONG_MODEL = 0.8  # above it the formula asks too few (Pavlou et al., 2024)
_POWERS, _MARGINS = (0.8, 0.85, 0.9, 0.95), (0.025, 0.05, 0.075, 0.1)
_AIMS = {
    Detection: "detection",
    Difference: "difference",
    AucPrecision: "auc",
    RatePrecision: "rates",
    Development: "model",
}


def aim_name(plan: StudyPlan) -> str:
    return _AIMS[type(plan.aim)]


def _kind(plan: StudyPlan) -> str:
    return "test" if plan.is_test else "model" if aim_name(plan) == "model" else "estimate"


def protocol(plan: StudyPlan, words: Words) -> str:
    """What was assumed, what follows from it, and by which formula."""
    values = _values(plan, words)
    return words(
        "planning.paragraph",
        result=words(f"planning.{_kind(plan)}.{plan.solved}", **values),
        method=words(f"planning.method.{aim_name(plan)}", **values),
    )


def summary(plan: StudyPlan, words: Words) -> str:
    """The answer and its assumptions in two lines, and a line for each caution."""
    lines = words(f"planning.summary.{_kind(plan)}", **_values(plan, words))
    return "\n".join([lines, *cautions(plan, words)])


def cautions(plan: StudyPlan, words: Words) -> list[str]:
    """Why the study may fall short of the formula's answer."""
    aim, sentences = plan.aim, []
    if isinstance(aim, Development):
        return [words("planning.caution.strong_model")] if aim.auc > _STRONG_MODEL else []
    sizes = [plan.cases, plan.controls]
    errors: list[float] = []
    if isinstance(aim, RatePrecision):
        rates = (aim.sensitivity, aim.specificity)
        used = [(rate, size) for rate, size in zip(rates, sizes, strict=True) if rate is not None]
        sizes = [size for _, size in used]
        errors = [size * min(rate, 1 - rate) for rate, size in used]
    elif isinstance(aim, AucPrecision):
        errors = [min(sizes) * (1 - aim.auc)]
    if min(sizes) < _FEW_PATIENTS:
        sentences.append(words("planning.caution.few_patients", few=_FEW_PATIENTS))
    if any(round(count, 9) < _FEW_ERRORS for count in errors):
        sentences.append(words("planning.caution.near_limit"))
    if not isinstance(aim, RatePrecision) and max(aim.ratio, 1 / aim.ratio) > _UNBALANCED:
        sentences.append(words("planning.caution.unbalanced"))
    return sentences


def caption(plan: StudyPlan, words: Words) -> str:
    """The legend of the power or precision curve."""
    return words(f"planning.caption.{_kind(plan)}", **_values(plan, words))


def patients(plan: StudyPlan, words: Words) -> str:
    sizes = {"cases": plan.cases, "controls": plan.controls, "total": plan.total}
    return words("planning.patients", **{key: f"{size:,}" for key, size in sizes.items()})


def _alternatives(plan: StudyPlan, words: Words) -> tuple[str, list[tuple[Any, str, float]]]:
    """What the rows differ in; and for each its value, how that is written, and the cases."""
    aim = plan.aim
    if isinstance(aim, Development):
        return "criterion", [
            (name, words(f"planning.criterion.{name}"), total * aim.prevalence)
            for name, total in aim.totals.items()
        ]
    key, usual = ("power", _POWERS) if plan.is_test else ("margin", _MARGINS)
    asked = () if plan.solved == key else (plan.target,)
    targets = sorted({*usual, *asked}, reverse=not plan.is_test)
    written = _decimal if isinstance(aim, AucPrecision) else _percent
    return key, [(target, written(target), aim.cases_for(target)) for target in targets]


def table(plan: StudyPlan, words: Words) -> Table:
    """The study needed for the usual powers or margins and its own, or by each criterion."""
    key, alternatives = _alternatives(plan, words)
    others = (replace(plan, cases_exact=cases) for *_, cases in alternatives)
    sizes = [(other.cases, other.controls, other.total) for other in others]
    numbers = pd.DataFrame(sizes, columns=["cases", "controls", "total"])
    numbers.insert(0, key, [value for value, *_ in alternatives])
    rows = tuple(
        (Cell(written), *(Cell(f"{size:,}") for size in row_sizes))
        for (_, written, _), row_sizes in zip(alternatives, sizes, strict=True)
    )
    headings = tuple(words(f"planning.column.{column}") for column in numbers.columns)
    title, caption = words("planning.title"), words(f"planning.table.{key}")
    header = tuple(map(Cell, headings))
    return Table("planning", title, caption, header, rows, 1, (), numbers, headings)


def cell(given: Mapping[str, Any]) -> str:
    """The cell that equals ``sample_size(**given)``."""
    lines = (f"{key}: {value}".removesuffix(".0") for key, value in given.items())
    return "\n".join([f"%%roc {PLANNING}", *lines])


def _values(plan: StudyPlan, words: Words) -> dict[str, str]:
    aim = plan.aim
    values = {
        "patients": patients(plan, words),
        "mix": words("planning.ratio", ratio=f"{float(f'{aim.ratio:.4g}'):.10g}")
        if plan.prevalence is None
        else words("planning.prevalence", prevalence=_percent(plan.prevalence)),
    }
    if isinstance(aim, Test):
        return values | _test_values(plan, aim, words)
    if isinstance(aim, Development):
        counted = words("planning.parameters", count=aim.parameters)
        return values | {"auc": _decimal(aim.auc), "parameters": counted, "r2": f"{aim.r2:#.3g}"}
    # What was worked out is rounded against the study, so that the text never promises too much.
    margin = _rounded(plan.target, up=True) if plan.solved == "margin" else plan.target
    if isinstance(aim, AucPrecision):
        measures = [words("planning.measure.auc", value=_decimal(aim.auc))]
        width = _decimal(margin)
    else:
        rates = {"sensitivity": aim.sensitivity, "specificity": aim.specificity}
        measures = [
            words(f"planning.measure.{name}", value=_percent(rate))
            for name, rate in rates.items()
            if rate is not None
        ]
        width = words("planning.points", points=f"{100 * margin:.10g}")
    level = _percent(1 - aim.alpha)
    return values | {"measures": words.join(measures), "margin": width, "level": level}


def _test_values(plan: StudyPlan, test: Test, words: Words) -> dict[str, str]:
    auc = _decimal(_rounded(test.auc, up=True) if plan.solved == "auc" else test.auc)
    power = min(_rounded(plan.target, up=False), 0.999) if plan.solved == "power" else plan.target
    values = {
        "power": _percent(power),
        "alpha": words(f"planning.sides.{test.sides}", alpha=f"{test.alpha:.10g}"),
        "effect": words("planning.effect.detection", auc=auc),
    }
    if isinstance(test, Difference):
        values["effect"] = words(
            "planning.effect.difference", auc=auc, versus=_decimal(test.versus)
        )
        values["correlation"] = _decimal(test.correlation)
    return values


def _rounded(value: float, *, up: bool) -> float:
    thousandths = round(1000 * value, 6)
    return (math.ceil(thousandths) if up else math.floor(thousandths)) / 1000


def _decimal(value: float) -> str:
    """Two decimals, or as many as were given, up to six."""
    text = f"{value:.6f}"
    return text[:-4] + text[-4:].rstrip("0")


def _percent(share: float) -> str:
    return f"{100 * share:.8g}%"
