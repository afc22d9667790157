"""What one study's paper holds: its design's plan, less what the study does not offer."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._paper.designs import (
    classes,
    learners,
    markers,
    model,
    no_model,
    prognosis,
    readers,
    screen,
    tests,
)
from clinroc_jupyter._paper.items import Item, Plan, Sort, paragraph
from clinroc_jupyter._study.request.settings import as_list
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import PaperDesign, subject_of
from clinroc_jupyter._text.words import some
from clinroc_jupyter._topics import contents
from clinroc_jupyter.errors import RocError

PLANS: Mapping[PaperDesign, Plan] = {
    "markers": markers.PLAN,
    "tests": tests.PLAN,
    "readers": readers.PLAN,
    "model": model.PLAN,
    "prognosis": prognosis.PLAN,
    "classes": classes.PLAN,
    "screen": screen.PLAN,
}
_IN_EVERY_METHODS = ("tuning", "primary", "software")
_FIRST_TABS = ("summary", "roc")
_LAST_TABS = ("flow", "folds")  # in a paper, but seldom looked at
_MOST_ROWS_LETTERED = 3  # cohorts


@dataclass(frozen=True, kw_only=True)
class Outline:
    """The panel, the manuscript and the supplement all read this.

    ``abstract`` and ``methods`` name topics. ``extra`` is in the panel and the full report alone.
    """

    design: PaperDesign
    primary: str
    comparators: tuple[str, ...]
    cohort: str | None
    abstract: tuple[str, ...]
    methods: tuple[str, ...]
    main: tuple[Item, ...]
    supplement: tuple[Item, ...]
    extra: tuple[Item, ...]

    @staticmethod
    def of(study: Study, main: Any = None) -> "Outline":
        """``main`` lists the main text's kinds, for an author who wants others.

        ``calibration`` stands for the table and the plot, and ``table.calibration`` for one.
        """
        subject, topics = subject_of(study), contents.topics(study)
        plan = learners.PLAN if "learners" in topics else PLANS[subject.design]
        plan = no_model.PLAN if "nothing_kept" in topics else plan
        offered = [Item("table", (kind,)) for kind in contents.table_kinds(study)]
        offered += [Item("plot", (kind,)) for kind in contents.plot_kinds(study)]
        left = {*ids(offered), *(f"paragraph.{name}" for name in topics)}
        first, second = (list(_taken(study, part, left)) for part in (plan.main, plan.supplement))
        extra = _among(offered, left)
        if main is not None:
            wanted = _named(offered, as_list(main))
            others = set(ids(offered)) - wanted
            wanted |= set(ids(of_sort(first, "paragraph")))
            first, second, extra = (
                _among([*first, *second, *extra], wanted),
                _among([*first, *second], others),
                _among(extra, others),
            )
            first += _paragraphs_for(study, first)
        told = {*kinds(first, "paragraph"), *plan.also_in_methods, *_IN_EVERY_METHODS}
        groups, cohort = study.sample.groups, subject.cohort
        return Outline(
            design=subject.design,
            primary=subject.primary,
            comparators=subject.comparators,
            cohort=None if groups is None or cohort is None else str(groups.labels[cohort]),
            abstract=tuple(name for name in plan.abstract if name in topics),
            methods=tuple(name for name in topics if name in told),
            main=tuple(first),
            supplement=tuple(second),
            extra=tuple(extra),
        )

    @property
    def held(self) -> list[str]:
        """The ids of the main text's tables and plots."""
        return ids(item for item in self.main if item.sort != "paragraph")

    @property
    def ids(self) -> list[str]:
        """Of every table and plot that the study offers."""
        return [*self.held, *ids((*self.supplement, *self.extra))]

    def tabs(self, sort: Sort) -> tuple[str, ...]:
        """Every kind of table or of plot: the one that the panel opens on, then the paper's."""
        every = kinds((*self.main, *self.supplement, *self.extra), sort)
        return tuple(sorted(every, key=lambda kind: (kind not in _FIRST_TABS, kind in _LAST_TABS)))


def of_sort(items: Iterable[Item], sort: Sort) -> list[Item]:
    return [item for item in items if item.sort == sort]


def kinds(items: Iterable[Item], sort: Sort) -> list[str]:
    return [kind for item in of_sort(items, sort) for kind in item.kinds]


def ids(items: Iterable[Item]) -> list[str]:
    return [name for item in items for name in item.ids]


def _among(items: Iterable[Item], wanted: Collection[str]) -> list[Item]:
    narrowed = (
        replace(item, kinds=tuple(k for k in item.kinds if f"{item.sort}.{k}" in wanted))
        for item in items
    )
    return [item for item in narrowed if item.kinds]


def _taken(study: Study, listed: Iterable[Item], left: set[str]) -> Iterator[Item]:
    """Each is taken out of ``left``, so that a paper has nothing twice."""
    crowded = study.sample.train is not None and len(study.sample.group_codes) > _MOST_ROWS_LETTERED
    for planned in listed:
        for item in _among([planned], left):
            if item.when(study):
                left.difference_update(item.ids)
                if crowded and item.sort == "plot":
                    yield from (replace(item, kinds=(kind,)) for kind in item.kinds)
                else:
                    yield item


def _named(offered: list[Item], typed: Iterable[Any]) -> set[str]:
    chosen: set[str] = set()
    for name in typed:
        if not (matching := [item for item in offered if fold(name) in (*item.kinds, *item.ids)]):
            listed = some(dict.fromkeys(item.kinds[0] for item in offered), 40)
            raise RocError("not_in_this_paper", option="main", given=name, kinds=listed)
        chosen.update(ids(matching))
    return chosen


def _paragraphs_for(study: Study, main: list[Item]) -> list[Item]:
    """A table or a figure that the author moves to the main text brings its sentences."""
    told, held = kinds(main, "paragraph"), set(ids(main))
    return [
        paragraph(name)
        for name, topic in contents.topics(study).items()
        if name not in told and held.intersection(topic.ids)
    ]
