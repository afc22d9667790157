"""Which plots and tables have a tab: those of the paper's main text. A menu has the rest."""

from collections.abc import Collection, Sequence

from clinroc_jupyter._panel.markup import Html, tabs
from clinroc_jupyter._panel.scene import Scene
from clinroc_jupyter._paper.outline import Outline, kinds
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._topics import contents
from clinroc_jupyter._topics.beside import table_beside

TEXT = "text"
_FEWEST_TABS = 5


def plot_tabs(scene: Scene) -> Html:
    outline, chosen = Outline.of(scene.study), scene.view.kind
    every = [*dict.fromkeys([*outline.tabs("plot"), chosen])]
    first, rest = _parted(every, {every[0], *kinds(outline.main, "plot")})
    titles = [(kind, scene.words(f"plot.{kind}")) for kind in (*first, *rest)]
    return tabs(scene.words, titles, chosen, "kind", len(first))


def table_tabs(scene: Scene, chosen: str) -> Html:
    """The table behind one of the paper's figures has a tab too."""
    study, words, outline = scene.study, scene.words, Outline.of(scene.study)
    plots = (contents.plot_kind(study, kind) for kind in kinds(outline.main, "plot"))
    behind = [table.kind for plot in plots if (table := table_beside(study, plot))]
    every = outline.tabs("table")
    first, rest = _parted(every, {every[0], *kinds(outline.main, "table"), *behind})
    titles = [(kind, words(f"table.{kind}")) for kind in (*first, *rest)]
    titles.insert(len(first), (TEXT, words("panel.text")))
    return tabs(words, titles, chosen, "table", len(first) + 1)


def first_table(study: Study) -> str:
    """The main text's table of the results that the abstract gives."""
    outline, topics = Outline.of(study), contents.topics(study)
    told = {table.kind for name in outline.abstract for table in topics[name].tables}
    return next((kind for kind in kinds(outline.main, "table") if kind in told), "summary")


def _parted(every: Sequence[str], held: Collection[str]) -> tuple[list[str], list[str]]:
    others = [kind for kind in every if kind not in held]
    rest = others[max(_FEWEST_TABS - len(every) + len(others), 0) :]
    return [kind for kind in every if kind not in rest], rest
