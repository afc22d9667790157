"""What the prose calls the disease, the patients, a row and a model."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._report import titles
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._study.subject import subject_of
from clinroc_jupyter._text.languages import LANGUAGES
from clinroc_jupyter._text.words import Words, catalogue

_SEAM = re.compile(r"[\u4e00-\u9fff][A-Za-zΑ-ω0-9≥≤-]|[A-Za-zΑ-ω0-9%)][\u4e00-\u9fff]")
_CAPITALISED = re.compile("[A-Z][a-z]+")
_RUN_TOGETHER = re.compile("(?:[A-Z][a-z]+){2,}")
_PEOPLE = ("patient", "participant", "child", "woman", "man")
_ENDINGS = (("sis$", "ses"), ("(?<=[^aeiou])y$", "ies"), ("(s|x|z|ch|sh)$", r"\1es"), ("$", "s"))


def spaced(*pieces: str) -> str:
    """Chinese sets a space between its characters and Latin ones, and a name may be in either."""
    text = ""
    for piece in pieces:
        text += f" {piece}" if _SEAM.fullmatch(text[-1:] + piece[:1]) else piece
    return text


@dataclass(frozen=True)
class Noun:
    """``counter`` is the Chinese measure word."""

    one: str
    many: str
    counter: str

    def __call__(self, count: int | None = None) -> str:
        """``lesions``; with a count, ``12 lesions`` or ``12 个病灶``."""
        return self.many if count is None else spaced(self.bare(count), self.agreeing(count))

    def bare(self, count: int) -> str:
        """What precedes the noun: ``12 `` or ``12 个``."""
        return f"{count:,} {self.counter}"

    def agreeing(self, count: int | None) -> str:
        return self.one if count == 1 else self.many


class Nouns:
    """Each method gives a plural without a count, and ``12 patients with sepsis`` with one."""

    def __init__(self, study: Study) -> None:
        self._study, self._words = study, Words(study.language)

    @cached_property
    def known(self) -> str:
        """The disease, or the event of a prognosis; nothing if only the author knows it."""
        return self._study.framing.condition or self._named(1)

    @property
    def condition(self) -> str:
        """The disease or the event, or else a placeholder."""
        return self.known or self._words("noun.condition")

    @property
    def outcome(self) -> str:
        """For a title, which has no placeholder: the disease, or else its column."""
        return self.known or titles.outcome_title(self._study)

    @property
    def fatal(self) -> bool:
        return _known("state").get(fold(self.known)) == "death"

    @cached_property
    def purpose(self) -> str:
        """`` for sepsis``, ``诊断脓毒症``, ``预测死亡``; nothing if the disease is not known."""
        if not self.known or self._study.sample.outcome.multiclass:
            return ""
        foreseen = subject_of(self._study).design in ("model", "prognosis") or any(
            word in fold(self.known) for word in titles.listed("event")
        )
        return spaced(self._words("noun.predicting" if foreseen else "noun.diagnosing"), self.known)

    @property
    def control_labels(self) -> str:
        """``benign or healthy``; nothing if the labels are codes, or say just no."""
        return self._named(0)

    @property
    def records(self) -> Noun:
        """The rows of the sheet, each of which may stand for several patients."""
        return self._noun("record") if self._study.sample.design.frequency else self.rows

    @cached_property
    def people(self) -> Noun:
        """Patients, or participants if some are healthy, whatever a row is."""
        if (unit := _known("unit").get(fold(self._study.framing.unit or ""))) in _PEOPLE:
            return self._noun(str(unit))
        outcome = self._study.sample.outcome
        labels = (fold(self._title(label)) for labels in outcome.classes for label in labels)
        healthy = any(word in label for label in labels for word in titles.listed("healthy"))
        return self._noun("participant" if healthy else "patient")

    @cached_property
    def rows(self) -> Noun:
        """What was analysed: the ``unit``, or observations if a patient has several."""
        typed = self._study.framing.unit
        if typed is None or _known("unit").get(fold(typed)) in _PEOPLE:
            repeated = self._study.sample.design.patient is not None
            return self._noun("observation") if repeated else self.people
        if unit := _known("unit").get(fold(typed)):
            return self._noun(unit)
        inflects = typed.isascii() and self._study.language == "en"
        return Noun(typed, _plural(typed) if inflects else typed, self._words("noun.counter"))

    def cases(self, count: int | None = None) -> str:
        """``patients with sepsis``, ``脓毒症患者``."""
        return self._those("with", self.condition, count)

    def controls(self, count: int | None = None) -> str:
        """``patients without sepsis``, ``非脓毒症患者``."""
        return self._those("without", self.condition, count)

    def called(self, name: str) -> str:
        """A score inside a sentence: ``CRP``, ``the nomogram``, ``the Full model``."""
        study, words = self._study, self._words
        score, title = study.sample.scores[name], titles.score_title(study, name)
        if score.model is None and not (score.predicted_risk or score.kind == "classes"):
            return self.inline(title)
        if score.model is not None and title == score.model.label and score.model.built_in:
            models = [study.sample.scores[other].model for other in study.names]
            if sum(bool(model and model.built_in) for model in models) == 1:
                combined = subject_of(study).design == "markers"
                return words("noun.model.combined" if combined else "noun.model.plain")
        if fold(title) in titles.listed("model"):
            title = title.lower()
        if fold(title).endswith(titles.listed("model")):
            return spaced(words("noun.model.article"), title)
        return spaced(words("noun.model.article"), title, words("noun.model.ending"))

    def inline(self, title: str) -> str:
        """A name inside a sentence: ``rebound tenderness``, ``serum CRP``, ``Alvarado score``.

        Only listed words lose a capital, and none does beside one that may be a proper name.
        """
        if self._study.language != "en":
            return title
        joined = _RUN_TOGETHER.fullmatch(title)
        words = re.findall("[A-Z][a-z]+", title) if joined else title.split(" ")
        capitalised = [word for word in words if _CAPITALISED.fullmatch(word)]
        if not all(word.lower() in titles.listed("ordinary") for word in capitalised):
            return title
        return " ".join(word.lower() if word in capitalised else word for word in words)

    def opening(self, sentence: str) -> str:
        """With a capital, unless it begins with a name that has none, as in "p53 was"."""
        first = re.match(r"[a-z]+(?=[ ,])", sentence)
        plain = self._study.language == "en" and first and first[0] in titles.listed("ordinary")
        return sentence[0].upper() + sentence[1:] if plain else sentence

    def _those(self, relation: str, condition: str, count: int | None) -> str:
        values = {"rows": self.rows.agreeing(count), "condition": condition}
        parts = self._words.parse(catalogue(self._study.language)[f"noun.{relation}"])
        pieces = (
            piece for text, field, *_ in parts for piece in (text, values.get(field or "", ""))
        )
        return spaced("" if count is None else self.rows.bare(count), *pieces)

    def _noun(self, unit: str) -> Noun:
        return Noun(*self._words(f"noun.unit.{unit}").split("|"))

    def _title(self, label: object) -> str:
        return titles.label_title(self._study, self._study.sample.outcome.name, label)

    def _named(self, code: int) -> str:
        """What the labels of a class call it; nothing if any is a mere code, or says just yes."""
        outcome, names = self._study.sample.outcome, []
        for label in () if outcome.multiclass else outcome.classes[code]:
            title = self._title(label).removesuffix("组")
            if titles.names_nothing(title):
                return ""
            state = _known("state").get(fold(title))
            names.append(self._words(f"noun.state.{state}").split("|")[0] if state else title)
        either = self._words("prose.or")
        return spaced(*[piece for name in dict.fromkeys(names) for piece in (either, name)][1:])


def _plural(noun: str) -> str:
    ending, plural = next(pair for pair in _ENDINGS if re.search(pair[0], noun))
    return re.sub(ending, plural, noun, count=1)


@cache
def _known(sort: str) -> dict[str, str]:
    """From each spelling of a unit or a state, in any language, to its key."""
    prefix = f"noun.{sort}."
    return {
        spelling: key.removeprefix(prefix)
        for language in LANGUAGES
        for key, entry in catalogue(language).under(prefix).items()
        for spelling in entry.split("|")[: 2 if sort == "unit" else None]
    }
