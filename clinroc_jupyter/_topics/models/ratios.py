"""A regression's rows as a reader meets them: each predictor, with its levels under it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from clinroc_jupyter._models.design.coding import Coding
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.draft import Row
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names


@dataclass(frozen=True, eq=False)
class Ratio:
    """One term that has a ratio. ``title`` stands alone, as in ``ward (ICU vs A)``.

    A category's ``level`` has the parts of that: the predictor, the level and the reference.
    """

    title: str
    estimate: Estimate
    p_value: float
    level: tuple[str, str, str] | None = None


def terms(study: Study, predictions: Predictions, *, alone: bool = False) -> pd.DataFrame:
    """The multivariable rows; or, ``alone``, the univariable ones."""
    regression, level = predictions.final.regression, study.sample.settings.level
    assert regression is not None
    table = regression.univariable if alone else regression.multivariable
    return study.sample.remembered(("terms", predictions.name, alone), lambda: table(level))


def by_predictor(
    predictions: Predictions, table: pd.DataFrame
) -> Iterator[tuple[Coding | None, list[Row]]]:
    """The rows of each class and predictor in turn. The intercept's have no coding."""
    codings = {coding.name: coding for coding in predictions.codings}
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in table.to_dict("records"):
        groups.setdefault((row["class"], row["predictor"]), []).append(row)
    return ((codings.get(name), rows) for (_, name), rows in groups.items())


def ratios(study: Study, predictions: Predictions) -> list[Ratio]:
    """Those of the final model that are finite. The lasso's have no interval."""
    assert predictions.final.regression is not None
    words, key, listed = Words(study.language), predictions.final.regression.ratio, []
    for coding, rows in by_predictor(predictions, terms(study, predictions)):
        for row in rows:
            if coding is None or row["reference"] or not 0 < row[key] < math.inf:
                continue
            estimate = Estimate(row[key], row[f"{key}_low"], row[f"{key}_high"])
            name = names.term_title(study, coding, row["per"])
            if study.sample.class_codes:
                name = words("format.labelled", name=row["class"], value=name)
            if not coding.categorical:
                listed.append(Ratio(name, estimate, row["p_value"]))
                continue
            level, first = (names.level_title(study, coding, r["level"]) for r in (row, rows[0]))
            title = words("term.against", name=name, level=level, reference=first)
            listed.append(Ratio(title, estimate, row["p_value"], (name, level, first)))
    return listed
