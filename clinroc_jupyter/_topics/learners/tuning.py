"""Which settings were tried for each model, and which the final one has."""

from collections.abc import Iterator

import pandas as pd

from clinroc_jupyter._models.fitting.machines import TREES_ON_TRIAL
from clinroc_jupyter._models.folds import INNER_FOLDS, fewest_patients
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._models.results.tuned import is_searched, tuned_settings
from clinroc_jupyter._report.draft import Columns, Draft, Row, without_repeats
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter.errors import RocError

_COLUMNS: Columns = {"name": "score", "setting": "label", "tried": "label", "chosen": "label"}


def _searched(study: Study) -> list[Predictions]:
    every = names.predictions(study)
    return [model for model in every if is_searched(model.model) and tuned_settings(model.final)]


def _by_our_grid(study: Study) -> list[Predictions]:
    return [one for one in _searched(study) if one.model.built_in and not one.model.regression]


def _table(study: Study) -> Draft:
    if not (searched := _searched(study)):
        raise RocError("needs_tuning")
    say = Writer(study)
    rows: list[Row] = []
    printed: list[Row] = []
    for model in searched:
        for tuned in tuned_settings(model.final):
            rows.append({"name": model.name, **vars(tuned)})
            chosen = tuned.chosen
            texts = {"chosen": names.short(chosen, 3) if isinstance(chosen, float) else str(chosen)}
            if model.model.built_in:
                texts["setting"] = say(f"learners.setting.{tuned.setting}")
                for key, text in (("tried", tuned.tried), ("chosen", texts["chosen"])):
                    texts[key] = text.replace("None", say("learners.unlimited"))
            printed.append(rows[-1] | texts)
    numbers = pd.DataFrame(rows, dtype=object)  # a depth of 4 stays whole beside a rate
    notes = [say("learners.footnote.tuning")]
    titles = {"name": say("learners.model")}
    return Draft(numbers, _COLUMNS, notes, without_repeats(printed, "name"), titles)


def _brief_methods(say: Writer) -> Iterator[str]:
    see = say.see("table.tuning")
    if ours := _by_our_grid(say.study):
        often = "repeated" if say.sample.scheme and say.sample.scheme.splits else "once"
        yield say(f"learners.tuned.{often}", names=names.called(say, ours), see=see)
        see = ""
    own = [one for one in _searched(say.study) if not (one.model.built_in or one.model.fitted)]
    if own:
        yield say("learners.tuned.own", names=names.called(say, own), see=see)


def _methods(say: Writer) -> Iterator[str]:
    yield from _brief_methods(say)
    if not (ours := _by_our_grid(say.study)):
        return
    cohort = ours[0].final.cohort
    patient = cohort.design.take(cohort.training).patient
    bagged = [one for one in ours if one.model.estimator == "forest" and patient is None]
    if folded := [one for one in ours if one not in bagged]:
        folds = min(INNER_FOLDS, fewest_patients(cohort.y[cohort.training], patient))
        yield say("learners.tuned.folds", names=names.called(say, folded), folds=folds)
    if bagged:
        yield say("learners.tuned.bagged", names=names.called(say, bagged))
    if any(one.model.estimator == "forest" for one in ours):
        yield say("learners.tuned.trees", count=TREES_ON_TRIAL)


TOPIC = Topic(
    section="models",
    applies=lambda study: bool(_searched(study)),
    tables=(TableKind("tuning", _table),),
    methods=_methods,
    brief_methods=_brief_methods,
    answers={"validation": _brief_methods},
)
