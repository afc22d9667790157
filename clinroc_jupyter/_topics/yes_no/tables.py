"""Tests against the outcome, and against each other, at their cut-offs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from clinroc_jupyter._report import formats, titles
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame, identity, limits
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.fourfold import Fourfold
from clinroc_jupyter._stats.groups.paired import EXACT_BELOW, PAIRED_MEASURES, PREDICTIVE_VALUES
from clinroc_jupyter._stats.results import Comparison, Estimate
from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.diagnosis import indeterminate, paired
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study, combinations_of, part_keys
from clinroc_jupyter._study.subject import is_of_tests
from clinroc_jupyter._topics.shared import footnotes
from clinroc_jupyter._topics.shared.footnotes import definition
from clinroc_jupyter._topics.shared.rows import stated_prevalence
from clinroc_jupyter.errors import RocError

Pair = tuple[Key, Key]
_CELLS = ("tp", "fp", "fn", "tn")
_SHARES = {
    "sensitivity": ("tp", "fn"),
    "specificity": ("tn", "fp"),
    "ppv": ("tp", "fp"),
    "npv": ("tn", "fn"),
}
_AGREEMENT: Columns = {"name": "label", **each("percent", *_SHARES, "accuracy"), "kappa": "decimal"}
_CROSSTAB: Columns = {"result": "label", **each("count", "cases", "controls", "total")}
_TESTS: Columns = {
    "comparison": "label",
    "n": "count",
    **each("percent", "first", "second", "difference"),
    "statistic": "statistic",
    "p_value": "p",
}


def yes_no_names(study: Study) -> list[str]:
    """The scores that are read as positive or negative: in a study of tests, all of them."""
    every = is_of_tests(study)
    return [name for name in study.names if every or study.sample.scores[name].yes_no]


def settings(study: Study) -> list[Key]:
    """The first score in each cohort and class, and at each horizon."""
    return [key for key in study.curve_keys() if key.name == study.names[0]]


def compared(study: Study, a: Key, b: Key, measure: str) -> Comparison:
    return paired.compare(study, a, b, measure, "auto", study.sample.settings.alternative)


def is_mcnemar(study: Study) -> bool:
    return study.sample.design.simple and study.sample.time is None


def is_weighted(study: Study) -> bool:
    """Whether a 2x2 table holds sums of weights rather than patients."""
    design = study.sample.design
    return study.sample.time is not None or (design.weight is not None and not design.frequency)


def with_parts(study: Study, key: Key) -> list[Pair]:
    """A combination against each part. One-sided tests keep the order in which they were asked."""
    order, two_sided = list(study.sample.scores), study.sample.settings.alternative == "two-sided"
    parts = (replace(key, name=part.name) for part in part_keys(study, key.name))
    return [
        (key, part) if two_sided or order.index(key.name) < order.index(part.name) else (part, key)
        for part in parts
    ]


def single_pairs(study: Study, setting: Key) -> list[Pair]:
    """The pairs that hold a yes/no test and no combination."""
    scores, verdicts = study.sample.scores, yes_no_names(study)
    names = [name for name in study.names if scores[name].kind != "combination"]
    return [
        (replace(setting, name=a), replace(setting, name=b))
        for a, b in combinations(names, 2)
        if a in verdicts or b in verdicts
    ]


def leading_pairs(study: Study, setting: Key) -> list[Pair]:
    made = (replace(setting, name=name) for name in combinations_of(study))
    return [*single_pairs(study, setting), *(p for key in made for p in with_parts(study, key))]


def counted(say: Writer, share: Estimate, right: float, wrong: float) -> Cell:
    """``84.8 (173/204)`` over its interval. Sums of weights are no counts to print."""
    cell = formats.estimate(say.words, share, "percent")
    if is_weighted(say.study) or math.isnan(share.value):
        return cell
    counts = f"{formats.count(right)}/{formats.count(right + wrong)}"
    return replace(cell, text=say("title.counted", label=cell.text, count=counts))


def _counted_heading(say: Writer, key: str) -> Cell:
    title = say("format.in_percent", name=say(f"column.{key}"))
    if not is_weighted(say.study):
        title = say("title.counted", label=title, count="n/N")
    return Cell(title, say("format.level", level=say.level))


def with_counts(say: Writer, draft: Draft, keys: Sequence[str]) -> Draft:
    """These columns are printed with n/N, under keys of their own: a workbook has just numbers."""
    names = {key: f"counted {key}" for key in keys}
    return replace(
        draft,
        columns={names.get(key, key): style for key, style in draft.columns.items()},
        printed=[{names.get(k, k): cell for k, cell in r.items()} for r in draft.printed or ()],
        titles={**draft.titles, **{names[key]: _counted_heading(say, key) for key in keys}},
        unprinted={**draft.unprinted, **each("percent", *keys)},
    )


def whole_cells(study: Study, table: Fourfold) -> Row:
    """Counts of patients are whole numbers."""
    whole = not (is_weighted(study) or np.isnan(table.cells).any())
    return dict(zip(_CELLS, map(int if whole else float, table.cells), strict=True))


def _verdicts(study: Study) -> list[Key]:
    """The yes/no tests, and any that can be indeterminate; without either, every score."""
    names = {*yes_no_names(study), *indeterminate.tests_with_any(study)} or study.names
    return [key for key in study.curve_keys() if key.name in names]


def crosstab(study: Study) -> Draft:
    """Each test's 2x2 table, or its 3x2 table."""
    say, keys, rows = Writer(study), _verdicts(study), []
    printed: list[Row] = []
    for key in keys:
        point = study.point(key)
        results = {"positive": (point.tp, point.fp), "negative": (point.fn, point.tn)}
        if study.sample.scores[key.name].indeterminate is not None:
            results["indeterminate"] = indeterminate.by_outcome(study, key)
        heading = {"result": Cell(titles.curve_title(study, key))}
        printed.append(dict.fromkeys(_CROSSTAB, Cell("")) | heading)
        for result, (ill, well) in [*results.items(), ("total", np.sum([*results.values()], 0))]:
            counts = {"cases": ill, "controls": well, "total": ill + well}
            printed.append(counts | {"result": Cell(say(f"result.{result}"), indent=True)})
            if result != "total":
                rows.append(identity(study, key) | {"result": result} | counts)
    headings = {"result": say("yes_no.result"), "total": say("result.total")}
    if len({(key.positive, key.horizon) for key in keys}) == 1:
        headings |= zip(("cases", "controls"), titles.side_titles(study, keys[0]), strict=True)
    truth = "standard" if study.sample.time is None else "outcome"
    notes = [footnotes.on_outcome(study) if truth == "outcome" else "", *on_results(say, keys)]
    return Draft(
        frame(rows),
        _CROSSTAB,
        [*notes, say("footnote.weighted_counts") if is_weighted(study) else ""],
        printed,
        titles=headings,
        spans=dict.fromkeys(("cases", "controls"), say(f"yes_no.truth.{truth}")),
        caption=say(f"yes_no.against.{truth}"),
    )


