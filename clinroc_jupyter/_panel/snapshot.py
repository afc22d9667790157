"""The figure and table that a saved notebook shows, since a widget does not outlive its kernel.

They are a second output, which the live panel hides for as long as it is there.
"""

import base64
import io
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from clinroc_jupyter._export import overview
from clinroc_jupyter._panel.markup import Html, join, tag
from clinroc_jupyter._panel.messages import worded
from clinroc_jupyter._panel.scene import Scene
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._text.words import Words
from clinroc_jupyter.errors import RocError

_DPI, _SCREEN_DPI = 200, 125


class Snapshot:
    """One output of a cell, rewritten in place as the panel changes."""

    def __init__(self) -> None:
        self.name = f"snapshot-{secrets.token_hex(8)}"

    @property
    def hiding(self) -> Html:
        return tag("style", Html(f".clinroc-{self.name} {{ display: none; }}"))

    def display(self, bundle: Mapping[str, Any]) -> None:
        display(self._wrapped(bundle), raw=True, display_id=self.name)

    def update(self, bundle: Mapping[str, Any]) -> dict[str, Any]:
        """Gives the output as it now is."""
        output = self._wrapped(bundle)
        display(output, raw=True, display_id=self.name, update=True)
        return output

    def _wrapped(self, bundle: Mapping[str, Any]) -> dict[str, Any]:
        # Reopened without its kernel, the output above would read "model not found".
        dead = f".jp-OutputArea-child:has(+ * .clinroc-{self.name}) > .jupyter-widgets"
        style = tag("style", Html(f"{dead} {{ display: none; }}"))
        html = tag(f"div.{self.name}", style, Html(bundle.get("text/html", "")))
        return {"text/plain": "", **bundle, "text/html": str(html)}


def display_live(widget: Any) -> None:
    """Display a widget so that, without its kernel, nothing at all stands in its place."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    bundle = {"application/vnd.jupyter.widget-view+json": view, "text/html": "", "text/plain": ""}
    display(bundle, raw=True)


def is_live() -> bool:
    """Whether there is a notebook to show widgets in, not a terminal or a script."""
    return hasattr(get_ipython(), "kernel")


def bundle(scene: Scene) -> dict[str, Any]:
    title, study = scene.words(f"plot.{scene.view.kind}"), scene.study
    return saved(scene.words, scene.charts, title, overview.text(study), Html(overview.html(study)))


def with_cell(output: Mapping[str, Any], cell: str) -> dict[str, Any]:
    """The output of a form, whose own cell does not say what was chosen in it."""
    if not cell:
        return {**output}
    html = join(tag("pre", cell), Html(output.get("text/html", "")))
    return {**output, "text/html": html, "text/plain": f"{cell}\n\n{output.get('text/plain', '')}"}


def saved(
    words: Words, charts: Sequence[Chart], title: str, text: str, html: Html
) -> dict[str, Any]:
    """An output as HTML and as text, and its figure alone for converters that take neither."""
    forms = {"text/plain": text}
    try:
        forms["image/png"], width = _picture(charts)
        source = f"data:image/png;base64,{forms['image/png']}"
        figure = tag("img", src=source, width=width, alt=title)
    except RocError as error:  # such as a missing font, which must not cost the user the panel
        figure = tag("p", worded(words, error))
    return forms | {"text/html": join(figure, html)}


def _picture(charts: Sequence[Chart]) -> tuple[str, int]:
    from clinroc_jupyter._render.canvas import settings
    from clinroc_jupyter._render.static import draw

    file = io.BytesIO()
    with settings():
        figure = draw(charts, Style())
        figure.savefig(file, format="png", dpi=_DPI)
    return base64.b64encode(file.getvalue()).decode(), round(figure.get_figwidth() * _SCREEN_DPI)
