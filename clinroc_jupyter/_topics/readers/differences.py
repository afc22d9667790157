"""How the modalities of a reader study differ, from each other and from a stand-alone score."""

import math
from collections.abc import Iterator, Sequence

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame, limits
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.results import Comparison
from clinroc_jupyter._stats.roc.readers import METHOD
from clinroc_jupyter._study.accuracy import comparisons as auc_comparisons
from clinroc_jupyter._study.accuracy import readers
from clinroc_jupyter._study.accuracy.comparisons import Pair
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._topics.readers.tables import RATES, on_criteria
from clinroc_jupyter._topics.readers.wording import heading_of
from clinroc_jupyter.errors import RocError

_DIFFERENCES: Columns = {
    "measure": "label",
    **each("decimal", "difference"),
    **each("statistic", "statistic", "df"),
    **each("p", "p_value", "p_holm"),
}


def readers_in(study: Study, pair: Pair) -> int:
    """How many of the two scores are modalities."""
    return sum(study.sample.scores[key.name].kind == "readers" for key in (pair.first, pair.second))


def pairs(study: Study) -> list[Pair]:
    """The primary score's first, if one was named, and otherwise those of two modalities.

    What was typed first is the reference, unless it is primary or the test is one-sided.
    """
    sample, primary = study.sample, study.framing.primary and subject_of(study).primary
    every = []
    for pair in _as_typed(study):
        if sample.settings.alternative == "two-sided" and pair.first.name != primary:
            turned = auc_comparisons.paired(sample, pair.second, pair.first, "auto", "two-sided")
            every.append(Pair(pair.second, pair.first, turned, pair.p_holm))
        else:
            every.append(pair)
    return sorted(every, key=lambda pair: (primary not in pair.names, -readers_in(study, pair)))


def _as_typed(study: Study) -> list[Pair]:
    every = auc_comparisons.between_scores(study.sample, [Key(name) for name in study.names])
    return [p for p in every if auc_comparisons.comparable(study.sample, p.first, p.second)]


def compared(study: Study, pair: Pair, measure: str) -> Comparison:
    if measure == "auc":
        return pair.comparison
    alternative = study.sample.settings.alternative
    return readers.compare(study, pair.first, pair.second, measure, "auto", alternative)


def comparisons(study: Study) -> Draft:
    return _differences(study, _as_typed(study), ("auc",))


def brief_comparisons(study: Study) -> Draft:
    return _differences(study, pairs(study), ("auc", *RATES, "accuracy"))


def tests(study: Study) -> Draft:
    return _differences(study, _as_typed(study), (*RATES, "accuracy"))


def _differences(study: Study, listed: Sequence[Pair], wanted: Sequence[str]) -> Draft:
    if not listed:
        raise RocError("table_needs_pairs")
    say, table, printed = Writer(study), [], []
    for pair in listed:
        names = {"name": pair.first.name, "versus": pair.second.name}
        measured = [measure for measure in wanted if measure == "auc" or readers_in(study, pair)]
        if measured:
            mixed = readers_in(study, pair) == 1
            sides = {
                side: heading_of(say, name, beside_a_score=mixed) for side, name in names.items()
            }
            title = say("readers.pair", **sides)
            heading: Row = dict.fromkeys([*_DIFFERENCES, "difference_low"], Cell(""))
            printed.append(heading | {"measure": Cell(title)})
        for measure in measured:
            test = compared(study, pair, measure)
            row: Row = {"test": "paired", **names, "measure": measure, "n": test.n}
            row |= limits("difference", test.difference) | {"statistic": test.statistic}
            row |= {"df": test.df, "p_value": test.p_value, "method": test.method}
            if "auc" in wanted:
                row["p_holm"] = pair.p_holm if measure == "auc" else math.nan
            table.append(row)
            printed.append(row | _printed(say, measure, test))
    columns = dict(_DIFFERENCES)
    if len(listed) == 1 or "auc" not in wanted:
        del columns["p_holm"]
    others = {row["method"] for row in table} - {METHOD, "none"}
    notes = [*_on_differences(say, wanted, others), say("readers.footnote.holm")]
    headings = {"measure": say("readers.comparison"), "difference": say("readers.difference")}
    return Draft(
        frame(table),
        columns,
        notes if "p_holm" in columns else notes[:-1],
        printed,
        titles=headings | {"statistic": say("readers.statistic", symbol="t/Z" if others else "t")},
        unprinted={"n": "count"},
        caption=say("readers.caption.differences", measures=_names(say, wanted)),
    )


def _names(say: Writer, wanted: Sequence[str]) -> str:
    return say.names(say(f"readers.measure.{measure}") for measure in wanted)


def _printed(say: Writer, measure: str, test: Comparison) -> Row:
    title, style = say(f"column.{measure}"), "decimal" if measure == "auc" else "percent"
    row = {
        "measure": Cell(
            title if measure == "auc" else say("format.in_percent", name=title), "", True
        ),
        "difference": formats.estimate(say.words, test.difference, style),
        "df": Cell(formats.decimal(test.df, 1) if test.method == METHOD else ""),
    }
    return row if measure == "auc" else row | {"p_holm": Cell("")}


def _on_differences(say: Writer, wanted: Sequence[str], others: set[str]) -> Iterator[str]:
    study, sides = say.study, say(f"readers.sides.{say.sample.settings.alternative}")
    yield say("readers.footnote.differences", sides=sides)
    if readers.panels(study)[1:]:
        yield say("readers.footnote.nested")
    for method in sorted(others):
        yield say("readers.footnote.alone_pairs", test=say(f"comparison.{method}"))
    if set(wanted) != {"auc"}:
        yield say("readers.footnote.points")
        yield on_criteria(say, study.names)
    if study.sample.flow.partial:
        yield say("results.shared_rows")
