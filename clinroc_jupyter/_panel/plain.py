"""The wording for someone who has controls, and no cell in which to type an option."""

import re
from dataclasses import dataclass
from functools import cache

from clinroc_jupyter._cell.options import OPTIONS
from clinroc_jupyter._text.words import Words, catalogue

_OF_ADVICE_ALONE = ("cure.", "fit.advice.")
_ADVISING = ("error.", "note.", "needed.", "readers.not_with.", *_OF_ADVICE_ALONE)
# A note that advises one of these has a button for it.
_WITHOUT_CONTROL = ("per", "penalty", "recalibrate", "balanced", "classes", "weight_type", "fitted")
_SENTENCE = re.compile(r"(?<=[.?] )|(?<=[。？])|(?<!:)(?<!：)\n")
_LINE = re.compile(rf"(?<![A-Za-z_{{])({'|'.join(OPTIONS)}):(?![\w,.]+}})")
_FORMULA = re.compile(r"(?<![A-Za-z_])(?:logistic|lasso|firth|cox|finegray|readers|roc)\(|[a-z]=")
_EXAMPLE = re.compile(rf"(?:,? (?:such as|as in)|，(?:例?如))\s*(?={_LINE.pattern}).*", re.S)


@dataclass(frozen=True)
class PlainWords(Words):
    """Advice to type a line gives way to the name of its control.

    Where that will not do, an entry under ``instead`` takes the place of the last sentence, and one
    under ``plain`` of the whole; so does one under ``alone``, where there is no ``notebook``.
    """

    notebook: bool = True

    def __call__(self, key: str, /, **values: object) -> str:
        return self.vformat(entry(self.language, key, notebook=self.notebook), (), values)


@cache
def entry(language: str, key: str, *, notebook: bool) -> str:
    entries, words = catalogue(language), Words(language)
    for overlay in (*(() if notebook else ("alone",)), "plain"):
        if f"{overlay}.{key}" in entries:
            return entries[f"{overlay}.{key}"]
    if not key.startswith(_ADVISING):
        return entries[key]
    sentences = [part for part in _SENTENCE.split(entries[key]) if part.strip()]
    if f"instead.{key}" in entries:
        sentences[-1] = entries[f"instead.{key}"]
    # The first sentence of a note or an error gives the cause, whatever words it has.
    cause = [] if key.startswith(_OF_ADVICE_ALONE) else sentences[:1]
    advice = sentences[len(cause) :]
    controls = (name for sentence in advice for name in _LINE.findall(sentence))
    named = [
        words("list.quoted", text=words(f"picker.option.{name}"))
        for name in dict.fromkeys(controls)
        if name not in _WITHOUT_CONTROL
    ]
    shortened = (_EXAMPLE.sub(words("plain.stop"), sentence) for sentence in (*cause, *advice))
    text = "".join(
        sentence
        for place, sentence in enumerate(shortened)
        if place < len(cause) or not (_LINE.search(sentence) or _FORMULA.search(sentence))
    ).strip()
    if text == entries[key].strip():
        return entries[key]
    return words("plain.see", text=text, controls=named).strip() if named else text
