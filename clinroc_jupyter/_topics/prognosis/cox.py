"""What a Cox or Fine-Gray model adds to any regression: ties, risks and proportional hazards."""

import math
from collections.abc import Iterator

from clinroc_jupyter._models.fitting.cox import SIGNIFICANT
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.prognosis.risk_groups import has_competing
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL, models
from clinroc_jupyter._topics.topic import Topic


def _families(say: Writer) -> list[str]:
    return sorted({score.model.estimator for score in models(say.study) if score.model})


def _methods(say: Writer) -> Iterator[str]:
    yield from _brief_methods(say)
    families = _families(say)
    yield from (say(f"cox.methods.ties.{family}") for family in families)
    if any(score.model and score.model.uses_lasso for score in models(say.study)):
        yield say("cox.methods.lasso")
    if "cox" in families:
        yield say("cox.methods.competing" if has_competing(say.study) else "cox.methods.risks")
        yield say("cox.methods.proportional")
    if "finegray" in families:
        yield say("cox.methods.finegray")


def _brief_methods(say: Writer) -> Iterator[str]:
    families = _families(say)
    if "cox" in families and has_competing(say.study):
        yield say("cox.brief.competing")
    yield from (say(f"cox.brief.proportional.{family}") for family in families)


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
