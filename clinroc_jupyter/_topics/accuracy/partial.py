"""Other summaries of a curve: partial areas, average precision and the binormal fit."""

from collections.abc import Iterator, Sequence
from functools import partial

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import STUBS, Draft, frame, identity, limits
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.accuracy import coordinates
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.accuracy import charts
from clinroc_jupyter._topics.shared import captions, drawing, footnotes
from clinroc_jupyter._topics.shared.leading import in_full, measured
from clinroc_jupyter._topics.shared.rows import every_curve, of_measured
from clinroc_jupyter._topics.topic import Job, PlotKind, TableKind, Topic
from clinroc_jupyter._view.view import View

_USUAL_REGIONS = (Rule("specificity", 0.9), Rule("sensitivity", 0.9))


def _table(study: Study) -> Draft:
    words, rows, printed = Words(study.language), [], []
    for key in map(study.headline, study.score_keys()):
        roc_curve, areas = study.sample.roc_curve(key), []
        for region in (study.partial,) if study.partial else _USUAL_REGIONS:
            other = "sensitivity_at" if region.kind == "specificity" else "specificity_at"
            names = ("partial_auc", "partial_auc_standardized", other)
            estimates = roc_curve.region(region.kind, region.minimum, 1.0)
            areas += [(n, region, estimate) for n, estimate in zip(names, estimates, strict=True)]
        whole = [
            ("average_precision", None, coordinates.average_precision(study, key)),
            ("auc_smooth", None, roc_curve.smooth_auc()),
        ]
        for measure, span, estimate in [*areas, *whole]:
            row = identity(study, key) | {"measure": measure, "region": str(span or "")}
            rows.append(row | limits("value", estimate))
            title = words(f"measure.{measure}", **(_region(words, span) if span else {}))
            printed.append(rows[-1] | {"measure": Cell(title)})
    notes = [words("footnote.partial"), footnotes.on_resampling(study)]
    notes.append(footnotes.on_prevalence(study, "precision"))
    return Draft(
        frame(rows),
        {**STUBS, "measure": "label", "value": "decimal"},
        notes,
        of_measured(study, printed),
    )


def _region(words: Words, region: Rule) -> dict[str, str]:
    return {"focus": words(f"focus.{region.kind}"), "minimum": formats.level(region.minimum)}


def _caption(say: Writer, view: View, charts: Sequence[Chart]) -> Iterator[str]:
    study, faceted = say.study, len(charts) > 1
    drawn = drawing.drawn(study, captions.listed(study, view, faceted=faceted))
    keys = captions.keys_of(study, drawn, faceted=faceted)
    details = [footnotes.on_prevalence(study, "precision")]
    details += captions.on_points(say, keys, mark_keys(charts))
    return captions.caption(say, "pr", keys, details, faceted=faceted)


def _methods(say: Writer) -> Iterator[str]:
    # A paper leaves this table out unless it was asked for, and yes/no tests have no use for it.
    if (say.places and "table.partial" not in say.places) or not measured(say.study):
        return
    region = say("methods.usual_regions")
    if say.study.partial is not None:
        region = say("methods.region", **_region(say.words, say.study.partial))
    yield say("methods.partial", region=region)


def _brief_methods(say: Writer) -> Iterator[str]:
    if (region := say.study.partial) is not None:
        yield say("brief.partial", **_region(say.words, region))


def _results(say: Writer) -> Iterator[str]:
    if (region := say.study.partial) is None:
        return
    keys, texts = in_full(say.study), []
    for key in keys:
        standardised = say.sample.roc_curve(key).region(region.kind, region.minimum, 1.0)[1]
        value = say.estimate(standardised, first=key is keys[0])
        texts.append(say("results.for", name=say.score(key.name) + say.where(key), value=value))
    values, see = say.series(texts), say.see("table.partial")
    yield say("results.partial", **_region(say.words, region), values=values, see=see)


def _has_precision(study: Study) -> bool:
    return study.sample.time is None and bool(measured(study))


def _prepare(study: Study) -> Iterator[Job]:
    if _has_precision(study):
        yield from (
            partial(coordinates.average_precision, study, key) for key in every_curve(study)
        )


TOPIC = Topic(
    section="further",
    applies=lambda study: study.screening is None,
    tables=(TableKind("partial", _table, lambda study: bool(measured(study))),),
    plots=(
        PlotKind(
            "pr",
            charts.pr_chart,
            _caption,
            _has_precision,
            ("facets", "per_class", "cohorts"),
            beside="cutoff",
        ),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_results,
    prepare=_prepare,
)
