"""What a Cox model adds to any regression: its ties, its risks and its proportional hazards."""

import math
from collections.abc import Iterator

from clinroc_jupyter._models.fitting.cox import SIGNIFICANT
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.prognosis.risk_groups import has_competing
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL, models
from clinroc_jupyter._topics.topic import Topic


def _methods(say: Writer) -> Iterator[str]:
    yield from _brief_methods(say)
    yield say("cox.methods.ties")
    if any(score.model and score.model.uses_lasso for score in models(say.study)):
        yield say("cox.methods.lasso")
    yield say("cox.methods.competing" if has_competing(say.study) else "cox.methods.risks")
    yield say("cox.methods.proportional")


def _brief_methods(say: Writer) -> Iterator[str]:
    if has_competing(say.study):
        yield say("cox.brief.competing")
    yield say("cox.brief.proportional")


def _results(say: Writer) -> Iterator[str]:
    for score in models(say.study)[:MOST_IN_FULL]:
        assert score.predictions is not None
        assert score.predictions.final.regression is not None
        each, overall = score.predictions.final.regression.solution.proportionality
        if math.isnan(overall.p_value):
            continue
        changing = [
            say(
                "title.counted",
                label=say.column(str(score.predictions.codings[position].predictor.column)),
                count=say.p_value(test.p_value),
            )
            for position, test in each.items()
            if test.p_value < SIGNIFICANT
        ]
        verdict = "each" if changing else "overall" if overall.p_value < SIGNIFICANT else "none"
        yield say(
            f"cox.departure.{verdict}",
            name=say.nouns.called(score.name),
            predictors=say.names(changing),
            test=say.p_value(overall.p_value),
        )


TOPIC = Topic(
    section="models",
    applies=lambda study: study.sample.time is not None and bool(models(study)),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    answers={"proportional_hazards": _results},
)
