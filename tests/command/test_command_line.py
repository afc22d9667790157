import os
import sys
import time
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from command.launching import COMMAND, launched

from clinroc_jupyter._command import form, lessons
from clinroc_jupyter._command.main import main, system_language


@pytest.fixture
def unset(monkeypatch):
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(variable, raising=False)


@pytest.mark.parametrize(
    ("variables", "locale", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "C", "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "en_GB.UTF-8"}, "C", "en"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "zh_TW:en"}, "C", "zh"),
        ({}, "Chinese (Simplified)_China.936", "zh"),
        ({}, "German_Germany.1252", "en"),
    ],
)
def test_the_systems_language(unset, monkeypatch, variables, locale, expected):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setattr("locale.setlocale", lambda category: locale)
    assert system_language() == expected


def test_the_language_asked_for_wins(unset, monkeypatch):
    served = []
    monkeypatch.setattr(
        form, "serve", lambda file, words, *rest, **options: served.append(words.language)
    )
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    main([])
    main(["--language", "English"])
    assert served == ["zh", "en"]


@pytest.mark.parametrize(("language", "said"), [("en", "There is no file"), ("中文", "文件")])
def test_a_missing_file_is_told_before_anything_starts(tmp_path, monkeypatch, language, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "patients.csv").write_text("y,a\n0,1\n")
    with pytest.raises(SystemExit, match=f"{said}.*patients.csv"):
        main(["patient.csv", "--language", language])


def test_lessons_are_added_and_none_is_overwritten(tmp_path):
    count = lessons.copy(tmp_path)
    assert count == sum(path.is_file() for path in tmp_path.rglob("*"))
    assert (tmp_path / "workbook.py").exists()
    (tmp_path / "00-start.ipynb").write_text("mine")
    (tmp_path / "zh" / "00-start.ipynb").unlink()
    assert lessons.copy(tmp_path) == 1
    assert (tmp_path / "00-start.ipynb").read_text() == "mine"


def test_the_browser_gets_the_token_and_nothing_is_served_without_it(tmp_path):
    folder, opened = tmp_path / "data", tmp_path / "opened"
    folder.mkdir()
    (folder / "scan.png").write_bytes(b"a patient's image")
    (folder / "voila.py").write_text("open('ran', 'w')")
    script = tmp_path / "browser.py"
    script.write_text(f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])")
    environment = os.environ | {"BROWSER": f"{sys.executable} {script} %s"}
    with launched(COMMAND, folder, tmp_path / "home", environment) as address:
        bare = address.partition("?")[0]
        assert "/login" in urlopen(bare).url
        with pytest.raises(HTTPError, match="403"):
            urlopen(f"{bare}voila/files/scan.png")
        for _ in range(300):
            if opened.exists() and opened.read_text():
                break
            time.sleep(0.1)
        assert opened.read_text() == address
    assert sorted(path.name for path in folder.iterdir()) == ["scan.png", "voila.py"]
