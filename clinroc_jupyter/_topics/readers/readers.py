"""Several readers, in one modality or more, and perhaps a stand-alone score beside them."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.chart import Chart, mark_keys
from clinroc_jupyter._report.titles import criterion_of, origin
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Comparison
from clinroc_jupyter._study.accuracy import readers
from clinroc_jupyter._study.accuracy.comparisons import Pair
from clinroc_jupyter._study.accuracy.readers import modalities, reader_curve, stand_alone
from clinroc_jupyter._study.advice.findings import FEWEST_READERS
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.accuracy import accuracy
from clinroc_jupyter._topics.accuracy import partial as partial_areas
from clinroc_jupyter._topics.comparisons import comparisons
from clinroc_jupyter._topics.cutoffs import cutoffs
from clinroc_jupyter._topics.levels import dots
from clinroc_jupyter._topics.readers import charts, differences, methods, tables
from clinroc_jupyter._topics.readers.sample import panel_sizes
from clinroc_jupyter._topics.readers.wording import mode
from clinroc_jupyter._topics.shared import captions, drawing
from clinroc_jupyter._topics.topic import Job, Numbers, PlotKind, TableKind, Topic, on_request
from clinroc_jupyter._topics.yes_no import yes_no
from clinroc_jupyter._view import legend
from clinroc_jupyter._view.view import View

_MOST_PAIRS = 3


def _drawn(study: Study, view: View) -> list[Key]:
    return [entry.key for entry in drawing.drawn(study, legend.entries(study, view))]


def _roc_caption(say: Writer, view: View, drawn: Sequence[Chart]) -> Iterator[str]:
    keys, marks, scores = _drawn(say.study, view), mark_keys(drawn), say.sample.scores
    rated = [scores[key.name] for key in keys if scores[key.name].kind == "readers"]
    details = [say("caption.detail.legend", level=say.level)]
    if not all(score.yes_no for score in rated):
        details.append(say(f"readers.caption.{'mean_curves' if rated[1:] else 'curves'}"))
    if any(score.yes_no for score in rated):
        details.append(say("readers.caption.answers"))
    if points := list(captions.on_points(say, keys, marks)):
        details += [*points, say("readers.caption.points") if rated else ""]
    if captions.has(marks, "band"):
        details.append(say("readers.caption.band", level=say.level))
    return captions.caption(say, "readers_roc" if rated else "roc", keys, details)


def _caption(say: Writer, view: View, drawn: Sequence[Chart]) -> Iterator[str]:
    marks = mark_keys(drawn)
    details = [say("readers.caption.joined") if captions.has(marks, "joined") else ""]
    details.append(say("readers.caption.numbered") if captions.has(marks, "numbers") else "")
    return captions.caption(say, "readers", _drawn(say.study, view), details)


def _areas(say: Writer) -> Iterator[str]:
    study, names = say.study, modalities(say.study)
    texts = (
        say(
            "readers.results.value",
            mode=mode(say, name),
            value=say.auc(Key(name), first=name == names[0]),
        )
        for name in names
    )
    see = say.see("table.summary", "plot.roc")
    count, *others = panel_sizes(study)
    entry = "readers.results.panel_means" if others else "readers.results.means"
    yield say(entry, count=count, values=say.series(texts), see=see)
    for name in stand_alone(study):
        yield say("readers.results.alone", name=say.score(name), value=say.auc(Key(name)))


def _ranges(say: Writer) -> str:
    texts = []
    for name in modalities(say.study):
        values = reader_curve(say.study, name).aucs.values
        ends = {"low": say.number(values.min()), "high": say.number(values.max())}
        texts.append(say("readers.results.range", mode=mode(say, name), **ends))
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


def _difference(say: Writer, pair: Pair, measure: str, *, means: bool = False) -> str:
    """With ``means``, the sentence also has the two rates that differ."""
    comparison, (a, b) = differences.compared(say.study, pair, measure), (pair.first, pair.second)
    mixed = differences.readers_in(say.study, pair) == 1
    rates = [getattr(say.study.point(key), measure).value if means else math.nan for key in (a, b)]
    p_value, size = pair.p_holm if measure == "auc" else comparison.p_value, comparison.difference
    relation = "higher" if size.value > 0 else "lower"
    if not p_value < 1 - say.sample.settings.level:
        relation = "untested" if math.isnan(p_value) else "alike"
    in_comparisons = measure == "auc" or say.holds("table.comparisons")
    value, low, high = formats.with_limits(size, "decimal" if measure == "auc" else "percent")
    return say(
        f"readers.results.{'means_' if means else ''}{relation}",
        first=say.number(rates[0], "percent"),
        second=say.number(rates[1], "percent"),
        measure=say(f"readers.measure.{measure}"),
        a=mode(say, a.name, beside_a_score=mixed),
        b=mode(say, b.name, beside_a_score=mixed),
        value=value if measure == "auc" else say("readers.results.points", value=value),
        low=low,
        high=high,
        level=say.level,
        test=_test(say, comparison, p_value, holm=measure == "auc" and len(say.study.names) > 2),
        see=say.see("table.comparisons" if in_comparisons else "table.tests"),
    )


def _gains(say: Writer, pair: Pair) -> Iterator[str]:
    """How many readers did better in the better modality, and how many significantly."""
    a, b = pair.names if pair.comparison.difference.value >= 0 else pair.names[::-1]
    own = readers.own_differences(say.study, a, b)
    gained = [test for test in own if test.difference.value > 1e-12]
    alpha = 1 - say.sample.settings.level
    clear = sum(test.p_value < alpha for test in gained)
    tabled = a == readers.reference(say.study, b) or b == readers.reference(say.study, a)
    how = "none" if not clear else "all" if clear == len(own) else "some"
    yield say(
        f"readers.results.{'all_gain' if len(gained) == len(own) else 'gains'}",
        count=len(gained),
        total=len(own),
        mode=mode(say, a),
        clear=say(f"readers.results.clear.{how}", count=clear) if tabled else "",
    )
    if tabled and (lost := sum(test.p_value < alpha for test in own if test not in gained)):
        yield say("readers.results.losses", count=lost, mode=mode(say, a))


def _differences(say: Writer, *, brief: bool = False) -> Iterator[str]:
    """The first pair, and a few more: in brief, only such as differ."""
    study, pairs = say.study, differences.pairs(say.study)
    differing = [pair for pair in pairs[1:] if pair.p_holm < 1 - say.sample.settings.level]
    told = [*pairs[:1], *(differing if brief else pairs[1:])][:_MOST_PAIRS]
    for pair in told:
        yield _difference(say, pair, "auc")
        same = any(set(pair.names) <= set(names) for names in readers.panels(study))
        if same and pair.comparison.method != "none":
            yield from _gains(say, pair)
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
        mode=mode(say, name),
        at=at,
        sensitivity=say.estimate(point.sensitivity, "percent"),
        specificity=say.estimate(point.specificity, "percent", first=False),
    )


def _with_means(study: Study, pair: Pair) -> bool:
    """Whether its differences are those of the two means in the table, at useful cut-offs."""
    useful = all(_has_cutoff(study, key) for key in (pair.first, pair.second))
    return useful and differences.readers_in(study, pair) == 2 and not study.sample.flow.partial


def _in_rates(say: Writer, pair: Pair) -> Iterator[str]:
    if _has_cutoff(say.study, pair.first) and _has_cutoff(say.study, pair.second):
        means = _with_means(say.study, pair)
        yield from (_difference(say, pair, measure, means=means) for measure in tables.RATES)


def _at_cutoffs(say: Writer, *, brief: bool) -> Iterator[str]:
    study = say.study
    pairs = [pair for pair in differences.pairs(study) if differences.readers_in(study, pair)]
    pairs = pairs[: 1 if brief else _MOST_PAIRS]
    # Beside the table, which has their intervals, a sentence on a difference tells both means.
    first = pairs[:1] if pairs and _with_means(study, pairs[0]) else []
    told = first[0].names if first and (brief or say.places) else ()
    yield from (sentence for pair in first for sentence in _in_rates(say, pair))
    yield from (_point(say, name) for name in study.names if name not in told)
    for pair in pairs[len(first) :]:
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
            say(entry, mode=mode(say, name), icc=icc, kappa=say.estimate(kappa, first=False))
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
    sizes = panel_sizes(say.study)
    yield say("readers.answer", count=sum(sizes), people=say.nouns.people())
    if min(sizes) < FEWEST_READERS:
        yield say("caution.few_readers", count=min(sizes))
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
        PlotKind("roc", charts.curves, _roc_caption, controls=("band",), beside="cutoff"),
        PlotKind(
            "readers", charts.readers_chart, _caption, beside=Numbers(columns=("auc",)), follows=()
        ),
    ),
    methods=methods.whole,
    results=_results,
    brief_methods=methods.brief,
    brief_results=partial(_results, brief=True),
    abstract=_abstract,
    answers={"readers": _other_readers, "difference": _is_better},
    prepare=_prepare,
)
