"""Who is analysed: the rows that are left out, the controls, and the cohorts."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.rounding import equalised
from clinroc_jupyter._columns.source import findings_of
from clinroc_jupyter._data.times import unit_in_name
from clinroc_jupyter._models.folds import split_rows
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.results import Bools, Floats
from clinroc_jupyter._study.assembly.reading import Reading
from clinroc_jupyter._study.flow import Flow, sift
from clinroc_jupyter._study.request import conflicts
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.roles import checked_horizons, followed_through, in_time_unit
from clinroc_jupyter._study.request.settings import is_number
from clinroc_jupyter._study.sample import DRAWN, Sample
from clinroc_jupyter._text.words import Finding, Phrase, some
from clinroc_jupyter.errors import RocError

_SAME_TIME = 1.5e-8  # relative; the tolerance of R's survival


def sifted(reading: Reading) -> tuple[Sample, Bools]:
    """The sample without its scores, and which of the given rows it has."""
    request, outcome, roles = reading.request, reading.outcome, reading.roles
    settings, labels, columns = request.settings, outcome.labels, reading.columns
    kept, flow = sift(len(outcome.codes), reading.gaps())
    if flow.left_out:
        outcome = outcome.take(kept)
        _check_remainder(outcome, flow, {name for name, _ in columns}, timed=request.has("time"))
    design = roles.design(kept)
    conflicts.check_design(settings, design)
    findings: list[Finding] = []
    if (prepared := reading.inputs.prepared) is not None:
        flow, findings = flow.after(prepared), [*findings_of(prepared.frame), *prepared.findings]
    findings += [*labels.findings_in(kept), *roles.findings(kept)]
    findings += [finding for _, column in columns for finding in column.findings_in(kept)]
    partition = _partition(request, roles.groups(kept), outcome, design)
    sample = Sample(outcome, {}, design, settings, flow, _once(findings), roles.names, **partition)
    sample = replace(sample, prepared=prepared)
    if roles.time is not None and request.horizons is not None:
        sample = _timed(sample, roles.time.values[kept], request.horizons)
    return sample, kept


def _timed(sample: Sample, time: Floats, given: tuple[Any, ...]) -> Sample:
    name = sample.columns["time"]
    unit = unit_in_name(name) if sample.prepared is None else sample.prepared.time_unit(name)
    numbers = in_time_unit(given, unit, name)
    time = equalised(time, _SAME_TIME, list(filter(is_number, numbers)))
    horizons = checked_horizons(numbers, time, sample.outcome.codes == 1, name)
    time = followed_through(horizons, time, sample.outcome.has(sample.outcome.censored))
    spans = {
        horizon: typed
        for horizon, typed in zip(numbers, given, strict=True)
        if isinstance(typed, str)
    }
    return replace(sample, time=time, horizons=horizons, time_unit=unit, spans=spans)


def _check_remainder(outcome: Outcome, flow: Flow, scored: set[str], *, timed: bool) -> None:
    if flow.analysed and (np.any(outcome.codes == 1) if timed else np.ptp(outcome.codes) > 0):
        return
    lost = Counter[str]()
    for loss in flow.losses:
        lost[loss.column] += loss.rows
    counted = (Phrase("subject.lost", name=name, rows=rows) for name, rows in lost.most_common())
    cure = Phrase("cure.gaps" if scored & set(lost) else "cure.rows")
    about = {"columns": some(counted, 4), "cure": cure}
    if not flow.analysed:
        raise RocError("no_rows_left", **about)
    labels = outcome.labels.describe()
    raise RocError("one_class_left", outcome=outcome.name, labels=labels, **about)


def _partition(
    request: Request, groups: Labels | None, outcome: Outcome, design: Design
) -> dict[str, Any]:
    """The groups, and which of them fixes the model and the cut-off."""
    if request.split is not None and request.train is None:
        test = split_rows(outcome.codes, design.patient, request.split, request.settings.seed)
        groups = Labels(test.astype(np.int64), DRAWN, name="split")
        return {"groups": groups, "train": 0, "split": request.split}
    if groups is None or request.train is None:
        return {"groups": groups}
    train = groups.find(request.train)
    training = groups.codes == train
    if training.all():
        raise RocError("nothing_to_validate", option="train", name=groups.name, train=request.train)
    if np.ptp(outcome.codes[training]) == 0:
        labels = outcome.take(training).labels.describe()
        raise RocError("one_class_in_training", option="train", outcome=outcome.name, labels=labels)
    if design.patient is not None:
        shared = np.intersect1d(design.patient[training], design.patient[~training])
        if len(shared):
            raise RocError("patients_in_both_cohorts", option="train", count=len(shared))
    if request.split is None:
        return {"groups": groups, "train": train}
    patient, seed = design.take(training).patient, request.settings.seed
    test = split_rows(outcome.codes[training], patient, request.split, seed)
    divided = {"train": 0, "split": request.split, "divided": groups.labels[train]}
    return {"groups": _divided(groups, train, test), **divided}


def _divided(groups: Labels, train: int, test: Bools) -> Labels:
    """Train and test in place of one cohort, then the others under labels that are not those."""
    others = [label for code, label in enumerate(groups.labels) if code != train]
    others = [f"external {label}" if fold(label) in DRAWN else label for label in others]
    codes = groups.codes + len(DRAWN) - (groups.codes > train)
    codes[groups.codes == train] = test
    return Labels(codes, (*DRAWN, *others), name=groups.name)


def _once(findings: list[Finding]) -> tuple[Finding, ...]:
    """A column that serves two scores is remarked on once."""
    return tuple({repr(finding): finding for finding in findings}.values())
