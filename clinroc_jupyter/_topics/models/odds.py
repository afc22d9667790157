"""From each predictor's odds ratio to the final model: its fit, and what a larger one adds."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.draft import Columns, Draft, each, frame
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.significance import Significance
from clinroc_jupyter._study.prediction.nesting import nested_pairs
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.models import names, tables
from clinroc_jupyter._topics.models.charts import MOST_ROWS, drawable, odds_chart, odds_in_view
from clinroc_jupyter._topics.models.names import family_words
from clinroc_jupyter._topics.models.nothing_kept import univariable_alone
from clinroc_jupyter._topics.models.tables import ratios, terms
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL
from clinroc_jupyter._topics.topic import Job, Numbers, PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View

_MOST_IN_TEXT = 8
_MOST_RATIOS = 3  # more are left to the table
_MOST_NAMED = 12
_MOST_TABULATED = 200
_FIT: Columns = {
    "name": "score",
    **each("count", "n", "events"),
    "aic": "statistic",
    "r2_nagelkerke": "decimal",
    "hosmer_lemeshow": "statistic",
    "hosmer_lemeshow_df": "count",
    "hosmer_lemeshow_p": "p",
    "ph_p": "p",
}


def _fit(study: Study) -> Draft:
    words, rows = Words(study.language), []
    for predictions, regression in tables.required(study):
        fit = regression.goodness
        test = fit.hosmer_lemeshow
        values = (predictions.name, fit.n, fit.events, fit.aic, fit.r2_nagelkerke)
        rows.append(
            dict(zip(_FIT, (*values, test.statistic, test.df, test.p_value, fit.ph_p), strict=True))
        )
    if study.sample.time is not None:
        columns = {key: style for key, style in _FIT.items() if "hosmer" not in key}
        notes = [words("footnote.fit"), words("footnote.ph_p_is"), *_nested_tests(study)]
        return Draft(frame(rows), columns, notes, unprinted=_FIT)
    notes = [words("footnote.fit"), words("footnote.hosmer_lemeshow"), *_nested_tests(study)]
    if any(math.isnan(regression.goodness.aic) for _, regression in names.regressions(study)):
        notes.append(words("footnote.no_likelihood"))
    if study.sample.class_codes:
        notes.append(words("footnote.fit_of_classes"))
    columns = {key: style for key, style in _FIT.items() if key != "ph_p"}
    return Draft(frame(rows), columns, notes, unprinted=_FIT)


def _nested_tests(study: Study) -> Iterator[str]:
    say = Writer(study)
    for pair in nested_pairs(study.sample)[:_MOST_IN_TEXT]:
        titles = {"large": say.score(pair.large), "small": say.score(pair.small)}
        yield say("footnote.nested_pair", **titles, test=_chi_square(say, pair.test))


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    predictions, listed = odds_in_view(say.study, view)
    shrunk = predictions.model.estimator == "lasso"
    values = {
        "name": say.nouns.called(predictions.name),
        "outcome": names.predicted(say),
        "level": say.level,
    }
    yield say(
        "caption.plot.shrunk_odds" if shrunk else "caption.plot.odds",
        **values,
        **family_words(say.study),
    )
    if predictions.final.regression and predictions.final.regression.profiled:
        yield say("caption.detail.profile")
    if len(listed) > MOST_ROWS:
        yield say("caption.detail.first_terms", shown=MOST_ROWS, count=len(listed))
    if any(
        coding.predictor.knots and coding.name in predictions.final.selected
        for coding in predictions.codings
    ):
        yield say("caption.detail.no_spline_ratio", **family_words(say.study))


def _methods(say: Writer) -> Iterator[str]:
    models = names.regressions(say.study)
    kinds: dict[str, list[str]] = {}
    for predictions, regression in models:
        kind = "profile" if regression.profiled else regression.errors
        if regression.imputations:
            kind = "pooled_profile" if regression.profiled else f"pooled_{kind}"
        kinds.setdefault(kind, []).append(say.nouns.called(predictions.name))
    for errors, titles in kinds.items():
        scope = say("methods.of_models", names=say.names(titles)) if len(kinds) > 1 else ""
        yield say(f"methods.odds_ratios.{errors}", scope=scope, **family_words(say.study))
    if _side_by_side(say.study):
        yield say("methods.univariable")
    if any(regression.solution.inflation for _, regression in models):
        yield say("methods.collinearity")
    if any(not math.isnan(regression.goodness.hosmer_lemeshow.p_value) for _, regression in models):
        yield say("methods.goodness")
    yield from _on_nesting(say)


def _on_nesting(say: Writer) -> Iterator[str]:
    for method in dict.fromkeys(pair.test.method for pair in nested_pairs(say.sample)):
        yield say(f"methods.nested.{method}")


def _chi_square(say: Writer, test: Significance) -> str:
    return say.test(f"χ²({test.df:.0f})", test.statistic, test.p_value)


def _ratios(say: Writer, predictions: Predictions) -> Iterator[str]:
    listed, name = ratios(say.study, predictions), say.nouns.called(predictions.name)
    see = say.see("table.univariable", "table.coefficients", "plot.odds")
    if len(listed) > _MOST_RATIOS:
        yield from _independent(say, predictions, see)
    elif listed:
        texts = (
            say(
                "results.ratio",
                name=ratio.title,
                value=say.estimate(ratio.estimate, "multiple", first=not place),
            )
            for place, ratio in enumerate(listed)
        )
        listed_texts = say("title.semicolon").join(texts)
        sort = "adjusted" if len(predictions.final.selected) > 1 else "crude"
        sort = "shrunk" if predictions.model.estimator == "lasso" else sort
        values = {"name": name, "count": len(listed), "ratios": listed_texts, "see": see}
        yield say(f"results.ratios.{sort}", **values, **family_words(say.study, predictions))
    elif not predictions.final.selected:
        yield from univariable_alone(say)


def _independent(say: Writer, predictions: Predictions, see: str) -> Iterator[str]:
    """The predictors whose P in the table is significant: a term's own, or else that of all."""
    groups: dict[str, list[float]] = {}
    for coding, rows in tables.by_predictor(predictions, terms(say.study, predictions)):
        estimated = [row for row in rows if not row["reference"]]
        single = len(estimated) == 1 and not say.sample.class_codes
        if coding is not None:
            p_value = estimated[0]["p_value" if single else "lr_p"]
            groups.setdefault(names.inline(say, coding), []).append(p_value)
    alpha, name = 1 - say.sample.settings.level, say.nouns.called(predictions.name)
    chosen = [title for title, p_values in groups.items() if any(p < alpha for p in p_values)]
    untested = any(math.isnan(p) for p_values in groups.values() for p in p_values)
    if untested or len(groups) == 1 or len(chosen) > _MOST_NAMED:
        tabled = [
            kind for kind in ("table.univariable", "table.coefficients") if kind in say.places
        ]
        if tabled:
            place = say.place(tabled[:1])
            yield say("results.many_ratios", name=name, place=place, **family_words(say.study))
        return
    entry = "none" if not chosen else "all" if len(chosen) == len(groups) else "some"
    values = {"names": say.names(chosen, _MOST_NAMED), "count": len(chosen)}
    outcome = names.predicted(say)
    yield say(f"results.independent.{entry}", name=name, outcome=outcome, see=see, **values)


