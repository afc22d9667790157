"""Every mistake has a stable code, and a message in each language."""

import ast
import pickle
from pathlib import Path
from string import Formatter

import pytest

import clinroc_jupyter
from clinroc_jupyter import RocError, datasets, roc
from clinroc_jupyter._text.words import Phrase, Words, catalogue, pages

SOURCES = sorted(Path(clinroc_jupyter.__file__).parent.rglob("*.py"))


def raised():
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith("RocError"):
                yield f"{path.name}:{node.lineno}", node


def test_every_error_has_a_worded_code_and_gives_its_values():
    faults = []
    for place, node in raised():
        if not isinstance(code := node.args[0], ast.Constant | ast.JoinedStr):
            continue  # the code is a variable
        entry = catalogue("en").get(f"error.{getattr(code, 'value', '')}")
        given = {keyword.arg for keyword in node.keywords}
        needed = {name for _, name, _, _ in Formatter().parse(entry or "") if name}
        if entry is None or (None not in given and needed - given):
            faults.append(place)
    assert faults == []


def test_no_key_is_in_two_files():
    def keys(table, prefix=""):
        for key, entry in table.items():
            yield from [prefix + key] if isinstance(entry, str) else keys(entry, f"{prefix}{key}.")

    every = [key for page in pages("wording", "en") for key in keys(page)]
    assert sorted({key for key in every if every.count(key) > 1}) == []


def mistake(outcome, data, **options):
    with pytest.raises(RocError) as caught:
        roc(outcome, "CA19-9", data=data, **options)
    return caught.value


def test_an_error_speaks_the_language_asked_for_or_else_that_of_the_names():
    english, chinese = datasets.simulated(n=40), datasets.simulated(n=40, language="zh")
    plain, asked = (str(mistake("diagnosis", english, language=own)) for own in (None, "中文"))
    assert "Say which is the disease" in plain
    assert plain.isascii()
    assert "Say which" not in asked
    assert "positive: " in asked
    first, second = str(mistake("诊断", chinese)).splitlines()
    assert "Say which" in first
    assert second == str(mistake("诊断", chinese, language="zh"))


def test_an_error_survives_the_trip_from_a_worker_process():
    error = mistake("diagnosis", datasets.simulated(n=40), language="zh")
    again = pickle.loads(pickle.dumps(error))
    assert (again.code, str(again)) == (error.code, str(error))


def test_entries_nest_enumerate_and_agree_with_a_number():
    words = Words("en")
    assert words("title.rows_left_out", rows=1) == "1 row left out"
    assert words("title.rows_left_out", rows=1200) == "1,200 rows left out"
    assert words.join(["a", Phrase("list.quoted", text="b"), "c"], "or") == 'a, "b" or c'
