"""The Methods of a reader study."""

from collections.abc import Iterator

from clinroc_jupyter._report import formats
from clinroc_jupyter._report.titles import criterion_of, origin
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._stats.roc.readers import (
    METHOD,
    MOST_DF_BETWEEN,
    MOST_DF_OF_DIFFERENCE,
    MOST_DF_OF_MEAN,
)
from clinroc_jupyter._study.accuracy.readers import (
    modalities,
    own_differences,
    panels,
    reader_curve,
    stand_alone,
)
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._topics.cutoffs import cutoffs
from clinroc_jupyter._topics.readers import differences
from clinroc_jupyter._topics.readers.sample import panel_sizes
from clinroc_jupyter._topics.shared.footnotes import has_empty_cell


def _design(say: Writer) -> str:
    study, row = say.study, say.nouns.rows.one
    (first, *others), sizes = panels(study), panel_sizes(study)
    if not others:
        entry = "modalities" if first[1:] else "one_modality"
        return say(f"readers.methods.{entry}", count=sizes[0], row=row, names=say.scores(first))
    groups = [
        say("readers.methods.panel", count=size, names=say.scores(names))
        for size, names in zip(sizes, panels(study), strict=True)
    ]
    return say("readers.methods.panels", row=row, groups=say.series(groups))


def _on_cutoffs(say: Writer) -> Iterator[str]:
    study = say.study
    if all(origin(study, key) == "fixed" for key in study.score_keys()):
        rated = {criterion_of(study, Key(name)) for name in modalities(study)}
        if len(rated) == 1:
            each = [say("readers.methods.rating", criterion=rated.pop())]
            each += [f"{say.score(n)} {criterion_of(study, Key(n))}" for n in stand_alone(study)]
            yield say("readers.methods.given", criteria=say.names(each), count=len(each))
            return
    yield from cutoffs.TOPIC.brief_methods(say)
    if any(origin(study, Key(name)) == "chosen" for name in modalities(study)):
        yield say("readers.methods.rule")


def _on_pairs(say: Writer) -> Iterator[str]:
    study = say.study
    if panels(study)[1:]:
        yield say("readers.methods.nested")
    if same := next((names for names in panels(study) if names[1:]), None):
        resampled = own_differences(study, same[1], same[0])[0].method.startswith("bootstrap")
        yield say("readers.methods.own_resampled" if resampled else "readers.methods.own")
    if alone := stand_alone(study):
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
    fewest = min(panel_sizes(study))
    if most := MOST_DF_OF_MEAN.get(fewest):
        entry = "capped" if fewest in MOST_DF_OF_DIFFERENCE else "capped_mean"
        yield say(f"readers.methods.{entry}", most=most)
    if panels(study)[1:] and (most := MOST_DF_BETWEEN.get(fewest)):
        yield say("readers.methods.capped_between", most=most)
    yield say("readers.methods.wilson")
    if any(reader_curve(study, name).auc.method.endswith("newcombe") for name in modalities(study)):
        yield say("methods.widened", level=say.level)


def brief(say: Writer) -> Iterator[str]:
    yield _design(say)
    entry = "brief_compared" if say.study.names[1:] else "brief"
    yield say(f"readers.methods.{entry}", level=say.level, people=say.nouns.people())
    yield from _for_few(say)
    yield from _on_pairs(say)
    yield from _on_cutoffs(say)
    yield say("readers.methods.brief_agreement")


def whole(say: Writer) -> Iterator[str]:
    study = say.study
    yield _design(say)
    yield say("methods.auc")
    yield say("readers.methods.model", level=say.level, people=say.nouns.people())
    yield from _for_few(say)
    if not say.sample.design.simple:
        yield say("readers.methods.complex")
    if any(names[1:] for names in panels(study)):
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
