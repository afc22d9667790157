"""Several readers, in one modality or more, and perhaps a stand-alone score beside them."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.titles import criterion_of, origin
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Comparison
from clinroc_jupyter._stats.roc.readers import METHOD, MOST_DF_OF_DIFFERENCE, MOST_DF_OF_MEAN
from clinroc_jupyter._study.accuracy import readers
from clinroc_jupyter._study.accuracy.comparisons import Pair, on_shared_rows
from clinroc_jupyter._study.accuracy.readers import modalities, reader_curve
from clinroc_jupyter._study.advice.findings import FEWEST_READERS
from clinroc_jupyter._study.curves.readers import aucs
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.accuracy import accuracy
from clinroc_jupyter._topics.accuracy import partial as partial_areas
from clinroc_jupyter._topics.comparisons import comparisons
from clinroc_jupyter._topics.cutoffs import cutoffs
from clinroc_jupyter._topics.levels import dots
from clinroc_jupyter._topics.readers import charts, differences, tables
from clinroc_jupyter._topics.shared import captions, drawing
from clinroc_jupyter._topics.shared.footnotes import has_empty_cell
from clinroc_jupyter._topics.topic import Job, PlotKind, TableKind, Topic, on_request
from clinroc_jupyter._topics.yes_no import yes_no
from clinroc_jupyter._view import legend
from clinroc_jupyter._view.view import View

_MOST_PAIRS = 3


def _count(study: Study) -> int:
    return len(study.sample.scores[modalities(study)[0]].readers)


def _alone(study: Study) -> list[str]:
    return [name for name in study.names if name not in modalities(study)]


def _mode(say: Writer, name: str) -> str:
    """``for MRI``; but ``with AI`` and ``unaided``, which take no preposition."""
    title = say.score(name)
    if title.partition(" ")[0].lower() in say("readers.adverbs").split():
        return title[0].lower() + title[1:]
    return say("readers.mode", name=title)


def _drawn(study: Study, view: View) -> list[Key]:
    return [entry.key for entry in drawing.drawn(study, legend.entries(study, view))]


def _roc_caption(say: Writer, view: View, drawn: Sequence[Chart]) -> Iterator[str]:
    keys, marks, scores = _drawn(say.study, view), mark_keys(drawn), say.sample.scores
    rated = [scores[key.name] for key in keys if scores[key.name].kind == "readers"]
    details = [say("caption.detail.legend", level=say.level)]
    if not all(score.yes_no for score in rated):
        details.append(say("readers.caption.curves"))
    if any(score.yes_no for score in rated):
        details.append(say("readers.caption.answers"))
    if points := list(captions.on_points(say, keys, marks)):
        details += [*points, say("readers.caption.points") if rated else ""]
    if captions.has(marks, "band"):
        details.append(say("readers.caption.band", level=say.level))
    return captions.caption(say, "roc", keys, details)


def _caption(say: Writer, view: View, drawn: Sequence[Chart]) -> Iterator[str]:
    marks = mark_keys(drawn)
    details = [say("readers.caption.joined") if captions.has(marks, "joined") else ""]
    details.append(say("readers.caption.numbered") if "numbers" in marks else "")
    return captions.caption(say, "readers", _drawn(say.study, view), details)


def _design(say: Writer) -> str:
    names = modalities(say.study)
    entry = "modalities" if names[1:] else "one_modality"
    values = {"count": _count(say.study), "row": say.nouns.rows.one}
    return say(f"readers.methods.{entry}", **values, names=say.scores(names))


def _on_cutoffs(say: Writer) -> Iterator[str]:
    yield from cutoffs.TOPIC.brief_methods(say)
    if any(origin(say.study, Key(name)) == "chosen" for name in modalities(say.study)):
        yield say("readers.methods.rule")


def _on_pairs(say: Writer) -> Iterator[str]:
    study = say.study
    if alone := _alone(study):
        yield say("readers.methods.alone", names=say.scores(alone), count=len(alone))
    methods = {pair.comparison.method for pair in differences.pairs(study)} - {METHOD, "none"}
    for method in sorted(methods):
        yield say("readers.footnote.alone_pairs", test=say(f"comparison.{method}"))
    if len(study.names) > 2:
        yield say("readers.methods.holm")


def _for_few(say: Writer) -> Iterator[str]:
    study = say.study
    if say.sample.settings.ci != "auto":
        return
    if most := MOST_DF_OF_MEAN.get(_count(study)):
        entry = "capped" if _count(study) in MOST_DF_OF_DIFFERENCE else "capped_mean"
        yield say(f"readers.methods.{entry}", most=most)
    yield say("readers.methods.wilson")
    if any(reader_curve(study, name).auc.method.endswith("newcombe") for name in modalities(study)):
        yield say("methods.widened", level=say.level)


def _brief_methods(say: Writer) -> Iterator[str]:
    yield _design(say)
    entry = "brief_compared" if say.study.names[1:] else "brief"
    yield say(f"readers.methods.{entry}", level=say.level, people=say.nouns.people())
    yield from _for_few(say)
    yield from _on_pairs(say)
    yield from _on_cutoffs(say)
    yield say("readers.methods.brief_agreement")


def _methods(say: Writer) -> Iterator[str]:
    study = say.study
    yield _design(say)
    yield say("methods.auc")
    yield say("readers.methods.model", level=say.level, people=say.nouns.people())
    yield from _for_few(say)
    if not say.sample.design.simple:
        yield say("readers.methods.complex")
    if len(modalities(study)) > 1:
        yield say("readers.methods.compared")
    yield from _on_pairs(say)
    yield from _on_cutoffs(say)
    yield say("readers.methods.measures")
    if has_empty_cell(study):
        yield say("methods.empty_cell")
    if (prevalence := study.choice.prevalence) is not None:
        yield say("readers.footnote.prevalence", prevalence=formats.level(prevalence))
    yield say("readers.methods.each")
    yield say("readers.methods.agreement")
    yield say("readers.methods.band")


def _areas(say: Writer) -> Iterator[str]:
    study, names = say.study, modalities(say.study)
    texts = (
        say(
            "readers.results.value",
            mode=_mode(say, name),
            value=say.auc(Key(name), first=name == names[0]),
        )
        for name in names
    )
    see = say.see("table.summary", "plot.roc")
    yield say("readers.results.means", count=_count(study), values=say.series(texts), see=see)
    for name in _alone(study):
        yield say("readers.results.alone", name=say.score(name), value=say.auc(Key(name)))


def _ranges(say: Writer) -> str:
    texts = []
    for name in modalities(say.study):
        values = reader_curve(say.study, name).aucs.values
        ends = {"low": say.number(values.min()), "high": say.number(values.max())}
        texts.append(say("readers.results.range", mode=_mode(say, name), **ends))
    see = say.see("table.readers", "plot.readers")
    return say("readers.results.ranges", values=say.series(texts), see=see)


def _test(say: Writer, comparison: Comparison, p_value: float, *, holm: bool) -> str:
    p = say("readers.results.holm", p=say.p_value(p_value)) if holm else say.p_value(p_value)
    values = {
        "statistic": formats.decimal(comparison.statistic, 2),
        "df": formats.decimal(comparison.df, 1),
    }
    text = say(f"readers.results.{'z' if math.isinf(comparison.df) else 't'}", **values, p=p)
    one_sided = say.sample.settings.alternative != "two-sided"
    return say("results.one_sided", p=text) if one_sided else text


def _difference(say: Writer, pair: Pair, measure: str) -> str:
    comparison, (a, b) = differences.compared(say.study, pair, measure), (pair.first, pair.second)
    p_value, size = pair.p_holm if measure == "auc" else comparison.p_value, comparison.difference
    relation = "higher" if size.value > 0 else "lower"
    if not p_value < 1 - say.sample.settings.level:
        relation = "untested" if math.isnan(p_value) else "alike"
    in_comparisons = measure == "auc" or say.holds("table.comparisons")
    value, low, high = formats.with_limits(size, "decimal" if measure == "auc" else "percent")
    return say(
        f"readers.results.{relation}",
        measure=say(f"readers.measure.{measure}"),
        a=_mode(say, a.name),
        b=_mode(say, b.name),
        value=value if measure == "auc" else say("readers.results.points", value=value),
        low=low,
        high=high,
        level=say.level,
        test=_test(say, comparison, p_value, holm=measure == "auc" and len(say.study.names) > 2),
        see=say.see("table.comparisons" if in_comparisons else "table.tests"),
    )


def _gains(say: Writer, pair: Pair) -> str:
    first, second = map(aucs, on_shared_rows(say.sample, [pair.first, pair.second]))
    count = int((first.values > second.values + 1e-12).sum())
    values = {"count": count, "total": len(first.values), "mode": _mode(say, pair.first.name)}
    return say(f"readers.results.{'all_gain' if count == len(first.values) else 'gains'}", **values)


def _differences(say: Writer, *, brief: bool = False) -> Iterator[str]:
    """The first pair, and a few more: in brief, only such as differ."""
    study, pairs = say.study, differences.pairs(say.study)
    differing = [pair for pair in pairs[1:] if pair.p_holm < 1 - say.sample.settings.level]
    told = [*pairs[:1], *(differing if brief else pairs[1:])][:_MOST_PAIRS]
    for pair in told:
        yield _difference(say, pair, "auc")
        if differences.readers_in(study, pair) == 2 and pair.comparison.method != "none":
            yield _gains(say, pair)
    if count := sum(pair not in told for pair in differing):
        yield say("results.other_pairs", count=count, pairs=len(pairs) - len(told))
    elif len(told) < len(pairs):
        yield say("readers.results.no_other_pairs")
    if pairs and say.sample.flow.partial:
        yield say("results.shared_rows")


def _has_cutoff(study: Study, key: Key) -> bool:
    return origin(study, key) != "chosen" or study.point(key).youden.value > 1e-12


def _point(say: Writer, name: str) -> str:
    study, key = say.study, Key(name)
    if not _has_cutoff(study, key):
        return say("results.no_cutoff", name=say.score(name), where="")
    point, how = study.point(key), origin(study, key)
    at = ""
    if how != "none":
        values = {"origin": say(f"results.origin.{how}"), "criterion": criterion_of(study, key)}
        at = say("readers.results.at", **values)
    return say(
        "readers.results.point" if name in modalities(study) else "readers.results.alone_point",
        name=say.score(name),
        mode=_mode(say, name),
        at=at,
        sensitivity=say.estimate(point.sensitivity, "percent"),
        specificity=say.estimate(point.specificity, "percent", first=False),
    )


def _in_rates(say: Writer, pair: Pair) -> Iterator[str]:
    if _has_cutoff(say.study, pair.first) and _has_cutoff(say.study, pair.second):
        yield from (_difference(say, pair, measure) for measure in tables.RATES)


def _at_cutoffs(say: Writer, *, brief: bool) -> Iterator[str]:
    study = say.study
    pairs = [pair for pair in differences.pairs(study) if differences.readers_in(study, pair)]
    pairs = pairs[: 1 if brief else _MOST_PAIRS]
    compared = [key.name for pair in pairs for key in (pair.first, pair.second)]
    for name in study.names:
        if not brief or name in (*modalities(study), *compared):
            yield _point(say, name)
    for pair in pairs:
        yield from _in_rates(say, pair)
    if any(origin(study, key) in ("chosen", "explored") for key in study.score_keys()):
        yield say("results.optimistic", see="")


def _agreement(say: Writer) -> str:
    texts = []
    for place, name in enumerate(modalities(say.study)):
        agreement = readers.agreement(say.study, name)
        icc, kappa = say.estimate(agreement["icc"], first=not place), agreement["fleiss_kappa"]
        entry = "readers.results.icc" if math.isnan(kappa.value) else "readers.results.icc_kappa"
        texts.append(
            say(entry, mode=_mode(say, name), icc=icc, kappa=say.estimate(kappa, first=False))
        )
    values = say("title.semicolon").join(texts)
    return say("readers.results.agreement", values=values, see=say.see("table.agreement"))


def _results(say: Writer, *, brief: bool = False) -> Iterator[str]:
    yield from _areas(say)
    yield _ranges(say)
    yield from _differences(say, brief=brief)
    yield from _at_cutoffs(say, brief=brief)
    yield _agreement(say)


def _abstract(say: Writer) -> Iterator[str]:
    yield from _areas(say)
    for pair in differences.pairs(say.study)[:1]:
        yield _difference(say, pair, "auc")
        yield from _in_rates(say, pair)
    if not say.study.names[1:]:
        yield _point(say, say.study.names[0])


def _other_readers(say: Writer) -> Iterator[str]:
    yield say("readers.answer", count=_count(say.study), people=say.nouns.people())
    if _count(say.study) < FEWEST_READERS:
        yield say("caution.few_readers", count=_count(say.study))
    yield _ranges(say)


def _is_better(say: Writer) -> Iterator[str]:
    if say.study.names[1:]:
        yield from _differences(say)
        yield say("reviewers.equivalence")


def _prepare(study: Study) -> Iterator[Job]:
    yield from (partial(accuracy.with_band, study, key) for key in study.score_keys())
    yield from (partial(draft, study) for draft in (tables.readers, differences.pairs))


def _are_compared(study: Study) -> bool:
    return len(study.names) > 1


TOPIC = Topic(
    section="accuracy",
    applies=lambda study: bool(modalities(study)),
    replaces=tuple(
        module.TOPIC for module in (dots, accuracy, cutoffs, comparisons, yes_no, partial_areas)
    ),
    tables=(
        TableKind("summary", tables.summary, brief=tables.brief_summary),
        TableKind("readers", tables.readers, brief=tables.brief_readers),
        TableKind(
            "comparisons",
            differences.comparisons,
            _are_compared,
            brief=differences.brief_comparisons,
        ),
        TableKind("tests", differences.tests, _are_compared),
        TableKind("agreement", tables.agreement),
        TableKind("counts", tables.counts),
        TableKind("curve", tables.curve, on_request),
    ),
    plots=(
        PlotKind("roc", charts.curves, _roc_caption, controls=("band",)),
        PlotKind("readers", charts.readers_chart, _caption),
    ),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=partial(_results, brief=True),
    abstract=_abstract,
    answers={"readers": _other_readers, "difference": _is_better},
    prepare=_prepare,
)
