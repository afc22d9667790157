"""A study as a file: the suffix picks the format, and a folder or a zip gets many files."""

import os
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from clinroc_jupyter._cell.recipe import Recipe
from clinroc_jupyter._columns.names import find, fold
from clinroc_jupyter._export import files
from clinroc_jupyter._export.folder import write_folder
from clinroc_jupyter._files.reading import headers
from clinroc_jupyter._paper.outline import Outline
from clinroc_jupyter._paper.settled import settled
from clinroc_jupyter._render.style import Style
from clinroc_jupyter._report.chart import Chart
from clinroc_jupyter._report.document import Block, Heading, Paragraph, Picture, Table
from clinroc_jupyter._study.plan import StudyPlan
from clinroc_jupyter._study.prediction.explanations import try_library
from clinroc_jupyter._study.request.settings import as_list, truth
from clinroc_jupyter._study.study import Study
from clinroc_jupyter._text.words import Words
from clinroc_jupyter._topics.contents import charts, table
from clinroc_jupyter._topics.sample_size import protocol
from clinroc_jupyter._topics.sample_size.charts import power_chart
from clinroc_jupyter._view.changes import changed, shown
from clinroc_jupyter._view.curves import selected
from clinroc_jupyter._view.view import FIELDS, View
from clinroc_jupyter.errors import RocError

FIGURES = (".png", ".tif", ".tiff", ".pdf", ".svg", ".eps")
TABLES = (".docx", ".xlsx", ".csv", ".html", ".md", ".tex")
SUFFIXES = (*FIGURES, *TABLES, ".txt", ".zip")
PAPER = "paper"

_STYLE_OPTIONS = tuple(field.name for field in fields(Style))
_DOCUMENTS = (".docx", ".html")
_ALSO_READ = (".xlsx", ".csv", ".txt")

WITH_FIGURE = (*FIGURES, ".docx", ".html")


def styled(study: Study, view: View, options: dict[str, Any]) -> tuple[View, Style]:
    """Options sorted into what is shown and how it looks."""
    options = {find(key, (*FIELDS, *_STYLE_OPTIONS), "option"): v for key, v in options.items()}
    style = Style(**{key: options.pop(key) for key in _STYLE_OPTIONS if key in options})
    return changed(study, view, **options), style


def panels(study: Study, view: View, kind: Any) -> list[Chart]:
    """The charts of one kind of plot, or of a list of kinds for a lettered figure."""
    kinds = [view.kind] if kind is None else as_list(kind)
    if not kinds:
        raise RocError("no_plot_named")
    return [chart for plot in kinds for chart in charts(study, changed(study, view, kind=plot))]


def _is_paper(kind: Any) -> bool:
    return isinstance(kind, str) and fold(kind) == PAPER


def _many_files(
    study: Study, view: View, recipe: Recipe, kind: Any, options: dict[str, Any]
) -> dict[str, bytes]:
    """What a folder or a zip gets: the paper, or without a ``kind`` everything."""
    from clinroc_jupyter._export.bundle import Bundle
    from clinroc_jupyter._export.paper import Paper

    if kind is not None and not _is_paper(kind):
        raise RocError("kind_for_many_files", kind=kind)
    main, coordinates = _main(options, kind), _coordinates(options, ".zip" if kind is None else "")
    view, style = styled(study, view, options)
    try_library(study)
    if kind is None:
        return Bundle(study, view, recipe, style).files(coordinates=coordinates)
    return Paper(study, view, recipe, style, main).files()


def content(
    study: Study, view: View, recipe: Recipe, suffix: str, kind: Any = None, **options: Any
) -> bytes:
    """Without a ``kind``: the view's plot, the report, every table, or for CSV the summary."""
    from clinroc_jupyter._export import bundle
    from clinroc_jupyter._export.paper import Paper

    if suffix == ".zip":
        return bundle.zipped(_many_files(study, view, recipe, kind, options))
    if _is_paper(kind) and suffix not in _DOCUMENTS:
        raise RocError("paper_format", suffix=suffix)
    main, coordinates = _main(options, kind), _coordinates(options, suffix)
    whole = suffix in _DOCUMENTS and (kind is None or _is_paper(kind))
    unused = [key for key in options if key in _STYLE_OPTIONS]
    if unused and not (whole or suffix in FIGURES):
        raise RocError("option_for_figures", option=unused[0], suffix=suffix)
    view, style = styled(study, view, options)
    if suffix in FIGURES:
        from clinroc_jupyter._export.figures import figure_bytes

        return figure_bytes(panels(study, view, kind), style, suffix)
    if suffix != ".csv" and (kind is None or _is_paper(kind)):
        try_library(study)
    if suffix == ".txt":
        if kind is not None:
            raise RocError("kind_for_text")
        return bundle.paragraphs(shown(*settled(study, view)))
    if _is_paper(kind):
        blocks = Paper(study, view, recipe, style, main).manuscript
        return document_bytes(blocks, suffix, view.language, upright=True)
    if whole:
        blocks = bundle.Bundle(study, view, recipe, style).report()
        return document_bytes(blocks, suffix, view.language)
    restated = shown(study, view)
    usual = ["summary"] if suffix == ".csv" else Outline.of(restated).tabs("table")
    wanted = usual if kind is None else as_list(kind)
    if coordinates and "curve" not in wanted:
        wanted = [*wanted, "curve"]
    if not wanted or (suffix == ".csv" and len(wanted) > 1):
        raise RocError("one_table_needed")
    # A table that is asked for by name is of the subgroup on show, as in the panel.
    group = None if kind is None else selected(restated, view).group
    return document_bytes(
        [table(restated, table_kind, group) for table_kind in wanted], suffix, view.language
    )


