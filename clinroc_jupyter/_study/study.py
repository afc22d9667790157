"""A sample together with the choices that can change: its curves, and their cut-offs."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from clinroc_jupyter._columns.labels import plain_label
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._stats.fourfold import Fourfold, measures
from clinroc_jupyter._stats.roc.cutoffs import WEIGHABLE, OperatingPoint, Rule
from clinroc_jupyter._study.assembly.assembly import assemble
from clinroc_jupyter._study.curves.readers import ReaderCurve
from clinroc_jupyter._study.request.choice import Choice, Cutoff, unused_cost
from clinroc_jupyter._study.request.framing import BEST, Framing
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.sample import Key, Sample
from clinroc_jupyter._study.screening import Screening
from clinroc_jupyter._text.words import some
from clinroc_jupyter.errors import RocError

_FIRST_PICKED = 5


@dataclass(frozen=True, eq=False)
class Study:
    """Restating a study with ``replace`` is free: the sample keeps every costly result.

    ``picked`` has the markers of a screen that are drawn and tabulated in full. ``asked_language``
    is None if the analysis named none; its errors may then be in two languages.
    """

    sample: Sample
    choice: Choice
    language: str
    partial: Rule | None = None
    picked: tuple[str, ...] = ()
    asked_language: str | None = None
    framing: Framing = field(default_factory=Framing)

    @staticmethod
    def of(request: Request) -> "Study":
        choice, language = request.choice, request.language
        study = Study(assemble(request), choice, language or "en", request.partial, (), language)
        study = study._framed(request.framing).choosing(choice)
        study._check_grades()
        if choice.cost is not None and not study.weighs_cost:
            raise unused_cost()
        if request.settings.alternative != "two-sided" and len(study.names) < 2:
            raise RocError("alternative_without_comparison", option="alternative")
        return study

    def _framed(self, framing: Framing) -> "Study":
        if (typed := framing.primary) is None:
            return replace(self, framing=framing)
        names = self.names if self.screening is None else self.screening
        if fold(typed) == BEST and typed not in names:
            return replace(self, framing=replace(framing, primary=BEST))
        primary = find(typed, names, "score")
        picked = () if primary in self.names else (primary, *self.names[:-1])
        return replace(self, framing=replace(framing, primary=primary), picked=picked)

    def without(self, names: Collection[str]) -> "Study":
        """The same rows, with these scores no longer reported."""
        if not names:
            return self
        sample = self.sample
        scores = {**sample.scores, **{n: replace(sample.scores[n], hidden=True) for n in names}}
        kept = sample.remembered(("without", *names), lambda: sample.with_scores(scores, ()))
        return replace(self, sample=kept)

    def _check_grades(self) -> None:
        """Among the stages I to IV, ``cutoff: 2`` could be II, or the rank of III."""
        for key in (*self.curve_keys(), *self.subgroup_keys(), *self.part_keys()):
            score, given = self.sample.scores[key.name], self.cutoff_of(key)
            if len(score.texts) > 2 and not self.choice.rule(given) and score.is_rank(given):
                about = {
                    "name": score.name,
                    "given": plain_label(given),
                    "grades": some(score.texts.values()),
                }
                raise RocError("cutoff_is_no_grade", option="cutoff", **about)

    def choosing(self, choice: Choice) -> "Study":
        """The study with other cut-offs, each checked against the score that it is for."""
        named = {slot: c for typed, c in choice.named.items() for slot in self._slots_named(typed)}
        exploratory = choice.exploratory
        if isinstance(exploratory, tuple):
            exploratory = tuple(sorted({s for t in exploratory for s in self._slots_named(t)}))
        study = replace(self, choice=replace(choice, named=named, exploratory=exploratory))
        if named or not choice.rule(choice.cutoff):
            for key in (*study.curve_keys(), *study.subgroup_keys(), *study.part_keys()):
                study.cutoff_rule(key)
        return study.combined()

    def combined(self) -> "Study":
        """With each combination read at its parts' present cut-offs."""
        sample = recombined(self)
        return self if sample is self.sample else replace(self, sample=sample)

    @property
    def screening(self) -> Screening | None:
        return self.sample.scores if isinstance(self.sample.scores, Screening) else None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The scores to show: all of them, or those picked from a screen."""
        if self.screening is None:
            return tuple(name for name, score in self.sample.scores.items() if not score.hidden)
        return self.picked or tuple(islice(self.screening, _FIRST_PICKED))

    @property
    def lower(self) -> tuple[str, ...]:
        """The scores in which a low value means disease."""
        if self.screening is not None:
            return tuple(sorted(self.screening.lower))
        return tuple(name for name, score in self.sample.scores.items() if score.lower)

    def reversible(self, name: str) -> bool:
        score = self.sample.scores[name]
        return score.kind in ("marker", "horizons") and not score.listed

    def turned(self, lower: Iterable[str]) -> "Study":
        """The study as if ``lower`` had listed just these scores."""
        sample, wanted = self.sample, set(lower)
        if not (changed := wanted.symmetric_difference(self.lower)):
            return self

        def turn() -> Sample:
            if self.screening is not None:
                return sample.with_scores(self.screening.turned(wanted), changed)
            scores = {name: replace(sample.scores[name], lower=name in wanted) for name in changed}
            return sample.with_scores({**sample.scores, **scores}, changed)

        turned = sample.remembered(("turned", frozenset(wanted)), turn)
        return replace(self, sample=turned).combined()

    @property
    def weighs_cost(self) -> bool:
        if not self.choice.named:
            return self.choice.cutoff in WEIGHABLE
        keys = (*self.curve_keys(), *self.subgroup_keys(), *self.part_keys())
        return any(self.cutoff_of(key) in WEIGHABLE for key in keys)

    def score_keys(self, *, groups: bool = False) -> Iterator[Key]:
        """Each score in each cohort and at each horizon; with ``groups``, in each subgroup."""
        sample = self.sample
        apart = groups or sample.train is not None
        codes: list[int | None] = [*sample.group_codes] if apart else []
        for name in self.names:
            for group in codes or [None]:
                for horizon in sample.horizons or [None]:
                    yield Key(name, group=group, horizon=horizon)

    def curve_keys(self, *, groups: bool = False) -> Iterator[Key]:
        """The same, for each class if there are several: every curve that has a cut-off."""
        codes: list[int | None] = [*self.sample.class_codes]
        for key in self.score_keys(groups=groups):
            for code in codes or [None]:
                yield replace(key, positive=code)

    def subgroup_keys(self) -> Iterator[Key]:
        """The curves of subgroups that have a cut-off of their own."""
        for key in self.curve_keys(groups=True) if self.choice.named else ():
            slot = self.subgroup_slot(key)
            if slot != self.slot(key) and slot in self.choice.named:
                yield key

    def part_keys(self) -> Iterator[Key]:
        """The parts of combinations that are no curves of their own, but have a cut-off."""
        sample = self.sample
        parts = {key.name for name in combinations_of(self) for key in part_keys(self, name)}
        for name, score in sample.scores.items() if self.screening is None else ():
            if score.hidden and name in parts:
                yield Key(name, group=sample.train, horizon=next(iter(sample.horizons), None))

    def headline(self, key: Key) -> Key:
        """With several classes and none chosen, the macro average stands for the score."""
        undecided = self.sample.outcome.multiclass and key.positive is None and key.average is None
        return replace(key, average="macro") if undecided else key

    def slot(self, key: Key) -> str:
        """The name under which a curve's cut-off is given. Groups share one."""
        if key.positive is not None:
            return f"{key.name} / {self.sample.outcome.labels.labels[key.positive]}"
        # A mere part of a combination has one cut-off, whatever the horizon.
        if len(self.sample.horizons) > 1 and not self.sample.scores[key.name].hidden:
            return f"{key.name} / {key.horizon:.12g}"
        return key.name

    def subgroup_slot(self, key: Key) -> str:
        """The name for a subgroup's cut-off alone. Cohorts have none: they validate one cut-off."""
        groups = self.sample.groups
        if key.group is None or groups is None or self.sample.train is not None:
            return self.slot(key)
        return f"{self.slot(key)} / {groups.labels[key.group]}"

    def _slots(self, key: Key) -> tuple[str, ...]:
        """The names that cover a curve, the narrowest first."""
        return self.subgroup_slot(key), self.slot(key), key.name

    def _slots_named(self, typed: str) -> list[str]:
        """The ratings' column of a long sheet stands for all its modalities."""
        scores = (
            () if self.screening or typed in self.sample.scores else self.sample.scores.values()
        )
        rated = [
            score.name for score in scores if score.readers and fold(score.column) == fold(typed)
        ]
        return rated or [self._slot_named(typed)]

    def _slot_named(self, typed: str) -> str:
        if typed in self.sample.scores:
            return typed
        meant = {name: name for name in self.sample.scores}
        for key in self.curve_keys(groups=True):
            meant |= {slot: slot for slot in self._slots(key)}
            if key.horizon is not None and key.horizon in self.sample.spans:
                meant[f"{key.name} / {self.sample.spans[key.horizon]}"] = self.slot(key)
        return meant[find(typed, meant, "cutoff_curve")]

    def cutoff_of(self, key: Key) -> Cutoff:
        named = self.choice.named
        return next((named[slot] for slot in self._slots(key) if slot in named), self.choice.cutoff)

    def explored(self, key: Key) -> bool:
        """Whether a curve's cut-off is a given one that was picked after seeing these data."""
        listed, named = self.choice.exploratory, self.choice.named
        if self.choice.rule(self.cutoff_of(key)):
            return False
        if isinstance(listed, bool):
            return listed
        # A wider name that has a cut-off of its own stands for that one, not for this.
        slots = self._slots(key)
        source = next((slot for slot in slots if slot in named), None)
        return any(slot in listed for slot in slots if slot == source or slot not in named)

    def cutoff_rule(self, key: Key) -> Rule | float:
        """The rule for a curve, or its threshold: a given one, or that of a yes/no test."""
        cutoff, score = self.cutoff_of(key), self.sample.scores[key.name]
        # One cut-off for all the markers is not meant for a combination or its yes/no parts.
        chosen = any(slot in self.choice.named for slot in self._slots(key))
        if score.kind == "combination" or (score.hidden and score.yes_no and not chosen):
            return score.positive_result
        if (rule := self.choice.rule(cutoff)) is None:
            threshold = score.threshold(cutoff)
            score.check_measurable(-threshold if score.lower else threshold, "cutoff")
            return threshold
        return score.positive_result if score.yes_no else rule

    def deciding(self, key: Key) -> Key:
        """The curve on which a rule is applied: the training cohort's, if there is one."""
        return key if self.sample.train is None else replace(key, group=self.sample.train)

    def thresholds(self, key: Key) -> tuple[float, list[float]]:
        """The threshold in force (NaN if a rule cannot be applied), and all the optimal ones."""
        cutoff_rule, curve = self.cutoff_rule(key), self.sample.curve(self.deciding(key))
        if not isinstance(cutoff_rule, Rule):
            return cutoff_rule, []
        if not curve.defined:
            return math.nan, []
        steps, chosen = curve.optima(cutoff_rule)
        return float(curve.thresholds[chosen]), curve.thresholds[steps].tolist()

    def point(self, key: Key, interval: str = "wilson") -> OperatingPoint:
        score, curve, cutoff_rule = (
            self.sample.scores[key.name],
            self.sample.curve(key),
            self.cutoff_rule(key),
        )
        threshold, ties = self.thresholds(key)
        table, midpoint = Fourfold.of_counts(np.zeros(4)), math.nan
        tp = fp = fn = tn = math.nan
        if not math.isnan(threshold):
            table = curve.fourfold(curve.step(threshold))
            whole = curve.weighted.simple and score.kind != "readers"
            tp, fp, fn, tn = map(int if whole else float, table.cells)
            deciding = self.sample.curve(self.deciding(key))
            around = deciding.thresholds[deciding.step(threshold) :][:2]
            midpoint = float(np.mean(around)) if len(around) > 1 else -math.inf
        if isinstance(curve, ReaderCurve) and not math.isnan(threshold):
            estimates = curve.measures(threshold, interval, self.choice.prevalence)
        else:
            settings = self.sample.settings
            auto = settings.ci == "auto" and interval == "wilson"
            estimates = measures(table, settings.level, interval, self.choice.prevalence, auto=auto)
        return OperatingPoint(
            score.cutoff(threshold),
            score.text(threshold),
            math.nan if score.graded else score.cutoff(midpoint),
            score.operator,
            str(cutoff_rule) if isinstance(cutoff_rule, Rule) else "fixed",
            tuple(sorted(map(score.cutoff, ties))),
            self.choice.prevalence,
            tp,
            fp,
            fn,
            tn,
            **estimates,
        )


