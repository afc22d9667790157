"""What an option's value is read against, and what completion may offer for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from clinroc_jupyter._cell.reading import Names
from clinroc_jupyter._cell.scope import Scope
from clinroc_jupyter._models.model import Model
from clinroc_jupyter._syntax.quoting import must_quote, quote
from clinroc_jupyter._syntax.spans import Span

# Each text that may be inserted, with its kind.
Choices: TypeAlias = dict[str, str]

_MOST_LABELS = 100


@dataclass(frozen=True)
class ScoreEntry:
    """One entry of ``scores``. ``sources`` are the columns or variables that stand for it.

    ``parts`` are the tests that it combines, or its readers, which options name as they do curves.
    """

    name: str
    value: Any
    place: Span
    titled: bool
    sources: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Context:
    """The cell around an option: ``given`` has each option's value, one for each of its lines.

    ``outcome`` is a column's name or rows, typed at ``place``, and ``path`` the data's file.
    ``plots`` are the kinds of plot, which only the layers above know.
    """

    scope: Scope
    given: Mapping[str, Sequence[Span]] = field(default_factory=dict)
    outcome: Any = None
    place: Span | None = None
    scores: Sequence[ScoreEntry] = ()
    path: str | None = None
    plots: Sequence[str] = ()

    @cached_property
    def labels(self) -> Names:
        """The outcome's."""
        if self.place is None:
            return Names(())
        with self.place.blamed():
            return self.scope.labels(self.outcome)

    @property
    def screening(self) -> bool:
        return any(score.place.plain == "*" for score in self.scores)

    @cached_property
    def curves(self) -> Names:
        """The display names, and the parts of combinations."""
        if self.screening:
            return self.scope.columns
        return Names(name for score in self.scores for name in (score.name, *score.parts))

    @cached_property
    def curve_names(self) -> dict[str, str]:
        """What ``roc()`` is told for each way of naming a curve."""
        if self.screening:
            return {name: name for name in self.scope.columns.all}
        names: dict[str, str] = {}
        for score in self.scores:
            is_variable = not isinstance(score.value, str) and len(score.sources) == 1
            for source in score.sources:
                if is_variable:
                    names |= {source: score.name, f"@{source}": score.name}
                else:
                    names[source] = source
            # A table's columns may each be a curve, and a Series is also known by its own name.
            series_name = getattr(score.value, "name", None)
            columns = getattr(
                score.value, "columns", [series_name] if isinstance(series_name, str) else []
            )
            names |= {str(column): str(column) for column in columns}
        return names | {name: name for name in self.curves.all}

    @property
    def models(self) -> dict[str, Model]:
        return {s.name: s.value for s in self.scores if isinstance(s.value, Model)}

    def labels_in(self, name: Span) -> Names:
        """The labels of the column or variable that is typed here, if there is one."""
        source = self.scope.named(name)
        return Names(()) if source is None else self.scope.labels(source)


def spelled(names: Iterable[str], kind: str) -> Choices:
    return {quote(name) if must_quote(name) else name: kind for name in names}


def offered_labels(labels: Names) -> Choices:
    """None of a column with so many that they are measurements or identifiers."""
    return spelled(labels.all, "label") if len(labels.all) <= _MOST_LABELS else {}


def offered_words(*words: str) -> Choices:
    return dict.fromkeys(words, "value")


def offered_columns(scope: Scope) -> Choices:
    return spelled(scope.columns.all, "column")


def offered_variables(scope: Scope, *, estimators: bool = False) -> Choices:
    def suits(value: Any) -> bool:
        if can(value, "fit") or isinstance(value, Model):
            return estimators
        return (can(value, "__array__") or isinstance(value, list)) and value is not scope.data

    names = [name for name in scope.names() if suits(scope.namespace[name])]
    signs = ("", "@") if scope.data is None else ("@",)
    return {sign + name: "variable" for sign in signs for name in names}


def can(value: Any, method: str) -> bool:
    # Asking the class runs none of the object's own code.
    return hasattr(type(value), method)
