"""The columns of a summary that say how each AUC was validated."""

import math
from collections.abc import Iterator, Sequence

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.draft import Row
from clinroc_jupyter._report.titles import curve_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.prediction.validation import Validation
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.shared.corrected import RATES, beside, corrected, phrases
from clinroc_jupyter._topics.shared.leading import subject


def validated(study: Study, keys: Sequence[Key]) -> tuple[list[Row], list[str]]:
    """How each AUC was validated, with a model's other AUCs, and the footnotes on them."""
    sample = study.sample
    if sample.train is None and not any(
        sample.scores[name].kind == "model" for name in study.names
    ):
        return [{} for _ in keys], []
    rows = [_validation(study, key) for key in keys]
    notes = (note for pair in zip(keys, rows, strict=True) for note in _on_validation(study, *pair))
    return rows, list(notes)


def _validation(study: Study, key: Key) -> Row:
    sample, model = study.sample, study.sample.scores[key.name].predictions
    row: Row = {"validation": sample.validation(key)}
    if sample.scheme is not None:
        others = ("auc_apparent", "auc_folds", "auc_folds_sd", "auc_corrected")
        row |= dict.fromkeys(others, math.nan)
    if model is not None and not model.model.fitted and key.group == sample.train:
        validation = Validation.of(sample, key)
        assert validation.apparent is not None
        row |= {"auc_apparent": validation.apparent.area}
        row |= {"auc_folds": validation.mean, "auc_folds_sd": validation.sd}
        row["auc_corrected"] = (
            math.nan if validation.corrected is None else validation.corrected.value
        )
    if headline.replaces_apparent(sample, key):
        row["validation"] = headline.leads_with(sample, key)
        row["auc_apparent"] = sample.roc_curve(key).area
    return row | beside(study, key, *RATES)


def _on_validation(study: Study, key: Key, row: Row) -> Iterator[str]:
    say = Writer(study)
    if study.sample.is_apparent(key):
        measures, model = corrected(study, key), subject(say, Key(key.name, group=key.group))
        if headline.replaces_apparent(study.sample, key):
            yield say(f"footnote.leads.{row['validation']}", name=model)
            measures.pop("auc", None)
        if values := phrases(say, key, measures):
            if "auc" in measures and headline.leads_with(study.sample, key) == "corrected":
                leading = say.estimate(headline.leading(study.sample, key))
                values[0] = say("corrected.auc", value=leading)  # as the text gives it
            entry = "footnote.optimism" if "auc" in measures else "footnote.corrected_rates"
            yield say(entry, name=subject(say, key), values=say.series(values))
        elif not headline.replaces_apparent(study.sample, key):
            yield say("footnote.uncorrected", name=say.nouns.called(key.name))
        if headline.leads_with(study.sample, key):
            yield say("footnote.held_out_tests")
    elif math.isfinite(row.get("auc_apparent", math.nan)) and key.average in (None, "macro"):
        areas = {k: formats.decimal(v) for k, v in row.items() if k.startswith("auc_")}
        other = "corrected" if row["validation"] == "out-of-bag" else "folds"
        other = other if math.isfinite(row[f"auc_{other}"]) else "apparent"
        yield say(f"footnote.{other}", name=curve_title(study, key), **areas)
