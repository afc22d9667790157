import io
import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from sample_charts import (
    AWKWARD,
    CHINESE,
    UNIT,
    confusion_chart,
    forest_chart,
    histogram_chart,
    need_chinese_font,
    roc_chart,
)

from clinroc_jupyter._render.static import draw
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Axis, Chart, Line
from clinroc_jupyter.errors import RocError

LONG = "血清直接胆红素与总胆红素比值联合白蛋白模型" * 3
PHRASES = ["worst concave points", "mean radius", "mean texture"]
FIGURES = {
    "one curve": ([roc_chart(["S100B"], band=True)], Style()),
    "long labels": ([roc_chart(PHRASES)], Style(title="A long title " * 8)),
    "largest type": ([roc_chart(PHRASES)], Style(font_size=12, percent=True)),
    "narrowest": ([roc_chart(["S100B"])], Style(width=50, font_size=9)),
    "under the diagonal": ([roc_chart(["a", "b"], separation=-2)], Style()),
    "twelve curves": ([roc_chart([*AWKWARD, *"ABCDEF"])], Style()),
    "one long word": ([roc_chart(["x" * 90], labels=("a label " * 15, "another " * 15))], Style()),
    "chinese": ([roc_chart([LONG, "白蛋白（g/L）"], labels=CHINESE)], Style(percent=True)),
    "chinese inside": ([roc_chart(["白蛋白（g/L）", "B"], labels=CHINESE)] * 2, Style()),
    "classes": ([confusion_chart(["Subclinical hyperthyroidism", "Normal", *"abcd"])], Style()),
    "forest": ([forest_chart([f"Centre {n} of the northern region" for n in range(25)])], Style()),
    "millions": ([histogram_chart(0, 4e6), histogram_chart(1e-9, 2e-9)], Style()),
    "mixed": (
        [roc_chart("AB"), histogram_chart(), confusion_chart("ab"), forest_chart("ab")],
        Style(),
    ),
    "many": ([roc_chart("A", title=f"Marker with a long name {n}") for n in range(11)], Style()),
}


def printed(figure):
    """Every text that is drawn, with its box in pixels at 600 dpi."""
    figure.set_dpi(600)
    renderer = RendererAgg(1, 1, 600)
    figure.draw(renderer)
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    return {text: text.get_window_extent(renderer) for text in texts}, renderer


def curves(ax):
    return [line for line in ax.lines if len(line.get_xdata()) > 2]


