"""A model whose selection kept no predictor gives everyone one risk, and has nothing to assess."""

from collections.abc import Iterator

from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.models.names import family_words
from clinroc_jupyter._topics.topic import Topic


def kept_nothing(study: Study, name: str) -> bool:
    model = study.sample.scores[name].predictions
    return model is not None and not model.final.selected


def nothing_to_assess(study: Study) -> bool:
    return study.screening is None and all(kept_nothing(study, name) for name in study.names)


def _abstract(say: Writer) -> Iterator[str]:
    yield say("nothing_kept.abstract", name=say.called(say.study.names))


def _results(say: Writer) -> Iterator[str]:
    yield say("nothing_kept.results")
    yield from univariable_alone(say)


def univariable_alone(say: Writer) -> Iterator[str]:
    if say.holds("table.univariable") and "table.univariable" in say.places:
        place = say.place(["table.univariable"])
        yield say("nothing_kept.alone", place=place, **family_words(say.study))


TOPIC = Topic(
    section="models",
    applies=nothing_to_assess,
    results=_results,
    brief_results=_results,
    abstract=_abstract,
)
