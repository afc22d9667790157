import pytest

from clinroc_jupyter._export.numbered import Figure


@pytest.fixture(autouse=True)
def without_drawing(monkeypatch):
    monkeypatch.setattr(Figure, "file", lambda *_: b"")