def document_bytes(
    blocks: Sequence[Block], suffix: str, language: str, *, upright: bool = False
) -> bytes:
    """Word and HTML hold every block, and the other formats the tables."""
    from clinroc_jupyter._export import plain

    tables = [block for block in blocks if isinstance(block, Table)]
    match suffix:
        case ".docx":
            from clinroc_jupyter._export.word import word_bytes

            return word_bytes(blocks, language, upright=upright)
        case ".xlsx":
            from clinroc_jupyter._export.excel import excel_bytes

            return excel_bytes(tables)
        case ".csv":
            return plain.csv_bytes(tables[0])
        case ".html":
            return plain.html_page(blocks, language).encode()
    return (plain.markdown if suffix == ".md" else plain.latex)(tables).encode()


def _main(options: dict[str, Any], kind: Any) -> Any:
    main = options.pop("main", None)
    if main is not None and not _is_paper(kind):
        raise RocError("main_without_paper")
    return main


def _coordinates(options: dict[str, Any], suffix: str) -> bool:
    """Takes that option out. The coordinates list every observed score, so none come unasked."""
    wanted = truth(options.pop("coordinates", False), "coordinates")
    if wanted and suffix not in (".zip", ".xlsx"):
        raise RocError("coordinates_format")
    return wanted


def _holds_the_data(file: Path, study: Study) -> bool:
    """Whether a file has two of the analysed columns. pandas, unseen, may have read it for us."""
    sample = study.sample
    names: list[Any] = [sample.outcome.name, *sample.columns.values()]
    for score in (sample.scores[name] for name in study.names):
        names += [score.column, *score.readers]
        if score.model:
            features = score.model.features
            table = sample.prepared.frame if features is None and sample.prepared else features
            predictors = getattr(table, "columns", table)
            names += [name for name in as_list(predictors) if isinstance(name, str)]
    analysed = set(map(fold, names))
    return any(len(analysed.intersection(map(fold, header))) > 1 for header in headers(file))


def export(
    study: Study,
    view: View,
    recipe: Recipe,
    path: str | os.PathLike[str],
    *,
    kind: Any = None,
    overwrite: bool = False,
    **options: Any,
) -> list[Path]:
    if not isinstance(path, str | os.PathLike) or not str(path):
        raise RocError("not_an_export_path", given=path)
    target = Path(path).expanduser()
    suffix = target.suffix.lower()
    if (
        str(path).endswith(("/", os.sep))
        or not suffix
        or (target.is_dir() and suffix not in SUFFIXES)
    ):
        named = _many_files(study, view, recipe, kind, options)
        sort = "everything" if kind is None else PAPER
        words = Words(styled(study, view, options)[0].language)
        return write_folder(target, named, sort, words, overwrite=overwrite)
    if suffix not in SUFFIXES:
        raise RocError("export_format", name=target.name, suffixes=SUFFIXES)
    if suffix in _ALSO_READ and os.path.isfile(target) and _holds_the_data(target, study):
        raise RocError("file_is_data", path=target)
    files.check([target], overwrite=overwrite)
    made = {target: content(study, view, recipe, suffix, kind, **options)}
    return files.write(made, overwrite=overwrite)


def plan_content(plan: StudyPlan, words: Words, suffix: str, style: Style) -> bytes:
    """The figure, the text or the table; in Word and HTML, all three."""
    from clinroc_jupyter._export.figures import figure_bytes

    paragraphs = [protocol.protocol(plan, words), *protocol.cautions(plan, words)]
    if suffix == ".txt":
        return ("\n\n".join(paragraphs) + "\n").encode()
    charts = [power_chart(plan, words)]
    if suffix in FIGURES:
        return figure_bytes(charts, style, suffix)
    blocks: list[Block] = [Heading(words("planning.title")), *map(Paragraph, paragraphs)]
    blocks.append(protocol.table(plan, words))
    if suffix in WITH_FIGURE:
        picture = figure_bytes(charts, style, ".png")
        blocks.append(Picture(picture, style.width_mm(1), protocol.caption(plan, words)))
    return document_bytes(blocks, suffix, words.language)
