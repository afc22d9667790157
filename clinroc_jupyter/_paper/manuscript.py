"""The manuscript's abstract, Methods and Results, as its outline lists them."""

from collections.abc import Callable, Iterator
from typing import Any

from clinroc_jupyter._paper.outline import Outline, of_sort
from clinroc_jupyter._report.notes import cautions
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.order import TOPICS


def abstract(say: Writer, outline: Outline) -> str:
    return contents.paragraph(say, (TOPICS[name].abstract for name in outline.abstract))


def methods_paragraphs(say: Writer, outline: Outline) -> list[str]:
    """How the study was set up, and then how it was analysed."""
    topics = [TOPICS[name] for name in outline.methods]
    parts = (
        [topic.brief_methods for topic in topics if (topic.section == "patients") == first]
        for first in (True, False)
    )
    return [text for sentences in parts if (text := contents.paragraph(say, sentences))]


def results_paragraphs(say: Writer, outline: Outline) -> list[str]:
    texts = [
        contents.paragraph(say, (TOPICS[name].brief_results for name in item.kinds))
        for item in of_sort(outline.main, "paragraph")
    ]
    texts.append(say.paragraph([*cautions(say), *_the_rest(say)]))
    return list(filter(None, texts))


def _the_rest(say: Writer) -> Iterator[str]:
    """A journal wants every table and figure cited, also one that the author moved here."""
    if not say.places:
        return
    for exhibit in say.main:
        if exhibit not in say.mentioned:
            yield say("paper.also", title=say(exhibit), place=say.places[exhibit])
    yield say("paper.further", places=say.places["supplement"])


def _text(study: Study, main: Any, paragraphs: Callable[[Writer, Outline], list[str]]) -> str:
    outline = Outline.of(study, main)
    say = Writer(study, main=outline.held)
    texts = paragraphs(say, outline)
    if references := say.references():
        texts.append("\n".join([say("report.references"), *references]))
    return "\n\n".join(texts)


def methods(study: Study, main: Any = None) -> str:
    """The manuscript's Methods, followed by their numbered references."""
    return _text(study, main, methods_paragraphs)


def results(study: Study, main: Any = None) -> str:
    return _text(study, main, results_paragraphs)