def combinations_of(study: Study) -> list[str]:
    if study.screening is not None:
        return []
    every = {name: s for name, s in study.sample.scores.items() if s.kind == "combination"}
    parts = {part for s in every.values() if s.combination for part in s.combination.scores}
    return [name for name, score in every.items() if not score.hidden or name in parts]


def part_keys(study: Study, name: str) -> list[Key]:
    """The curves whose cut-offs a combination uses: those of training, at the first horizon."""
    sample, combination = study.sample, study.sample.scores[name].combination
    horizon = next(iter(sample.horizons), None)
    parts = () if combination is None else combination.scores
    return [Key(part, group=sample.train, horizon=horizon) for part in parts]


def derived_parts(study: Study, name: str) -> list[Key]:
    """The parts, at any remove, whose cut-offs came from these data."""
    parts = []
    for key in part_keys(study, name):
        if study.sample.scores[key.name].yes_no:
            parts += derived_parts(study, key.name)
        elif isinstance(study.cutoff_rule(key), Rule) or study.explored(key):
            parts.append(key)
    return parts


def recombined(study: Study) -> Sample:
    """The study's own sample, if every combination already agrees with the cut-offs."""
    for name in combinations_of(study):
        given = study.choice.named.get(name)
        if given not in (None, "+", 1) and study.choice.rule(given) is None:
            parts = [key.name for key in part_keys(study, name)]
            raise RocError("combination_cutoff", option="cutoff", name=name, parts=parts)
        study = replace(study, sample=_with_results(study, name))
    return study.sample


def _with_results(study: Study, name: str) -> Sample:
    sample, keys = study.sample, part_keys(study, name)
    score, thresholds = sample.scores[name], tuple(study.thresholds(key)[0] for key in keys)
    # One entry is enough: a slider would otherwise leave a sample behind at every stop.
    latest: dict[tuple[float, ...], Sample] = sample.remembered(("combined", name), dict)
    if (known := latest.get(thresholds)) is not None:
        return known
    assert score.combination is not None
    parts, horizon = [sample.scores[key.name] for key in keys], keys[0].horizon
    calls = [
        part.turned(part.at(horizon)) >= at for part, at in zip(parts, thresholds, strict=True)
    ]
    combined = score.combining(parts, calls)
    if not np.array_equal(combined.values, score.values, equal_nan=True):
        sample = sample.with_scores({**sample.scores, name: combined}, {name})
    latest.clear()
    latest[thresholds] = sample
    return sample
