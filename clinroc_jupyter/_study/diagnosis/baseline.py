"""Each variable summarised in each column of a baseline table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, Literal

import numpy as np

from clinroc_jupyter._columns.labels import plain_label
from clinroc_jupyter._columns.sequences import sequence
from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._stats.design import Design
from clinroc_jupyter._stats.groups.baseline import (
    DescribedLevels,
    DescribedNumbers,
    describe_levels,
    describe_numbers,
)
from clinroc_jupyter._stats.results import Floats, Ints
from clinroc_jupyter._stats.roc.contrasts import holm
from clinroc_jupyter._stats.significance import Significance
from clinroc_jupyter._study.precision import Precision
from clinroc_jupyter._study.request.variables import Variable
from clinroc_jupyter._study.sample import Sample
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import is_of_tests

SUMMARIES = ("mean", "sd", "median", "q1", "q3")
MOST_PAIRED = 6  # columns
_FEWEST_VALUES = 3  # among those left out


@dataclass(frozen=True, eq=False)
class Division:
    """The columns of a table: each row's ``place``, and the labels of ``name`` in each column.

    A row whose place is -1 is in none.
    """

    kind: Literal["baseline", "cohorts", "levels", "left_out"]
    name: str
    place: Ints
    labels: tuple[tuple[Any, ...], ...]
    ordered: bool = field(default=False, kw_only=True)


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


@dataclass(frozen=True)
class Pair:
    """Two columns by their places. ``p_holm`` allows for the variable's other pairs."""

    first: int
    second: int
    test: Significance
    p_holm: float


def control_labels(sample: Sample) -> list[Any]:
    """Those that some row has. Neither classes nor the censored are controls."""
    outcome = sample.outcome
    if outcome.multiclass or sample.time is not None:
        return []
    labels = outcome.classes[0]
    return [label for label in labels if not labels[1:] or outcome.has((label,)).any()]


def by_outcome(sample: Sample) -> Division:
    """The disease, then each control group. With follow-up: events, competing events, censored."""
    outcome = sample.outcome
    classes = outcome.classes if outcome.multiclass else outcome.classes[::-1]
    if outcome.competing:
        classes = (outcome.classes[1], outcome.competing, outcome.censored)
    elif 1 < len(controls := control_labels(sample)) < MOST_PAIRED:
        classes = (outcome.classes[1], *zip(controls))
    return of_labels(sample, classes)


def of_labels(sample: Sample, classes: Sequence[tuple[Any, ...]]) -> Division:
    outcome = sample.outcome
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
    tests = _index_tests(study) | _restated_markers(study) | _risks(study)
    readable = (variable for variable in study.sample.variables if variable.read is not None)
    return [variable for variable in readable if variable.asked or variable.name not in tests]


def _risks(study: Study) -> set[str]:
    """A published model's predictions are a result of the study, and no trait of a patient."""
    scores = () if study.screening is not None else study.sample.scores.values()
    return {score.name for score in scores if score.predicted_risk}


def _restated_markers(study: Study) -> set[str]:
    """Predictors such as ``CRP + 1`` that only calculate from one marker, which has its own row."""
    sample = study.sample
    if study.screening is not None or not sample.definitions:
        return set()
    markers = {sample.scores[name].column for name in study.names}
    single = (one for one in sample.definitions if len(set(one.columns)) == 1)
    return {one.name for one in single if markers.issuperset(one.columns)} - markers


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
    listed = characteristics(study)
    if not listed and division.kind != "cohorts":
        listed = [variable for variable in sample.variables if variable.read is not None]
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
    sample, seed = study.sample, study.sample.settings.seed
    for variable in variables(study, division):
        # Kept with the variable, a result outlives a change of direction or of a combination.
        if division.kind not in variable.results:
            variable.results[division.kind] = described(variable, division, sample.design, seed)
        yield variable.results[division.kind]


