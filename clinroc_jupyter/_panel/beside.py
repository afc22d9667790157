"""Beside a plot that has no cut-off to show: its own numbers, as tiles or as a small table."""

from collections.abc import Iterable
from dataclasses import replace

from clinroc_jupyter._export import plain
from clinroc_jupyter._panel.markup import Content, Html, tag
from clinroc_jupyter._panel.scene import Scene
from clinroc_jupyter._report.document import Cell, Table
from clinroc_jupyter._report.titles import group_title
from clinroc_jupyter._topics.beside import Excerpt
from clinroc_jupyter._topics.contents import follows_group
from clinroc_jupyter._view.curves import selected


def numbers(scene: Scene, excerpt: Excerpt | None) -> Content:
    if excerpt is None:
        return None
    table, words = excerpt.table, scene.words
    if len(table.rows) == 1 and not table.stubs:
        body = tiles(zip((title.text for title in table.header), table.rows[0], strict=True))
    else:
        body = scrolling(table, "roomy")
    about = words("title.comma").join(excerpt.about)
    return (
        tag("p.whose", about) if about else None,
        whose(scene, table) if "group" in scene.plot.follows else None,
        body,
        footnotes(scene, table),
    )


def tiles(measures: Iterable[tuple[str, Cell]], look: str = "leading") -> Html:
    return tag(
        f"div.measures.{look}",
        (
            tag(
                "div.measure",
                tag("span", title),
                tag("b", cell.text),
                tag("span.interval", cell.detail),
            )
            for title, cell in measures
        ),
    )


def scrolling(table: Table, look: str) -> Html:
    body = Html(plain.html(replace(table, footnotes=()), caption=False))
    return tag(f"div.scroll.{look}", body, tabindex=0, role="group", aria_label=table.caption)


def footnotes(scene: Scene, table: Table) -> Content:
    if not table.footnotes:
        return None
    summary = tag("summary", scene.words("panel.footnotes"))
    return tag("details.footnotes", summary, (tag("p", note) for note in table.footnotes))


def whose(scene: Scene, table: Table) -> Content:
    """With one subgroup's plot, a table says whether it is that group's or everybody's."""
    study, words = scene.study, scene.words
    group = selected(study, scene.view).group
    if group is None or study.sample.train is not None:
        return None
    if follows_group(study, table.kind):
        return tag("p.whose", words("panel.one_group", group=group_title(study, group)))
    if "group" in table.numbers:
        return None
    return tag("p.whose", words("panel.all_patients", group=group_title(study, group)))
