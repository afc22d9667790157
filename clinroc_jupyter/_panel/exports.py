"""The buttons that download the paper, figures, tables and the whole bundle."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from clinroc_jupyter._export.export import FIGURES, PAPER
from clinroc_jupyter._panel.details import reported
from clinroc_jupyter._panel.markup import (
    Content,
    Html,
    button,
    field,
    join,
    menu,
    slow_button,
    tag,
    tick,
)
from clinroc_jupyter._panel.scene import Scene
from clinroc_jupyter._panel.tabs import TEXT
from clinroc_jupyter._paper.outline import Outline
from clinroc_jupyter._text.words import Words

_FIGURES = {".tiff": "TIFF", ".png": "PNG", ".pdf": "PDF", ".svg": "SVG", ".eps": "EPS"}
_TABLES = {
    ".docx": "Word",
    ".xlsx": "Excel",
    ".csv": "CSV",
    ".html": "HTML",
    ".md": "Markdown",
    ".tex": "LaTeX",
}
_OF_A_PLAN = {suffix: (_TABLES | _FIGURES)[suffix] for suffix in (".xlsx", ".tiff", ".png", ".pdf")}


@dataclass
class ExportChoices:
    """``drawer`` is the one that is open. ``main`` is None until the user ticks a paper's items."""

    drawer: str | None = None
    style: dict[str, Any] = dataclasses.field(default_factory=dict)
    main: list[str] | None = None

    def main_text(self, scene: Scene) -> list[str]:
        outline = Outline.of(reported(scene))
        return outline.held if self.main is None else [i for i in outline.ids if i in self.main]

    def ticked(self, scene: Scene) -> list[str] | None:
        return None if self.main is None else self.main_text(scene)

    def move(self, scene: Scene, item: str, *, main: bool) -> None:
        others = [other for other in self.main_text(scene) if other != item]
        self.main = [*others, item] if main else others

    def options(self, scene: Scene, suffix: str, kind: str | None) -> dict[str, Any]:
        """Those of them that apply to a file."""
        if kind == PAPER:
            return {**self.style, "main": self.ticked(scene)}
        return self.style if (kind is None and suffix != ".txt") or suffix in FIGURES else {}


def buttons(words: Words, choices: ExportChoices, *, notebook: bool) -> Html:
    def opener(name: str) -> Html:
        opened, text = choices.drawer == name, words(f"panel.export.{name}")
        does = ("drawer", None if opened else name)
        return button(text, does, "button.opener", aria_expanded=opened)

    def zipped(name: str, kind: str | None, look: str) -> Html:
        text, hint = words(f"panel.export.{name}"), words(f"panel.export.{name}_hint")
        return slow_button(text, ("download", ".zip", kind), look, title=hint)

    return tag(
        "div.row",
        zipped("paper", PAPER, "button.primary"),
        opener("contents"),
        zipped("all", None, "button"),
        opener("figure"),
        opener("table"),
        _copy(words) if notebook else None,
    )


def drawer(scene: Scene, choices: ExportChoices, table: str) -> Content:
    """``table`` is the kind on show."""
    if choices.drawer == "contents":
        return _contents(scene, choices.main_text(scene))
    if choices.drawer == "figure":
        return _figure(scene.words, choices.style, scene.view.kind)
    return _table(scene, table) if choices.drawer == "table" else None


def plan_buttons(words: Words, *, notebook: bool) -> Html:
    word = slow_button("Word", ("download", ".docx", None), "button.primary")
    return tag("div.row", word, _downloads(_OF_A_PLAN, None), _copy(words) if notebook else None)


def file_name(suffix: str, kind: str | None) -> str:
    stem = kind or {".zip": "results", ".txt": "text"}.get(suffix, "report")
    return f"roc{suffix}" if stem == "roc" else f"roc-{stem}{suffix}"


def _copy(words: Words) -> Html:
    return button(words("panel.export.cell"), ("copy",), title=words("panel.export.cell_hint"))


def _downloads(formats: Mapping[str, str], kind: str | None) -> Content:
    return (slow_button(name, ("download", suffix, kind)) for suffix, name in formats.items())


def _contents(scene: Scene, main: Collection[str]) -> Content:
    words, items = scene.words, Outline.of(reported(scene)).ids
    lines = (
        _line(
            words(f"panel.export.main_{sort}s"),
            (
                tick(words(exhibit), ("main", exhibit), ticked=exhibit in main)
                for exhibit in items
                if exhibit.startswith(sort)
            ),
        )
        for sort in ("table", "plot")
    )
    return lines, tag("p.hint", words("panel.export.contents_hint"))


def _figure(words: Words, style: Mapping[str, Any], kind: str) -> Content:
    widths = [
        (width, words(f"panel.export.{width or 'automatic'}"))
        for width in (None, "single", "double")
    ]
    resolutions = [(dpi, f"{dpi} dpi") for dpi in (300, 600, 1200)]
    options = (
        field(words("panel.export.width"), menu(widths, style.get("width"), ("style", "width"))),
        field(
            words("panel.export.dpi"), menu(resolutions, style.get("dpi", 600), ("style", "dpi"))
        ),
        (
            tick(words(f"panel.export.{name}"), ("style", name), ticked=style.get(name, False))
            for name in ("greyscale", "percent")
        ),
    )
    return (
        _line(words("panel.export.look"), options),
        _line(words("panel.export.download"), _downloads(_FIGURES, kind)),
    )


def _table(scene: Scene, kind: str) -> Content:
    words, study = scene.words, scene.study

    def line(title: str, kind: str | None, *suffixes: str) -> Html:
        names = {**_TABLES, ".txt": words("panel.export.plain")}
        return _line(title, _downloads({suffix: names[suffix] for suffix in suffixes}, kind))

    kind = "summary" if kind == TEXT else kind
    predicts = any(study.sample.scores[name].kind == "model" for name in study.names)
    return (
        line(words(f"table.{kind}"), kind, *_TABLES),
        line(words("panel.export.report"), None, ".docx", ".html"),
        line(words("panel.text"), None, ".txt"),
        line(words("table.curve"), "curve", ".xlsx", ".csv"),
        line(words("table.predictions"), "predictions", ".xlsx", ".csv") if predicts else None,
    )


def _line(title: str, *content: Content) -> Html:
    return join(
        tag("span.question", title), tag("div.row", content, role="group", aria_label=title)
    )
