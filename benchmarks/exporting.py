"""How long an export takes: in Chinese, at 30,000 rows, and beside matplotlib's own work."""

import statistics
import tempfile
from pathlib import Path

from timing import seconds

from clinroc_jupyter import datasets, roc
from clinroc_jupyter._export.paper import Paper
from clinroc_jupyter._render.static import draw
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._view.changes import first_view


def _analysis(rows, language="en"):
    frame = datasets.simulated(n=rows)
    markers = ["CA19-9", "CEA", "age"]
    return roc("diagnosis", markers, data=frame, positive="malignant", language=language)


def _export(rows, language="en", **options):
    """Of a new analysis, so that nothing is left from an earlier export."""
    found = _analysis(rows, language)
    with tempfile.TemporaryDirectory() as folder:
        return seconds(lambda: found.export(folder, **options))


def _figures_alone(rows):
    """The paper's figures, from finished charts, drawn and saved as TIFF by matplotlib."""
    found = _analysis(rows)
    paper = Paper(found._study, first_view(found._study), found._recipe, Style(), None)
    figures = [*paper.main.figures, *paper.rest.figures]
    options = {"dpi": Style().dpi, "pil_kwargs": {"compression": "tiff_lzw"}}

    def save(folder):
        for own in figures:
            draw(own.charts, own.style).savefig(Path(folder, "a.tiff"), **options)

    with tempfile.TemporaryDirectory() as folder:
        return seconds(lambda: save(folder))


def _ratio(ours, peer):
    ours(), peer()  # imports and fonts
    return statistics.median(ours() / peer() for _ in range(3))


def measure():
    """Rows of (work, peer, figure, target), for three markers."""
    chinese = _ratio(lambda: _export(300, "zh"), lambda: _export(300))
    yield "Export all in Chinese, 300 rows: times as long", "in English", chinese, "<= 1.3"
    paper = _ratio(lambda: _export(300, kind="paper"), lambda: _figures_alone(300))
    yield "Export paper, 300 rows: times as long", "drawing and saving its figures", paper, "<= 2"
    large = _ratio(lambda: _export(30_000), lambda: _export(300))
    yield "Export all at 30,000 rows: times as long", "at 300 rows", large, "<= 5"
