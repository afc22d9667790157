"""Whether AUCs differ: between scores in the same patients, and between groups."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from clinroc_jupyter._report.document import Cell
from clinroc_jupyter._report.draft import Columns, Draft, Row, each, frame, identity, limits
from clinroc_jupyter._report.writer import MOST_NAMED, Writer
from clinroc_jupyter._stats.results import SMALL_SAMPLE, Comparison, Estimate
from clinroc_jupyter._stats.roc.contrasts import Overall
from clinroc_jupyter._study.accuracy import comparisons
from clinroc_jupyter._study.assembly.scoring import training_rows
from clinroc_jupyter._study.curves.averages import CLASS_AVERAGES
from clinroc_jupyter._study.prediction.nesting import nested_pairs
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.comparisons import differences
from clinroc_jupyter._topics.shared.leading import measured, settings_of
from clinroc_jupyter._topics.topic import TableKind, Topic
from clinroc_jupyter.errors import RocError

_MOST_GROUPS_IN_PAIRS = 12
_COLUMNS: Columns = {
    "test": "worded",
    **each("score", "name", "versus"),
    **each("group", "group", "versus_group"),
    "horizon": "horizon",
    "average": "worded",
    "n": "count",
    "difference": "decimal",
    "statistic": "statistic",
    **each("p", "p_value", "p_holm"),
}


def _applies(study: Study) -> bool:
    return study.screening is None and max(len(study.names), len(study.sample.group_codes)) > 1


def _table(study: Study) -> Draft:
    if not _applies(study):
        raise RocError("table_needs_pairs") if study.screening is None else RocError("screen_pairs")
    words = Words(study.language)
    rows = [*_between_scores(study), *_between_groups(study), *_nested(study)]
    numbers, sides = frame(rows), words(f"sides.{study.sample.settings.alternative}")
    notes = [words("footnote.difference"), words("footnote.holm")]
    for test, method in dict.fromkeys((row["test"], row["method"]) for row in rows):
        if method != "none":
            notes.append(
                Writer(study)(f"footnote.{test}", test=words(f"comparison.{method}"), sides=sides)
            )
    if study.sample.flow.partial:
        notes.append(words("results.shared_rows"))
    printed = [_printed(words, row) for row in numbers.to_dict("records")]
    if study.sample.held_out is not study.sample:
        notes.append(words("footnote.held_out_tests"))
    if nested_pairs(study.sample):
        notes.append(words("footnote.nested_aucs"))
    columns = {k: style for k, style in _COLUMNS.items() if k != "versus" or study.names[1:]}
    return Draft(numbers, columns, notes, printed)


def _brief(study: Study) -> Draft:
    """Only pairs of scores, each with the higher AUC first."""
    if len(study.names) < 2:
        return _table(study)
    words, sides = Words(study.language), study.sample.settings.alternative
    rows = [
        _row(study, "paired", stub, pair.comparison, math.nan, pair.p_holm)
        for setting in settings_of(study)
        for pair in differences.pairs(study, setting)
        for stub in [identity(study, pair.first) | {"versus": pair.second.name}]
    ]
    if not rows:
        return _table(study)
    notes = [words("footnote.difference")]
    if study.sample.held_out is not study.sample:
        notes.append(words("footnote.held_out_tests"))
    for method in dict.fromkeys(row["method"] for row in rows if row["method"] != "none"):
        test = words(f"comparison.{method}")
        notes.append(Writer(study)("footnote.pairs", test=test, sides=words(f"sides.{sides}")))
    unsaid = {"test", "versus_group"}
    if study.sample.train is None:
        unsaid.add("group")
    if not study.sample.flow.partial:
        unsaid.add("n")
    if len(study.names) == 2:
        unsaid.add("p_holm")
    columns = {key: style for key, style in _COLUMNS.items() if key not in unsaid}
    students = any(row["method"].endswith(SMALL_SAMPLE) for row in rows)
    titles = {} if students else {"statistic": words("column.z")}
    return Draft(frame(rows), columns, notes, titles=titles)


def _printed(words: Words, row: Row) -> Row:
    blank = ["versus_group"] if row.get("versus_group", "") is None else []
    if row["test"] in ("overall", "heterogeneity", "nested"):
        blank += ["difference", "p_holm"]
        if row["df"] > 0:
            hotelling = row["test"] == "overall" and row["method"].endswith(SMALL_SAMPLE)
            entry = "format.t_squared" if hotelling else "format.chi_square"
            row["statistic"] = Cell(words(entry, value=row["statistic"], df=row["df"]))
    if row["test"] == "heterogeneity":
        blank.append("group")
    return row | dict.fromkeys(blank, Cell(""))


def _whole(study: Study, test: str, stub: Row, overall: Overall, n: int) -> Row:
    compared = Comparison(Estimate(math.nan), overall.statistic, overall.p_value, n, overall.method)
    return _row(study, test, stub, compared, overall.df, math.nan)


def _row(
    study: Study, test: str, stub: Row, comparison: Comparison, df: float, p_holm: float
) -> Row:
    row: Row = {"test": test, "name": None, "versus": None}
    if study.sample.groups is not None:
        row |= {"group": None, "versus_group": None}
    row |= stub | {"n": comparison.n} | limits("difference", comparison.difference)
    tested = {
        "statistic": comparison.statistic,
        "df": df,
        "p_value": comparison.p_value,
        "p_holm": p_holm,
    }
    return row | tested | {"method": comparison.method}


def _between_scores(study: Study) -> Iterator[Row]:
    sample = study.sample
    for base in (key for key in study.score_keys() if key.name == study.names[0]):
        for average in CLASS_AVERAGES if sample.class_codes else (None,):
            keys = [replace(base, name=name, average=average) for name in study.names]
            for pair in comparisons.between_scores(sample, keys):
                stub = identity(study, pair.first) | {"versus": pair.second.name}
                yield _row(study, "paired", stub, pair.comparison, math.nan, pair.p_holm)
            if len(keys) > 2:
                stub = identity(study, keys[0]) | {"name": None}
                yield _whole(study, "overall", stub, *comparisons.overall(sample, keys))


def _nested(study: Study) -> Iterator[Row]:
    n = int(training_rows(study.sample).sum())
    for pair in nested_pairs(study.sample):
        test = pair.test
        method = "nested-wald" if test.method == "wald" else test.method
        comparison = Comparison(Estimate(math.nan), test.statistic, test.p_value, n, method)
        stub = identity(study, Key(pair.large, group=study.sample.train)) | {"versus": pair.small}
        yield _row(study, "nested", stub, comparison, test.df, math.nan)


def _between_groups(study: Study) -> Iterator[Row]:
    sample, codes = study.sample, study.sample.group_codes
    if sample.groups is None or len(codes) < 2:
        return
    for key in dict.fromkeys(study.headline(replace(k, group=None)) for k in study.score_keys()):
        few = len(codes) <= _MOST_GROUPS_IN_PAIRS
        for pair in comparisons.between_groups(sample, key) if few else ():
            versus = {"versus_group": identity(study, pair.second, groups=True)["group"]}
            stub = identity(study, pair.first) | versus
            yield _row(study, "unpaired", stub, pair.comparison, math.nan, pair.p_holm)
        if len(codes) > 2:
            overall, n = comparisons.heterogeneity(sample, key), sample.roc_curve(key).n
            yield _whole(study, "heterogeneity", identity(study, key), overall, n)


def _paired_sources(study: Study) -> set[str]:
    each = (
        [replace(key, name=name) for name in names]
        for key in settings_of(study)
        for names in combinations(study.names[:MOST_NAMED], 2)
    )
    return {comparisons.paired_method(study.sample, keys).source for keys in each} - {"none"}


def _small_sample(study: Study, count: int) -> bool:
    """Whether, in any setting, the first ``count`` scores get the test for few patients."""
    each = ([replace(key, name=name) for name in study.names[:count]] for key in settings_of(study))
    return any(comparisons.paired_method(study.sample, keys).small_sample for keys in each)


def _methods_between_scores(say: Writer) -> Iterator[str]:
    study = say.study
    if len(study.names) > 1:
        yield from (say(f"methods.paired.{source}") for source in sorted(_paired_sources(study)))
        if _small_sample(study, 2):
            yield say("methods.small_sample.paired")
    if len(study.names) > 2 and _paired_sources(study):
        yield say("methods.all_pairs", first=say.score(study.names[0]))
        if _small_sample(study, len(study.names)):
            yield say("methods.small_sample.overall")


def _small_groups(study: Study, codes: Sequence[int] = ()) -> bool:
    keys = dict.fromkeys(study.headline(replace(key, group=None)) for key in study.score_keys())
    return any(comparisons.unpaired_method(study.sample, key, codes).small_sample for key in keys)


def _methods(say: Writer) -> Iterator[str]:
    yield from _methods_between_scores(say)
    if (count := len(say.sample.group_codes)) < 2:
        return
    method = comparisons.unpaired_method(say.sample, settings_of(say.study)[0])
    source = method.source
    if source != "none" and count <= _MOST_GROUPS_IN_PAIRS:
        yield say(f"methods.unpaired.{source}")
        if any(_small_groups(say.study, pair) for pair in combinations(say.sample.group_codes, 2)):
            yield say("methods.small_sample.unpaired")
        if count > 2:
            yield say("methods.pairs_of_groups")
    if source != "none" and (count > 2 or say.sample.train is None):
        yield say("methods.heterogeneity_logit" if method.logit else "methods.heterogeneity")
        if method.logit and _small_groups(say.study):
            yield say("methods.small_sample.heterogeneity")


def _brief_methods(say: Writer) -> Iterator[str]:
    study = say.study
    if len(measured(study)) > 1:
        holm_too = say("brief.holm") if len(study.names) > 2 else ""
        for source in sorted(_paired_sources(study)):
            yield say(f"brief.paired.{source}", holm=holm_too)
        if _small_sample(study, 2):
            yield say("methods.small_sample.paired")


def _results(say: Writer) -> Iterator[str]:
    study = say.study
    if len(study.names) < 2:
        return
    for setting in settings_of(study) if len(study.names) > 2 else ():
        keys = [replace(setting, name=name) for name in study.names]
        overall, _ = comparisons.overall(say.sample, keys)
        if overall.df > 0:
            test = say.test(
                "T²" if overall.method.endswith(SMALL_SAMPLE) else "χ²",
                overall.statistic,
                overall.p_value,
            )
            yield say("results.overall", count=len(keys), where=say.where(setting), test=test)
    yield from differences.sentences(say, brief=False)


def _brief_results(say: Writer) -> Iterator[str]:
    if len(measured(say.study)) > 1:
        yield from differences.sentences(say, brief=True)


def _abstract(say: Writer) -> Iterator[str]:
    if len(measured(say.study)) > 1:
        yield from differences.headline(say)


def _is_better(say: Writer) -> Iterator[str]:
    if len(say.study.names) > 1:
        yield from _methods_between_scores(say)
        yield from _results(say)
        yield say("reviewers.equivalence")


TOPIC = Topic(
    section="comparisons",
    applies=_applies,
    tables=(TableKind("comparisons", _table, brief=_brief),),
    methods=_methods,
    results=_results,
    brief_methods=_brief_methods,
    brief_results=_brief_results,
    abstract=_abstract,
    answers={"difference": _is_better},
    prepare=lambda study: [partial(_table, study)],
)
