"""Under the plot: a tab for each table and for the paper's text, and the notes."""

from collections.abc import Sequence
from dataclasses import replace

from clinroc_jupyter._export import plain
from clinroc_jupyter._panel.markup import Content, Html, join, slow_button, tabs, tag
from clinroc_jupyter._panel.scene import Scene
from clinroc_jupyter._paper import manuscript
from clinroc_jupyter._paper.outline import Outline
from clinroc_jupyter._paper.settled import settled
from clinroc_jupyter._report.document import PLACEHOLDER, Table
from clinroc_jupyter._report.notes import notes
from clinroc_jupyter._report.titles import group_title
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.contents import follows_group, resamples, table
from clinroc_jupyter._topics.nomogram.nomogram import calculator_page, has_calculator
from clinroc_jupyter._view.curves import selected

TEXT, CALCULATOR = "text", "calculator"
_TABLES_IN_VIEW = 4
_NOTES_IN_VIEW = 4
_WORDY_NAME = 20  # letters
_ROOMY_COLUMNS = 6  # with no more than these, an interval fits beside its estimate


def details(scene: Scene, kind: str, tabulated: Study, main: Sequence[str] | None) -> Html:
    """``tabulated`` is the study as it was when this tab was opened; ``main`` is the paper's."""
    words, study = scene.words, scene.study
    titles = [(name, words(f"table.{name}")) for name in Outline.of(study).tabs("table")]
    titles.insert(_TABLES_IN_VIEW, (TEXT, words("panel.text")))
    in_view = _TABLES_IN_VIEW + 1
    if has_calculator(study):
        titles.insert(in_view, (CALCULATOR, words("panel.calculator")))
        in_view += 1
    page: Content
    if kind == TEXT:
        page = _text(scene, main)
    elif kind == CALCULATOR:
        # The very page that the paper's export holds.
        source, title = calculator_page(study, scene.view.name), words("panel.calculator")
        page = tag("iframe.calculator", srcdoc=source, sandbox="allow-scripts", title=title)
    elif resamples(study, kind) and study.choice != tabulated.choice:
        # No control but its own button starts a new bootstrap.
        again = slow_button(words("panel.compute"), ("table", kind))
        page = tag("div.row.empty", words("panel.stale"), again)
    else:
        page = _table(scene, kind)
    return join(
        tabs(words, titles, kind, "table", in_view),
        tag("div.page", page, role="tabpanel", lang=words.language),
        _notes(scene),
    )


def reported(scene: Scene) -> Study:
    """The study of the paper, which lacks the hidden scores."""
    return settled(scene.study, scene.view)[0]


def _whose(scene: Scene, shown: Table, group: int | None) -> Content:
    """Under one subgroup's plot, a table says whether it is that group's or everybody's."""
    study, words = scene.study, scene.words
    if group is None or study.sample.train is not None:
        return None
    if follows_group(study, shown.kind):
        return tag("p.whose", words("panel.one_group", group=group_title(study, group)))
    if "group" in shown.numbers:
        return None
    return tag("p.whose", words("panel.all_patients", group=group_title(study, group)))


def _table(scene: Scene, kind: str) -> Content:
    group = selected(scene.study, scene.view).group
    shown = table(scene.study, kind, group)
    body = Html(plain.html(replace(shown, footnotes=()), caption=False))
    roomy = "roomy" if len(shown.header) <= _ROOMY_COLUMNS else ""
    wordy = "wordy" if any(len(row[0].text) > _WORDY_NAME for row in shown.rows) else ""
    footnotes = (tag("p", footnote) for footnote in shown.footnotes)
    return (
        _whose(scene, shown, group),
        tag(
            f"div.scroll.{roomy}.{wordy}", body, tabindex=0, role="group", aria_label=shown.caption
        ),
        tag("details.footnotes", tag("summary", scene.words("panel.footnotes")), footnotes),
    )


def _text(scene: Scene, main: Sequence[str] | None) -> Html:
    def section(title: str, text: str) -> Content:
        paragraphs = (join(paragraph) for paragraph in text.splitlines() if paragraph.strip())
        marked = (Html(PLACEHOLDER.sub(r"<mark>\g<0></mark>", text)) for text in paragraphs)
        return tag("p.heading", scene.words(title)), (tag("p", text) for text in marked)

    def sections(methods: str, results: str) -> Content:
        return section("panel.methods", methods), section("panel.results", results)

    study = reported(scene)
    brief = sections(manuscript.methods(study, main), manuscript.results(study, main))
    full = sections(contents.methods(study), contents.results(study))
    more = tag("details", tag("summary", scene.words("panel.full_text")), full)
    return tag("div.prose", brief, more, tabindex=0)


def _notes(scene: Scene) -> Content:
    items = [tag("li", note.message, title=note.code) for note in notes(scene.study)]
    if len(items) <= _NOTES_IN_VIEW + 1:
        return tag("div.notes", tag("ul", items)) if items else None
    first, more = items[:_NOTES_IN_VIEW], items[_NOTES_IN_VIEW:]
    summary = tag("summary", scene.words("panel.more_notes", count=len(more)))
    return tag("div.notes", tag("ul", first), tag("details", summary, tag("ul", more)))
