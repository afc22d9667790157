"""The shape of each predictor's effect, and whether a spline's is other than straight."""

from collections.abc import Iterator, Sequence

from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._models.results.regression import Effect
from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.models.charts import (
    effect_chart,
    effect_in_view,
    effect_panels,
    effects,
)
from clinroc_jupyter._topics.models.names import family_words
from clinroc_jupyter._topics.topic import Numbers, PlotKind, Topic
from clinroc_jupyter._view.view import View


def _curved(study: Study) -> list[tuple[Predictions, Effect]]:
    return [
        (predictions, shape)
        for predictions in names.predictions(study)
        if not all(coding.predictor.plain for coding in predictions.codings)
        for shape in effects(study, predictions)
        if not shape.coding.predictor.plain
    ]


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    predictions, listed = effect_in_view(say.study, view)
    medians = (
        say(
            "term.median",
            name=names.plain_title(say.study, shape.coding),
            value=names.short(shape.reference),
        )
        for shape in listed[: len(charts)]
    )
    values = {
        "name": say.nouns.called(predictions.name),
        "outcome": names.predicted(say),
        **family_words(say.study),
    }
    yield say("caption.plot.effect", **values, medians=say.names(medians, len(charts)))
    for mark in ("band", "knots"):
        if mark in mark_keys(charts):
            yield say(f"caption.detail.effect_{mark}", level=say.level)


def _methods(say: Writer) -> Iterator[str]:
    tests = (shape.nonlinear for _, shape in _curved(say.study))
    for method in dict.fromkeys(test.method for test in tests if test):
        yield say(f"methods.nonlinearity.{method}")


def _results(say: Writer) -> Iterator[str]:
    for predictions, shape in _curved(say.study):
        if shape.nonlinear is not None and shape.overall is not None:
            yield say(
                "results.nonlinearity",
                name=say.nouns.called(predictions.name),
                predictor=names.plain_title(say.study, shape.coding),
                overall=say.p_value(shape.overall.p_value),
                test=say.p_value(shape.nonlinear.p_value),
                see=say.see("plot.effect"),
            )


TOPIC = Topic(
    section="models",
    applies=lambda study: bool(_curved(study)),
    plots=(
        PlotKind(
            "effect",
            effect_chart,
            _caption,
            panels=effect_panels,
            subject=lambda study: names.leading(study, _curved(study)),
            beside=Numbers(
                "coefficients", ("odds_ratio", "hazard_ratio", "p_value", "nonlinear_p")
            ),
            follows=("name",),
        ),
    ),
    methods=_methods,
    results=_results,
    brief_results=_results,
)
