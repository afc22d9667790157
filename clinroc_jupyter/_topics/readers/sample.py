"""What a reader study counts: patients, lesions, readers and ratings."""

from collections.abc import Iterator

import numpy as np

from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.accuracy.readers import modalities, panels
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.topic import Topic


def panel_sizes(study: Study) -> list[int]:
    """How many readers each set has."""
    return [len(study.sample.scores[names[0]].readers) for names in panels(study)]


def counts(say: Writer) -> Iterator[str]:
    sample, nouns = say.sample, say.nouns
    case = sample.outcome.codes == 1
    if sample.design.patient is not None and nouns.known:
        yield say(
            "readers.results.patients",
            people=nouns.people(sample.design.patients(np.ones_like(case))),
            count=sample.design.patients(case),
            condition=nouns.known,
            row=nouns.rows.one,
            counter=nouns.rows.counter,
        )
    if sample.long_rows is not None:
        scores = [sample.scores[name] for name in modalities(say.study)]
        given = sample.long_rows * len({score.column for score in scores})
        analysed = sum(int(score.present.sum()) * len(score.readers) for score in scores)
        entry = "readers.results.ratings" if analysed == given else "readers.results.some_ratings"
        yield say(entry, readers=sum(panel_sizes(say.study)), count=analysed, given=given)


TOPIC = Topic(
    section="patients",
    applies=lambda study: bool(modalities(study)),
    results=counts,
    brief_results=counts,
)
