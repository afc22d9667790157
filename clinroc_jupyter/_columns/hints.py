"""The lines that a message offers for pasting. An order is offered only where it is natural."""

import re
from collections.abc import Sequence

from clinroc_jupyter._columns.cells import Cells, is_missing, is_no_number
from clinroc_jupyter._columns.grades import MOST_GRADES
from clinroc_jupyter._columns.labels import label_key, plain_label
from clinroc_jupyter._columns.names import fold
from clinroc_jupyter._columns.source import facts_of
from clinroc_jupyter._columns.written import Written
from clinroc_jupyter._syntax.answers import Answer, recode, unknown
from clinroc_jupyter._text.words import Phrase, quoted

# Lowest first. Words joined by | are one step, so two of them in a column have no known order.
_NONE = "-|0|阴性|阴|无|否|正常|no|none|absent|neg|negative|normal|nil"
_SCALES = [
    {word: step for step, words in enumerate(scale.split()) for word in words.split("|")}
    for scale in (
        f"{_NONE} ±|+-|+/-|trace|微量|可疑 +|1+|+1|1 ++|2+|+2|2 +++|3+|+3|3 ++++|4+|+4|4",
        f"{_NONE} ±|可疑|equivocal 弱阳性|weak 阳性|阳|有|是|+|pos|positive|present|yes"
        " 强阳性|strong",
        f"{_NONE} i ia ib ic ii iia iib iic iii iiia iiib iiic iv iva ivb ivc v vi",
        f"{_NONE} trace low|mild|slight medium|middle|intermediate|moderate high|severe critical",
        f"{_NONE} 低|低危|轻|轻度 中|中危|中度 高|高危|重|重度 极高危|极重度|危重",
        f"{_NONE} 一 二 三 四 五 六",
        "a b c d e",
    )
]
_NUMBERED = re.compile(r"([^\d<>≤≥]*)([<>≤≥]?)=? ?(\d+(?:\.\d+)?)([a-c]?)(?![a-z])(.*)")
# Results, not gaps: to leave these out would drop the lowest or the highest values.
_RESULT = re.compile(
    r"\d|[<>≤≥+±]|未检出|未检测到|未见|[低高小大]于|[阴阳]性|超|检测限|[微少大]量|detect|below|above"
    r"|\b(?:n\.?d|[bu]?l?lo[dq]|b[dq]l|blq|tnd|neg|pos|negative|positive|high|low|trace)\b"
)
_ZERO = ("nil", "no", "absent", "neg", "negative", "未见", "阴性", "没有")
_MOST_UNKNOWN = 3


def cure(cells: Cells, read: Sequence[Written | None], name: str) -> Phrase:
    """What to do about a column that should be numbers and has words."""
    present = [c for c, cell in enumerate(cells.distinct) if not is_missing(cell)]
    texts = {label_key(cells.distinct[c]): str(plain_label(cells.distinct[c])) for c in present}
    words = [str(cells.distinct[c]) for c in present if not read[c]]
    words = [word for word in words if not is_no_number(word)]
    grades = list(texts.values())
    few = 2 <= len(grades) <= MOST_GRADES and not any(isinstance(key, float) for key in texts)
    if few and (order := _natural(grades) or _by_codes(cells, grades)):
        return Phrase("cure.order", line=_order(name, order))
    amounts = [number.point for number in read if number]
    if amounts and min(amounts) >= 0 and words and all(fold(word) in _ZERO for word in words):
        return Phrase(
            "cure.zero", words=quoted(words), line=recode(name, dict.fromkeys(words, 0), "zero")
        )
    strays = [word for word in words if not _is_result(word)]
    if 0 < len(strays) <= _MOST_UNKNOWN:
        rest = [grade for grade in grades if grade not in strays]
        graded = few and len(rest) > max(len(strays), 2) and _natural(rest)
        if graded or (strays == words and any(read)):
            return Phrase("cure.unknown", words=quoted(strays), line=unknown(name, strays))
    if few:
        return Phrase("cure.own_order", name=name, grades=quoted(sorted(grades)))
    return Phrase("cure.correct")


def _order(name: str, grades: list[str]) -> Answer:
    return Answer("order", {name: grades}, Phrase("answer.order", grades=" < ".join(grades)))


def _step(grade: str) -> str:
    return re.sub(r"^(stage|grade|class) |[期级]$|[()]", "", fold(grade).replace("−", "-"))


def _is_result(word: str) -> bool:
    return bool(_RESULT.search(fold(word))) or any(_step(word) in scale for scale in _SCALES)


def _natural(grades: list[str]) -> list[str]:
    """The grades from lowest to highest; none unless they are all steps of one known scale."""
    steps = list(map(_step, grades))
    for scale in _SCALES:
        if len({scale[step] for step in steps if step in scale}) == len(grades):
            return sorted(grades, key=lambda grade: scale[_step(grade)])
    # T1 and T2, 4a and 4b, or the bands <60, 60-70 and >70.
    parts = [match for step in steps if (match := _NUMBERED.fullmatch(step))]
    sides = {"<": -1, "≤": -1, ">": 1}
    keys = [(float(part[3]), sides.get(part[2], 0), part[4]) for part in parts]
    endings = {re.sub(r"[-–~至到+\d. ]", "", part[5]) for part in parts} - {""}
    if len(set(keys)) == len(grades) and len({part[1] for part in parts}) == 1 >= len(endings):
        return [grade for _, grade in sorted(zip(keys, grades, strict=True))]
    return []


def _by_codes(cells: Cells, grades: list[str]) -> list[str]:
    """The order of an SPSS or Stata variable's codes, unless one stands apart as 9 does."""
    coded = sorted((code, label) for code, label in facts_of(cells.column).codes if label in grades)
    codes = [code for code, _ in coded]
    if len(codes) != len(grades) or isinstance(codes[0], str) or codes[-1] - codes[0] >= len(codes):
        return []
    return [label for _, label in coded]
