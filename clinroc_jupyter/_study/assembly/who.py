"""What a sheet may leave unsaid: who the controls are, and whether a row is a patient."""

import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from clinroc_jupyter._columns.doubts import CODES
from clinroc_jupyter._columns.identifiers import identifier, names_a_patient
from clinroc_jupyter._columns.labels import identifiers
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._data.prepared import Prepared
from clinroc_jupyter._stats.results import Bools
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._syntax.answers import Answer
from clinroc_jupyter._text.words import Phrase, quoted, some
from clinroc_jupyter.errors import RocError

_MOST_SINGLED_OUT = 5
_NO_EVENT = re.compile(
    r"0|false|no|none|.*(alive|censor|lost|surviv|free|存活|生存|删失|失访).*|无|否"
)
_PERSONAL_NAME = re.compile(r"name|姓名|名字")
_NUMBERS = ("编号", "代号", "研究编号")  # of a patient, unless something else is said
_NOBODY = re.compile("9{5,}|0{3,}")
_FEWEST_PATIENTS = 8  # a column with fewer values holds groups
_MOST_LOOKED_AT = 200  # columns
_BY_CHANCE = 0.05  # of the rows


def unnamed_controls(request: Request, outcome: Outcome, rows: Bools) -> Iterator[RocError]:
    """Several labels would be controls, or censored, only because nothing names them."""
    if outcome.multiclass or request.has("negative") or len(outcome.censored) < 2:
        return
    counts = {label: int((outcome.has((label,)) & rows).sum()) for label in outcome.censored}
    labels = [label for label, count in counts.items() if count]
    if len(labels) < 2 or (request.has("competing") and _quiet(labels) == labels):
        return
    # A 99 beside 0 is a code, but not beside 90.
    small = [label for label in labels if isinstance(label, str) or 0 <= label <= 4]
    real = small if small and CODES.issuperset(set(labels) - set(small)) else labels
    if request.has("time"):
        code, answers = "censored_or_competing", _for_follow_up(real, labels)
    else:
        singles = [[label] for label in real] if 1 < len(real) <= _MOST_SINGLED_OUT else []
        answers = [_negative(chosen, labels, "controls") for chosen in (real, *singles)]
        code = "which_controls"
    counted = (Phrase("labels.counted", label=label, count=counts[label]) for label in labels)
    yield RocError(code, name=outcome.name, labels=some(counted), answers=answers)


def _negative(chosen: Sequence[Any], labels: Sequence[Any], meaning: str) -> Answer:
    others = [label for label in labels if label not in chosen]
    key = f"answer.{meaning}_alone" if others else f"answer.{meaning}"
    return Answer("negative", list(chosen), Phrase(key, labels=some(chosen), others=some(others)))


def _quiet(labels: Sequence[Any]) -> list[Any]:
    """Those that say that nothing happened."""
    return [label for label in labels if _NO_EVENT.fullmatch(fold(label))]


def _for_follow_up(real: Sequence[Any], labels: Sequence[Any]) -> list[Answer]:
    answers, quiet = [_negative(real, labels, "censored")], _quiet(real)
    for censored in [quiet] if quiet else [[label] for label in real[:_MOST_SINGLED_OUT]]:
        events = [label for label in real if label not in censored]
        if events and len(real) == len(labels):
            answers.append(Answer("competing", events, Phrase("answer.competing", labels=events)))
        if events:
            answers.append(_negative(censored, labels, "censored"))
    return answers


def repeated_patients(
    request: Request, prepared: Prepared, used: Collection[str], rows: Bools, *, screening: bool
) -> Iterator[RocError]:
    """A column names the patient, some of its values recur, and ``id`` is not given."""
    if request.has("id"):
        return
    sizes = {}
    for key in prepared.given.columns:
        if prepared.numbers_own_rows(key):
            continue
        if (name := str(key)) not in used and (names_a_patient(name) or _has_codes(prepared, key)):
            read = identifiers(prepared.frame[key], name)
            # 99999999 stands for a number that is not known, and is nobody's.
            nobody = [code for code, text in enumerate(read.labels) if _NOBODY.fullmatch(str(text))]
            codes = read.codes[rows & ~np.isin(read.codes, [-1, *nobody])]
            sizes[name] = len(np.unique(codes)), len(codes)
    distinct = [
        name for name, (patients, count) in sizes.items() if patients == count == rows.sum()
    ]
    # A plain "id" may number the rows; any other such column shows that they are different people.
    certain = any(names_a_patient(name) and fold(name) != "id" for name in distinct)

    def recurs(name: str) -> bool:
        patients, count = sizes[name]
        if not _FEWEST_PATIENTS <= patients < count or name in prepared.confirmed:
            return False
        if names_a_patient(name) and not (distinct and _is_personal(name)):
            return True
        # Namesakes, and codes of something else, recur by chance.
        return not certain and count - patients > _BY_CHANCE * count

    repeating = list(filter(recurs, sizes))
    if not repeating:
        return
    # A record number tells people apart better than a name does.
    name = min(repeating, key=lambda name: (_is_personal(name), sizes[name]))
    answers = [Answer("confirmed", repeating, Phrase("answer.different_people"))]
    obstacles = {"time": request.has("time"), "*": screening}
    obstacles["ci: delong"] = request.settings.ci == "delong"
    if prepared.sources.parts and request.has("train"):
        obstacles["train"] = any(prepared.differences.shared_identifiers(name))
    obstacle = [option for option, holds in obstacles.items() if holds]
    if not obstacle:
        answers.insert(0, Answer("id", name, Phrase("answer.same_patient")))
    yield RocError(
        "repeated_patients",
        name=name,
        patients=sizes[name][0],
        rows=sizes[name][1],
        otherwise=Phrase("question.one_row_each", options=quoted(obstacle)) if obstacle else "",
        answers=answers,
    )


def _has_codes(prepared: Prepared, key: Hashable) -> bool:
    """Whether a column's values alone, such as P7003, show that it tells patients apart."""
    if fold(key) in _NUMBERS:
        return True
    if len(prepared.given.columns) > _MOST_LOOKED_AT or not prepared.withholding.identifier(key):
        return False
    kind = identifier(prepared.given[key], "")
    return kind is not None and kind.sure and kind.kind in ("record", "name")


def _is_personal(name: str) -> bool:
    return _PERSONAL_NAME.search(fold(name)) is not None
