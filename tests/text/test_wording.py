"""The catalogues, and the tables that are worded from them."""

import re
from string import Formatter

import pytest
from studies import BUILDERS, analysis

from clinroc_jupyter._text.words import catalogue
from clinroc_jupyter._topics import contents as tables
from clinroc_jupyter._view.changes import changed, first_view, shown


def placeholders(text):
    """But for those that only make a word agree with a number, which Chinese does not."""
    return {name for _, name, spec, _ in Formatter().parse(text) if name and "|" not in spec}


def test_both_languages_have_the_same_keys_and_placeholders():
    english, chinese = ({k: placeholders(t) for k, t in catalogue(c).items()} for c in ("en", "zh"))
    assert english == chinese


@pytest.mark.parametrize("kind", BUILDERS)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_table_prints_whole(kind, language):
    study = analysis(kind)._study
    study = shown(study, changed(study, first_view(study), language=language))
    for own in (*tables.table_kinds(study), "curve"):
        table = tables.table(study, own)
        assert {len(row) for row in table.rows} == {len(table.header)}
        assert len(table.headings) == table.numbers.shape[1]
        printed = " ".join([*(str(cell) for row in table.rows for cell in row), *table.footnotes])
        assert not re.search(r"\b(nan|None|inf)\b|[{}]", printed)
        assert bool(re.search("[\u4e00-\u9fff]", table.caption)) == (language == "zh")
