import pytest
from cell_calls import arguments, call, describe, frame

DF = frame("a", "b", "BMI, kg/m²", "none")
RECIPE = describe(arguments("y", ["a", "b", "BMI, kg/m²", "none"], data=DF), {"df": DF})


@pytest.mark.parametrize(
    ("view", "line"),
    [
        ({"band": True, "kind": "pr", "name": "b"}, "plot = pr; curve = b; band"),
        ({"hidden": ["a", "BMI, kg/m²"], "smooth": True}, "hide = a, `BMI, kg/m²`; smooth"),
        ({"picked": ["none"], "hidden": []}, "markers = `none`; hide = none"),
        ({"positive": None, "per_class": False}, "class = all; each class = no"),
        ({"positive": "all", "group": "x; y"}, "class = `all`; group = `x; y`"),
        ({"horizon": 365.0, "average": None}, "horizon = 365; averages = none"),
        ({"average": "macro", "facets": True}, "averages = macro; facets"),
    ],
)
def test_a_view_is_written_and_read_back(view, line):
    text = RECIPE.cell(show=view)
    assert text.endswith(f"\nshow: {line}")
    assert call(text, df=DF).view == view


def test_the_first_view_needs_no_line():
    assert RECIPE.cell(show={}) == RECIPE.cell()


def test_a_plot_may_be_named_alone_and_a_name_needs_no_quotes():
    view = call(RECIPE.cell() + "\nshow：PR；Hide＝bmi, kg/m²，a；band", df=DF).view
    assert view == {"kind": "pr", "hidden": ["BMI, kg/m²", "a"], "band": True}
