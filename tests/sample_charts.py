"""Simulated charts for the tests of the printed figures."""

import numpy as np
import reference
from matplotlib.font_manager import fontManager

from clinroc_jupyter._render import fonts
from clinroc_jupyter._report.chart import Area, Axis, Chart, Line, Points, Shades, Texts

AWKWARD = ("=SUM(A1)", "age<limit", "<b>x</b>", "$5 to $9", "_score", "50% & up")
ENGLISH = ("1 − Specificity", "Sensitivity")
CHINESE = ("1 − 特异度", "灵敏度")
UNIT = np.array([0.0, 1.0])


def roc_chart(names, *, labels=ENGLISH, band=False, title="", separation=2.0):
    rng = np.random.default_rng(len(names))
    marks = [Line("diagonal", UNIT, UNIT, "muted", "dashed", "thin")]
    for tone, name in enumerate(names):
        case = np.arange(160) < 60
        score = rng.normal(size=160) + case * separation * 0.88**tone
        ranked = case[np.argsort(-score)]
        x, y = np.r_[0, np.cumsum(~ranked) / 100], np.r_[0, np.cumsum(ranked) / 60]
        best = [np.argmax(y - x)]
        if band:
            low, high = np.clip(y - 0.08, 0, 1), np.clip(y + 0.08, 0, 1)
            marks.append(Area(f"band{tone}", x, low, high, tone))
        marks += [
            Line(f"curve{tone}", x, y, tone, label=f"{name}: 0.967 (0.950 to 0.978)"),
            Points(f"point{tone}", x[best], y[best], tone),
            Texts(f"cutoff{tone}", x[best], y[best], (f"≥ 0.13{tone}9",), tone, beside=True),
        ]
    x_axis, y_axis = (Axis(label, 0, 1, proportion=True) for label in labels)
    return Chart(x_axis, y_axis, tuple(marks), title=title, legend_title="AUC (95% CI)")


def confusion_chart(names):
    count = len(names)
    ticks = tuple((float(place), name) for place, name in enumerate(names))
    rows, columns = np.indices((count, count)).reshape(2, -1).astype(float)
    texts = tuple("41" if row == column else "3" for row, column in zip(rows, columns, strict=True))
    marks = (Shades("cells", 0.1 + 0.8 * np.eye(count)), Texts("counts", columns, rows, texts))
    x = Axis("Predicted", -0.5, count - 0.5, ticks=ticks)
    return Chart(x, Axis("Actual", count - 0.5, -0.5, ticks=ticks), marks)


def forest_chart(names):
    rows = np.arange(len(names), dtype=float)
    values = 0.75 + 0.1 * np.sin(rows)
    marks = [
        Line(f"row{r}", v + UNIT / 5 - 0.1, r + 0 * UNIT, 0)
        for r, v in zip(rows, values, strict=True)
    ]
    y = Axis("", len(names) - 0.5, -0.5, ticks=tuple(zip(rows, names, strict=True)))
    marks.append(Points("values", values, rows, 0))
    return Chart(Axis("AUC", 0.5, 1), y, tuple(marks), square=False)


def histogram_chart(low=0.0, high=10.0):
    edges = np.linspace(low, high, 11)
    x = np.repeat(edges, 2)[1:-1]
    shares = np.array([2, 8, 20, 28, 22, 12, 5, 2, 1, 0]) / 100
    marks = tuple(
        Area(name, x, 0 * x, np.repeat(heights, 2), tone, label=name)
        for tone, (name, heights) in enumerate({"Controls": shares, "Cases": shares[::-1]}.items())
    )
    return Chart(Axis("Marker", low, high), Axis("Share", 0, 0.3, True), marks, square=False)


def need_chinese_font():
    if not any(font.name in fonts.CHINESE for font in fontManager.ttflist):
        reference.unavailable("no Chinese font is installed")
