import pytest

from clinroc_jupyter import RocError
from clinroc_jupyter._panel.form.sources import UPLOAD_LIMIT, Upload, table_files


def send(name, content):
    return Upload().receive_table(name, len(content), 0, content)


def test_pieces_are_joined_and_saved_only_when_all_have_come(folder):
    upload = Upload()
    assert upload.receive_table("患者.csv", 7, 0, b"y,x\n") is None
    assert not list(folder.iterdir())
    assert upload.receive_table("患者.csv", 7, 4, b"1,2") == "患者.csv"
    assert (folder / "患者.csv").read_bytes() == b"y,x\n1,2"


def test_another_file_of_the_same_name_is_never_overwritten(folder):
    assert [send("a.csv", text) for text in (b"1", b"2", b"1", b"2")] == ["a.csv", "a-2.csv"] * 2
    assert (folder / "a.csv").read_bytes() == b"1"


@pytest.mark.parametrize("name", ["../a.csv", "C:\\fakepath\\a.csv"])
def test_only_the_last_part_of_a_name_is_used(folder, name):
    assert send(name, b"1") == "a.csv"
    assert (folder / "a.csv").exists()


@pytest.mark.parametrize(
    ("name", "size", "start", "message"),
    [
        ("big.csv", UPLOAD_LIMIT + 1, 0, "101 MB, and uploads are limited to 100 MB"),
        ("paper.docx", 1, 0, "not a kind of table"),
        ("a.csv", 9, 8, "did not arrive"),
    ],
)
def test_a_refused_upload_says_why_and_the_next_one_works(folder, name, size, start, message):
    upload = Upload()
    with pytest.raises(RocError, match=message):
        upload.receive_table(name, size, start, b"1")
    assert not list(folder.iterdir())
    assert upload.receive_table("a.csv", 1, 0, b"1") == "a.csv"


def test_tables_are_listed_from_the_folder_and_those_just_inside_it(folder):
    for name in ["b.xlsx", "~$b.xlsx", "a.ipynb", "data/c.SAV", "data/old/d.csv", ".git/e.csv"]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    assert table_files() == ["b.xlsx", "data/c.SAV"]
