"""What the calibration plot and the decision curve share."""

from collections.abc import Sequence

from clinroc_jupyter._report.chart import Mark
from clinroc_jupyter._study.prediction import forecasts
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.risks.curves import risk_keys
from clinroc_jupyter._topics.shared import drawing, marker_axis
from clinroc_jupyter._view.legend import Entry
from clinroc_jupyter._view.view import View


def of_probabilities(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    """The drawn curves that are probabilities. A study without any is an error that says why."""
    keys = risk_keys(study)
    for key in keys[:1]:
        forecasts.smooth(study.sample, key)
    names = {key.name for key in keys}
    return [entry for entry in drawing.drawn(study, entries) if entry.key.name in names]


def focus(view: View, entries: Sequence[Entry]) -> Entry:
    """The selected curve; in another cohort's panel, that of the same score and horizon."""
    alike = [e for e in entries if (e.key.name, e.key.horizon) == (view.name, view.horizon)]
    return marker_axis.focus(alike or entries)


def threshold_line(
    study: Study, view: View, entries: Sequence[Entry], low: float, high: float
) -> list[Mark]:
    """The selected curve's cut-off, as a threshold probability. Cohorts share theirs."""
    for entry in [focus(view, entries)] if entries else []:
        shared = study.sample.train is not None and entry.key.name == view.name
        if (entry.selected or shared) and 0 <= (x := study.thresholds(entry.key)[0]) <= 1:
            return [drawing.segment("cutoff line", [x, x], [low, high], entry.tone, "dotted")]
    return []
