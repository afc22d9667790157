"""A catalogue parses only the pages that it needs, and must miss no entry by that."""

import pytest

from clinroc_jupyter._text import words
from clinroc_jupyter._text.languages import LANGUAGES


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_entry_is_found_when_it_is_the_first_asked_for(language, monkeypatch):
    for text in list(words._texts("wording", language)):
        page = words.tomllib.loads(text)
        with monkeypatch.context() as patch:
            patch.setattr(words, "_texts", lambda *_, text=text: [text])
            patch.setattr(words.tomllib, "loads", lambda _, page=page: page)
            for key, entry in words._flatten(page, ""):
                assert words.Catalogue(language)[key] == entry


def test_a_missing_entry_is_missing_and_a_prefix_gives_all_of_its_entries():
    whole, fresh = dict(words.Catalogue("en")), words.Catalogue("en")
    assert "error.no_such_entry" not in fresh
    errors = {key: text for key, text in whole.items() if key.startswith("error.")}
    assert errors
    assert fresh.under("error.") == errors
