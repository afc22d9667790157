"""The order in which a study's rows are drawn into folds and resamples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._stats.canonical import Canonical, Ordering
from clinroc_jupyter._stats.results import Bools, Floats, Ints
from clinroc_jupyter._study.assembly.reading import Reading
from clinroc_jupyter._study.assembly.scoring import columns_of, training_rows
from clinroc_jupyter._study.sample import Sample


def ordering(reading: Reading, sample: Sample, kept: Bools, among: Bools) -> Ordering:
    """Of the rows ``among`` the sample's, which are the ``kept`` ones of those that were read.

    The first model decides it, so that its results stay when other scores are added. Those only
    break its ties.
    """
    design, y = sample.design.take(among), sample.outcome.codes[among]
    rows = slice(None) if len(y) == len(kept) else np.flatnonzero(kept)[among]
    measured: list[Floats | Bools | None] = [design.sampling_weight]
    if sample.time is not None:
        followup = sample.followup(among)
        measured += [followup.time, followup.competing]
    of_rows = y, measured, design.patient, design.copies

    def described(columns: Sequence[Numbers | Labels]) -> Canonical:
        values = np.column_stack([_values(column)[rows] for column in columns])
        categorical = [isinstance(column, Labels) for column in columns]
        return Canonical(values, categorical, *of_rows)

    if reading.candidates is not None:
        values = reading.candidates.values[rows]
        return Ordering([Canonical(values, [False] * values.shape[1], *of_rows)])
    models = [term for term in reading.terms if term.model and not term.model.fitted]
    others = [term for term in reading.terms if not term.model or term.model.fitted]
    rest = [column for term in others for column in columns_of(term, reading.scored)]
    rest += [column for _, column in reading.adjusting.columns]
    rest += [] if reading.roles.by is None else [reading.roles.by]
    blocks = [*(columns_of(term, reading.scored) for term in models), rest]
    return Ordering([described(block) for block in blocks if block])


def training_order(reading: Reading, sample: Sample, kept: Bools) -> Ints:
    """The places among the training rows, in an order in which no other row has a say."""
    training = training_rows(sample)
    order = ordering(reading, sample, kept, training)
    return replace(sample.design.take(training), ordering=order).in_order(int(training.sum()))


def _values(column: Numbers | Labels) -> Floats:
    if isinstance(column, Numbers):
        return column.values
    return np.where(column.codes < 0, np.nan, column.codes)
