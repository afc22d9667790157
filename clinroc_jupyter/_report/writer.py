"""Sentences from the catalogues, with their numbers, citations and pointers to tables."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from string import ascii_uppercase

from clinroc_jupyter._report import formats, titles
from clinroc_jupyter._report.document import CITATION_MARK
from clinroc_jupyter._report.nouns import Nouns, spaced
from clinroc_jupyter._stats.results import Estimate
from clinroc_jupyter._study.prediction import headline
from clinroc_jupyter._study.sample import Key
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import Subject, subject_of
from clinroc_jupyter._text.words import Words, catalogue, pages

MOST_NAMED = 6
_FEWEST_UNNAMED = 3  # "and 2 others" is no shorter than their names

# A noncharacter marks a citation until its paragraph is whole and the order is known.
_CITATIONS = re.compile("(?:\ufdd0[a-z0-9_]+\ufdd0)+")


class Writer:
    """``say("methods.auc")`` is that entry. In one, ``{ref[delong]}`` cites one of ``works``.

    ``places`` has what a report calls its tables and figures, under ``table.summary`` or
    ``plot.roc``. Text that stands alone has none, and points to none. ``main`` lists those that
    are in a manuscript's main text. Text that is to be ``typeset`` has its citations marked.
    A supplement leaves out the sentences that its manuscript has ``told``. ``letters`` are those
    of the panels that a caption describes.
    """

    def __init__(
        self,
        study: Study,
        places: Mapping[str, str] | None = None,
        main: Collection[str] = (),
        *,
        typeset: bool = False,
        told: Collection[str] = (),
        letters: str = ascii_uppercase,
    ) -> None:
        self.study, self.sample, self.words = study, study.sample, Words(study.language)
        self.places, self.main = places or {}, main
        self.level = formats.level(study.sample.settings.level)
        self.outcome = titles.outcome_title(study)
        self.measure = self("results.macro_auc" if study.sample.class_codes else "results.auc")
        self.alpha = f"{1 - study.sample.settings.level:.3g}"
        self._mark = CITATION_MARK if typeset else ""
        self._cited: dict[str, int] = {}
        self.mentioned: set[str] = set()
        self._pointed: set[str] = set()
        self._pointers: set[str] = set()
        self._told, self.letters = told, letters
        self.said: set[str] = set()

    @cached_property
    def subject(self) -> Subject:
        """The design, the primary score, its comparators and the cohort that counts."""
        return subject_of(self.study)

    @cached_property
    def nouns(self) -> Nouns:
        return Nouns(self.study)

    @property
    def title_words(self) -> dict[str, str]:
        """What the title of any table or figure may name."""
        nouns = self.nouns
        named = {"outcome": nouns.outcome, "condition": nouns.condition, "purpose": nouns.purpose}
        return named | {"people": nouns.people(), "rows": nouns.rows()}

    def __call__(self, key: str, /, **values: object) -> str:
        pieces = []
        for literal, field, spec, _ in self.words.parse(catalogue(self.study.language)[key]):
            pieces.append(literal)
            if field and field.startswith("ref["):
                pieces.append(f"\ufdd0{field[4:-1]}\ufdd0")
            elif field:
                pieces.append(self._written(values[field], spec or ""))
        return spaced(*pieces)

    def _written(self, value: object, spec: str) -> str:
        if isinstance(value, list | tuple) and len(value) > 1 and "|" not in spec:
            *first, last = (self.words.format_field(item, "") for item in value)
            return spaced(self("list.comma").join(first), self(f"list.{spec or 'and'}"), last)
        return self.words.format_field(value, spec or ("," if type(value) is int else ""))

    def paragraph(self, sentences: Iterable[str]) -> str:
        """Citations are numbered here, in the order in which they are read."""

        def numbered(match: re.Match[str]) -> str:
            cited = [name for name in match[0].split("\ufdd0") if name in works()]
            numbers = [self._cited.setdefault(work, len(self._cited) + 1) for work in cited]
            return f"{self._mark}[{','.join(map(str, sorted(numbers)))}]{self._mark}"

        text = self("prose.space").join(self._untold(sentences))
        self._pointed.clear()
        return _CITATIONS.sub(numbered, text)

    def _untold(self, sentences: Iterable[str]) -> Iterator[str]:
        pointed = set(self._pointed)
        for sentence in filter(None, sentences):
            gist = _CITATIONS.sub("", sentence)
            for pointer in sorted(self._pointers, key=len, reverse=True):
                gist = gist.replace(pointer, "")
            if gist in self._told:
                self._pointed = set(pointed)  # the next sentence may point there instead
                continue
            pointed = set(self._pointed)
            self.said.add(gist)
            yield self.nouns.opening(sentence)

    def references(self) -> list[str]:
        """Of what has been cited so far."""
        return [works()[work].written(self.words, number) for work, number in self._cited.items()]

    def names(self, items: Iterable[object], most: int = MOST_NAMED) -> str:
        """``a, b and c``; of many, the first few and how many more."""
        texts = [str(item) for item in items]
        if len(texts) >= most + _FEWEST_UNNAMED:
            first = self("list.comma").join(texts[:most])
            return self("prose.and_more", names=first, more=len(texts) - most)
        if len(texts) < 2:
            return "".join(texts)
        return spaced(self("list.comma").join(texts[:-1]), self("list.and"), texts[-1])

    def score(self, name: str) -> str:
        return titles.score_title(self.study, name)

    def scores(self, names: Iterable[str], most: int = MOST_NAMED) -> str:
        return self.names(map(self.score, names), most)

    def called(self, names: Iterable[str], most: int = MOST_NAMED) -> str:
        """Scores inside a sentence: ``the nomogram and CRP``."""
        return self.names(map(self.nouns.called, names), most)

    def column(self, name: str) -> str:
        """Inside a sentence."""
        return self.nouns.inline(titles.column_title(self.study, name))

    def quoted(self, labels: Iterable[object], most: int = MOST_NAMED) -> str:
        return self.names((self("prose.quoted", text=str(label)) for label in labels), most)

    def either(self, labels: Sequence[object]) -> str:
        """Labels of the outcome: ``“a” or “b”``."""
        texts = [
            titles.label_title(self.study, self.sample.outcome.name, label) for label in labels
        ]
        if len(texts) > MOST_NAMED:
            return self.quoted(texts)
        return self("prose.or").join(self.quoted([text]) for text in texts)

    def series(self, clauses: Iterable[str]) -> str:
        """Like ``names``, for phrases that hold numbers."""
        *first, last = clauses
        return self("prose.last").join([self("title.comma").join(first), last] if first else [last])

    def number(self, value: float, style: str = "decimal") -> str:
        return self.limits(Estimate(value), style)["value"]

    def limits(self, estimate: Estimate, style: str = "decimal") -> dict[str, str]:
        """``value``, ``low`` and ``high``, as the tables print them."""
        sign, undefined = "%" if style == "percent" else "", self("prose.undefined")
        texts = zip(("value", "low", "high"), formats.with_limits(estimate, style), strict=True)
        return {key: undefined if text == formats.UNDEFINED else text + sign for key, text in texts}

    def estimate(
        self,
        estimate: Estimate,
        style: str = "decimal",
        *,
        first: bool = True,
        before: Sequence[str] = (),
        after: Sequence[str] = (),
    ) -> str:
        """``0.731 (95% CI 0.619 to 0.820)``. Only the ``first`` of a sentence names the level.

        Remarks go inside the brackets, ``before`` and ``after`` the interval.
        """
        texts, interval = self.limits(estimate, style), []
        if not (math.isnan(estimate.low) or math.isnan(estimate.value)):
            entry = "prose.interval" if first else "prose.next_interval"
            interval.append(self(entry, **texts, level=self.level))
        return texts["value"] + self.aside(*before, *interval, *after)

    def aside(self, *remarks: str) -> str:
        """`` (one; two)``, or nothing."""
        text = self("title.semicolon").join(filter(None, remarks))
        return text and self("prose.aside", text=text)

    def auc(self, key: Key, *, first: bool = True) -> str:
        return self.estimate(headline.leading(self.sample, key), first=first)

    def p_value(self, value: float, symbol: str = "P") -> str:
        if math.isnan(value):
            return self("prose.no_p_value", symbol=symbol)
        text = formats.p_value(value)
        return f"{symbol} < {text[1:]}" if text[0] == "<" else f"{symbol} = {text}"

    def test(self, symbol: str, statistic: float, p_value: float) -> str:
        """``Z = 2.31, P = 0.021``."""
        if not math.isfinite(statistic):
            return self.p_value(p_value)
        written = f"{symbol} = {formats.decimal(statistic, 2)}"
        return self("title.comma").join([written, self.p_value(p_value)])

    def group(self, code: int) -> str:
        assert self.sample.groups is not None
        if self.sample.is_drawn(code):
            return self(f"prose.{self.sample.groups.labels[code]}")
        label = titles.group_title(self.study, code)
        if self.sample.train is None:
            return self("prose.subgroup", label=label)
        if label in (self("source.development"), self("source.validation"), self("title.external")):
            return self("prose.named_cohort", label=label.lower())
        # A label such as "training set" says what it is, and one such as "A" does not.
        for kind in ("named_cohort", "plain_cohort"):
            if label.casefold().endswith(tuple(self(f"prose.endings.{kind}").split())):
                return self(f"prose.{kind}", label=label)
        return self("prose.cohort", label=label)

    def where(self, key: Key) -> str:
        """`` in the test set at 3 years``; nothing for all the patients of a plain study."""
        parts = [] if key.group is None else [self("prose.in", group=self.group(key.group))]
        if key.horizon is not None:
            parts.append(self("prose.at", horizon=titles.horizon_title(self.study, key.horizon)))
        return spaced(*parts)

    def holds(self, *kinds: str) -> bool:
        """Whether any of these tables and figures is in the main text."""
        return any(kind in self.main for kind in kinds)

    def place(self, kinds: Sequence[str]) -> str:
        self.mentioned.update(kinds)
        return self("list.comma").join(self.places[kind] for kind in kinds if kind in self.places)

    def see(self, *kinds: str) -> str:
        """`` (Table 1, Figure 1)``, for those that this paragraph has not yet pointed to.

        A manuscript points to the supplement only for what its main text lacks.
        """
        if self.holds(*kinds):
            kinds = tuple(filter(self.holds, kinds))
        places = self.place([kind for kind in kinds if kind not in self._pointed])
        self._pointed.update(kinds)
        pointer = self("prose.see", places=places) if places else ""
        self._pointers.add(pointer)
        return pointer


@dataclass(frozen=True)
class Work:
    """An article; or, without a ``volume``, a book whose ``source`` is its publisher."""

    authors: str
    title: str
    source: str
    year: int
    volume: str = ""
    pages: str = ""

    def written(self, words: Words, number: int) -> str:
        return words("prose.article" if self.volume else "prose.book", number=number, **vars(self))


@cache
def works() -> dict[str, Work]:
    """Those of ``_text/works``, by the name that an entry cites: ``{ref[delong]}``."""
    return {name: Work(**facts) for page in pages("works") for name, facts in page.items()}
