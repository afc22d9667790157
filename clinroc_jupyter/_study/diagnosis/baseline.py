"""Each variable summarised in each column of a baseline table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from clinroc_jupyter._columns.labels import Labels, plain_label
from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.baseline import (
    DescribedLevels,
    DescribedNumbers,
    describe_levels,
    describe_numbers,
)
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._study.precision import Precision
from clinroc_jupyter._study.request.variables import Variable
from clinroc_jupyter._study.sample import Sample
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import is_of_tests

SUMMARIES = ("mean", "sd", "median", "q1", "q3")


@dataclass(frozen=True, eq=False)
class Division:
    """The columns of a table: each row's ``place``, and the labels of ``name`` in each column."""

    kind: Literal["baseline", "cohorts"]
    name: str
    place: Ints
    labels: tuple[tuple[Any, ...], ...]


@dataclass(frozen=True, eq=False)
class Description:
    """``levels`` label the counts. ``limits`` has the texts of results beyond detection.

    ``by_row`` says that the variable differs between a patient's rows, so that all were counted.
    """

    variable: Variable
    statistics: DescribedNumbers | DescribedLevels
    levels: tuple[Any, ...]
    limits: dict[float, str]
    by_row: bool
    precision: Precision | None = None  # of a measurement

    @property
    def missing(self) -> list[int]:
        if isinstance(self.statistics, DescribedLevels):
            return list(self.statistics.missing)
        return [group.missing for group in self.statistics.groups]


def by_outcome(sample: Sample) -> Division:
    """The disease first. With follow-up: the events, any competing events, and the censored."""
    outcome = sample.outcome
    classes = outcome.classes if outcome.multiclass else outcome.classes[::-1]
    if outcome.competing:
        classes = (outcome.classes[1], outcome.competing, outcome.censored)
    columns = [(labels, rows) for labels in classes if (rows := outcome.has(labels)).any()]
    place = np.argmax([rows for _, rows in columns], axis=0)
    return Division("baseline", outcome.name, place, tuple(labels for labels, _ in columns))


def by_group(sample: Sample) -> Division:
    groups, codes = sample.groups, sample.group_codes
    assert groups is not None
    labels = tuple((groups.labels[code],) for code in codes)
    return Division("cohorts", groups.name, np.argsort(codes)[groups.codes], labels)


def sizes(sample: Sample, division: Division) -> list[int]:
    """The patients in each column."""
    return [sample.design.patients(division.place == k) for k in range(len(division.labels))]


def characteristics(study: Study) -> list[Variable]:
    """What describes the patients. An index test does not, unless ``describe`` names it."""
    tests = _index_tests(study)
    readable = (variable for variable in study.sample.variables if variable.read is not None)
    return [variable for variable in readable if variable.asked or variable.name not in tests]


def _index_tests(study: Study) -> set[str]:
    """A model's predictor is a characteristic all the same, and so is a prognostic factor.

    A marker that the author hid goes too, unless it is part of a combination.
    """
    if study.screening is not None or study.sample.time is not None:
        return set()
    scores = study.sample.scores.values()
    models = (score.predictions for score in scores if score.predictions)
    predictors = {str(coding.predictor.column) for model in models for coding in model.codings}
    every = is_of_tests(study) or any(score.kind == "readers" for score in scores)
    reported = {*study.names, *(key.name for key in study.part_keys())}
    tests = (score for score in scores if every or score.yes_no or score.name not in reported)
    return {score.name for score in tests if score.column not in predictors}


def variables(study: Study, division: Division) -> list[Variable]:
    """Groups are also compared on their outcomes. A screen has the markers that are picked."""
    sample = study.sample
    listed = characteristics(study) or [v for v in sample.variables if v.read is not None]
    everyone = np.ones(len(sample.outcome.codes), bool)
    if study.screening is not None:
        for name in (
            name for name in study.names if all(variable.name != name for variable in listed)
        ):
            score = sample.scores[name]
            read = Numbers(score.values, texts=score.texts, graded=score.graded)
            listed.append(Variable(name, name, read, everyone))
    name = sample.outcome.name
    if division.kind == "cohorts":
        listed = [variable for variable in listed if variable.column != name]
        listed.insert(0, Variable(name, name, sample.outcome.labels, everyone))
    return [variable for variable in listed if variable.column != division.name]


