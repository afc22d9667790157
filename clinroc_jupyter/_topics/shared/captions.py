"""What the captions of several plots share. A caption speaks only of what is drawn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from string import ascii_uppercase

from clinroc_jupyter._report.titles import class_title, curve_title, cutoff_title, origin
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics.shared.leading import MOST_IN_FULL, subject
from clinroc_jupyter._view import legend
from clinroc_jupyter._view.view import View


def listed(study: Study, view: View, *, faceted: bool) -> list[legend.Entry]:
    whole = not faceted or (study.sample.class_codes and study.sample.train is not None)
    return legend.entries(study, view if whole else replace(view, kind="pr", per_class=False))


def keys_of(study: Study, entries: Iterable[legend.Entry], *, faceted: bool) -> list[Key]:
    """The curves behind a legend's entries, in all the facets. The selected one comes first."""
    sample = study.sample
    keys = [entry.key for entry in sorted(entries, key=lambda entry: not entry.selected)]
    if not faceted:
        return keys
    if sample.class_codes and sample.train is None:
        return [replace(key, positive=code) for key in keys for code in sample.class_codes]
    if sample.group_codes:
        return [replace(key, group=code) for key in keys for code in sample.group_codes]
    return [replace(key, horizon=horizon) for key in keys for horizon in sample.horizons]


def caption(
    say: Writer,
    entry: str,
    keys: Sequence[Key],
    details: Iterable[str] = (),
    *,
    faceted: bool = False,
) -> Iterator[str]:
    """``caption.plot.<entry>`` for these curves, then ``details``, then what the curves are."""
    if not keys:
        yield say("caption.plot.empty")
        return
    names = say.called(dict.fromkeys(key.name for key in keys))
    if len({(key.positive, key.average) for key in keys}) == 1 and keys[0].positive is not None:
        label = class_title(say.study, keys[0].positive)
        names = say("caption.detail.of_class", name=names, label=label)
    by_cohort = faceted and say.sample.train is not None
    where = _where(say, keys, by_cohort=by_cohort)
    yield say(f"caption.plot.{entry}", **say.title_words, names=names, level=say.level, where=where)
    if by_cohort:
        yield _cohort_panels(say)
    elif faceted:
        yield say("caption.detail.facets")
    yield from details
    yield from _on_curves(say, keys)


def _cohort_panels(say: Writer) -> str:
    """Alike for every plot of a lettered figure, whose caption then has it once.

    The letters run along a row for each cohort, so a plot's own are a row's length apart.
    """
    across = ord(say.letters[1]) - ord(say.letters[0]) if say.letters[1:] else 1
    rows = (ascii_uppercase[start : start + across] for start in range(0, 26, across))
    panels = (
        say(
            "caption.detail.panel",
            letter=say("caption.detail.letters", first=row[0], last=row[-1]) if row[1:] else row,
            group=say.group(code),
        )
        for row, code in zip(rows, say.sample.group_codes, strict=False)
    )
    return say("caption.detail.panels", panels=say("title.semicolon").join(panels))


def first_title(say: Writer, keys: Sequence[Key], *, faceted: bool) -> str:
    if faceted:
        return say.nouns.called(keys[0].name)
    return curve_title(say.study, keys[0]) if keys[0].average else subject(say, keys[0])


def of_summary(study: Study) -> str:
    """A few scores are named in the caption of their table."""
    say = Writer(study)
    entry = "summary_of" if len(study.names) <= MOST_IN_FULL else "summary"
    return say(f"caption.table.{entry}", **say.title_words, names=say.called(study.names))


def _with_cutoffs(say: Writer, keys: Sequence[Key]) -> list[Key]:
    return [key for key in keys if key.average is None and origin(say.study, key) != "none"]


def rules(say: Writer, keys: Sequence[Key]) -> str:
    """How the cut-offs of these curves came about."""
    titles = (cutoff_title(say.study, key) for key in _with_cutoffs(say, keys))
    return say("title.semicolon").join(dict.fromkeys(titles))


def on_points(say: Writer, keys: Sequence[Key], marks: set[str]) -> Iterator[str]:
    if has(marks, "cutoff") and _with_cutoffs(say, keys):
        yield say("caption.detail.points", rules=rules(say, keys))
        yield from on_freezing(say, keys)


def on_freezing(say: Writer, keys: Sequence[Key]) -> Iterator[str]:
    origins = {origin(say.study, key) for key in keys if key.average is None}
    if say.sample.train is not None and origins & {"chosen", "frozen"}:
        yield say("caption.detail.frozen", train=say.group(say.sample.train))


def on_band(
    say: Writer, view: View, keys: Sequence[Key], marks: set[str], *, faceted: bool
) -> Iterator[str]:
    if has(marks, "band"):
        entry = "band" if view.band or len(keys) == 1 else "band_of"
        yield say(
            f"caption.detail.{entry}", level=say.level, name=first_title(say, keys, faceted=faceted)
        )


def has(marks: set[str], sort: str) -> bool:
    return any(mark.partition(" ")[0] == sort for mark in marks)


def _where(say: Writer, keys: Sequence[Key], *, by_cohort: bool) -> str:
    sample = say.sample
    groups, horizons = {key.group for key in keys}, {key.horizon for key in keys}
    group, horizon = (
        next(iter(distinct)) if len(distinct) == 1 else None for distinct in (groups, horizons)
    )
    where = say.where(Key("", group=None if group is None else int(group), horizon=horizon))
    if sample.groups is None or group is not None or by_cohort:
        return where
    if len(groups) == 1:
        return say("caption.detail.pooled", rows=say.nouns.rows()) + where
    kind = "by" if sample.train is None else "each_cohort"
    return say(f"caption.detail.{kind}", column=say.column(sample.groups.name)) + where


def _on_curves(say: Writer, keys: Sequence[Key]) -> Iterator[str]:
    study = say.study
    by_class = [key for key in keys if key.positive is not None]
    if len({key.positive for key in by_class}) > 1:
        names = [key.name for key in by_class]
        in_full = [name for name in dict.fromkeys(names) if names.count(name) > 1]
        yield say("caption.detail.classes", name=say.scores(in_full))
        if others := [key for key in by_class if key.name not in in_full]:
            label = class_title(study, others[0].positive or 0)
            rest = say.scores(key.name for key in others)
            yield say("caption.detail.one_class", names=rest, label=label)
    for average in ("macro", "micro", "grouped"):
        if any(key.average == average for key in keys):
            yield say(f"caption.detail.{average}")
    if any(key.horizon is not None for key in keys):
        yield say("caption.detail.censoring")
        if say.sample.time_unit is None:
            yield say("caption.detail.horizons", time=say.column(say.sample.columns["time"]))
    fitted = [key for key in keys if study.sample.scores[key.name].fitted_here]
    if any(map(study.sample.is_apparent, fitted)):
        yield say("caption.detail.apparent")
    elif fitted:
        yield say("caption.detail.held_out")
    if study.screening is not None:
        yield say("caption.detail.screened", count=len(study.screening))