def agreement(study: Study) -> Draft:
    """Each test's measures, with the counts that they rest on."""
    say, keys, stated = Writer(study), _verdicts(study), study.choice.prevalence
    # A predictive value at another prevalence is no share of these patients.
    shares = {m: cells for m, cells in _SHARES.items() if not (stated and m in PREDICTIVE_VALUES)}
    rows, printed = [], []
    for key in keys:
        point = study.point(key)
        row = identity(study, key) | {cell: getattr(point, cell) for cell in _CELLS}
        for measure in PAIRED_MEASURES:
            row |= limits(measure, getattr(point, measure))
        rows.append(row | limits("kappa", paired.agreement(study, key)) | stated_prevalence(study))
        cells = {m: counted(say, getattr(point, m), row[a], row[b]) for m, (a, b) in shares.items()}
        right, wrong = point.tp + point.tn, point.fp + point.fn
        cells["accuracy"] = counted(say, point.accuracy, right, wrong)
        printed.append(rows[-1] | cells | {"name": Cell(titles.curve_title(study, key))})
    prevalence = "footnote.stated_prevalence" if stated else "footnote.sample_prevalence"
    unclear = indeterminate.tests_with_any(study)
    notes = [
        "" if study.sample.time is None else footnotes.on_outcome(study),
        *on_results(say, keys),
        say("indeterminate.footnote.left_out") if unclear else "",
        say(prevalence, prevalence=formats.level(stated or 0)),
        say("yes_no.footnote.kappa"),
    ]
    draft = Draft(
        frame(rows),
        _AGREEMENT,
        notes,
        printed,
        titles={"name": say("yes_no.test")},
        caption=say("yes_no.accuracy", purpose=say.nouns.purpose),
        unprinted=each("count", *_CELLS),
    )
    return with_counts(say, draft, [*shares, "accuracy"])


