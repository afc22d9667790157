"""The items of STARD 2015 and TRIPOD+AI that a report helps with. It never claims compliance."""

from collections.abc import Iterator

import pandas as pd

from clinroc_jupyter._report.document import Block, Cell, Paragraph, Table
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.accuracy.readers import modalities
from clinroc_jupyter._topics.shared.leading import fitted_here, models

# An item's number, and the parts of the report that bear on it.
Item = tuple[str, tuple[str, ...]]

_METHODS = ("methods",)
_GROUPS = ("table.subgroups", "plot.subgroups", "table.groups", "table.comparisons", "plot.forest")


def checklists(say: Writer) -> Iterator[Block]:
    """STARD is for diagnosis; TRIPOD+AI for models, predicted risks and prognostic scores."""
    prognostic = say.sample.time is not None
    lists = {} if prognostic else {"stard": list(_stard(say))}
    if prognostic or models(say.study) or "table.calibration" in say.places:
        lists["tripod"] = list(_tripod(say))
    yield Paragraph(say("checklist.preface"))
    for guideline, items in lists.items():
        yield _table(say, guideline, items)


def _stard(say: Writer) -> Iterator[Item]:
    yield "12a", ("methods", "table.cutoffs")
    yield "14", _METHODS
    if "table.indeterminate" in say.places:
        yield "15", ("methods", "table.indeterminate", "plot.flow")
    yield "16", ("methods", "table.flow", "plot.flow")
    if say.sample.factors or (
        say.sample.groups is not None
        and (say.sample.split is None or say.sample.divided is not None)
    ):
        yield "17", ("methods", *_GROUPS)
    yield "19", ("results", "table.flow", "plot.flow")
    yield "23", (*_two_by_two(say), "table.confusion", "plot.distribution")
    yield "24", ("results", "table.summary", "table.classes", "plot.roc")


def _two_by_two(say: Writer) -> tuple[str, ...]:
    """A reader study's table of agreement is between its readers."""
    return (
        ("table.counts",)
        if modalities(say.study)
        else ("table.crosstab", "table.agreement", "table.counts")
    )


def _tripod(say: Writer) -> Iterator[Item]:
    fitted, subgroups = fitted_here(say.study), "table.subgroups" in say.places
    yield "11", ("methods", "table.flow", "plot.flow")
    if fitted:
        yield from (("12a", _METHODS), ("12b", _METHODS), ("12c", _METHODS))
    if subgroups:
        yield "12d", _METHODS
    yield "12e", _METHODS
    if any(score.model and score.model.balanced for score in fitted):
        yield "13", _METHODS
    yield "15", ("methods", "table.cutoffs")
    yield "20a", ("results", "table.flow", "plot.flow")
    yield "21", ("results", "table.counts")
    if "table.coefficients" in say.places:
        yield "22", ("table.coefficients",)
    yield "23a", ("table.summary", "table.calibration", "plot.roc", "plot.calibration", "plot.time")
    if subgroups:
        yield "23b", _GROUPS


def _table(say: Writer, guideline: str, items: list[Item]) -> Table:
    headings = tuple(say(f"checklist.{column}") for column in ("item", "place", "remaining"))
    rows = [
        (
            say(f"{guideline}.{number}.topic", number=number),
            say.place(parts),
            say(f"{guideline}.{number}.remaining"),
        )
        for number, parts in items
    ]
    caption = say.paragraph([say(f"checklist.{guideline}")])
    cells = tuple(tuple(map(Cell, row)) for row in rows)
    header, numbers = tuple(map(Cell, headings)), pd.DataFrame(rows)
    return Table(guideline, caption, caption, header, cells, len(header), (), numbers, headings)
