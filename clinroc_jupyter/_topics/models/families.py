"""What differs in print between logistic and Cox regression: their words and their risks."""

from clinroc_jupyter._models.fitting.families import RiskScale
from clinroc_jupyter._report.titles import class_title, horizon_title, outcome_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study


def family_words(study: Study) -> dict[str, str]:
    """``ratio`` and ``family`` for a sentence. A study's regressions are all of one family."""
    say, sample = Writer(study), study.sample
    family = "logistic" if sample.time is None else "cox"
    ratio = "competing" if sample.time is not None and sample.outcome.competing else family
    return {"ratio": say(f"family.ratio.{ratio}"), "family": say(f"family.name.{family}")}


def scale_title(study: Study, scale: RiskScale) -> str:
    say = Writer(study)
    if scale.horizon is None:
        return say("nomogram.risk", outcome=outcome_title(study), label=class_title(study, 1))
    return say("nomogram.risk_by", horizon=horizon_title(study, scale.horizon))
