"""What a factor and its levels are called."""

from clinroc_jupyter._columns.labels import meaning
from clinroc_jupyter._data.tree import (
    ColumnValue,
    Constant,
    Relation,
    Sameness,
    Word,
    bare,
    printed,
)
from clinroc_jupyter._report import titles
from clinroc_jupyter._report.writer import Writer
from clinroc_jupyter._study.request.factors import Factor

_OPPOSITES = {"≥": "<", ">": "≤", "≤": ">", "<": "≥", "=": "≠", "≠": "="}


def factor_title(say: Writer, factor: Factor) -> str:
    """``sex``; ``BMI`` for a cut of that column; any other condition in full."""
    title = (
        _parts(say, factor)[0] if factor.condition else titles.column_title(say.study, factor.name)
    )
    return title[:1] + say.nouns.inline(title)[1:]  # ReboundTenderness gets its space


def level_title(say: Writer, factor: Factor, code: int) -> str:
    """``female``; ``< 30`` and ``≥ 30``; for any other condition, no and yes."""
    label = factor.levels.labels[code]
    if factor.condition is None:
        return titles.label_title(say.study, factor.name, label)
    if not (cut := _parts(say, factor)[1]):
        return say("subgroups.met" if label else "subgroups.not_met")
    return cut if label else _OPPOSITES[cut[0]] + cut[1:]


def level_in_full(say: Writer, factor: Factor, code: int) -> str:
    """For a sentence that does not name the factor: ``BMI < 30``, ``smoker: yes``.

    Nothing for a label that speaks for itself, as ``female`` does.
    """
    label, level = factor.levels.labels[code], level_title(say, factor, code)
    name = say.nouns.inline(factor_title(say, factor))
    if level[:1] in _OPPOSITES or level[:1].isdigit():
        return f"{name} {level}"
    bare_answer = not isinstance(label, str) or isinstance(meaning(label), bool)
    return say("format.labelled", name=name, value=level) if bare_answer else ""


def _parts(say: Writer, factor: Factor) -> tuple[str, str]:
    assert factor.condition is not None
    node = bare(factor.condition)
    whole = say.words.format_field(printed(node, say.sample.naming), "")
    if isinstance(node, Relation | Sameness):
        column, value = node.parts
        if isinstance(column, ColumnValue) and isinstance(value, Constant | Word):
            name = titles.column_title(say.study, column.name)
            if (cut := whole.removeprefix(name).strip())[:1] in _OPPOSITES:
                return name, cut
    return whole, ""
