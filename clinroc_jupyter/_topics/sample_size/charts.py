"""A planned study's power, precision or shrinkage with fewer or more cases."""

import numpy as np

from clinroc_jupyter._report.chart import Axis, Chart, Line, Points, Texts
from clinroc_jupyter._stats.regression.development import Development
from clinroc_jupyter._stats.roc.power import RatePrecision
from clinroc_jupyter._study.plan import StudyPlan
from clinroc_jupyter._text.words import Words


def power_chart(plan: StudyPlan, words: Words) -> Chart:
    """The curve up to twice the planned size, with the plan marked on it."""
    planned, most = plan.cases_exact, max(2 * plan.cases, 10)
    # A margin grows without bound as the study shrinks, and would flatten the rest of the curve.
    fewest = min(2, planned) if plan.is_test else planned / 5
    cases = np.union1d(np.linspace(fewest, most, 120), [planned])
    achieved = np.array([plan.aim.achieved(size) for size in cases])
    if plan.is_test:
        axis = Axis(words("planning.chart.power"), 0, 1, proportion=True)
    elif isinstance(plan.aim, Development):
        axis = Axis(words("planning.chart.shrinkage"), 0.5, 1)
    else:
        rates = isinstance(plan.aim, RatePrecision)
        axis = Axis(words("planning.chart.margin"), 0, float(achieved[0]), proportion=rates)
    x, y = np.array([planned]), np.array([plan.target])
    guide = np.array([0, planned, planned]), np.array([plan.target, plan.target, axis.low])
    label = words("planning.chart.point", cases=f"{plan.cases:,}", controls=f"{plan.controls:,}")
    return Chart(
        Axis(words("planning.chart.cases"), 0, most),
        axis,
        (
            Line("guide", *guide, tone="muted", dash="dashed", weight="thin"),
            Line("curve", cases, achieved, tone=0),
            Points("plan", x, y, tone=0),
            Texts("size", x, y, (label,), beside=True),
        ),
        square=False,
    )
