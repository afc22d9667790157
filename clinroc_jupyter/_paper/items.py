"""The words in which a design lists its paper."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.topic import always

Sort: TypeAlias = Literal["paragraph", "table", "plot"]
Condition: TypeAlias = Callable[[Study], bool]


@dataclass(frozen=True)
class Item:
    """A paragraph of these topics, a table of this kind, or a figure of these kinds of plot.

    A paper has it if the study offers it and ``when`` holds. A figure marks any ``cutoffs``.
    """

    sort: Sort
    kinds: tuple[str, ...]
    when: Condition = field(default=always, compare=False, repr=False)
    cutoffs: bool = field(default=True, compare=False, repr=False, kw_only=True)

    @property
    def ids(self) -> tuple[str, ...]:
        """As a sentence cites them: ``table.summary``."""
        return tuple(f"{self.sort}.{kind}" for kind in self.kinds)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """``abstract`` names topics. Methods has the paragraphs' topics and ``also_in_methods``.

    The supplement has what ``supplement`` lists and the main text did not take.
    """

    abstract: tuple[str, ...]
    main: tuple[Item, ...]
    supplement: tuple[Item, ...]
    also_in_methods: tuple[str, ...] = ()


def paragraph(*topics: str) -> Item:
    """The topics are named in ``_topics/order.py``."""
    return Item("paragraph", topics)


def table(kind: str, when: Condition = always) -> Item:
    return Item("table", (kind,), when)


def figure(*kinds: str, when: Condition = always) -> Item:
    """Several kinds make one lettered figure, with a row for each cohort."""
    return Item("plot", kinds, when)
