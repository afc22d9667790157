"""Which tables and figures are a paper's main text, and the manuscript's paragraphs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._report.notes import cautions
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.request.settings import as_list
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import some
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.topic import Place, Sentences, Topic
from clinroc_jupyter.errors import RocError

# What a journal takes, unless the author chooses otherwise.
_MOST = {"table": 4, "plot": 3}
_NEVER_CUT = ("summary", "roc")


@dataclass(frozen=True)
class Item:
    """A table or a figure. ``sort`` is table or plot."""

    sort: str
    kind: str
    place: Place

    @property
    def id(self) -> str:
        return f"{self.sort}.{self.kind}"


def items(study: Study, main: Any = None) -> list[Item]:
    """In the order of a paper, each placed in the main text, the supplement, or neither.

    ``main`` lists kinds. Where a table and a plot share one, it stands for both, and
    ``table.calibration`` for the table alone.
    """
    offered = [
        Item("table", *kind_and_place) for kind_and_place in contents.table_places(study).items()
    ]
    offered += [
        Item("plot", *kind_and_place) for kind_and_place in contents.plot_places(study).items()
    ]
    chosen = _usual(offered) if main is None else _named(offered, as_list(main))
    return [
        Item(exhibit.sort, exhibit.kind, "main" if exhibit in chosen else _outside(exhibit.place))
        for exhibit in offered
    ]


def _outside(place: Place) -> Place:
    return "extra" if place == "extra" else "supplement"


def _usual(offered: list[Item]) -> list[Item]:
    chosen = []
    for sort, most in _MOST.items():
        wanted = [
            exhibit
            for exhibit in offered
            if exhibit.sort == sort and exhibit.place in ("main", "if room")
        ]
        wanted.sort(key=lambda exhibit: (exhibit.place != "main", exhibit.kind not in _NEVER_CUT))
        chosen += wanted[:most]
    return chosen


def _named(offered: list[Item], typed: Iterable[Any]) -> list[Item]:
    chosen = []
    for name in typed:
        if not (
            matching := [exhibit for exhibit in offered if fold(name) in (exhibit.kind, exhibit.id)]
        ):
            kinds = some(dict.fromkeys(exhibit.kind for exhibit in offered), 40)
            raise RocError("not_in_this_paper", option="main", given=name, kinds=kinds)
        chosen += matching
    return chosen


def methods_paragraphs(say: Writer) -> list[str]:
    """How the study was set up, and then how it was analysed."""
    topics = contents.topics(say.study)
    parts = (
        [topic.brief_methods for topic in topics if (topic.section == "patients") == first]
        for first in (True, False)
    )
    return [text for sentences in parts if (text := contents.paragraph(say, sentences))]


def results_paragraphs(say: Writer) -> list[str]:
    texts = contents.paragraphs(say, _brief_results)
    last = say.paragraph([*cautions(say), *_the_rest(say)])
    return [*texts, last] if last else texts


def _brief_results(topic: Topic) -> Sentences:
    return topic.brief_results


def _the_rest(say: Writer) -> Iterator[str]:
    """A journal wants every table and figure cited, also one that the author moved here."""
    if not say.places:
        return
    for exhibit in say.main:
        if exhibit not in say.mentioned:
            yield say("paper.also", title=say(exhibit), place=say.places[exhibit])
    yield say("paper.further", places=say.places["supplement"])


def abstract(say: Writer) -> str:
    return contents.paragraph(say, (topic.abstract for topic in contents.topics(say.study)))


def _alone(study: Study, main: Any) -> Writer:
    return Writer(
        study, main=[exhibit.id for exhibit in items(study, main) if exhibit.place == "main"]
    )


def _text(say: Writer, paragraphs: Callable[[Writer], list[str]]) -> str:
    texts = paragraphs(say)
    if references := say.references():
        texts.append("\n".join([say("report.references"), *references]))
    return "\n\n".join(texts)


def methods(study: Study, main: Any = None) -> str:
    """The manuscript's Methods, followed by their numbered references."""
    return _text(_alone(study, main), methods_paragraphs)


def results(study: Study, main: Any = None) -> str:
    return _text(_alone(study, main), results_paragraphs)
