"""The parser of text tables, against Python's own."""

import csv
import io

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from clinroc_jupyter._files.text_cells import parsed, plain_numbers
from clinroc_jupyter._files.text_columns import regular


@given(st.text('a1癌 ",，;\n', max_size=30), st.sampled_from(",，;"))
def test_any_text_is_split_as_the_csv_module_splits_it(text, delimiter):
    lines = io.StringIO(f"x{text}x\n", newline="")
    expected = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    cells = parsed(f"x{text}x\n".encode(), delimiter)
    found = [cells.take(row, np.arange(size)) for row, size in enumerate(cells.sizes)]
    assert found == [[cell.strip() for cell in row or [""]] for row in expected]


@given(st.lists(st.text("0123456789.-+e", min_size=1, max_size=18), min_size=1, max_size=4))
def test_a_number_read_in_bulk_is_pythons_and_never_a_code(texts):
    values = plain_numbers(pa.array(texts, pa.large_string()), ".")
    for text, value in zip(texts, values, strict=True):
        if not np.isnan(value):
            assert value == float(text)
            assert not (text.isdigit() and (len(text) > 15 or str(int(text)) != text))


CELL = st.text('a1癌 \u3000"\r', max_size=3) | st.sampled_from(['"a,1"', '"a\n1"', '"a""b"', ""])


@given(st.lists(st.tuples(CELL, CELL).map(",".join) | st.just(""), max_size=5), st.booleans())
def test_a_regular_table_has_the_same_cells_by_either_parser(lines, windows):
    data = ("\r\n" if windows else "\n").join(["x,y", *lines, ""]).encode()
    if columns := regular(data, ","):
        fast, general = columns.grid(), parsed(data, ",").grid()
        np.testing.assert_array_equal(fast.filled, general.filled)
        assert fast.rows(range(len(fast.filled))) == general.rows(range(len(fast.filled)))


def test_a_plain_table_is_regular():
    assert regular('x,y\r\n"癌",1\r\n'.encode(), ",").grid().rows([1]) == [["癌", "1"]]
