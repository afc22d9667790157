"""Tests against the outcome, and against each other, at their cut-offs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from clinroc_jupyter._report import formats, titles
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame, identity, limits
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.groups.paired import EXACT_BELOW, PAIRED_MEASURES
from clinroc_jupyter._stats.results import Comparison
from clinroc_jupyter._stats.roc.cutoffs import Rule
from clinroc_jupyter._study.diagnosis import paired
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study, combinations_of, part_keys
from clinroc_jupyter._study.subject import is_of_tests
from clinroc_jupyter._topics.shared import footnotes
from clinroc_jupyter._topics.shared.footnotes import definition
from clinroc_jupyter._topics.shared.rows import stated_prevalence
from clinroc_jupyter.errors import RocError

Pair = tuple[Key, Key]
_CELLS = ("tp", "fp", "fn", "tn")
_AGREEMENT: Columns = {
    "name": "label",
    **each("count", "cases", "controls"),
    **each("percent", "predictive", "sensitivity", "specificity", "accuracy"),
    "kappa": "decimal",
}
_TESTS: Columns = {
    "comparison": "label",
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


def agreement(study: Study) -> Draft:
    """Each yes/no test's 2x2 table; without any, each score's at its cut-off."""
    say, names = Writer(study), yes_no_names(study) or study.names
    keys = [key for key in study.curve_keys() if key.name in names]
    rows, printed = [], []
    for key in keys:
        point = study.point(key)
        row = identity(study, key) | {cell: getattr(point, cell) for cell in _CELLS}
        for measure in PAIRED_MEASURES:
            row |= limits(measure, getattr(point, measure))
        rows.append(row | limits("kappa", paired.agreement(study, key)) | stated_prevalence(study))
        blank = dict.fromkeys(("predictive", "predictive_low"), Cell(""))
        totals = {"cases": point.tp + point.fn, "controls": point.fp + point.tn}
        printed.append(rows[-1] | blank | totals | {"name": Cell(titles.curve_title(study, key))})
        for result, ill, well, value in (
            ("positive", point.tp, point.fp, point.ppv),
            ("negative", point.fn, point.tn, point.npv),
        ):
            cells = {
                "name": Cell(say(f"chart.{result}"), indent=True),
                "cases": ill,
                "controls": well,
            }
            printed.append(
                dict.fromkeys(_AGREEMENT, Cell("")) | cells | limits("predictive", value)
            )
    headings = {"name": say("yes_no.result"), "predictive": say("yes_no.predictive_value")}
    if len({(key.positive, key.horizon) for key in keys}) == 1:
        headings |= zip(("cases", "controls"), titles.side_titles(study, keys[0]), strict=True)
    stated = study.choice.prevalence
    prevalence = "footnote.stated_prevalence" if stated else "footnote.sample_prevalence"
    notes = [*_on_results(say, keys), say("yes_no.footnote.kappa")]
    notes.append(say(prevalence, prevalence=formats.level(stated or 0)))
    if is_weighted(study):
        notes.append(say("footnote.weighted_counts"))
    truth = "standard" if study.sample.time is None else "outcome"
    if study.sample.time is not None:
        notes.insert(0, footnotes.on_outcome(study))
    return Draft(
        frame(rows),
        _AGREEMENT,
        notes,
        printed,
        titles=headings,
        spans=dict.fromkeys(("cases", "controls"), say(f"yes_no.truth.{truth}")),
        caption=say(f"yes_no.against.{truth}"),
        unprinted={**each("count", *_CELLS), **each("percent", "ppv", "npv")},
    )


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
        say("yes_no.footnote.difference", rows=say.nouns.rows()),
        say(f"yes_no.footnote.{'mcnemar' if is_mcnemar(study) else 'score'}", exact=EXACT_BELOW),
        say("yes_no.footnote.predictive") if "ppv" in measures else "",
        say("yes_no.footnote.kosinski") if "ppv" in measures and is_mcnemar(study) else "",
        say(
            "yes_no.footnote.unadjusted",
            sides=say(f"yes_no.sides.{say.sample.settings.alternative}"),
        ),
        say("yes_no.footnote.sparse") if sparse else "",
        *_on_results(say, keys),
    ]
    headings = {name: say(f"yes_no.{name}") for name in ("comparison", "difference", "statistic")}
    return Draft(frame(rows), _TESTS, notes, printed, headings, unprinted={"n": "count"})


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


def _on_results(say: Writer, keys: Sequence[Key]) -> Iterator[str]:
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
