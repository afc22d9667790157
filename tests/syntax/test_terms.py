import pytest

from clinroc_jupyter._syntax.terms import Call, call_of

COLUMNS = {name: name for name in ("x", "x, 4", "log(y)", "y")}


@pytest.mark.parametrize(
    ("text", "use", "expected"),
    [
        (" EXP（ x ）", "marker", Call("exp", "x", known=True)),
        ("log(x + 1)", "marker", Call("log", "x", known=True, shift=1)),
        ("log(x / y)", "marker", Call("log", "x / y")),
        ("spline(y，5)", "predictor", Call("spline", "y", "5", known=True)),
        ("spline(x, 4)", "predictor", Call("spline", "x, 4", known=True)),
        ("spline(log(y))", "predictor", Call("spline", "log(y)", known=True)),
        ("spline(ln(x),3)", "predictor", Call("spline", Call("ln", "x", known=True), "3", True)),
        ("log(y)", "marker", None),
        ("spline(x)", "marker", None),
        ("abs(x)", "predictor", None),
        ("log(x) day 1", "marker", None),
        ("log( )", "marker", None),
    ],
)
def test_a_term_is_read_against_the_real_columns(text, use, expected):
    assert call_of(text, use, COLUMNS.get) == expected
