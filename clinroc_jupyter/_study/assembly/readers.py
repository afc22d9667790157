"""The readers of a study: what they rule out, and which modalities share them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from clinroc_jupyter._columns.labels import Labels
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.values import Numbers
from clinroc_jupyter._data.prepared import Prepared
from clinroc_jupyter._study.assembly.indeterminate import Indeterminates, inputs_of
from clinroc_jupyter._study.assembly.scoring import columns_of
from clinroc_jupyter._study.request.composites import Readers
from clinroc_jupyter._study.request.inputs import Inputs
from clinroc_jupyter._study.request.long_sheet import Layout, modality_grades
from clinroc_jupyter._study.request.outcome import Outcome
from clinroc_jupyter._study.request.request import Request
from clinroc_jupyter._study.request.terms import Term
from clinroc_jupyter._study.risks import listed_names
from clinroc_jupyter._syntax.answers import Answer, confirmed
from clinroc_jupyter._text.words import Phrase, quoted, some
from clinroc_jupyter.errors import RocError

_NOT_WITH_READERS = ("train", "split", "time", "partial", "zones", "adjust")
_FEWEST_CASES = 8
_MOST_LOOKED_AT = 200  # columns
_STANDING = re.compile(
    r"junior|senior|resident|attending|fellow|trainee|student|novice|expert|consultant|specialist"
    r"|(?:in)?experienced|(?<![a-z])(?:jr|sr)(?![a-z])|[低中高]年资|[初中高]级|住院|主治|主任|专家"
)
_READER = re.compile(
    r"(?:reader|rater|observer|radiologist|pathologist)[ _]?(?:id|no|name)?"
    r"|(?:阅片|读片|观察|评分)(?:者|人|医[生师])(?:编号|姓名)?|医[生师]|读者"
)


def opened(request: Request) -> tuple[Request, Inputs, Indeterminates]:
    """The data, as a table of cases. With readers, ``by`` makes no groups, but a factor."""
    given = request.scores.values() if isinstance(request.scores, Mapping) else [request.scores]
    panels = [score for score in given if isinstance(score, Readers)]
    if panels and not request.has("train"):
        request = replace(request, by=None)
    if (layout := Layout.of(panels, request.id)) is None:
        return request, *inputs_of(request)
    order, grades = modality_grades(request.order, layout)
    inputs, unclear = inputs_of(request, private=(layout.reader, layout.case))
    inputs.fold(layout, grades)
    assert inputs.sheet is not None
    return replace(request, order=order), inputs, unclear.of_cases(inputs.sheet)


def checked_readers(request: Request, terms: Sequence[Term], outcome: Outcome) -> list[Term]:
    """The terms, in which a reader has one number and one place in every modality."""
    modalities = [term for term in terms if term.kind == "readers"]
    if request.has("paired") and len(modalities) < 2:
        raise RocError("paired_needs_modalities", option="paired")
    if not modalities:
        return list(terms)
    _check_options(request, terms, {term.name for term in modalities})
    if outcome.multiclass:
        described = outcome.labels.describe()
        raise RocError("readers_need_two_classes", outcome=outcome.name, labels=described)
    for term in modalities:
        names = term.readers
        if len(names) < 2:
            raise RocError("one_reader_in_modality", name=term.name)
        if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
            raise RocError("reader_listed_twice", name=term.name, columns=some(twice))
    numbered, count = {}, 0
    for panel in _panels(modalities, paired=request.paired):
        numbers = tuple(range(count + 1, (count := count + len(panel[0].readers)) + 1))
        for term in panel:
            numbered[term.name] = replace(_aligned(term, panel[0]), reader_numbers=numbers)
    return [numbered.get(term.name, term) for term in terms]


def _check_options(request: Request, terms: Sequence[Term], modalities: set[str]) -> None:
    refused = [option for option in _NOT_WITH_READERS if request.has(option)]
    if not request.settings.closed_form:
        refused.append("ci")
    if modalities & listed_names(terms, given=request.probability):
        refused.append("probability")
    if refused:
        reason = Phrase(f"readers.not_with.{refused[0]}")
        raise RocError("not_with_readers", option=refused[0], reason=reason)
    for term in terms:
        if term.combination and modalities.intersection(term.combination.scores):
            raise RocError("readers_in_combination", name=term.name)


def _panels(modalities: Sequence[Term], *, paired: bool | None) -> list[list[Term]]:
    """The modalities of each set of readers.

    Under ``paired: no``, juniors with and without AI stay paired beside a group of seniors.
    """
    by_name = _by_name(modalities)
    if paired is False:
        return by_name if by_name[1:] else [[term] for term in modalities]
    for term in modalities:
        for first in modalities[: modalities.index(term)]:
            one, other = set(_who(first)), set(_who(term))
            # In wide columns, a shared "1" is too little to go by.
            named = term.ratings is not None
            partly = one != other and one & other if named else one < other or other < one
            if (paired or partly) and (len(one) != len(other) or (named and one != other)):
                counts = {"expected": len(first.readers), "count": len(term.readers)}
                code = "readers_partly_shared" if named else "unequal_readers"
                raise RocError(
                    code, first=first.name, name=term.name, shared=len(one & other), **counts
                )
    return [list(modalities)] if paired else by_name


def _by_name(modalities: Sequence[Term]) -> list[list[Term]]:
    panels: list[list[Term]] = []
    for term in modalities:
        same = [panel for panel in panels if _show_the_same(panel[0], term)]
        if same:
            same[0].append(term)
        else:
            panels.append([term])
    return panels


def _show_the_same(first: Term, second: Term) -> bool:
    """R1 and R1_AI do. J1 and S1 do not, nor R1 of the juniors and R1 of the seniors."""
    if sorted(_who(first)) != sorted(_who(second)):
        return False
    standings = [
        set(_STANDING.findall(fold(" ".join([t.name, *t.readers])))) for t in (first, second)
    ]
    return _stem(first) == _stem(second) and (not all(standings) or standings[0] == standings[1])


def _who(term: Term) -> list[str]:
    """The readers' names; of columns, without the beginning and the end that they share."""
    names = [fold(name) for name in term.readers]
    if term.ratings is not None:
        return names
    start = len(_shared(names))
    end = len(_shared([name[start:][::-1] for name in names]))
    cores = [name[start : len(name) - end] for name in names]
    return cores if len(set(cores)) == len(cores) else list(term.readers)


