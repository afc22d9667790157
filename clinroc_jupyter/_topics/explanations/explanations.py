"""What each model relies on. A regression has its coefficients, and gets this only on request."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from clinroc_jupyter._models.results.explainer import Explainer
from clinroc_jupyter._models.results.predictions import Predictions
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame, identity
from clinroc_jupyter._report.titles import class_title, curve_title
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.prediction import explanations
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.explanations import charts
from clinroc_jupyter._topics.explanations.charts import explainer_of, ranking
from clinroc_jupyter._topics.models import names
from clinroc_jupyter._topics.shared.leading import leader
from clinroc_jupyter._topics.topic import Calculator, PlotKind, Shares, TableKind, Topic
from clinroc_jupyter._view.view import View

_MOST_NAMED, _MOST_PRINTED = 3, 30


def _explainers(study: Study) -> list[Explainer]:
    """The paper's own first. Another is left out if its values would take too long."""
    first = _leading(study)
    every = (explanations.explainer(study.sample, model) for model in names.predictions(study))
    return [first, *(one for one in every if one is not first and one.feasible)]


def _leading(study: Study) -> Explainer:
    primary = explainer_of(study, leader(study))
    if (primary.feasible and primary.final.selected) or not (opaque := explanations.opaque(study)):
        return primary
    return explanations.explainer(study.sample, opaque[0])


def _subject(study: Study) -> Key:
    sample, name = study.sample, _leading(study).predictions.name
    positive, horizon = next(iter(sample.class_codes), None), max(sample.horizons, default=None)
    return Key(name, positive, group=sample.train, horizon=horizon)


def _whose(say: Writer, explainer: Explainer) -> dict[str, str]:
    """The ``rows`` that were explained, and ``where`` they are."""
    rows = say.nouns.records(len(explainer.rows))
    if len(explainer.rows) < explainer.final.cohort.training.sum():
        rows = say("explanations.sampled", rows=rows)
    return {"rows": rows, "where": say.where(Key("", group=say.sample.train))}


def _table(study: Study) -> Draft:
    """Printed with a column for each model, in the order of the first one's predictors."""
    say, explainers, rows = Writer(study), _explainers(study), []
    printed: dict[str, Row] = {}
    titles: dict[str, str] = {}
    spans = {}
    codes: list[int | None] = [*study.sample.class_codes] or [None]
    for explainer, code in ((explainer, code) for explainer in explainers for code in codes):
        key, column = Key(explainer.predictions.name, code), f"importance {len(titles)}"
        titles[column] = curve_title(study, key)
        spans[column] = say("explanations.mean_axis", scale=say(f"scale.{explainer.scale}"))
        used = set(explainer.final.selected)
        for position in ranking(explainer, code or 0):
            coding = explainer.predictions.codings[position]
            importance = float(explainer.importance[position, code or 0])
            numbers = {"predictor": coding.name, "importance": importance, "scale": explainer.scale}
            rows.append(identity(study, key) | numbers)
            if coding.name in used:
                title = charts.title(study, coding)
                printed.setdefault(title, {"predictor": title})[column] = importance
    lines = [dict.fromkeys(titles, np.nan) | row for row in [*printed.values()][:_MOST_PRINTED]]
    columns: Columns = {"predictor": "label", **each("decimal", *titles)}
    notes = [say("explanations.footnote", **_whose(say, explainers[0]))]
    if np.isnan([line[column] for line in lines for column in titles]).any():
        notes.insert(0, say("explanations.unused"))
    if len(lines) < len(printed):
        notes.insert(0, say("explanations.first", shown=len(lines), total=len(printed)))
    unprinted: Columns = {"name": "score", "importance": "decimal", "scale": "worded"}
    return Draft(frame(rows), columns, notes, lines or None, titles, spans, unprinted)


def _opening(say: Writer, view: View, entry: str) -> str:
    explainer = explainer_of(say.study, view.name)
    name = _called(say, explainer, charts.output_of(say.study, view))
    return say(f"explanations.{entry}", name=name, **_whose(say, explainer))


def _called(say: Writer, explainer: Explainer, output: int) -> str:
    name = say.nouns.called(explainer.predictions.name)
    if not say.sample.class_codes:
        return name
    return say("caption.detail.of_class", name=name, label=class_title(say.study, output))


def _closing(say: Writer, shown: int, total: int) -> Iterator[str]:
    if shown < total:
        yield say("explanations.most", shown=shown, total=total)
    yield say("explanations.abbreviation")


