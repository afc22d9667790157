"""How the score that a paper is about was chosen, if the data chose it."""

from collections.abc import Iterator

from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics.topic import Topic


def _methods(say: Writer) -> Iterator[str]:
    values = {"name": say.nouns.called(say.subject.primary), "count": len(say.study.names)}
    if say.sample.train is None:
        yield say("paper.best", **values)
    else:
        yield say("paper.best_in_training", **values, train=say.group(say.sample.train))


TOPIC = Topic(
    section="validation",
    applies=lambda study: subject_of(study).chosen,
    methods=_methods,
    brief_methods=_methods,
)