def _nested(say: Writer) -> Iterator[str]:
    pairs, where = nested_pairs(say.sample), say.where(Key("", group=say.sample.train))
    for pair in pairs[:_MOST_IN_TEXT]:
        small, large = map(say.nouns.called, (pair.small, pair.large))
        test = _chi_square(say, pair.test)
        yield say(
            f"results.nested_test.{pair.test.method}",
            small=small,
            large=large,
            where=where,
            test=test,
        )


def _results(say: Writer) -> Iterator[str]:
    for predictions, regression in names.regressions(say.study)[:MOST_IN_FULL]:
        yield from _ratios(say, predictions)
        fit = regression.goodness
        if not math.isnan(fit.hosmer_lemeshow.p_value):
            values = {
                "r2": say.number(fit.r2_nagelkerke),
                "test": _chi_square(say, fit.hosmer_lemeshow),
            }
            yield say(
                "results.goodness",
                name=say.nouns.called(predictions.name),
                **values,
                see=say.see("table.fit"),
            )


def _brief_results(say: Writer) -> Iterator[str]:
    predictions = names.in_view(names.regressions(say.study), say.subject.primary)[0]
    yield from _ratios(say, predictions)


def _side_by_side(study: Study) -> bool:
    most = max(len(predictions.predictors) for predictions, _ in names.regressions(study))
    return 1 < most <= _MOST_TABULATED


def _prepare(study: Study) -> Iterator[Job]:
    for predictions, _ in names.regressions(study):
        yield partial(terms, study, predictions)
        if _side_by_side(study):
            yield partial(terms, study, predictions, alone=True)


TOPIC = Topic(
    section="models",
    applies=lambda study: any(
        predictions.model.regression for predictions in names.predictions(study)
    ),
    tables=(
        TableKind(
            "univariable",
            tables.univariable,
            _side_by_side,
            brief=partial(tables.univariable, brief=True),
        ),
        TableKind("fit", _fit),
    ),
    plots=(
        PlotKind(
            "odds",
            odds_chart,
            _caption,
            lambda study: bool(drawable(study)),
            subject=lambda study: names.leading(study, drawable(study)),
            beside=Numbers("fit", ("n", "events", "r2_nagelkerke", "aic")),
            follows=("name",),
        ),
    ),
    methods=_methods,
    results=_results,
    brief_results=_brief_results,
    answers={"difference": _nested},
    prepare=_prepare,
)