def _shared(texts: Sequence[str]) -> str:
    """What they all begin with."""
    alike = (len(set(characters)) == 1 for characters in zip(*texts, strict=False))
    return texts[0][: [*alike, False].index(False)]


def _stem(term: Term) -> str:
    """The letters that are joined to each reader's number, as R is in CT_R1."""
    shared = "" if term.ratings else _shared([fold(name) for name in term.readers])
    return re.split("[^a-z0-9]", shared)[-1]


def _aligned(term: Term, first: Term) -> Term:
    """In the first modality's order, if the names are the same; otherwise as listed."""
    readers, wanted = _who(term), _who(first)
    if readers == wanted or sorted(readers) != sorted(wanted):
        return term
    return replace(term, columns=tuple(term.columns[readers.index(name)] for name in wanted))


def pairing_questions(request: Request, terms: Sequence[Term]) -> Iterator[RocError]:
    """A long sheet that has other names in each modality has said that the readers differ."""
    modalities = [term for term in terms if term.kind == "readers"]
    panels = _by_name(modalities)
    if request.has("paired") or len(panels) < 2:
        return
    readers = [name for panel in panels for name in panel[0].readers]
    if modalities[0].ratings is not None and len(set(readers)) == len(readers):
        return
    answers = [Answer("paired", "no", Phrase("answer.different_readers"))]
    alike = {frozenset(t.readers) if t.ratings else len(t.readers) for t in modalities}
    if len(alike) == 1:
        answers.append(Answer("paired", "yes", Phrase("answer.same_readers")))
    names = quoted([panel[0].name for panel in panels])
    yield RocError("same_or_different_readers", names=names, answers=answers)


def check_shared_cases(
    request: Request, terms: Sequence[Term], scored: Mapping[str, Numbers | Labels]
) -> None:
    rated = {
        term.name: [~np.isnan(c.values) for c in columns_of(term, scored) if isinstance(c, Numbers)]
        for term in terms
        if term.kind == "readers"
    }
    groups = [[name] for name in rated]
    for names in [*groups, list(rated)] if rated and request.settings.missing == "drop" else groups:
        present = np.array([rows for name in names for rows in rated[name]])
        if present.any(axis=1).all() and not present.all(axis=0).any():
            raise RocError("readers_share_no_cases", names=quoted(names))


def unread_layout(
    terms: Sequence[Term], prepared: Prepared, outcome: Outcome
) -> Iterator[RocError]:
    """A column names the reader, and each has the same cases, yet the rows count as patients."""
    frame = prepared.frame
    if not terms or any(t.kind == "readers" for t in terms) or frame.shape[1] > _MOST_LOOKED_AT:
        return
    for reader in (key for key in frame if _READER.fullmatch(fold(key))):
        if str(reader) in prepared.confirmed or frame[reader].nunique() < 2:
            continue
        used = {heading for term in terms for heading, _ in term.columns}
        if cases := [
            k for k in frame if k not in used and _is_case(frame[k], frame[reader], outcome)
        ]:
            case = max(cases, key=lambda key: (frame[key].nunique(), -frame.columns.get_loc(key)))
            about = {"reader": str(reader), "case": str(case)}
            yield RocError("looks_long", **about, answers=[confirmed(str(reader), "not_ratings")])
            return


def _is_case(column: pd.Series, reader: pd.Series, outcome: Outcome) -> bool:
    codes, distinct = pd.factorize(column.astype(str))
    if not _FEWEST_CASES <= len(distinct) <= len(codes) / 2:
        return False
    rows = pd.DataFrame({"reader": reader.astype(str).array, "outcome": outcome.labels.codes})
    each = rows.groupby(codes).nunique()
    return bool((each["outcome"] == 1).mean() > 0.95 and (each["reader"] > 1).mean() > 0.9)