def descriptions(study: Study, division: Division) -> Iterator[Description]:
    for variable in variables(study, division):
        # Kept with the variable, a result outlives a change of direction or of a combination.
        if division.kind not in variable.results:
            variable.results[division.kind] = _described(study.sample, variable, division)
        yield variable.results[division.kind]


def testable(sample: Sample, variable: Variable, division: Division) -> bool:
    """Whether its values are of independent patients of equal weight. This runs no test."""
    return _units(_values(variable), division, sample.design)[2].simple


def _values(variable: Variable) -> Floats:
    read = variable.read
    assert read is not None
    values = (
        read.values if isinstance(read, Numbers) else np.where(read.codes < 0, np.nan, read.codes)
    )
    return values[variable.kept]


def _units(values: Floats, division: Division, design: Design) -> tuple[Floats, Ints, Design, bool]:
    """One row for each patient in each column; or all rows, if some patient's values differ."""
    if design.patient is None:
        return values, division.place, design, False
    count = len(division.labels)
    slots, unit = np.unique(design.patient * count + division.place, return_inverse=True)
    per_unit = np.full(len(slots), np.nan)
    known = ~np.isnan(values)
    per_unit[unit[known]] = values[known]
    if np.any(per_unit[unit[known]] != values[known]):
        return values, division.place, design, True
    weight = None
    if design.weight is not None and not design.frequency:
        weight = np.bincount(unit, design.weight) / np.bincount(unit)
    # A patient with rows in two columns is still there twice, and so allows no test.
    once = Design(weight, False, slots // count).take(np.arange(len(slots)))
    return per_unit, slots % count, once, False


def _measured(
    values: Floats, place: Ints, count: int, design: Design, shown_as: Any, seed: int
) -> DescribedNumbers:
    """In a unit that is a power of two, which changes no digit and keeps the squares finite."""
    unit = 2.0 ** (int(np.frexp(np.fmax.reduce(np.abs(values), initial=0))[1]) - 1)
    statistics = describe_numbers(values / unit, place, count, design, shown_as=shown_as, seed=seed)
    groups = (
        replace(group, **{key: getattr(group, key) * unit for key in SUMMARIES})
        for group in statistics.groups
    )
    return replace(statistics, groups=tuple(groups))


def _described(sample: Sample, variable: Variable, division: Division) -> Description:
    values, place, design, by_row = _units(_values(variable), division, sample.design)
    read, count, seed = variable.read, len(division.labels), sample.settings.seed
    assert read is not None
    present = np.unique(values[~np.isnan(values)])
    if isinstance(read, Labels):
        levels, graded = [read.labels[int(code)] for code in present], False
    else:
        limits = {value: text for value, text in read.texts.items() if value in present}
        if not read.graded and (variable.shown_as is not None or len(present) != 2):
            shown_as = "median" if limits else variable.shown_as
            statistics = _measured(values, place, count, design, shown_as, seed)
            if limits:  # no mean is known
                ranked = (replace(group, mean=np.nan, sd=np.nan) for group in statistics.groups)
                statistics = replace(statistics, groups=tuple(ranked), smd=np.nan)
            by_mean = statistics.shown_as == "mean"
            spreads = (group.sd if by_mean else group.q3 - group.q1 for group in statistics.groups)
            precision = Precision.of(present, spreads)
            return Description(variable, statistics, (), limits, by_row, precision)
        levels = [limits.get(value, plain_label(value)) for value in present.tolist()]
        graded = len(present) > 2
    if not levels:
        return Description(variable, describe_numbers(values, place, count, design), (), {}, False)
    level = np.where(np.isnan(values), -1, np.searchsorted(present, values))
    counted = describe_levels(level, len(levels), place, count, design, ordered=graded, seed=seed)
    return Description(variable, counted, tuple(levels), {}, by_row)
