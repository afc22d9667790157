"""Which of many curves a short text speaks of. The tables have the rest."""

import math
from collections.abc import Sequence
from dataclasses import replace

from clinroc_jupyter._report.titles import class_title
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.score import Score
from clinroc_jupyter._study.study import Study

MOST_IN_FULL = 3


def models(study: Study) -> list[Score]:
    return [score for name in study.names if (score := study.sample.scores[name]).model]


def fitted_here(study: Study) -> list[Score]:
    return [score for score in models(study) if score.fitted_here]


def settings_of(study: Study) -> list[Key]:
    """The first score in each cohort and at each horizon, the training cohort first."""
    keys = (key for key in study.score_keys() if key.name == study.names[0])
    return [study.headline(key) for key in keys][:MOST_NAMED]


def area(study: Study, key: Key) -> float:
    """For ranking: an undefined AUC comes last."""
    value = headline.area(study.sample, key)
    return -1 if math.isnan(value) else value


def best(study: Study, names: Sequence[str] = ()) -> str:
    """The score with the highest AUC; with cohorts, in training, so that validation stays fair."""
    first = settings_of(study)[0]
    return max(names or study.names, key=lambda name: area(study, replace(first, name=name)))


def in_full(study: Study) -> list[Key]:
    """Every score in every setting if they are few, or else the best score and the best model."""
    names, settings = study.names, settings_of(study)
    if len(names) * len(settings) > MOST_IN_FULL + 1:
        leaders = best(study), best(study, [score.name for score in fitted_here(study)])
        names = tuple(name for name in names if name in leaders)
    return [replace(key, name=name) for name in names for key in settings]


def extremes(study: Study, keys: Sequence[Key]) -> tuple[list[Key], bool]:
    """The defined curves, or of many the worst and the best; and whether they are all there."""
    keys = [key for key in keys if study.sample.roc_curve(key).defined]
    if len(keys) <= MOST_NAMED:
        return keys, True
    keys.sort(key=lambda key: area(study, key))
    return [keys[0], keys[-1]], False


def example(study: Study) -> Key:
    """The curve quoted to reviewers: the best score's, for the rarest of several classes."""
    sample = study.sample
    name = study.names[0] if study.screening is not None else best(study)
    key = replace(settings_of(study)[0], name=name, average=None)
    keys = [replace(key, positive=code) for code in sample.class_codes] or [key]
    return min(keys, key=lambda key: sample.curve(key).patients[0] or math.inf)


def subject(say: Writer, key: Key) -> str:
    name = say.score(key.name)
    if key.positive is not None:
        name = say("caption.detail.of_class", name=name, label=class_title(say.study, key.positive))
    return say("reviewers.subject", name=name, where=say.where(key))


def leader(study: Study, among: Sequence[str] = ()) -> str:
    """The score that a paper is about: the best that combines others, or else the best."""
    scores = (study.sample.scores[name] for name in among or study.names)
    return best(
        study, [score.name for score in scores if score.kind in ("model", "combination")] or among
    )


def measured(study: Study) -> list[str]:
    """The scores that have a cut-off to choose, as a yes/no test has not."""
    return [name for name in study.names if not study.sample.scores[name].yes_no]


def last_horizon(study: Study, name: str) -> float:
    """The last at which every cohort has a curve, or else the very last."""
    sample = study.sample
    lacking = {
        k.horizon for k in study.score_keys() if k.name == name and not sample.curve(k).defined
    }
    return max(set(sample.horizons) - lacking or sample.horizons)