def legend_texts(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("name", FIGURES)
def test_nothing_is_clipped_hidden_or_too_small(name):
    if "chinese" in name:
        need_chinese_font()
    charts, style = FIGURES[name]
    figure = draw(charts, style)
    boxes, renderer = printed(figure)
    assert figure.get_figwidth() * 25.4 == pytest.approx(style.width_mm(len(charts)))
    for text, box in boxes.items():
        assert 8 <= text.get_fontsize() <= 12
        assert all(figure.bbox.contains(*corner) for corner in box.corners()), text
    for (a, first), (b, second) in itertools.combinations(boxes.items(), 2):
        assert not first.padded(-1).overlaps(second.padded(-1)), (a, b)
    for ax, chart in zip(figure.axes, charts, strict=True):
        if chart.square:
            assert ax.bbox.width == pytest.approx(ax.bbox.height)
        for text in ax.texts:
            if text.get_text().startswith("≥"):
                assert all(ax.bbox.contains(*corner) for corner in boxes[text].corners())
        if ax.get_legend():
            legend = ax.get_legend().get_window_extent(renderer)
            inside = [ax.bbox.contains(*corner) for corner in legend.corners()]
            assert all(inside) or not any(inside)
            for line in ax.lines:
                path = line.get_path().transformed(line.get_transform())
                assert not path.intersects_bbox(legend, filled=False)


def test_the_legend_prefers_the_lower_right_and_otherwise_makes_the_figure_taller():
    inside, below = (draw([roc_chart(names)], Style()) for names in (["A"], PHRASES * 3))
    ax = inside.axes[0]
    left, bottom, right, top = (
        ax.transAxes.inverted().transform(ax.get_legend().get_window_extent().get_points()).ravel()
    )
    assert 0.3 < left < 0.9 < right < 1
    assert 0 < bottom < top < 0.3
    assert below.axes[0].get_legend().get_window_extent().y1 < below.axes[0].bbox.y0
    assert below.get_figheight() > inside.get_figheight() + 1


def test_cut_offs_stay_off_the_curves():
    figure = draw([roc_chart(PHRASES)], Style())
    boxes, _ = printed(figure)
    ax = figure.axes[0]
    assert len(ax.texts) == len(curves(ax)) == 3
    for text, line in itertools.product(ax.texts, curves(ax)):
        assert (
            not line.get_path().transformed(ax.transData).intersects_bbox(boxes[text], filled=False)
        )


def test_curves_are_drawn_as_given_with_a_little_margin():
    chart = roc_chart(["A"])
    ax = draw([chart], Style()).axes[0]
    np.testing.assert_array_equal(
        curves(ax)[0].get_xydata().T, [chart.marks[1].x, chart.marks[1].y]
    )
    assert -0.05 < ax.get_xlim()[0] < 0 < 1 < ax.get_ylim()[1] < 1.05
    assert ax.lines[0].is_dashed()


def test_awkward_names_stay_text():
    ax = draw([roc_chart([*AWKWARD, "a\x00b\tc"])], Style()).axes[0]
    assert [label.split(":")[0] for label in legend_texts(ax)] == [*AWKWARD, "ab c"]
    assert not any(text.get_parse_math() for text in ax.get_legend().get_texts())


def test_a_wrapped_name_loses_nothing_and_keeps_its_interval_whole():
    need_chinese_font()
    (label,) = legend_texts(draw([roc_chart([LONG])], Style()).axes[0])
    assert label.count("\n") >= 2
    assert label.replace("\n", "").startswith(LONG)
    assert "0.967 (0.950 to 0.978)" in label


def test_percent_axes():
    ax = draw([roc_chart(["A"])], Style(percent=True)).axes[0]
    assert [text.get_text() for text in ax.get_xticklabels()] == [str(n) for n in range(0, 101, 20)]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("100 − Specificity (%)", "Sensitivity (%)")
    assert draw([histogram_chart()], Style(percent=True)).axes[0].get_xlabel() == "Marker"


@pytest.mark.parametrize(
    ("low", "high"), [(-0.05, 0.4), (0, 4e9), (1e-9, 2e-9), (1000.01, 1000.02), (3, 3)]
)
def test_tick_numbers_say_where_they_stand(low, high):
    ax = draw([Chart(Axis("x", low, high), Axis("y", 1, 0), ())], Style()).axes[0]
    written = [float(text.get_text().replace("−", "-")) for text in ax.get_xticklabels()]
    assert len(written) >= 2
    np.testing.assert_allclose(written, ax.get_xticks(), rtol=1e-9, atol=1e-15)
    assert ax.yaxis_inverted()


@pytest.mark.parametrize("greyscale", [False, True])
def test_twelve_curves_and_an_average_all_differ(greyscale):
    chart = roc_chart("ABCDEFGHIJKL")
    average = Line("macro", np.linspace(0, 1, 5), np.linspace(0, 1, 5) ** 0.3, label="Macro")
    ax = draw([replace(chart, marks=(*chart.marks, average))], Style(greyscale=greyscale)).axes[0]
    assert len({(line.get_color(), str(line._unscaled_dash_pattern)) for line in curves(ax)}) == 13


def test_chosen_colours_replace_the_first_of_the_palette():
    ax = draw([roc_chart("AB")], Style(colours=["navy"])).axes[0]
    assert [to_hex(line.get_color()) for line in curves(ax)] == ["#000080", "#d55e00"]


def test_panels_are_lettered_past_z_and_titled():
    small = Chart(Axis("x", 0, 1), Axis("y", 0, 1), (Line("a", UNIT, UNIT),))
    charts = [replace(small, title=f"Marker {n}") for n in range(28)]
    axes = draw(charts, Style()).axes
    assert [axes[n].texts[0].get_text() for n in (0, 1, 25, 26, 27)] == ["A", "B", "Z", "AA", "AB"]
    assert [ax.get_title() for ax in axes] == [chart.title for chart in charts]
    assert not draw(charts[:2], Style(), lettered=False).axes[0].texts
    assert not draw(charts[:1], Style()).axes[0].texts


def test_drawing_on_the_users_axes_leaves_their_figure_alone():
    figure = Figure(figsize=(8, 4))
    left, right = figure.subplots(1, 2)
    assert draw([roc_chart("AB")], Style(title="Mine"), ax=right) is figure
    assert tuple(figure.get_size_inches()) == (8, 4)
    assert (len(left.lines), len(curves(right)), right.get_title()) == (0, 2, "Mine")
    assert right.bbox.contains(*right.get_legend().get_window_extent().p0)
    with pytest.raises(RocError, match="Leave ax out"):
        draw([roc_chart("A")] * 2, Style(), ax=left)
    with pytest.raises(RocError, match="one matplotlib Axes"):
        draw([roc_chart("A")], Style(), ax=np.array([left, right]))


def test_the_notebooks_theme_neither_shows_nor_changes():
    def picture():
        return draw([roc_chart("A")], Style())._repr_png_()[0]

    plain = picture()
    theme = {"axes.grid": True, "axes.facecolor": "grey", "font.size": 30, "text.color": "red"}
    with matplotlib.rc_context({**theme, "figure.autolayout": True, "savefig.bbox": "tight"}):
        before = dict(matplotlib.rcParams.copy())
        with ThreadPoolExecutor(2) as pool:
            pictures = [job.result() for job in [pool.submit(picture) for _ in range(2)]]
        assert dict(matplotlib.rcParams.copy()) == before
    assert pictures == [plain, plain]


def test_the_figure_shows_itself_and_saves_at_print_resolution():
    figure = draw([roc_chart("A")], Style(dpi=300))
    assert "image/png" in DisplayFormatter().format(figure)[0]
    file = io.BytesIO()
    figure.savefig(file)
    assert Image.open(file).width == pytest.approx(85 / 25.4 * 300, abs=1)


def test_pyplot_is_never_imported_and_the_light_modules_need_no_matplotlib():
    script = """
import sys
from clinroc_jupyter._export import files, plain
from clinroc_jupyter._render import palette, style
style.Style()
assert not {"matplotlib", "docx", "openpyxl"} & set(sys.modules)
from clinroc_jupyter._report.chart import Axis, Chart
from clinroc_jupyter._render.static import draw
draw([Chart(Axis("x", 0, 1), Axis("y", 0, 1), ())], style.Style())._repr_png_()
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_names_of_a_forest_plot_do_not_narrow_its_neighbours():
    forest = forest_chart(["worst concave points: 0.967 (0.950 to 0.978)", "a: 0.7 (0.6 to 0.8)"])
    curve = roc_chart("A")
    alone, beside = (draw([curve, other], Style()).axes for other in (curve, forest))
    assert beside[0].bbox.width >= 0.99 * alone[0].bbox.width > beside[1].bbox.width
    assert beside[1].get_yticklabels()[1].get_text() == "a:\n0.7 (0.6 to 0.8)"


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_a_legend_under_the_users_axes_stays_in_their_figure(layout):
    figure = Figure(figsize=(3.5, 4.5), layout=layout)
    draw([roc_chart(PHRASES * 3)], Style(), ax=figure.subplots())
    boxes, renderer = printed(figure)
    (ax,) = figure.axes
    legend = ax.get_legend().get_window_extent(renderer)
    assert 0 <= legend.y0 < legend.y1 <= boxes[ax.xaxis.label].y0


def test_the_legends_of_a_figure_stand_in_one_place():
    def corners(*charts):
        boxes = [(ax, ax.get_legend().get_window_extent()) for ax in draw(charts, Style()).axes]
        return np.array([ax.transAxes.inverted().transform(box.p1) for ax, box in boxes])

    clear, blocked = roc_chart("A"), roc_chart("A", separation=-2)
    assert corners(clear)[0, 1] < 0.5 < corners(blocked)[0, 1]
    first, second = corners(clear, blocked)
    assert first == pytest.approx(second, abs=0.01)
    assert (corners(clear, roc_chart(PHRASES * 3))[:, 1] < 0).all()


@pytest.mark.parametrize("name", ["Benign disease\n(n = 150)", "健康对照及良性疾病\n（n = 150）"])
@pytest.mark.parametrize("classes", [2, 3, 4])
def test_a_size_stays_whole_and_level_under_its_class(name, classes):
    if not name.isascii():
        need_chinese_font()
    x = Axis("", -0.5, classes - 0.5, ticks=tuple((place, name) for place in range(classes)))
    for ax in draw([Chart(x, Axis("CA19-9", 0, 10000), ())] * 3, Style()).axes:
        for label in ax.get_xticklabels():
            lines = label.get_text().split("\n")
            assert (lines[-1], label.get_rotation()) == (name.split("\n")[1], 0)
            assert min(map(len, lines)) > 1


def test_three_kinds_of_plot_have_a_row_for_each_cohort():
    figure = draw([roc_chart("A", title=title) for title in ["Training", "Test"] * 3], Style())
    rows = {(ax.get_title(), round(ax.get_position().y1, 6)) for ax in figure.axes}
    assert [title for title, _ in sorted(rows, key=lambda row: -row[1])] == ["Training", "Test"]
