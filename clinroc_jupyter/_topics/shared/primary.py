"""How the score that a paper is about was chosen, if the data chose it."""

from collections.abc import Iterator

from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics.topic import Topic


def _all_models(say: Writer) -> bool:
    return all(say.sample.scores[name].model for name in say.study.names)


def _methods(say: Writer) -> Iterator[str]:
    told = say.subject.design == "model" and _all_models(say)  # Results then names the winner
    values = {"name": say.nouns.called(say.subject.primary), "count": len(say.study.names)}
    if say.sample.train is None:
        yield say("learners.best.chosen_here" if told else "paper.best", **values)
    else:
        entry = "learners.best.chosen" if told else "paper.best_in_training"
        yield say(entry, **values, train=say.group(say.sample.train))


def _results(say: Writer) -> Iterator[str]:
    """With no other patients to judge it, the winner's AUC is the highest partly by chance."""
    train = say.sample.train
    yield say(
        "learners.best.models" if _all_models(say) else "learners.best.scores",
        name=say.nouns.called(say.subject.primary),
        count=len(say.study.names),
        where=say.where(Key("", group=train)),
        caveat=say("learners.best.caveat", people=say.nouns.people()) if train is None else "",
    )


TOPIC = Topic(
    section="validation",
    applies=lambda study: subject_of(study).chosen,
    methods=_methods,
    brief_methods=_methods,
    results=_results,
    brief_results=_results,
    abstract=_results,
)
