"""How those whom gaps have cost differ from those who were analysed."""

from collections.abc import Iterator

from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._study.diagnosis import baseline
from clinroc_jupyter._topics.patients import tables
from clinroc_jupyter._topics.patients.baseline import p_value_of, variable_title, with_detail
from clinroc_jupyter._topics.topic import TableKind, Topic


def _results(say: Writer) -> Iterator[str]:
    described, alpha = baseline.of_omitted(say.study), 1 - say.sample.settings.level
    values = {"people": say.nouns.people(), "see": say.see("table.left_out")}
    tested = [description for description in described if p_value_of(description) >= 0]
    differing = [description for description in tested if p_value_of(description) < alpha]
    if differing:
        # The outcome is the first, and tells most about whom the results are of.
        first, *others = differing
        names = [with_detail(say, first)]
        if others:
            rest = say.names((variable_title(say, other) for other in others), MOST_NAMED)
            names.append(say("left_out.others", names=rest, count=len(others), alpha=say.alpha))
        yield say("left_out.differ", names=names, **values)
    elif tested:
        yield say("left_out.alike", **values)
    else:
        yield say("left_out.described", **values)


def _methods(say: Writer) -> Iterator[str]:
    yield say("left_out.methods", people=say.nouns.people())


TOPIC = Topic(
    section="patients",
    applies=lambda study: study.sample.omitted is not None and bool(baseline.of_omitted(study)),
    tables=(TableKind("left_out", tables.by_omission),),
    methods=_methods,
    results=_results,
    brief_results=_results,
)