def _shap_caption(say: Writer, view: View, drawn: Sequence[Chart]) -> Iterator[str]:
    listed = charts.effects(say.study, view)
    yield _opening(say, view, "bars" if view.boxes else "swarm")
    if not view.boxes:
        yield say("explanations.swarm_dots", rows=say.nouns.records())
        if any(effect.coding.categorical for effect in listed[: charts.MOST_SWARMS]):
            yield say("explanations.swarm_levels")
    yield from _closing(say, charts.MOST_SWARMS, len(listed))


def _dependence_caption(say: Writer, view: View, drawn: Sequence[Chart]) -> Iterator[str]:
    listed = charts.effects(say.study, view)
    yield _opening(say, view, "dependence")
    entry = "dependence_boxes" if view.boxes else "dependence_dots"
    yield say(f"explanations.{entry}", rows=say.nouns.records())
    if any(np.isnan(effect.values).any() for effect in listed[: len(drawn)]):
        yield say("explanations.gaps")
    yield from _closing(say, len(drawn), len(listed))


def _brief_methods(say: Writer) -> Iterator[str]:
    if say.holds(*TOPIC.ids):
        name = say.nouns.called(_leading(say.study).predictions.name)
        yield say("explanations.brief_methods", name=name)


def _methods(say: Writer) -> Iterator[str]:
    explainers = _explainers(say.study)
    yield say("explanations.methods", version=version("shap"), **_whose(say, explainers[0]))
    alike: dict[tuple[str, str], list[Explainer]] = {}
    for explainer in explainers:
        alike.setdefault((explainer.method, explainer.scale), []).append(explainer)
    for (method, scale), those in alike.items():
        background = len(those[0].background)
        whole = background == those[0].final.cohort.training.sum()
        rows = say.nouns.records(background)
        yield say(
            f"explanations.{method}",
            names=names.called(say, (one.predictions for one in those)),
            scale=say(f"scale.{scale}"),
            rows=say("explanations.whole" if whole else "explanations.spaced", rows=rows),
        )


def _results(say: Writer) -> Iterator[str]:
    explainer, output = _leading(say.study), _subject(say.study).positive or 0
    first = ranking(explainer, output)[:_MOST_NAMED]
    if not (most := [at for at in first if explainer.importance[at, output].round(3)]):
        return
    titles = (charts.title(say.study, explainer.predictions.codings[at]) for at in most)
    yield say(
        "explanations.results",
        name=_called(say, explainer, output),
        count=len(most),
        predictors=say.names(map(say.nouns.inline, titles)),
        values=say.names(say.number(explainer.importance[at, output]) for at in most),
        scale=say(f"scale.{explainer.scale}"),
        see=say.see("plot.shap", "table.importance"),
    )
    if see := say.see("plot.dependence"):
        yield say("explanations.shapes", see=see)
    yield say("explanations.no_causes")


def _brief_results(say: Writer) -> Iterator[str]:
    if say.holds(*TOPIC.ids):
        yield from _results(say)


def _drawable(study: Study) -> bool:
    final = _leading(study).final
    return not final.model.selects or bool(final.selected)


def _with_risks(study: Study) -> list[Predictions]:
    explained = (explainer.predictions for explainer in _explainers(study))
    return [model for model in explained if model.probabilities]


def _contributions(study: Study, view: View, patient: Any, name: str) -> Shares:
    say, sample = Writer(study), study.sample
    explainer, output = explainer_of(study, name), charts.output_of(study, view)
    label = sample.outcome.labels.labels[output] if sample.class_codes else None
    values = explanations.explain(sample, patient, name, label).iloc[0, :-1]
    base, scale = say.number(explainer.base[output]), say(f"scale.{explainer.scale}")
    if sample.class_codes:
        scale = say("caption.detail.of_class", name=scale, label=class_title(study, output))
    shares = dict(zip(explainer.predictions.predictors, values, strict=True))
    return Shares(shares, remark=say("explanations.shares", scale=scale, base=base), signed=True)


TOPIC = Topic(
    section="explanations",
    applies=explanations.offered,
    tables=(TableKind("importance", _table),),
    plots=(
        PlotKind(
            "shap",
            charts.shap_chart,
            _shap_caption,
            _drawable,
            controls=("boxes",),
            subject=_subject,
            beside=Calculator(_with_risks, _contributions, "explanations.share"),
            follows=("name", "class"),
        ),
        PlotKind(
            "dependence",
            charts.dependence_chart,
            _dependence_caption,
            _drawable,
            controls=("boxes",),
            panels=charts.dependence_panels,
            subject=_subject,
            beside="nothing",
            follows=("name", "class"),
        ),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_brief_results,
)