def tests(study: Study) -> Draft:
    pairs = [
        (replace(setting, name=a), replace(setting, name=b))
        for setting in settings(study)
        for a, b in combinations(study.names, 2)
    ]
    # A part that is no curve of its own is compared only with its combination.
    leading = (pair for setting in settings(study) for pair in leading_pairs(study, setting))
    pairs += [pair for pair in leading if any(key.name not in study.names for key in pair)]
    return _tests(study, pairs, PAIRED_MEASURES)


def leading_tests(study: Study) -> Draft:
    pairs = [pair for setting in settings(study) for pair in leading_pairs(study, setting)]
    return _tests(study, pairs, PAIRED_MEASURES[:3]) if pairs else tests(study)


def _tests(study: Study, pairs: Sequence[Pair], measures: Sequence[str]) -> Draft:
    if not pairs:
        raise RocError("tests_need_pairs")
    say, rows, printed, sparse = Writer(study), [], [], False
    for a, b in pairs:
        title = say("yes_no.pair", first=say.score(a.name), second=titles.curve_title(study, b))
        heading: Row = dict.fromkeys([*_TESTS, "difference_low"], Cell(""))
        printed.append(heading | {"comparison": Cell(title)})
        for measure in measures:
            comparison, (first, second) = (
                compared(study, a, b, measure),
                paired.rates(study, a, b, measure),
            )
            row = identity(study, a) | {"versus": b.name, "measure": measure, "n": comparison.n}
            row |= {"first": first, "second": second} | limits("difference", comparison.difference)
            row |= {
                "statistic": comparison.statistic,
                "p_value": comparison.p_value,
                "method": comparison.method,
            }
            rows.append(row)
            stub = {"comparison": Cell(say(f"column.{measure}"), indent=True)}
            if comparison.method == "mcnemar-exact":
                stub["statistic"] = Cell(say("yes_no.exact"))
            if not math.isnan(comparison.p_value) and paired.is_sparse(study, a, b, measure):
                stub["p_value"], sparse = Cell(f"{formats.p_value(comparison.p_value)}†"), True
            printed.append(row | stub | {"difference": _points(say, comparison)})
    keys = list(dict.fromkeys(key for pair in pairs for key in pair))
    notes = [
        say("yes_no.footnote.difference", rows=say.nouns.rows(), results=both_results(say, keys)),
        say(f"yes_no.footnote.{'mcnemar' if is_mcnemar(study) else 'score'}", exact=EXACT_BELOW),
        say("yes_no.footnote.predictive") if "ppv" in measures else "",
        say("yes_no.footnote.kosinski") if "ppv" in measures and is_mcnemar(study) else "",
        say(
            "yes_no.footnote.unadjusted",
            sides=say(f"yes_no.sides.{say.sample.settings.alternative}"),
        ),
        say("yes_no.footnote.sparse") if sparse else "",
        *on_results(say, keys),
    ]
    headings = {name: say(f"yes_no.{name}") for name in ("comparison", "difference", "statistic")}
    return Draft(frame(rows), _TESTS, notes, printed, headings)


def both_results(say: Writer, keys: Sequence[Key]) -> str:
    unclear = any(say.sample.scores[key.name].indeterminate is not None for key in keys)
    return say("yes_no.both_conclusive" if unclear else "yes_no.both_results")


def points(difference: float) -> str:
    """Percentage points. A limit just beside 0 keeps the digit that shows its side."""
    return formats.percent(difference) if difference >= 0 else f"-{formats.percent(-difference)}"


def _points(say: Writer, comparison: Comparison) -> Cell:
    difference = comparison.difference
    if comparison.method == "none":
        return Cell(formats.UNDEFINED)
    return Cell(
        points(difference.value),
        say("format.interval", low=points(difference.low), high=points(difference.high)),
    )


def on_results(say: Writer, keys: Sequence[Key]) -> Iterator[str]:
    """What counts as positive, where the name of a test does not say."""
    study, scores = say.study, say.sample.scores
    measured = {titles.slot_title(study, key): key for key in keys if not scores[key.name].yes_no}
    criteria = [f"{slot} {titles.criterion_of(study, key)}" for slot, key in measured.items()]
    if criteria:
        yield say("yes_no.footnote.cutoffs", criteria=say("title.semicolon").join(criteria))
    for name in dict.fromkeys(key.name for key in keys if scores[key.name].kind == "combination"):
        yield say("combination.footnote", definition=definition(study, name))
    chosen = (key for key in measured.values() if isinstance(study.cutoff_rule(key), Rule))
    derived = [
        *(chosen if say.sample.train is None else ()),
        *filter(study.explored, measured.values()),
    ]
    if derived:
        yield say(
            "yes_no.footnote.derived", names=[*dict.fromkeys(say.score(k.name) for k in derived)]
        )
