"""Which differences between stacked tables are asked about, and which answers could run."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from clinroc_jupyter._columns.doubts import Doubt
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._data.prepared import Prepared
from clinroc_jupyter._stats.results import Ints
from clinroc_jupyter._study.assembly.asking import questions_of
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter.errors import RocError


@contextmanager
def sources_first(request: Request, inputs: Inputs) -> Iterator[None]:
    """Labels spelt in two ways make an outcome of four classes, or a column that is unreadable."""
    _ask(request, inputs.prepared, [request.outcome])
    try:
        yield
    except RocError as error:
        _ask(request, inputs.prepared, [error.values.get("name"), *sorted(inputs.taken, key=str)])
        raise


def _ask(request: Request, prepared: Prepared | None, typed: Iterable[object]) -> None:
    if prepared is None or not prepared.sources.parts:
        return
    wanted = {fold(name) for name in typed if isinstance(name, str)}
    names = [str(key) for key in prepared.frame.columns if fold(key) in wanted]
    doubts = between_sources(request, prepared, names)
    for question in questions_of(doubts, np.ones(len(prepared.frame), bool), prepared):
        raise question from None


def between_sources(
    request: Request,
    prepared: Prepared,
    used: Iterable[str],
    classes: Ints | None = None,
    optional: Collection[str] = (),
) -> list[Doubt]:
    """A row is analysed even if it lacks one of the ``optional`` columns."""
    if not prepared.sources.parts:
        return []
    differences, names = prepared.differences, prepared.behind(used)
    patient = fold(request.id) if isinstance(request.id, str) else None
    doubts: list[Doubt] = []
    for key in prepared.given.columns:
        if fold(key) == patient:
            doubts += differences.shared_identifiers(key)
            doubts += (
                doubt for doubt in differences.of(key) if doubt.code == "source_lacks_column"
            )
        elif str(key) in names and key != prepared.sources.column:
            doubts += differences.of(key, classes)
    # A defined column may take from each table what that has, as first(a, b) does.
    direct = {*used, *prepared.conditioned}
    return [
        _runnable(doubt, request, prepared, optional)
        for doubt in doubts
        if doubt.name in direct or not _made_good(doubt, prepared, direct)
    ]


def _made_good(doubt: Doubt, prepared: Prepared, used: Collection[str]) -> bool:
    derived = [name for name in prepared.derived_from(doubt.name) if name in used]
    filled = (prepared.frame[name].iloc[doubt.rows].notna().any() for name in derived)
    picks = (prepared.formulas[name].picks_first for name in derived)
    return doubt.code == "source_lacks_column" and all(filled) and all(picks)


def _runnable(
    doubt: Doubt, request: Request, prepared: Prepared, optional: Collection[str]
) -> Doubt:
    """Less ``confirmed``, if the study could not go on without that table's rows."""
    source = fold(prepared.sources.column)
    outcome, by = (fold(v) if isinstance(v, str) else None for v in (request.outcome, request.by))
    validating = by == source and request.train is not None
    if doubt.code == "identifiers_in_sources":
        blocked = validating
    elif doubt.code == "source_lacks_column":
        last = len(np.unique(prepared.differences.origin)) == 2
        trains = fold(request.train) == fold(doubt.values["source"])
        needed = doubt.name not in optional and (outcome == source or validating) and last
        blocked = needed or (validating and trains and doubt.name not in optional)
    else:
        # As other categories, they would be classes of the outcome, or unknown to a frozen model.
        blocked = doubt.code == "labels_in_sources" and (validating or fold(doubt.name) == outcome)
    answers = [answer for answer in doubt.answers if answer.option != "confirmed"]
    return (
        replace(doubt, answers=answers)
        if blocked and doubt.name not in prepared.confirmed
        else doubt
    )