def pairs(sample: Sample, description: Description, division: Division) -> list[Pair]:
    """Each two of three columns or more, by the test that a table of just those would have."""
    variable, statistics, count = description.variable, description.statistics, len(division.labels)
    if not 2 < count <= MOST_PAIRED:
        return []
    if (known := variable.results.get((division.kind, "pairs"))) is not None:
        return list(known)
    # A row of medians is not tested by its means in some of the pairs.
    shown_as = statistics.shown_as if isinstance(statistics, DescribedNumbers) else None
    alike, places = replace(variable, shown_as=shown_as), list(combinations(range(count), 2))
    tests = []
    for first, second in places:
        place = np.select([division.place == first, division.place == second], [0, 1], -1)
        two = replace(
            division, place=place, labels=(division.labels[first], division.labels[second])
        )
        test = described(alike, two, sample.design, sample.settings.seed).statistics.test
        tests.append(test or Significance("none"))
    adjusted = holm(np.array([test.p_value for test in tests])).tolist()
    found = [Pair(*two, test, p) for two, test, p in zip(places, tests, adjusted, strict=True)]
    variable.results[division.kind, "pairs"] = found
    return found


def by_omission(sample: Sample) -> Division:
    """Those left out for gaps, and then those analysed."""
    assert sample.omitted is not None
    place = np.where(sample.omitted.lost, 0, 1)
    return Division("left_out", "", place, (("left out",), ("analysed",)))


def of_omitted(study: Study) -> list[Description]:
    """Not of a variable that hardly any of those left out have: that would be their rows."""
    sample, division = study.sample, by_omission(study.sample)
    omitted = sample.omitted
    assert omitted is not None
    hidden = (_index_tests(study) | _restated_markers(study)) - set(study.names)
    found = []
    for variable in omitted.variables:
        known = omitted.lost & ~np.isnan(values_of(variable))
        if omitted.design.patients(known) >= _FEWEST_VALUES and variable.name not in hidden:
            if division.kind not in variable.results:
                description = described(variable, division, omitted.design, sample.settings.seed)
                variable.results[division.kind] = description
            found.append(variable.results[division.kind])
    return found


def testable(sample: Sample, variable: Variable, division: Division) -> bool:
    """Whether its values are of independent patients of equal weight. This runs no test."""
    return _units(values_of(variable), division, sample.design)[2].simple


def values_of(variable: Variable) -> Floats:
    read = variable.read
    assert read is not None
    values = (
        read.values if isinstance(read, Numbers) else np.where(read.codes < 0, np.nan, read.codes)
    )
    return values[variable.kept]


def _units(values: Floats, division: Division, design: Design) -> tuple[Floats, Ints, Design, bool]:
    """One row for each patient in each column; or all rows, if some patient's values differ."""
    if not (placed := division.place >= 0).all():
        division = replace(division, place=division.place[placed])
        values, design = values[placed], design.take(placed)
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


def levels_of(variable: Variable, values: Floats) -> tuple[list[Any], Ints]:
    """The labels that these values have, in order; and each value's place among them, or -1."""
    read, present = variable.read, np.unique(values[~np.isnan(values)])
    assert read is not None
    place = np.where(np.isnan(values), -1, np.searchsorted(present, values))
    if isinstance(read, Numbers):
        plain = bool if variable.truths else plain_label
        return [read.texts.get(value, plain(value)) for value in present.tolist()], place
    labels = [read.labels[int(code)] for code in present]
    # Only labels in alphabetical order are moved: any other order is the user's own.
    alphabetical = all(isinstance(label, str) for label in labels) and labels == sorted(labels)
    if not alphabetical or (order := sequence(labels)) is None:
        return labels, place
    return [labels[code] for code in order], np.append(np.argsort(order), -1)[place]


def described(variable: Variable, division: Division, design: Design, seed: int) -> Description:
    values, place, design, by_row = _units(values_of(variable), division, design)
    read, count = variable.read, len(division.labels)
    assert read is not None
    present, graded = np.unique(values[~np.isnan(values)]), False
    if isinstance(read, Numbers):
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
        graded = len(present) > 2
    levels, level = levels_of(variable, values)
    if not levels:
        return Description(variable, describe_numbers(values, place, count, design), (), {}, False)
    counted = describe_levels(level, len(levels), place, count, design, ordered=graded, seed=seed)
    return Description(variable, counted, tuple(levels), {}, by_row)
