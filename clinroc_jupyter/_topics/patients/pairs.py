"""Which two of Table 1's columns differ, where it has three or more."""

import math
from collections.abc import Iterator

from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, without_repeats
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.diagnosis import baseline
from clinroc_jupyter._study.diagnosis.baseline import Description
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.patients import tables
from clinroc_jupyter._topics.patients.groups import column_label, column_titles, group_names
from clinroc_jupyter.errors import RocError

_COLUMNS: Columns = {
    **each("label", "variable", "first", "second"),
    "statistic": "statistic",
    **each("p", "p_value", "p_holm"),
}


def are_tested(study: Study) -> bool:
    sample, division = study.sample, baseline.by_outcome(study.sample)
    if not 2 < len(division.labels) <= baseline.MOST_PAIRED:
        return False
    variables = baseline.variables(study, division)
    return any(baseline.testable(sample, variable, division) for variable in variables)


def table(study: Study) -> Draft:
    if not are_tested(study):
        raise RocError("no_pairs_of_columns", most=baseline.MOST_PAIRED)
    say, division = Writer(study), baseline.by_outcome(study.sample)
    titles = column_titles(say, division)
    rows: list[Row] = []
    printed: list[Row] = []
    for description in baseline.descriptions(study, division):
        name = description.variable.name
        for pair in baseline.pairs(study.sample, description, division):
            test, (first, second) = pair.test, (pair.first, pair.second)
            row = {
                "variable": name,
                "first": column_label(division.labels[first]),
                "second": column_label(division.labels[second]),
                "test": test.method,
                "statistic": test.statistic,
                "p_value": test.p_value,
                "p_holm": pair.p_holm,
            }
            rows.append(row)
            if not math.isnan(test.p_value):
                names = {"variable": say.column(name), "first": titles[first]}
                statistic = Cell(tables.statistic_text(say, test))
                printed.append(row | names | {"second": titles[second], "statistic": statistic})
    used = dict.fromkeys(row["test"] for row in printed)
    tests = say("title.semicolon").join(say(f"baseline.test.{method}") for method in used)
    return Draft(
        tables.labelled(rows, "first", "second"),
        _COLUMNS,
        [say("pairs.footnote", tests=tests)],
        without_repeats(printed, "variable"),
        titles={key: say(f"pairs.{key}") for key in ("first", "second")},
    )


def methods(say: Writer) -> Iterator[str]:
    if not are_tested(say.study):
        return
    division = baseline.by_outcome(say.sample)
    tests = (
        pair.test
        for description in baseline.descriptions(say.study, division)
        for pair in baseline.pairs(say.sample, description, division)
    )
    used = {test.method.removesuffix("-monte-carlo") for test in tests if test.p_value >= 0}
    names = [
        say(f"baseline.test_name.{test}") for test in (*tables.SYMBOLS, "fisher") if test in used
    ]
    if names:
        yield say("pairs.methods", tests=names)


def against_controls(say: Writer) -> Iterator[str]:
    """The measurements in which the cases stand out from every control group, and where not."""
    sample, division = say.sample, baseline.by_outcome(say.sample)
    if not baseline.control_labels(sample) or not are_tested(say.study):
        return
    cases, *controls = group_names(say, division)
    ways: dict[tuple[str, ...], list[str]] = {}
    for description in baseline.descriptions(say.study, division):
        if tables.form(description) != "count" and (way := tuple(_ways(say, description))):
            ways.setdefault(way, []).append(say.column(description.variable.name))
    for way, names in ways.items():
        relations = {
            relation: [group for group, own in zip(controls, way, strict=True) if own == relation]
            for relation in ("higher", "lower", "alike")
        }
        if set(way) == {"alike"} or "untested" in way:
            continue
        clauses = [
            say(f"pairs.{relation}", groups=groups, alpha=say.alpha)
            for relation, groups in relations.items()
            if groups
        ]
        values = {"names": say.names(names), "count": len(names), "cases": cases}
        yield say(
            "pairs.results", **values, clauses=say.series(clauses), see=say.see("table.pairs")
        )


def _ways(say: Writer, description: Description) -> Iterator[str]:
    for pair in baseline.pairs(say.sample, description, baseline.by_outcome(say.sample)):
        if pair.first != 0:
            return
        if math.isnan(pair.p_holm):
            yield "untested"
        elif pair.p_holm < 1 - say.sample.settings.level:
            yield "higher" if pair.test.statistic > 0 else "lower"
        else:
            yield "alike"
