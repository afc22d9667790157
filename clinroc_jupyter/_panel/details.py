"""Under the plot: a tab for each table and for the paper's text."""

from collections.abc import Sequence

from clinroc_jupyter._panel.beside import footnotes, scrolling, whose
from clinroc_jupyter._panel.markup import Content, Html, button, join, slow_button, tag
from clinroc_jupyter._panel.scene import Scene
from clinroc_jupyter._panel.tabs import TEXT, table_tabs
from clinroc_jupyter._paper import manuscript
from clinroc_jupyter._paper.settled import settled
from clinroc_jupyter._report.document import PLACEHOLDER
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.contents import follows_group, resamples, table
from clinroc_jupyter._view.curves import selected

_WORDY_NAME = 20  # letters
_ROOMY_COLUMNS = 7  # with no more than these, an interval fits beside its estimate
_MOST_COLUMNS = 10  # with more, a table is first shown as the main text prints it


def details(
    scene: Scene, kind: str, tabulated: Study, main: Sequence[str] | None, *, whole: bool
) -> Html:
    """``tabulated`` is the study as it was when this tab was opened; ``main`` is the paper's."""
    words, study = scene.words, scene.study
    page: Content
    if kind == TEXT:
        page = _text(scene, main)
    elif resamples(study, kind) and study.choice != tabulated.choice:
        # No control but its own button starts a new bootstrap.
        again = slow_button(words("panel.compute"), ("table", kind))
        page = tag("div.row.empty", words("panel.stale"), again)
    else:
        page = _table(scene, kind, whole=whole)
    return join(
        table_tabs(scene, kind), tag("div.page", page, role="tabpanel", lang=words.language)
    )


def reported(scene: Scene) -> Study:
    """The study of the paper, which lacks the hidden scores."""
    return settled(scene.study, scene.view)[0]


def _table(scene: Scene, kind: str, *, whole: bool) -> Content:
    study, group = scene.study, selected(scene.study, scene.view).group
    shown, toggle = table(study, kind, group), None
    of_group = group is not None and follows_group(study, kind)
    if len(shown.header) > _MOST_COLUMNS and contents.is_shortened(study, kind) and not of_group:
        text = scene.words("panel.all_columns")
        toggle = button(text, ("columns", not whole), "button.chip", aria_pressed=whole)
        shown = shown if whole else contents.brief_table(study, kind)
    roomy = "roomy" if len(shown.header) <= _ROOMY_COLUMNS else ""
    wordy = "wordy" if any(len(row[0].text) > _WORDY_NAME for row in shown.rows) else ""
    return (
        whose(scene, shown),
        scrolling(shown, f"{roomy}.{wordy}"),
        tag("div.under", tag("div", footnotes(scene, shown)), toggle),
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
