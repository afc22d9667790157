"""A category that a model meets only in the patients whom it is validated on."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._models.design.coding import MOST_CATEGORIES, names_patients
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.assembly.reading import Reading
from clinroc_jupyter._study.assembly.scoring import columns_of, training_rows
from clinroc_jupyter._study.assembly.sifting import sifted
from clinroc_jupyter._syntax.answers import Answer, excluding
from clinroc_jupyter._text.words import Phrase, quoted, some
from clinroc_jupyter.errors import RocError

_MOST_ASKED_APART = 3
_MOST_OFFERED = 6


def new_categories(reading: Reading) -> Iterator[RocError]:
    """A built-in model has no coefficient for them, so only the user can say what they count as."""
    predictors = {
        column.name: column
        for term in reading.terms
        if term.model is not None and term.model.built_in
        for column in columns_of(term, reading.scored)
        if isinstance(column, Labels)
    }
    if not predictors or not (reading.request.has("train") or reading.request.has("split")):
        return
    try:
        sample, kept = sifted(reading)
    except RocError:
        return  # it is raised in its turn, unless an answer to another question cures it
    training = training_rows(sample)
    for column in predictors.values():
        codes = column.codes[kept]
        known = np.bincount(codes[training & (codes >= 0)], minlength=len(column.labels))
        present = np.unique(codes[codes >= 0])
        new = [code for code in present.tolist() if not known[code]]
        if len(present) > MOST_CATEGORIES or names_patients(len(present), len(codes)):
            continue  # the model refuses it
        commonest = np.argsort(-known, kind="stable")[: min(_MOST_OFFERED, (known > 0).sum())]
        offered = [column.labels[code] for code in sorted(commonest)]
        for asked in [new] if len(new) > _MOST_ASKED_APART else [[code] for code in new]:
            labels = [column.labels[code] for code in asked]
            left = (codes >= 0) & ~np.isin(codes, new) & ~training
            answers = _answers(reading, column, labels, offered, codes < 0, leave=bool(left.any()))
            about = {"name": column.name, "count": int(np.isin(codes, asked).sum())}
            if answers:
                yield RocError(
                    "category_not_in_training",
                    **about,
                    labels=some(quoted(labels)),
                    answers=answers,
                )
            else:
                yield RocError("predictor_not_in_training", **about)
                break


def _answers(
    reading: Reading,
    column: Labels,
    labels: Sequence[Any],
    known: Sequence[Any],
    missing: Bools,
    *,
    leave: bool,
) -> list[Answer]:
    """Those that would run. ``leave`` says that some validation rows have a known category."""
    prepared, name = reading.inputs.prepared, column.name
    if prepared is None or column.may_identify() or name == reading.roles.names.get("by"):
        return []
    answers = []
    if name in map(str, prepared.given.columns):
        answers += [
            Answer(
                "recode", {name: dict.fromkeys(labels, to)}, Phrase("answer.counted_as", label=to)
            )
            for to in known
        ]
    joinable = isinstance(prepared.data.where, str | None)
    if leave and joinable and name in map(str, prepared.frame.columns):
        # A row without a value does not meet the condition either.
        key = "answer.leave_out_with_gaps" if missing.any() else "answer.leave_out"
        answers.append(excluding(name, labels, Phrase(key, count=int(missing.sum()))))
    return answers
